"""What the five lines say of a conversation, by how it ends."""

import re

import pytest

from benchmarks import exam
from tests.conversations.recorded import rest
from tests.hooked import Hooked
from tests.project import SHARED
from tests.transcripts import Claude, Codex, Copilot, Cursor, Gemini, OpenCode
from tests.whole_transcripts import WHOLE


def lines(project, *arguments, **options):
    """The five lines by their labels, then the present, and then the history."""
    sections = re.split(r"(?m)^(?=## )", project.onward("resume", *arguments, **options))
    history = "".join(section for section in sections if section.startswith("## Earlier"))
    present = "".join(section for section in sections if section not in history)
    top = dict(line.split(": ", 1) for line in present.splitlines()[1:6])
    return top | {"present": present, "history": history}


def two_requests_done(agent):
    agent.user("Fix the CSV export").edit("export.py").finish("Fixed the quoting.")
    return agent.user("Rename the amount column").edit("db.py").finish("Renamed it to total.")


@pytest.mark.parametrize("host", [Claude, Codex, Gemini, Copilot, OpenCode, Cursor, *WHOLE])
def test_the_goal_is_the_request_that_was_cut_off(folder, host):
    agent = two_requests_done(host(folder)).user("Add retries to the uploader")
    agent.say("Next I will wrap send() in a backoff loop.").edit("upload.py")
    brief = lines(folder)
    assert brief["Goal"] == "Add retries to the uploader"
    assert "edited upload.py" in brief["Now"]
    assert "wrap send() in a backoff loop" in brief["Next"]
    for finished in ("CSV export", "amount column"):
        assert (finished in brief["present"], finished in brief["history"]) == (False, True)


def test_an_approved_plan_names_the_goal(folder):
    plan = "# Plan: Move sessions to Redis\n1. Add the client\n2. Port the middleware"
    agent = Claude(folder).user("what about sessions").tool("ExitPlanMode", {"plan": plan}, "Yes.")
    assert lines(folder)["Goal"].startswith("Move sessions to Redis (a plan that the user approved")
    trailer = f"\n\nIf you need specific details from before, read {agent.path}"
    Claude(folder).user(f"Implement the following plan:\n\n{plan}{trailer}").edit("redis.py")
    brief = lines(folder)
    assert brief["Goal"].startswith("Move sessions to Redis")
    assert "Port the middleware" in brief["present"]
    assert "specific details" not in brief["present"]


def test_a_recap_counts_until_the_next_prompt(folder):
    agent = Claude(folder).user("Port the parser").edit("parser.py").finish("Ported the lexer.")
    agent.chain("system", subtype="away_summary", content="Porting it. Next: port the grammar.")
    assert "port the grammar" in lines(folder)["Next"]
    agent.append({"type": "ai-title", "aiTitle": "Old title"}).user("Write the changelog")
    brief = folder.onward("resume")
    assert "grammar" not in brief
    assert "Old title" not in brief


def test_a_summary_is_shown_only_where_it_stands_for_a_prompt(folder):
    agent = Claude(folder).user("Port the parser").edit("parser.py")
    agent.user("The lexer is ported.", isCompactSummary=True).finish("Done.")
    assert "lexer" not in folder.onward("resume")
    agent.user("The user asks for the grammar.", isCompactSummary=True).say("Reading it.")
    assert "unverified: The user asks for the grammar." in lines(folder)["history"]


def test_without_git_nothing_is_checked_against_the_repository(folder):
    Claude(folder).user("Port the parser").edit("parser.py")
    assert folder.onward("resume").splitlines()[0].endswith(", without git")
    folder.onward("start", "Port the parser")
    assert folder.onward("resume").splitlines()[0].endswith("the folder's files just now")


def test_a_later_run_of_the_tests_is_set_against_what_the_checkpoint_says(task):
    agent = Claude(task).user("Convert orders").run("pytest old.py", "147 passed in 1.0s")
    task.onward("check", "--keep", "--", "sh", "-c", "echo 147 passed in 1.0s", agent=agent)
    task.onward("checkpoint", "--now", "One test fails", agent=agent)
    agent.edit("app/db.py").run("pytest new.py", "5 passed in 1.0s").finish("Fixed.")
    brief = lines(task)
    assert brief["Now"] == "One test fails. Since that was written, `pytest new.py` gave 5 passed."
    assert re.search(
        r"147 passed.* Outdated.* Later, `pytest new.py` gave 5 passed", brief["Check"]
    )


