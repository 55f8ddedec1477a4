"""Reading and checking arguments, in the same way for every engine."""
