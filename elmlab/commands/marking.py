"""Marking one notebook: the student's cells run in their order, with the instructor's tests.

nbgrader's own autograder gives a right answer nothing if it prints a warning, and cannot get past
a loop that ignores an interrupt. So the cells are run here.
"""

import re
from ast import literal_eval
from textwrap import shorten
from typing import NamedTuple

from elmlab._paths import bundled_folder
from elmlab.commands.handins import Cell, essence
from elmlab.commands.kernel import Kernel, Stopped

_START_SECONDS = 120  # for the kernel and the given cells, which a busy machine can slow
_LIBRARY = re.compile(r"^[^#\n]*\b(?:import|from)\s+(elmlab|imblearn|scipy|sklearn)\b", re.M)


class Verdict(NamedTuple):
    share: float  # of the question's marks
    reason: str  # for the student
    note: str  # for the instructor, unless the answer is simply right or wrong
    unanswered: bool = False


def mark(
    issued: list[Cell], handed: list[Cell], timeout: int
) -> tuple[dict[str, Verdict], list[str]]:
    """Return a verdict for each question, and notes on the notebook."""
    steps, notes = _arrange(issued, handed)
    with Kernel() as kernel:
        verdicts, errors = _run(kernel, issued, steps, timeout)
        # An experiment that failed with a wrong function runs again with the right function.
        failed = {name: _solution(issued, name) for name, v in verdicts.items() if v.share < 1}
        calls = {a: [b for b in failed if b != a and f"{b}(" in failed[a]] for a in failed}
        if wrong := {function for functions in calls.values() for function in functions}:
            for position, step in enumerate(steps):
                if step.points is not None and step.name in wrong:
                    steps[position] = step._replace(source=failed[step.name], points=None)
            for name, again in _run(kernel, issued, steps, timeout)[0].items():
                if calls.get(name) and again.share > verdicts[name].share:
                    note = f"`{name}` was marked with a correct `{'` and `'.join(calls[name])}`."
                    verdicts[name] = Verdict(again.share, f"{note}\n{again.reason}", note)
    return verdicts, [*notes, *errors, *(verdict.note for verdict in verdicts.values())]


def _arrange(issued: list[Cell], handed: list[Cell]) -> tuple[list[Cell], list[str]]:
    """Return the cells to run, in order, and notes on what the student changed."""
    work = [cell._replace(points=None) for cell in handed if cell.is_code]
    all_code, prose = "".join(cell.text for cell in work), [c for c in handed if not c.is_code]
    added, notes, following = [], [], len(handed) + 1.0
    for cell in reversed(issued):
        same = [other.position for other in handed if other.text == cell.text != ""]
        named = [other.position for other in handed if other.name == cell.name != ""]
        places = same or named or [following - 1]  # a deleted cell stood before the next one
        following = places[0] if same or named else following
        if cell.points is not None:
            added.append(cell._replace(position=places[-1] + 0.5))
            answer = re.compile(
                rf"^\s*(def {re.escape(cell.name)}\(|{re.escape(cell.name)} *=)", re.M
            )
            for other in filter(lambda other: answer.search(other.source), prose):
                notes.append(f"{_label(other)} is a Markdown or raw cell, so its code did not run.")
        if not (cell.is_code and cell.locked):
            continue
        lines = map(essence, cell.source.splitlines())
        if cell.points is None and not all(line in all_code for line in lines):
            added.append(cell._replace(position=places[0] + 0.5))
            doubt = " Is the notebook for another week or seed?" * (cell.name == "data")
            notes.append(f"The given cell `{cell.name}` was changed, and was put back.{doubt}")
        elif set(named) - set(same):
            notes.append(f"The given cell `{cell.name}`, or a copy, holds other code, which ran.")
    if imported := sorted({name for cell in work for name in _LIBRARY.findall(cell.source)}):
        notes.append(f"The notebook tries to import {', '.join(imported)}.")
    return sorted([*work, *added[::-1]], key=lambda cell: cell.position), notes[::-1]


def _run(
    kernel: Kernel, issued: list[Cell], steps: list[Cell], timeout: int
) -> tuple[dict[str, Verdict], list[str]]:
    """Return the verdicts, and the errors of the student's own cells."""
    locked = {cell.text: cell for cell in issued if cell.is_code and cell.locked}
    given = [cell.source for cell in locked.values() if cell.points is None]
    examiner = (bundled_folder("notebooks") / "assignments" / "examiner.py").read_text("utf-8")
    start = f"exec({f'{examiner}Examiner({given!r})'!r}, {{}})"
    verdicts: dict[str, Verdict] = {}
    errors: dict[Cell, str] = {}
    stopped: set[Cell] = set()
    while True:  # a cell that is stopped is left out, and the others run again in a new kernel
        if (reply := kernel.run(start, _START_SECONDS, silent=True))["status"] != "ok":
            raise ValueError(f"a given cell failed. {reply['ename']}: {reply['evalue']}")
        recent: list[str] = []
        # A test that finds no answer above it tries once more, below the last cell.
        for step in [*steps, *(step for step in steps if step.points is not None)]:
            try:
                if step.points is None:
                    if step not in stopped:
                        reply = kernel.run(step.source, timeout)
                        if reply["status"] != "ok" and step.text not in locked:
                            error = shorten(f"{reply['ename']}: {reply['evalue']}"[:300], 300)
                            errors[step] = f"{_label(step)} failed with {error.rstrip(':.')}."
                    recent += [errors[step]] if step in errors else []
                    continue
                if step.name not in verdicts or verdicts[step.name].unanswered:
                    verdict = _examine(kernel, step, _solution(issued, step.name), timeout)
                    if step.name not in verdicts or not verdict.unanswered:
                        reason = "\n".join([*recent, verdict.reason]) * (verdict.share < 1)
                        verdicts[step.name] = verdict._replace(reason=reason)
                recent = []
            except Stopped as stop:
                stopped.add(step)
                errors[step] = f"{_label(step)} {stop}."
                if step.points is not None:
                    verdicts[step.name] = Verdict(0, errors[step], "")
                break
        else:
            return verdicts, [e for e in errors.values() if "NotImplementedError." not in e]


def _examine(kernel: Kernel, test: Cell, solution: str, timeout: int) -> Verdict:
    signature = re.search(rf"^def {re.escape(test.name)}\((.*?)\):", solution, re.M | re.S)
    call = f"get_ipython().examine{test.name, test.source, signature and signature[1]!r}"
    reply = kernel.run("", timeout, silent=True, user_expressions={"verdict": call})
    try:
        return Verdict(*literal_eval(reply["user_expressions"]["verdict"]["data"]["text/plain"]))
    except (KeyError, SyntaxError) as error:
        raise ValueError(f"its code kept the test `{test.name}` from running.") from error


def _solution(issued: list[Cell], question: str) -> str:
    return "".join(cell.source for cell in issued if cell.name == f"{question}_answer")


def _label(cell: Cell) -> str:
    place = f"Cell {cell.position:.0f}" if cell.points is None else "The test"
    return f"{place} (`{cell.name}`)" if cell.name else place
