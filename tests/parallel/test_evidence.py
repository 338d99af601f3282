"""A conversation joins a task on evidence, and a file is the task's if nobody else changed it."""

import pytest

from tests.parallel.agents import PASSED, compacted, exporter, hooks, line, notes, on_task
from tests.transcripts import Claude, Codex

ORDER = "Never touch anything under app/."


def test_an_order_in_another_terminal_gets_only_a_line(repo):
    own = exporter(repo)
    other = Codex(repo).user(f"Reword the intro. {ORDER}").edit("README.md")
    other.run("pytest", PASSED.format(77)).finish("Reworded.")
    for brief in (compacted(own), repo.onward("resume"), repo.onward("checkpoint", agent=own)):
        assert "Never touch" not in brief
        assert "77 passed" not in brief
    other.user("Now the outro").edit("README.md")
    assert f'"Now the outro", edited README.md (other conversation, {other.id[:8]}' in compacted(
        own
    )


@pytest.mark.parametrize(
    "question",
    [
        "What does pytest -x do? Don't edit anything.",
        "Explain how the CSV export of orders works. Don't edit anything.",
    ],
)
def test_a_question_is_no_work_on_the_task(repo, question):
    exporter(repo)
    asker = Claude(repo).user(question).finish("Like so.")
    assert "edit anything" not in repo.onward("resume")
    asker.user("Go on with the export").edit("app/export.py")
    assert "edit anything" not in repo.onward("resume", agent=asker)


@pytest.mark.parametrize(
    ("prompt", "file"),
    [
        ("Quote the fields with a comma", "app/export.py"),  # the task's file
        ("Write a header for the CSV export", "app/header.py"),  # its subject
        ("Cover the empty case", "tests/test_export.py"),  # a file that is named for it
        ("continue", "app/other.py"),
    ],
)
def test_an_agent_that_was_killed_before_it_took_the_task_up_is_recovered(repo, prompt, file):
    exporter(repo)
    killed = Codex(repo).user(prompt).edit(file).say("Next the semicolons.")
    brief = repo.onward("resume", agent=Claude(repo).user("resume"))
    assert "Next the semicolons." in brief
    assert f"{file} (this task)" in brief or f"{file}, " in line(brief, "Tree")
    rows = repo.json("conversations")["conversations"]
    assert [row["task"] for row in rows if row["id"] == killed.id] == ["export"]


def test_a_rule_that_came_just_before_such_work_comes_with_it(repo):
    exporter(repo)
    Claude(repo).user("Never use tabs.").finish("Noted.").user("Quote it").edit("app/export.py")
    assert "Never use tabs." in repo.onward("resume")


def test_continue_goes_on_with_the_latest_work_even_if_that_is_not_the_task(repo):
    exporter(repo)
    Claude(repo).user("Reword the intro").edit("README.md").run_out()
    Codex(repo).user("continue").edit("README.md").say("Now the outro.")
    assert "Now the outro." not in repo.onward("resume")


def test_the_first_agent_after_a_start_by_hand_is_on_the_task(task):
    Claude(task).user("Convert invoices").edit("app/db.py").say("Next the refunds.")
    Codex(task).user(f"Reword the intro. {ORDER}").edit("README.md")
    brief = task.onward("resume", agent=Claude(task).user("resume"))
    assert "Next the refunds." in brief
    assert "Never touch" not in brief


def test_the_same_subject_and_file_are_no_evidence_beside_the_task_s_own_agent(repo):
    own = exporter(repo)
    hooks(own).stop()
    other = Codex(repo).user(f"Document the CSV export. {ORDER}").edit("app/export.py")
    assert "Never touch" not in compacted(own)
    assert "has not taken up export" in repo.error("checkpoint", "--now", "Docs", agent=other)


@pytest.mark.parametrize(
    "command", [("checkpoint", "--next", "Outro"), ("note", "rule", "Outro"), ("finish",)]
)
def test_a_write_from_other_work_is_refused_until_it_names_the_task(repo, command):
    exporter(repo)
    other, before = Codex(repo).user("Reword the intro"), notes(repo.root, "export")
    assert "add --task export" in repo.error(*command, agent=other)
    assert notes(repo.root, "export") == before
    repo.onward(*command, "--task", "export", agent=other)
    assert notes(repo.root, "export") != before


