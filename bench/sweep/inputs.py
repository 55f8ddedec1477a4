"""Drawing a trial's inputs. Each choice adds a word to its name."""

import functools
import math
import random
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from .. import peers

T = TypeVar("T")

NUMBERS = ["?", "u1", "i2", "f2", "i4", "f4", "i8", "f8", "c8", "c16"]
ITEMS = [*NUMBERS, "V3", "V12"]
LAYOUTS = ["C", "C", "Fortran", "strided", "broadcast"]
MASKS = ["0.1%", "1%", "10%", "50%", "90%", "99.9%", "runs of 8", "runs of 1000", "photograph"]


@functools.cache
def _noise() -> Any:
    # A prime length, so that repeats do not line up with any shape.
    return np.random.default_rng(0).random(4_194_301, np.float32)


@functools.cache
def _photograph() -> Any:
    image = peers.load("skimage").data.camera()
    return image.ravel() > np.median(image)


def _repeated(items: Any, size: int) -> Any:
    return items[:size].copy() if size <= items.size else np.resize(items, size)


class Inputs:
    """A plain draw is float32, in C order, in one dimension and half true, where it can be."""

    def __init__(self, size: int, seed: str, plain: bool = False) -> None:
        self.size, self.plain = size, plain
        self.words: list[str] = []
        self._random = random.Random(seed)
        self._rng = np.random.default_rng(self._random.getrandbits(32))

    def pick(self, options: Sequence[T], plain: T, label: str = "{}") -> T:
        choice = plain if self.plain else self._random.choice(options)
        self.words.append(label.format(choice))
        return choice

    def shape(self) -> tuple[int, ...]:
        n, side, edge = self.size, math.isqrt(self.size), math.ceil(self.size ** (1 / 3))
        lanes = [(n // 3 + 1, 3), (3, n // 3 + 1), (n // 16, 16), (16, n // 16)]
        return self.pick([(n,), (n,), (side, side), (edge,) * 3, *lanes], (n,))

    def axis(self, ndim: int, optional: bool = False) -> Any:
        return self.pick([*range(ndim), *[None] * optional], None if optional else 0, "axis {}")

    def laid_out(self, a: Any, label: str = "{}") -> Any:
        layout = self.pick([each for each in LAYOUTS if a.ndim > 1 or each[0] in "Cs"], "C", label)
        if layout == "strided":
            return np.repeat(a, 2, -1)[..., ::2]
        if layout == "broadcast":
            return np.broadcast_to(a[:1], a.shape)
        return np.asarray(a, order=layout[0])  # type: ignore[call-overload]

    def dtype(self, options: list[str]) -> Any:
        return self.pick([np.dtype(each) for each in options], np.dtype("f4"))

    def values(self, shape: tuple[int, ...], dtype: Any) -> Any:
        size = math.prod(shape)
        noise = _noise()[:size]
        if dtype.kind == "V":
            items = np.frombuffer(self._rng.bytes(noise.size * dtype.itemsize), dtype)
        else:
            items = noise < 0.5 if dtype.kind == "b" else (noise * 200 + 1).astype(dtype)
        return _repeated(items, size).reshape(shape)

    def array(self, dtypes: list[str] = ITEMS) -> Any:
        return self.laid_out(self.values(self.shape(), self.dtype(dtypes)))

    def mask(self, shape: tuple[int, ...]) -> Any:
        size = math.prod(shape)
        kind = self.pick(MASKS if peers.load("skimage") else MASKS[:-1], "50%")
        if kind == "photograph":
            flags = np.roll(_photograph(), -100_000)  # starts below the sky
        elif kind.startswith("runs"):
            length = int(kind.split()[-1])
            flags = np.repeat(_noise()[: size // length + 1] < 0.5, length)
        else:
            flags = _noise()[:size] < float(kind[:-1]) / 100
        return _repeated(flags, size).reshape(shape)

    def truths(self) -> Any:
        mask = self.mask(self.shape())
        dtype = self.pick([np.dtype(each) for each in ["?"] * 5 + NUMBERS], np.dtype("?"))
        return self.laid_out(mask.astype(dtype))

    def indices(self, bound: int, shape: tuple[int, ...]) -> Any:
        dtype = self.pick(["int64", "int64", "int32"], "int64", "{} indices")
        return self._rng.integers(bound, size=shape, dtype=np.dtype(dtype))

    def order(self) -> Any:
        return self._rng.permutation(self.size)
