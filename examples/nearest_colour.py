"""Find the pixel nearest to a colour, as a row and a column. Saves nearest_colour.png."""

import numpy as np
from skimage import data, draw, io

import ndsift

image = data.astronaut()
colour = np.array([30, 60, 160])

distance = np.square(image - colour).sum(axis=-1)
row, column = ndsift.argmin_coords(distance)
print(f"nearest to {colour}: {image[row, column]} at row {row}, column {column}")

for radius in (12, 13, 14):
    image[draw.circle_perimeter(row, column, radius, shape=distance.shape)] = (255, 255, 0)
io.imsave("nearest_colour.png", image)
