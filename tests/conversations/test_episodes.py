"""What each prompt does, which turns belong together, and how the work stands."""

import pytest

from onward.conversations import episodes
from tests.dialogues import conversation, only, table

ROLES = """
# an order is a request
user: Add retries to the uploader
=> role: request

# a question asks for words
user: Why is the report slow?
=> role: question

# a greeting asks for nothing
user: hi
=> role: greeting

# work that no prompt precedes
edit upload.py
=> role: unprompted

# a yes replies to the offer
user: Why is the report slow?
agent: It scans the table. Want me to add an index on orders.date?
user: yes
=> role: reply
=> asked: Want me to add an index on orders.date?

# a yes with thanks still takes the offer
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: yes, thanks
=> role: reply

# ok with thanks approves nothing where nothing was offered
user: Fix the export
edit export.py
agent: Fixed the quoting.
user: ok, thanks
=> role: greeting

# thanks alone does not take an offer
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: thanks
=> role: greeting

# go ahead replies to the end of a message that asked nothing
user: Why is the report slow?
agent: It scans the table.
  The cure is an index.
user: go ahead
=> role: reply
=> asked: It scans the table. The cure is an index.

# continue after a cut is a nudge, and replies to nothing
user: Add retries to the uploader
agent: Let me read send().
cut
user: continue
=> role: nudge
=> asked:

# a yes after an interruption still takes the offer
user: Why is the report slow?
agent: Shall I add an index on orders.date?
interrupt
user: yes
=> role: reply
=> asked: Shall I add an index on orders.date?
=> steers: False

# a yes after unanswered thanks still takes the offer
user: Why is the report slow?
agent: Shall I add an index on orders.date?
user: thanks
user: yes
=> asked: Shall I add an index on orders.date?

# a yes takes the offer in the answer to thanks
user: Fix the export
agent: Fixed.
user: thanks
agent: You are welcome. Shall I finish the invoice importer?
user: yes
=> asked: Shall I finish the invoice importer?

# what is typed during the work replies to no question that the agent asked itself
user: Fix the export
agent: Is the quoting wrong?
meanwhile: the delimiter
=> role: request
=> steers: True

# a firm yes is a reply, whatever follows
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: Yes, and write the changelog too, since we release on Friday and nobody has begun on that.
=> role: reply

# a yes to nothing is a request
user: Why is the report slow?
agent: It scans the table.
user: Yes, I thought so. Write the changelog.
=> role: request

# ok before another order is no answer
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: Ok, now write the changelog
=> role: request
=> asked:

# a refusal is a reply, even with another order
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: No, write the changelog
=> role: reply

# a question in return is no answer
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: How large would the index be?
=> role: question

# a pasted error is no answer
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: no, look
  error: relation orders is missing
  error: the index failed
=> role: request

# a long answer to a question uses the words of the message
user: Speed up the report
agent: Totals could live in Redis or in a summary table. Which do you prefer?
user: Use the summary table for the totals, because operations will not run Redis for one report.
=> role: reply

# a long prompt on something else answers no question
user: Speed up the report
agent: Totals could live in Redis or in a summary table. Which do you prefer?
user: The login page has been crashing for every customer in Norway since the deploy this morning.
=> role: request

# a long prompt after an offer of more is a request, even on the same subject
user: Speed up the report
edit report.py
agent: Totals now live in a summary table. Let me know if you want charts.
user: Move the summary table for the totals to the archive schema, where operations can see it.
=> role: request

# a short order in the words of the offer takes it
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: add the index
=> role: reply

# so does its verb alone
user: Fix the export
agent: Fixed the quoting. Want me to commit?
user: commit
=> role: reply

# a short order that points at the offer takes it
user: Why is the report slow?
agent: Want me to add an index on orders.date?
user: implement that
=> role: reply

# a few words that order nothing answer the question
user: Deploy the service
agent: To which region?
user: eu-west-1
=> role: reply

# a sentence that orders nothing answers the question
user: Deploy the service
agent: To which region?
user: Frankfurt, since most of our customers live near there
=> role: reply

# a slash command answers no question
user: Deploy the service
agent: To which region?
user: /security-scan src
=> role: request

# a number picks that option
user: Speed up the report
agent: Two ways:
  1. Add an index on orders.date
  2. Cache the totals in Redis
user: 2
=> role: reply
=> chosen: 2. Cache the totals in Redis

# a number is a plain answer where there are no options
user: Add retries
agent: How many?
user: 3
=> role: reply
=> chosen:

# an option picked in the host's dialog is a reply
user: Speed up the report
choice: Where shall the totals live? -> Use Redis
=> role: reply
=> asked: Where shall the totals live?

# a yes to a plan replies to its title
user: Think about sessions
plan: # Plan: Move sessions to Redis
  1. Add the client. Is a pool needed?
user: yes
=> role: reply
=> asked: Move sessions to Redis

# an order of work after a plan accepts it
user: Think about sessions
plan: # Plan: Move sessions to Redis
user: Implement the plan
=> role: reply

# a long remark on a plan does not accept it
user: Think about sessions
plan: # Plan: Move sessions to Redis
  Sessions need a Redis pool. Is one enough?
user: Operations will not run Redis just for sessions, so we need a way that works with Postgres.
=> role: request

# an order to look after a plan does not accept it
user: Think about sessions
plan: # Plan: Move sessions to Redis
user: Explain the eviction policy
=> role: request
"""

