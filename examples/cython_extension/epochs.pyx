# cython: language_level=3
"""Shuffles inside a nogil loop, through the installed ndsift."""

from libc.stdint cimport int64_t, uint64_t

cimport ndsift.capi as nds


def shuffle_epochs(double[:, ::1] epochs not None, uint64_t first_seed):
    """Shuffle row i in place, as ``ndsift.shuffle(epochs[i], seed=first_seed + i)`` does."""
    cdef int64_t epoch, length = epochs.shape[1]
    cdef nds.nds_array row
    cdef nds.nds_status status = nds.NDS_OK
    with nogil:
        for epoch in range(epochs.shape[0] if length else 0):
            row = nds.nds_contiguous(&epochs[epoch, 0], nds.NDS_FLOAT, sizeof(double), 1, &length)
            status = nds.nds_shuffle(&row, nds.nds_axes(0, 1), first_seed + epoch, &row, NULL)
            if status != nds.NDS_OK:
                break
    if status != nds.NDS_OK:
        raise RuntimeError(nds.nds_status_text(status).decode())


def thread_count():
    """The setting that `ndsift.set_num_threads` changes."""
    return nds.nds_get_num_threads()
