import json
import shlex

import pytest

from tests.learning.talks import DAY, aged
from tests.project import BIN
from tests.transcripts import Claude, Codex


@pytest.fixture
def repo(repo):
    repo.environment["PATH"] = f"{BIN}:/usr/bin:/bin"  # none of this machine's own agents
    return repo


@pytest.mark.parametrize(
    ("host", "program", "flags"),
    [
        ("claude-code", "claude", []),
        ("codex", "codex", []),
        ("gemini-cli", "gemini", ["-i"]),
        ("opencode", "opencode", ["--prompt"]),
        ("copilot", "copilot", ["-i"]),
        ("cursor", "agent", []),
    ],
)
def test_continue_starts_the_host_with_the_brief_as_one_argument(repo, home, host, program, flags):
    assert "is not on PATH" in repo.error("continue", "--in", host)
    script = (
        "import json, os, sys; print(json.dumps([sys.argv[1:], list(os.environ)])); sys.exit(3)"
    )
    (home / program).write_text(f'#!/bin/sh\nexec python -c {shlex.quote(script)} "$@"\n')
    (home / program).chmod(0o755)
    goal, env = 'Fix "a" & $(b) for 用户', {"PATH": f"{home}:{repo.environment['PATH']}"}
    previous = Claude(repo).user(goal).run_out()
    output = repo.onward("continue", "--in", host, env=env, agent=previous, status=3)
    (*before, message), variables = json.loads(output)
    assert before == flags
    assert f"\nGoal: {goal}" in message
    assert "CLAUDE_CODE_SESSION_ID" not in variables
    assert repo.json("tasks")["tasks"][0]["goal"] == goal


def test_it_says_that_it_saves_a_task_whose_brief_still_tells_of_the_cut(repo):
    Claude(repo).user("Fix the rounding of refunds").edit("app/db.py").run_out()
    assert "first saved as a task" in repo.call("continue", "--in", "codex", "--dry-run").stderr
    done = hand_over(repo)
    assert "saved this work as the task fix-rounding-refunds" in done.stderr
    assert "Claude Code, cut off by a usage limit" in done.stdout


def hand_over(repo):
    repo.write("../bin/codex", '#!/bin/sh\necho "$@"\n')
    (repo.home / "bin/codex").chmod(0o755)
    path = f"{repo.home}/bin:{repo.environment['PATH']}"
    return repo.run(repo.program, "continue", "--in", "codex", env={"PATH": path})


def test_the_saved_task_keeps_what_the_user_said_last(repo):
    agent = Claude(repo).user("Fix the rounding of refunds").edit("app/db.py").interrupt()
    agent.user("No, use Decimal instead").edit("app/db.py").run_out()
    now = hand_over(repo).stdout.partition("\nNow: ")[2].partition("\n")[0]
    assert 'latest request: "No, use Decimal instead"' in now


def test_unsaved_work_outlasts_any_number_of_agents_that_only_look(repo):
    cut_off = Claude(repo, age=DAY).user("Fix the rounding of refunds").edit("app/db.py")
    aged(cut_off.say("Next I will round the fees.").run_out())
    hand_over(repo)
    for _ in range(5):
        repo.onward("resume", agent=Codex(repo).user("continue"))
    assert "Next I will round the fees." in repo.onward("resume")


def test_it_asks_for_verify_only_if_that_has_something_to_run(task):
    def message():
        return task.onward("continue", "--in", "codex", "--dry-run")

    agent = Claude(task).user("Convert the refunds")
    task.onward("switch", "migrate", agent=agent)
    agent.tool("Bash", {"command": "pytest -q"}, "3 passed in 0.1s")
    assert "3 passed" in message()
    assert "onward verify" not in message()
    task.onward("check", "--keep", "--", "true")
    assert "Run `onward verify`" in message()
