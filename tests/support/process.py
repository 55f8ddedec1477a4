import os
import subprocess
import sys
import textwrap

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def run_python(code, *arguments, check=True, **environment):
    """Run code in a new interpreter, with only the given thread, memory and tier settings."""
    # A Dask cluster leaves MKL_NUM_THREADS behind, which torch passes on to OpenMP, and
    # MALLOC_TRIM_THRESHOLD_, which limits the pool.
    settings = ("OMP_", "MKL_", "MALLOC_", "NDSIFT_")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(settings)}
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)],
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert not check or done.returncode == 0, done.stderr
    return done
