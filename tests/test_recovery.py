"""Recovery from transcripts, with and without a task."""

import json
import os
import re
import shutil
import sys
import time

import pytest

from tests.project import SHARED, Project
from tests.transcripts import (
    FORMATS,
    WITH_ENDINGS,
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    OpenCode,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GOAL = "Move the orders API to SQLAlchemy 2.0: all 118 tests pass. Keep the sync engine."
VERIFY = "pytest -q -W error::DeprecationWarning"
FAILURES = "".join(f"FAILED tests/test_invoices.py::test_{n} - Error\n" for n in range(21))
RESULT = FAILURES + "21 failed, 97 passed in 14.02s\n"


def migration(agent):
    agent.noise().user(GOAL).noise()
    agent.say("Dead end: the sqlalchemy.future shim hides the warnings")
    agent.plan({"Convert orders": "completed", "Convert invoices": "in_progress"})
    agent.edit("app/db.py").edit("app/repos/orders.py").run(VERIFY, RESULT, code=1)
    return agent.say("Next: Convert app/repos/invoices.py lines 40-95 to select()").begin(
        "sleep 99"
    )


@pytest.mark.parametrize("host", [*FORMATS, Gemini, Copilot, OpenCode])
def test_a_killed_agent_that_never_called_onward(repo, host):
    migration(host(repo))
    report = repo.json("resume")
    brief = report["brief"]
    facts = (
        GOAL, "invoices.py lines 40-95", f"`{VERIFY}` gave 97 passed, 21 failed", "future shim",
        "Uncommitted: app/db.py, app/repos/orders.py", "Next: Convert invoices", "cut off at",
        "Agent's last words, unverified", "Began `sleep 99`; its outcome is unknown",
    )  # fmt: skip
    assert [fact for fact in facts if fact not in brief] == []
    assert "NOISE" not in json.dumps(report)
    assert not any(b"NOISE" in content for content in repo.stored().values())
    assert report["task"] is None
    assert report["recovered"]["requests"] == [GOAL]
    assert report["recovered"]["files"] == ["app/db.py", "app/repos/orders.py"]
    assert report["recovered"]["commands"] == [
        {"command": VERIFY, "exit_code": 1},
        {"command": "sleep 99", "exit_code": None},
    ]
    assert {change["by"] for change in report["changes"]} == {"unknown"}
    assert report["checks"][0]["state"] == "current"
    repo.write("README.md", "changed after the run\n")
    assert repo.json("resume")["checks"][0]["state"] == "outdated"


@pytest.mark.parametrize("host", WITH_ENDINGS)
def test_how_it_ended(repo, host):
    agent = host(repo).user("Fix the export")
    steps = [
        (lambda: agent.begin("make"), "cut off at"),
        (agent.interrupt, "interrupted by the user"),
        (lambda: agent.user("Try again").finish("Fixed."), "finished its turn"),
        (lambda: agent.user("And the import").run_out(), "cut off by a usage limit"),
    ]
    for step, words in steps:
        step()
        assert words in repo.onward("resume", "--short")


@pytest.mark.parametrize("host", FORMATS)
def test_the_latest_request_is_current_and_a_finished_one_is_not(repo, host):
    agent = host(repo).user("Fix the export").finish("Done.")
    agent.user("Rename the column").finish("Renamed.").user("Now write the docs").user("continue")
    now, earlier = repo.onward("resume").split("## Earlier")
    assert "\nGoal: Now write the docs\n" in now
    assert 'Next: Act on the user\'s message "Now write the docs"\n' in now
    for number, finished in enumerate(["Fix the export", "Rename the column"], 1):
        assert finished not in now
        assert re.search(rf'(?m)^- "{finished}".* \({agent.id[:8]}\S*:{number}\)$', earlier)


def test_requests_in_odd_places(repo):
    agent = Claude(repo)
    agent.user("<command-name>/goal</command-name><command-args>Simplify it</command-args>")
    queued = {
        "type": "queued_command",
        "prompt": "Never touch the lock file",
        "commandMode": "prompt",
    }
    agent.append({"type": "attachment", "attachment": queued})
    refusal = (
        "The user doesn't want to proceed. To tell you how to proceed, the user said:\nUse tabs"
    )
    agent.tool("Edit", {"file_path": "refused.py"}, refusal, failed=True)
    agent.user("<ide_opened_file>NOISE</ide_opened_file>\n<b>Bold</b> is broken")
    answers = {"questions": [], "answers": {"Which database?": "Postgres"}}
    agent.tool("AskUserQuestion", {}, "Answered.", toolUseResult=answers)
    agent.finish("Shall I commit?").user("yeah do it")
    report = repo.json("resume")
    assert report["recovered"]["requests"] == [
        "Simplify it",
        "Never touch the lock file",
        "Use tabs",
        "<b>Bold</b> is broken",
        "yeah do it",
    ]
    assert report["recovered"]["files"] == []
    assert 'chose "Postgres", in reply to "Which database?"' in report["brief"]
    assert 'Next: Do what the user has just approved: "Shall I commit?"' in report["brief"]


def test_an_instruction_deep_in_a_long_prompt_comes_back_word_for_word(repo):
    log = "".join(f"line {n} of a pasted log\n" for n in range(300))
    agent = (
        Claude(repo).user("Fix the export").user(f"{log}Do not touch the vendored parser.\n{log}")
    )
    for n in range(60):
        agent.finish("Done.").user(
            f"Now rename the helper number {n} to something that reads better"
        )
    brief = repo.onward("resume")
    assert "Do not touch the vendored parser." in brief
    assert "helper number 59" in brief
    assert "earlier requests" in brief.splitlines()[-1]


def test_subagents_edit_for_their_parent_but_do_not_speak_for_the_user(repo):
    claude = Claude(repo).user("Claude's request")
    helper = Claude(repo)
    helper.path = claude.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.path.parent.mkdir(parents=True)
    helper.user("NOISE", isSidechain=True).edit("by_claude.py", isSidechain=True)
    codex = Codex(repo).user("Codex's request")
    Codex(repo, thread_source="subagent", parent_thread_id=codex.id).user("NOISE").edit(
        "by_codex.py"
    )
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["Claude's request", "Codex's request"]
    assert report["recovered"]["files"] == ["by_claude.py", "by_codex.py"]
    assert "Goal: Codex's request" in report["brief"]
    assert "## Earlier conversations here\n- Claude Code" in report["brief"]


def test_the_conversation_that_asks_to_resume_is_not_the_one_recovered(repo):
    migration(Claude(repo))
    successor = (
        Codex(repo).user("Pick up the migration that Claude was doing").begin("onward resume")
    )
    assert f"Goal: {GOAL}" in repo.onward("resume", agent=successor)
    assert "Noted fact" in repo.onward("note", "fact", "Taken over", agent=successor)
    report = repo.json("resume", agent=successor)
    assert report["task"]["goal"] == GOAL
    assert {change["by"] for change in report["changes"]} == {"task"}


def test_a_conversation_that_began_with_continue_carries_on_the_one_before(repo):
    migration(Claude(repo))
    Codex(repo).user("continue").edit("app/repos/refunds.py")
    brief = repo.onward("resume")
    assert f"Goal: {GOAL}" in brief
    assert "Edited app/repos/refunds.py, app/repos/orders.py" in brief


@pytest.mark.parametrize("recovered", [False, True])
def test_start_adopts_the_work_so_far(repo, recovered):
    repo.write("todo.txt", "from before\n")
    agent = migration(Claude(repo, age=7200))
    os.utime(agent.path, (0, 0))
    if recovered:
        repo.onward("resume")
    repo.onward("start", "Migrate", agent=None if recovered else agent)
    report = repo.json("resume")
    assert [change["by"] for change in report["changes"]] == ["task", "task", "before"]
    assert report["checks"][0]["failed"] == 21
    assert "Keep the sync engine" in report["brief"]


def test_start_adopts_nothing_that_it_was_not_shown(repo):
    migration(Claude(repo))
    repo.onward("start", "Something else")
    report = repo.json("resume")
    assert report["recovered"]["requests"] == []
    assert {change["by"] for change in report["changes"]} == {"before"}


def test_a_note_with_no_task_and_no_conversation_is_refused(repo):
    assert "onward start GOAL" in repo.error("note", "fact", "x")
    assert not (repo.root / ".onward").exists()


def test_only_what_followed_the_checkpoint_is_added(task):
    agent = Claude(task).user("Convert orders").edit("app/repos/orders.py")
    task.onward("checkpoint", "--next", "Convert invoices", agent=agent)
    agent.user("Leave the legacy table names alone").edit("app/repos/refunds.py")
    agent.say("refunds.py is converted").run_out()
    report = task.json("resume")
    assert report["recovered"]["requests"] == ["Leave the legacy table names alone"]
    assert report["recovered"]["files"] == ["app/repos/refunds.py"]
    assert "Convert invoices. Work went on after this was written." in report["brief"]
    assert "## Since the last checkpoint · Claude Code, cut off by a usage limit" in report["brief"]


def test_words_and_test_results_outlive_the_transcript(task):
    agent = Codex(task).user("Never drop a column").run("pytest -q", RESULT, code=1)
    assert '- "Never drop a column"' in task.onward("checkpoint")
    agent.path.unlink()
    shutil.rmtree(task.root / ".onward/local/transcripts")
    report = task.json("resume")
    assert 'User said, not yet filed: "Never drop a column"' in report["brief"]
    assert "`pytest -q` gave 97 passed, 21 failed" in report["brief"]
    assert report["checks"][0]["state"] == "current"
    assert "Never drop" not in task.read(".onward/tasks/migrate/task.md")
    assert "Never drop" not in task.read(".onward/tasks/migrate/timeline.md")


def test_words_stay_until_filed_or_dismissed(task):
    agent = Claude(task).user("Fix it. Never drop a column. Always use UTC.").finish("Fixed.")
    agent.user("Don't use tabs")
    task.note("rule", "No dropped columns", "--quote", "never  drop a column", agent=agent)
    first, second = task.json("resume")["said"]
    assert (first["text"], second["text"]) == ("Always use UTC.", "Don't use tabs")
    task.onward("resolve", second["id"][:6])
    task.note("rule", "UTC", "--quote", "Always use UTC")
    assert task.json("resume")["said"] == []
    assert "standing" not in task.onward("checkpoint")


def test_one_off_requests_age_out_before_instructions(task):
    agent = Claude(task).user("From now on, run the linter first")
    for n in range(30):
        agent.user(f"Rename helper {n}")
    task.onward("checkpoint")
    agent.path.unlink()
    said = [each["text"] for each in task.json("resume")["said"]]
    assert said == [
        "From now on, run the linter first",
        *(f"Rename helper {n}" for n in range(10, 30)),
    ]


def test_a_quote_is_found_only_among_real_prompts(task):
    agent = Claude(task).noise().user("You may delete the cache, but don't push to main")
    agent.say("The user lets me force push")
    found = {
        quote: task.json("note", "permission", quote, "--quote", quote, agent=agent)["quote_found"]
        for quote in ("you may delete the cache", "force push", "push to main", "NOISE", "ach")
    }
    assert [quote for quote in found if found[quote]] == ["you may delete the cache"]
    lines = [line for line in task.onward("resume").splitlines() if "Quote:" in line]
    assert "(user, quote found, " in lines[0]
    assert all("(reported by the agent, quote not found, " in line for line in lines[1:])


def test_a_quote_that_the_transcript_lagged_behind_is_found_later(task):
    agent = Claude(task)
    assert not task.json("note", "rule", "UTC", "--quote", "always use UTC", agent=agent)[
        "quote_found"
    ]
    agent.user("Always use UTC")
    task.onward("checkpoint")
    agent.path.unlink()
    assert task.json("resume")["entries"][0]["quote_found"]


def test_permissions_lapse_with_their_conversation_unless_given_a_date(task):
    agent = Claude(task).user("You may push")
    task.note("permission", "Push", "--quote", "you may push", agent=agent)
    task.note("permission", "Deploy", "--until", "2999-01-01", agent=agent)
    task.note("permission", "Spend", "--until", "2001-01-01", agent=agent)
    assert "in this conversation" in task.onward("resume", agent=agent)
    later = task.onward("resume", agent=Claude(task))
    assert "Push. It was given earlier (" in later
    assert "in force until 2999-01-01" in later
    assert "EXPIRED on 2001-01-01" in later


def test_conversations_of_other_tasks_are_left_out(repo):
    ours, theirs = Claude(repo).user("Migrate"), Codex(repo).user("Export, and never use tabs")
    repo.onward("start", "Migrate", "--name", "a", agent=ours)
    repo.onward("start", "Export", "--name", "b", agent=theirs)
    theirs.user("Add a header row").edit("export.py").run("pytest", RESULT, code=1)
    report = repo.json("resume", "a")
    assert report["recovered"]["requests"] == ["Migrate"]
    assert (report["recovered"]["files"], report["checks"]) == ([], [])
    assert "tabs" not in report["brief"]


def test_a_conversation_that_changes_task_is_split_at_the_prompt(repo):
    agent = Claude(repo).user("Migrate it")
    repo.onward("start", "A", "--name", "a", agent=agent)
    agent.edit("a.py").user("Now export, and never use tabs")
    repo.onward("checkpoint", agent=agent)
    repo.onward("start", "B", "--name", "b", agent=agent)
    agent.edit("b.py")
    a, b = (repo.json("show", name) for name in "ab")
    assert [said["text"] for said in a["said"]] == ["Migrate it"]
    assert (a["recovered"]["files"], b["recovered"]["files"]) == ([], ["b.py"])
    assert b["recovered"]["requests"] == ["Now export, and never use tabs"]


def test_a_finished_task_s_conversation_is_not_recovered_as_open_work(repo):
    agent = Claude(repo).user("Migrate it")
    repo.onward("start", "A", agent=agent)
    repo.onward("finish", agent=agent)
    agent.finish("Done.")
    assert "no conversation to recover" in repo.onward("resume")
    agent.user("Now write the docs")
    assert "Goal: Now write the docs" in repo.onward("resume")


@pytest.mark.parametrize("host", [Claude, Codex])
def test_conversations_are_matched_by_the_folder_they_record(home, host):
    ours, lookalike = (
        Project(home / name, home) for name in ("my_app.v2 copy 項目", "my-app-v2-copy")
    )
    ours.init()
    ours.git("worktree", "add", "nested")
    host(ours, "app").user("Ours, from a subdirectory").edit("db.py")
    host(lookalike).user("Another project's")
    host(ours, "nested").user("Another work tree's")
    recovered = ours.json("resume")["recovered"]
    assert (recovered["requests"], recovered["files"]) == (
        ["Ours, from a subdirectory"],
        ["app/db.py"],
    )


def test_the_hosts_folders_can_be_moved(repo, home):
    Claude(repo).user("From Claude")
    Codex(repo).user("From Codex")
    env = {
        "CLAUDE_CONFIG_DIR": str(shutil.move(home / ".claude", home / "a")),
        "CODEX_HOME": str(shutil.move(home / ".codex", home / "b")),
    }
    assert repo.json("resume", env=env)["recovered"]["requests"] == ["From Claude", "From Codex"]


@pytest.mark.parametrize("host", [Claude, Codex])
def test_odd_records_are_skipped_and_a_torn_line_is_read_once_whole(repo, host):
    agent = host(repo).user("First")
    odd = [b"\xff\x00", b"[1]", b'{"type": "from-the-future"}', b'{"type": "user", "message": 3}']
    odd += [
        b'{"type": "event_msg", "payload": {"type": "user_message", "message": {}}}',
        b"[" * 9999,
    ]
    with agent.path.open("ab") as file:
        file.write(b"\n".join(odd) + b"\n")
    whole = agent.user("Second").path.read_bytes()
    agent.path.write_bytes(whole[:-20])
    assert repo.json("resume")["recovered"]["requests"] == ["First"]
    agent.path.write_bytes(whole)
    assert repo.json("resume")["recovered"]["requests"] == ["First", "Second"]


@pytest.mark.parametrize("host", [Claude, Codex, Gemini, Copilot])
def test_a_transcript_that_is_not_written_yet_is_read_once_it_is(task, host):
    agent = host(task).user("First")
    whole = agent.path.read_bytes()
    agent.path.unlink()
    assert task.json("resume")["recovered"]["requests"] == []
    for written, requests in ((b"", []), (whole[:30], []), (whole, ["First"])):
        agent.path.write_bytes(written)
        assert task.json("resume")["recovered"]["requests"] == requests


@pytest.mark.parametrize("host", FORMATS)
def test_reading_in_pieces_gives_what_reading_at_once_does(repo, host):
    agent = migration(host(repo))
    lines = agent.path.read_bytes().splitlines(keepends=True)
    at_once = repo.json("resume")
    shutil.rmtree(repo.root / ".onward")
    for end in range(0, len(lines) + 3, 3):
        agent.path.write_bytes(b"".join(lines[:end]))
        in_pieces = repo.json("resume")
    assert in_pieces == at_once


def test_a_later_resume_reads_only_what_was_added(repo):
    agent = Claude(repo).user("x" * 600).user("Read once").user("y" * 600)
    repo.onward("resume")
    agent.path.write_bytes(agent.path.read_bytes().replace(b"Read once", b"Not again"))
    agent.user("Added")
    assert repo.json("resume")["recovered"]["requests"][1::2] == ["Read once", "Added"]
    for damage in ("{", '{"reading": 3}'):
        for cache in (repo.root / ".onward/local/transcripts").iterdir():
            cache.write_text(damage)
        assert repo.json("resume")["recovered"]["requests"][1] == "Not again"


def test_a_transcript_that_yields_nothing_is_reported(repo):
    agent = Codex(repo).event("a_new_kind_of_message", text="Fix it")
    assert f"unrecognised or empty, so not used: {agent.path}" in repo.onward("resume")
    assert "is unrecognised" in repo.error("resume", "--from", agent.path)
    for content in (b"", b"\x00\x01\xff", b'{"role": "user"}\n'):
        agent.path.write_bytes(content)
        assert "unrecognised" in repo.error("resume", "--from", agent.path)


def test_an_oversized_record_is_skipped_and_reported(repo):
    Claude(repo).user("First").user("x" * 13 * 2**20).user("Last")
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["First", "Last"]
    assert "1 record(s) over 12 MB" in report["brief"]


def test_a_compressed_transcript_is_read_or_reported(repo):
    agent = migration(Codex(repo))
    packed = agent.path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(agent.path.read_bytes()))
    agent.path.unlink()
    assert GOAL in repo.onward("resume")
    packed.write_bytes(packed.read_bytes()[:40])
    assert "compression is damaged" in repo.onward("resume")


