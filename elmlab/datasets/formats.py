"""From a path to its cells: delimited text, LIBSVM files and Excel workbooks."""

import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO, TextIOWrapper
from itertools import islice, product
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from clevercsv import Detector

from elmlab.datasets import cells as limits
from elmlab.datasets.cells import (
    MAX_BYTES,
    MAX_TITLE_ROWS,
    SAMPLE_ROWS,
    TOTAL,
    Cells,
    Row,
    check_size,
    count_names,
    filled,
    find_table,
)
from elmlab.datasets.columns import FEW, decimal_marks, listed, quote, simplify

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}
SAMPLE_CHARACTERS = 100_000
ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_DECIMAL_COMMA = re.compile(r"(?!^-?\d+,\d+$)(?<![^;\t| \n])(-?\d+),(\d+)(?![^;\t| \n])", re.M)
_LIBSVM_ROW = re.compile(r"[+-]?\d[\d.]*(?:\s+(?:\d+|qid):[\d.eE+-]+)*\s*(?:#.*)?|#.*")
_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula whose result is the empty text has t="str".
_UNSAVED_FORMULA = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?!<v>[^<]|<is>)'
)


def read_bytes(path: str | PathLike[str]) -> bytes:
    """Return a file's content, unless it is too large."""
    file = Path(path).expanduser()
    if file.is_dir():
        raise IsADirectoryError(f"{str(file)!r} is a folder. Give a file in it.")
    if not file.exists():
        raise FileNotFoundError(f"There is no file {str(file)!r}.")
    if (size := file.stat().st_size) <= MAX_BYTES:
        with file.open("rb") as stream:
            data = stream.read(size or MAX_BYTES + 1)  # a pipe has no size to check beforehand
        if len(data) <= MAX_BYTES:
            return data
    raise ValueError(
        f"The file is too large: the limit is {MAX_BYTES / 1e6:g} MB. Save a sample of its rows."
    )


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, with one kind of line end and no byte-order mark, and its encoding."""
    if encoding is None:
        # The library scores prose, and on a table it would refuse "É" and garble "€5". Given only
        # one byte to score, it goes by which encodings fit the whole file.
        matches = from_bytes(data, steps=1, chunk_size=1, threshold=inf, cp_isolation=[*ENCODINGS])
        if (match := matches.best()) is None:
            raise ValueError(
                "The file is not text in UTF-8, UTF-16 or Windows-1252. "
                "Give its encoding, or save it as CSV in UTF-8."
            )
        encoding = ENCODINGS[match.encoding]
    try:
        text = TextIOWrapper(BytesIO(data), encoding).read()
    except LookupError:
        raise ValueError(f"There is no text encoding named {encoding!r}.") from None
    except UnicodeError as error:
        raise ValueError(f"The file is not in the encoding {encoding}: {error}.") from None
    if "\0" in text:
        raise ValueError(
            f"The file has zero bytes, so it is not text in {encoding}. "
            "If it is text, give its encoding, such as 'utf-16-le'."
        )
    return text.replace("\ufeff", "").rstrip("\x1a"), encoding  # old Windows files end in Ctrl-Z


def parse_delimited(text: str, sep: str | None, expected: Sequence[str], as_text: bool) -> Cells:
    """Return the table in a text. `sep` comes first, then Excel's "sep=;" line, then detection."""
    if hint := re.match(r'"?sep=(.)"?[,;\t ]*\n', text, re.I):
        text, sep = text[hint.end() - 1 :], hint[1] if sep is None else sep
    sep, quotechar = _detect_dialect(text) if sep is None else (_check_sep(sep), '"')
    form = f"text separated by {SEPARATORS.get(sep, repr(sep))}"
    data = text.encode()
    head = list(islice(_rows(data, sep, quotechar), SAMPLE_ROWS))
    cells = find_table(head, form, expected)
    if len(head) < SAMPLE_ROWS:
        return cells
    first_line, width = cells.table.index[0], cells.table.shape[1]
    n_lines = data.count(b"\n") + (not data.endswith(b"\n")) - first_line + 1
    if n_lines > min(limits.MAX_ROWS, limits.MAX_CELLS / width):  # but some may be empty
        check_size(sum(line >= first_line for line, _ in _rows(data, sep, quotechar)), width)
    with suppress(pd.errors.ParserError):
        if not as_text and _read_at_once(cells, data, n_lines, sep, quotechar):
            return cells
    return find_table(list(_rows(data, sep, quotechar)), form, expected)


