import os

import pytest

from tools import browser


@pytest.fixture
def page():
    """A window of the smallest size that labs must fit. An error in the painter fails the test."""
    if not browser.CHROMIUM:
        stop = pytest.fail if os.environ.get("ELMLAB_REQUIRE_BROWSER") else pytest.skip
        stop("the browser tests need Chromium, and there is no `chromium` on PATH")
    errors = []
    with browser.window() as page:
        page.on("pageerror", lambda error: errors.append(error.stack or ""))
        yield page
    assert not [stack for stack in errors if "data:" in stack or "blob:" in stack]