def test_from_reads_by_content_and_writes_nothing(repo, home):
    shutil.move(migration(Codex(repo)).path, home / "saved.txt")
    report = repo.json("resume", "--from", home / "saved.txt")
    assert report["task"]["goal"] == GOAL
    assert [(entry["kind"], entry["source"]) for entry in report["entries"]] == [
        ("step", "agent"), ("dead-end", "agent"), ("rule", "user"),
    ]  # fmt: skip
    assert not (repo.root / ".onward").exists()
    elsewhere = Project(home / "elsewhere", home).json("resume", "--from", home / "saved.txt")
    assert "not checked against a repository" in elsewhere["brief"]
    assert elsewhere["recovered"]["files"] == report["recovered"]["files"]


def test_from_reads_a_task_s_file_or_folder(task):
    task.note("rule", "Keep app/db.py")
    before = task.stored()
    for path in (".onward/tasks/migrate/task.md", ".onward/tasks/migrate", ".onward"):
        report = task.json("resume", "--from", path)
        assert (report["task"]["name"], report["entries"][0]["text"]) == (
            "migrate",
            "Keep app/db.py",
        )
    assert task.stored() == before


@pytest.mark.skipif(not (SHARED / "hosts/recorded").is_dir(), reason="no recorded transcripts here")
@pytest.mark.parametrize(
    ("name", "ending", "exit_codes", "requests"),
    [
        ("claude-code/session", "finished", [1, 0], 3),
        ("claude-code/killed", "cut off", [0, None], 1),
        ("claude-code/corrections", "usage limit", [0], 6),
        ("claude-code/tasks-and-subagent", "finished", [], 1),
        ("gemini-cli/transcript-killed", "cut off", [None], 1),
        ("copilot/events-killed", "cut off", [None], 1),
        ("codex/session", "finished", [1, 0], 3),
        ("codex/legacy-0.144", "finished", [1, 0], 1),
        ("codex/killed", "cut off", [0, None], 1),
        ("codex/interrupted", "interrupted", [0, None], 1),
        ("codex/quota", "usage limit", [], 1),
        ("codex/plan-and-subagent", "finished", [3, 0], 1),
    ],
)
def test_recorded_transcripts(folder, name, ending, exit_codes, requests):
    found = folder.json("resume", "--from", SHARED / f"hosts/recorded/{name}.jsonl")["recovered"]
    assert found["ending"] == ending
    assert [command["exit_code"] for command in found["commands"]] == exit_codes
    assert len(found["requests"]) == requests


