"""Time every function of the CUDA build beside the faster of torch and CuPy.

Usage: python -m bench.gpu [REGEX] [--sizes POWER ...]

A time is the median wall time of a call and the wait for it, with its allocations.
"""

import argparse
import functools
import re
import statistics
import time
from collections import defaultdict
from typing import Any, NamedTuple

from .. import peers
from ..case import Call
from ..report import ms, show_progress, table
from .cases import Case, cases, torch

cupy = peers.load("cupy")
# A call is repeated for so many seconds, within these counts.
BUDGET, FEWEST, MOST = 0.04, 3, 201
LARGEST_ON_CPU = 2**24


class WrongResultError(Exception):
    pass


class Timing(NamedTuple):
    ours: float
    theirs: float
    peer: str


def _seconds(call: Call) -> float:
    times: list[float] = []
    while len(times) < FEWEST or (len(times) < MOST and sum(times) < BUDGET):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _parts(result: Any) -> list[Any]:
    parts = result if isinstance(result, tuple | list) else [result]
    return [(each if torch.is_tensor(each) else torch.from_dlpack(each)).cuda() for each in parts]


def _require_same(case: Case, got: list[Any], wanted: list[Any], whose: str) -> None:
    """A peer may give only the first parts. Its sums are rounded at every step."""
    for ours, theirs in zip(got, wanted, strict=False):
        if case.is_random and whose != "the CPU":
            ours, theirs = ours.flatten().sort().values, theirs.flatten().sort().values
        theirs = theirs.reshape(ours.shape).to(ours.dtype)
        share = 0 if not case.adds else 1e-6 if whose == "the CPU" else 0.05
        slack = share * ours.nan_to_num().abs().max().item() if share else 0
        if not (torch.equal(ours, theirs) or torch.allclose(ours, theirs, 0, slack, True)):
            raise WrongResultError(f"{case.name}: the result is not that of {whose}")


def race(case: Case, size: int) -> Timing:
    arrays = case.arrays()
    got = [each.clone() for each in _parts(case.ours(*[each.clone() for each in arrays]))]
    if size <= LARGEST_ON_CPU:
        _require_same(case, got, _parts(case.ours(*[each.cpu() for each in arrays])), "the CPU")
    calls = [("torch", functools.partial(each, *arrays)) for each in case.torch]
    if cupy:
        views = [cupy.from_dlpack(each) for each in arrays]
        calls += [("CuPy", functools.partial(each, cupy, *views)) for each in case.cupy]
    for peer, call in calls:
        _require_same(case, got, _parts(call()), peer)
    del got
    case.ours(*arrays)
    ours = _seconds(lambda: case.ours(*arrays))
    return Timing(ours, *min((_seconds(call), peer) for peer, call in calls))


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.gpu", description=__doc__)
    parser.add_argument("regex", nargs="?", default="", help="time only the cases that match")
    parser.add_argument("--sizes", nargs="+", type=int, default=[12, 24, 28], metavar="POWER")
    options = parser.parse_args()
    if not (torch and torch.cuda.is_available()):
        raise SystemExit("this needs a GPU, and a CUDA build of torch")
    rows: dict[str, list[str]] = defaultdict(list)
    wrong: list[str] = []
    header, means = ["Case"], ["Geometric mean"]
    for power in options.sizes:
        ratios = []
        for case in cases(2**power):
            if re.search(options.regex, case.name):
                show_progress(f"2**{power}", case.name)
                torch.manual_seed(0)
                try:
                    ours, theirs, peer = race(case, 2**power)
                except WrongResultError as error:
                    wrong.append(f"2**{power} items, {error}")
                    rows[case.name] += ["wrong", "", ""]
                    continue
                rows[case.name] += [ms(ours), f"{peer} {ms(theirs)}", f"{theirs / ours:.2f}"]
                ratios += [theirs / ours] * case.is_in_mean
                if cupy and 2**power > LARGEST_ON_CPU:  # or two pools would fill the GPU
                    cupy.get_default_memory_pool().free_all_blocks()
        header += [f"2**{power}, ms", "Peer, ms", "Ratio"]
        means += ["", "", f"{statistics.geometric_mean(ratios):.2f}" if ratios else ""]
    print(table(header, [*[[name, *cells] for name, cells in rows.items()], means]))
    versions = [f"{each.__name__} {each.__version__}" for each in (torch, cupy) if each]
    print(f"{torch.cuda.get_device_name()}, {', '.join(versions)}")
    if wrong:
        raise SystemExit("\n".join(wrong))


if __name__ == "__main__":
    main()
