"""What a task is known by, and whether a request's words or a file's name speak of it."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from onward.base.text import plain
from onward.conversations.requests import Request
from onward.language import agent_messages, meaning, user_prompts
from onward.model import Header

LONGEST_PROMPT = 1_000  # characters that are read for its subject
ABOUT_ANY_WORK = "finish complete rest remaining step plan left"
LEAST_SHARED = 2  # stems of a request and one of the task's texts


class Signs(NamedTuple):
    """What an open task is known by."""

    header: Header
    texts: Sequence[str]  # its goal, its state and what is to be done
    files: set[str]
    blank_until: str  # from its start until then, no agent had it and no progress was saved
    has_agent: bool  # one has taken it up, then or later


def _subject(request: Request) -> set[str]:
    """Return the stems of what was asked for. A rule may well name what is not to be done."""
    asked = [agent_messages.title(request.approved_plan.text)]
    asked.append(user_prompts.without_bans(request.prompt[:LONGEST_PROMPT]))
    return meaning.terms(" ".join(asked), "order", "filler", "handover", "greeting")


def only_goes_on(request: Request) -> bool:
    prompt = request.prompt
    if not prompt or meaning.is_small_talk(prompt):
        return True
    has_subject = _subject(request) - meaning.terms(ABOUT_ANY_WORK)
    return not (has_subject or user_prompts.rules(prompt))


def is_told_to_go_on(request: Request, task: Signs) -> bool:
    """Return whether it opens like "Go on with the export", which holds beside any other agent."""
    return meaning.opens_with_nudge(request.prompt) and is_about(request, task)


def is_about(request: Request, task: Signs) -> bool:
    """Return whether it has only the task's words, or half of those of one of its texts."""
    asked = _subject(request)
    texts = [meaning.terms(text) for text in (task.header.name, *task.texts)]
    if asked and asked <= set().union(*texts):
        return True
    return any(
        len(asked & terms) >= max(LEAST_SHARED, min(len(asked), len(terms)) / 2) for terms in texts
    )


def is_named(path: str, task: Signs) -> bool:
    """Return whether the task speaks of the file, as "Export orders" does of test_export.py."""
    name = os.path.basename(path)
    if any(plain(name) in plain(text) for text in task.texts):
        return True
    stems = meaning.terms(name.partition(".")[0]) - meaning.terms("test")
    return bool(stems) and stems <= meaning.terms(f"{task.header.name} {task.texts[0]}")