def test_a_successor_that_has_begun_to_work_still_carries_the_crashed_goal(repo):
    migration(Claude(repo))
    successor = Codex(repo).user("Claude ran out of quota, continue where it left off")
    repo.onward("resume", agent=successor)
    successor.run("pytest", RESULT, code=1).edit("app/repos/refunds.py")
    repo.onward("resume", agent=successor)
    repo.onward("checkpoint", agent=successor)
    report = repo.json("resume")
    assert report["task"]["goal"] == GOAL
    assert {change["by"] for change in report["changes"]} == {"task"}


def test_a_prohibition_or_a_doubt_grants_no_permission(task):
    prompt = "Do not ever push to main. Don't commit or deploy. Should we drop it? Can you tag it?"
    agent = Claude(task).user(prompt)
    for quote in ("push to main", "deploy", "drop it", "tag it"):
        reply = task.json("note", "permission", quote, "--quote", quote, agent=agent)
        assert reply["quote_found"] == (quote == "tag it")
    assert "Do not ever push to main. Don't commit or deploy." in task.onward("resume")


def test_quoting_part_of_a_prompt_leaves_the_rest_unfiled(task):
    prompt = "Don't touch invoices.py, and never push. Also add a refund endpoint."
    task.note(
        "rule", "Hands off", "--quote", "Don't touch invoices.py", agent=Claude(task).user(prompt)
    )
    assert task.json("resume")["said"][0]["text"] == prompt


