"""Batches of features and labels, in an order that the seed and the epoch fix for good."""

from collections.abc import Iterator
from typing import Any

from skimage import data

import ndsift


def batches(features: Any, labels: Any, size: int, seed: int, epoch: int) -> Iterator[Any]:
    features, labels = ndsift.permute_together(features, labels, seed=(seed, epoch))
    for start in range(0, len(labels), size):
        yield features[start : start + size], labels[start : start + size]


# Labeled Faces in the Wild: 100 faces, then 100 pieces of background.
images = data.lfw_subset()
is_face = [1] * 100 + [0] * 100

for epoch in (0, 1, 0):
    first_images, first_labels = next(batches(images, is_face, 16, seed=42, epoch=epoch))
    print(f"epoch {epoch} starts with images {first_images.shape} labelled {first_labels}")
