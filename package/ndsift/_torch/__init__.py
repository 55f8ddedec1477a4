"""ndsift's functions as torch operators, for calls that torch must see.

Those are the calls that need a gradient, and all calls that torch traces or transforms.
"""
