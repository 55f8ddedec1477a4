cimport headers as c


cdef int check(c.nds_status status, const c.nds_fault *fault) except -1:
    if status == c.NDS_OK:
        return 0
    if status == c.NDS_NO_MEMORY:
        raise MemoryError("ndsift could not allocate its working memory")
    if status == c.NDS_OUT_OF_BOUNDS:
        raise OutOfBounds(fault.position, fault.operand)
    if status == c.NDS_REPEATED:
        raise Repeated(fault.position, fault.operand)
    if status == c.NDS_OVERFLOW:
        raise OverflowError(fault.message.decode())
    raise ValueError(fault.message.decode())
