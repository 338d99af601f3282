"""What Goal, Now and Next say of a conversation, and what it is called in a list."""

import pytest

from onward.conversations import work_in_hand
from tests.brief.in_process import recovered
from tests.dialogues import conversation, only, table

GOALS = """
# finished work is no goal
user: Rename the amount column
edit db.py
agent: Renamed it to total.
user: thanks!
=> Goal: none open. The last request was answered: "Rename the amount column"
=> Next: Wait for the user's next request. The agent's answer ended: "Renamed it to total."

# a closing commit is not the name of the work, nor is a question before it
user: Add a waiting list to court bookings
edit queue.py
agent: That is done.
user: Which tests cover bookings?
agent: Those in tests/courts.
user: commit
run git commit -am list
agent: Committed.
user: pr?
=> Goal: Add a waiting list to court bookings · Then the user said "pr?"
=> Next: Act on the user's message "pr?", which follows "Add a waiting list to court bookings"
=> about: Add a waiting list to court bookings

# a continue goes on with the work before it
user: Convert the billing repositories
edit orders.py
agent: Orders has the new session.
user: continue
edit invoices.py
=> Goal: Convert the billing repositories
=> Next: Go on with the user's message "Convert the billing repositories".
   The agent last edited invoices.py.

# so does a part of the request, asked for again
user: Push, tick every box of the template, and open the pull request
run git push
agent: It is open.
user: tick every box
=> Goal: Push, tick every box of the template, and open the pull request
   · Then the user said "tick every box"

# an order stays the goal while there have been only words
user: Fix the flaky upload test
agent: It races with the worker.
user: Make the test wait for the worker
=> Goal: Fix the flaky upload test · Then the user said "Make the test wait for the worker"

# and through the user's answer to a question
user: Deploy the service
edit deploy.yml
agent: To which region?
user: eu-west-1
=> Goal: Deploy the service · Then the user said "eu-west-1", in reply to "To which region?"
=> Next: Act on the user's reply "eu-west-1" to the agent's "To which region?"

# a yes means the proposal before it
user: Why is the report slow?
agent: It scans the table.
  Want me to add an index on orders.date?
user: yes
=> Goal: "yes", in reply to "Want me to add an index on orders.date?"
=> Next: Act on the user's reply "yes" to the agent's "add an index on orders.date?"
=> about: Want me to add an index on orders.date?

# in Chinese
user: Why is the report slow?
agent: 需要我给 orders.date 加上索引吗？
user: 好的
=> Goal: "好的", in reply to "需要我给 orders.date 加上索引吗？"

# in Japanese
user: Why is the report slow?
agent: orders.date にインデックスを追加しましょうか？
user: はい、お願いします
=> Goal: "はい、お願いします", in reply to "orders.date にインデックスを追加しましょうか？"

# a refusal is given in its own words
user: Why is it slow?
agent: Shall I drop the orders table?
user: no, don't
=> Next: Act on the user's reply "no, don't" to the agent's "drop the orders table?"

# numbers mean the items of the last list that has them
user: Review the importer
agent: 5. A leak
  6. A race in the writer
  7. No timeout
user: How bad is the leak?
agent: 1. It is small
  2. It is rare
user: fix 6 and 7
=> Goal: "fix 6 and 7", in reply to "6. A race in the writer 7. No timeout"

# a number that counts something means no item
user: Review the importer
agent: 2. A leak
  3. A race
user: Retry each upload 3 times
=> Goal: Retry each upload 3 times

# where the prompt names nothing, the agent's opening words do
user: this one too
agent: The invoice importer drops its currency field as well.
edit importer.py
=> Goal: this one too
   · The agent began: "The invoice importer drops its currency field as well."
=> about: The invoice importer drops its currency field as well.

# what looks pasted names nothing
user: ❯ make deploy
  error: no such host as staging.example.com was found by any of the three name servers
  error: no such host as staging.example.com was found by any of the three name servers
  error: no such host as staging.example.com was found by any of the three name servers
  error: no such host as staging.example.com was found by any of the three name servers
  error: the deploy failed
  Find out why the deploy cannot reach staging
=> Goal: Find out why the deploy cannot reach staging

# an approved plan names the goal
user: what about sessions
plan: # Plan: Move sessions to Redis
  1. Add the client
user: Implement the plan
=> Goal: Move sessions to Redis (a plan that the user approved)
=> Next: Carry out the plan that the user approved, "Move sessions to Redis".

# and does so again when the user speaks of it
user: what about sessions
plan: Move sessions to Redis
approve
edit client.py
agent: The client is there.
user: Bump the version number
edit pyproject.toml
agent: Bumped.
user: ok now do the rest of the plan
=> Goal: Move sessions to Redis (a plan that the user approved)
   · Then the user said "ok now do the rest of the plan"

# a recap counts until the agent goes on
user: Port the parser
agent: Ported the lexer.
recap: Porting the parser to Rust. Next: port the grammar.
=> Goal: none open. By the agent's own recap: "Porting the parser to Rust."
=> Next: The agent's recap for the user says: "Next: port the grammar."
"""

