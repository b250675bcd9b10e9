"""How long each lesson takes to run from top to bottom, the start of its kernel included."""

from collections.abc import Sequence
from functools import partial

from benchmarks.meters import Report, wall_seconds
from tools.build_lessons import execute
from tools.lessons import NAMES


def measure() -> Report:
    return [_time(NAMES[:10]), _time([name for name in NAMES[10:] if name[:2].isdigit()])]


def _time(names: Sequence[str]) -> tuple[str, str]:
    seconds = {name[:2]: wall_seconds(partial(execute, name)) for name in names}
    slowest = max(seconds, key=seconds.__getitem__)
    span = f"{min(seconds.values()):.0f} to {seconds[slowest]:.0f} s; the slowest is {slowest}"
    return f"each of lessons {min(seconds)} to {max(seconds)}, top to bottom", span
