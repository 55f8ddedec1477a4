"""Which of the tests' calls torch can differentiate and trace."""

_WITHOUT = {"bincount", "unique", "repeat", "choice_along_axis", "min", "max"}


def has_operator(call):
    options = call.bound.arguments
    return not _WITHOUT & {call.function.__name__, options.get("reduce"), options.get("op")}
