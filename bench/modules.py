"""Finding what the modules of a package define, so that a new file needs no entry in a list."""

import importlib
import pkgutil
from typing import Any


def defined_in(package: str, name: str) -> list[Any]:
    """Return the value of `name` in each module of the package that has one."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    modules = [importlib.import_module(each.name) for each in found]
    return [getattr(module, name) for module in modules if hasattr(module, name)]
