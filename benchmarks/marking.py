"""`elmlab mark` on a class, beside the last release. Both mark a course that the release issued."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.meters import Report
from benchmarks.release import CHECKOUT, RELEASE, run_command, unpack_release

COURSE = CHECKOUT / "tests" / "release" / RELEASE / "course"


def measure(students: int = 100) -> Report:
    with TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(COURSE, folder / "course")
        _hand_in(folder / "handed-in", students)
        theirs, ours = (_mark(folder, checkout) for checkout in (unpack_release(folder), CHECKOUT))
    figure = f"{ours / theirs:.2f} × the time: {ours:.0f} s against {theirs:.0f} s"
    return [(f"`elmlab mark`, a class of {students}, beside release `{RELEASE}`", figure)]


def _hand_in(folder: Path, students: int) -> None:
    """Half of the class has a wrong `solve`, so each of those notebooks must run twice."""
    model, blank = (COURSE / kind / "week1" / "week1.ipynb" for kind in ("source", "release"))
    hidden_tests = re.compile("### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.S)
    right = hidden_tests.sub("", model.read_text("utf-8"))
    wrong = right.replace("* np.eye(H", "** -9 * np.eye(H")
    kinds = [right] * 4 + [wrong] * 5 + [blank.read_text("utf-8")]
    folder.mkdir()
    for number in range(students):
        (folder / f"student-{number}.ipynb").write_text(kinds[number % len(kinds)], "utf-8")


def _mark(folder: Path, checkout: Path) -> float:
    """Return the CPU seconds of the command and its kernels."""
    seconds, _ = run_command(checkout, folder, "mark", "course", "week1", "handed-in")
    totals = pd.read_csv(folder / "course" / "week1-grades.csv")["total"]
    assert totals.notna().all() and totals.max() == 20 > totals.min(), "The marking failed."
    return seconds
