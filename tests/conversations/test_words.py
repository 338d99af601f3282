"""The user's words that a task keeps."""

import re

from tests.transcripts import (
    Claude,
    Codex,
)

FAILURES = "".join(f"FAILED tests/test_invoices.py::test_{n} - Error\n" for n in range(21))
RESULT = FAILURES + "21 failed, 97 passed in 14.02s\n"


def test_words_and_test_results_outlive_the_transcript(task):
    agent = Codex(task).user("Never drop a column").run("pytest -q", RESULT, code=1)
    assert '- "Never drop a column"' in task.onward("checkpoint")
    agent.path.unlink()
    report = task.json("resume")
    assert re.search(r":1; not yet filed, id \w+\): Never drop a column", report["brief"])
    assert "`pytest -q` gave 97 passed, 21 failed" in report["brief"]
    assert report["checks"][0]["state"] == "current"
    assert "Never drop" not in task.read(".onward/tasks/migrate/task.md")
    assert "Never drop" not in task.read(".onward/tasks/migrate/timeline.md")


def test_words_stay_until_filed_or_dismissed(task):
    agent = Claude(task).user("Fix it. Never drop a column. Always use UTC.").finish("Fixed.")
    agent.user("Don't use tabs")
    task.note("rule", "No dropped columns", "--quote", "never  drop a column", agent=agent)
    first, second = task.json("resume")["said"]
    assert (first["text"], second["text"]) == ("Fix it. Always use UTC.", "Don't use tabs")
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
