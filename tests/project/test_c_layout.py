"""Rules for the layout of the C source, which no compiler checks."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src_c"
pytestmark = pytest.mark.skipif(not SOURCE.is_dir(), reason="needs the C source")

INTRINSIC = re.compile(
    r"\b(_mm\d*_\w+|__m(128|256|512|mask)\w*|_p(dep|ext)_u\d+|_tzcnt\w+|immintrin|arm_neon"
    r"|v\w+_[suf](8|16|32|64)(?=\()|(u?int|float)\d+x\d+\w*_t)\b"
)
# These are not vector instructions, and every x86-64 CPU has them.
SCALAR = {"_mm_getcsr", "_mm_setcsr", "_mm_pause", "_mm_prefetch"}


def sources():
    return {
        path.relative_to(SOURCE).as_posix(): path.read_text(encoding="utf-8")
        for path in SOURCE.rglob("*.[ch]")
    }


def test_only_a_tier_s_own_files_have_intrinsics():
    found = {
        name
        for name, text in sources().items()
        if {match[0] for match in INTRINSIC.finditer(text)} - SCALAR
    }
    tiers = {f"simd/tiers/{tier}" for tier in ("avx2", "avx512", "neon")}
    assert {name.rpartition("/")[0] for name in found} == tiers


def test_no_files_include_each_other_in_a_circle():
    """A C file and its header count as one."""
    includes = {}
    for name, text in sources().items():
        own = name[:-2]
        includes.setdefault(own, set()).update(set(re.findall(r'#include "(.+)\.h"', text)) - {own})
    assert len(list(TopologicalSorter(includes).static_order())) > 100


def test_no_other_family_reaches_up_into_the_ragged_kernels():
    users = {name.split("/")[0] for name, text in sources().items() if '#include "ragged/' in text}
    assert users == {"ragged"}
