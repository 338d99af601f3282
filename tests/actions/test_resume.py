import json
import re
import shutil

import pytest

from tests.project import Project
from tests.transcripts import (
    FORMATS,
    WITH_ENDINGS,
    Claude,
    Codex,
    Copilot,
    Gemini,
    OpenCode,
)
from tests.whole_transcripts import EDITORS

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


@pytest.mark.parametrize("host", [*FORMATS, Gemini, Copilot, OpenCode, *EDITORS])
def test_a_killed_agent_that_never_called_onward(repo, host):
    migration(host(repo))
    report = repo.json("resume")
    brief = report["brief"]
    facts = (
        GOAL, "invoices.py lines 40-95", f"`{VERIFY}` gave 97 passed, 21 failed", "future shim",
        "Uncommitted: app/db.py, app/repos/orders.py", "[in progress] Convert invoices",
        "cut off at", "\nAgent: Next: Convert", "ran `sleep 99`: its outcome is unknown",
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
        assert re.search(rf"(?m)^User \({agent.id[:8]}\S*:{number}\): {finished}$", earlier)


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
    assert '), to "Which database?": Postgres' in report["brief"]
    assert 'reply "yeah do it" to the agent\'s "Shall I commit?"' in report["brief"]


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


def test_a_note_with_no_task_and_no_conversation_is_refused(repo):
    assert "onward start GOAL" in repo.error("note", "fact", "x")
    assert not (repo.root / ".onward").exists()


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