JOINS = """
# each finished request is an episode
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: Rename the amount column
=> episodes: 1 | 2

# thanks belong to the work before them
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: thanks
=> episodes: 1 2

# a greeting is no part of the request after it
user: hi
user: Fix the CSV export
=> episodes: 1 | 2
=> steers: False

# what is typed during the work steers it, whatever its subject
user: Fix the CSV export
edit export.py
meanwhile: Rename the amount column
=> episodes: 1 2

# two prompts in a row are one request
user: Fix the CSV export
user: Rename the amount column
=> episodes: 1 2

# a new order after a cut is new work, if the agent had spoken
user: Fix the CSV export
agent: Let me read the writer.
cut
user: Rename the amount column
=> episodes: 1 | 2

# a new order after a cut is new work, if the agent had run something
user: Fix the CSV export
run pytest -> 3 failed
user: Rename the amount column
=> episodes: 1 | 2

# a new order after a cut is new work, if the agent had edited
user: Fix the CSV export
edit export.py
user: Rename the amount column
=> episodes: 1 | 2

# a request that the user stopped at once gives way to another
user: Fix the CSV export
interrupt
user: Rename the amount column
=> episodes: 1 | 2

# an order on the same subject steers the interrupted work
user: Fix the CSV export
edit export.py
interrupt
user: Make the CSV export use semicolons
=> episodes: 1 2

# whatever its verb
user: Fix the CSV export
edit export.py
interrupt
user: Rewrite the export
=> episodes: 1 2

# but one word in common, of several, is not the same subject
user: Fix the CSV export
edit export.py
interrupt
user: Write the CSV importer
=> episodes: 1 | 2

# an order in the agent's own words steers it
user: Fix the CSV export
agent: I will replace the quoting library.
interrupt
user: Upgrade the quoting library
=> episodes: 1 2

# an order that points back steers it
user: Fix the CSV export
edit export.py
interrupt
user: Write it with pandas instead
=> episodes: 1 2

# a long order is new work, though it holds an "it"
user: Fix the CSV export
edit export.py
interrupt
user: Rename the amount column in the billing schema, and migrate it on staging before the weekend
=> episodes: 1 | 2

# a remark that orders nothing steers it
user: Fix the CSV export
edit export.py
interrupt
user: Our customers mostly have Excel
=> episodes: 1 2

# a rule steers it
user: Fix the CSV export
edit export.py
interrupt
user: Use tabs for indentation
=> episodes: 1 2

# any question that breaks in belongs to the work
user: Fix the CSV export
edit export.py
interrupt
user: Which Python runs on staging?
=> episodes: 1 2

# work that went on at a mere continue can be steered
user: continue
edit export.py
interrupt
user: Our customers mostly have Excel
=> episodes: 1 2

# work from before any prompt stands alone
edit export.py
user: Our customers mostly have Excel
=> episodes: 0 | 1

# a turn that a compaction robbed of its prompt is new work
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
summary: The user wants the amount column renamed.
edit db.py
=> episodes: 1 | 2
=> current: 2

# an answer to the agent's question goes on with the work
user: Deploy the service
edit deploy.yml
agent: To which region?
user: eu-west-1
=> episodes: 1 2

# a yes to the cure goes on from the question
user: Why is the report slow?
agent: It scans the table. Want me to add an index?
user: yes
=> episodes: 1 2

# a yes to an offer of more, after finished work, is new work
user: Fix the CSV export
edit export.py
agent: Fixed the quoting. Want me to add a JSON export?
user: yes
=> episodes: 1 | 2

# so is continue, after such an offer
user: Fix the CSV export
edit export.py
agent: Fixed the quoting. Want me to add a JSON export?
user: go on
=> episodes: 1 | 2

# go ahead after finished work is new work
user: Fix the CSV export
edit export.py
agent: Fixed the quoting. The JSON export has the same flaw.
user: go ahead
=> episodes: 1 | 2

# continue after a finished turn goes on with the same work
user: Convert the repositories
edit orders.py
agent: Converted orders.
user: continue
=> episodes: 1 2

# while there are only words, talk of the same subject belongs to the order
user: Fix the flaky upload test
agent: It races with the worker.
user: Make the upload test wait for the worker
=> episodes: 1 2

# and so does an order about the end of the agent's last message
user: Fix the flaky upload test
agent: Let me look.
agent: The queue worker starts late.
user: Start the queue worker earlier
=> episodes: 1 2

# while there are only words, an order of something else is new work
user: Fix the flaky upload test
agent: It races with the worker.
user: Write the changelog
=> episodes: 1 | 2

# while there are only words, a question on something else is new too
user: Fix the flaky upload test
agent: It races with the worker.
user: Which Python runs on staging?
=> episodes: 1 | 2

# the agent's word that it is done counts, though no edit shows
user: Update the staging flag
run ./flags on staging
agent: Done, the staging flag is on.
user: Remove the staging flag from the docs
=> episodes: 1 | 2

# any question belongs to a plan that waits
user: Think about sessions
plan: # Plan: Move sessions to Redis
user: Which Python runs on staging?
=> episodes: 1 2

# an order of other work leaves a plan that waits
user: Think about sessions
plan: # Plan: Move sessions to Redis
user: Rename the amount column in the billing schema, and migrate staging before the weekend comes
=> episodes: 1 | 2

# a complaint reopens finished work
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: Excel still shows garbage
=> episodes: 1 2

# a report of something else does not
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: The login page needs a logo
=> episodes: 1 | 2

# an order is no complaint, though it says broken
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: Fix the broken login page
=> episodes: 1 | 2

# a long report of a fault is new work
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: The login page is broken for every customer in Norway since the deploy of this morning.
=> episodes: 1 | 2

# the same request again reopens finished work
user: Fix the CSV export of orders
edit export.py
agent: Fixed the quoting.
user: Fix the export
=> episodes: 1 2

# one word of the request does not
user: Fix the export and commit
edit export.py
agent: Fixed the quoting.
user: commit
=> episodes: 1 | 2

# a question about finished work does not
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: How did you fix the export?
=> episodes: 1 | 2
"""

