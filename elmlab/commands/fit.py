"""`elmlab fit`."""

import argparse
from pathlib import Path

from elmlab.commands import options
from elmlab.evaluation.comparison import fit_tuned
from elmlab.evaluation.predicting import save_model

HELP = "Tune a method on a file of your own, fit it, and save it for `elmlab predict`."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_training_data(parser)
    method_help = "the method; a wrong name lists them all (default: AutoELM)"
    parser.add_argument("--method", default="AutoELM", metavar="NAME", help=method_help)
    options.add_seed(parser)
    out_help = "the file to save the model in, as a pickle"
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help=out_help)


def run(arguments: argparse.Namespace) -> int:
    options.check_output(arguments.out, arguments.file)
    data = options.read_training_data(arguments)
    model = fit_tuned(arguments.method, **data, probabilities=True, random_state=arguments.seed)
    save_model(model, arguments.out)
    print(f"Fitted {arguments.method} to {len(data['y']):,} rows, and saved it as {arguments.out}")
    print("That file is a pickle, and opening one can run any code: open only those you trust.")
    return 0
