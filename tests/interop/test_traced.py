"""JAX and TensorFlow tensors are read as values, and traced ones are refused."""

import numpy as np
import pytest

import ndsift
from support.arrays import assert_same
from support.calls import CALLS, expected, parts


@pytest.fixture(scope="module")
def tf():
    return pytest.importorskip("tensorflow")


@pytest.fixture(scope="module")
def jax():
    jax = pytest.importorskip("jax")
    with jax.enable_x64():
        yield jax


@pytest.mark.parametrize("name", [name for name in CALLS if not CALLS[name].writes])
def test_tensors_are_values(tf, jax, name):
    for convert in tf.constant, tf.Variable, jax.numpy.asarray:
        assert_same(tuple(map(np.asarray, parts(CALLS[name](convert)))), expected(name))


def test_bfloat16(tf, jax):
    for x in tf.constant([3, -1, 2], tf.bfloat16), jax.numpy.array([3, -1, 2], "bfloat16"):
        assert ndsift.argmin(x) == 1


def test_traced_by_jax(jax):
    for transform in jax.jit, jax.grad, jax.vmap:
        with pytest.raises(TypeError, match=r"x is being traced.*pure_callback"):
            transform(ndsift.permutation)(jax.numpy.ones((2, 2)))


def test_traced_by_tensorflow(tf):
    variable = tf.Variable([1, 2])
    for call in ndsift.argwhere, lambda _: ndsift.argwhere(variable):
        for x in tf.ones(3), tf.ragged.constant([[1], []]):
            with pytest.raises(TypeError, match=r"a is being traced.*numpy_function"):
                tf.function(call, autograph=False)(x)


def test_a_gradient_on_a_tape_is_never_lost(tf):
    variable, constant = tf.Variable([1.0, 2.0]), tf.constant([3.0, 4.0])
    with tf.GradientTape():
        ragged = tf.RaggedTensor.from_row_lengths(variable * 2, [2])
        for watched in variable, variable * 2, ragged, [variable]:
            with pytest.raises(TypeError, match="tape is recording"):
                ndsift.tf.gather(watched, [0])
        for unwatched in constant, tf.stop_gradient(variable + 2):
            assert ndsift.tf.gather(unwatched, [0]) == 3
        assert (ndsift.argmax(variable), ndsift.count_nonzero(variable)) == (1, 2)
    with tf.autodiff.ForwardAccumulator(constant, constant), pytest.raises(TypeError, match="tape"):
        ndsift.permutation(constant)
