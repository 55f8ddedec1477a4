"""Every example in a docstring or a Markdown page runs."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import ndsift

ROOT = Path(__file__).parents[2]
PAGES = [
    page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if ">>>" in page.read_text()
]


def assert_examples_pass(text, name):
    test = doctest.DocTestParser().get_doctest(text, {"np": np, "ndsift": ndsift}, name, name, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > 0
    assert failed == 0


PUBLIC = [getattr(module, name) for module in (ndsift, ndsift.tf) for name in module.__all__]


@pytest.mark.parametrize("function", list(filter(callable, PUBLIC)))
def test_docstring(function):
    assert_examples_pass(function.__doc__, function.__name__)


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_page(page):
    for library in re.findall(r">>> (?:import|from) ([\w.]+)", page.read_text()):
        pytest.importorskip(library)
    assert_examples_pass(page.read_text().replace("```", ""), page.name)