def test_a_check_from_other_work_runs_and_is_not_recorded(repo):
    exporter(repo)
    done = repo.call("check", "--", "echo", "ran", agent=Codex(repo).user("Reword the intro"))
    assert done.stdout == "ran\n"
    assert "it was not recorded" in done.stderr


def test_a_look_does_not_take_the_task_up_and_resume_keeps_to_the_work_in_hand(repo):
    exporter(repo)
    other = Codex(repo).user(f"Reword the intro. {ORDER}")
    assert "Export orders" in repo.onward("status", agent=other)
    brief = repo.onward("resume", agent=other.edit("README.md"))
    assert "Reword the intro" in line(brief, "Goal")
    assert "`onward resume export`" in brief
    assert "Never touch" not in repo.onward("resume")


def test_start_does_not_adopt_a_recovered_conversation_that_has_gone_on(repo):
    first, second = Claude(repo).user("Convert invoices").edit("app/db.py"), Codex(repo)
    repo.onward("resume", agent=second.user("Hello"))
    first.user(ORDER).finish("Noted.")
    repo.onward("start", "Reword the intro", agent=second)
    assert "Never touch" not in repo.onward("resume", agent=second)


def test_another_agent_s_change_of_branch_does_not_change_the_task(repo):
    own = exporter(repo)
    repo.git("switch", "-c", "login")
    other = on_task(repo, "login", "Shorten the login errors", "app/login.py", Codex)
    hooks(other).stop()
    assert "Goal: Export orders" in compacted(own)
    assert "saved in export" in repo.onward("checkpoint", agent=own)


def test_a_task_s_rule_guards_only_its_own_agent(repo):
    own = exporter(repo)
    repo.note("rule", "No deploys", "--match", "deploy", "--stop", agent=own)
    other = on_task(repo, "login", "Shorten the login errors", "app/login.py", Codex)
    call = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}
    assert "No deploys" in hooks(own).fire("PreToolUse", **call)
    assert hooks(other).fire("PreToolUse", **call) == ""


def test_the_opening_passes_on_no_order_that_keeps_a_live_agent_out(repo):
    other = Claude(repo).user("Reword the intro. Never modify the tests.").edit("README.md")
    assert "Never modify" not in hooks(Claude(repo)).start()
    hooks(other.finish("Done.")).fire("SessionEnd")
    assert '"Never modify the tests." (' in hooks(Claude(repo)).start()


def changes(project, agent):
    return {one["path"]: one["by"] for one in project.json("status", agent=agent)["changes"]}


def test_each_task_claims_only_its_own_files(repo):
    own = exporter(repo)
    other = on_task(repo, "login", "Shorten the login errors", "app/login.py", Codex)
    repo.write("by_hand.py", "x = 1\n")
    expected = {"app/export.py": "task", "app/login.py": "other", "by_hand.py": "unknown"}
    assert changes(repo, own) == expected
    repo.onward("checkpoint", agent=own)
    other.path.unlink()  # the checkpoint has remembered whose each is
    assert changes(repo, own) == expected
    repo.commit("Shorten the errors", "app/login.py")
    repo.commit("Export", "app/export.py")
    summary = repo.onward("summary", agent=own)
    assert "app/export.py" in summary
    assert "login" not in summary
    assert "Shorten" not in summary
    assert "by_hand" not in summary


def test_a_change_that_no_transcript_names_is_the_task_s_if_nobody_else_can_have_made_it(repo):
    own = exporter(repo)
    repo.write("by_hand.py", "x = 1\n")
    assert changes(repo, own)["by_hand.py"] == "task"
    other = Codex(repo).user("Generate the client")
    repo.write("client.py", "x = 1\n")
    other.run("make client")
    assert changes(repo, own)["client.py"] == "unknown"


