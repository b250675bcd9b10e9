"""`elmlab mark`: run a folder of submissions against the hidden tests, and write the grades.

nbgrader's own autograder gives a right answer nothing if it prints a warning, and cannot get past
a loop that ignores an interrupt. So the cells are run here.
"""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any, NamedTuple

from elmlab.commands.options import at_least, check_output

HELP: str = "mark a folder of submissions into a table of grades; this runs the students' code"

_START_SECONDS = 120  # for the kernel and the given cells, which a busy machine can slow
_LIBRARY = re.compile(r"^[^#\n]*\b(?:import|from)\s+(elmlab|imblearn|scipy|sklearn)\b", re.M)


class Cell(NamedTuple):
    name: str  # nbgrader's `grade_id`, or else where the cell is
    code: str
    points: float | None  # only a test has them
    locked: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", metavar="COURSE", type=Path, help="the folder that `assign` made")
    parser.add_argument("week", metavar="WEEK", help="the assignment, such as week1")
    folder_help = "a folder with a notebook, or a folder, named for each student"
    parser.add_argument("submissions", metavar="SUBMISSIONS", type=Path, help=folder_help)
    output_help = "the CSV file to write or replace (default: COURSE/WEEK-grades.csv)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=output_help)
    limit_help = "how long one cell may run (default: %(default)s)"
    parser.add_argument(
        "--timeout", type=at_least(1), default=30, metavar="SECONDS", help=limit_help
    )


def run(arguments: argparse.Namespace) -> int:
    import pandas as pd

    from elmlab.datasets.files import write_table

    course, week = arguments.course.expanduser(), arguments.week
    sources = {path.parent.name: path for path in sorted(course.glob("source/*/*.ipynb"))}
    if week not in sources:
        found = ", ".join(sources) or "none: make them with `elmlab assign`"
        raise FileNotFoundError(f"{course} has no assignment {week!r}. It has {found}.")
    output = (arguments.out or course / f"{week}-grades.csv").expanduser()
    if output.suffix.lower() != ".csv":
        raise ValueError(f"--out must name a .csv file, but it is {output}.")
    check_output(output)
    folder = arguments.submissions.expanduser()
    entries = [path for path in sorted(folder.iterdir()) if not _is_hidden(path.name)]
    if not any(_notebooks_in(entry) for entry in entries):
        raise FileNotFoundError(f"There is no notebook in {folder}.")

    given = [cell for cell in _code_cells(sources[week]) if cell.locked]
    points = {cell.name: cell.points for cell in given if cell.points is not None}
    rows = []
    for entry in entries:
        student = entry.name.removesuffix(".ipynb")
        try:
            row = _mark(given, _code_cells(_notebook_of(entry, week)), arguments.timeout)
        except ValueError as error:
            row = {"notes": f"Not marked: {error}"}
        print(f"{student}: {row.get('total', 'no grade')}. {row['notes']}".strip(), flush=True)
        rows.append({"student": student, "out of": sum(points.values()), **row})
    columns = ["student", "total", "out of", *points, "notes"]
    write_table(pd.DataFrame(rows, columns=columns, dtype=object), output)
    print(f"The grades are in {output}")
    return 0


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _notebooks_in(entry: Path) -> list[Path]:
    if not entry.is_dir():
        return [entry] if entry.suffix == ".ipynb" else []
    found = entry.rglob("*.ipynb")
    return [path for path in found if not any(map(_is_hidden, path.relative_to(entry).parts))]


def _notebook_of(entry: Path, week: str) -> Path:
    notebooks = _notebooks_in(entry)
    chosen = [path for path in notebooks if path.stem == week] or notebooks
    if len(chosen) != 1:
        raise ValueError(f"it holds {len(chosen)} notebooks, and one is needed.")
    return chosen[0]


def _code_cells(path: Path) -> list[Cell]:
    import nbformat

    cells = []
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        for position, cell in enumerate(notebook.cells, 1):
            if cell.cell_type == "code":
                about = cell.metadata.get("nbgrader", {})
                name = about.get("grade_id", f"cell {position}")
                cells.append(
                    Cell(name, cell.source, about.get("points"), about.get("locked", False))
                )
    except Exception as error:  # nbformat raises many kinds, and one file must not stop the class
        raise ValueError(f"{path.name} cannot be read as a notebook.") from error
    return cells


def _mark(given: list[Cell], submitted: list[Cell], timeout: int) -> dict[str, Any]:
    """Return a row of the table. The data and the tests are the instructor's, whatever was sent."""
    setup = [cell for cell in given if cell.points is None]
    tests = [cell for cell in given if cell.points is not None]
    work = [cell._replace(points=None) for cell in submitted if not cell.locked]
    notes = []
    if not {cell.code for cell in setup} <= {cell.code for cell in submitted}:
        notes.append("Its given cells differ from yours: is it for another week, or another seed?")
    if imported := sorted({name for cell in work for name in _LIBRARY.findall(cell.code)}):
        notes.append(f"It tries to import {', '.join(imported)}.")

    marks: dict[str, float] = {}
    # A cell that never ends, or that ends the kernel, is left out, and the rest start afresh.
    while waiting := [test for test in tests if test.name not in marks]:
        with _kernel() as client:
            # The set-up runs again before the tests, in case the student has reused its names.
            for cell in [*setup, *work, *setup, *waiting]:
                status = _execute(client, cell.code, _START_SECONDS if cell in setup else timeout)
                if cell.points is not None:
                    marks[cell.name] = cell.points if status == "ok" else 0
                if status not in ("ok", "error"):
                    notes.append(f"`{cell.name}` {status}.")
                    if cell in work:
                        work.remove(cell)
                    elif cell in setup:
                        raise ValueError(f"the given cell {notes[-1]}")
                    break
    return {"total": sum(marks.values()), **marks, "notes": " ".join(notes)}


@contextmanager
def _kernel() -> Iterator[Any]:
    """Start this environment's Python in an empty folder. Kill it, and its children, afterwards."""
    from jupyter_client import KernelManager
    from jupyter_client.kernelspec import KernelSpecManager

    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        no_history = ["--HistoryManager.hist_file=:memory:"]
        manager.start_kernel(cwd=folder, extra_arguments=no_history, stdout=DEVNULL, stderr=DEVNULL)
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(timeout=_START_SECONDS)
            yield client
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


def _execute(client: Any, code: str, timeout: int) -> str:
    """Return "ok", "error", or words that say why the kernel is of no more use."""
    request = client.execute(code, allow_stdin=False, stop_on_error=False)
    deadline = monotonic() + timeout
    while client.is_alive():
        if monotonic() > deadline:
            return f"was stopped after {timeout} s"
        with suppress(Empty):
            reply = client.get_shell_msg(timeout=0.2)
            if reply["parent_header"].get("msg_id") == request:
                if any(p["source"] == "ask_exit" for p in reply["content"].get("payload", [])):
                    break
                return reply["content"]["status"]
    return "ended the kernel"
