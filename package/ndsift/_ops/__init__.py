"""The public functions, by family: signature, docstring, checks and result shape."""