PARTS = """
# a greeting alone is no work in hand
user: hi
agent: Hello.
=> current: none

# nor is a continue that nothing followed
user: continue
=> current: none

# but one that the agent answered is
user: continue
agent: I will port the invoice importer.
=> current: 1

# and so is one at which it worked
user: continue
edit importer.py
=> current: 1

# words with no prompt are work in hand
agent: I will port the invoice importer.
=> current: 0

# a command that only looked, with no prompt, is not
run ls
=> current: none

# a request that was stopped at once and put anew counts in its new words
user: Add retries to the uploader
interrupt
user: Add three retries to the uploader
=> root: 2

# unless the agent had answered it
user: Add retries to the uploader
agent: I will wrap send().
interrupt
user: Add three retries to the uploader
=> root: 1

# or worked on it
user: Add retries to the uploader
edit upload.py
interrupt
user: Add three retries to the uploader
=> root: 1

# a mere continue is not the request, once there is one
user: continue
edit export.py
meanwhile: The export needs semicolons
=> root: 2

# an addition does not replace the request
user: Add retries to the nightly uploader
user: three retries for the uploader
=> root: 1
=> lead: 1

# the lead is the last prompt that set the agent off
user: Why is the report slow?
agent: Want me to add an index?
user: yes
edit db.py
meanwhile: name the index by_date
agent: Added the index.
user: thanks
=> root: 1
=> lead: 2

# a to-do list outlasts a cut
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
cut
user: continue
edit orders.py
=> steps: 2

# and a turn of talk
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
interrupt
user: Which comes first?
agent: Orders.
=> steps: 2

# but not a whole turn's work without it
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
cut
user: continue
edit orders.py
agent: That was all.
=> steps: 0

# a plan is not approved by being proposed
user: Think about sessions
plan: Move sessions to Redis
=> approved:

# it is approved in the host's dialog
user: Think about sessions
plan: Move sessions to Redis
approve
=> approved: Move sessions to Redis

# or by a yes
user: Think about sessions
plan: Move sessions to Redis
user: yes
=> approved: Move sessions to Redis

# or by the work that follows
user: Think about sessions
plan: Move sessions to Redis
user: Start with the client, since sessions need Redis before anything else can be moved over.
edit client.py
=> approved: Move sessions to Redis

# but not by a question
user: Think about sessions
plan: Move sessions to Redis
user: Why Redis?
=> approved:

# nor by the words with which the user turned it down
user: Think about sessions
plan: Move sessions to Redis
interrupt
user: no, Postgres
=> approved:
"""

