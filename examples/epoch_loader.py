"""A sharded loader over a memory map, which resumes in the middle of an epoch.

The seed and the epoch fix the order, so ranks need not talk, and a checkpoint is two numbers.
"""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from skimage import data

import ndsift

SEED, WORLD, BATCH = 42, 4, 8


def batches(samples: Any, rank: int, epoch: int, done: int = 0) -> Iterator[Any]:
    """Yield a rank's batches, after the first ``done`` of them. No rank holds the whole order."""
    order = ndsift.LazyPermutation(len(samples), seed=(SEED, epoch))
    left = order[rank::WORLD][done * BATCH :]
    for start in range(0, len(left), BATCH):
        yield ndsift.take(samples, left[start : start + BATCH], axis=0)


def ids(loaded: Iterator[Any]) -> list[int]:
    return [each for batch in loaded for each in batch["id"].tolist()]


def show(samples: Any) -> None:
    # Between them, the ranks read each sample once.
    shares = [ids(batches(samples, rank, epoch=0)) for rank in range(WORLD)]
    assert sorted(itertools.chain(*shares)) == list(range(len(samples)))

    # A rank that stops after three batches goes on where it was.
    before = ids(itertools.islice(batches(samples, rank=1, epoch=0), 3))
    assert before + ids(batches(samples, rank=1, epoch=0, done=3)) == shares[1]

    for epoch in (0, 1, 0):
        first = next(batches(samples, 0, epoch))
        print(f"epoch {epoch} starts with images {first['image'].shape} labelled {first['face']}")


# Labeled Faces in the Wild: 100 faces, then 100 pieces of background.
images = data.lfw_subset()
records = np.array(
    [(i, i < 100, image) for i, image in enumerate(images)],
    [("id", "i8"), ("face", "u1"), ("image", "f4", images.shape[1:])],
)
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "faces.npy"
    np.save(path, records)
    show(np.load(path, mmap_mode="r"))
