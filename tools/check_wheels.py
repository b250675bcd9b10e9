"""Check that no learner needs a compiler: every package that start.py installs must have a wheel.

It needs the extra `dev`, for uv. It installs nothing.
"""

import subprocess
import sys
from itertools import product

from start import EXTRAS
from tools.check_install import CHECKOUT, UV

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
SYSTEMS = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin"]


def main() -> int:
    command = [*UV, "pip", "compile", "pyproject.toml", "--quiet", "--only-binary=:all:"]
    command += [f"--extra={extra}" for extra in EXTRAS.values()]
    n_failures = 0
    for system, python in product(SYSTEMS, PYTHONS):
        target = [f"--python-platform={system}", f"--python-version={python}"]
        done = subprocess.run(command + target, cwd=CHECKOUT, capture_output=True, text=True)
        print(f"Python {python} on {system}: {done.stderr if done.returncode else 'all wheels'}")
        n_failures += bool(done.returncode)
    return n_failures


if __name__ == "__main__":
    sys.exit(main())
