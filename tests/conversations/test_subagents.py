"""Each subagent's task, state and last words reach the brief, `read` and `recall`."""

import json

from tests.conversations.recorded import subagent_of
from tests.transcripts import Claude, Codex, Copilot, OpenCode

NAME, TASK = "Find the rounding bug", "Find out why refunds are a cent short."
FINDING = "Line 41 passes float cents to the quantizer."
UNFINISHED = f'Subagent "{NAME}", not finished. Its task: "{TASK}"'


def subagents(project):
    """Return each subagent's lines in the brief."""
    blocks = project.onward("resume").split("\nSubagent")[1:]
    return ["Subagent" + block.partition("\nAgent")[0].partition("\n\n")[0] for block in blocks]


def side(agent, role, text, stop_reason=None, **more):
    return agent.record(role, text, stop_reason, isSidechain=True, **more)


def test_a_killed_one_of_claude_code_is_joined_to_its_file(repo):
    agent = Claude(repo).user("Fix the refunds")
    agent.tool("Agent", {"description": NAME, "prompt": TASK})
    helper = side(side(subagent_of(agent), "user", TASK), "assistant", FINDING)
    side(helper.edit("app/db.py", isSidechain=True), "assistant", "Now to prove it.")
    words = f"  Its last words: {FINDING}\n> Now to prove it."
    assert subagents(repo) == [f"{UNFINISHED}\n  edited app/db.py\n{words}"]
    assert f'Subagent "{NAME}":\n> {FINDING}' in repo.onward("read", agent.id)
    assert "float cents" in repo.onward("recall", "quantizer")
    repo.onward("start", "Fix the refunds", agent=agent)
    repo.onward("checkpoint", "--now", "A subagent is on it", agent=agent)
    assert FINDING in repo.onward("resume")


def test_a_report_comes_once_and_a_failure_is_no_finish(repo):
    agent = Claude(repo).user("Fix the refunds")
    side(side(subagent_of(agent), "user", TASK), "assistant", FINDING, "end_turn")
    agent.tool("Agent", {"description": NAME, "prompt": TASK}, FINDING)
    agent.tool("Agent", {"description": "Check the tax"}, "API Error: 429", failed=True)
    assert subagents(repo) == [
        f'Subagent "{NAME}", finished. Its task: "{TASK}"\n  Its report: {FINDING}',
        'Subagent "Check the tax", stopped before it finished.',
    ]


def test_the_mixed_records_of_an_early_claude_code_are_told_apart(repo):
    agent, roots = Claude(repo).user("Fix the refunds"), {}
    for part in ("tax", "totals"):
        agent.tool("Task", {"description": f"Check the {part}", "prompt": f"Read {part}.py"})
    for part in ("tax", "totals"):
        agent.last = None
        roots[part] = side(agent, "user", f"Read {part}.py").last
    for part, root in roots.items():
        agent.last = root
        side(agent, "assistant", f"The {part} are fine.")
    tax, totals = subagents(repo)
    assert ("tax are fine" in tax, "totals are fine" in totals) == (True, True)


def spawned(repo):
    agent = Codex(repo).user("Fix the refunds")
    arguments = json.dumps({"message": TASK})
    agent.response("function_call", name="spawn_agent", call_id="c1", arguments=arguments)
    helper = Codex(repo, source={"subagent": {"thread_spawn": {"parent_thread_id": agent.id}}})
    output = json.dumps({"agent_id": helper.id, "nickname": "Euler"})
    return agent.response("function_call_output", call_id="c1", output=output), helper


def test_one_of_codex_is_read_without_the_history_that_it_was_forked_with(repo):
    agent, helper = spawned(repo)
    helper.user("Fix the refunds").run("gh pr create", "https://example.com/pull/1")
    helper.response("function_call_output", call_id="c0", output="You are the newly spawned agent.")
    helper.user(TASK).say(FINDING)
    words = f'Its task: "{TASK}"\n  Its last words: {FINDING}'
    assert subagents(repo) == [f'Subagent "Euler", not finished. {words}']
    assert "gh pr create" not in repo.onward("resume")
    notice = json.dumps({"agent_path": helper.id, "status": {"completed": "It is line 41."}})
    agent.message("user", f"<subagent_notification>\n{notice}\n</subagent_notification>")
    assert subagents(repo)[0].endswith(
        f'", finished. Its task: "{TASK}"\n  Its report: It is line 41.'
    )


def test_one_whose_own_transcript_has_ended_leaves_nothing_open(repo):
    agent, helper = spawned(repo)
    helper.user(TASK).finish(FINDING)
    agent.finish("It was line 41.")
    assert "Goal: none open." in repo.onward("resume")


def test_one_of_copilot_is_known_by_its_call(repo):
    agent = Copilot(repo).user("Fix the refunds")
    given = {"description": NAME, "prompt": TASK, "mode": "background"}
    agent.event("tool.execution_start", toolCallId="t1", toolName="task", arguments=given)
    agent.append({"type": "assistant.message", "agentId": "t1", "data": {"content": FINDING}})
    assert subagents(repo) == [f"{UNFINISHED}\n  Its last words: {FINDING}"]
    assert TASK in repo.onward("read", agent.id)
    agent.event("subagent.completed", toolCallId="t1")
    assert subagents(repo)[0].endswith(f"Its report: {FINDING}")


def test_one_of_opencode_has_its_task(repo):
    agent = OpenCode(repo).user("Fix the refunds")
    agent.tool("task", {"description": NAME, "prompt": TASK}, "running")
    assert subagents(repo) == [UNFINISHED]