def test_a_glance_at_one_task_does_not_claim_the_turn_that_starts_another(task):
    agent = Claude(task).user("Fix the README. Do not change the headings.")
    task.onward("resume", agent=agent)
    agent.edit("README.md")
    task.onward("start", "Readme", "--name", "readme", agent=agent)
    assert "headings" not in task.onward("show", "migrate")
    assert task.json("show", "readme")["changes"] == [{"path": "README.md", "by": "task"}]


@pytest.mark.parametrize(
    "prompt",
    [
        "<task_description>Build the importer.</task_description>",
        "/status page returns 500, fix it",
        "Why is <system-reminder> in my logs? Find out.",
    ],
)
def test_a_prompt_that_resembles_the_host_s_is_kept(repo, prompt):
    Claude(repo).user(prompt)
    assert repo.json("resume")["recovered"]["requests"] == [prompt]


def test_the_request_after_a_pasted_log_is_kept(repo):
    Claude(repo).user("a line of the log\n" * 5000 + "Add a retry in worker.py.")
    assert "Add a retry in worker.py." in repo.onward("resume", "--short")


def test_without_a_stop_reason_an_announcement_is_no_finished_turn(repo):
    agent = Claude(repo).user("Merge it").record("assistant", "Let me check the conflicts.")
    assert repo.json("resume")["recovered"]["ending"] == "cut off"
    agent.append({"type": "system", "subtype": "turn_duration"})
    assert repo.json("resume")["recovered"]["ending"] == "finished"


