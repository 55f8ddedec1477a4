"""Masks of the host beside arrays on a GPU."""

import itertools

import numpy as np
import pytest

import ndsift
from support.calls import EVERY_CALL
from support.engines import takes


def test_masked_items_are_refused(gpu):
    refused = 0
    for name, call in EVERY_CALL.items():
        arrays = []
        call(lambda a, arrays=arrays: arrays.append(a) or a)
        for turn in range(len(arrays)) if len(arrays) > 1 and takes("cuda", name) else ():
            turns = itertools.count()

            def convert(a, turn=turn, turns=turns):
                return np.ma.array(a, mask=True) if next(turns) == turn else gpu.put(a)

            if call.function is not ndsift.permute_together:  # each array has its own engine
                with pytest.raises(TypeError):
                    call(convert)
                refused += 1
    assert refused > 15


def test_one_masked_value_is_refused(gpu):
    x, places = gpu.put(np.arange(3)), gpu.put(np.array([0, -1, 1]))
    flags = gpu.put(np.array([True, False, True]))
    for call in (
        lambda v: ndsift.where(flags, x, v),
        lambda v: ndsift.put_masked(x, flags, v),
        lambda v: ndsift.take_along_axis(x, places, fill_value=v),
    ):
        call(1)
        with pytest.raises(TypeError):
            call(np.ma.array(1, mask=True))


def test_a_packed_mask_is_refused(gpu):
    with pytest.raises(TypeError):
        ndsift.boolean_mask(gpu.put(np.arange(2)), ndsift.Mask([True, False]))
