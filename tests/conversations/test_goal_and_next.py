"""What names the work in hand, and what is to be done next."""

import pytest

from onward.conversations import episodes, goal_and_next
from tests.dialogues import conversation, only, table

GOALS = """
# the goal is the request that was cut off
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: Add retries to the nightly uploader
agent: I will wrap send() in a backoff loop.
edit upload.py
=> goal: Add retries to the nightly uploader
=> request: Add retries to the nightly uploader
=> latest:
=> naming:

# a request for words is a goal too, while it is the last
user: Review the invoice importer, with an eye on its rounding and on what it does with empty rows
=> latest:

# a question is no request
user: Why is the monthly billing report slow?
agent: Let me profile the monthly billing queries.
cut
=> goal: Why is the monthly billing report slow?
=> request:
=> naming:

# a question that led to work is named by the agent
user: Why is the monthly billing report slow?
agent: The orders table lacks an index on its date.
edit db.py
=> naming: The orders table lacks an index on its date.
=> goal: Why is the monthly billing report slow?

# an order stays the goal through the user's answers
user: Deploy the billing service
agent: The billing service runs in two regions. To which one?
user: eu-west-1
agent: Building the container image for Ireland.
cut
=> goal: Deploy the billing service
=> latest: eu-west-1
=> naming:

# a review that was given is history once the user takes its offer
user: Review the invoice importer
agent: It drops the currency. Want me to add the currency field?
user: yes
=> request:
=> goal: Want me to add the currency field?

# the option that the user picked is the goal
user: Why is the report slow?
agent: Two ways:
  1. Add an index on orders.date
  2. Cache the totals in Redis
user: 2
=> goal: 2. Cache the totals in Redis

# the agent's first words name what a reply set off
user: Why is the report slow?
agent: Which database is it on?
user: the Postgres reporting replica in Frankfurt
agent: Profiling the monthly queries on the replica.
cut
=> goal: Profiling the monthly queries on the replica.

# a short complaint leaves the report that it follows as the request
user: The CSV export garbles umlauts
edit export.py
agent: Fixed the encoding.
user: still broken
=> request: The CSV export garbles umlauts
=> latest: still broken

# a long request stands without the one that it follows
user: Think about sessions
plan: Move sessions to Redis
user: Compare Redis with Memcached for our sessions, by their cost and by the effort of running them
=> request:

# where the prompt names nothing, the agent's first words do
user: the other one
agent: The invoice importer drops its currency field as well.
edit importer.py
=> goal: The invoice importer drops its currency field as well.

# even if they come only after a continue
user: the other one
cut
user: continue
agent: The invoice importer drops its currency field as well.
edit importer.py
=> goal: The invoice importer drops its currency field as well.

# unless they name nothing either
user: the other one
agent: Let me look.
edit importer.py
=> goal: the other one
=> naming:

# the agent's words go beside a short prompt that points at something
user: Apply that pattern across billing modules
agent: Wrapping each billing query in a transaction.
edit billing.py
=> naming: Wrapping each billing query in a transaction.
=> goal: Apply that pattern across billing modules

# a long prompt needs no such help
user: Wrap each billing query in a transaction, so that a failed payment rolls back its invoice too
agent: Starting with the payment queries of the billing module.
edit billing.py
=> naming:

# but a pasted log does
user: Deployment output from staging
  error: relation orders is missing
  error: migration 12 failed
agent: Migration 12 runs before the orders table exists.
edit migration.py
=> naming: Migration 12 runs before the orders table exists.

# and so does a call to pick up the work
user: Claude crashed during yesterday's marathon, pick up where we left off
agent: Porting the invoice importer to the new session.
edit importer.py
=> naming: Porting the invoice importer to the new session.

# finished work is named by its prompt alone
user: the other one
agent: The invoice importer drops its currency field as well.
edit importer.py
agent: Fixed.
=> naming:

# work with no prompt is named by whatever the agent said
agent: Fixing it.
edit importer.py
agent: Fixed.
=> goal: Fixing it.
=> latest:

# an approved plan names the goal
user: what about sessions
agent: Reading how the middleware stores sessions.
plan: # Plan: Move sessions to Redis
  1. Add the client
approve
=> goal: Move sessions to Redis
=> request: what about sessions
=> naming:

# the yes that approved it adds nothing
user: Think about sessions
plan: Move sessions to Redis
user: yes
=> goal: Move sessions to Redis
=> latest:

# a prompt that is only the plan's title is not told twice
user: Move sessions to Redis
plan: Move sessions to Redis
approve
=> request:

# the host's recap names the goal, without its next step
user: Port the parser
edit parser.py
agent: Ported the lexer.
recap: Porting the parser to Rust. Next: port the grammar.
=> recap: Porting the parser to Rust.
=> goal: Port the parser
=> next: RECAP Next: port the grammar.

# a recap that is only a next step is given whole
user: Port the parser
agent: Ported the lexer.
recap: Next: port the grammar.
=> recap: Next: port the grammar.

# a recap is stale once the agent has spoken again
user: Port the parser
agent: Ported the lexer.
recap: Porting the parser to Rust.
agent: Ported the grammar too.
=> recap:

# or has gone on working
user: Port the parser
agent: Ported the lexer.
recap: Porting the parser to Rust.
edit grammar.py
=> recap:
"""

