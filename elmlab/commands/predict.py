"""`elmlab predict`."""

import argparse
from pathlib import Path

from elmlab.commands import options
from elmlab.datasets.files import write_table
from elmlab.evaluation.predicting import confusion_table, predict_table
from elmlab.evaluation.saving import load_model

HELP = "Write a file's rows with a saved model's predictions and probabilities."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    model_help = (
        "from `elmlab fit`. It is a pickle, which can run any code: give only one you trust"
    )
    parser.add_argument("model", type=Path, metavar="MODEL", help=model_help)
    options.add_file(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="CSV", help="the file to write")


def run(arguments: argparse.Namespace) -> int:
    options.check_output(arguments.out, arguments.model, arguments.file)
    model = load_model(arguments.model)
    table = predict_table(model, arguments.file, **options.file_options(arguments))
    write_table(table, arguments.out)
    print(f"Wrote {len(table):,} {'row' if len(table) == 1 else 'rows'} to {arguments.out}")
    if not (counts := confusion_table(model, table)).empty:
        print("\nThe file has the true classes too. This is the confusion matrix:")
        print(counts.to_string())
    return 0
