"""What the five lines say of a conversation, by how it ends."""

import pytest

from benchmarks import exam
from tests.hooked import Hooked
from tests.project import SHARED
from tests.transcripts import Claude, Codex, Copilot, Cursor, Gemini, OpenCode

OPTIONS = "Two ways:\n1. Add an index on orders.date\n2. Cache the totals in Redis\nWhich one?"


def lines(project, *arguments, **options):
    """The five lines by their labels, then the present, and then the history."""
    present, _, history = project.onward("resume", *arguments, **options).partition("## Earlier")
    top = dict(line.split(": ", 1) for line in present.splitlines()[1:6])
    return top | {"present": present, "history": history}


def two_requests_done(agent):
    agent.user("Fix the CSV export").edit("export.py").finish("Fixed the quoting.")
    return agent.user("Rename the amount column").edit("db.py").finish("Renamed it to total.")


@pytest.mark.parametrize("host", [Claude, Codex, Gemini, Copilot, OpenCode, Cursor])
def test_the_goal_is_the_request_that_was_cut_off(folder, host):
    agent = two_requests_done(host(folder)).user("Add retries to the uploader")
    agent.say("Next I will wrap send() in a backoff loop.").edit("upload.py")
    brief = lines(folder)
    assert brief["Goal"] == "Add retries to the uploader"
    assert "edited upload.py" in brief["Now"]
    assert "wrap send() in a backoff loop" in brief["Next"]
    for finished in ("CSV export", "amount column"):
        assert (finished in brief["present"], finished in brief["history"]) == (False, True)


def test_finished_work_is_no_goal(folder):
    two_requests_done(Claude(folder)).user("thanks!").finish("You are welcome.")
    brief = lines(folder)
    assert brief["Goal"] == 'none open. The last request was answered: "Rename the amount column"'
    assert brief["Next"].startswith("Wait for the user's next request.")


def test_a_finished_request_is_named_with_what_the_user_added_to_it(folder):
    agent = Claude(folder).user("Fix the flaky upload test").finish("It races with the worker.")
    agent.user("Make the test wait for the worker").edit("test_upload.py").finish("It waits now.")
    assert '"Fix the flaky upload test", then "Make the test wait' in lines(folder)["Goal"]


def test_work_that_was_only_announced_is_still_open(folder):
    Claude(folder).user("Add an index on orders").finish("I will write the migration.")
    brief = lines(folder)
    assert brief["Goal"] == "Add an index on orders"
    assert "I will write the migration." in brief["Next"]


@pytest.mark.parametrize(
    ("offer", "yes"),
    [
        ("Want me to add an index on orders.date?", "yes"),
        ("需要我给 orders.date 加上索引吗？", "好的"),
        ("orders.date にインデックスを追加しましょうか？", "はい、お願いします"),
    ],
)
def test_a_yes_means_the_proposal_before_it(folder, offer, yes):
    agent = Claude(folder).user("Why is the report slow?").finish(f"It scans the table.\n{offer}")
    assert lines(folder)["Next"].startswith("Wait for the user's answer.")
    agent.user(yes)
    assert lines(folder)["Next"] == f'Do what the user has just approved: "{offer}"'


@pytest.mark.parametrize("reply", ["2", "go with the second one"])
def test_a_number_means_that_option(folder, reply):
    Claude(folder).user("Speed up the report").finish(OPTIONS).user(reply)
    action = lines(folder)["Next"]
    assert ("Cache the totals in Redis" in action, "index" in action) == (True, False)


def test_a_refusal_approves_nothing(folder):
    agent = Claude(folder).user("Why is it slow?").finish("A scan. Shall I drop the table?")
    agent.user("no, don't")
    brief = lines(folder)
    assert "approved" not in brief["present"]
    assert '"no, don\'t", in reply to' in brief["Next"]


