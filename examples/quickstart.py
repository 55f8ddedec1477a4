"""Sift an image by a threshold, find its peaks and shuffle it, timing each step beside NumPy.

Usage: python quickstart.py [array.npy]

With no argument it uses scikit-image's photograph of a retina.
"""

import argparse
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

import ndsift


def load(path: str | None) -> Any:
    if path is None:
        import skimage.data

        return skimage.data.retina()
    try:
        data = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read {path} as a .npy file: {error}")
    if data.dtype.kind not in "biuf" or data.ndim == 0 or data.size == 0:
        sys.exit(f"{path} holds {data.dtype} of shape {data.shape}; real numbers are needed")
    return np.array(data)


def race(step: str, ours: Callable[[], Any], numpys: Callable[[], Any], same: bool = True) -> Any:
    result = ours()
    if same and not np.array_equal(result, numpys(), equal_nan=True):
        sys.exit(f"{step}: ndsift and NumPy disagree")
    our_time, numpy_time = (min(timeit.repeat(call, number=1, repeat=7)) for call in (ours, numpys))
    print(
        f"\n{step:<14} ndsift {our_time * 1e3:7.2f} ms   NumPy {numpy_time * 1e3:7.2f} ms"
        f"   {numpy_time / our_time:5.1f}x"
    )
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", help="a .npy file of real numbers, of any shape")
    data = load(parser.parse_args().path)
    ndsift.show_config()
    print(f"\ndata: {data.dtype} of shape {data.shape}")

    has_channels = data.ndim >= 3 and data.shape[-1] <= 4
    brightness = data.mean(axis=-1) if has_channels else data.astype(float)
    median = np.nanmedian(brightness)
    cells = data.reshape(brightness.size, *data.shape[brightness.ndim :])

    kept = race(
        "sift",
        lambda: ndsift.boolean_mask(data, ndsift.compare(brightness, ">", median)),
        lambda: cells.compress((brightness > median).ravel(), axis=0),
    )
    mask, flags = ndsift.compare(brightness, ">", median), brightness > median
    print(f"  {len(kept):,} of {mask.size:,} are above the median, first {kept[:2].tolist()}")

    flat = race("flatnonzero", lambda: ndsift.flatnonzero(mask), lambda: np.flatnonzero(flags))
    print(f"  at flat positions {flat[:3].tolist()} ...")

    coords = race(
        "unravel_index",
        lambda: ndsift.unravel_index(flat, mask.shape),
        lambda: np.unravel_index(flat, mask.shape),
    )
    print(f"  at coordinates {np.transpose(coords)[:3].tolist()} ...")

    k, darkness = min(100, mask.size), -brightness.ravel()
    peaks = race(
        "top_k",
        lambda: ndsift.top_k(brightness, k, axis=None).values,
        lambda: -np.sort(np.partition(darkness, k - 1)[:k]),
    )
    print(f"  the {k} brightest start with {peaks[:3].round(1).tolist()} ...")

    axis = min(1, mask.ndim - 1)
    length, rng = data.shape[axis], np.random.default_rng(42)
    shuffled = race(
        "permutation",
        lambda: ndsift.permutation(data, axis, seed=42),
        lambda: data.take(rng.permutation(length), axis),
        same=False,  # each library has its own order
    )
    order = ndsift.permutation(length, seed=42)
    restored = ndsift.take(shuffled, ndsift.invert_permutation(order), axis)
    print(f"  axis {axis} is now in the order {order[:5].tolist()} ...")
    print(f"  the inverse restores the data: {np.array_equal(restored, data, equal_nan=True)}")


if __name__ == "__main__":
    main()
