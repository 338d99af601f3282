"""From each host's records to turns: whose words they are, and what was taken back."""

import json
import re

import pytest

from tests.conversations.recorded import go_on_in_a_new_file
from tests.transcripts import (
    Claude,
    Codex,
    CodexCalls,
    CodexScripts,
    Copilot,
    Cursor,
    Gemini,
    OpenCode,
)
from tests.whole_transcripts import WHOLE, Antigravity, Pi, VsCode

CODEXES = [Codex, CodexScripts, CodexCalls]


def requests(project):
    return project.json("resume")["recovered"]["requests"]


@pytest.mark.parametrize("host", [Claude, *CODEXES, Gemini, Copilot, OpenCode, *WHOLE])
@pytest.mark.parametrize("was_read", [False, True])
def test_what_was_taken_back_is_gone_with_its_plan_and_its_claims(folder, host, was_read):
    agent = host(folder).user("Speed up the search page").edit("search.py").finish("Batched.")
    agent.user("Always cache in Redis").say("Dead end: Redis will not start")
    if host is not Copilot:  # whose list lies outside the transcript
        agent.plan({"Add a Redis client": "in_progress"})
    agent.run("pytest redis", "9 passed in 1.0s").finish("Redis is in.")
    agent.user("Tune Redis").finish("Redis is tuned.")
    assert not was_read or "Redis" in folder.onward("resume")
    agent.rewind(2)
    if host is not OpenCode:
        agent.user("Write the changelog")
    report = folder.json("resume")
    assert "redis" not in json.dumps(report).lower()
    assert report["recovered"]["requests"][0] == "Speed up the search page"


@pytest.mark.parametrize("host", [Claude, Codex, Gemini, VsCode, Antigravity, Pi])
def test_a_turn_keeps_its_number_when_an_earlier_one_is_taken_back(folder, host):
    agent = host(folder).user("Fix the export").edit("a.py").finish("Fixed.")
    agent.user("Drop the table").finish("Dropped.").rewind(1)
    agent.user("Rename the column").edit("b.py").finish("Renamed.").user("Write the changelog")
    assert re.findall(r"(?m)^User \(.*:(\d)\)", folder.onward("resume")) == ["1", "3", "4"]


def test_a_rule_that_was_captured_and_then_taken_back_no_longer_binds(task):
    agent = Claude(task).user("Convert orders").finish("Converted.").user("You may drop the table")
    agent.user("Never use an ORM").finish("Understood.")
    task.note("permission", "Drop it", "--quote", "you may drop the table", agent=agent)
    task.onward("checkpoint", agent=agent)
    agent.rewind(2).user("Convert invoices")
    brief = task.onward("resume")
    assert "ORM" not in brief
    assert "quote not found" in brief


def test_claude_s_first_prompt_can_be_edited(folder):
    agent = Claude(folder).user("Delete the logs").finish("Deleted.").rewind(1)
    assert requests(agent.user("Archive the logs").project) == ["Archive the logs"]


def test_claude_may_show_a_rewind_only_by_counting_from_one_again(folder):
    first = {"turnPosition": {"turnIndex": 1}}
    agent = Claude(folder).user("Delete the logs", **first).finish("Deleted.")
    agent.chain("system", subtype="informational").user("Archive the logs", **first)
    assert requests(folder) == ["Archive the logs"]


def test_other_forks_of_claude_s_chain_are_no_rewinds(folder):
    agent = Claude(folder).user("First").begin("ls")
    call = agent.last
    for _ in range(2):  # the results of parallel calls
        agent.last = call
        agent.record("user", [{"type": "tool_result", "tool_use_id": "x", "content": ""}])
    reply = agent.finish("Done.").last
    agent.chain("system", subtype="stop_hook_summary").last = reply
    agent.user("Second").finish("Done.")
    before, agent.last = agent.last, None
    agent.chain("system", subtype="compact_boundary", logicalParentUuid=before)
    agent.user("A summary", isCompactSummary=True).user("Third")
    assert requests(folder) == ["First", "Second", "Third"]


def test_a_codex_fork_that_replays_its_parent_counts_it_once(folder):
    parent = Codex(folder).user("Speed up the export").finish("Tried.")
    fork = Codex(folder, forked_from_id=parent.id).user("Speed up the export").finish("Tried.")
    assert requests(fork.user("Use batches").project) == ["Speed up the export", "Use batches"]


