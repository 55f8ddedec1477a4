import contextlib

import ndsift
from ndsift import _core


@contextlib.contextmanager
def runtime(tier, threads, grain):
    """A low grain takes small inputs down the threaded, multi-block paths; 0 is the default."""
    original = _core.simd_name()
    _core.use_simd(tier)
    _core.set_grain(grain)
    ndsift.set_num_threads(threads)
    try:
        yield
    finally:
        _core.use_simd(original)
        _core.set_grain(0)
        ndsift.set_num_threads(None)
