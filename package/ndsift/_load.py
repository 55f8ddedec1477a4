"""Loading the extension, which must come before any other module imports it.

Under OMP_PROC_BIND, GNU's OpenMP binds the thread that loads it to one place. A wheel's own copy
runs no region that needs this, and a copy that torch loads later would take that place for the
whole machine.
"""

import importlib
import os
import sys

if sys.platform == "linux" and os.path.isdir(f"{os.path.dirname(__file__)}.libs"):
    _cpus = os.sched_getaffinity(0)
    importlib.import_module("._core", __package__)
    if os.sched_getaffinity(0) != _cpus:
        os.sched_setaffinity(0, _cpus)
