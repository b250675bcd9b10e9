"""The manual's links, examples and tables of results are checked like code."""

import re
import shlex
from pathlib import Path

import pytest

from elmlab import load_results
from elmlab.cli import main
from tools.lessons import NAMES

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "data" / "README.md", *CHECKOUT.glob("docs/*.md")]
RESULTS = (CHECKOUT / "docs" / "results.md").read_text(encoding="utf-8")


def found(pattern):
    return [
        pytest.param(page, match, id=page.stem)
        for page in sorted(PAGES)
        for match in re.findall(pattern, page.read_text(encoding="utf-8"), re.S | re.M)
    ]


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    (tmp_path / "data" / "keel").mkdir(parents=True)
    example = Path("data", "keel", "ecoli3.dat")
    (tmp_path / example).write_bytes((CHECKOUT / example).read_bytes())
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("page", "target"), found(r"\]\(([^)]+)\)"))
def test_a_link_leads_to_a_file(page, target):
    assert (page.parent / target).exists()


@pytest.mark.parametrize(("page", "code"), found(r"^```python\n(.*?)^```"))
def test_a_python_example_runs_and_gives_something(page, code, in_a_clone, tmp_path, capsys):
    exec(code, {})
    assert capsys.readouterr().out or list(tmp_path.glob("*.png"))


@pytest.mark.parametrize(("page", "words"), found(r"^python start.py ((?:compare|reproduce) .*?)$"))
def test_a_command_works_as_printed(page, words, in_a_clone):
    assert main([*shlex.split(words), "--jobs", "1"]) == 0


def test_the_readme_links_every_lesson():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert sorted(re.findall(r"notebooks/(\w+)\.ipynb", readme)) == NAMES


@pytest.mark.parametrize(("name", "table"), [("li", "table-2"), ("choudhary", "table-1")])
def test_the_results_page_has_the_stored_means_of_each_paper(name, table):
    for row in load_results(name, table).query("dataset == 'mean'").itertuples():
        line = f"| {row.method} | {row.published:.3f} | {row.measured:.3f} ± {row.std:.3f} |"
        assert line.replace("nan ", "") in RESULTS


def test_the_results_page_has_the_stored_nested_means():
    both = load_results("nested", "ranks").merge(load_results("further", "ranks"), on="method")
    for row in both.itertuples():
        halves = (row.gmean_x, row.mean_rank_x, row.gmean_y, row.mean_rank_y)
        assert "| {} | {:.3f} | {:.1f} | {:.3f} | {:.1f} |".format(row.method, *halves) in RESULTS
