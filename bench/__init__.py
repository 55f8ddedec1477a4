"""ndsift beside its peers and the memory floor. Run ``python -m bench``."""
