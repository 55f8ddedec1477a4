"""Writes Cython's declarations from the C headers, so that each function is declared once.

Usage: declare.py SRC_C PYX OUTPUT

- headers.pxd has whatever the bindings name, from any header.
- ndsift/capi.pxd and capi_types.pxd have all of ndsift.h, for other people's modules.
- capi.pxi has the functions that those modules then call.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PUBLIC = "include/ndsift.h"
PREAMBLE = "# Generated from the C headers, which document each name.\n\n"
PREAMBLE += "from libc.stdint cimport *\n"
NAME = re.compile(r"\b(?:nds|NDS)_\w+")


class Declaration(NamedTuple):
    header: str
    names: list[str]
    text: str
    is_function: bool = False


def _declarations(header: str, source: str) -> Iterator[Declaration]:
    source = re.sub(r"/\*.*?\*/|^NDS_(API|INLINE) ", "", source, flags=re.DOTALL | re.MULTILINE)
    source = re.sub(r"\bbool\b", "nds_bool", source).replace("(void)", "()")
    for name, value in re.findall(r"^#define (NDS_\w+) ([\d(I].*)", source, re.MULTILINE):
        is_small = value.strip().isdigit()
        yield Declaration(header, [name], f"enum: {name}" if is_small else f"const int64_t {name}")
    for name in re.findall(r"^typedef struct \w+ (\w+);", source, re.MULTILINE):
        yield Declaration(header, [name], f"ctypedef struct {name}:\n        pass")
    compound = r"^(?:typedef )?(enum|struct) \{(.*?)\} ?(\w*);"
    for kind, body, name in re.findall(compound, source, re.DOTALL | re.MULTILINE):
        if kind == "enum":
            names = members = re.findall(r"(?:^|,)\s*(\w+)", body)
        else:
            names, members = [], [" ".join(each.split()) for each in body.split(";")[:-1]]
            members = [f"{each} noexcept" if "(*" in each else each for each in members]
        head = f"ctypedef {kind} {name}:" if name else "enum:"
        yield Declaration(header, [name, *names], "\n        ".join([head, *members]))
    function = r"^(?!typedef|static)(\w[\w *]*?\b(nds_\w+)\([^;{]*\))(?:;| \{)"
    for text, name in re.findall(function, source, re.MULTILINE):
        yield Declaration(header, [name], " ".join(text.split()), is_function=True)


def _with_their_types(names: list[str], known: dict[str, Declaration]) -> Iterator[Declaration]:
    """Yield the declarations of some names, each after those that it mentions."""
    for name in names:
        if declaration := known.get(name):
            mentioned = set(NAME.findall(declaration.text)) - set(declaration.names)
            yield from _with_their_types(sorted(mentioned), known)
            yield declaration


def _externs(declarations: list[Declaration]) -> str:
    block = '\ncdef extern from "{}" nogil:\n    {}\n'
    blocks = [block.format(x.header.removeprefix("include/"), x.text) for x in declarations]
    return "".join(dict.fromkeys(blocks))


def _forwarder(function: Declaration) -> str:
    arguments = ", ".join(re.findall(r"(\w+)[,)]", function.text))
    keyword = "" if re.match(r"void \w", function.text) else "return "
    call = f"c.{function.names[0]}({arguments})"
    return f"\ncdef {function.text} noexcept nogil:\n    {keyword}{call}\n"


def main(src_c: Path, pyx: Path, output: Path) -> None:
    declarations = [
        declaration
        for path in sorted(src_c.rglob("*.h"))
        for declaration in _declarations(path.relative_to(src_c).as_posix(), path.read_text())
    ]
    public = [each for each in declarations if each.header == PUBLIC]
    functions = [each for each in public if each.is_function]
    types = [each for each in public if not each.is_function]
    private = {name: x for x in declarations if x.header != PUBLIC for name in x.names}
    bindings = "".join(path.read_text() for path in sorted(pyx.glob("*.p[xy][ix]")))
    bound = [*functions, *_with_their_types(NAME.findall(bindings), private)]
    (version,) = re.findall(r"NDS_ABI_VERSION (\d+)", (src_c / PUBLIC).read_text())

    boolean = Declaration(PUBLIC, [], 'ctypedef bint nds_bool "bool"')
    with_types = "from ndsift.capi_types cimport *\n"
    # Cython fetches variables before functions, so a module built for another version stops here.
    exports = f"{with_types}\ncdef char built_for_ndsift_abi_version_{version}\n\n"
    exports += "".join(f"cdef {each.text} noexcept nogil\n" for each in functions)
    files = {
        "headers.pxd": with_types + _externs(bound),
        "ndsift/capi_types.pxd": _externs([boolean, *types]),
        "ndsift/capi.pxd": exports,
        "ndsift/_core.pxd": exports,  # it holds them, so that a process has one thread setting
        "ndsift/__init__.pxd": "",
        "capi.pxi": "".join(map(_forwarder, functions)),
    }
    (output / "ndsift").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        path = output / name
        if not path.exists() or path.read_text() != PREAMBLE + text:  # or all would be rebuilt
            path.write_text(PREAMBLE + text)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
