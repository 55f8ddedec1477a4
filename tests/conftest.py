import numpy as np
import pytest

import ndsift
from ndsift import _core

pytest.register_assert_rewrite("support")

# (threads, grain). A tiny grain splits small inputs across threads at awkward places.
TEAMS = [(1, 0), (2, 0), (3, 200)]


@pytest.fixture(
    params=[(tier, *team) for tier in _core.simd_available() for team in TEAMS],
    ids=lambda setting: f"{setting[0]}-{setting[1]}threads",
)
def every_runtime(request):
    """Run the test on each instruction set and several thread counts."""
    tier, threads, grain = request.param
    original = _core.simd_name()
    _core.use_simd(tier)
    _core.set_grain(grain)
    ndsift.set_num_threads(threads)
    yield
    _core.use_simd(original)
    _core.set_grain(0)
    ndsift.set_num_threads(None)


@pytest.fixture
def rng():
    return np.random.default_rng(20261231)
