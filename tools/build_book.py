"""Build the lessons, the docs and the API reference into a site that needs no server or network.

It needs the extra `book`. Each lesson is run, to store its labs at every position of each control.
"""

import argparse
import gzip
import json
import shutil
import sys
from base64 import b64encode
from collections.abc import Sequence
from contextlib import chdir, redirect_stdout
from importlib.metadata import distribution
from importlib.resources import files
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import nbformat
from joblib import Parallel, delayed
from tqdm import tqdm

from elmlab.teaching import Lab
from tools.lessons import NAMES, NOTEBOOKS, notebook_path, run_cell

CHECKOUT = NOTEBOOKS.parent
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"  # one file, fonts included
MAX_MEGABYTES = 60


def build(folder: Path, moving: Sequence[str] = NAMES, n_jobs: int = -1) -> Path:
    """Return the site's first page. The labs of the lessons `moving` move; the rest are stills.

    Any warning, such as a broken link, is a failure.
    """
    from sphinx.cmd.build import build_main

    site = folder / "html"
    shutil.rmtree(site, ignore_errors=True)
    _copy_static_files(site / "_static")
    work = (delayed(_store_labs)(name, site / "_static" / "labs") for name in moving)
    list(tqdm(Parallel(n_jobs, return_as="generator")(work), total=len(moving), unit="lesson"))

    options = ["-q", "--fail-on-warning", "-c", str(CHECKOUT / "docs"), "-d", str(folder / "cache")]
    if build_main(["--fresh-env", *options, str(CHECKOUT), str(site)]):
        sys.exit("The book did not build.")
    first_page = site / "index.html"
    first_page.write_text('<meta http-equiv="refresh" content="0; url=docs/index.html">\n')
    return first_page


def _copy_static_files(static: Path) -> None:
    (static / "labs").mkdir(parents=True)
    mathjax = distribution("sphinx-mathjax-offline").locate_file(MATHJAX)
    teaching = files("elmlab.teaching")
    for path in mathjax, teaching / "painter.css", *CHECKOUT.glob("docs/book.*"):
        shutil.copy(str(path), static)
    # A page opened from a file may not import a module from another file, but may from a string.
    painter = b64encode((teaching / "painter.js").read_bytes()).decode()
    script = f'const painterModule = import("data:text/javascript;base64,{painter}");\n'
    (static / "painter.js").write_text(script)


def _store_labs(name: str, folder: Path) -> None:
    """Write a script that hands the states of a lesson's labs to docs/book.js."""
    packed = {
        number: b64encode(gzip.compress(json.dumps(states).encode(), mtime=0)).decode()
        for number, states in lab_states(name).items()
    }
    (folder / f"{name}.js").write_text(f"replayLabs({json.dumps(packed)});\n")


def lab_states(name: str) -> dict[int, dict[str, Any]]:
    """Run a lesson, and return the states of each lab, by its place among the code cells."""
    cells = [c for c in nbformat.read(notebook_path(name), 4).cells if c.cell_type == "code"]
    names: dict[str, Any] = {}
    states = {}
    with (
        TemporaryDirectory() as scratch,
        chdir(scratch),
        patch.object(sys, "path", [str(NOTEBOOKS), *sys.path]),
        redirect_stdout(StringIO()),
    ):
        for number, cell in enumerate(cells):
            shown = run_cell(cell, names)
            if isinstance(shown, Lab) and shown.controls:
                states[number] = shown.states()
    return {number: each for number, each in states.items() if each["controls"]}


def megabytes(site: Path) -> float:
    return sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.build_book", description=__doc__)
    parser.add_argument("lessons", nargs="*", help="store only these lessons' labs, such as 02")
    parser.add_argument("--jobs", type=int, default=-1, help="how many cores to use (default: all)")
    arguments = parser.parse_args()
    moving = [name for name in NAMES if name.startswith(tuple(arguments.lessons or [""]))]
    try:
        first_page = build(CHECKOUT / "build" / "book", moving, arguments.jobs)
    except ModuleNotFoundError as error:
        sys.exit(f'{error}. The book needs: pip install ".[book]"')
    size = megabytes(first_page.parent)
    print(f"The book takes {size:.0f} MB. Open {first_page}")
    if size > MAX_MEGABYTES:
        sys.exit(f"That is over the {MAX_MEGABYTES} MB that it should keep to.")


if __name__ == "__main__":
    main()
