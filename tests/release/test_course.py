"""A course that release f1a5005 issued is marked by today's rules.

The sample is two weeks of its `elmlab assign --seed 20261229`, and a grades file that it wrote.
"""

import shutil
from pathlib import Path

import pytest

from tests.handing_in import (
    edited,
    feedback,
    hand_in,
    marked,
    misplacing_lambda,
    quick_kernels,
    reusing_a_name,
    worked,
)

pytestmark = pytest.mark.slow

SAMPLE = Path(__file__).parent / "f1a5005" / "course"


@pytest.fixture
def course(tmp_path):
    with quick_kernels():
        yield shutil.copytree(SAMPLE, tmp_path / "course")


def test_it_is_marked_fairly_with_feedback_and_the_same_columns(course, tmp_path):
    right = reusing_a_name(worked(course))
    wrong = edited(misplacing_lambda(right), rates_answer=(r"\Z", "rates[0] = 0.999"))
    hand_in(tmp_path / "in", {"student-1.ipynb": right, "student-2.ipynb": wrong})
    grades = marked(course, "week1", tmp_path / "in")
    assert grades.loc["student-1", ["total", "notes"]].tolist() == [20, ""]
    marks = grades.loc["student-2", ["total", "rates", "solve", "test_recalls"]]
    assert marks.tolist() == [13.5, 1.5, 0, 4]
    assert "costs = np.array([1., 3.])\nYour result:" in feedback(course, "student-2")
    assert "Number 1: yours is 0.999, and the right value is" in feedback(course, "student-2")
    ours, theirs = ((folder / "week1-grades.csv").read_bytes() for folder in (course, SAMPLE))
    assert ours.splitlines()[:2] == theirs.splitlines()[:2]


def test_its_feedback_has_the_hidden_input_that_fails(course, tmp_path):
    no_clipping = (r"np.clip\(outputs, -1, 1\)", "outputs")
    wrong = edited(worked(course, "week4"), probabilities_answer=no_clipping)
    hand_in(tmp_path / "in", {"student-1.ipynb": wrong})
    assert marked(course, "week4", tmp_path / "in").total.tolist() == [17]
    shown = feedback(course, "student-1", "week4").partition("outputs = np.array(")[2]
    assert max(map(abs, eval(shown.partition(")")[0]))) > 1
