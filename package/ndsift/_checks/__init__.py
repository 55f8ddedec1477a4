"""Rules for options, shapes and dtypes. They never look at data, so every engine shares them."""
