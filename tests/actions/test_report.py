"""What the page holds, and where it lies. `tests/report` has it in a browser."""

import html
import os
import re
import shlex
from pathlib import Path

import pytest

from tests import showcase
from tests.cli.test_run import in_terminal
from tests.project import Project, pytest_like
from tests.transcripts import Claude, Codex

HOUR = 3_600


def text_of(markup):
    markup = re.sub(r"(?s)<(style|script|svg)\b.*?</\1>", "", markup)
    return " ".join(html.unescape(re.sub("<[^>]+>", "", re.sub("</?code>", "`", markup))).split())


def markup_of(project, *options):
    return Path(project.json("report", *options)["path"]).read_text(encoding="utf-8")


def page(project, *options):
    return text_of(markup_of(project, *options))


def attention(project, *options):
    return page(project, *options).partition("Needs attention")[2].partition("Before you pass")[0]


def follow_advice(project):
    """Run the first command that the page asks for, and return what it prints."""
    command = re.search("`onward ([^`]+)`", attention(project))[1]
    return project.onward(*shlex.split(command))


def test_it_has_the_five_lines_of_the_brief(task):
    task.write("test.sh", pytest_like(3))
    task.onward("check", "--", "sh", "test.sh")
    task.onward("checkpoint", "--now", "Half done", "--next", "Convert app/db.py:4-9")
    assert "check passed" in page(task)
    task.edit("app/db.py", "db_1 = 1\n", "import select\ndb_1 = 1\n")
    shown = page(task)
    for line in task.onward("status").splitlines():
        assert line.partition(": ")[2] in shown
    assert "check outdated" in shown
    assert "check passed" not in shown


def test_an_expired_permission_is_not_in_force(task):
    task.note("permission", "Push to staging", "--until", "2020-01-31")
    assert "EXPIRED on 2020-01-31" in page(task)


def test_a_killed_run_is_not_running(task):
    command = "sh", "-c", showcase.KILLS_ITS_SUPERVISOR
    task.onward("experiment", "run", "Wider net", "--", *command, status=None)
    assert "Experiment #1 Wider net: DIED" in attention(task)
    assert "- Log: " in follow_advice(task)
    assert "| died" in task.onward("experiment", "list")
    task.onward("finish")
    assert re.findall('<td class="verdict">(.*?)<', markup_of(task)) == ["died"]


def test_a_run_that_was_only_logged_as_running_is_not_vouched_for(task):
    task.onward("experiment", "add", "On the other box", "--verdict", "running")
    assert "last known as running" in page(task)


def test_many_failed_runs_are_one_item(task):
    for _ in range(3):
        task.onward("experiment", "run", "Try", "--", "false", status=1)
    assert attention(task).count("Job failed") == 1
    assert "Experiment #3 Try: FAILED" in attention(task)
    assert "2 earlier jobs failed too" in attention(task)


@pytest.mark.parametrize(
    ("entry", "label"),
    [(("next", "Submit", "--due", "2020-01-31"), "Overdue"), (("blocker", "No key"), "Blocked")],
)
def test_its_advice_clears_an_entry(task, entry, label):
    task.note(*entry)
    assert label in attention(task)
    follow_advice(task)
    assert "Nothing is known to be" in attention(task)


def test_a_landed_task_of_another_work_tree_is_closed_as_it_says(repo):
    showcase.landed_task(repo)
    assert "rounding · Its work on rounding is in main" in attention(repo)
    follow_advice(repo)
    assert "Landed" not in attention(repo)


def test_a_task_of_a_removed_work_tree_is_shown(repo):
    showcase.landed_task(repo)
    repo.git("worktree", "remove", "--force", "../rounding")
    assert "Round refunds to the cent" in page(repo)
    assert "Landed" in attention(repo)


def test_work_that_is_gone_needs_attention(task):
    task.write("app/new.py", "total = 1\n")
    task.onward("checkpoint", "--now", "Written")
    os.unlink(task.root / "app/new.py")
    assert "Work gone" in attention(task)
    assert "app/new.py" in follow_advice(task)


def test_a_task_whose_conversation_was_cut_off_needs_attention_once(task):
    agent = Claude(task)
    task.onward("switch", "migrate", agent=agent)
    agent.user("Convert the refunds").edit("app/repos/refunds.py").run_out()
    assert attention(task).count("Cut off") == 1
    assert "migrate · Claude Code, cut off by a usage limit" in attention(task)
    assert "Convert the refunds" in follow_advice(task)


