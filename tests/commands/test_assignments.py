"""From a seed to a table of grades, as an instructor goes."""

import re
import sys
from copy import deepcopy

import nbformat
import pandas as pd
import pytest

from elmlab._paths import bundled_folder
from elmlab.cli import main
from elmlab.commands.assign import instructors_copy

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("assignments")]

SEED = 918273645
WEEKS = ["week1", "week2", "week3", "week4"]
NEVER_ENDING = """
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
while True:
    print("still going")
"""
ONLY_ELMLAB = """
def solve(H, T, costs):
    from elmlab.core.ridge import solve_ridge
    return solve_ridge(H, T[:, None], costs)
"""


def read(course, folder, week="week1"):
    return nbformat.read(course / folder / week / f"{week}.ipynb", as_version=4)


def cells_by_name(notebook):
    return {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells if cell.metadata}


def answered(notebook, **answers):
    notebook = deepcopy(notebook)
    for name, code in answers.items():
        cells_by_name(notebook)[name].source = code
    return notebook


def solutions(notebook):
    cells = cells_by_name(notebook).items()
    return {name: cell.source for name, cell in cells if cell.metadata.nbgrader.solution}


def marks_in_process(notebook):
    """Run a notebook here, without a kernel, and return the points of the tests that pass."""
    names, total = {}, 0
    for name, cell in cells_by_name(notebook).items():
        if cell.cell_type == "code" and name != "numpy_alone":
            try:
                exec(cell.source, names)
            except (AssertionError, NameError, NotImplementedError):
                continue
            total += cell.metadata.nbgrader.get("points", 0)
    return total


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    pytest.importorskip("nbgrader")
    folder = tmp_path_factory.mktemp("course")
    assert main(["assign", str(folder), "--seed", str(SEED)]) == 0
    return folder


@pytest.fixture(scope="module")
def grades(course, tmp_path_factory):
    folder, blank = tmp_path_factory.mktemp("submissions"), read(course, "release")
    right = answered(blank, **solutions(read(course, "source")))
    partly = answered(right, rates_answer="rates = [0.5, 0.5]", same_C_answer="exit()")
    partly = answered(partly, rates="", data="X = y = None")
    # Neither a warning, nor a cell of the student's own that fails, costs a right answer its marks.
    solve = cells_by_name(right)["solve_answer"]
    solve.source = solve.source.replace("    return", "    np.log(0)\n    return")
    right.cells.append(nbformat.v4.new_code_cell("expect = None; input()"))
    submissions = {
        "Zoë Right/week1/week1.ipynb": right,
        "Zoë Right/week1/.ipynb_checkpoints/week1.ipynb": blank,
        "partly.ipynb": partly,
        "=1+1.ipynb": blank,
        "never-ending.ipynb": answered(right, f_measure_answer=NEVER_ENDING),
        "library.ipynb": answered(
            blank,
            solve_answer=ONLY_ELMLAB,
            numpy_alone="",
            rates_answer="import elmlab\n" + solutions(right)["rates_answer"],
        ),
        "two/a.ipynb": blank,
        "two/b.ipynb": blank,
    }
    for name, notebook in submissions.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, folder / name)
    (folder / "cut short.ipynb").write_text('{"cells": [')
    (folder / "essay.pdf").write_bytes(b"%PDF")
    (folder / ".DS_Store").write_bytes(b"")
    assert main(["mark", str(course), "week1", str(folder), "--timeout", "2"]) == 0
    return pd.read_csv(course / "week1-grades.csv", index_col="student").fillna({"notes": ""})


def test_a_right_submission_gets_every_mark(grades):
    assert grades.loc["Zoë Right", ["total", "out of", "notes"]].tolist() == [20, 20, ""]


def test_a_partly_right_one_is_marked_with_the_instructors_data_and_tests(grades):
    row = grades.loc["partly"]
    assert row[["total", "rates", "same_C", "test_recalls"]].tolist() == [15, 0, 0, 4]
    assert "given cells differ" in row.notes
    assert "`same_C_answer` ended the kernel" in row.notes


