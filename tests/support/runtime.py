import contextlib
import threading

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


@contextlib.contextmanager
def in_another_thread(step):
    """Repeat `step` until the block ends, or until the event that this gives is set."""
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            step()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield stop
    finally:
        stop.set()
        thread.join()