STATES = """
# work that was cut off is open
user: Fix the export
edit export.py
=> state: open

# work that was answered is done
user: Fix the export
edit export.py
agent: The quoting was wrong.
=> state: done

# unanswered thanks do not open it again
user: Fix the export
edit export.py
agent: Fixed.
user: thanks
=> state: done

# a greeting alone leaves nothing to do
user: hi
=> state: done

# work that began at a greeting is open
user: hi
edit export.py
=> state: open

# a subagent that has not reported keeps it open
user: Review the export
subagent: Read the writer
agent: A subagent has the writer.
=> state: open

# so do steps that are left
user: Convert the repositories
edit orders.py
todo: [x] Convert orders; [ ] Convert invoices
agent: Orders has the new session.
=> state: open

# with steps left, an offer waits for the user
user: Convert the repositories
edit orders.py
todo: [x] Convert orders; [ ] Convert invoices
agent: Orders has the new session. Want me to go on?
=> state: waiting

# a list with every step ticked is done
user: Convert the repositories
edit orders.py
todo: [x] Convert orders; [x] Convert invoices
agent: Both have the new session.
=> state: done

# a claim of success outweighs steps that are left
user: Convert the repositories
edit orders.py
todo: [x] Convert orders; [ ] Run the tests
agent: All tests pass.
=> state: done

# unless it names a next step
user: Convert the repositories
edit orders.py
todo: [x] Convert orders; [ ] Convert invoices
agent: All tests pass. The next step is invoices.
=> state: open

# steps that the agent edited past were only left unticked
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
edit orders.py
edit invoices.py
agent: Both have the new session.
=> state: done

# unless it says that there is more
user: Convert the repositories
todo: [>] Convert orders; [ ] Convert invoices
edit orders.py
agent: Orders has the new session. The next step is invoices.
=> state: open

# steps are left though nothing was edited
user: Review the repositories
todo: [x] Read orders; [ ] Read invoices
agent: Orders looks sound.
=> state: open

# an agent that waits for a job has not finished
user: Train the model
run mkdir runs
agent: The job is still running.
=> state: open

# work that was only announced is open
user: Add an index on orders
agent: I will write the migration.
=> state: open

# an announcement after the work is only talk
user: Add an index on orders
edit migration.py
agent: I will leave the rest to you.
=> state: done

# an order that the agent answered in words is done
user: Add an index on orders
agent: That index exists already.
=> state: done

# an announcement that asks first waits
user: Add an index on orders
agent: I will write the migration, if you want.
=> state: waiting

# a question from the agent waits for the user
user: Deploy the service
edit deploy.yml
agent: To which region?
=> state: waiting

# an offer of more does not
user: Fix the export
edit export.py
agent: The quoting was wrong. Want me to add a test?
=> state: done

# nor does a question after a claim of success
user: Fix the export
edit export.py
agent: Fixed the quoting. Anything else?
=> state: done

# an offer to begin what was ordered waits
user: Fix the export
agent: The quoting is wrong. Want me to replace the writer?
=> state: waiting

# an offer after the answer to a question does not
user: Why is the report slow?
agent: It scans the table. Want me to add an index?
=> state: done

# a plan waits for its approval
user: Think about sessions
plan: Move sessions to Redis
=> state: waiting

# a plan that was carried out is done
user: Think about sessions
plan: Move sessions to Redis
approve
edit client.py
agent: Sessions live in Redis.
=> state: done

# a question that stopped the work does not end it
user: Add retries to the uploader
edit upload.py
interrupt
user: Why does it use a queue?
agent: To keep the order of the parts.
=> state: open

# nor does one that was typed meanwhile, nor thanks for its answer
user: Add retries to the uploader
edit upload.py
meanwhile: Why does it use a queue?
agent: To keep the order of the parts.
user: thanks
=> state: open

# continue then goes back to the work, and not to that answer
user: Add retries to the uploader
edit upload.py
meanwhile: Why does it use a queue?
agent: To keep the order of the parts.
user: continue
=> role: nudge
=> lead: 1

# an offer in that answer waits for the user
user: Add retries to the uploader
edit upload.py
interrupt
user: Why does it use a queue?
agent: To keep the order of the parts. Want me to drop the queue?
=> state: waiting

# and a yes takes that offer
user: Add retries to the uploader
edit upload.py
meanwhile: Why does it use a queue?
agent: To keep the order of the parts. Want me to drop the queue?
user: yes
=> role: reply

# the work is done if the agent went on with it after the question
user: Add retries to the uploader
edit upload.py
meanwhile: Why does it use a queue?
edit retry.py
agent: The queue keeps the order of the parts.
=> state: done

# or says that it is done
user: Add retries to the uploader
edit upload.py
meanwhile: Why does it use a queue?
agent: To keep the order of the parts. All tests pass.
=> state: done

# a question that stopped mere talk leaves nothing open
user: Explain the uploader
agent: It has three parts.
interrupt
user: Why does it use a queue?
agent: To keep the order of the parts.
=> state: done

# a question after the agent's answer stopped nothing
user: Add an index on orders
agent: That index exists already.
user: Who added the index on orders?
agent: Maria, in May.
=> state: done

# a remark that stopped the work is settled by its answer
user: Add retries to the uploader
edit upload.py
interrupt
user: That is enough for today
agent: Understood.
=> state: done
"""


