"""The labs of lessons 00 to 10 in Chromium, beside the last release's labs."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import nbformat
from playwright.sync_api import Locator

from benchmarks.meters import Report
from benchmarks.release import CHECKOUT, RELEASE, unpack_release
from tools.browser import LAB_CALL, JupyterLab, launch, serve, window
from tools.lessons import NAMES

LESSONS = [name for name in NAMES if name[:2] <= "10"]
PRESSES, MOVES = 5, 60

# The page keeps the time, so that Playwright's own delays are not counted.
STOPWATCH = """lab => {
    const isRunning = lab.times;
    lab.times = { keydown: [], pointerdown: [], pointerup: [], pictures: [] };
    if (isRunning) return;
    const note = (target, event, name = event) =>
        target.addEventListener(event, () => lab.times[name].push(performance.now()), true);
    for (const event of ["keydown", "pointerdown", "pointerup"]) note(window, event);
    for (const event of ["elmlab-painted", "load"]) note(lab, event, "pictures");
}"""
IS_AT_REST = """({ times }) =>
    jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === "idle" &&
    performance.now() - Math.max(...times.pointerup, ...times.pictures) > 500"""


class Timing(NamedTuple):
    rate: float  # pictures a second, on the lab's slowest slider
    late: int  # the most pictures after letting go
    ms: float  # from a key press to its picture


def measure(lessons: Sequence[str] = LESSONS) -> Report:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        chromium = stack.enter_context(launch())
        pages = window(chromium), window(chromium)
        sides: list[JupyterLab] = []
        for tab, checkout in zip(pages, [CHECKOUT, unpack_release(folder)], strict=True):
            home = folder / f"home{len(sides)}"
            home.mkdir()
            sides.append(JupyterLab(tab, stack.enter_context(serve(home, checkout))))
            for lesson in lessons:
                _copy_up_to_last_lab(home / "my-workbook", lesson)
        return _summary(dict(lab for lesson in lessons for lab in _time_labs(lesson, sides)))


def _copy_up_to_last_lab(workbook: Path, lesson: str) -> None:
    notebook = nbformat.read(workbook / f"{lesson}.ipynb", as_version=4)
    last = max(i for i, cell in enumerate(notebook.cells) if LAB_CALL.search(cell.source))
    notebook.cells = [cell for cell in notebook.cells[: last + 1] if cell.cell_type == "code"]
    nbformat.write(notebook, workbook / f"labs_{lesson}.ipynb")


def _time_labs(lesson: str, sides: list[JupyterLab]) -> Iterator[tuple[str, list[Timing]]]:
    """Yield each lab's name, with our timing and then the release's, if it has such a lab."""
    for side in sides:
        side.open(f"labs_{lesson}")
        side.run_all()
    for name in sides[0].lab_names():
        timings = [_time(side.lab(f"def {name}(")) for side in sides if name in side.lab_names()]
        print(
            lesson,
            name,
            *(f"{t.rate:.0f} a second, {t.ms:.0f} ms;" for t in timings),
            file=sys.stderr,
        )
        yield f"`{name}` in {lesson[:2]}", timings


def _time(lab: Locator) -> Timing:
    sliders = lab.locator(".widget-slider").all()
    ms = _press(lab, sliders[0])
    rates, late = zip(*(_drag(lab, slider) for slider in sliders), strict=True)
    return Timing(min(rates), max(late), ms)


def _position_and_last(slider: Locator) -> list[int]:
    return slider.get_by_role("slider").evaluate("s => [+s.ariaValueNow, +s.ariaValueMax]")


def _press(lab: Locator, slider: Locator) -> float:
    """Return the median milliseconds to a picture. Each step is to a position not yet seen."""
    position, last = _position_and_last(slider)
    key, room = ("ArrowLeft", position) if 2 * position > last else ("ArrowRight", last - position)
    lab.evaluate(STOPWATCH)
    for press in range(min(PRESSES, room)):
        slider.get_by_role("slider").press(key)
        has_come = "([lab, press]) => lab.times.pictures.length > press"
        lab.page.wait_for_function(has_come, arg=[lab.element_handle(), press], polling=100)
    times = lab.evaluate("lab => lab.times")
    return median(b - a for a, b in zip(times["keydown"], times["pictures"], strict=True))


def _drag(lab: Locator, slider: Locator) -> tuple[float, int]:
    """Drag from end to end and back, a position at each move, and finish where it began.

    Return the pictures a second, and how many came after letting go.
    """
    start, last = _position_and_last(slider)
    mouse, track = lab.page.mouse, slider.locator(".noUi-base").bounding_box()
    assert track
    round_trip = [*range(start + 1, last), *range(last, 0, -1), *range(start + 1)]
    slider.get_by_role("slider").hover()
    lab.evaluate(STOPWATCH)
    mouse.down()
    for position in round_trip * ceil(MOVES / len(round_trip)):
        mouse.move(track["x"] + track["width"] * position / last, track["y"])
    mouse.up()
    lab.page.wait_for_function(IS_AT_REST, arg=lab.element_handle(), polling=100)
    times = lab.evaluate("lab => lab.times")
    (down,), (up,) = times["pointerdown"], times["pointerup"]
    late = sum(time > up for time in times["pictures"])
    return 1000 * (len(times["pictures"]) - late) / (up - down), late


def _summary(labs: dict[str, list[Timing]]) -> Report:
    ours = {name: timings[0] for name, timings in labs.items()}
    pairs = [timings for timings in labs.values() if len(timings) == 2]
    slowest = min(ours, key=lambda name: ours[name].rate)
    beside = f"over release `{RELEASE}`'s, median of {len(pairs)} labs"
    return [
        (
            f"pictures a second in a drag of a lab's slowest slider, median of {len(ours)} labs",
            f"{median(timing.rate for timing in ours.values()):.0f}",
        ),
        (f"the same, in the slowest lab: {slowest}", f"{ours[slowest].rate:.0f}"),
        (f"that rate {beside}", f"{median(new.rate / old.rate for new, old in pairs):.2f} ×"),
        ("key press to picture, median", f"{median(t.ms for t in ours.values()):.0f} ms"),
        (f"that time {beside}", f"{median(new.ms / old.ms for new, old in pairs):.2f} ×"),
        ("pictures after letting go, at most", f"{max(timing.late for timing in ours.values())}"),
    ]
