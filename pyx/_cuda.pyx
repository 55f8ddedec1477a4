# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
# cython: binding=False, freethreading_compatible=True
"""The binding of the device kernels. It does not link the CPU's."""

from copy import copy
from math import prod

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t, uint64_t, uintptr_t

cimport headers as c

from ndsift._checks.options import narrowest_index
from ndsift._core import OutOfBounds, Repeated  # no-cython-lint

include "descriptors.pxi"
include "status.pxi"

ON_HOST = bool(c.nds_cuda_is_on_host())


cdef int describe(view, c.nds_array *out, const c.nds_array *like=NULL) except -1:
    out.data = <char *><uintptr_t>view.address
    out.kind, out.itemsize, out.swapped = kind_of(view.dtype), view.dtype.itemsize, False
    out.ndim = read_shape(view.shape, out.shape)
    read_shape(view.strides, out.strides)
    if like != NULL:
        broadcast(out, like)
    return 0


cdef void *allocate(void *kernels, size_t bytes) noexcept with gil:
    cdef Kernels self = <Kernels>kernels
    try:
        block = self.empty((bytes,), BYTE)
        self.blocks[block.address] = block
        return <void *><uintptr_t>block.address
    except BaseException as error:
        self.error = error
        return NULL


cdef void release(void *kernels, void *block) noexcept with gil:
    # Both libraries reuse a block only for later work on the stream that it was taken on.
    del (<Kernels>kernels).blocks[<uintptr_t>block]


BYTE = cnp.PyArray_DescrFromType(cnp.NPY_UINT8)


