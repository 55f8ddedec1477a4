"""Dask arrays in awkward chunks. Import this after making sure that Dask is there."""

import math

import dask
import dask.array as da
import numpy as np
import pytest

from .calls import parts


def chunked(rng, a, most=4):
    """Cut each axis at random, so that some chunks are empty."""
    cuts = [np.sort(rng.integers(n + 1, size=rng.integers(most))) for n in a.shape]
    return da.from_array(
        a, [tuple(np.diff([0, *at, n]).tolist()) for at, n in zip(cuts, a.shape, strict=True)]
    )


def unknown(x, axes=(0,)):
    """Forget the sizes of the chunks, as a mask does."""
    chunks = [(math.nan,) * len(own) if k in axes else own for k, own in enumerate(x.chunks)]
    return x.map_blocks(np.copy, chunks=chunks, meta=x._meta, name=f"unknown{axes}-{x.name}")


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="sync"):
        yield


def computed(result, **options):
    assert all(isinstance(each, da.Array) for each in parts(result))
    values = tuple(map(np.asarray, dask.compute(*parts(result), **options)))
    for lazy, value in zip(parts(result), values, strict=True):
        assert lazy.dtype == value.dtype
        assert all(np.isnan(n) or n == m for n, m in zip(lazy.shape, value.shape, strict=True))
    return values
