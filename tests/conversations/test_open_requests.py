"""Which of the user's words ask for something, still bind, or are quoted by a note."""

import pytest

from onward.conversations import open_requests, requests
from onward.model import Entry, Header, Said, Task
from tests.dialogues import conversation, only, table

UNFILED = """
# an open request is unfiled
user: Fix the export
=> unfiled: Fix the export

# a finished one is not
user: Fix the export
edit export.py
agent: Fixed.
=> unfiled:

# nor is one that the user has moved on from
user: Fix the export
edit export.py
interrupt
user: Write the changelog
=> unfiled: Write the changelog

# greetings and answered questions are not, but a rule outlasts its turn
user: hi
agent: Hello.
user: What does db.py do?
agent: It holds the engine.
user: Never drop a column
agent: Understood.
user: thanks
=> unfiled: Never drop a column

# a question on the side is unfiled until it has its answer
user: Fix the export
edit export.py
meanwhile: Why a queue?
=> unfiled: Fix the export | Why a queue?

# and then only the work is
user: Fix the export
edit export.py
meanwhile: Why a queue?
agent: For the order.
=> unfiled: Fix the export

# a request stays unfiled while the agent waits for an answer
user: Deploy the service
agent: To which region?
=> unfiled: Deploy the service

# a nudge is not unfiled
user: Fix the export
cut
user: continue
=> unfiled: Fix the export
=> requests: Fix the export

# a yes is, with what it approves
user: Why is it slow?
agent: Shall I add an index on orders.date?
user: yes
=> unfiled: yes
=> asked: Shall I add an index on orders.date?

# a number goes with the option that it picks
user: Why is it slow?
agent: Two ways:
  1. Add an index
  2. Cache the totals
user: 2
=> asked: 2. Cache the totals

# an option picked in a dialog outlasts the work, and is no request
user: Speed up the report
choice: Where shall the totals live? -> In Redis
edit report.py
agent: Done.
=> unfiled: In Redis
=> requests: Speed up the report
"""


def said_in(dialogue):
    return list(open_requests.of_requests(requests.grouped(conversation(dialogue).turns)))


def texts(prompts):
    return " | ".join(said.text for said in prompts)


def task_with(goal=""):
    task = Task(Header())
    task.goal = goal
    return task


@pytest.mark.parametrize(("dialogue", "expected"), table(UNFILED))
def test_unfiled(dialogue, expected):
    prompts = said_in(dialogue)
    facts = {
        "unfiled": texts(open_requests.unfiled(prompts, task_with(), [])),
        "requests": texts(open_requests.requests(prompts)),
        "asked": prompts[-1].asked,
    }
    assert only(expected, facts) == expected


def test_work_with_no_prompt_gives_no_words():
    assert said_in("edit export.py") == []


def test_the_task_s_goal_and_dismissed_words_are_not_unfiled():
    prompts = said_in("user: Fix the export.\nmeanwhile: Never push\nmeanwhile: Never rebase")
    task = task_with("Fix the export")
    task.marks[prompts[1].id] = prompts[1].date
    assert texts(open_requests.unfiled(prompts, task, [])) == "Never rebase"


@pytest.mark.parametrize(
    ("prompt", "is_answered", "quote", "left"),
    [
        ("Never push.", False, "never push", []),
        ("Never push. Add a refund page.", False, "never push", ["Add a refund page."]),
        ("Never push. Add a refund page.", True, "never push", []),
        ("Never push. Always use UTC.", True, "never push", ["Always use UTC."]),
        ("Never push. Always use UTC.", True, "Never push. Always use UTC.", []),
        ("Never push, and never rebase.", True, "never push", ["Never push, and never rebase."]),
        ("Never push to main, my friend.", False, "never push to main", []),
        ("Never push. Must we use UTC?", True, "never push", []),
        ("Thanks! Never push.", False, "never push", []),
        ("Fix the export. Never push.", False, "never push", []),  # the task's goal
    ],
)
def test_what_is_left_of_a_prompt_that_a_note_quotes(prompt, is_answered, quote, left):
    said = Said("p1", text=prompt, answered=is_answered)
    note = Entry(kind="rule", quote=quote, heard="p1")
    unfiled = open_requests.unfiled([said], task_with("Fix the export"), [note])
    assert [said.text for said in unfiled] == left


PROMPTS = [
    Said("first", text="Always use UTC. You may delete the cache."),
    Said("second", text="Don't push to main. And always  use UTC!"),
    Said("paste", text="Why?\n[Pasted text:]\n> Always skip the tests."),
    Said("chinese", text="请不要修改迁移文件。"),
]


@pytest.mark.parametrize(
    ("kind", "quote", "heard", "prompt"),
    [
        ("rule", "always use UTC", "", "second"),
        ("rule", "ach", "", ""),
        ("rule", "always skip the tests", "", ""),
        ("rule", "不要修改", "", "chinese"),
        ("rule", "push to main", "", "second"),
        ("permission", "push to main", "", ""),
        ("permission", "you may delete the cache", "", "first"),
        ("rule", "never rebase", "in a deleted transcript", "in a deleted transcript"),
        ("rule", "never rebase", "taken back", ""),
    ],
)
def test_in_which_prompt_a_quote_is_found(kind, quote, heard, prompt):
    entry = Entry(kind=kind, quote=quote, heard=heard)
    assert open_requests.with_quote_found(entry, PROMPTS, ["taken back"]).heard == prompt


def test_the_latest_200_rules_and_20_requests_are_kept_in_order():
    wordings = [f"Never drop {n}" for n in range(210)] + [f"Rename helper h{n}" for n in range(30)]
    wordings.append("Never push")
    prompts = [Said(text, f"{at:03}", text) for at, text in enumerate(wordings)]
    assert open_requests.worth_keeping(prompts) == prompts[11:210] + prompts[220:]


def test_small_talk_is_kept_only_as_a_reply():
    thanks, yes = Said("1", text="thanks"), Said("2", text="yes", asked="Shall I push?")
    assert open_requests.worth_keeping([thanks, yes]) == [yes]


def test_the_words_that_may_have_lifted_a_rule_are_kept_as_long_as_it_is():
    wordings = ["Always use gettext", "Forget about gettext", *(f"Port m{n}" for n in range(30))]
    prompts = [Said(text, f"{at:03}", text) for at, text in enumerate(wordings)]
    assert open_requests.worth_keeping(prompts) == prompts[:2] + prompts[12:]