def test_a_user_who_never_saved_a_task_gets_a_line_on_each_conversation_and_no_talk(repo):
    first = Codex(repo, age=50 * HOUR).user("Export <the> orders as CSV").edit("export.py")
    first.finish("PRIVATE answer").user("ok, commit that").finish("PRIVATE answer")
    cut = Claude(repo, age=HOUR).user("Fix the rounding of refunds").say("PRIVATE thought")
    cut.edit("app/db.py").run("pytest -q", "1 failed, 3 passed in 0.1s", 1).run_out()
    shown = page(repo)
    assert f"Codex Export <the> orders as CSV 2 turns · `onward read {first.id[:8]}`" in shown
    assert f"Have an agent run `onward resume --from {cut.id[:8]}`" in attention(repo)
    assert "Check failing `pytest -q` gave 3 passed, 1 failed" in attention(repo)
    assert "PRIVATE" not in shown
    assert not (repo.root / ".onward/local/pictures").exists()


def test_work_that_another_conversation_has_finished_is_not_called_cut_off(repo):
    Claude(repo, age=2 * HOUR).user("Fix the rounding of refunds").edit("app/db.py").run_out()
    Codex(repo, age=HOUR).user("Finish the rounding").edit("app/db.py").finish("Done.")
    assert "Nothing is known to be" in attention(repo)


def test_another_tools_notes_are_shown_as_the_brief_reads_them(repo):
    repo.write("HANDOFF.md", "Goal: Ship it\n\nNext action: Tag it\n\n## Blockers\n- No key\n")
    assert "Tag it" in page(repo)
    assert "No key. Once it is cleared, take it out of HANDOFF.md" in attention(repo)


def test_one_task_comes_alone(task):
    own = Claude(task).user("Convert the refunds").edit("app/db.py").finish("Done.")
    task.onward("switch", "migrate", agent=own)
    task.note("rule", "OTHER rule", "--project")
    other = Codex(task).user("OTHER request").run_out()
    task.onward("start", "OTHER goal", "--name", "OTHER-name", agent=other)
    task.note("blocker", "OTHER blocker", agent=other)
    assert len(set(re.findall(r"OTHER \w+", page(task)))) == 4
    assert "Convert the refunds" in page(task, "--task", "migrate")
    assert "OTHER" not in markup_of(task, "--task", "migrate")


def test_an_agent_of_another_project_gets_no_conversation(task, home):
    Claude(task).user("PRIVATE request").edit("app/db.py").run_out()
    elsewhere = Project(home / "elsewhere", home)
    elsewhere.init()
    stranger = Codex(elsewhere).user("Look around")
    path = elsewhere.json("-C", task.root, "report", agent=stranger)["path"]
    assert "PRIVATE" not in Path(path).read_text(encoding="utf-8")


def test_it_lies_outside_the_work_tree_for_the_user_alone(task):
    path = Path(task.json("report")["path"])
    assert path.is_relative_to(task.home / ".local/share/onward")
    assert path.stat().st_mode & 0o777 == 0o600
    assert "to ~/.local/share/onward/" in task.onward("report")


def test_where_the_data_folder_cannot_be_written_it_goes_to_a_temporary_one(task, tmp_path):
    (tmp_path / "file").touch()
    env = {"XDG_DATA_HOME": str(tmp_path / "file"), "TMPDIR": str(tmp_path)}
    path = Path(task.json("report", env=env)["path"])
    assert path.parent.parent == tmp_path
    assert "SQLAlchemy" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("what", ["entry", "conversation", "task", "everything"])
def test_forgetting_takes_the_page_along(task, what):
    talk = Claude(task).user("Convert the refunds").finish("Done.")
    ids = {"entry": task.note("fact", "It runs on port 81"), "conversation": talk.id}
    ids["task"] = task.json("tasks")["tasks"][0]["id"]
    path = Path(task.json("report")["path"])
    task.onward(*(["forget", ids[what]] if what in ids else ["purge"]), "--yes")
    assert not path.exists()


def test_a_terminal_opens_the_page_and_a_pipe_does_not(task):
    task.write("browser", '#!/bin/sh\necho "$1" > opened\n')
    (task.root / "browser").chmod(0o755)
    task.onward("report", env={"BROWSER": "./browser"})
    assert not (task.root / "opened").exists()
    in_terminal(task, "report", BROWSER="./browser")
    assert task.read("opened").endswith("/report.html\n")
