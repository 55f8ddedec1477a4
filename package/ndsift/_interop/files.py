"""Telling whether an array is a file's memory, which a killed shuffle would leave damaged."""

import array
import os
import sys
import weakref
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .._checks.targets import overlap
from .._types import Array
from .libraries import is_instance

# Linux lists shared memory under these names.
_NOT_FILES = ("/dev/shm/", "/dev/zero", "/SYSV", "/memfd:", "/anon_hugepage")
# Asking the system takes longer than a short shuffle, so each storage is asked about once.
_STORAGES: weakref.WeakKeyDictionary[Any, bool] = weakref.WeakKeyDictionary()


def _owner(value: Any) -> Any:
    """Follow views down to a `numpy.memmap`, or else to whatever holds the memory."""
    while not (isinstance(value, np.memmap) and value.mode):
        below = value.obj if type(value) is memoryview else getattr(value, "base", None)
        if below is None:
            break
        value = below
    return value


def _system_maps_file(address: int) -> bool:
    if sys.platform != "linux":
        return False
    try:
        with open("/proc/self/maps", errors="replace") as maps:
            for line in maps:  # "first-end rwxs offset device inode path", in ascending order
                if address < int(line[line.index("-") + 1 : line.index(" ")], 16):
                    _, flags, *_, path = line.split(maxsplit=5)
                    return "s" in flags and path.startswith("/") and not path.startswith(_NOT_FILES)
    except OSError:  # /proc need not be mounted
        pass
    return False


def _is_file(items: Array, owner: Any) -> bool:
    if isinstance(owner, np.ndarray | bytearray | array.array):
        return isinstance(owner, np.memmap) and owner.mode in ("r+", "w+")
    if not is_instance(owner, "torch", "Tensor"):
        return _system_maps_file(items.ctypes.data)
    storage = owner.untyped_storage()
    if storage.resizable():  # torch allocated it
        return False
    if storage not in _STORAGES:
        _STORAGES[storage] = _system_maps_file(storage.data_ptr())
    return _STORAGES[storage]


def require_no_file(items: Array, given: Any, function: str) -> None:
    """Refuse to shuffle ``items``, which were read from the caller's ``given``, if in a file."""
    if items.base is not None and items.size > 1 and _is_file(items, _owner(given)):
        raise ValueError(
            "x is a file's memory map, and a shuffle in place would lose a slice if the process "
            f"were killed; write a second file with {function}(x, out=other), or pass "
            "allow_file=True to accept that risk"
        )


def _place_in_file(items: Array) -> tuple[Any, range] | None:
    """Return the file of a view of a `numpy.memmap`, and the bytes that the view spans there."""
    whole = _owner(items)
    while isinstance(getattr(whole, "base", None), np.ndarray):  # a slice keeps the whole's offset
        whole = whole.base
    if not isinstance(whole, np.memmap) or not (whole.filename and os.path.exists(whole.filename)):
        return None
    first, end = (each - whole.ctypes.data + whole.offset for each in byte_bounds(items))
    return whole, range(first, end)


def _is_one_file(first: str, second: str) -> bool:
    """Some file systems give every file the number 0, and `samefile` then holds for any two."""
    return os.path.samefile(first, second) if os.stat(first).st_ino else str(first) == str(second)


def _require_two_files(x: Array, out: Array) -> None:
    """Two maps of one file have addresses of their own, so no test of overlap sees them."""
    source, target = _place_in_file(x), _place_in_file(out)
    if source and target and source[0] is not target[0] and target[0].mode != "c":
        is_shared = max(source[1].start, target[1].start) < min(source[1].stop, target[1].stop)
        if is_shared and _is_one_file(source[0].filename, target[0].filename):
            raise ValueError(
                "out maps the same bytes of a file as x, so slices would be lost; write a second "
                "file, or pass one map as both x and out, with allow_file=True"
            )


def require_safe_out(x: Array, out: Array, given: Any, function: str, allow_file: bool) -> None:
    if out.base is None:
        return
    if not overlap(x, out):
        _require_two_files(x, out)
    elif not allow_file:
        require_no_file(out, given, function)
