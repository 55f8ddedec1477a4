"""Every example in a docstring or a Markdown page runs."""

import doctest
from pathlib import Path

import numpy as np
import pytest

import ndsift

ROOT = Path(__file__).parent.parent
PAGES = [
    page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if ">>>" in page.read_text()
]


def assert_examples_pass(text, name):
    test = doctest.DocTestParser().get_doctest(text, {"np": np, "ndsift": ndsift}, name, name, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("name", [name for name in ndsift.__all__ if name != "__version__"])
def test_docstring(name):
    assert_examples_pass(getattr(ndsift, name).__doc__, name)


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_page(page):
    assert_examples_pass(page.read_text().replace("```", ""), page.name)
