"""Build with ``python setup.py build_ext --inplace``. It needs Cython and setuptools."""

from Cython.Build import cythonize
from setuptools import Extension, setup

import ndsift

extension = Extension("epochs", ["epochs.pyx"], include_dirs=[ndsift.get_include()])
setup(name="epochs", ext_modules=cythonize([extension]))
