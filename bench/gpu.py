"""Time the CUDA build beside CuPy and torch, on arrays that are already on the GPU.

Usage: python -m bench.gpu
"""

import functools
import math
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import ndsift

from . import peers
from .case import Call, N, generator, mask, values
from .report import table

ROUNDS = 21
DIMS = (61, 223, 227, 63)

Spelling = Callable[..., Any]


class Case(NamedTuple):
    """Each peer's spelling is given its library, and then the arrays."""

    name: str
    arrays: list[Any]
    ours: Spelling
    cupy: Spelling
    torch: Spelling
    target: float = 1


def cases() -> Iterator[Case]:
    x, square, flat = values(N), values(4096, 4096), generator().integers(math.prod(DIMS), size=N)
    picks = generator().permutation(N)

    def unravel(library: Any, flat: Any) -> Any:
        return library.unravel_index(flat, DIMS)

    yield Case("`unravel_index`", [flat], lambda i: unravel(ndsift, i), unravel, unravel, 2)
    yield Case(
        "`ravel_multi_index`",
        [each.copy() for each in np.unravel_index(flat, DIMS)],
        lambda *coords: ndsift.ravel_multi_index(coords, DIMS),
        lambda cp, *coords: cp.ravel_multi_index(coords, DIMS, "raise"),
        lambda _, a, b, c, d: ((a * DIMS[1] + b) * DIMS[2] + c) * DIMS[3] + d,
    )
    for share in 0.01, 0.5:
        keep = mask(share, N)
        yield Case(
            f"`boolean_mask`, {share:.0%}",
            [x, keep],
            ndsift.boolean_mask,
            lambda _, x, keep: x[keep],
            lambda torch, x, keep: torch.masked_select(x, keep),
        )
        yield Case(
            f"`argwhere`, {share:.0%}",
            [keep.reshape(256, 256, 256)],
            ndsift.argwhere,
            lambda cp, keep: cp.argwhere(keep),
            lambda torch, keep: torch.nonzero(keep),
        )
    for name, arrays in ("where", [mask(0.5, N), x, -x]), ("take", [x, picks]):

        def namesake(library: Any, *arrays: Any, name: str = name) -> Any:
            return getattr(library, name)(*arrays)

        yield Case(f"`{name}`", arrays, getattr(ndsift, name), namesake, namesake)

    def scatter(library: Any, picks: Any, x: Any) -> Any:
        result = library.zeros_like(x)
        result[picks] = x
        return result

    yield Case("`scatter`", [picks, x], lambda i, x: ndsift.scatter(i, x, N), scatter, scatter)
    for axis in None, 0, 1:

        def argmin(library: Any, a: Any, axis: int | None = axis) -> Any:
            return library.argmin(a, axis)

        ours = lambda a, axis=axis: ndsift.argmin(a, axis)  # noqa: E731
        yield Case(f"`argmin`, axis {axis}", [square], ours, argmin, argmin)
    yield Case(
        "`permutation`",
        [x],
        lambda x: ndsift.permutation(x, seed=1),
        lambda cp, x: cp.random.permutation(x),
        lambda torch, x: x[torch.randperm(N, device=x.device)],
    )
    yield Case(
        "`permuted`, axis 1",
        [square],
        lambda x: ndsift.permuted(x, 1, seed=1),
        lambda cp, x: cp.take_along_axis(x, cp.random.random(x.shape, "f4").argsort(1), 1),
        lambda torch, x: x.gather(1, torch.rand_like(x).argsort(1)),
        2,
    )


def _seconds(call: Call, wait: Call) -> float:
    wait()
    start = time.perf_counter()
    call()
    wait()
    return time.perf_counter() - start


def _on_host(result: Any) -> Any:
    parts = result if isinstance(result, tuple) else [result]
    return [each.cpu().numpy() if hasattr(each, "cpu") else each.get() for each in parts]


def race(case: Case, places: dict[str, Callable[[Any], Any]], wait: Call) -> list[str]:
    """ndsift is given the first library's arrays, and must match its own result on the CPU."""
    placed = {name: [put(each) for each in case.arrays] for name, put in places.items()}
    calls: dict[str, Call] = {"ndsift": lambda: case.ours(*next(iter(placed.values())))}
    for name in places:
        calls[name] = functools.partial(getattr(case, name), peers.load(name), *placed[name])
    wanted = case.ours(*case.arrays)
    wanted = wanted if isinstance(wanted, tuple) else [wanted]
    for name, call in calls.items():
        got = _on_host(call())
        reordered = name != "ndsift" and "permut" in case.name
        arrange: Spelling = np.sort if reordered else np.asarray
        if not np.array_equal(arrange(got), arrange(wanted)):
            raise SystemExit(f"{case.name}: the result of {name} is not the CPU's")
    rounds = [[_seconds(call, wait) for call in calls.values()] for _ in range(ROUNDS)]
    ours, *theirs = map(statistics.median, zip(*rounds, strict=True))
    best, peer = min(zip(theirs, places, strict=True))
    times = f"{ours * 1e3:.3g}", f"{peer} {best * 1e3:.3g}"
    return [case.name, *times, f"{best / ours:.2f}x", f"{case.target:g}x"]


def main() -> None:
    places: dict[str, Callable[[Any], Any]] = {}
    if cupy := peers.load("cupy"):
        places["cupy"], wait = cupy.asarray, cupy.cuda.Device().synchronize
    if (torch := peers.load("torch")) and torch.cuda.is_available():
        places["torch"], wait = lambda a: torch.from_numpy(a).cuda(), torch.cuda.synchronize
    if not places:
        raise SystemExit("this needs a GPU, and CuPy or a CUDA build of torch")
    header = "Case", "ndsift, ms", "Fastest peer, ms", "Ratio", "Target"
    print(table(header, [race(case, places, wait) for case in cases()]))
    print("Peers:", ", ".join(f"{name} {peers.load(name).__version__}" for name in places))


if __name__ == "__main__":
    main()
