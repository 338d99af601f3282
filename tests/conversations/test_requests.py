"""Which turns make one request, and how the work on it stands."""

import pytest

from onward.conversations import requests
from tests.dialogues import conversation, only, table

GROUPS = """
# each finished request stands alone
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: Rename the amount column
=> requests: 1 | 2
=> is_reply: False

# thanks belong to the work before them, and a greeting to none
user: hi
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: ok, thanks
=> requests: 2 3
=> state: done

# what is typed during the work steers it, whatever its subject
user: Fix the CSV export
edit export.py
meanwhile: Rename the amount column
choice: To what? -> total
=> requests: 1 2 3
=> first: 1

# two prompts in a row are one request
user: Fix the CSV export
user: Rename the amount column
=> requests: 1 2

# after a cut a prompt is new work, and a continue is not
user: Fix the CSV export
edit export.py
user: Rename the amount column
edit db.py
user: continue
=> requests: 1 | 2 3

# a remark after an interruption steers the work
user: Fix the CSV export
edit export.py
interrupt
user: Our customers mostly have Excel
=> requests: 1 2

# so does an order on the same subject, or one that points back
user: Fix the CSV export
edit export.py
interrupt
user: Make the export use semicolons
interrupt
user: Write it with pandas instead
=> requests: 1 2 3

# an order on another subject does not
user: Fix the CSV export
edit export.py
interrupt
user: Rename the amount column
=> requests: 1 | 2

# a request that was stopped at once counts in its new words
user: Add retries to the uploader
interrupt
user: Add three retries to the uploader
=> first: 2

# a continue is not the request, once there is one
user: continue
edit export.py
meanwhile: The export needs semicolons
=> first: 2

# a yes takes an offer, also after an interruption
user: Why is the report slow?
agent: Shall I add an index on orders.date?
interrupt
user: yes
=> requests: 1 | 2
=> is_reply: True

# a firm yes is a reply, whatever follows
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: Yes, and write the changelog too, since we release on Friday and nobody has begun on that.
=> is_reply: True

# so is a short order in the words of the offer
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: add the index
=> is_reply: True

# ok before another order is none
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: Ok, now write the changelog
=> is_reply: False

# nor is a slash command
user: Deploy the service
agent: To which region?
user: /security-scan src
=> is_reply: False
"""

PLANS = """
# a plan is not approved by being proposed
user: Think about sessions
plan: Move sessions to Redis
=> approved:
=> state: waiting

# it is approved in the host's dialog
user: Think about sessions
plan: Move sessions to Redis
approve
=> approved: Move sessions to Redis

# or by an order
user: Think about sessions
plan: Move sessions to Redis
user: Implement the plan
=> approved: Move sessions to Redis

# or by the edits that follow
user: Think about sessions
plan: Move sessions to Redis
user: The client comes first, since all else needs it, and then the middleware, and then the docs
edit client.py
=> approved: Move sessions to Redis

# but not by a question
user: Think about sessions
plan: Move sessions to Redis
user: Why Redis?
=> approved:

# nor by edits after the user turned it down
user: Think about sessions
plan: Move sessions to Redis
interrupt
user: no, Postgres
edit db.py
=> approved:
"""

STATES = """
# work that was cut off is open
user: Fix the export
edit export.py
=> state: open

# so is work with a subagent that has not reported
user: Review the export
subagent: Read the writer
agent: A subagent has the writer.
=> state: open

# or with steps left
user: Convert the repositories
edit orders.py
todo: [x] Convert orders; [ ] Convert invoices
agent: Orders has the new session.
=> state: open

# steps that the agent worked past were only left unticked
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
edit orders.py
agent: Both have the new session.
=> state: done

# a claim of success outweighs steps that are left
user: Convert the repositories
todo: [x] Convert orders; [ ] Run the tests
agent: All tests pass.
=> state: done

# an answer may say that there is more
user: Fix the five comments
edit export.py
agent: Two are fixed so far.
=> state: open

# an order that needed no change is done
user: Add an index on orders
agent: That index exists already.
=> state: done

# an offer to begin what was ordered waits
user: Fix the export
agent: The quoting is wrong. Want me to replace the writer?
=> state: waiting

# so does a question
user: Deploy the service
edit deploy.yml
agent: To which region?
=> state: waiting

# an offer of more does not
user: Fix the export
edit export.py
agent: The quoting was wrong. Want me to add a test?
=> state: done

# a question that stopped the work does not end it
user: Add retries to the uploader
edit upload.py
meanwhile: Why does it use a queue?
agent: To keep the order of the parts.
=> state: open

# unless the answer says that it is done
user: Add retries to the uploader
edit upload.py
meanwhile: Why does it use a queue?
agent: To keep the order of the parts. All tests pass.
=> state: done
"""


@pytest.mark.parametrize(("dialogue", "expected"), table(GROUPS + PLANS + STATES))
def test_requests(dialogue, expected):
    every = requests.grouped(conversation(dialogue).turns)
    last = every[-1]
    facts = {
        "requests": " | ".join(" ".join(str(turn.number) for turn in r.turns) for r in every),
        "first": last.first.number,
        "is_reply": last.is_reply,
        "approved": last.approved_plan.text,
        "state": last.state,
    }
    assert only(expected, facts) == expected


def test_a_conversation_that_begins_with_no_prompt_carries_on_the_one_before():
    first = conversation("user: Convert orders\nedit orders.py\nagent: Half of it is there.")
    second = conversation("edit invoices.py", id="second", minute=1)
    assert len(requests.grouped([*first.turns, *second.turns])) == 1


def test_a_prompt_in_another_conversation_steers_nothing():
    first = conversation("user: Convert orders\nedit orders.py\ninterrupt")
    second = conversation("user: The orders page is slow", id="second", minute=1)
    assert len(requests.grouped([*first.turns, *second.turns])) == 2
