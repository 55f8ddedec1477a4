"""Drop the dark patches of a photograph, and split the rest into training and test sets, lazily."""

import dask
import dask.array as da
import numpy as np
import skimage.data
from dask.diagnostics import ProgressBar

import ndsift

windows = np.lib.stride_tricks.sliding_window_view(skimage.data.camera(), (16, 16))
patches = da.from_array(windows, chunks=(32, -1, -1, -1), name=False)
bright = patches.mean(axis=(2, 3)) > 60

with ProgressBar():
    # A shuffle needs to know how many patches each chunk has.
    kept = ndsift.boolean_mask(patches, bright).compute_chunk_sizes()
    corners = ndsift.argwhere(bright).compute_chunk_sizes()
    kept, corners = ndsift.permute_together(kept, corners, seed=42)
    test, test_corners = dask.compute(kept[:1000], corners[:1000])

print(f"{len(kept) - len(test):,} patches to train on, and {len(test):,} to test on")
print("each test patch is still with its corner:", np.array_equal(windows[*test_corners.T], test))
