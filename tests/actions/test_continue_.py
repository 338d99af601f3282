import json
import shlex

import pytest

from tests.project import BIN
from tests.transcripts import Claude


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
    repo.write("../bin/codex", '#!/bin/sh\necho "$@"\n')
    (repo.home / "bin/codex").chmod(0o755)
    path = f"{repo.home}/bin:{repo.environment['PATH']}"
    done = repo.run(repo.program, "continue", "--in", "codex", env={"PATH": path})
    assert "saved this work as the task fix-rounding-refunds" in done.stderr
    assert "Claude Code, cut off by a usage limit" in done.stdout
