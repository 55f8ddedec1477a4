cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport calloc, free

cimport headers as c

# The structs of Arrow's C data interface and C stream interface, as its specification gives them.
cdef struct ArrowSchema:
    const char *format
    const char *name
    const char *metadata
    int64_t flags
    int64_t n_children
    ArrowSchema **children
    ArrowSchema *dictionary
    void (*release)(ArrowSchema *) noexcept
    void *private_data

cdef struct ArrowArray:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const void **buffers
    ArrowArray **children
    ArrowArray *dictionary
    void (*release)(ArrowArray *) noexcept
    void *private_data

cdef struct ArrowArrayStream:
    int (*get_schema)(ArrowArrayStream *, ArrowSchema *) noexcept
    int (*get_next)(ArrowArrayStream *, ArrowArray *) noexcept
    const char *(*get_last_error)(ArrowArrayStream *) noexcept
    void (*release)(ArrowArrayStream *) noexcept
    void *private_data


cdef ArrowArrayStream *stream_in(capsule) except NULL:
    cdef ArrowArrayStream *stream = <ArrowArrayStream *>PyCapsule_GetPointer(
        capsule, b"arrow_array_stream")
    if stream.release == NULL:
        raise ValueError("the Arrow stream has been read already; export a new one")
    return stream


cdef int check_stream(ArrowArrayStream *stream, int code) except -1:
    if code == 0:
        return 0
    cdef const char *cause = stream.get_last_error(stream)
    raise OSError(code, cause.decode(errors="replace") if cause else "the Arrow stream failed")


cdef void free_schema(capsule) noexcept:
    cdef ArrowSchema *schema = <ArrowSchema *>PyCapsule_GetPointer(capsule, b"arrow_schema")
    if schema.release != NULL:
        schema.release(schema)
    free(schema)


def schema_of_stream(capsule):
    """The capsule of a stream's schema. The stream keeps all its arrays."""
    cdef ArrowArrayStream *stream = stream_in(capsule)
    cdef ArrowSchema *schema = <ArrowSchema *>calloc(1, sizeof(ArrowSchema))
    if schema == NULL:
        raise MemoryError
    result = PyCapsule_New(schema, b"arrow_schema", free_schema)
    check_stream(stream, stream.get_schema(stream, schema))
    return result


def bits_from_arrow(capsule):
    """Reads a stream of bools whose first array is all of it. A null is false."""
    cdef ArrowArrayStream *stream = stream_in(capsule)
    cdef ArrowArray array
    check_stream(stream, stream.get_next(stream, &array))
    if array.release == NULL:
        return bits_from_bytes(b"", (0,))
    try:
        shape = (array.length,)
        bits = shaped(copy_bits(array.buffers[1], array.offset, array.length), shape)
        if array.null_count == 0 or array.buffers[0] == NULL:
            return bits
        valid = shaped(copy_bits(array.buffers[0], array.offset, array.length), shape)
        return bits.combine(c.NDS_AND, valid)
    finally:
        array.release(&array)


cdef extern from "numpy/arrayobject.h":
    ctypedef struct npy_string_allocator
    ctypedef struct npy_packed_static_string
    ctypedef struct PyArray_StringDTypeObject
    npy_string_allocator *NpyString_acquire_allocator(const PyArray_StringDTypeObject *descr)
    void NpyString_release_allocator(npy_string_allocator *allocator)
    int NpyString_pack(npy_string_allocator *allocator, npy_packed_static_string *packed,
                       const char *text, size_t size)


def pack_strings(const int64_t[::1] offsets not None, const uint8_t[::1] text not None,
                 cnp.ndarray out not None):
    """Fills a new vector of StringDType from valid Arrow text, with no Python strings between."""
    cdef int64_t i, step = cnp.PyArray_ITEMSIZE(out)
    cdef int status = 0
    cdef npy_string_allocator *allocator = NpyString_acquire_allocator(
        <PyArray_StringDTypeObject *>cnp.PyArray_DESCR(out))
    for i in range(offsets.shape[0] - 1):
        status |= NpyString_pack(allocator, <npy_packed_static_string *>(out.data + i * step),
                                 <const char *>&text[offsets[i]], offsets[i + 1] - offsets[i])
    NpyString_release_allocator(allocator)
    if status:
        raise MemoryError
