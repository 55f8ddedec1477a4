from collections import Counter

import pytest

from support import devices


def _place(kind, monkeypatch):
    if not devices.IS_BUILT:
        pytest.skip("needs a build with NDSIFT_CUDA=ON or HOST")
    from ndsift._cuda import ON_HOST

    place = kind(ON_HOST, monkeypatch)
    place.tried, place.returned = Counter(), Counter()
    with place.setting:
        yield place


@pytest.fixture(params=[devices.CuPy, devices.Torch])
def gpu(request, monkeypatch):
    yield from _place(request.param, monkeypatch)


@pytest.fixture
def cupy(monkeypatch):
    yield from _place(devices.CuPy, monkeypatch)


@pytest.fixture
def torch(monkeypatch):
    yield from _place(devices.Torch, monkeypatch)


def _real(place):
    if place.on_host:
        pytest.skip("needs a GPU")
    return place


@pytest.fixture
def real_gpu(gpu):
    return _real(gpu)


@pytest.fixture
def real_cupy(cupy):
    return _real(cupy)


@pytest.fixture
def real_torch(torch):
    return _real(torch)
