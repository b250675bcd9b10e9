"""The last release, so that a benchmark can measure it in the same run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tools.lessons import NOTEBOOKS, environment

RELEASE = "f1a5005"
CHECKOUT = NOTEBOOKS.parent


def unpack_release(folder: Path) -> Path:
    archive = folder / "release.zip"
    subprocess.run(["git", "archive", RELEASE, "-o", archive], cwd=CHECKOUT, check=True)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release"


def run_command(checkout: Path, folder: Path, *words: str) -> tuple[float, float]:
    """Run a checkout's `elmlab` in a folder. Return its CPU seconds and its peak memory in MiB.

    The time includes the processes that it started. This needs Linux.
    """
    command = [sys.executable, "-m", "elmlab.cli", *words]
    variables = environment(checkout) | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
