"""The book, opened from its files with no network. One lesson's labs stand for all."""

import re

import pytest
from playwright.sync_api import expect

from tools.browser import WINDOW_WIDTH
from tools.build_book import build
from tools.lessons import NAMES

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("book"),
    pytest.mark.filterwarnings("ignore::PendingDeprecationWarning"),  # in Sphinx's extensions
]

TYPESET = """async (article, html) => {
    const other = new DOMParser().parseFromString(html, "text/html");
    MathJax.typesetClear();
    article.replaceChildren(...other.querySelectorAll(".math"));
    await MathJax.typesetPromise([article]);
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("myst_nb", reason="the book needs the extra `book`")
    return build(tmp_path_factory.mktemp("book"), moving=NAMES[:1], n_jobs=1).parent


@pytest.fixture
def page(page):
    """A window that can reach only files. Any other request, or any script's error, fails."""
    faults = []
    page.route(re.compile("^http"), lambda route: route.abort())
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    assert not faults


def test_the_book_has_mathematics_stills_folded_answers_links_and_the_api(site):
    for name in NAMES:
        html = (site / "notebooks" / f"{name}.html").read_text(encoding="utf-8")
        article = html.partition("<article")[2].partition("</article>")[0]
        pictures = re.findall(r'<img [^>]*src="([^"]+)"', article)
        assert pictures and all((site / "notebooks" / path).exists() for path in pictures)
        assert "<details><summary><b>Answer</b>" in article or name == "playground"
        assert '.html"' in article and '.ipynb"' not in article
        prose = re.sub(r"<(pre|code)\b.*?</\1>", "", article, flags=re.DOTALL)
        assert "$" not in prose, f"{name} has mathematics that was not recognised"
    api = (site / "docs" / "api.html").read_text(encoding="utf-8")
    assert 'id="elmlab.WELM.fit"' in api and 'id="elmlab.teaching.Lab"' in api


def test_every_script_and_style_sheet_is_in_the_book(site):
    for path in site.glob("*/*.html"):
        html = path.read_text(encoding="utf-8")
        needs = re.findall(r'<(?:script[^>]* src|link rel="stylesheet"[^>]* href)="([^"?]+)', html)
        assert needs and all((path.parent / each).is_file() for each in needs), path.name
        assert 'class="math ' not in html or "../_static/tex-svg-full.js" in needs, path.name


def test_every_formula_renders(site, page):
    """MathJax takes longer to load than to run, so one page takes the others' formulas."""
    first, *others = [p for p in site.glob("*/*.html") if b'class="math ' in p.read_bytes()]
    assert len(others) >= 10
    page.goto(first.as_uri())
    page.evaluate("MathJax.startup.promise")
    for path in first, *others:
        if path != first:
            page.locator("article").evaluate(TYPESET, path.read_text(encoding="utf-8"))
        rendered = page.locator(".math > mjx-container").count()
        assert rendered == page.locator(".math").count() > 0, path.name
        # MathJax marks a formula that it cannot parse, and writes an unknown command in red.
        assert not page.locator("[data-mjx-error], mjx-container [fill=red]").count(), path.name


def test_no_lesson_scrolls_sideways(site, page):
    page.route("**/tex-svg-full.js*", lambda route: route.fulfill(body=""))  # it is slow to load
    for name in NAMES:
        page.goto((site / "notebooks" / f"{name}.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= WINDOW_WIDTH, name


def test_a_lab_shows_another_picture_at_every_position_and_a_table_is_styled(site, page):
    page.goto((site / "notebooks" / f"{NAMES[0]}.html").as_uri())
    lab = page.locator(".book-lab").first
    slider, panel = lab.get_by_role("slider").first, lab.locator("canvas").first
    expect(panel).to_be_visible()
    assert not lab.locator("xpath=..").locator("img").count()
    positions, pictures = range(int(slider.get_attribute("max")) + 1), set()
    for position in positions:
        slider.fill(str(position))
        page.evaluate("new Promise(requestAnimationFrame)")
        pictures.add(panel.evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) == len(positions) > 2
    expect(page.locator("table.dataframe").first).to_have_css("border-collapse", "collapse")
