import contextlib
import threading
import time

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
    """Repeat `step` until the block ends, or until the function that this gives is called."""
    stopping = threading.Event()

    def repeat():
        while not stopping.is_set():
            step()

    def stop():
        stopping.set()
        thread.join()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield stop
    finally:
        stop()


def once_accepted(call, *arguments):
    """Repeat a call while it refuses an input that another thread has made invalid for now."""
    for _ in range(10_000):
        with contextlib.suppress(ValueError):
            return call(*arguments)
        time.sleep(1e-4)  # That thread may be waiting for this CPU.
    return call(*arguments)