def numbers(episode):
    return " ".join(str(turn.number) for turn in episode.turns)


@pytest.mark.parametrize(("dialogue", "expected"), table(ROLES + JOINS + PARTS + STATES))
def test_episodes(dialogue, expected):
    every = episodes.episodes(conversation(dialogue).turns)
    episode, current = every[-1], episodes.current(every)
    facts = episode.moves[-1]._asdict() | {
        "episodes": " | ".join(map(numbers, every)),
        "current": numbers(current) if current else "none",
        "root": episode.root.turn.number,
        "lead": episode.lead.turn.number,
        "steps": len(episode.plan),
        "approved": episode.approved_plan,
        "state": episode.state,
    }
    assert only(expected, facts) == expected


def test_a_conversation_that_begins_with_no_prompt_carries_on_the_one_before():
    first = conversation("user: Convert orders\nedit orders.py\nagent: Half of it is there.")
    second = conversation("edit invoices.py", id="second", minute=1)
    assert len(episodes.episodes([*first.turns, *second.turns])) == 1


def test_only_the_last_forty_turns_can_be_open():
    dialogue = "user: Convert orders\ntodo: [ ] Read it\ncut\n" + "user: continue\ncut\n" * 39
    assert len(episodes.episodes(conversation(dialogue).turns)) == 1
    old, recent = episodes.episodes(conversation(dialogue + "user: continue").turns)
    assert (old.state, len(recent.turns)) == (episodes.DONE, 40)


def test_an_answer_may_use_the_words_at_the_end_of_a_long_message():
    message = "The report reads every row. " * 60 + "Redis or a summary table: which do you prefer?"
    answer = (
        "Use the summary table, because operations will not run Redis for a single page of ours."
    )
    turns = conversation(f"user: Speed it up\nagent: {message}\nuser: {answer}").turns
    assert episodes.episodes(turns)[-1].moves[-1].role == episodes.REPLY
