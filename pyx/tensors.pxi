# The steps that every plain call on tensors takes, compiled since they outlast a small kernel.

cimport cython
cimport numpy as cnp
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uint64_t

cimport headers as c


cdef array_over(tensor, cnp.dtype dtype, DLDevice *device):
    """An array over a tensor's memory, or None as for `describe_tensor`.

    Unlike `Tensor.numpy`, this leaves the storage resizable, so the array must not outlive a call.
    """
    cdef c.nds_array view
    storage = describe_tensor(tensor, dtype, &view, device)
    if storage is None:
        return None
    cdef int axis
    for axis in range(view.ndim):
        if view.shape[axis] == 0:
            return allocate(view.ndim, view.shape, dtype)
    Py_INCREF(dtype)  # the array takes this reference
    array = PyArray_NewFromDescr(cnp.ndarray, dtype, view.ndim, <cnp.npy_intp *>view.shape,
                                 <cnp.npy_intp *>view.strides, view.data, cnp.NPY_ARRAY_WRITEABLE,
                                 NULL)
    cnp.set_array_base(array, storage)
    return array


def view_of_tensor(tensor, cnp.dtype dtype not None):
    cdef DLDevice device
    return array_over(tensor, dtype, &device)


cdef inline bint is_of(value, tuple types) except -1:
    for each in types:
        if type(value) is each:
            return True
    return False


cdef bint steps_by_items(cnp.ndarray array) noexcept:
    """Whether torch has such strides."""
    cdef int axis
    for axis in range(array.ndim):
        if array.strides[axis] < 0 or array.strides[axis] & (cnp.PyArray_ITEMSIZE(array) - 1):
            return False
    return True


@cython.final
cdef class PlainTensors:
    """What makes a call on tensors plain, so that torch need not see it.

    `types` are the classes of tensor with no rules of their own, and `others` the types that may
    stand beside them. `dtypes` gives NumPy's dtype for each of torch's that the kernels know.
    Each of `watchers` says whether a tracer, a transform or a mode is on.
    """

    cdef tuple types, watchers
    cdef dict others, dtypes
    cdef object is_grad_enabled, from_numpy, bfloat16
    cdef uint64_t shared  # a bit for the number of each type that both torch and NumPy have

    def __init__(self, torch, tuple types, dict others, dict dtypes, tuple watchers):
        self.types, self.others, self.dtypes, self.watchers = types, others, dtypes, watchers
        self.is_grad_enabled, self.from_numpy = torch.is_grad_enabled, torch.from_numpy
        self.bfloat16 = torch.bfloat16
        self.shared = sum([1 << each.num for each in dtypes.values() if each.names is None])

    def leading(self, tuple operands not None, out, fill, bint gradients):
        """The first tensor on a GPU, or else the first. None if the call is not plain."""
        on_gpu = on_host = None
        cdef Py_ssize_t at, count = len(operands)
        for at in range(count + 2):
            each = operands[at] if at < count else out if at == count else fill
            if is_of(each, self.types):
                if gradients and each.requires_grad and self.is_grad_enabled() or each.is_meta:
                    return None
                if on_gpu is None and at <= count and each.is_cuda:
                    on_gpu = each
                elif on_host is None:
                    on_host = each
            elif each is not None and type(each) not in self.others:
                return None
        for is_on in self.watchers:
            if is_on():
                return None
        return on_host if on_gpu is None else on_gpu


cdef class TensorReader(ArrayReader):
    """The base of the backend for CPU tensors. It views and wraps what needs nothing more, and
    leaves the rest to `convert` and `deliver_any`.
    """

    cdef PlainTensors rules
    cdef bint wraps

    def __init__(self, PlainTensors rules not None, bint wraps):
        self.rules, self.wraps = rules, wraps

    cpdef view(self, value):
        """An array over a plain CPU tensor whose memory holds its values, and else None."""
        cdef DLDevice device = DLDevice(0, 0)
        if is_of(value, self.rules.types):
            dtype = self.rules.dtypes.get(value.dtype)
            if dtype is not None and not is_lazy(value, dtype):
                array = array_over(value, dtype, &device)
                return array if device.type == DL_CPU else None
        return None

    def read(self, value, name, role=None, /):
        array = TensorReader.view(self, value)
        return self.read_array(value if array is None else array, name, role)

    def deliver(self, cnp.ndarray filled not None, out=None, scalar=False, /):
        if out is not None and cnp.PyArray_BASE(filled) != NULL:  # a view of it was filled
            return out
        cdef int number = filled.descr.type_num
        if out is None and self.wraps and cnp.PyArray_ISBEHAVED(filled) and steps_by_items(filled):
            if number < 64 and self.rules.shared >> number & 1:
                return self.rules.from_numpy(filled)
            if kind_of(filled.descr) == c.NDS_BFLOAT:
                bits = filled.view(cnp.PyArray_DescrFromType(cnp.NPY_UINT16))
                return self.rules.from_numpy(bits).view(self.rules.bfloat16)
        return self.deliver_any(filled, out, scalar)