cdef class Kernels:
    """The kernels, on the arrays, device, stream and allocator of one library."""

    cdef c.nds_cuda_call call
    cdef object library, error
    cdef dict blocks

    def __init__(self, library):
        self.library, self.blocks = library, {}
        self.call.device = library.device
        self.call.allocator = <void *>self
        self.call.allocate, self.call.release = allocate, release
        # First of all, since a missing driver would otherwise look like a lack of memory.
        if c.nds_cuda_check_device(&self.call) != c.NDS_OK:
            raise RuntimeError(
                f"ndsift cannot use GPU {library.device}: {self.call.device_error.decode()}. Check "
                "the driver with nvidia-smi, or rebuild ndsift with a toolkit that it supports"
            )
        with library.current():
            self.call.stream = <void *><uintptr_t>library.stream()

    def empty(self, shape, dtype):
        with self.library.current():
            return self.library.empty(shape, dtype)

    cdef int finish(self, c.nds_status status) except -1:
        error, self.error = self.error, None
        if self.call.device_error[0]:
            raise RuntimeError(f"CUDA failed in ndsift: {self.call.device_error.decode()}")
        if error is not None:
            raise error
        return check(status, &self.call.fault)

    def unravel_index(self, indices, tuple shape not None, bint fortran_order, out,
                      bint trusted=False):
        cdef c.nds_mode mode = c.NDS_CLIP if trusted else c.NDS_STRICT
        cdef c.nds_array source, target
        cdef int64_t dims[c.NDS_MAX_DIMS]
        cdef int ndim = read_shape(shape, dims)
        describe(indices, &source)
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_unravel_index(&self.call, &source, mode, ndim, dims, fortran_order,
                                              &target)
        self.finish(status)

    def ravel_multi_index(self, list coords not None, tuple shape not None, list modes not None,
                          bint fortran_order, out):
        cdef c.nds_array target
        cdef int64_t dims[c.NDS_MAX_DIMS]
        cdef c.nds_mode c_modes[c.NDS_MAX_DIMS]
        cdef int axis, ndim = read_shape(shape, dims)
        describe(out, &target)
        cdef c.nds_array *sources = <c.nds_array *>PyMem_Malloc(ndim * sizeof(c.nds_array))
        if sources == NULL:
            raise MemoryError
        try:
            for axis in range(ndim):
                describe(coords[axis], &sources[axis], &target)
                c_modes[axis] = modes[axis]
            with nogil:
                status = c.nds_cuda_ravel_multi_index(&self.call, sources, ndim, dims, c_modes,
                                                      fortran_order, &target)
        finally:
            PyMem_Free(sources)
        self.finish(status)
        if ndim == 0:
            out.array[...] = 0

    def find_hits(self, array, int64_t limit):
        cdef c.nds_array source
        cdef int64_t count = 0, searched = 0
        describe(array, &source)
        with nogil:
            status = c.nds_cuda_count_hits(&self.call, &source, limit, &count, &searched)
        self.finish(status)
        return Hits(self, array, count, searched)

    def flatnonzero(self, array, int64_t searched, out):
        cdef c.nds_array source, target
        describe(array, &source)
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_flatnonzero(&self.call, &source, searched, &target)
        self.finish(status)

    def count_nonzero(self, array, uint64_t reduced, out):
        cdef c.nds_array source, target
        describe(array, &source)
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_count_nonzero(&self.call, &source, reduced, &target)
        self.finish(status)

    def arg_extremum(self, array, uint64_t reduced, bint maximum, bint skipnan, out):
        cdef c.nds_array source, target
        describe(array, &source)
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_arg_extremum(&self.call, &source, reduced,
                                             extremum_options(maximum, skipnan), &target)
        self.finish(status)

    def take(self, array, int first_axis, int axis_count, indices, c.nds_mode mode, out):
        cdef c.nds_array source, picks, target
        describe(array, &source)
        describe(indices, &picks)
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_take(&self.call, &source, c.nds_axes(first_axis, axis_count),
                                     &picks, mode, &target)
        self.finish(status)

    def take_along(self, array, uint64_t axes, indices, fill, out,
                   c.nds_mode mode=c.NDS_FROM_END):
        cdef c.nds_array source, picks, item, target
        describe(array, &source)
        describe(out, &target)
        describe(indices, &picks, &target)
        item.data = NULL
        if fill is not None:
            describe(fill, &item)
        with nogil:
            status = c.nds_cuda_take_along(&self.call, &source, axes, &picks, mode, item.data,
                                           &target)
        self.finish(status)

    def where(self, condition, x, y, out):
        cdef c.nds_array flags, if_true, if_false, target
        describe(out, &target)
        describe(condition, &flags, &target)
        describe(x, &if_true, &target)
        describe(y, &if_false, &target)
        with nogil:
            status = c.nds_cuda_where(&self.call, &flags, &if_true, &if_false, &target)
        self.finish(status)

    def scatter(self, indices, values, int batch_dims, fill, out):
        cdef c.nds_array places, source, item, target
        describe(indices, &places)
        describe(values, &source, &places)
        describe(fill, &item)
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_scatter(&self.call, &places, &source, batch_dims, item.data,
                                        &target)
        self.finish(status)

    def boolean_mask(self, array, int first_axis, int axis_count, hits, out):
        self.take(array, first_axis, axis_count, hits.flat(), c.NDS_CLIP, out)

    cdef orders(self, tuple lanes, length, uint64_t key):
        cdef c.nds_array target
        out = self.empty((*lanes, length), narrowest_index(length))
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_orders(&self.call, key, &target)
        self.finish(status)
        return out

    def shuffle(self, array, int first_axis, int axis_count, uint64_t key, out):
        if not array.size:  # it may still have an enormous axis
            return
        result = self.empty(array.shape, array.dtype) if out is array else out
        order = self.orders((), prod(array.shape[first_axis:first_axis + axis_count]), key)
        self.take(array, first_axis, axis_count, order, c.NDS_CLIP, result)
        if out is array:
            out.assign(result)

    def permuted(self, array, int axis, uint64_t key, out):
        orders = self.orders(array.shape[:axis] + array.shape[axis + 1:], array.shape[axis], key)
        in_place = transposed(orders, [*range(axis), array.ndim - 1, *range(axis, array.ndim - 1)])
        self.take_along(array, <uint64_t>1 << axis, in_place, None, out, c.NDS_CLIP)

    def invert_permutation(self, order, out):
        cdef c.nds_array source, target
        describe(order, &source)
        describe(out, &target)
        with nogil:
            status = c.nds_cuda_invert_permutation(&self.call, &source, &target)
        self.finish(status)


def transposed(view, order):
    """Reorders the axes for a kernel's sake. The view's array stays as it is."""
    view = copy(view)
    view.shape = tuple([view.shape[axis] for axis in order])
    view.strides = tuple([view.strides[axis] for axis in order])
    return view


class Hits:
    """So many hits, all among the first `searched` items of an array."""

    def __init__(self, kernels, array, count, searched):
        self.kernels, self.array, self.count, self.searched = kernels, array, count, searched

    def flat(self, dtype=None):
        out = self.kernels.empty((self.count,), dtype or narrowest_index(self.array.size))
        if self.count:
            self.kernels.flatnonzero(self.array, self.searched, out)
        return out

    def coords(self, shape, interleaved, dtype):
        order = [1, 0] if interleaved else [0, 1]
        out = self.kernels.empty(tuple([(len(shape), self.count)[k] for k in order]), dtype)
        self.kernels.unravel_index(self.flat(), shape, False, transposed(out, order), True)
        return out
