"""Max-pool an image, then put each maximum back where it came from. Saves unpool.png."""

import numpy as np
from skimage import data, io

import ndsift

SIZE = 2
image = data.camera()
height, width = (extent // SIZE for extent in image.shape)

# Axes 1 and 3 run within a window. The reshape is a view, and the search copies nothing.
windows = image.reshape(height, SIZE, width, SIZE)
peaks = ndsift.argmax(windows, axis=(1, 3), keepdims=True)
maxima = ndsift.take_along_axis(windows, peaks, axis=(1, 3))
pooled = maxima.squeeze()

unpooled = np.zeros_like(image)
ndsift.put_along_axis(unpooled.reshape(windows.shape), peaks, maxima, axis=(1, 3))

print(f"pooled {image.shape} to {pooled.shape}")
print("equal to NumPy's maxima:", np.array_equal(pooled, windows.max(axis=(1, 3))))
placed = unpooled > 0
in_place = np.array_equal(unpooled[placed], image[placed]) and unpooled.sum() == pooled.sum()
print("each is back in its place:", in_place)
enlarged = pooled.repeat(SIZE, 0).repeat(SIZE, 1)
io.imsave("unpool.png", np.hstack([image, enlarged, unpooled]))
