"""ndsift with its default threads beside ndsift on one thread, on a machine that is in use."""
