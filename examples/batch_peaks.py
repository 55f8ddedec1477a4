"""Find the brightest spot of each image in a batch. Saves batch_peaks.png."""

from skimage import data, draw, filters, io, util

import ndsift

# Twelve tiles of the Hubble Deep Field, as (image, row, column, channel).
sky = data.hubble_deep_field()[:750]
batch = util.view_as_blocks(sky, (250, 250, 3)).reshape(12, 250, 250, 3)

brightness = filters.gaussian(batch.mean(axis=-1), sigma=(0, 2, 2))
rows, columns = ndsift.argmax_coords(brightness, axis=(1, 2))

for number, (image, row, column) in enumerate(zip(batch, rows, columns, strict=True)):
    print(f"image {number:2}: peak at row {row:3}, column {column:3}")
    image[draw.circle_perimeter(row, column, 20, shape=(250, 250))] = (0, 255, 0)
montage = util.montage(batch, (255, 255, 255), grid_shape=(3, 4), padding_width=2, channel_axis=-1)
io.imsave("batch_peaks.png", montage)
