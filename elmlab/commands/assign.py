"""`elmlab assign`: make a course's assignments, in nbgrader's format, from a secret seed."""

import argparse
import re
import secrets
from copy import deepcopy
from pathlib import Path
from textwrap import fill
from typing import Any

from elmlab._paths import bundled_folder
from elmlab.commands.options import at_least

HELP: str = "make the assignments for a class: your copies, and the students'"

_ATTEMPTS = 1000
_PLACEHOLDER = re.compile(r"\{\s*\{(.+?)\}\s*\}", re.DOTALL)  # {{value}}, however it is wrapped
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", metavar="COURSE", type=Path, help="a new folder to write to")
    seed_help = "sets the data and the answers; keep it secret (default: a random one)"
    parser.add_argument("--seed", type=at_least(0), metavar="N", help=seed_help)


def run(arguments: argparse.Namespace) -> int:
    course = arguments.course.expanduser()
    if (course / "source").exists() or (course / "release").exists():
        raise FileExistsError(f"{course} has assignments, which marking needs. Name a new folder.")
    seed = secrets.randbits(64) if arguments.seed is None else arguments.seed
    templates = sorted((bundled_folder("notebooks") / "assignments").glob("week*.py"))
    try:
        import nbformat

        sources = {path.stem: instructors_copy(path, seed) for path in templates}
        releases = {week: students_copy(source) for week, source in sources.items()}
    except ModuleNotFoundError as error:
        install = 'python -m pip install ".[assignments]"'
        raise ValueError(f"This needs {error.name}. In elmlab's folder, run: {install}") from error
    for folder, notebooks in {"source": sources, "release": releases}.items():
        for week, notebook in notebooks.items():
            (course / folder / week).mkdir(parents=True)
            nbformat.write(notebook, course / folder / week / f"{week}.ipynb")
    print(f"Made {', '.join(sources)} with the seed {seed}.")
    print(f"Hand out the notebooks in {course / 'release'}")
    print(f"Keep {course / 'source'} private: it has the answers, and marking needs it.")
    return 0


def instructors_copy(template: Path, seed: int) -> Any:
    """Fill a week's template in. Its solutions and tests run as it is filled, so they agree."""
    import jupytext
    from nbformat.v4 import new_notebook

    title, *questions = jupytext.read(template, fmt="py:percent").cells
    header = jupytext.read(template.with_name("header.py"), fmt="py:percent").cells
    for attempt in range(_ATTEMPTS):
        names: dict[str, Any] = {"seed": [seed, attempt, *template.stem.encode()]}
        cells = []
        for position, cell in enumerate(deepcopy([title, *header, *questions])):
            tags = cell.metadata.get("tags", [])
            cell.source = _filled(cell, names)
            if cell.cell_type == "code" and "not-for-the-setter" not in tags:
                exec(cell.source, names)
            if "setter" not in tags:
                cell.id = f"cell-{position}"
                cell.metadata = {"nbgrader": _in_full(cell.metadata.get("nbgrader", {}), cell.id)}
                cells.append(cell)
        if names.get("shows_its_point", True):
            return new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})
    raise ValueError(f"{template} did not show its point in {_ATTEMPTS} random samples.")


def students_copy(source: Any) -> Any:
    """Return the notebook without its solutions and hidden tests, as nbgrader would release it."""
    from nbgrader import preprocessors as steps

    notebook = deepcopy(source)
    removals = [steps.LockCells, steps.ClearSolutions, steps.ClearHiddenTests]
    for step in [*removals, steps.ComputeChecksums, steps.CheckCellMetadata]:
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def _filled(cell: Any, names: dict[str, Any]) -> str:
    write = _as_code if cell.cell_type == "code" else str
    return _PLACEHOLDER.sub(lambda match: write(eval(f"({match[1]})", names)), cell.source)


def _in_full(given: dict[str, Any], cell_id: str) -> dict[str, Any]:
    """A template gives only a cell's name, and its points or that it holds a solution."""
    solution = given.get("solution", False)
    kind = {"grade": "points" in given, "solution": solution, "locked": not solution, "task": False}
    return {"schema_version": 3, "grade_id": cell_id, **kind, **given}


def _as_code(value: Any) -> str:
    return fill(_literal(value), 88, subsequent_indent="    ", break_on_hyphens=False)


def _literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    plain = value.tolist() if hasattr(value, "tolist") else value
    return f"np.array({plain})" if isinstance(plain, list) else repr(plain)
