"""Each lesson's source is run once, claims included, and the tests look at what it showed."""

import ast
from contextlib import chdir
from dataclasses import dataclass, field
from unittest.mock import patch

import pytest
from threadpoolctl import threadpool_limits

from elmlab.teaching import Lab
from tools import claims
from tools.lessons import NAMES, read_source


@dataclass
class Lesson:
    name: str
    cells: list
    names: dict = field(default_factory=dict)  # what the cells defined
    shown: list = field(default_factory=list)  # each cell's last expression, or None
    claimed: list = field(default_factory=list)  # the phrases that were asserted

    def all(self, kind):
        return [value for value in self.shown if isinstance(value, kind)]

    @property
    def labs(self):
        return [picture for picture in self.all(Lab) if picture.controls]


def run_cell(cell, names):
    """Run a cell as a notebook would, and return the value that it shows."""
    if cell.cell_type != "code":
        return None
    tree = ast.parse(cell.source)
    last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<cell>", "exec"), names)
    return last and eval(compile(ast.Expression(last), "<cell>", "eval"), names)


@pytest.fixture(scope="package", params=NAMES)
def lesson(request, tmp_path_factory):
    lesson = Lesson(request.param, read_source(request.param).cells)
    with chdir(tmp_path_factory.mktemp("workbook")), threadpool_limits(1):
        with patch.object(claims, "claim", wraps=claims.claim) as claim:
            lesson.shown = [run_cell(cell, lesson.names) for cell in lesson.cells]
        lesson.claimed = [call.args[0] for call in claim.call_args_list]
        yield lesson