def test_where_the_prompt_names_nothing_the_agent_s_opening_words_do(folder):
    agent = two_requests_done(Claude(folder)).user("this one too")
    agent.say("The invoice importer drops its currency field as well.").edit("importer.py")
    assert "In the agent's words: \"The invoice importer drops" in lines(folder)["Goal"]


def test_a_question_on_the_side_does_not_end_the_work(folder):
    agent = Claude(folder).user("Add retries to the uploader")
    agent.say("Now I will add the backoff to send().").edit("upload.py").interrupt()
    agent.user("why does the uploader use a queue?").finish("To keep the order of the parts.")
    brief = lines(folder)
    assert "Add retries to the uploader" in brief["Goal"]
    assert "backoff" in brief["Next"]


def test_what_the_user_interrupted_is_not_simply_to_be_carried_on(folder):
    Claude(folder).user("Clean up the tables").say("I will drop the orders table.").interrupt()
    assert lines(folder)["Next"].startswith("The user interrupted the agent")


def test_an_approved_plan_names_the_goal(folder):
    plan = "# Plan: Move sessions to Redis\n1. Add the client\n2. Port the middleware"
    agent = Claude(folder).user("what about sessions").tool("ExitPlanMode", {"plan": plan}, "Yes.")
    assert lines(folder)["Goal"].startswith("Move sessions to Redis (the agent's plan, approved")
    trailer = f"\n\nIf you need specific details from before, read {agent.path}"
    Claude(folder).user(f"Implement the following plan:\n\n{plan}{trailer}").edit("redis.py")
    brief = lines(folder)
    assert brief["Goal"].startswith("Move sessions to Redis")
    assert "Port the middleware" in brief["present"]
    assert "specific details" not in brief["present"]


def test_a_to_do_list_counts_only_in_its_own_episode(folder):
    agent = Claude(folder).user("Convert the repositories")
    agent.plan({"Convert orders": "completed", "Convert invoices": "in_progress"})
    assert lines(folder)["Next"] == "Convert invoices. (from the agent's plan)"
    agent.edit("invoices.py").finish("Done.").user("Write the changelog").say("Reading the log.")
    assert "invoices" not in lines(folder)["present"].split("\nCheck:")[0]


def test_a_recap_counts_until_the_next_prompt(folder):
    agent = Claude(folder).user("Port the parser").edit("parser.py").finish("Ported the lexer.")
    agent.chain("system", subtype="away_summary", content="Porting it. Next: port the grammar.")
    assert "port the grammar" in lines(folder)["Next"]
    agent.append({"type": "ai-title", "aiTitle": "Old title"}).user("Write the changelog")
    brief = folder.onward("resume")
    assert "grammar" not in brief
    assert "Old title" not in brief


def test_a_summary_counts_in_the_turn_that_it_was_written_in(folder):
    summary = (
        "8. Current Work:\n   Porting the lexer.\n9. Optional Next Step:\n   Port the grammar."
    )
    agent = Claude(folder).user("Port the parser").edit("parser.py")
    agent.user(summary, isCompactSummary=True)
    assert "Port the grammar." in lines(folder)["Next"]
    agent.finish("Done.").user("Write the changelog")
    assert "grammar" not in folder.onward("resume")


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


def test_a_change_of_course_in_the_task_s_own_episode_is_the_later_request(task):
    agent = Claude(task).user("Convert every repository")
    task.onward("checkpoint", "--next", "Convert invoices", agent=agent)
    agent.user("Do refunds first, and leave the table names alone").edit("app/repos/refunds.py")
    assert 'A later request is not finished: "Do refunds first, ' in lines(task)["Now"]


def test_greetings_and_answered_questions_are_not_left_to_file(task):
    agent = Claude(task).user("hi").finish("Hello.")
    task.onward("resume", agent=agent)
    agent.user("What does db.py do?").finish("It holds the engine.")
    agent.user("Never drop a column").finish("Understood.").user("thanks")
    assert [said["text"] for said in task.json("resume")["said"]] == ["Never drop a column"]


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
