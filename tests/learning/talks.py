"""Make a project's earlier conversations, and file what was learnt from them."""

import json
import os
import time

from tests.hooked import Hooked
from tests.transcripts import Claude

HOUR, DAY = 3_600, 86_400


def talk(project, request, *follow_ups, age=0, host=Claude, cwd="", edits="app/db.py"):
    """A finished conversation, as of `age` seconds ago."""
    agent = host(project, cwd, age=age).user(request)
    if edits:
        agent.edit(edits)
    agent.finish("Done.")
    for text in follow_ups:
        agent.user(text).finish("Done.")
    return aged(agent)


def aged(agent):
    os.utime(agent.path, (time.time() - agent.age,) * 2)
    return agent


def opening(project, host="claude-code", **fields):
    return Hooked(project, host).start(**fields)


def section(text, heading):
    """The bullets under the heading that begins so."""
    after = text.partition(f"## {heading}")[2].partition("\n## ")[0]
    return [line for line in after.splitlines()[1:] if line.startswith("- ")]


def learn(project, *notes, resolve=(), **options):
    data = json.dumps({"notes": notes, "resolve": resolve})
    return project.json("learn", "--input", "-", stdin=data, **options)["notes"]


def refusal(project, *notes, resolve=(), status=2):
    data = json.dumps({"notes": notes, "resolve": resolve})
    return project.error("learn", "--input", "-", stdin=data, status=status)


def rule(text, quote, **more):
    return {"kind": "rule", "text": text, "quote": quote, **more}


def changelog_rule(project, **more):
    """Have the user ask for a changelog line twice, and the agent learn that. Return its id."""
    talk(project, "Add guest bookings", "did you update the changelog?", age=2 * DAY)
    talk(project, "Add a waiting list", "commit and update the changelog", age=DAY)
    note = rule("Add a changelog line with each commit", "update the changelog", **more)
    return learn(project, note)[0]
