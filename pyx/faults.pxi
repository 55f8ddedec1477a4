cimport headers as c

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
