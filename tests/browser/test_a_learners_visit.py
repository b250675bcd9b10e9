import re
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tools.browser import JupyterLab, serve

pytestmark = pytest.mark.slow


def write_and_run(jupyter, cell, answer):
    """Type the answer over the exercise's `return` line."""
    cell.locator(".cm-line", has_text="return").click()
    for key in ("End", "Shift+Home"):
        jupyter.page.keyboard.press(key)
    jupyter.page.keyboard.insert_text(f"return {answer}")
    jupyter.page.keyboard.press("Control+Enter")


def test_run_slide_answer_save_and_come_back(page, tmp_path):
    with serve(tmp_path) as address:
        with pytest.raises(HTTPError, match="403"):  # without its token
            build_opener(ProxyHandler({})).open(address.partition("/lab")[0] + "/api/contents")
        jupyter = JupyterLab(page, address)
        expect(jupyter.cell("# 00").locator("h1")).to_contain_text("Start here")
        jupyter.run_all()

        lab = jupyter.lab("def first_lab")
        picture = lab.locator(".elmlab-panel").first
        before = picture.screenshot()
        lab.get_by_role("slider").first.press("ArrowRight")
        expect(lab.locator(".widget-readout").first).to_have_text("4")
        expect(picture).to_have_attribute("aria-label", re.compile("4 minority"))
        assert picture.screenshot() != before

        choices = jupyter.cell("lesson.quiz").locator("details")
        for verdict in ("No.", "Right."):
            choice = choices.filter(has=page.get_by_text(verdict, exact=True)).first
            expect(choice.locator("div")).to_be_hidden()
            choice.locator("summary").click()
            expect(choice.locator("div")).to_be_visible()

        exercise = jupyter.cell("def imbalance_ratio")
        feedback = exercise.locator(".jp-OutputArea")
        expect(feedback).to_contain_text("Not tried yet")
        for answer, words in [
            ("largest / min(counts)", "Line 3 of your cell failed"),
            ("min(counts) / max(counts)", "Not yet"),
            ("max(counts) / min(counts)", "Correct"),
        ]:
            write_and_run(jupyter, exercise, answer)
            expect(feedback).to_contain_text(words)
        jupyter.command("docmanager:save")
        page.goto("about:blank")

    with serve(tmp_path) as address:
        jupyter = JupyterLab(page, address)
        expect(jupyter.cell("def imbalance_ratio")).to_contain_text("Correct")
        lab = jupyter.cell("def first_lab")
        expect(lab.locator(".jp-RenderedImage img")).to_be_visible()
        expect(jupyter.notebook).not_to_contain_text("model not found")
        jupyter.run_all()
        expect(jupyter.cell("def first_lab").get_by_role("slider").first).to_be_visible()
        page.goto("about:blank")