ACTIONS = """
# Next only begins what Goal has said
user: Wrap each billing query in a transaction, so that a failed payment rolls back its invoice
=> Next: Act on the user's message "Wrap each billing query in a transaction, so that a failed…"

# the agent's last words go with its last call
user: Add retries to the uploader
agent: I will wrap send() in a loop.
run cd /app && pytest -q -> 1 failed
=> Next: Go on where the agent stopped. It last ran `pytest -q` (failed), after saying:
   "I will wrap send() in a loop."

# what the user typed since comes before them
user: Add retries to the uploader
agent: I will wrap send() in a loop.
meanwhile: with tenacity
=> Next: Act on the user's message "with tenacity", which follows "Add retries to the uploader"

# an answer that says there is more leaves the work open
user: Fix the five review comments
edit export.py
agent: Two are fixed so far.
=> Next: Follow up on the agent's last answer: "Two are fixed so far."

# an offer waits
user: Why is the report slow?
agent: Want me to add an index on orders.date?
=> Next: Wait for the user's answer to "Want me to add an index on orders.date?"

# so does a plan
user: Think about sessions
plan: Move sessions to Redis
=> Next: Wait for the user to approve the plan "Move sessions to Redis".

# a question on the side does not end the work
user: Add retries to the uploader
agent: Now I will add the backoff to send().
edit upload.py
interrupt
user: why does the uploader use a queue?
agent: To keep the order of the parts.
=> Goal: Add retries to the uploader
=> Next: The user stopped the work with a question, now answered.
   It had got to: "Now I will add the backoff to send()."

# and a continue goes back to that work
user: Add retries to the uploader
agent: Now I will add the backoff to send().
edit upload.py
meanwhile: why does the uploader use a queue?
agent: To keep the order of the parts.
user: continue
=> Next: Go on where the agent stopped. It said: "Now I will add the backoff to send()."

# what the user interrupted is not simply to be carried on
user: Clean up the tables
agent: I will drop the orders table.
interrupt
=> Next: The user interrupted the agent, and has not said why.
   It had said: "I will drop the orders table."

# a step says where it comes from
user: Convert the repositories
todo: [x] Convert orders; [>] Convert invoices
=> Next: Convert invoices. (from the agent's to-do list)

# and that edits came after it
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
edit orders.py
=> Next: Convert orders. (from the agent's to-do list, which later edits may have passed)

# a list that the agent has worked past is not next
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
edit orders.py
edit invoices.py
agent: Now the changelog.
cut
=> Next: Go on where the agent stopped. It said: "Now the changelog."

# even if it said nothing
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
edit orders.py
edit invoices.py
=> Next: Go on with the user's message "Convert the repositories".
   The agent last edited invoices.py.

# a subagent that has not reported is
user: Review the export
agent: I will ask for a second opinion.
subagent: Read the writer
=> Next: Get the result of the subagent "Read the writer", or finish its task.
"""


def five_lines(dialogue):
    return dict(line.split(": ", 1) for line in recovered(dialogue).splitlines()[1:6])


@pytest.mark.parametrize(("dialogue", "expected"), table(GOALS + ACTIONS))
def test_the_five_lines(dialogue, expected):
    facts = five_lines(dialogue) | {"about": work_in_hand.about(conversation(dialogue))}
    assert only(expected, facts) == expected


@pytest.mark.parametrize("word", ["invoice ", "发票"])
@pytest.mark.parametrize(
    "dialogue",
    [
        "user: Fix {0}\nmeanwhile: and {0}",
        "user: Why?\nagent: Shall I fix {0}?\nuser: yes\nagent: Now {0}\nrun make {0}",
        "user: Fix {0}\ntodo: [>] {0}\nagent: {0}\ncut",
        "user: Fix {0}\nedit a.py\nagent: Fixed {0}\nuser: commit\nagent: Did {0}",
        "user: Fix {0}\nsubagent: {0}\nsubagent: {0}\nsubagent: {0}\nedit {0}",
    ],
)
def test_the_lines_stay_short(dialogue, word):
    lines = five_lines(dialogue.format(word * 500))
    assert max(len(lines[label].encode()) for label in ("Goal", "Now", "Next")) <= 350


def test_a_to_do_list_counts_only_in_its_own_request():
    done = "user: Convert them\ntodo: [>] Convert invoices\nedit a.py\nagent: Done."
    assert "invoices" not in recovered(f"{done}\nuser: Write the changelog\nagent: Reading.\ncut")


@pytest.mark.parametrize("closing", ["cmomit", "is CI green?", "yep send it"])
def test_a_few_closing_words_do_not_name_a_conversation(closing):
    work = "user: Add a waiting list\nedit queue.py\nagent: It is there."
    named = work_in_hand.about(conversation(f"{work}\nuser: {closing}\nagent: Yes."))
    assert named == "Add a waiting list"
