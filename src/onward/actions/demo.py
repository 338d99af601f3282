"""Stage a crashed migration in a throw-away project, and resume it with the real commands."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from onward.base import dates
from onward.errors import OnwardError
from onward.model import Json
from onward.workspace.workspace import Reply, Workspace

MODULES = ("orders", "customers", "invoices", "refunds")
QUERIES = ("by_id", "by_customer", "by_date", "unpaid", "latest", "total")
OLD, NEW = "session.query({})", "session.scalars(select({}))"
PYTHON = os.path.basename(sys.executable)
TESTS = '''\
import unittest

from app.repos import {module}


class Session:
    """Like a 2.0 session, it has no query()."""

    def scalars(self, statement):
        return [statement]


class Test(unittest.TestCase):
'''
TEST = "    def test_{query}(self):\n        self.assertTrue({module}.{query}(Session()))\n\n"


def demo(workspace: Workspace, *, keep: bool = False) -> Reply:
    if not shutil.which("git"):
        raise OnwardError("the demo needs git: install it and try again")
    folder = Path(tempfile.mkdtemp(prefix="onward-demo-")).resolve()
    try:
        stage = _Stage(folder)
        _create_project(stage)
        _work_until_checkpoint(stage)
        _work_and_crash(stage)
        _commit_moved_code(stage)
        del stage.environment["CLAUDE_CODE_SESSION_ID"]  # the next agent is another
        brief = stage.onward("resume")
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
    story = (
        "In a throw-away project, a scripted agent began a migration, saved a checkpoint,\n"
        "worked on, and was killed in the middle of a command. Then a commit moved the code.\n"
        "This is what the next agent gets:\n\n$ onward resume\n"
    )
    if keep:
        ending = f"\nThe project is in {stage.project}."
    else:
        ending = "\n`onward demo --keep` leaves the project to look at."
    return Reply(story + brief + ending, {"brief": brief})


class _Stage:
    """A project with a home folder of its own, and the transcript that a host would write there."""

    def __init__(self, folder: Path) -> None:
        self.project, self.session = folder / "orders-api", str(uuid.uuid4())
        self.project.mkdir()
        slug = "".join(letter if letter.isalnum() else "-" for letter in str(self.project))
        self.transcript = folder / ".claude" / "projects" / slug / f"{self.session}.jsonl"
        self.transcript.parent.mkdir(parents=True)
        inherited = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "TZ")
        self.environment = {name: os.environ[name] for name in inherited if os.environ.get(name)}
        self.environment |= {
            "HOME": str(folder),
            "USERPROFILE": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONUTF8": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            # The package may lie in a user's site folder, which the throw-away home would hide.
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "CLAUDE_CODE_SESSION_ID": self.session,
        }

    def run(self, *argv: str, allowed: int = 0) -> str:
        done = subprocess.run(
            argv,
            cwd=self.project,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode not in (0, allowed):
            raise OnwardError(f"the demo could not run {' '.join(argv)}: {done.stderr}")
        return done.stdout

    def git(self, *arguments: str) -> None:
        self.run("git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid", *arguments)

    def onward(self, *arguments: str, allowed: int = 0) -> str:
        return self.run(sys.executable, "-m", "onward", *arguments, allowed=allowed)

    def write(self, path: str, text: str) -> None:
        (self.project / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project / path).write_text(text, encoding="utf-8")

    def record(self, role: str, block: Json) -> None:
        record = {
            "type": role, "sessionId": self.session, "cwd": str(self.project),
            "timestamp": dates.now(), "message": {"role": role, "content": [block]},
        }  # fmt: skip
        with self.transcript.open("a", encoding="utf-8") as file:
            print(json.dumps(record), file=file)

    def say(self, role: str, text: str) -> None:
        self.record(role, {"type": "text", "text": text})

    def call_tool(self, name: str, arguments: Json) -> str:
        """Record the agent's call of a tool, and return the call's id."""
        id = str(uuid.uuid4())
        self.record("assistant", {"type": "tool_use", "id": id, "name": name, "input": arguments})
        return id

    def convert(self, module: str, converted: int) -> None:
        """Have the agent convert the first so many queries of a module."""
        path = f"app/repos/{module}.py"
        id = self.call_tool("Edit", {"file_path": path})
        self.write(path, _source(module, converted))
        self.record("user", {"type": "tool_result", "tool_use_id": id, "content": "Updated."})


def _source(module: str, converted: int) -> str:
    functions = []
    for index, query in enumerate(QUERIES):
        call = NEW if index < converted else OLD
        functions.append(f"def {query}(session):\n    return {call.format(repr(module))}\n")
    return "from app.db import select\n\n\n" + "\n\n".join(functions)


def _create_project(stage: _Stage) -> None:
    stage.write("app/db.py", "def select(table):\n    return table\n")
    for module in MODULES:
        stage.write(f"app/repos/{module}.py", _source(module, 0))
        cases = "".join(TEST.format(module=module, query=query) for query in QUERIES)
        stage.write(f"test_{module}.py", TESTS.format(module=module) + cases)
    stage.git("init")
    stage.git("checkout", "-b", "sqlalchemy-2")
    stage.git("add", ".")
    stage.git("commit", "-m", "Add the orders API")
    stage.write("todo.txt", "Ask about the release date.\n")


def _work_until_checkpoint(stage: _Stage) -> None:
    stage.say("user", "Move the orders API to SQLAlchemy 2.0. Keep the sync engine.")
    goal, total = "Move the orders API to SQLAlchemy 2.0", len(MODULES) * len(QUERIES)
    stage.onward("start", goal, "--name", "sqlalchemy-2", "--done-when", f"all {total} tests pass")
    rule, shim = "Keep the sync engine", "The sqlalchemy.future shim"
    notes = [
        {"kind": "rule", "text": rule, "why": "async is a separate PR", "quote": rule},
        {"kind": "dead-end", "text": shim, "why": "conflicts with the 2.0 Session"},
        *({"kind": "step", "text": f"Convert the {module} queries"} for module in MODULES),
    ]
    plan = stage.project.parent / "plan.json"
    plan.write_text(json.dumps({"notes": notes}), encoding="utf-8")
    ids = json.loads(stage.onward("checkpoint", "--input", str(plan), "--json"))["notes"]
    for module in MODULES[:2]:
        stage.convert(module, len(QUERIES))
    stage.onward("resolve", *ids[2:4])
    stage.git("commit", "-am", "Convert orders and customers")
    stage.convert("invoices", 3)
    stage.environment["PATH"] = os.pathsep.join(
        [os.path.dirname(sys.executable), os.environ.get("PATH", "")]
    )
    stage.onward("check", "--", PYTHON, "-m", "unittest", allowed=1)
    lines = _source("invoices", 3).splitlines()
    first = next(number for number, line in enumerate(lines) if "session.query" in line)
    action = f"Convert session.query() in app/repos/invoices.py:{first}-{len(lines)}"
    stage.onward("checkpoint", "--now", "The invoices queries are half converted", "--next", action)


def _work_and_crash(stage: _Stage) -> None:
    stage.say("user", "Do refunds first, and leave the legacy table names alone.")
    stage.convert("refunds", 5)
    stage.say("assistant", "refunds.py is converted except for total().")
    stage.call_tool("Bash", {"command": f"{PYTHON} -m unittest"})


def _commit_moved_code(stage: _Stage) -> None:
    header = '"""Queries on invoices."""\n\nimport logging\n\n'
    path = "app/repos/invoices.py"
    stage.write(path, header + _source("invoices", 3))
    stage.git("commit", "-m", "Add logging to invoices", path)
