"""`elmlab mark` on a class, beside the last release. Both mark a course that the release issued."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.meters import Report
from tools.lessons import NOTEBOOKS, environment

RELEASE = "f1a5005"
CHECKOUT = NOTEBOOKS.parent
COURSE = CHECKOUT / "tests" / "release" / RELEASE / "course"


def measure(students: int = 100) -> Report:
    with TemporaryDirectory() as name:
        folder = Path(name)
        archive = ["git", "archive", "-o", str(folder / "release.zip"), RELEASE, "elmlab"]
        subprocess.run(archive, cwd=CHECKOUT, check=True)
        shutil.unpack_archive(folder / "release.zip", folder / "release")
        shutil.copytree(COURSE, folder / "course")
        _hand_in(folder / "handed-in", students)
        theirs, ours = (_mark(folder, checkout) for checkout in (folder / "release", CHECKOUT))
    figure = f"{ours / theirs:.2f} × the time: {ours:.0f} s against {theirs:.0f} s"
    return [(f"`elmlab mark`, a class of {students}, beside release `{RELEASE}`", figure)]


def _hand_in(folder: Path, students: int) -> None:
    """Half of the class has a wrong `solve`, so each of those notebooks must run twice."""
    model, blank = (COURSE / kind / "week1" / "week1.ipynb" for kind in ("source", "release"))
    hidden_tests = re.compile("### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.S)
    right = hidden_tests.sub("", model.read_text("utf-8"))
    wrong = right.replace("* np.eye(H", "** -9 * np.eye(H")
    kinds = [
        right,
        wrong,
        right,
        wrong,
        right,
        wrong,
        right,
        wrong,
        wrong,
        blank.read_text("utf-8"),
    ]
    folder.mkdir()
    for number in range(students):
        (folder / f"student-{number}.ipynb").write_text(kinds[number % len(kinds)], "utf-8")


def _mark(folder: Path, checkout: Path) -> float:
    """Return the CPU seconds of the command and its kernels."""
    command = [sys.executable, "-m", "elmlab.cli", "mark", "course", "week1", "handed-in"]
    variables, before = environment(checkout) | {"OMP_NUM_THREADS": "1"}, os.times()
    subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
    after, totals = os.times(), pd.read_csv(folder / "course" / "week1-grades.csv")["total"]
    assert totals.notna().all() and totals.max() == 20 > totals.min(), "The marking failed."
    return sum(after[2:4]) - sum(before[2:4])
