"""A real project on disk, driven through the installed command. The benchmarks use it too."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import forker

BIN = Path(sys.executable).parent
ONWARD = str(BIN / "onward")
CHECKOUT = Path(__file__).resolve().parents[1]
# Public transcripts that may not be redistributed with the source; tests skip without them.
SHARED = Path(os.environ.get("ONWARD_TEST_DATA", CHECKOUT.parent / "shared"))


def clean_environment(home):
    identity = {
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
    }
    path = os.pathsep.join([str(BIN), os.environ["PATH"]])
    return {
        "HOME": str(home),
        "PATH": path,
        "LANG": "C.UTF-8",
        "TMPDIR": tempfile.gettempdir(),
        "TZ": "UTC",
        "ONWARD_SEMANTIC": "off",
        **identity,
    }


def blocks(page, language):
    """The code blocks of a Markdown page of the checkout."""
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def numbered(name, lines=120):
    return "".join(f"{name}_{number} = {number}\n" for number in range(1, lines + 1))


def pytest_like(passed, failed=0, name="test_case"):
    """A command whose output is that of a pytest run."""
    lines = [f"FAILED tests/test_invoices.py::{name}_{n} - assert 0" for n in range(failed)]
    lines.append(f"{f'{failed} failed, ' if failed else ''}{passed} passed in 0.10s")
    return "".join(f"echo '{line}'\n" for line in lines) + f"exit {int(bool(failed))}\n"


class Project:
    def __init__(self, root, home, bin=BIN):
        self.root, self.home, self.program = Path(root), Path(home), bin / "onward"
        self.root.mkdir(parents=True, exist_ok=True)
        self.environment = clean_environment(home)

    def init(self):
        self.git("init")
        self.git("symbolic-ref", "HEAD", "refs/heads/main")  # `init -b` takes git 2.28
        for name in ("db", "repos/invoices", "repos/orders", "repos/refunds"):
            self.write(f"app/{name}.py", numbered(name.rpartition("/")[2]))
        self.write("README.md", "# Orders\n")
        self.commit("Begin")

    def run(self, *argv, cwd="", status=0, env=(), stdin="", forked=False):
        argv, cwd, env = list(map(str, argv)), self.root / cwd, self.environment | dict(env)
        if argv[0] == ONWARD and forked and not any(name.startswith("PYTHON") for name in env):
            done = forker.run(argv, cwd, env, stdin)
        else:
            streams = {"input": stdin, "capture_output": True, "encoding": "utf-8"}
            done = subprocess.run(argv, cwd=cwd, env=env, check=False, timeout=100, **streams)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def call(self, *arguments, agent=None, env=(), **options):
        """Run onward, in the shell of the conversation `agent` if one is given."""
        env = dict(env) | (agent.variables if agent else {})
        done = self.run(self.program, *arguments, env=env, forked=True, **options)
        assert "Traceback" not in done.stderr or arguments[0] == "check", done.stderr
        return done

    def onward(self, *arguments, **options):
        return self.call(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self.onward(*arguments, "--json", **options))

    def error(self, *arguments, status=1, **options):
        """The one line that a failing command leaves on stderr."""
        (line,) = self.call(*arguments, status=status, **options).stderr.splitlines()
        return line

    def note(self, *arguments, **options):
        return self.json("note", *arguments, **options)["id"]

    def notes(self, notes, **options):
        data = json.dumps({"notes": notes})
        return self.json("checkpoint", "--input", "-", stdin=data, **options)["notes"]

    def texts(self, *arguments, **options):
        return [entry["text"] for entry in self.json("show", *arguments, **options)["entries"]]

    def git(self, *arguments):
        return self.run("git", *arguments).stdout

    def needs_git(self, version, what_for):
        found = re.search(r"(\d+)\.(\d+)", self.git("version")).groups()
        if tuple(map(int, found)) < tuple(map(int, version.split("."))):
            import pytest  # which the benchmarks do without

            pytest.skip(f"it takes git {version} {what_for}")

    def commit(self, message, *paths):
        self.git("add", *(paths or ["-A"]))
        self.git("commit", "-m", message)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode())

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text
        self.write(path, text.replace(old, new))

    def stored(self):
        """Every byte under .onward, by path."""
        files = (path for path in (self.root / ".onward").rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}
