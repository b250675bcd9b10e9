"""The commands of `elmlab`. Each module has HELP, `add_arguments` and `run`."""

import re

_ARGUMENT = re.compile(r"`(sep|nominal|groups|time|scoring|n_folds|miss_cost|recall|drop)`")


def with_flags(message: object) -> str:
    """Return a message with each Python argument, such as `n_folds`, as its flag: --n-folds."""
    flags = {"groups": "group", "n_folds": "n-folds", "miss_cost": "miss-cost"}
    return _ARGUMENT.sub(lambda name: "--" + flags.get(name[1], name[1]), str(message))
