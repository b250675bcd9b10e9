"""Find the target column, and turn it into class labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from numbers import Integral

import pandas as pd

from elmlab.datasets.cells import Cells
from elmlab.datasets.columns import (
    FEW,
    NOT_A_NUMBER,
    Column,
    is_missing,
    is_number,
    listed,
    quote,
    simplify,
)

MAX_NUMBERED_CLASSES = 30

# 1, 1.0 and 1,00, but not 1,000; and 1.000e+00, as NumPy's savetxt writes labels.
_WHOLE = re.compile(r"([+-]?\d{1,18})(?:,00?|\.0*)?")
_SCIENTIFIC = re.compile(r"[+-]?\d(?:\.\d+)?[eE]\+?0?\d")


def find_column(names: Iterable[str], wanted: str | int) -> str | None:
    """Return the name that `wanted` is, in any letter case, or else the name at that position."""
    names, text = list(names), str(wanted)
    if not isinstance(wanted, Integral):
        alike = [name for name in names if simplify(name) == simplify(text)]
        if text in names or len(alike) == 1:
            return text if text in names else alike[0]
    if re.fullmatch(r"-?\d{1,9}", text) and -len(names) <= int(text) < len(names):
        return names[int(text)]
    return None


def find_target(cells: Cells, target: str | int | None, dropped: Collection[str] = ()) -> str:
    """Return the name of the column that was asked for, or the declared one, or the last."""
    if target is None:
        if len(cells.outputs) > 1:
            raise ValueError(f"The file has the outputs {listed(cells.outputs)}. Choose a target.")
        kept = [name for name in cells.table.columns if name not in dropped]
        target = cells.outputs[0] if cells.outputs else kept[-1]
    if (name := find_column(cells.table.columns, target)) is None:
        raise ValueError(
            f"The target {quote(target)} is not a column's name, or a position from 0 to "
            f"{cells.table.shape[1] - 1}. {_likely_targets(cells.table)}"
        )
    return name


def class_labels(cells: Cells, name: str, *, nominal: bool) -> pd.Series:
    """Return the label of each row that has one, by line. A `nominal` target is never refused."""
    column = Column(cells.table[name])
    counts = column.count()
    if (fault := _why_not_classes(counts)) and not (nominal and counts):
        raise ValueError(f"The target {quote(name)} {fault}. {_likely_targets(cells.table)}")
    if n_missing := len(column.index) - counts.total():
        missing = column.replace(counts).isna()
        rows = "1 row was" if n_missing == 1 else f"{n_missing:,} rows were"
        cells.warnings.append(
            f"{rows} left out for having no label, first on line {missing.idxmax()}."
        )
        column = Column(cells.table[name][~missing])
    spelling = _merge_spellings(column, cells.values.get(name, []), cells.warnings)
    labels = as_labels(spelling.values())
    sizes = Counter[str]()
    for text, size in counts.items():
        sizes[str(labels[spelling[text]])] += size
    cells.warnings += _odd_classes(sizes)
    return column.replace({text: labels[main] for text, main in spelling.items()})


def as_labels(texts: Iterable[str]) -> dict[str, int | str]:
    """Map the texts to integers if all are whole numbers, and otherwise to themselves."""
    wholes = {text: _whole(text) for text in texts}
    all_whole = None not in wholes.values()
    return {text: whole or 0 if all_whole else text for text, whole in wholes.items()}


def _whole(text: str) -> int | None:
    text = text.replace("−", "-")
    if match := _WHOLE.fullmatch(text):
        return int(match[1])
    return int(float(text)) if _SCIENTIFIC.fullmatch(text) and float(text).is_integer() else None


def _why_not_classes(counts: Counter[str]) -> str | None:
    if not counts:
        return "has no labels"
    distinct = set(map(simplify, counts))
    numbers = list(filter(is_number, distinct))
    seldom_repeats = 2 * len(distinct) > counts.total()
    fractions = 2 * len(numbers) > len(distinct) and any(_whole(text) is None for text in numbers)
    most_numbers = FEW if fractions or seldom_repeats else MAX_NUMBERED_CLASSES
    values = f"{len(distinct):,} different values in {counts.total():,} rows"
    if len(numbers) > most_numbers or (fractions and seldom_repeats):
        return f"is continuous, with {values}, and a classifier needs classes"
    if seldom_repeats and len(distinct) > FEW:
        return f"has {values}, too many to be classes"
    return None


def _likely_targets(table: pd.DataFrame) -> str:
    n_classes = {}
    for name, cells in table.items():
        counts = Column(cells).count()
        n = len(set(map(simplify, counts)))
        if 2 <= n <= min(MAX_NUMBERED_CLASSES, len(table) - 1) and not _why_not_classes(counts):
            n_classes[name] = n
    if n_classes:
        return f"Likely targets: {listed(sorted(n_classes, key=n_classes.__getitem__))}."
    return f"None of the columns looks like classes: {listed(table.columns)}."


def _merge_spellings(column: Column, declared: list[str], warnings: list[str]) -> dict[str, str]:
    """Map labels that differ only in letter case or spaces to their commonest spelling."""
    groups = defaultdict(list)
    for text, _ in Counter(dict(zip(column.written, column.sizes, strict=True))).most_common():
        if not is_missing(text):
            groups[simplify(text)].append(text)
    spelling = {}
    for texts in groups.values():
        # Classes that the file declares stay apart, however alike.
        main = next((text for text in texts if text in declared), texts[0])
        merged = [text for text in texts if text == main or text not in declared]
        spelling |= {text.strip(): (main if text in merged else text).strip() for text in texts}
        if len(merged) > 1:
            warnings.append(
                f"The labels {listed(merged)} were merged into the class {quote(main.strip())}."
            )
    return spelling


def _odd_classes(sizes: Counter[str]) -> Iterable[str]:
    words = [label for label in sizes if not is_number(label)]
    if len(sizes) == 1:
        yield f"The target has only one class, {listed(sizes)}."
    elif lone := [label for label, size in sizes.items() if size == 1]:
        yield f"These classes have only one row: {listed(lone)}."
    if not words and any(_whole(label) is None for label in sizes):
        yield f"The numbers {listed(sizes)} were read as the names of classes."
    if 0 < len(words) < len(sizes) and all(word.lower() in NOT_A_NUMBER for word in words):
        yield f"The label {listed(words)} was kept as a class. If it means missing, clear it."
