"""Write files safely: whole or not at all, and with no cell that a spreadsheet would run."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, getpid
from pathlib import Path
from shutil import copymode
from typing import Any

import pandas as pd

from elmlab.datasets.columns import is_number


def write_table(table: pd.DataFrame, path: str | PathLike[str], **options: Any) -> None:
    """Write a table as CSV, without its index. An interrupted write leaves the old file whole.

    A text that a spreadsheet would take for a formula, such as `=1+1`, gets an apostrophe in front.
    A number such as `-1` does not. The file is UTF-8, with the mark by which Excel knows that.
    `options` go to `DataFrame.to_csv`.
    """
    cells = table.set_axis(range(table.shape[1]), axis="columns")  # names may repeat
    for i, column in list(cells.items()):
        if column.dtype.kind == "O":
            cells[i] = pd.Series(map(_never_a_formula, column), cells.index, object)
    header = [_never_a_formula(name) for name in table.columns]
    with replacing(path) as draft:
        cells.to_csv(draft, **{"header": header, "index": False, "encoding": "utf-8-sig"} | options)


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Give a draft to write to, which takes the place of `path` only once it is complete."""
    final = Path(path).expanduser()
    if final.exists() and not final.is_file():  # such as /dev/stdout, which must not be replaced
        yield final
        return
    final = final.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    draft = final.with_name(f".draft-{getpid()}{final.suffix}")
    try:
        yield draft
        if final.exists():
            copymode(final, draft)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


def _never_a_formula(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" \n").startswith(tuple("=+-@\t\r"))
    return f"'{cell}" if is_formula and not is_number(str(cell).strip()) else cell
