import os

import pytest

from tests.actions.test_resume import migration
from tests.transcripts import (
    Claude,
    Codex,
    Cursor,
)

GOAL = "Move the orders API to SQLAlchemy 2.0: all 118 tests pass. Keep the sync engine."
FAILURES = "".join(f"FAILED tests/test_invoices.py::test_{n} - Error\n" for n in range(21))
RESULT = FAILURES + "21 failed, 97 passed in 14.02s\n"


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
    assert "The agent edited 3 files, last refunds.py." in brief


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


def test_only_what_followed_the_checkpoint_is_added(task):
    agent = Claude(task).user("Convert orders").edit("app/repos/orders.py")
    task.onward("checkpoint", "--next", "Convert invoices", agent=agent)
    agent.user("Leave the legacy table names alone").edit("app/repos/refunds.py")
    agent.say("refunds.py is converted").run_out()
    report = task.json("resume")
    assert report["recovered"]["requests"] == ["Leave the legacy table names alone"]
    assert report["recovered"]["files"] == ["app/repos/refunds.py"]
    assert "Convert invoices. Work went on after this was written." in report["brief"]
    assert "since the notes were saved · Claude Code, cut off by a usage limit" in report["brief"]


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


def test_a_glance_at_one_task_does_not_claim_the_turn_that_starts_another(task):
    agent = Claude(task).user("Fix the README. Do not change the headings.")
    task.onward("resume", agent=agent)
    agent.edit("README.md")
    task.onward("start", "Readme", "--name", "readme", agent=agent)
    assert "headings" not in task.onward("show", "migrate")
    assert task.json("show", "readme")["changes"] == [{"path": "README.md", "by": "task"}]


def test_cursor_s_undated_transcript_is_split_at_the_checkpoint(task):
    agent = Cursor(task).user("Never drop a column").edit("app/db.py")
    task.onward("checkpoint")
    agent.user("Now the refunds").edit("app/repos/refunds.py")
    report = task.json("resume")
    assert report["recovered"]["requests"] == ["Now the refunds"]
    assert report["recovered"]["files"] == ["app/repos/refunds.py"]
    assert [said["text"] for said in report["said"]] == ["Never drop a column", "Now the refunds"]