AFTER_A_CUT = """
# a request that was not begun is next
user: Fix it
=> next: REQUEST
=> for: Fix it

# continue does not hide it
user: Add retries to the uploader
cut
user: continue
=> for: Add retries to the uploader

# what the agent was about to do is next
user: Add retries to the uploader
agent: Next I will wrap send() in a backoff loop with jitter.
edit upload.py
=> next: INTENT Next I will wrap send() in a backoff loop with jitter.
=> for:

# a vague intent goes with the request that it was for
user: Add retries to the uploader
agent: Let me look.
cut
=> next: INTENT Let me look.
=> for: Add retries to the uploader

# but goes alone where there was no prompt
agent: Let me look.
cut
=> for:

# work that began at a greeting goes on too
user: hi
agent: I will finish the importer.
edit importer.py
=> next: INTENT I will finish the importer.

# after an aside and a continue, the intent is that of the work, and not the answer
user: Add retries to the uploader
agent: Now I will add the backoff to send().
edit upload.py
meanwhile: Why does it use a queue?
agent: To keep the order of the parts.
user: continue
=> next: INTENT Now I will add the backoff to send().

# but what the agent went on to say in that turn, until it was cut off, counts
user: Add retries to the uploader
agent: Now I will add the backoff to send().
meanwhile: Why does it use a queue?
agent: For the order. Now I will read the queue.
cut
user: continue
=> next: INTENT For the order. Now I will read the queue.

# a name in backticks is not vague
user: Add retries to the uploader
agent: Now `send`.
cut
=> for:

# what the user interrupted is not simply to be carried on
user: Clean up the tables
agent: I will drop the orders table.
interrupt
=> next: STOPPED I will drop the orders table.

# if the agent had said nothing, there is only the request
user: Clean up the tables
interrupt
=> next: REQUEST

# the user's later words outrank what the agent had said
user: Add retries to the uploader
agent: I will wrap send() in a loop.
meanwhile: Take the tenacity library for the backoff
=> next: REQUEST
=> for: Take the tenacity library for the backoff

# a vague complaint goes with the request that it follows
user: Fix the CSV export
edit export.py
agent: Fixed the quoting.
user: still broken
=> next: REQUEST Fix the CSV export
=> for: still broken

# a reply needs no such help
user: Fix the CSV export
agent: Shall I replace the writer?
user: yes
=> next: REQUEST
=> for: yes

# the step in progress is next, before any pending one
user: Convert the repositories
todo: [x] Convert orders; [ ] Convert refunds; [>] Convert invoices
=> next: STEP Convert invoices

# or else the first pending one
user: Convert the repositories
todo: [x] Convert orders; [ ] Convert refunds; [ ] Convert invoices
=> next: STEP Convert refunds

# words said since the list go with the step
user: Convert the repositories
todo: [>] Convert invoices
agent: The joins come first.
cut
=> intent: The joins come first.

# words said before it do not
user: Convert the repositories
agent: I will make a list.
todo: [>] Convert invoices
cut
=> next: STEP Convert invoices
=> intent:

# the user's later words outrank the list
user: Convert the repositories
todo: [>] Convert invoices
meanwhile: Refunds matter more
=> for: Refunds matter more

# until the agent has answered them
user: Convert the repositories
todo: [>] Convert invoices
meanwhile: Refunds matter more
agent: Noted.
cut
=> next: STEP Convert invoices

# an option picked on the way does not outrank the list
user: Convert the repositories
todo: [>] Convert invoices
choice: Keep the old names? -> Keep them
=> next: STEP Convert invoices

# a subagent that was started last is to be waited for
user: Review the export
agent: I will ask a subagent.
subagent: Read the writer
=> next: ERRAND Read the writer

# unless the agent has spoken since
user: Review the export
subagent: Read the writer
agent: Meanwhile I will profile the monthly reader.
cut
=> next: INTENT Meanwhile I will profile the monthly reader.

# or the user has
user: Review the export
subagent: Read the writer
meanwhile: Skip the writer, which is generated code
=> next: REQUEST

# a summary written since the agent's last words says what is next
user: Port the parser
agent: I will port the lexer.
edit lexer.py
summary: 8. Current Work:
     Porting the lexer.
  9. Optional Next Step:
     Port the grammar.
=> next: SUMMARY Port the grammar.

# one from before those words does not
user: Port the parser
summary: ## Next step
  Port the lexer.
agent: I will port the grammar.
cut
=> next: INTENT I will port the grammar.

# a summary that names no next step does not
user: Port the parser
agent: I will port the lexer.
edit lexer.py
summary: The lexer is half ported.
=> next: INTENT I will port the lexer.

# an approved plan is next, whatever was said before it
user: Think about sessions
agent: I will write a plan.
plan: Move sessions to Redis
approve
=> next: PLAN Move sessions to Redis
=> for:

# and so is one that a yes approved
user: Think about sessions
plan: Move sessions to Redis
user: yes
=> next: PLAN Move sessions to Redis
=> for:

# until the agent says where it has got to
user: Think about sessions
plan: Move sessions to Redis
approve
agent: Now I will add the Redis client to the middleware.
cut
=> next: INTENT Now I will add the Redis client to the middleware.

# a correction that a new plan has taken in is not to be acted on again
user: Think about sessions
plan: Move sessions to Redis
interrupt
user: no, Postgres
agent: I will redo the plan.
plan: Move sessions to Postgres
approve
=> next: PLAN Move sessions to Postgres
=> for:

# what the user has added to a plan goes with it
user: Think about sessions
plan: Move sessions to Redis
approve
agent: Now I will add the client.
meanwhile: Sessions expire after a day
=> next: PLAN Move sessions to Redis
=> for: Sessions expire after a day
"""

