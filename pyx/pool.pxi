# Large results take their memory from the pool. NumPy keeps the handler with each array, so they
# are ordinary arrays that own their data.

import os

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset, strcpy

cimport headers as c


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMemAllocator:
        void *(*malloc)(void *context, size_t size) noexcept nogil
        void *(*calloc)(void *context, size_t count, size_t width) noexcept nogil
        void *(*realloc)(void *context, void *block, size_t size) noexcept nogil
        void (*free)(void *context, void *block, size_t size) noexcept nogil

    ctypedef struct PyDataMem_Handler:
        char name[127]
        uint8_t version
        PyDataMemAllocator allocator

    object PyDataMem_GetHandler()
    object PyDataMem_SetHandler(object handler)
    void *PyDataMem_DefaultHandler


cdef void *pool_malloc(void *context, size_t size) noexcept nogil:
    return c.nds_allocate(size, 1)


cdef void *pool_calloc(void *context, size_t count, size_t width) noexcept nogil:
    cdef void *block = c.nds_allocate(count, width)
    return memset(block, 0, count * width) if block else NULL


cdef void *pool_realloc(void *context, void *block, size_t size) noexcept nogil:
    return c.nds_reallocate(block, size, 1)


cdef void pool_free(void *context, void *block, size_t size) noexcept nogil:
    c.nds_free(block)


cdef PyDataMem_Handler pool_handler
strcpy(pool_handler.name, b"ndsift")
pool_handler.version = 1
pool_handler.allocator.malloc = pool_malloc
pool_handler.allocator.calloc = pool_calloc
pool_handler.allocator.realloc = pool_realloc
pool_handler.allocator.free = pool_free
cdef object POOL = PyCapsule_New(&pool_handler, b"mem_handler", NULL)


cpdef check_memory(double nbytes):
    """Refuses an allocation that the system might grant, and then kill the process for filling."""
    if nbytes >= c.NDS_SMALLEST_POOLED and nbytes > c.nds_memory_left():
        raise MemoryError(
            f"an array of {nbytes / 2**30:,.3f} GiB is too large for memory: this machine or "
            f"container has {c.nds_memory_left() / 2**30:,.3f} GiB at most for it; work on a part "
            "of the data at a time"
        )


def set_memory_left(int64_t nbytes):
    """For tests: pretends that only so much memory is left, and 0 restores the real figure."""
    c.nds_set_memory_left(nbytes)


def pooled(function, /, *args, **kwargs):
    """Calls a function of NumPy's, whose arrays then come from the pool and must fit in memory.

    A handler that the program has set, say for pinned memory, is left to do its work.
    """
    handler = PyDataMem_GetHandler()
    if <void *>handler == PyDataMem_DefaultHandler:
        PyDataMem_SetHandler(POOL)
    try:
        return function(*args, **kwargs)
    finally:
        PyDataMem_SetHandler(handler)


def release_memory():
    with nogil:
        c.nds_release_memory()


def close_pool():
    with nogil:
        c.nds_close_pool()


def pool_figures():
    """The bytes that are kept, and the most that may be."""
    limit = c.nds_pool_limit()
    return c.nds_pool_kept(), limit


cdef str chosen_limit = os.environ.get("NDSIFT_POOL_MB", "")
if chosen_limit and not (chosen_limit.isascii() and chosen_limit.isdigit()):
    raise ImportError(
        f"NDSIFT_POOL_MB={chosen_limit} is not a whole number of MiB; unset it, or give 0 or more"
    )
