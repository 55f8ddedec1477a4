from functools import partial
from typing import Any

import numpy as np

import ndsift

from ..case import Case, Work, equal, generator, values
from ..peers import bound


def above_threshold() -> Work:
    volume, level = values(160, 512, 512), 0.99

    def with_ndsift() -> Any:
        bright = ndsift.compare(volume, ">", level)
        return ndsift.argwhere(bright), ndsift.boolean_mask(volume, bright)

    def with_numpy() -> Any:
        flat = np.flatnonzero(volume > level)
        return np.stack(np.unravel_index(flat, volume.shape), 1), volume.take(flat)

    return Work([volume], with_ndsift, {"numpy": lambda np: [with_numpy]})


def brightest() -> Work:
    images, k = generator().standard_exponential((48, 1024, 1024), np.float32), 100
    each_image = np.arange(len(images))[:, None]

    def with_ndsift() -> Any:
        levels, flat = ndsift.top_k(images, k, axis=(1, 2))
        return levels, *ndsift.unravel_index(flat, images.shape[1:])

    def with_torch(images: Any) -> Any:
        levels, flat = images.flatten(1).topk(k)
        return levels, flat // images.shape[2], flat % images.shape[2]

    def agrees(ours: Any, theirs: Any) -> bool:
        """Equal pixels may come in any order."""
        found = [images[each_image, *map(np.asarray, each[1:])] for each in (ours, theirs)]
        return all(equal(ours[0], levels) for levels in (theirs[0], *found))

    peers = {"torch": lambda torch: [bound(torch.from_numpy, with_torch, images)]}
    return Work([images], with_ndsift, peers, agrees)


def pool_and_unpool() -> Work:
    maps = values(32, 64, 112, 112)
    batch, channels, height, width = maps.shape

    def with_ndsift() -> Any:
        windows = maps.reshape(batch, channels, height // 2, 2, width // 2, 2)
        peaks = ndsift.argmax(windows, axis=(3, 5), keepdims=True)
        pooled = ndsift.take_along_axis(windows, peaks, axis=(3, 5))
        unpooled = np.zeros(windows.shape, maps.dtype)
        ndsift.put_along_axis(unpooled, peaks, pooled, axis=(3, 5))
        return pooled.squeeze((3, 5)), unpooled.reshape(maps.shape)

    def with_torch(functional: Any, maps: Any) -> Any:
        pooled, flat = functional.max_pool2d(maps, 2, return_indices=True)
        return pooled, functional.max_unpool2d(pooled, flat, 2)

    def in_torch(torch: Any) -> list[Any]:
        return [partial(with_torch, torch.nn.functional, torch.from_numpy(maps))]

    return Work([maps], with_ndsift, {"torch": in_torch})


JOBS = [
    Case("Coordinates and values above a threshold, 42M voxels", 1, above_threshold),
    Case("The 100 brightest pixels of each of 48 images", 1, brightest),
    Case("2 x 2 max-pool, then unpool, 26M values", 1, pool_and_unpool),
]
