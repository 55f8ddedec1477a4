"""Each function on drawn inputs, with NumPy's spellings of it.

A module's ``TRIALS`` maps a name to a function that makes a ``Trial`` from ``Inputs``.
"""