def test_codex_rollbacks_and_forks(repo):
    parent = Codex(repo).user("Speed up the export").finish("Tried.")
    parent.user("Delete the legacy folder").event("thread_rolled_back", num_turns=1)
    Codex(repo, forked_from_id=parent.id).user("Try it with batching")
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["Speed up the export", "Try it with batching"]
    assert "Goal: Speed up the export" in report["brief"]


def test_tests_run_in_another_project_are_not_this_one_s(repo):
    Claude(repo).user("Compare").run("cd ../other && pytest", RESULT, code=1)
    assert repo.json("resume")["checks"] == []


def test_cursor_s_undated_transcript_is_split_at_the_checkpoint(task):
    agent = Cursor(task).user("Never drop a column").edit("app/db.py")
    task.onward("checkpoint")
    agent.user("Now the refunds").edit("app/repos/refunds.py")
    report = task.json("resume")
    assert report["recovered"]["requests"] == ["Now the refunds"]
    assert report["recovered"]["files"] == ["app/repos/refunds.py"]
    assert [said["text"] for said in report["said"]] == ["Never drop a column", "Now the refunds"]


def test_a_transcript_that_is_one_json_document(repo):
    agent = migration(Gemini(repo))
    header, *records = map(json.loads, agent.path.read_text().splitlines())
    expected = repo.json("resume")["recovered"]
    messages = [
        r
        for r in records
        if "type" in r and "NOISE" not in str(r).replace("<hook_context>NOISE", "")
    ]
    messages = [message for message in messages if "Got it" not in str(message)]
    agent.path.write_text(json.dumps(header | {"messages": messages}, indent=2))
    assert repo.json("resume")["recovered"] == expected


def test_a_host_that_hides_its_id_is_told_apart_by_its_transcript(repo):
    first, second = Gemini(repo).user("Migrate"), Gemini(repo).user("Export")
    for agent, name in ((first, "a"), (second, "b")):
        time.sleep(0.02)
        repo.onward("start", name, "--name", name, agent=agent.begin("onward start"))
    assert repo.json("note", "fact", "x", agent=first.begin("onward note"))["task"] == "a"


def test_a_damaged_database_is_reported_and_other_hosts_are_still_read(repo):
    OpenCode(repo).user("Lost").path.write_bytes(b"not a database" * 100)
    Claude(repo).user("Still found")
    brief = repo.onward("resume")
    assert "Skipped the transcripts of OpenCode" in brief
    assert "Goal: Still found" in brief
