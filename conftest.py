"""What the tests and the notebooks both need from pytest."""

import os
from pathlib import Path

import pytest

# Kernels and subprocesses must import this checkout, and not a copy that was installed from it.
CHECKOUT = str(Path(__file__).parent)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [CHECKOUT, os.environ.get("PYTHONPATH")]))
# With a worker on each core, more threads for linear algebra only get in each other's way.
for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
    os.environ.setdefault(variable, "1")


def pytest_itemcollected(item):
    """A notebook's cells share a kernel, so they must go to one worker."""
    if item.path.suffix == ".ipynb":
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
        item.add_marker(pytest.mark.slow)
