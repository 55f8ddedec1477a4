# torch's tensors from C, through DLPack's exchange table: their memory and stream.
# The table knows nothing of gradients, subclasses or modes. Picking an engine sees to those.

cimport numpy as cnp
from cpython.exc cimport PyErr_Clear
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cimport headers as c


# The layouts of DLPack's major version 1.
cdef enum:
    DL_CPU = 1
    DL_CUDA = 2

cdef struct DLDevice:
    int32_t type
    int32_t id

cdef struct DLDataType:
    uint8_t code
    uint8_t bits
    uint16_t lanes

cdef struct DLTensor:
    char *data
    DLDevice device
    int32_t ndim
    DLDataType dtype
    int64_t *shape
    int64_t *strides
    uint64_t byte_offset

cdef struct DLExchangeTable:
    uint32_t major, minor
    const DLExchangeTable *older
    void *allocate  # it calls any failure a lack of memory, and words it with a C++ backtrace
    void *managed_from_object
    void *managed_to_object
    int (*view)(PyObject *, DLTensor *) noexcept
    int (*current_stream)(int32_t, int32_t, void **) except -1

cdef const DLExchangeTable *torch_table = NULL


cdef const DLExchangeTable *exchange_table() except NULL:
    global torch_table
    cdef const DLExchangeTable *table = torch_table
    if table == NULL:
        from torch import Tensor
        table = <DLExchangeTable *>PyCapsule_GetPointer(Tensor.__dlpack_c_exchange_api__,
                                                        "dlpack_exchange_api")
        while table != NULL and table.major != 1:
            table = table.older
        if table == NULL:
            raise ImportError("this torch no longer speaks DLPack 1; upgrade ndsift")
        torch_table = table
    return table


cdef describe_tensor(tensor, cnp.dtype dtype, c.nds_array *out, DLDevice *device):
    """Returns the tensor's storage, or None if that is not plain memory with all of its items.

    So it is None for a sparse, nested or quantized tensor, a dtype that DLPack lacks, a wrapper of
    torch.func, or a storage that was freed. `dtype` is the NumPy dtype that carries the items.
    """
    cdef DLTensor view
    if exchange_table().view(<PyObject *>tensor, &view):
        PyErr_Clear()
        return None
    if view.ndim > c.NDS_MAX_DIMS:
        raise ValueError(f"a shape has at most {c.NDS_MAX_DIMS} dimensions, not {view.ndim}")
    device[0] = view.device
    out.data, out.ndim = view.data + view.byte_offset, view.ndim
    out.kind, out.itemsize, out.swapped = kind_of(dtype), dtype.itemsize, False
    cdef uint64_t reach = out.itemsize
    cdef bint is_empty = False
    cdef int axis
    for axis in range(view.ndim):
        out.shape[axis], out.strides[axis] = view.shape[axis], view.strides[axis] * out.itemsize
        reach += <uint64_t>(out.shape[axis] - 1) * out.strides[axis]
        is_empty |= out.shape[axis] == 0
    cdef size_t start, size, first = <size_t>out.data
    try:
        storage = tensor.untyped_storage()
        start, size = storage.data_ptr(), storage.nbytes()
    except RuntimeError:
        return None
    return storage if is_empty or 0 < start <= first and first - start + reach <= size else None


cdef inline bint is_lazy(tensor, cnp.dtype dtype) except -1:
    """Whether its memory holds its values only up to a conjugation or negation."""
    return tensor.is_neg() or dtype.kind in (b"c", b"V") and tensor.is_conj()


cdef inline void *current_stream(DLDevice device) except? NULL:
    """The stream on which torch now queues this device's work. NULL is the default one."""
    cdef void *stream = NULL
    exchange_table().current_stream(device.type, device.id, &stream)
    return stream
