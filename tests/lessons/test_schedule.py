"""The instructors' schedule, held to the lessons' own lengths and to the assignments."""

import re

from tools.lessons import NAMES, NOTEBOOKS, read_source

PAGE = (NOTEBOOKS.parent / "docs" / "instructors.md").read_text(encoding="utf-8")
LESSONS = re.findall(r"^\| (\d\d) ([^|]+) \|.*\| (\d+) \|$", PAGE, re.MULTILINE)
MINUTES = {number: int(minutes) for number, _, minutes in LESSONS}
OPTIONAL = {number for number, name, _ in LESSONS if name.endswith("optional")}
CLASSES = [line.split("|")[1:-1] for line in re.findall(r"^\| \d \| \d \|.*", PAGE, re.MULTILINE)]
OPENINGS = {name[:2]: read_source(name).cells[0].source for name in NAMES if name[:2].isdigit()}


def lessons_in(text):
    return re.findall(r"\b\d\d\b", text)


def test_the_page_and_the_lessons_agree_on_which_are_optional():
    assert MINUTES.keys() == OPENINGS.keys()
    assert {n for n, text in OPENINGS.items() if "This lesson is optional" in text} == OPTIONAL


def test_a_required_lesson_builds_on_no_optional_one():
    for number in OPENINGS.keys() - OPTIONAL:
        needed = "".join(re.findall(r"builds on lessons? [^.]+", OPENINGS[number]))
        assert not OPTIONAL & set(lessons_in(needed))


def test_each_class_fits_its_time_and_has_notes():
    most = int(re.search(r"at most (\d+) minutes of lessons", PAGE)[1])
    assert most < int(re.search(r"classes of (\d+) minutes", PAGE)[1])
    for number, _, in_class, class_minutes, at_home, home_minutes, _ in CLASSES:
        assert sum(map(MINUTES.get, lessons_in(in_class))) == int(class_minutes) <= most
        assert sum(map(MINUTES.get, lessons_in(at_home))) == int(home_minutes)
        notes = PAGE.partition(f"### Class {int(number)}:")[2].partition("\n#")[0]
        assert all(f"**{word}" in notes for word in ("Demonstrate", "Skip", "Misconceptions"))


def test_the_required_lessons_come_in_order_and_before_their_assignments():
    taught, assignments = [], []
    for _, _, in_class, _, at_home, _, afterwards in CLASSES:
        taught += lessons_in(in_class + at_home)
        for week in re.findall(r"`(week\d)`", afterwards):
            text = (NOTEBOOKS / "assignments" / f"{week}.py").read_text(encoding="utf-8")
            covered = lessons_in(re.search(r"covers lessons (.*?), and", text)[1])
            assert covered and set(covered) <= set(taught)
            assignments.append(week)
    assert taught == sorted(set(taught)) and set(taught) >= MINUTES.keys() - OPTIONAL
    assert assignments == ["week1", "week2", "week3", "week4"]


def test_each_lesson_links_to_the_next_one_and_to_the_next_required_one():
    numbered = [name for name in NAMES if name[:2].isdigit()]
    for position, name in enumerate(numbered[:-1], 1):
        later = numbered[position:]
        required = next(each for each in later if each[:2] not in OPTIONAL)
        text = "".join(cell.source for cell in read_source(name).cells).partition("\nNext: ")[2]
        assert f"({later[0]}.ipynb)" in text and f"({required}.ipynb)" in text, name
