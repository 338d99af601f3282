"""Small dialogues, written as text, and the conversations that the real reader makes of them.

    user: TEXT                 a prompt
    meanwhile: TEXT            a prompt typed while the agent is at work
    choice: QUESTION -> TEXT   an option that the user picks in the host's dialog
    agent: TEXT                a message, which ends the turn unless the agent goes on
    read PATH
    edit PATH
    run COMMAND -> OUTPUT      it fails if the output says "failed"
    subagent: TEXT             one that has not reported back
    todo: [x] a; [>] b; [ ] c  the agent's list: done, in progress and pending
    plan: TEXT                 a plan in writing
    approve                    the user accepts that plan in the host's dialog
    recap: TEXT                the host's, for a user who was away
    summary: TEXT              the host's, at a compaction
    interrupt                  the user stops the agent
    cut                        the turn has not ended
    end                        it ends without a message

An indented line continues the text above it. Each line happens a second after the one before.
"""

import json
import re
import sqlite3
from contextlib import closing
from functools import cache

import pytest

from onward.base import dates
from onward.conversations import record_schema
from onward.conversations.load_turns import TurnLoader
from onward.conversations.turn_builder import BuilderState, TurnBuilder
from onward.conversations.turn_types import Conversation
from onward.hosts import events
from onward.model import to_json

BEGINNING = 1_700_000_000
STATUSES = {"[x]": "completed", "[>]": "in_progress", "[ ]": "pending"}


def read(happened):
    """Return the conversation that a brief would be made from. Only this calls the reader."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        record_schema.prepare(database)
        rows = record_schema.TurnRows(database, 1)
        builder = TurnBuilder(
            rows, Conversation("claude-code:id"), BuilderState(), str, is_dated=True
        )
        builder.take(happened)
        about, _ = builder.finish()
        database.execute(
            "insert into transcripts (number, key, about) values (1, ?, ?)",
            (about.key, json.dumps(to_json(about))),
        )
        return TurnLoader(database, about.key).for_brief()


@cache
def conversation(dialogue, *, id="id", minute=0, **about):
    """Return the dialogue as a conversation that begins at that minute."""
    happened = [events.ConversationInfo(id, **about)]
    for second, line in enumerate(re.split(r"\n(?! )", dialogue.strip())):
        date = dates.stamp(BEGINNING + 60 * minute + second)
        happened += events.at(date, _events(line.replace("\n  ", "\n"), call=str(second)))
    return read(happened)


def table(text):
    """Return rows of a dialogue and what is expected of it, for `pytest.mark.parametrize`.

    A row is a line `# its title`, the dialogue, and one or more lines `=> name: value`.
    """
    rows = []
    for row in re.split(r"(?m)^# ", text)[1:]:
        title, _, rest = row.partition("\n")
        dialogue, *wanted = re.split(r"(?m)^=> ", rest)
        pairs = (line.partition(":") for line in wanted)
        expected = {name: " ".join(value.split()) for name, _, value in pairs}
        assert expected, title
        rows.append(pytest.param(dialogue, expected, id=title))
    return rows


def only(expected, facts):
    """Return those of the facts that a row speaks of, each as one line."""
    return {name: " ".join(str(facts[name]).split()) for name in expected}


def _events(line, call):
    word, _, text = line.partition(" ")
    before_arrow, _, after_arrow = text.partition(" -> ")
    match word:
        case "user:":
            return [events.Prompt(text)]
        case "meanwhile:":
            return [events.End(events.CUT_OFF), events.Prompt(text, is_mid_turn=True)]
        case "choice:":
            return [events.End(events.CUT_OFF), events.Prompt(after_arrow, question=before_arrow)]
        case "agent:":
            return [events.AgentMessage(text, is_final=True)]
        case "edit":
            return [events.Call(call, paths=[text]), events.Result(call)]
        case "read":
            return [events.Call(tool="Read", given={"file_path": text})]
        case "run":
            result = events.Result(call, int("failed" in after_arrow), after_arrow)
            return [events.Call(call, command=before_arrow), result]
        case "subagent:":
            return [events.Call(call, errand=text)]
        case "todo:":
            steps = [(step[4:], STATUSES[step[:3]]) for step in text.split("; ")]
            return [events.todo_list(steps)]
        case "plan:":
            return [events.Proposal(text), events.End(events.FINISHED)]
        case "approve":
            return [events.Proposal("", is_approved=True)]
        case "recap:":
            return [events.Recap(text)]
        case "summary:":
            return [events.Compaction(text)]
        case "interrupt":
            return [events.End(events.INTERRUPTED)]
        case "cut":
            return [events.End(events.CUT_OFF)]
        case "end":
            return [events.End(events.FINISHED)]
    raise ValueError(f"not a line of a dialogue: {line}")