def test_a_request_and_a_push_outlast_checkpoints_and_later_conversations(task):
    first = Claude(task).user("Convert orders")
    task.onward("checkpoint", "--now", "Begun", agent=first)
    first.run("gh pr create --fill", "https://github.com/acme/shop/pull/42").finish("Opened.")
    first.user("Review comments:\n1. Add a docstring.\n2. Give totals two decimals.").run_out()
    second = Codex(task).user("continue").edit("app/db.py")
    task.onward("checkpoint", "--now", "Comment 1 is fixed", agent=second)
    second.finish("One is fixed.")
    rest(first, days=2)
    brief = task.onward("resume")
    assert "> 2. Give totals two decimals." in brief
    assert "- `gh pr create --fill`: done, https://github.com/acme/shop/pull/42" in brief


def test_the_conversation_s_branch_is_named_when_it_is_not_checked_out(repo):
    Claude(repo).user("Fix the export").edit("app/db.py")
    assert lines(repo)["Tree"].startswith("on main. ")
    repo.git("switch", "-c", "hotfix")
    assert lines(repo)["Tree"].startswith("on hotfix, but the conversation was on main.")


@pytest.mark.parametrize(
    ("after", "is_backed"),
    [
        ((), False),
        (("pytest", "3 passed in 1.0s"), True),
        (("pytest", "1 failed, 2 passed in 1.0s", 1), False),
        (("ruff check", "All checks passed!"), False),
    ],
)
def test_a_claim_of_success_needs_a_fitting_run_after_the_last_edit(folder, after, is_backed):
    agent = Claude(folder).user("Fix the export").run("pytest", "3 passed in 1.0s").edit("a.py")
    (agent.run(*after) if after else agent).finish("All tests pass.")
    doubt = 'The agent said "All tests pass.", but no test run is known to have passed'
    assert (doubt in lines(folder)["Check"]) != is_backed


def test_a_saved_task_keeps_its_goal_and_a_later_request_shows_below_it(task):
    agent = Claude(task).user("Convert orders")
    task.onward("checkpoint", "--now", "Orders done", "--next", "Convert invoices", agent=agent)
    agent.finish("Converted.").user("Fix the login crash first").say("Let me read auth.py.")
    brief = lines(task)
    assert brief["Goal"] == "Move the orders API to SQLAlchemy 2.0."
    assert 'A later request is not finished: "Fix the login crash first"' in brief["Now"]
    first, then = brief["Next"].split(" After that, from the notes: ")
    assert ("Let me read auth.py." in first, then) == (True, "Convert invoices.")


def test_a_change_of_course_in_the_task_s_own_request_is_the_later_request(task):
    agent = Claude(task).user("Convert every repository")
    task.onward("checkpoint", "--next", "Convert invoices", agent=agent)
    agent.user("Do refunds first, and leave the table names alone").edit("app/repos/refunds.py")
    assert 'A later request is not finished: "Do refunds first, ' in lines(task)["Now"]


def test_a_checkpoint_offers_an_instruction_once(task):
    agent = Claude(task).user("Fix the README. Never change its headings.")
    assert "Never change its headings." in task.onward("checkpoint", "--now", "a", agent=agent)
    agent.edit("README.md").finish("Fixed.").user("Convert invoices")
    assert "headings" not in task.onward("checkpoint", "--now", "b", agent=agent)
    assert "Never change its headings." in task.onward("resume")


def test_a_conversation_that_was_cleared_is_not_still_at_work(task):
    old = Hooked(task, transcript=Claude(task).user("Convert orders"))
    task.onward("checkpoint", "--next", "Convert invoices", agent=old)
    assert "may still be" in Hooked(task).start()
    old.fire("SessionEnd", reason="clear")
    assert "may still be" not in Hooked(task).start("clear")


@pytest.mark.skipif(not (SHARED / "exam").is_dir(), reason="no public conversations here")
def test_real_conversations_cut_short():
    marks, _ = exam.sit(SHARED / "exam")
    assert {
        mark: marks[mark] for mark, least in exam.TARGETS.items() if marks[mark][0] < least
    } == {}


def test_a_correction_counts_where_the_transcript_has_no_times(folder):
    agent = Cursor(folder).user("Clean up the tables").say("I will drop the orders table.")
    agent.append({"type": "turn_ended", "status": "aborted"}).user("only the empty ones")
    brief = lines(folder)
    assert brief["Goal"].endswith('Then the user said "only the empty ones"')
    assert brief["Next"].startswith('Act on the user\'s message "only the empty ones"')


def test_next_names_an_edit_outside_the_repository_or_without_a_result(repo):
    agent = Claude(repo).user("Fix the bug in the library too")
    agent.tool("Read", {"file_path": "/srv/library/pack.py"}, "...")
    agent.tool("Edit", {"file_path": "/srv/library/pack.py"}, "Updated.")
    assert lines(repo)["Next"].endswith("The agent last edited pack.py.")
    agent.tool("Edit", {"file_path": str(repo.root / "unpack.py")})
    assert lines(repo)["Next"].endswith("The agent last began to edit unpack.py.")
