import numpy as np
import pytest

pytest.register_assert_rewrite("support")

from ndsift import _core  # noqa: E402
from support.runtime import runtime  # noqa: E402

*OTHER_TIERS, BEST_TIER = _core.simd_available()
# (tier, threads, grain). A low grain splits small inputs across threads at awkward places.
RUNTIMES = [
    *((tier, 2, 20_000) for tier in OTHER_TIERS),
    (BEST_TIER, 1, 0),
    (BEST_TIER, 2, 0),
    (BEST_TIER, 3, 200),
]


@pytest.fixture(params=RUNTIMES, ids=lambda setting: f"{setting[0]}-{setting[1]}threads")
def every_runtime(request):
    """Run the test on each instruction set and several thread counts."""
    with runtime(*request.param):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(20261231)
