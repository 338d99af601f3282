"""What was done outside the repository, from each host's transcript."""

import pytest

from tests.brief.in_process import recovered
from tests.transcripts import FORMATS, Claude, Copilot, Gemini, OpenCode
from tests.whole_transcripts import WHOLE

PULL = "https://github.com/acme/shop/pull/42"


def outside(brief):
    section = brief.partition("## Done outside the repository\n")[2].partition("\n##")[0]
    return [line.rpartition(" (")[0] for line in section.splitlines()]


@pytest.mark.parametrize("host", [*FORMATS, Gemini, Copilot, OpenCode, *WHOLE])
def test_each_is_done_failed_or_unknown(repo, host):
    agent = host(repo).user("Ship the refunds").run("git push", "error: failed to push", code=1)
    agent.run(f"gh pr create --fill --body '{'Long. ' * 500}'", PULL).begin("make deploy")
    push, pull, deploy = outside(repo.onward("resume"))
    assert push == "- `git push`: FAILED, error: failed to push"
    assert pull.endswith(f"…`: done, {PULL}")
    assert deploy == "- `make deploy`: outcome unknown"


def test_a_result_that_comes_after_a_reading_is_taken_in(repo):
    agent = Claude(repo).user("Ship it")
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "gh pr create"}}
    agent.record("assistant", [call], "tool_use")
    assert outside(repo.onward("resume")) == ["- `gh pr create`: outcome unknown"]
    agent.record("user", [{"type": "tool_result", "tool_use_id": "t1", "content": PULL}])
    assert outside(repo.onward("resume")) == [f"- `gh pr create`: done, {PULL}"]
    assert f"done, {PULL}" in repo.onward("read", agent.id)


def test_a_server_s_tool_counts_too_and_a_secret_is_left_out(repo):
    token = "ghp_" + "a1B2c3D4e5" * 4
    agent = Claude(repo).user("Ship it").run(f"git push https://me:{token}@example.com/shop")
    given = {"owner": "acme", "title": "Refunds"}
    agent.tool("mcp__github__create_pull_request", given, f'{{"html_url": "{PULL}"}}')
    agent.tool("mcp__github__get_pull_request", given, PULL)
    brief = repo.onward("resume")
    assert outside(brief)[1:] == [f"- `mcp__github__create_pull_request Refunds`: done, {PULL}"]
    assert token not in brief


def test_a_pull_request_outlasts_many_pushes_and_comments():
    later = "".join(f"run git push\nrun gh pr comment 42 -b c{n}\n" for n in range(40))
    lines = outside(recovered(f"user: Ship it\nrun gh pr create -> {PULL}\n{later}", 1_500))
    assert lines[0] == f"- `gh pr create`: done, {PULL}"
    assert lines.count("- `git push`: done") == 1


def test_of_the_user_s_own_commands_only_such_a_one_counts(task):
    agent = Claude(task).user("Ship it")
    task.onward("checkpoint", "--next", "Open the pull request", agent=agent)
    agent.finish("Open it yourself.").user("<bash-input>cat diary.txt</bash-input>")
    agent.user("<bash-input>gh pr create --fill</bash-input>")
    agent.user(f"<bash-stdout>{PULL}</bash-stdout><bash-stderr></bash-stderr>")
    assert "diary" not in task.onward("resume")
    now, action = task.onward("status").splitlines()[1:3]
    assert f"`gh pr create --fill`: done, {PULL}" in now
    assert action.endswith("Work went on after this was written.")