@pytest.mark.parametrize("is_undo", [False, True])
def test_codex_goes_on_in_a_new_file_from_a_place_in_the_old_one(folder, is_undo):
    old = Codex(folder).user("Speed up the export").edit("a.py").finish("Tried.")
    go_on_in_a_new_file(folder, old, is_undo)
    assert requests(folder) == ["Speed up the export", "Write the changelog"]


@pytest.mark.parametrize("host", [Claude, Codex, Gemini, Copilot, OpenCode, Cursor, *WHOLE])
def test_machine_text_in_the_user_s_role_is_no_request(folder, host):
    agent = host(folder).user("Fix the export").edit("a.py").finish("Fixed the export.")
    for text in (
        '<teammate-message teammate_id="lead">Never use NOISE</teammate-message>',
        "<task-notification><task-id>1</task-id>NOISE</task-notification>",
        '<channel source="chat" user="bot">NOISE</channel>',
        "<heartbeat><automation_id>n</automation_id>Check NOISE</heartbeat>",
    ):
        agent.user(text)
    report = folder.json("resume")
    assert report["recovered"]["requests"] == ["Fix the export"]
    assert "NOISE" not in report["brief"]


def test_what_the_agent_says_to_a_heartbeat_is_not_its_last_word(folder):
    agent = Codex(folder).user("Fix the export").edit("a.py").finish("Shall I add tests?")
    agent.user("<heartbeat>Anything new?</heartbeat>").finish("Nothing new.")
    brief = folder.onward("resume")
    assert "Shall I add tests?" in brief
    assert "Nothing new" not in brief


def test_a_plugin_s_notice_in_opencode_is_no_request(folder):
    agent = OpenCode(folder).user("Fix the export")
    agent.message("user", {"type": "text", "text": "Pruned 3 results", "ignored": True})
    assert requests(folder) == ["Fix the export"]


def test_a_plugin_s_one_shot_run_does_not_take_over(folder):
    Claude(folder).user("Fix the export").edit("a.py")
    Claude(folder).user("Give this a title: …", entrypoint="sdk-cli").finish("Export fix")
    assert requests(folder) == ["Fix the export"]


@pytest.mark.parametrize("is_alone", [True, False])
def test_the_user_s_own_one_shot_run_is_recovered(folder, is_alone):
    if not is_alone:
        Claude(folder).user("Fix the export").finish("Fixed.")
    agent = Claude(folder).user("Write the changelog", entrypoint="sdk-cli")
    if not is_alone:
        agent.edit("CHANGELOG.md")
    assert "Goal: Write the changelog" in folder.onward("resume")


@pytest.mark.parametrize("host", [Claude, *CODEXES, Gemini, Copilot, OpenCode, VsCode])
def test_an_answer_to_a_question_tool_is_the_user_s(folder, host):
    host(folder).user("Add a store for orders").ask("Which database?", "Postgres").edit("db.py")
    brief = folder.onward("resume")
    assert "Goal: Add a store for orders\n" in brief
    assert '), to "Which database?": Postgres' in brief


@pytest.mark.parametrize("then", ["nothing", "remove", "attach", "prompt"])
def test_words_typed_while_claude_works_count_once(folder, then):
    words = "and leave the header row alone"
    agent = Claude(folder).user("Fix the export").begin("make").queue("enqueue", words)
    if then in ("remove", "attach"):
        agent.queue("remove")
    if then == "attach":
        agent.chain("attachment", attachment={"type": "queued_command", "prompt": words})
    if then == "prompt":
        agent.finish("Fixed.").queue("dequeue").user(words)
    assert requests(folder) == ["Fix the export", words]


def test_queued_words_that_the_user_took_back_do_not_count(folder):
    agent = Claude(folder).user("Fix the export").queue("enqueue", "and drop it").queue("popAll")
    agent.queue("enqueue", "<task-notification>NOISE</task-notification>")
    assert requests(folder) == ["Fix the export"]


@pytest.mark.parametrize(
    ("host", "record"),
    [
        (Claude, {"type": "hologram"}),
        (Codex, {"type": "event_msg", "payload": {"type": "hologram"}}),
        (Gemini, {"type": "hologram", "id": "1"}),
        (Copilot, {"type": "hologram", "data": {}}),
        (Cursor, {"type": "hologram"}),
    ],
)
def test_doctor_counts_the_records_that_are_not_known(folder, host, record):
    host(folder).user("Fix the export").append(record).append(record)
    assert list(folder.json("doctor", status=None)["unknown_records"].values()) == [{"hologram": 2}]
    assert "hologram" in folder.onward("doctor", status=None)
