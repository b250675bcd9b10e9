"""Check that elmlab works with no checkout: from a wheel, an sdist or git, and on a notebook host.

It needs the extra `dev`, for uv, which makes an environment in seconds.
"""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from tools.lessons import NAMES, NOTEBOOKS, notebook_path

CHECKOUT = NOTEBOOKS.parent
LESSON = NAMES[3]
UV = [sys.executable, "-m", "uv"]
HOSTS_OWN = ["ipykernel==6.17.1", "ipywidgets==7.7.1", "notebook==6.5.7"]  # older than we ask for
TABLE = "size;colour;kind\n" + "".join(
    f"{row % 9},5;{'red' if row % 2 else 'green'};{'rare' if row % 9 > 6 else 'common'}\n"
    for row in range(90)
)
# In one process, because starting Python and importing the libraries takes most of the time.
USE_THE_LIBRARY = """
import elmlab, jupyterlab.labapp
from elmlab.cli import main

[elmlab.load_results(name) for name in ("li", "choudhary", "nested")]
for command in [
    "reproduce li --datasets haberman --methods WELM --jobs 1",
    "compare mine.csv --methods WELM AutoELM --jobs 1",
]:
    assert main(command.split()) == 0, command
"""


class Environment:
    def __init__(self, folder: Path) -> None:
        _run(folder.parent, *UV, "venv", "--seed", "--python", sys.executable, folder)
        self.folder = folder
        self.scripts = Path(sysconfig.get_path("scripts", "venv", {"base": folder}))
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))

    def pip(self, *words: object) -> str:
        return _run(self.folder, *UV, "pip", *words, "--python", self.folder)

    def variables(self) -> dict[str, str]:
        """Return the variables under which a server uses this environment alone."""
        kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        path = os.pathsep.join([str(self.scripts), *os.get_exec_path()])
        return kept | {"PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}

    def elmlabs_files(self) -> frozenset[str]:
        """Return the name and hash of each file of the installed package."""
        (record,) = self.packages.glob("elmlab-*.dist-info/RECORD")
        return frozenset(n for n in record.read_text().splitlines() if n.startswith("elmlab/"))


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        _run(folder, *UV, "build", "--sdist", "--wheel", "-o", folder, CHECKOUT)
        (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
        environment = Environment(folder / "environment")
        environment.pip("install", wheel)
        tried: dict[frozenset[str], str] = {}
        for kind, source in dict(wheel=wheel, sdist=sdist, git=f"git+{CHECKOUT.as_uri()}").items():
            environment.pip("install", "--no-deps", "--reinstall", source)
            files = environment.elmlabs_files()
            if files in tried:
                print(f"Installed from {kind}: the same files as from {tried[files]}.", flush=True)
                continue
            _use(environment, folder / kind)
            tried[files] = kind
            print(f"Installed from {kind}: it works.", flush=True)
        _use_on_a_host(environment, wheel, folder / "host")
        print("Set up on a host: a lone lesson runs.")


def _use(environment: Environment, folder: Path) -> None:
    folder.mkdir()
    scripts, workbook = environment.scripts, folder / "my-workbook"
    _run(folder, scripts / "elmlab", "start", "--no-launch")
    assert sorted(path.stem for path in workbook.glob("*.ipynb")) == NAMES
    front_ends = environment.folder / "share" / "jupyter" / "labextensions"
    assert (front_ends / "anywidget").is_dir() and (front_ends / "@jupyter-widgets").is_dir()
    _run(workbook, scripts / "jupyter", "execute", f"{LESSON}.ipynb")
    (folder / "mine.csv").write_text(TABLE)
    printed = _run(folder, scripts / "python", "-c", USE_THE_LIBRARY)
    assert (folder / "results" / "li" / "table-2.csv").exists()
    assert "recall_rare" in printed, printed


def _use_on_a_host(environment: Environment, wheel: Path, folder: Path) -> None:
    """Make the environment like Colab's, and follow the manual there."""
    environment.pip("install", *HOSTS_OWN)
    environment.pip("uninstall", "elmlab", "jupyterlab", "anywidget", "lazy-loader")
    before = set(environment.pip("freeze").splitlines())
    write_lone_lesson(folder, wheel, n_cells=2)  # the second is for a host without anywidget
    _run(folder, environment.scripts / "jupyter", "execute", "lesson.ipynb")
    after = set(environment.pip("freeze").splitlines())
    assert set(HOSTS_OWN) <= before <= after, before - after
    assert not [package for package in after if package.startswith("jupyterlab==")]


def build_wheel(folder: Path) -> Path:
    _run(folder, *UV, "build", "--wheel", "-o", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def write_lone_lesson(folder: Path, wheel: Path, n_cells: int = 1) -> None:
    """Make a folder with the wheel, and with a lesson that starts with the manual's first cells."""
    manual = (CHECKOUT / "docs" / "hosted.md").read_text(encoding="utf-8")
    cells = re.findall(r"^```ipython3\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    lesson = nbformat.read(notebook_path(LESSON), as_version=4)
    lesson.cells.insert(0, nbformat.v4.new_code_cell("\n".join(cells[:n_cells])))
    folder.mkdir()
    nbformat.write(lesson, folder / "lesson.ipynb")
    wheel.rename(folder / wheel.name)


def _run(folder: Path, *words: object) -> str:
    command = [str(word) for word in words]
    # uv compiles nothing, so Python must be free to keep what it compiles.
    unset = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    variables = os.environ | unset | {"JUPYTER_PREFER_ENV_PATH": "1"}
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    main()
