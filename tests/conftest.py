import os

import pytest

from tools import browser


@pytest.fixture(scope="session")
def chromium():
    if not (program := browser.HEADLESS_SHELL or browser.CHROMIUM):
        stop = pytest.fail if os.environ.get("ELMLAB_REQUIRE_BROWSER") else pytest.skip
        stop("the browser tests need `chromium-headless-shell` or `chromium` on PATH")
    with browser.launch(program) as chromium:
        yield chromium


@pytest.fixture
def page(chromium):
    """A window of the smallest size that labs must fit. An error in the painter fails the test."""
    errors = []
    with browser.window(chromium) as page:
        page.on("pageerror", lambda error: errors.append(error.stack or ""))
        yield page
    assert not [stack for stack in errors if "data:" in stack or "blob:" in stack]
