"""Comparing a call on a device with the same call on the host."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from .arrays import LAYOUTS, assert_same, random_items
from .calls import parts
from .draws import SEEDED, Draws

DEVICE_WIDTHS = ["u1", "f2", "i4", "c8", "c16"]


def device_layouts(a):
    """Copies of `a` in every layout that a GPU takes."""
    return [make(a) for name, make in LAYOUTS.items() if name != "unaligned"]


def agree(gpu, function, *args, **options):
    """The call has the same result, or the same error, with its arrays on the device."""

    def move(value):
        if type(value) is tuple:
            return tuple(map(move, value))
        return gpu.put(value) if type(value) is np.ndarray else value

    moved, moved_options = move(args), {name: move(each) for name, each in options.items()}
    gpu.tried[function.__name__] += 1
    try:
        wanted = function(*args, **options)
    except (ValueError, IndexError, TypeError, OverflowError) as error:
        with pytest.raises(type(error)) as raised:
            function(*moved, **moved_options)
        assert str(raised.value) == str(error)
        return error
    got = function(*moved, **moved_options)
    assert_same(tuple(map(gpu.get, parts(got))), tuple(map(np.asarray, parts(wanted))))
    gpu.returned[function.__name__] += 1
    return None


class DeviceDraws(Draws):
    """Only the dtypes and layouts that exist on a GPU."""

    def layout(self, a):
        a = np.asarray(a)
        is_number = a.dtype.kind in "biufc" and a.dtype.char not in "gG"
        a = super().layout(a.astype(a.dtype.newbyteorder("=") if is_number else "f8"))
        return a if a.flags.aligned else a.copy()

    def items(self, shape):
        return self.layout(random_items(self.rng, shape, self.one_of(DEVICE_WIDTHS)))


def on_drawn_cases(test):
    @SEEDED
    @given(st.data())
    def draw(gpu, data):
        test(gpu, DeviceDraws(data))

    def run(gpu):
        draw(gpu)
        assert gpu.tried
        for name, count in gpu.tried.items():
            assert gpu.returned[name] >= count / 4, f"{name} mostly raised, on both sides"

    return run
