"""Ctrl-C, sent as a terminal sends it: to the command and to every process that it started."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")]

FILE = Path(__file__).parents[2] / "data" / "keel" / "ecoli3.dat"


@pytest.mark.parametrize("n_imports", [1, 2], ids=["as it starts", "as its workers start"])
def test_ctrl_c_gets_one_line_and_no_traceback(n_imports):
    """Python reports each import, which shows when a process has begun to load NumPy."""
    command = subprocess.Popen(
        [sys.executable, "-m", "elmlab.cli", "compare", FILE, "--jobs", "2"],
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with command:
        for _ in range(n_imports):
            next(line for line in command.stderr if line.endswith(" numpy.version\n"))
        os.killpg(command.pid, signal.SIGINT)
        rest = command.stderr.read()
    assert (command.returncode, rest.count("elmlab compare: stopped.")) == (130, 1)
    assert "Traceback" not in rest and "Warning" not in rest