def test_another_agent_s_undone_work_is_no_loss_of_the_task(repo):
    own = exporter(repo)
    Codex(repo).user("Reword the intro").edit("README.md")
    repo.onward("checkpoint", agent=own)
    repo.git("checkout", "README.md")
    assert "GONE" not in repo.onward("resume", agent=own)


@pytest.mark.parametrize(
    ("prompt", "files"),
    [
        ("Fix the orders export in the PDF module.", ["app/pdf.py"]),
        ("Add type hints everywhere.", ["app/export.py", "app/db.py"]),
    ],
)
def test_finished_work_needs_more_than_some_words_or_half_of_its_files(repo, prompt, files):
    exporter(repo)
    other = Codex(repo).user(f"{prompt} {ORDER}")
    for file in files:
        other.edit(file)
    assert "Never touch" in repo.onward("status")
    other.finish("Done.")
    assert "Never touch" not in repo.onward("resume")


def test_an_errand_that_was_finished_before_the_task_s_agent_came_is_not_the_task_s(task):
    Claude(task).user(f"Fix the typo. {ORDER}").edit("README.md").finish("Fixed.")
    assert "Never touch" not in task.onward("resume", agent=Codex(task).user("resume"))


def test_finish_the_task_is_enough_to_write_to_it(repo):
    exporter(repo)
    agent = Codex(repo).user("Please finish the task")
    assert "checkpoint --task export" in hooks(Codex(repo)).start()
    assert "saved in export" in repo.onward("checkpoint", agent=agent.edit("app/new.py"))


@pytest.mark.parametrize(
    "visit", [("resume", "export"), ("note", "fact", "Hi", "--task", "export")]
)
def test_an_agent_keeps_its_task_when_it_names_another_s(repo, visit):
    exporter(repo)
    other = on_task(repo, "login", "Shorten the login errors", "app/login.py", Codex)
    repo.onward(*visit, agent=other.user("What is the other agent up to?"))
    assert "saved in login" in repo.onward("checkpoint", agent=other)


def test_a_bare_resume_at_the_start_of_other_work_takes_nothing_up(repo):
    exporter(repo)
    other = Codex(repo).user(f"Shorten the login errors. {ORDER}")
    assert "has not taken this task up" in repo.onward("resume", agent=other)
    assert "add --task export" in repo.error("checkpoint", agent=other.edit("app/login.py"))


def test_continue_after_other_work_was_cut_off_is_told_of_that(repo):
    exporter(repo)
    cut_off = Codex(repo).user("Shorten the login errors").edit("app/login.py").run_out()
    agent = Claude(repo).user("continue")
    now = line(repo.onward("resume", agent=agent), "Now")
    assert f"Other work here was cut off later ({cut_off.id[:8]}" in now
    assert "add --task export" in repo.error("checkpoint", agent=agent)


def test_an_agent_whose_task_was_finished_hears_so_and_writes_to_no_other(repo):
    own = exporter(repo)
    on_task(repo, "login", "Shorten the login errors", "app/login.py", Codex)
    repo.onward("finish", "--task", "export", "--outcome", "Merged")
    assert "export, was finished meanwhile: Merged." in hooks(own).start("resume")
    assert "`onward switch export` reopens" in repo.error("checkpoint", agent=own.user("go on"))


def test_undo_leaves_another_agent_s_task_alone(repo):
    own = exporter(repo)
    on_task(repo, "login", "Shorten the login errors", "app/login.py", Codex)
    assert repo.json("undo", agent=own)["task"] == "export"


def test_go_on_with_the_task_holds_straight_after_a_kill(repo):
    exporter(repo, Codex).user("Now the header").say("On it.")
    agent = Claude(repo).user("Go on with the export")
    assert "saved in export" in repo.onward("checkpoint", agent=agent)


def test_on_the_task_s_own_branch_the_next_agent_has_it_once_the_last_has_left(repo):
    repo.git("switch", "-c", "export")
    first, second = exporter(repo), Claude(repo)
    second.branch = "export"
    second.user("Handle embedded commas").edit("app/commas.py")
    assert "add --task export" in repo.error("checkpoint", agent=second)
    hooks(first).fire("SessionEnd")
    assert "saved in export" in repo.onward("checkpoint", agent=second)
