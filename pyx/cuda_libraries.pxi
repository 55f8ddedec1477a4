# The arrays, stream and allocator of CuPy and of torch.

cimport numpy as cnp
from libc.stdint cimport int64_t


cdef tuple strides_in_order(tuple shape, tuple order, int64_t step):
    strides = [0] * len(shape)
    for axis in reversed(order):
        strides[axis] = step
        step *= shape[axis]
    return tuple(strides)


cdef class CuPyCall(Call):
    cdef object cupy, ndarray
    cdef bint is_current  # CuPy allocates on its current device

    memory_error = MemoryError

    def __init__(self, cupy, int device):
        self.start(device)
        self.cupy, self.ndarray = cupy, cupy.ndarray
        self.is_current = cupy.cuda.get_device_id() == device
        self.state.stream = <void *><size_t>cupy.cuda.get_current_stream(device).ptr

    cdef bint is_plain(self, value) except -1:
        return type(value) is self.ndarray

    cpdef View view(self, array):
        memory = array.data
        if memory.device_id != self.state.device and array.size:
            return None
        cdef View view = View.__new__(View)
        view.array.data = <char *><size_t>memory.ptr
        view.array.ndim = read_shape(array.shape, view.array.shape)
        read_shape(array.strides, view.array.strides)
        return view.described(self, array, array.dtype)

    cdef on_device(self, function, tuple arguments):
        if self.is_current:
            return function(*arguments)
        with self.cupy.cuda.Device(self.state.device):
            return function(*arguments)

    cdef View new_result(self, tuple shape, cnp.dtype dtype, tuple order):
        array = self.on_device(self.ndarray, (shape, dtype))
        if order is not None:
            array = self.ndarray(
                shape, dtype, array.data, strides_in_order(shape, order, dtype.itemsize)
            )
        return self.view(array)

    cdef Block block(self, int64_t size):
        cdef Block block = Block.__new__(Block)
        block.owner = self.on_device(self.cupy.cuda.alloc, (size,))
        block.address = <char *><size_t>block.owner.ptr
        return block


cdef class TorchCall(Call):
    """Its subclass has `numpy_dtypes`, `torch_dtype` and `memory_error`."""

    cdef object torch, tensor_type, place
    cdef dict dtypes
    cdef DLDevice dl_device

    def __init__(self, torch, place):
        self.start(place.index or 0)
        self.torch, self.tensor_type, self.place = torch, torch.Tensor, place
        self.dtypes = self.numpy_dtypes
        self.dl_device = DLDevice(DL_CPU if ON_HOST else DL_CUDA, self.state.device)
        self.state.stream = NULL if ON_HOST else current_stream(self.dl_device)

    cdef bint is_plain(self, value) except -1:
        return type(value) is self.tensor_type and not is_lazy(value, self.dtypes[value.dtype])

    cpdef View view(self, array):
        cdef View view = View.__new__(View)
        cdef cnp.dtype dtype = self.dtypes[array.dtype]
        cdef DLDevice device = DLDevice(0, 0)
        if describe_tensor(array, dtype, &view.array, &device) is None:
            return None
        if device.type != self.dl_device.type or device.id != self.dl_device.id:
            return None
        return view.described(self, array, dtype)

    cdef View new_result(self, tuple shape, cnp.dtype dtype, tuple order):
        own = self.torch_dtype(dtype)
        try:
            if order is None:
                tensor = self.torch.empty(shape, dtype=own, device=self.place)
            else:
                strides = strides_in_order(shape, order, 1)
                tensor = self.torch.empty_strided(shape, strides, dtype=own, device=self.place)
        except self.torch.OutOfMemoryError as error:
            raise self.memory_error(*error.args) from None
        cdef View view = View.__new__(View)
        view.array.data = <char *><size_t>tensor.data_ptr()
        view.array.ndim = read_shape(shape, view.array.shape)
        if order is None:
            set_c_strides(&view.array, dtype.itemsize)
        else:
            read_shape(strides_in_order(shape, order, dtype.itemsize), view.array.strides)
        return view.described(self, tensor, dtype)

    cdef Block block(self, int64_t size):
        cdef Block block = Block.__new__(Block)
        try:
            block.owner = self.torch.empty(size, dtype=self.torch.uint8, device=self.place)
        except self.torch.OutOfMemoryError as error:
            raise self.memory_error(*error.args) from None
        block.address = <char *><size_t>block.owner.data_ptr()
        return block
