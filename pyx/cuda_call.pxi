# One call's device, stream and allocator, and the reading of its operands.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

cimport headers as c

ON_HOST = bool(c.nds_cuda_is_on_host())

cdef double ADDRESSABLE_BYTES = 2.0**47


@cython.final
cdef class Block:
    """Scratch. Both libraries reuse it only for later work on the stream that it was taken on."""

    cdef char *address
    cdef object owner


cdef void *allocate(void *call, size_t size) noexcept with gil:
    cdef Call self = <Call>call
    cdef Block block
    try:
        block = self.block(size)
        self.blocks[<size_t>block.address] = block
        return block.address
    except BaseException as error:
        self.error = error
        return NULL


cdef void release(void *call, void *address) noexcept with gil:
    del (<Call>call).blocks[<size_t>address]


cdef class Call:
    """The base of the CUDA backend, which is made for one call. A subclass knows one library."""

    cdef c.nds_cuda_call state
    cdef object error
    cdef dict blocks
    cdef public str placed  # the name of the last operand that was on the device

    @property
    def device(self):
        return self.state.device

    cdef int start(self, int device) except -1:
        self.blocks, self.placed, self.state.device = {}, "another operand", device
        self.state.allocator = <void *>self
        self.state.allocate, self.state.release = allocate, release
        # First of all, since a missing driver would otherwise look like a lack of memory.
        if c.nds_cuda_check_device(&self.state) != c.NDS_OK:
            raise RuntimeError(
                f"ndsift cannot use GPU {device}: {self.state.device_error.decode()}. Check "
                "the driver with nvidia-smi, or rebuild ndsift with a toolkit that it supports"
            )
        return 0

    cdef int finish(self, c.nds_status status) except -1:
        if self.error is not None:
            try:
                raise self.error
            finally:
                self.error = None  # its traceback would keep the operands until a collection
        if self.state.device_error[0]:
            raise RuntimeError(f"CUDA failed in ndsift: {self.state.device_error.decode()}")
        return check(status, &self.state.fault)

    cdef bint is_plain(self, value) except -1:
        """Whether it is of the library's own class, and its memory holds its values."""
        raise NotImplementedError

    cpdef View view(self, array):
        """Returns None for an array of the library that has no memory on this device."""
        raise NotImplementedError

    cdef View new_result(self, tuple shape, cnp.dtype dtype, tuple order):
        raise NotImplementedError

    cdef Block block(self, int64_t size):
        raise NotImplementedError

    def read(self, value, name, role=None, /):
        """Passes on an array that is ready for its role, and gives the rest to `convert`."""
        cdef View view = self.view(value) if self.is_plain(value) else None
        cdef Py_UCS4 code
        if view is not None and view.array.kind not in (c.NDS_OPAQUE, c.NDS_TIME):
            code = "e" if view.array.kind == c.NDS_BFLOAT else <unsigned char>view.dtype.type
            is_ready = role is None or code in <str?>role.ready
            if is_ready and cnp.PyArray_ISNBO(view.dtype.byteorder) and view.is_aligned():
                self.placed = name
                return view
        return self.convert(value, name) if role is None else self.convert(value, name, role)

    cpdef View empty(self, tuple shape, cnp.dtype dtype, tuple order=None):
        """A result, whose axes lie in memory in the given order."""
        cdef double size = dtype.itemsize
        for extent in shape:
            size *= <double>extent
        if size > ADDRESSABLE_BYTES:
            raise self.memory_error(
                f"a result of shape {shape} and dtype {dtype} is too large for memory"
            )
        return self.new_result(shape, dtype, order)

    def is_capturing(self):
        cdef c.nds_bool is_capturing = False
        self.finish(c.nds_cuda_is_capturing(&self.state, &is_capturing))
        return is_capturing
