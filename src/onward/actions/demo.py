"""Stage a change of agent in a throw-away project, and show it with the real commands."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from onward.base import dates
from onward.errors import OnwardError
from onward.model import Json
from onward.workspace.workspace import Reply, Workspace

WISH = "From now on, add a changelog line with each commit."
REQUEST = "Add partial refunds. Do not change the public API."
REFUNDS = "def refund(cents, share):\n    return cents * share\n"
TESTS = """\
import unittest

from refunds import refund


class Refunds(unittest.TestCase):
    def test_half(self):
        self.assertEqual(refund(1000, 0.5), 500)

    def test_rounding(self):
        self.assertEqual(refund(1000, 1 / 3), 333)
"""
STORY = """\
This is a throw-away project. The agents are scripted, and Onward's output is real.

# 1. Yesterday you told Claude Code: "{wish}"
It saved that with `onward learn`:

{learnt}
# 2. Today Claude Code ran out of quota in the middle of other work
It saved nothing. So you open Codex, and Onward's hook tells it this, unasked:

{opening}

# 3. You say "carry on", and Codex runs `onward resume`

{brief}
To have this in your own agents, run `onward init --user`.
"""


def demo(workspace: Workspace, *, keep: bool = False) -> Reply:
    if not shutil.which("git"):
        raise OnwardError("the demo needs git: install it and try again")
    home = Path(tempfile.mkdtemp(prefix="onward-demo-")).resolve()
    try:
        stage = _Stage(home)
        learnt = _say_a_wish(stage)
        _work_until_the_limit(stage)
        opening, brief = _start_codex(stage), stage.onward("resume")
    finally:
        if not keep:
            shutil.rmtree(home, ignore_errors=True)
    text = STORY.format(wish=WISH, learnt=learnt, opening=opening, brief=brief)
    if keep:
        place = f"HOME={shlex.quote(str(home))} onward -C {shlex.quote(str(stage.project))}"
        text += f"The project has a home folder of its own. Try: {place} recall changelog"
    else:
        text += "`onward demo --keep` leaves the project, to try other commands in."
    return Reply(text, {"brief": brief})


class _Stage:
    """A repository with a home folder of its own."""

    def __init__(self, home: Path) -> None:
        self.home, self.project = home, home / "shop"
        inherited = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "TZ")
        self.environment = {name: os.environ[name] for name in inherited if os.environ.get(name)}
        self.environment |= {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONUTF8": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            # The package may lie in a user's site folder, which the throw-away home would hide.
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        }
        self.project.mkdir()
        (self.project / "test_refunds.py").write_text(TESTS, encoding="utf-8")
        git = "git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid"
        for step in ("init", "checkout -b refunds", "add .", "commit -m Begin"):
            self.run(*git, *step.split())

    def run(self, *argv: str, given: str = "", status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            argv,
            cwd=self.project,
            env=self.environment,
            input=given,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode != status:
            raise OnwardError(f"the demo could not run {' '.join(argv)}: {done.stderr}")
        return done

    def onward(self, *arguments: str, given: str = "") -> str:
        return self.run(sys.executable, "-m", "onward", *arguments, given=given).stdout


class _ClaudeCode:
    """Writes the transcript that Claude Code would have written `age` seconds ago."""

    def __init__(self, stage: _Stage, age: float) -> None:
        self._id, self._folder, self._age = str(uuid.uuid4()), str(stage.project), age
        slug = "".join(letter if letter.isalnum() else "-" for letter in self._folder)
        self._path = stage.home / ".claude" / "projects" / slug / f"{self._id}.jsonl"
        self._path.parent.mkdir(parents=True, exist_ok=True)

    def record(
        self, role: str, block: Json, stop_reason: str | None = None, **more: object
    ) -> None:
        record = {"type": role, "sessionId": self._id, "cwd": self._folder, **more}
        record["timestamp"] = dates.stamp(time.time() - self._age)
        record["message"] = {"role": role, "content": [block], "stop_reason": stop_reason}
        with self._path.open("a", encoding="utf-8") as file:
            print(json.dumps(record), file=file)

    def say(self, role: str, text: str, stop_reason: str | None = None, **more: object) -> None:
        self.record(role, {"type": "text", "text": text}, stop_reason, **more)

    def use_tool(self, name: str, arguments: Json, result: str, *, failed: bool = False) -> None:
        id = str(uuid.uuid4())
        self.record("assistant", {"type": "tool_use", "id": id, "name": name, "input": arguments})
        answer = {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": failed}
        self.record("user", answer)


def _say_a_wish(stage: _Stage) -> str:
    claude = _ClaudeCode(stage, age=dates.DAY)
    claude.say("user", WISH)
    claude.say("assistant", "I will, and I have saved it.", "end_turn")
    stage.onward("learn")
    rule = {"kind": "rule", "text": "Add a changelog line with each commit", "quote": WISH}
    return stage.onward("learn", "--note", json.dumps(rule)).splitlines()[0] + "\n"


def _work_until_the_limit(stage: _Stage) -> None:
    claude = _ClaudeCode(stage, age=0)
    claude.say("user", REQUEST)
    (stage.project / "refunds.py").write_text(REFUNDS, encoding="utf-8")
    claude.use_tool("Write", {"file_path": "refunds.py"}, "Created.")
    output = stage.run(sys.executable, "-m", "unittest", status=1).stderr
    claude.use_tool(
        "Bash", {"command": "python -m unittest"}, f"Exit code 1\n{output}", failed=True
    )
    claude.say("assistant", "Half refunds work. Next I will round to whole cents.")
    claude.say("assistant", "API Error: 429", isApiErrorMessage=True, error="rate_limit")


def _start_codex(stage: _Stage) -> str:
    """Call the hook as Codex does, and return what it has the model told."""
    payload = {
        "hook_event_name": "SessionStart",
        "source": "startup",
        "session_id": str(uuid.uuid4()),
        "cwd": str(stage.project),
    }
    reply = stage.onward("hook", "codex", given=json.dumps(payload))
    if not reply.strip():
        raise OnwardError("the demo's hook said nothing: add --keep, and run `onward doctor` there")
    return str(json.loads(reply)["hookSpecificOutput"]["additionalContext"])
