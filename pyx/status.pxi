cimport ndsift_h as c

STRICT = c.NDS_STRICT
FROM_END = c.NDS_FROM_END
WRAP = c.NDS_WRAP
CLIP = c.NDS_CLIP


class Fault(Exception):
    """A bad value at a flat position of an operand. The engine words the error that users see."""

    def __init__(self, position, operand):
        super().__init__(position, operand)
        self.position = position
        self.operand = operand


class OutOfBounds(Fault):
    pass


class Repeated(Fault):
    pass


cdef int check(c.nds_status status, const c.nds_fault *fault) except -1:
    if status == c.NDS_OK:
        return 0
    if status == c.NDS_NO_MEMORY:
        raise MemoryError("ndsift could not allocate its working memory")
    if status == c.NDS_OUT_OF_BOUNDS:
        raise OutOfBounds(fault.position, fault.operand)
    if status == c.NDS_REPEATED:
        raise Repeated(fault.position, fault.operand)
    raise ValueError(fault.message.decode())
