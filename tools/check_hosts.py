"""Try a lab in other browsers and on other servers: open a lesson, drag a slider and add a row.

docs/contributing.md lists the programs that this needs. Every server listens on 127.0.0.1 only.
A screenshot of each result is saved in build/hosts.
"""

import argparse
import secrets
import shutil
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from tools.browser import LAB_CALL, OFFLINE, PATIENCE, run_server, serve
from tools.check_install import CHECKOUT, LESSON, Environment, build_wheel, write_lone_lesson

Server = Callable[[Path, WebDriver], AbstractContextManager[object]]

NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
LOCAL = ["--ip=127.0.0.1", "--no-browser", "--allow-root"]
LAB_OPTIONS = ["--LabApp.expose_app_in_browser=True", *OFFLINE]


def firefox() -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox") or ""
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


def webkit() -> WebDriver:
    service = webdriver.WebKitGTKService(_program("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@contextmanager
def elmlab_start(folder: Path, browser: WebDriver) -> Iterator[None]:
    with serve(folder) as address:
        server, token = address.partition("/lab")[0], address.partition("?")[2]
        browser.get(f"{server}/lab/tree/{LESSON}.ipynb?{token}")
        yield


@contextmanager
def notebook_7(folder: Path, browser: WebDriver) -> Iterator[None]:
    host = _host(folder, "notebook>=7,<8", "ipywidgets", "anywidget")
    command = [host.scripts / "jupyter-notebook", *LOCAL, f"--port={_free_port()}"]
    command.append("--JupyterNotebookApp.expose_app_in_browser=True")
    with run_server(command, folder / "home", host.variables()) as address:
        browser.get(address.replace("/tree?", "/notebooks/lesson.ipynb?"))
        yield


@contextmanager
def ipywidgets_7(folder: Path, browser: WebDriver) -> Iterator[None]:
    """JupyterLab 3 is the last that has a front end for ipywidgets 7."""
    host = _host(folder, "jupyterlab<4", "ipywidgets==7.7.1", "jupyterlab-widgets<2", "anywidget")
    command = [host.scripts / "jupyter-lab", *LOCAL, f"--port={_free_port()}"]
    command += [option for option in LAB_OPTIONS if "extension_manager" not in option]  # new in 4
    with run_server(command, folder / "home", host.variables()) as address:
        browser.get(address.replace("/lab?", "/lab/tree/lesson.ipynb?"))
        yield


@contextmanager
def jupyterhub(folder: Path, browser: WebDriver) -> Iterator[None]:
    """This hub has no anywidget until the set-up cell installs it, so the first run has stills."""
    host, password = _host(folder, "jupyterhub", "jupyterlab", "ipywidgets"), secrets.token_hex()
    address = f"http://127.0.0.1:{_free_port()}"
    settings = {
        "JupyterHub.bind_url": address,
        "JupyterHub.hub_bind_url": f"http://127.0.0.1:{_free_port()}",
        "ConfigurableHTTPProxy.api_url": f"http://127.0.0.1:{_free_port()}",
        "ConfigurableHTTPProxy.command": [_program("configurable-http-proxy")],
        "JupyterHub.authenticator_class": "dummy",
        "DummyAuthenticator.password": password,
        "Authenticator.allowed_users": {"learner"},
        "JupyterHub.spawner_class": "simple",
        "SimpleLocalProcessSpawner.home_dir_template": str(folder / "home"),
        "Spawner.args": ["--allow-root", *LAB_OPTIONS],
        "Spawner.env_keep": list(host.variables()),  # pip's settings among them
        "Spawner.http_timeout": PATIENCE,
    }
    config = folder / "jupyterhub_config.py"
    config.write_text("".join(f"c.{name} = {value!r}\n" for name, value in settings.items()))
    command = [host.scripts / "jupyterhub", "-f", config]
    with run_server(command, folder, host.variables(), ready="JupyterHub is now running"):
        browser.get(f"{address}/hub/login?next=/hub/user-redirect/lab/tree/lesson.ipynb")
        browser.find_element(By.NAME, "username").send_keys("learner")
        browser.find_element(By.NAME, "password").send_keys(password, webdriver.Keys.ENTER)
        lab = _run_to_first_lab(browser)
        _wait(browser, lambda: "The live picture has not loaded" in lab.text)
        assert _shown(lab, "img"), "the still is missing"
        _command(browser, "docmanager:save")  # as that message advises
        _wait(browser, lambda: not browser.execute_script(f"return {NOTEBOOK}.context.model.dirty"))
        browser.refresh()
        yield


CHECKS: dict[str, tuple[Callable[[], WebDriver], Server]] = {
    "firefox": (firefox, elmlab_start),
    "webkit": (webkit, elmlab_start),
    "notebook7": (firefox, notebook_7),
    "jupyterhub": (firefox, jupyterhub),
    "ipywidgets7": (firefox, ipywidgets_7),
}


def use_the_first_lab(browser: WebDriver) -> None:
    lab, wait = _run_to_first_lab(browser), partial(_wait, browser)
    panel = wait(lambda: _shown(lab, ".elmlab-editable"))
    wait(lambda: not _shown(lab, "img"))
    browser.execute_script("arguments[0].scrollIntoView()", lab)

    def picture() -> str:
        return browser.execute_script("return arguments[0].toDataURL()", panel)

    before, handle = picture(), _shown(lab, ".noUi-handle, .ui-slider-handle")
    mouse = partial(webdriver.ActionChains, browser)
    mouse().click_and_hold(handle).move_by_offset(-10, 0).move_by_offset(-15, 0).perform()
    wait(lambda: picture() != before)  # with the button still down
    mouse().release().perform()

    tip = lab.find_element(By.CLASS_NAME, "elmlab-tip")

    def point_at_a_corner() -> str:
        """Point each time, because WebKit's driver loses its pointer when the page changes."""
        mouse().move_to_element_with_offset(panel, -151, 160).move_by_offset(1, 0).perform()
        return tip.text

    wait(lambda: (text := point_at_a_corner()).startswith("(") and "row" not in text)
    mouse().click().perform()
    wait(lambda: "class: minority" in point_at_a_corner())  # only the kernel can say that


def _run_to_first_lab(browser: WebDriver) -> WebElement:
    is_idle = f"return {NOTEBOOK}?.sessionContext?.session?.kernel?.status === 'idle'"
    _wait(browser, lambda: browser.execute_script(is_idle))
    _command(browser, "notebook:run-all-cells")
    cells = f"{NOTEBOOK}.content.widgets"
    sources = browser.execute_script(f"return {cells}.map(cell => cell.model.toJSON().source)")
    first = next(position for position, source in enumerate(sources) if LAB_CALL.search(source))
    find = f"""const notebook = {NOTEBOOK}.content, cell = notebook.widgets[{first}];
        notebook.activeCellIndex = {first};
        notebook.scrollToCell(cell);
        return cell.node.isConnected && cell.node.querySelector(".elmlab-lab");"""
    return _wait(browser, lambda: browser.execute_script(find))


def _command(browser: WebDriver, name: str) -> None:
    browser.set_script_timeout(10 * PATIENCE)  # the set-up cell installs packages
    browser.execute_async_script(f"jupyterapp.commands.execute('{name}').then(arguments[0])")


def _wait(browser: WebDriver, condition: Callable[[], Any]) -> Any:
    return WebDriverWait(browser, PATIENCE).until(lambda _: condition())


def _shown(parent: WebElement, selector: str) -> Any:
    found = parent.find_elements(By.CSS_SELECTOR, selector)
    return next((element for element in found if element.is_displayed()), None)


def _host(folder: Path, *packages: str) -> Environment:
    """Make a server's environment, and a home that holds what docs/hosted.md says to upload."""
    host = Environment(folder / "environment")
    host.pip("install", *packages)
    write_lone_lesson(folder / "home", build_wheel(folder))
    return host


def _program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on the PATH. See docs/contributing.md.")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.check_hosts", description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"any of {', '.join(CHECKS)} (default: all)")
    names = parser.parse_args().checks or list(CHECKS)
    if unknown := set(names) - set(CHECKS):
        parser.error(f"there is no check named {', '.join(unknown)}")
    (pictures := CHECKOUT / "build" / "hosts").mkdir(parents=True, exist_ok=True)
    for name in names:
        open_browser, server = CHECKS[name]
        with TemporaryDirectory() as folder, open_browser() as browser:
            browser.set_window_size(1280, 900)
            with server(Path(folder), browser):
                try:
                    use_the_first_lab(browser)
                finally:
                    browser.save_screenshot(str(pictures / f"{name}.png"))
            about = f"{browser.name} {browser.capabilities['browserVersion']}"
            print(f"{name}: the lab follows a drag and takes a new row, in {about}.", flush=True)


if __name__ == "__main__":
    main()
