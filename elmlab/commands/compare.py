"""`elmlab compare`."""

import argparse
import re
from pathlib import Path

import pandas as pd

from elmlab.commands.options import add_names, add_seed_and_jobs, at_least
from elmlab.datasets.reading import describe_file
from elmlab.evaluation.comparison import LEFT_OUT, compare
from elmlab.evaluation.plots import plot_comparison

HELP = "Compare methods fairly on a file of your own."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="delimited text, Excel .xlsx, KEEL .dat or ARFF"
    )
    parser.add_argument(
        "--target",
        metavar="COLUMN",
        help="the column of labels: its name, or its position from 0 (default: the declared or "
        "last one)",
    )
    parser.add_argument("--sep", help="the separator, if it was not detected; \\t is a tab")
    parser.add_argument("--encoding", help="the encoding, if it was not detected, such as cp1250")
    add_names(parser, "--methods", "only these methods; a wrong name lists them all")
    parser.add_argument(
        "--n-folds", type=at_least(2), default=5, metavar="N", help="outer folds (default: 5)"
    )
    parser.add_argument(
        "--n-repeats", type=at_least(1), default=2, metavar="N", help="reshuffles (default: 2)"
    )
    add_seed_and_jobs(parser)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="also write comparison.csv and comparison.png there"
    )


def run(arguments: argparse.Namespace) -> int:
    report = describe_file(
        arguments.file, arguments.target, sep=arguments.sep, encoding=arguments.encoding
    )
    print(report, end="\n\n", flush=True)
    if arguments.out:
        _prepare_folder(arguments.out, arguments.file)
    table = compare(
        report.X,
        report.y,
        methods=arguments.methods,
        n_folds=arguments.n_folds,
        n_repeats=arguments.n_repeats,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
    )
    left_out = table["verdict"].str.startswith(LEFT_OUT)
    reasons = [f"{row.method} was {row.verdict}" for row in table[left_out].itertuples()]
    if left_out.all():
        raise ValueError(f"No method could run. {reasons[0]}")
    shown = table[~left_out].to_string(index=False, float_format="{:.3f}".format)
    print(shown, *reasons, sep="\n")
    if arguments.out:
        # Every header starts with our own word. The mark makes Excel read the file as UTF-8.
        cells = table.map(_never_a_formula)
        cells.to_csv(arguments.out / "comparison.csv", index=False, encoding="utf-8-sig")
        plot_comparison(table).savefig(arguments.out / "comparison.png", dpi=120)
        print(f"The table and its plot are in {arguments.out}")
    return 0


def _prepare_folder(out: Path, source: Path) -> None:
    """Fail now, and not after the fits."""
    if out.is_file():
        raise ValueError(f"--out needs a folder, but {out} is a file.")
    out.mkdir(parents=True, exist_ok=True)
    if (out / "comparison.csv").resolve() == source.resolve():
        raise ValueError(f"The table would overwrite {source}. Choose another folder with --out.")


def _never_a_formula(cell: object) -> object:
    is_formula = isinstance(cell, str) and re.match(r"[=+\-@\t\r]", cell)
    return f"'{cell}" if is_formula and pd.isna(pd.to_numeric(cell, errors="coerce")) else cell
