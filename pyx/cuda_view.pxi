# An operand or a result on a GPU, as the kernels see it.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

cimport headers as c


@cython.final
@cython.freelist(8)
cdef class View:
    """Strided items of a library's array, or one item that is still in host memory."""

    cdef c.nds_array array
    cdef Call call
    cdef readonly object owner  # the array
    cdef readonly cnp.dtype dtype
    cdef readonly tuple shape
    cdef readonly int64_t size
    cdef readonly bint on_host
    cdef public object given  # the Python ints that it was copied from

    @property
    def ndim(self):
        return self.array.ndim

    @property
    def itemsize(self):
        return self.array.itemsize

    @property
    def strides(self):
        return tuple([self.array.strides[axis] for axis in range(self.array.ndim)])

    cdef View described(self, Call call, owner, cnp.dtype dtype):
        """Completes a view whose `array` has its data, shape and strides."""
        self.call, self.owner, self.dtype, self.size = call, owner, dtype, 1
        self.array.kind, self.array.itemsize = kind_of(dtype), dtype.itemsize
        self.array.swapped = False
        self.shape = tuple([self.array.shape[axis] for axis in range(self.array.ndim)])
        for axis in range(self.array.ndim):
            self.size *= self.array.shape[axis]
        return self

    cdef View sibling(self):
        """A view of the same memory, which awaits its shape and strides."""
        cdef View view = View.__new__(View)
        view.array.data, view.on_host = self.array.data, self.on_host
        return view

    cpdef bint is_contiguous(self):
        cdef int64_t step = self.array.itemsize
        for axis in range(self.array.ndim - 1, -1, -1):
            if self.array.shape[axis] != 1 and self.array.strides[axis] != step:
                return self.size == 0
            step *= self.array.shape[axis]
        return True

    cpdef bint is_aligned(self):
        cdef size_t bits = <size_t>self.array.data
        for axis in range(self.array.ndim):
            bits |= <size_t>self.array.strides[axis]
        return self.size == 0 or not bits & <size_t>(min(self.array.itemsize, 8) - 1)

    def may_overlap(self, View other not None):
        """Whether the spans of their addresses meet."""
        cdef (char *, char *) own = span_of(&self.array), theirs = span_of(&other.array)
        return self.size > 0 and other.size > 0 and own[0] < theirs[1] and theirs[0] < own[1]

    cpdef View transposed(self, order):
        """Axes that `order` has beyond its own come first, with an extent of 1."""
        cdef View view = self.sibling()
        cdef int axis, own, extra = len(order) - self.array.ndim
        view.array.ndim = len(order)
        for axis in range(len(order)):
            own = order[axis] - extra
            view.array.shape[axis] = self.array.shape[own] if own >= 0 else 1
            view.array.strides[axis] = self.array.strides[own] if own >= 0 else 0
        return view.described(self.call, self.owner, self.dtype)

    def reshape(self, tuple shape not None):
        """The items are copied unless they are contiguous."""
        if not self.is_contiguous():
            return cast(self.call, self, self.dtype).reshape(shape)
        cdef View view = self.sibling()
        view.array.ndim = read_shape(shape, view.array.shape)
        set_c_strides(&view.array, self.array.itemsize)
        return view.described(self.call, self.owner, self.dtype)

    def __getitem__(self, tuple coords not None):
        """Fetches one item, for an error message."""
        cdef View item = self.sibling()
        item.array.ndim = 0
        for axis in range(self.array.ndim):
            item.array.data += <int64_t>coords[axis] * self.array.strides[axis]
        return download(item.described(self.call, self.owner, self.dtype))[()]


cdef void set_c_strides(c.nds_array *array, int64_t step) noexcept:
    for axis in range(array.ndim - 1, -1, -1):
        array.strides[axis] = step
        step *= array.shape[axis]


cdef (char *, char *) span_of(const c.nds_array *array) noexcept:
    cdef int64_t reach, low = 0, high = array.itemsize
    for axis in range(array.ndim):
        reach = (array.shape[axis] - 1) * array.strides[axis]
        low, high = low + min(reach, 0), high + max(reach, 0)
    return array.data + low, array.data + high


cdef void describe(View view, c.nds_array *out, const c.nds_array *like) noexcept:
    """Broadcasts a view, which may be on the host, to the shape of `like`."""
    out[0] = view.array
    broadcast(out, like)


cdef View on_device(View view):
    """For an operand that a kernel cannot take among its parameters."""
    return cast(view.call, view, view.dtype) if view.on_host else view


cdef c.nds_cuda_item item_of(View view) noexcept:
    if view is None:
        return c.nds_cuda_item(NULL, True)
    return c.nds_cuda_item(view.array.data, view.on_host)


def memory_order(tuple shape not None, *models):
    """The axes of a result from the outermost in, as `_core.empty` lays them out, or None for C."""
    cdef View each, model = None
    for each in models if len(shape) > 1 and 0 not in shape else ():
        if shows_an_order(each.array.ndim, each.array.shape, each.array.strides, shape):
            if each.is_contiguous():
                return None
            model = each if model is None else model
    if model is None:
        return None
    spacing = [-2**63] * (len(shape) - model.array.ndim) + [-abs(step) for step in model.strides]
    order = sorted(range(len(shape)), key=spacing.__getitem__)
    return None if order == sorted(order) else tuple(order)
