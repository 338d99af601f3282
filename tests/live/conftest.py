"""Real hosts from the project's own install, with Onward installed from a wheel."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.live.model import Model
from tests.project import CHECKOUT, Project

TESTS = """\
import unittest
import calc

class Test(unittest.TestCase):
    def test_add(self): self.assertEqual(calc.add(2, 3), 5)
    def test_sub(self): self.assertEqual(calc.sub(3, 2), 1)
"""


@pytest.fixture(scope="session")
def scratch():
    # Codex's sandbox may write under /tmp, and it refuses a home folder there.
    folder = Path(tempfile.mkdtemp(prefix="onward-hosts-", dir="/var/tmp")).resolve()
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def installed(scratch):
    """The bin folder of a new environment that has the built wheel and nothing of the checkout."""
    wheels = CHECKOUT / ".hosts/wheels"
    subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
    pip = [scratch / "venv/bin/pip", "--isolated", "install", "-q", "--no-index"]
    subprocess.run([*pip, *wheels.glob("*.whl")], check=True)
    return scratch / "venv/bin"


@pytest.fixture
def model():
    server = Model()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def calc(scratch, installed):
    """A repository with two failing tests, in a home folder of its own."""
    home = Path(tempfile.mkdtemp(dir=scratch))
    project = Project(home / "my_calc.v2 项目", home, installed)
    (home / "tmp").mkdir()
    path = os.pathsep.join(
        [
            str(installed),
            os.path.dirname(shutil.which("node")),
            "/usr/local/bin",
            "/usr/bin",
            "/bin",
        ]
    )
    project.environment |= {"PATH": path, "SHELL": "/bin/bash", "TMPDIR": str(home / "tmp")}
    (home / ".profile").write_text(f'PATH="{installed}:$PATH"\n')  # Codex runs a login shell
    project.write("calc.py", "def add(a, b):\n    return 0\n\n\ndef sub(a, b):\n    return None\n")
    project.write("test_calc.py", TESTS)
    project.git("init", "-b", "main")
    project.commit("Begin")
    return project