AFTER_AN_ANSWER = """
# an answer leaves nothing to do, and nor do thanks
user: Fix the export
edit export.py
agent: Fixed the quoting.
user: thanks
=> next: ANSWERED Fixed the quoting.
=> pending: False

# work that ended without a word leaves nothing to quote
user: Fix the export
edit export.py
end
=> next: NOTHING

# a plan waits for approval
user: Think about sessions
plan: # Plan: Move sessions to Redis
=> next: APPROVAL Move sessions to Redis
=> pending: True

# one that was approved and carried out does not
user: Think about sessions
plan: Move sessions to Redis
approve
edit client.py
agent: Sessions live in Redis.
=> next: ANSWERED Sessions live in Redis.

# an offer waits for its answer
user: Why is the report slow?
agent: It scans the table. Want me to add an index on orders.date?
=> next: OFFER Want me to add an index on orders.date?

# a step that is left is next
user: Convert the repositories
edit orders.py
todo: [x] Convert orders; [ ] Convert invoices
agent: Orders has the new session.
=> next: STEP Convert invoices

# a step that was only left unticked is not
user: Convert the repositories
todo: [>] Convert orders
edit orders.py
agent: Done.
=> next: ANSWERED Done.

# the answer may name the next step
user: Fix the export
edit export.py
agent: Fixed. The next step is to regenerate the monthly files.
=> next: STATED The next step is to regenerate the monthly files.

# a subagent's result is still to come
user: Review the export
subagent: Read the writer
agent: A subagent has the writer.
=> next: ERRAND Read the writer

# work that was only announced is next
user: Add an index on orders
agent: I will write the migration.
=> next: INTENT I will write the migration.

# after a question on the side, the work goes on where it was stopped
user: Add retries to the uploader
agent: Now I will add the backoff to send().
edit upload.py
interrupt
user: Why does it use a queue?
agent: To keep the order of the parts.
=> goal: Add retries to the uploader
=> next: HELD Now I will add the backoff to send().

# or from the request, if the agent had said nothing
user: Add retries to the uploader
edit upload.py
interrupt
user: Why does it use a queue?
agent: To keep the order of the parts.
=> next: HELD Add retries to the uploader

# a question that stopped mere talk leaves nothing to go back to
user: Explain the uploader
agent: It has three parts.
interrupt
user: Why does it use a queue?
agent: To keep the order of the parts.
=> next: ANSWERED To keep the order of the parts.
"""


def words(move):
    return (move.text or "no prompt") if move else ""


@pytest.mark.parametrize(("dialogue", "expected"), table(GOALS + AFTER_A_CUT + AFTER_AN_ANSWER))
def test_goal_and_next(dialogue, expected):
    episode = episodes.current(episodes.episodes(conversation(dialogue).turns))
    goal, action = goal_and_next.goal(episode), goal_and_next.action(episode)
    facts = {
        "goal": goal.text,
        "request": words(goal.request),
        "latest": words(goal.latest),
        "naming": goal.naming,
        "recap": goal.recap,
        "next": f"{action.kind.name} {action.text}",
        "for": words(action.move),
        "intent": action.intent,
        "pending": action.is_pending,
    }
    assert only(expected, facts) == expected
