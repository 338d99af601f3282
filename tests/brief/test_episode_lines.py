"""How the five lines word an episode. The tables in `tests/conversations` say what they choose."""

import pytest

from tests.brief.in_process import recovered
from tests.dialogues import only, table

LINES = """
# finished work is no goal
user: Rename the amount column
edit db.py
agent: Renamed it to total.
user: thanks!
=> Goal: none open. The last request was answered: "Rename the amount column"
=> Next: Wait for the user's next request. The agent's answer ended: "Renamed it to total."

# a finished request is named with what the user added to it
user: Fix the flaky upload test
agent: It races with the worker.
user: Make the test wait for the worker
edit test_upload.py
agent: It waits now.
=> Goal: none open. The last request was answered: "Fix the flaky upload test",
   then "Make the test wait for the worker"

# work that was only announced is still open
user: Add an index on orders
agent: I will write the migration.
=> Goal: Add an index on orders
=> Next: Go on where the agent stopped. It said: "I will write the migration."

# an offer waits
user: Why is the report slow?
agent: Want me to add an index on orders.date?
=> Next: Wait for the user's answer.
   The agent's last message ended: "Want me to add an index on orders.date?"

# a yes means the proposal before it
user: Why is the report slow?
agent: It scans the table.
  Want me to add an index on orders.date?
user: yes
=> Next: Do what the user has just approved: "Want me to add an index on orders.date?"

# in Chinese
user: Why is the report slow?
agent: It scans the table.
  需要我给 orders.date 加上索引吗？
user: 好的
=> Next: Do what the user has just approved: "需要我给 orders.date 加上索引吗？"

# in Japanese
user: Why is the report slow?
agent: It scans the table.
  orders.date にインデックスを追加しましょうか？
user: はい、お願いします
=> Next: Do what the user has just approved: "orders.date にインデックスを追加しましょうか？"

# a reply that picks an option means that option
user: Speed up the report
agent: Two ways:
  1. Add an index on orders.date
  2. Cache the totals in Redis
  Which one?
user: go with the second one
=> Next: Act on the user's message "go with the second one",
   which picks the agent's option "2. Cache the totals in Redis"

# a refusal approves nothing
user: Why is it slow?
agent: Shall I drop the table?
user: no, don't
=> Goal: act on the user's "no, don't", in reply to "Shall I drop the table?"
=> Next: Act on the user's message "no, don't", in reply to "Shall I drop the table?"

# where the prompt names nothing, the agent's opening words do
user: this one too
agent: The invoice importer drops its currency field as well.
edit importer.py
=> Goal: this one too.
   In the agent's words: "The invoice importer drops its currency field as well."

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

# what the user interrupted is not simply to be carried on
user: Clean up the tables
agent: I will drop the orders table.
interrupt
=> Next: The user interrupted the agent, and has not said why.
   It had said: "I will drop the orders table."

# a step says where it comes from
user: Convert the repositories
todo: [x] Convert orders; [>] Convert invoices
=> Next: Convert invoices. (from the agent's plan)
"""


@pytest.mark.parametrize(("dialogue", "expected"), table(LINES))
def test_the_five_lines(dialogue, expected):
    lines = dict(line.split(": ", 1) for line in recovered(dialogue).splitlines()[1:6])
    assert only(expected, lines) == expected


def test_a_to_do_list_counts_only_in_its_own_episode():
    done = "user: Convert them\ntodo: [>] Convert invoices\nedit a.py\nagent: Done."
    assert "invoices" not in recovered(f"{done}\nuser: Write the changelog\nagent: Reading.\ncut")
