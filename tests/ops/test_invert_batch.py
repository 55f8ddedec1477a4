import numpy as np
import pytest

import ndsift
from support.arrays import any_layout, assert_same


def permutations(rng, shape, axis):
    return rng.random(shape).argsort(axis)


@pytest.mark.parametrize("shape", [(2, 5000), (3000, 3), (9, 40, 30), (1, 1), (0, 4)], ids=str)
def test_inverting_a_batch(every_runtime, rng, shape):
    for axis in range(-1, len(shape) - 1):
        orders = permutations(rng, shape, axis)
        given = any_layout(rng, orders.astype(rng.choice(["i8", "u2", ">i4"])))
        assert_same(ndsift.invert_permutation(given, axis), orders.argsort(axis))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("layout", "CF")
def test_a_batch_names_its_first_flaw(every_runtime, rng, axis, layout):
    orders = permutations(rng, (70, 70), axis).copy(layout)
    orders[40, 50] = orders[(39, 50) if axis == 0 else (40, 49)]
    with pytest.raises(ValueError, match=r"range\(70\).*p\[40, 50\] = \d+ is repeated"):
        ndsift.invert_permutation(orders, axis)
    orders[60, 3] = 70
    with pytest.raises(ValueError, match=r"p\[60, 3\] = 70 is out of range"):
        ndsift.invert_permutation(orders, axis)


def test_the_axis_of_a_batch_is_the_last_by_default():
    assert ndsift.invert_permutation([[1, 2, 0], [0, 2, 1]]).tolist() == [[2, 0, 1], [0, 2, 1]]
    with pytest.raises(ValueError, match=r"range\(2\)"):
        ndsift.invert_permutation([[1, 2, 0], [0, 2, 1]], axis=0)
    with pytest.raises(np.exceptions.AxisError):
        ndsift.invert_permutation([0], 1)


def test_inverting_a_batch_of_tensors(rng):
    torch = pytest.importorskip("torch")
    orders = torch.from_numpy(permutations(rng, (4, 9), 1))
    assert torch.equal(ndsift.invert_permutation(orders), orders.argsort(1))