def test_an_empty_one_gets_nothing_and_its_name_stays_text(grades):
    assert grades.loc["'=1+1", "total"] == 0


def test_a_never_ending_cell_loses_only_its_own_marks(grades):
    row = grades.loc["never-ending"]
    assert (row.total, row.f_measure) == (17, 0)
    assert row.notes == "`f_measure_answer` was stopped after 2 s."


def test_an_answer_that_needs_elmlab_gets_nothing(grades):
    assert grades.loc["library", "total"] == 0
    assert "tries to import elmlab" in grades.loc["library", "notes"]


def test_what_cannot_be_marked_has_a_row_and_a_reason_but_no_grade(grades):
    unmarked = grades[grades.total.isna()].notes.to_dict()
    assert unmarked == {
        "cut short": "Not marked: cut short.ipynb cannot be read as a notebook.",
        "essay.pdf": "Not marked: it holds 0 notebooks, and one is needed.",
        "two": "Not marked: it holds 2 notebooks, and one is needed.",
    }
    assert len(grades) == 8


def test_there_is_an_assignment_for_each_week_of_the_schedule(course):
    page = (bundled_folder("docs") / "instructors.md").read_text(encoding="utf-8")
    scheduled = [f"week{n}" for n in re.findall(r"^\| (\d): ", page, re.M)]
    assert sorted(path.name for path in (course / "release").iterdir()) == scheduled == WEEKS


@pytest.mark.parametrize("week", WEEKS)
def test_a_students_copy_gives_nothing_away(course, week):
    source, release = read(course, "source", week), read(course, "release", week)
    text = "\n".join(cell.source for cell in release.cells)
    assert not re.search(r"SOLUTION|HIDDEN|\{\s*\{|dice", text)
    assert str(SEED) not in nbformat.writes(release)
    for code in solutions(source).values():
        assert code.splitlines()[-2].strip() not in text
    hidden = re.findall(
        r"HIDDEN TESTS\n(.*?)### END", "".join(c.source for c in source.cells), re.S
    )
    assert len(hidden) == len(solutions(source))
    assert not [test for test in hidden if test.strip() in text]


@pytest.mark.parametrize("week", WEEKS)
def test_the_seed_sets_the_data_and_the_answers(course, week):
    ours, template = read(course, "source", week), bundled_folder("notebooks") / "assignments"
    again, other = (instructors_copy(template / f"{week}.py", seed) for seed in (SEED, 1))
    assert again.cells == ours.cells
    assert cells_by_name(other)["data"].source != cells_by_name(ours)["data"].source
    assert marks_in_process(ours) == 20
    assert marks_in_process(answered(ours, **dict.fromkeys(solutions(ours), ""))) == 0
    # Only code that holds none of the question's numbers can serve two classes.
    assert marks_in_process(answered(ours, **solutions(other))) <= 5


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("assign COURSE", "Name a new folder"),
        ("mark COURSE week9 EMPTY", "It has week1, week2, week3, week4"),
        ("mark EMPTY week1 EMPTY", "elmlab assign"),
        ("mark COURSE week1 EMPTY", "There is no notebook"),
        ("mark COURSE week1 EMPTY --out grades.xlsx", "must name a .csv file"),
    ],
)
def test_a_mistake_gets_one_clear_line(course, tmp_path, capsys, words, complaint):
    paths = {"COURSE": str(course), "EMPTY": str(tmp_path)}
    assert main([paths.get(word, word) for word in words.split()]) == 1
    assert complaint in capsys.readouterr().err


def test_a_missing_extra_is_named_and_nothing_is_written(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    assert main(["assign", str(tmp_path / "course")]) == 1
    assert "[assignments]" in capsys.readouterr().err
    assert not (tmp_path / "course").exists()