def _check_sep(sep: str) -> str:
    sep = {r"\t": "\t", r"\s+": " "}.get(sep, sep)  # a tab is hard to type, and pandas teaches \s+
    if not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n':
        raise ValueError(f"sep must be one character, such as ';', but it is {sep!r}.")
    return sep


def _sample_lines(text: str) -> list[str]:
    lines = [line.strip(" ") for line in text[:SAMPLE_CHARACTERS].split("\n") if line.strip()]
    return lines[:SAMPLE_ROWS]


def _detect_dialect(text: str) -> tuple[str, str]:
    """Ask CleverCSV, on a sample without what misleads it: 1,5 and backslashes and phrases."""
    sample = re.sub(" +", " ", "\n".join(_sample_lines(text))).replace("\\", "")
    sample = _DECIMAL_COMMA.sub(r"\1.\2", sample)
    if not sample:
        raise ValueError("The file is empty.")
    separators = list(SEPARATORS)
    if 2 * len(re.findall(r"[,;\t|].*", sample)) > sample.count("\n"):
        separators = separators if re.search(r"\d -?\d", sample) else separators[:-1]
    dialect = Detector().detect(sample, delimiters=separators)
    if dialect is None:
        raise ValueError("The file's separator is ambiguous. Give it as sep, such as ';'.")
    return dialect.delimiter or ",", "'" if dialect.quotechar == "'" else '"'


def _rows(data: bytes, sep: str, quotechar: str) -> Iterator[Row]:
    """Yield the rows that are not empty. Unlike pandas, the csv module knows their lines."""
    lines: Iterator[str] = TextIOWrapper(BytesIO(data), "utf-8")
    if sep == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(
        lines, delimiter=sep, quotechar=quotechar, skipinitialspace=True, strict=True
    )
    start = 1
    try:
        for row in reader:
            check_size(n_columns=len(row))
            if any(map(str.strip, row)):
                yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {start} has a quote that is not closed, text after one, or too long a cell "
            f"({error})."
        ) from None


