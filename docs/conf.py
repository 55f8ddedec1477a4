"""Build the manual with ``sphinx-build docs build/html``."""

project = "ndsift"
copyright = "the ndsift contributors"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
html_theme = "furo"
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_member_order = "bysource"
default_role = "py:obj"
