"""Split handwritten digits class by class, and find the heaviest of each. Needs scikit-learn.

The data are the UCI "Optical Recognition of Handwritten Digits", by E. Alpaydin and C. Kaynak.
"""

import numpy as np
from sklearn.datasets import load_digits

import ndsift

images, labels = load_digits(return_X_y=True)
groups = ndsift.group_indices(labels)  # row d lists the images of digit d

# A stratified split: shuffle within each class, and hold out every fifth.
shuffled = ndsift.permuted(groups, axis=1, seed=42)
test = shuffled[:, ::5]
train = np.concatenate([shuffled[:, k::5] for k in range(1, 5)], axis=1)

# A peak for each label: the image with the most ink.
ink = ndsift.take(images.sum(axis=1), groups)
heaviest = ndsift.take_along_axis(groups, ndsift.argmax(ink, axis=1), axis=1)

for digit, image in enumerate(heaviest):
    sizes = f"{len(train[digit])} to train, {len(test[digit])} to test"
    print(f"digit {digit}: {sizes}; image {image} has the most ink, {ink[digit].max():.0f}")

# Give each held-out image the class whose mean image is nearest.
means = ndsift.take(images, train, axis=0).mean(axis=1)
held_out = test.flat_values
guesses = ndsift.argmin(((images[held_out, None] - means) ** 2).sum(axis=2), axis=1)
print(f"nearest mean: {np.mean(guesses == labels[held_out]):.0%} of {len(held_out)} are right")
