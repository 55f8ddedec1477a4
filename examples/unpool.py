"""Max-pool an image, then put each maximum back where it came from. Saves unpool.png."""

import numpy as np
from skimage import data, io

import ndsift

SIZE = 2
image = data.camera()
height, width = (extent // SIZE for extent in image.shape)

# Axes 1 and 3 run within a window. The reshape is a view, and the search copies nothing.
windows = image.reshape(height, SIZE, width, SIZE)
down, across = ndsift.argmax_coords(windows, axis=(1, 3))
coords = SIZE * np.arange(height)[:, None] + down, SIZE * np.arange(width) + across
indices = ndsift.ravel_multi_index(coords, image.shape)
pooled = ndsift.take(image, indices)

unpooled = ndsift.scatter(indices, pooled, image.shape, batch_dims=0)

print(f"pooled {image.shape} to {pooled.shape}")
print("equal to NumPy's maxima:", np.array_equal(pooled, windows.max(axis=(1, 3))))
print("each is back in its place:", np.array_equal(unpooled[coords], image[coords]))
enlarged = pooled.repeat(SIZE, 0).repeat(SIZE, 1)
io.imsave("unpool.png", np.hstack([image, enlarged, unpooled]))
