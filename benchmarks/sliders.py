"""The labs of lessons 00 to 10 in Chromium: during a drag, and beside the last release's labs."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import nbformat
from playwright.sync_api import Locator

from benchmarks.meters import Report
from tools.browser import LAB_CALL, JupyterLab, launch, serve, window
from tools.lessons import NAMES, NOTEBOOKS

RELEASE = "560758d"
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
    name: str
    rate: float  # pictures a second, on the lab's slowest slider
    late: int  # the most pictures after letting go
    ms: float  # from a key press to its picture
    releases_ms: float | None  # None if the release has no such lab


def measure(lessons: Sequence[str] = LESSONS) -> Report:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        chromium = stack.enter_context(launch())
        pages = window(chromium), window(chromium)
        sides: list[JupyterLab] = []
        for tab, checkout in zip(pages, [NOTEBOOKS.parent, _release(folder)], strict=True):
            home = folder / f"home{len(sides)}"
            home.mkdir()
            sides.append(JupyterLab(tab, stack.enter_context(serve(home, checkout))))
            for lesson in lessons:
                _copy_up_to_last_lab(home / "my-workbook", lesson)
        return _summary([timing for lesson in lessons for timing in _time_labs(lesson, *sides)])


def _release(folder: Path) -> Path:
    archive = folder / "release.zip"
    subprocess.run(["git", "archive", RELEASE, "-o", archive], cwd=NOTEBOOKS.parent, check=True)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release"


def _copy_up_to_last_lab(workbook: Path, lesson: str) -> None:
    notebook = nbformat.read(workbook / f"{lesson}.ipynb", as_version=4)
    last = max(i for i, cell in enumerate(notebook.cells) if LAB_CALL.search(cell.source))
    notebook.cells = [cell for cell in notebook.cells[: last + 1] if cell.cell_type == "code"]
    nbformat.write(notebook, workbook / f"labs_{lesson}.ipynb")


def _time_labs(lesson: str, ours: JupyterLab, theirs: JupyterLab) -> list[Timing]:
    for side in ours, theirs:
        side.open(f"labs_{lesson}")
        side.run_all()
    timings = []
    for name in ours.lab_names():
        lab = ours.lab(f"def {name}(")
        sliders = _sliders(lab)
        label, releases_ms = next(iter(sliders)), None
        if name in theirs.lab_names():
            old = theirs.lab(f"def {name}(")
            old_sliders = _sliders(old)
            label = next((label for label in old_sliders if label in sliders), label)
            releases_ms = _press(old, old_sliders.get(label) or next(iter(old_sliders.values())))
        ms = _press(lab, sliders[label])
        drags = {label: _drag(lab, slider) for label, slider in sliders.items()}
        rates, late = zip(*drags.values(), strict=True)
        timings.append(Timing(f"`{name}` in {lesson[:2]}", min(rates), max(late), ms, releases_ms))
        each = ", ".join(f"{label}: {rate:.0f}" for label, (rate, _) in drags.items())
        print(
            f"{timings[-1].name}: {ms:.0f} ms, was {releases_ms or 0:.0f}; {each}", file=sys.stderr
        )
    return timings


def _sliders(lab: Locator) -> dict[str, Locator]:
    return {one.locator("label").inner_text(): one for one in lab.locator(".widget-slider").all()}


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


def _summary(timings: list[Timing]) -> Report:
    slowest = min(timings, key=lambda timing: timing.rate)
    raced: list[Any] = [
        (t.releases_ms / t.ms, t.ms, t.releases_ms, t.name) for t in timings if t.releases_ms
    ]
    gain, ms, releases_ms = (median(row[column] for row in raced) for column in range(3))
    return [
        (
            f"pictures a second in a drag of a lab's slowest slider, median of {len(timings)} labs",
            f"{median(timing.rate for timing in timings):.0f}",
        ),
        (f"the same, in the slowest lab: {slowest.name}", f"{slowest.rate:.0f}"),
        (
            f"key press to picture, beside release {RELEASE}, median of {len(raced)} labs",
            f"{gain:.1f} × quicker; {ms:.0f} ms against {releases_ms:.0f} ms",
        ),
        (f"the same, in the lab that gained least: {min(raced)[3]}", f"{min(raced)[0]:.1f} ×"),
        ("pictures after letting go, at most", f"{max(timing.late for timing in timings)}"),
    ]
