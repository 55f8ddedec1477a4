"""Each function beside NumPy, over many dtypes, sizes, shapes, layouts and masks."""
