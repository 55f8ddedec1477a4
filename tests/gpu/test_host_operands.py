"""Masks and numbers of the host beside arrays on a GPU."""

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


@pytest.mark.parametrize("name", ["float32", "bfloat16", "float8_e5m2"])
def test_a_tensor_of_one_number(torch, name):
    class OnHost(torch.type):
        is_cuda = False
        __torch_function__ = torch.module.nn.Parameter.__torch_function__

    dtype, flags = getattr(torch.module, name), torch.put([True, False])
    x, number = torch.put([1.0, 2.0]).to(dtype), torch.module.tensor(4, dtype=dtype)
    number = number.as_subclass(OnHost) if torch.on_host else number
    assert ndsift.where(flags, x, number).tolist() == [1, 4]
    assert ndsift.where(number, x, 0).tolist() == [1, 2]
    assert ndsift.scatter(torch.put([1]), number, 2).tolist() == [0, 4]
    ndsift.put_masked(x, flags, number)
    assert x.tolist() == [4, 2]
