"""ndsift on a machine that is in use, and straight after other libraries."""