def _read_at_once(head: Cells, data: bytes, n_lines: int, sep: str, quotechar: str) -> bool:
    """Let pandas read a long file whose every line is a full row, and say whether it was one."""
    marks = {"".join(decimal_marks(filled(column))) for _, column in head.table.items()}
    *above, body = data.split(b"\n", head.table.index[0] - 1)
    if "," in marks:
        return False
    table = pd.read_csv(
        BytesIO(body),
        sep=r"\s+" if sep == " " else sep,
        quotechar=quotechar,
        skipinitialspace=True,
        header=None,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    numbers = table.select_dtypes("floating").to_numpy()
    if (
        table.shape != (n_lines, head.table.shape[1])
        or table.iloc[:, -1].hasnans  # a short row, an empty one, or a note
        or any(TOTAL.match(str(cell)) for cell in table.iloc[-1])
        or (above and above[-1] + b"\n" in body)  # the header again
        or np.isinf(numbers).any()
        or ("." not in marks and (numbers % 1 > 0).any())  # 1.234 may be over a thousand
    ):
        return False
    table.index = pd.RangeIndex(len(above) + 1, len(above) + 1 + n_lines, name="line")
    head.table = table.set_axis(head.table.columns, axis="columns")
    return True


def is_libsvm(text: str) -> bool:
    lines = _sample_lines(text)
    rows = lines[:-1] or lines  # the sample may end in the middle of a line
    return any(re.match(r"[^#]*\d:", row) for row in rows) and all(map(_LIBSVM_ROW.fullmatch, rows))


def parse_libsvm(text: str, expected: Sequence[str]) -> Cells:
    """Return a LIBSVM file's table, with each feature named after its number in the file."""
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    with _reporting_damage("a LIBSVM file"):
        X, y = load_svmlight_file(BytesIO(text.encode()), zero_based=True)
    first = 0 if 0 in X.indices else 1
    check_size(X.shape[0], X.shape[1] - first + 1)
    lines = [i for i, line in enumerate(text.split("\n"), 1) if line.partition("#")[0].strip()]
    table = pd.DataFrame(X.toarray(), pd.Index(lines, name="line")).iloc[:, first:]
    table = table.add_prefix("column_")
    absent = [name for name in expected if name not in table and limits.UNNAMED.fullmatch(name)]
    table = table.reindex(columns=[*table, *absent], fill_value=0.0)
    return Cells(table.assign(label=y), "LIBSVM file")


def parse_workbook(data: bytes, sheet: str | int | None, expected: Sequence[str]) -> Cells:
    """Return the table on a sheet of an .xlsx workbook."""
    from openpyxl import load_workbook  # slow to import, and seldom needed

    if data.startswith(OLD_OFFICE):
        raise ValueError(
            "The file is an old .xls workbook, or has a password. Save it as a plain .xlsx or CSV."
        )
    with _reporting_damage("an .xlsx workbook"):
        archive = ZipFile(BytesIO(data))
    if (unpacked := sum(member.file_size for member in archive.infolist())) > MAX_BYTES:
        raise ValueError(
            f"The workbook unpacks to {unpacked / 1e6:,.1f} MB, and the limit is "
            f"{MAX_BYTES / 1e6:g} MB. Save its table as CSV."
        )
    # openpyxl warns of styles and extensions that it skips, which do not affect the values.
    with warnings.catch_warnings(action="ignore"):
        with _reporting_damage("an .xlsx workbook"):
            book = load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
        visible = [each for each in book.worksheets if each.sheet_state == "visible"]
        chosen = _choose_sheet(book.worksheets, visible, sheet, expected)
        # Only openpyxl's slow mode, which has no limit on size, shows formulas and merged cells.
        with _reporting_damage("an .xlsx workbook"):
            xml = archive.read(chosen._worksheet_path)
        if unsaved := _UNSAVED_FORMULA.search(xml):
            raise ValueError(
                f"The formula in cell {unsaved[1].decode()} has no saved value. "
                "Open the workbook in a spreadsheet program, and save it."
            )
        rows = _fill_merged_cells(_sheet_rows(chosen), _MERGED_RANGE.findall(xml))
    cells = find_table(rows, "Excel workbook", expected)
    cells.table.attrs["point_is_decimal"] = True
    if others := [each.title for each in visible if each is not chosen]:
        cells.warnings.append(
            f"The sheet {quote(chosen.title)} was read, and not {listed(others)}."
        )
    return cells


def _choose_sheet(
    sheets: list[Any], visible: list[Any], wanted: str | int | None, expected: Sequence[str]
) -> Any:
    def promise(sheet: Any) -> tuple[int, int]:
        """A cover or a key to the columns has fewer rows of several cells than a table has."""
        rows = [row for _, row in islice(_sheet_rows(sheet), MAX_TITLE_ROWS)]
        names = max((count_names(row, expected) for row in rows), default=-1)
        return names, min(FEW, sum(len(filled(row)) > 1 for row in rows))

    if wanted is None and visible:
        return max(visible, key=promise)
    named = {simplify(i): sheet for i, sheet in enumerate(sheets)}
    if not isinstance(wanted, int):
        named |= {simplify(sheet.title): sheet for sheet in sheets}
    if simplify(wanted) not in named:
        titles = listed(sheet.title for sheet in sheets)
        raise ValueError(f"The workbook has no sheet {quote(wanted)}. It has {titles or 'none'}.")
    return named[simplify(wanted)]


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    """Write each cell as it would be in a CSV file, so that one set of rules reads both."""
    from openpyxl.cell.cell import ERROR_CODES
    from openpyxl.utils.escape import unescape

    def as_text(value: object) -> str:
        if not isinstance(value, str):
            return "" if value is None else str(value)
        return "" if value in ERROR_CODES else re.sub("\r\n?", "\n", unescape(value))

    sheet.reset_dimensions()  # some programs record a wrong size
    with _reporting_damage("an .xlsx workbook"):
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            row = [as_text(value) for value in values]
            while row and not row[-1].strip():
                row.pop()
            if row:
                yield line, row


def _fill_merged_cells(rows: Iterator[Row], ranges: list[bytes]) -> list[Row]:
    """Return rows of one length, in which a merged cell's value stands in all that it covers."""
    from openpyxl.utils import range_boundaries

    by_line, width = {}, 0
    for line, row in rows:
        by_line[line], width = row, max(width, len(row))
        check_size(len(by_line) - MAX_TITLE_ROWS, width)
    for row in by_line.values():
        row += [""] * (width - len(row))
    for merged in ranges:
        with _reporting_damage("an .xlsx workbook"):
            left, top, right, bottom = range_boundaries(merged.decode())
        if top in by_line and left <= width:
            lines = range(top, min(bottom, next(reversed(by_line))) + 1)
            for line, i in product(filter(by_line.get, lines), range(left - 1, min(right, width))):
                by_line[line][i] = by_line[top][left - 1]
    return list(by_line.items())


@contextmanager
def _reporting_damage(form: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the libraries have no error class of their own for a damaged file
        raise ValueError(f"The file is damaged, or is not {form}: {quote(error)}.") from error
