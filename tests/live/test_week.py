"""A developer's week, with the agent killed at every stage. Each brief must be true."""

import pytest

from tests.live.agents import ClaudeCode, Codex
from tests.live.model import Turn
from tests.project import Project

pytestmark = [pytest.mark.host, pytest.mark.parametrize("host", [ClaudeCode, Codex])]

TEST = "onward check -- python3 -B -m unittest"


def test_a_week(calc, model, host):
    agent = host(calc, model)
    agent.install("--user")
    calc.git("clone", "--bare", ".", calc.home / "remote")
    calc.git("remote", "add", "origin", calc.home / "remote")
    calc.git("fetch")
    calc.git("switch", "-c", "calc")

    def stage(prompt, *steps):
        """Git is the user's to run, since Codex's sandbox keeps the agent from it."""
        script = (agent.run(step) if isinstance(step, str) else step for step in steps)
        agent.kill_during(prompt, *script)
        (calc.root / "running").unlink()
        brief = calc.onward("resume")
        lines = dict(line.split(": ", 1) for line in brief.splitlines()[1:6])
        return lines | {"all": brief}

    brief = stage(
        "Implement the calculator. Never edit the tests.",
        "onward start 'Implement add and sub' --name calc --done-when 'both tests pass'",
        TEST,
        "onward note rule 'Leave the tests alone' --quote 'Never edit the tests'",
        "onward note step 'Implement calc.py::add'",
        "onward note step 'Implement calc.py::sub'",
        "onward note step 'Support complex numbers'",
    )
    assert brief["Goal"] == "Implement add and sub. Done when both tests pass."
    assert "0 of 3 steps done. 1 rule applies." in brief["Now"]
    assert brief["Check"].endswith("The failures were known from the start. Current.")

    brief = stage(
        "Go on with add",
        "onward note dead-end 'Using eval in calc.py::add' --why 'it runs any text'",
        *agent.edit("calc.py", "    return 0", "    return a + b"),
        TEST,
        "onward checkpoint --done 'Implement add' --next 'Implement calc.py::sub'",
    )
    assert any("A dead end bears on this" in request for request in model.requests)
    assert "1 of 3 steps done" in brief["Now"]
    assert "1 passed, 1 failed" in brief["Check"]
    assert "Using eval" in brief["all"]

    brief = stage(
        "Drop the complex numbers, this is for integers only",
        "onward resolve 'Support complex numbers' --cancel",
        "onward checkpoint --goal 'Add and subtract integers' --out-of-scope 'complex numbers'",
    )
    assert brief["Goal"].startswith("Add and subtract integers. Done when both tests pass. Not in")
    assert "1 of 2 steps done" in brief["Now"]

    calc.git("stash")
    calc.git("switch", "-c", "hotfix", "main")
    brief = stage(
        "Urgent: add must raise an error until it is written",
        "onward start 'Make add raise' --name hotfix",
        *agent.edit("calc.py", "    return 0", "    raise NotImplementedError"),
        TEST,
    )
    assert (brief["Goal"], brief["Tree"]) == (
        "Make add raise.",
        "on hotfix. Uncommitted: calc.py (this task).",
    )
    calc.commit("Raise in add")
    calc.onward("finish")
    calc.git("push", "origin", "hotfix:main")
    calc.git("switch", "calc")
    brief = stage("Where were we?")
    assert brief["Goal"].startswith("Add and subtract integers")
    assert "1 passed, 1 failed" in brief["Check"]
    assert "is stashed, in stash@{0}" in brief["Tree"]

    calc.git("stash", "pop")
    brief = stage(
        "Move sub into a module of its own",
        "tail -2 calc.py > minus.py && sed -i '3,$d' calc.py",
        "echo 'from minus import sub' >> calc.py",
    )
    assert "minus.py::sub (moved from calc.py::sub)" in brief["Next"]
    assert "stash" not in brief["Tree"]

    calc.commit("Implement add, and move sub")
    calc.run("git", "rebase", "origin/main", status=1)
    brief = stage("The rebase has stopped, have a look")
    assert brief["Next"].startswith("First finish or abort the rebase.")
    assert brief["Tree"].startswith("on calc. A rebase is under way. In conflict: calc.py.")

    calc.git("checkout", "--theirs", "calc.py")
    calc.git("add", "calc.py")
    calc.git("-c", "core.editor=true", "rebase", "--continue")
    brief = stage(
        "Finish sub, then I hand this over",
        *agent.edit("minus.py", "    return None", "    return a - b"),
        TEST,
        "onward checkpoint --done 'Implement sub' --now 'Both work' --next 'Open a pull request'",
    )
    assert brief["Next"] == "Open a pull request."
    assert brief["Check"].endswith("gave 2 passed. Current.")
    assert "1 commit on calc not pushed; uncommitted work on minus.py" in calc.onward("sync")
    calc.commit("Implement sub")
    calc.git("push", "origin", "calc")
    calc.git("clone", "--branch", "calc", calc.home / "remote", calc.home / "colleague")
    colleague = Project(calc.home / "colleague", calc.home, calc.program.parent)
    assert "calc, new task: Add and subtract integers" in colleague.onward("sync")
    assert "Next: Open a pull request." in colleague.onward("status")

    summary = calc.onward("summary")
    assert "0 passed, 2 failed at the start, and 2 passed now" in summary
    assert "Using eval" in summary
    assert "Raise in add" not in summary
    (rule,) = calc.json("finish")["ended"]
    calc.onward("finish", "--keep", rule["id"])
    assert "Leave the tests alone" in agent.ask("What does calc.py do?", Turn("Arithmetic."))
    brief = stage("Add multiplication", "onward start 'Implement mul'")
    assert brief["Goal"] == "Implement mul."
    assert brief["Check"] == "`python3 -B -m unittest` has not run for this task yet."
    assert "Leave the tests alone" in brief["all"]
