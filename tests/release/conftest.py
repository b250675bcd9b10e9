"""Whatever release 560758d offered keeps working, and whatever users stored with it opens."""

import json
import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.release import record

RELEASE = "560758d"
HERE = Path(__file__).parent
collect_ignore = ["f1a5005"]  # nbval must not run the sample notebooks


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The release's own files, from the history."""
    command = ["git", "archive", "--format=zip", "-0", RELEASE, "elmlab", "data", "notebooks"]
    try:
        archive = subprocess.run(command, cwd=HERE.parents[1], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"needs git, and a clone whose history holds {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    ZipFile(BytesIO(archive.stdout)).extractall(folder)
    return folder


@pytest.fixture(scope="session")
def samples(request, tmp_path_factory):
    """A folder of what the release wrote, with the libraries that are installed now.

    Pickles and unfinished results hold only under the library versions that made them. Under
    others, the stored samples prove nothing, so the release's code writes them afresh.
    """
    stored = HERE / "samples"
    if json.loads((stored / "interface.json").read_bytes())["libraries"] == record.libraries():
        return stored
    folder = tmp_path_factory.mktemp("samples")
    variables = os.environ | {"PYTHONPATH": str(request.getfixturevalue("release"))}
    subprocess.run([sys.executable, record.__file__, folder], env=variables, check=True)
    return folder
