"""Sum a conversation up in the few fields that the opening needs."""

import re
import time
from collections.abc import Sequence

from onward.base import dates
from onward.base.text import clip
from onward.conversations import requests, work_in_hand
from onward.conversations.project import Project
from onward.conversations.record_store import Recorded
from onward.conversations.requests import Request
from onward.conversations.turn_types import PROPOSED, Conversation, ToolCall
from onward.hosts.events import CUT_OFF, FINISHED
from onward.language import agent_messages, meaning, shell, user_prompts, wishes
from onward.learning import digest, typed_words
from onward.learning.digest import Summary

LONGEST_WORK = 200  # bytes
MOST_FILES = 20


def of(project: Project, recorded: Recorded) -> Summary:
    record = project.record
    about = record.about(recorded.key)
    is_recent = time.time() - dates.seconds(about.ended) < digest.RECENT_SECONDS
    conversation = record.conversation(recorded.key) if is_recent and not recorded.parent else about
    found = requests.grouped(conversation.turns)
    first_turns = record.turns(recorded.key, 1, 1) if about.fork_of else []
    copy_of = "" if any(map(typed_words.is_plan, first_turns)) else about.fork_of
    if not found:
        return Summary(recorded.key, copy_of, about.ended)
    first_work, last_work = _work(conversation, found)
    made = (
        call.address.partition("#")[0]
        for call in reversed(conversation.outside)
        if call.exit_code == 0
    )
    return Summary(
        key=recorded.key,
        copy_of=copy_of,
        fork_of=about.fork_of,
        ended=conversation.ended,
        root=recorded.root,
        place=project.place_of(recorded.key) or recorded.root,
        branch=conversation.branch,
        began=conversation.turns[0].date,
        asked=found[-1].first.date,
        ending=conversation.ending,
        is_closed=conversation.is_closed,
        state=_state(found[-1]),
        first_work=_without_orders(first_work),
        last_work=_without_orders(last_work),
        last_edit=max((edit.date for edit in conversation.edits), default=""),
        pull_request=next((one for one in made if re.search("/pull/|/merge_requests/", one)), ""),
        files=[edit.path for edit in conversation.edits[-MOST_FILES:]],
        worked=any(request.worked for request in found),
        is_one_shot=conversation.is_headless and conversation.turns_begun == 1,
        goes_on=_goes_on(conversation, found[0]),
        is_mere_copy=about.ended <= about.copied,
    )


def began_with(conversation: Conversation) -> str:
    """Name what led to its first edit, unless that is also its latest work."""
    found = requests.grouped(conversation.turns)
    return _work(conversation, found)[0] if found else ""


def _work(conversation: Conversation, found: Sequence[Request]) -> tuple[str, str]:
    """Name what led to its first edit, unless that is the same as its latest work; and that."""
    while len(found) > 1 and _is_remark(found[-1]):
        found = found[:-1]
    turns = tuple(turn for request in found for turn in request.turns)
    last_work = work_in_hand.about(conversation._replace(turns=turns), LONGEST_WORK)
    if plan := _open_plan(found[-1]):
        last_work = clip(agent_messages.title(plan), LONGEST_WORK) or last_work
    at = next((at for at, request in enumerate(found) if request.has_edits), 0)
    prompts = (request.prompt for request in found[work_in_hand.origin(found[: at + 1]) :: -1])
    first_work = clip(next((p for p in prompts if not _says_too_little(p)), ""), LONGEST_WORK)
    naming = clip(work_in_hand.goal(found).naming, LONGEST_WORK)
    if first_work and last_work == naming and found[-1].state == requests.DONE:
        return "", first_work  # the agent's first words on some closing chore say less
    return "" if first_work == last_work else first_work, last_work


def _without_orders(work: str) -> str:
    """Leave out a "never touch src/": it was for that conversation, and others read this."""
    return user_prompts.without_bans(work) or work


def _says_too_little(prompt: str) -> bool:
    return meaning.is_slight(prompt) and user_prompts.is_vague(prompt)


def _is_remark(request: Request) -> bool:
    """Return whether it only told the agent something, or set a rule, and that was all."""
    if request.state != requests.DONE or user_prompts.asks(request.prompt):
        return False
    has_calls = any(isinstance(part, ToolCall) for turn in request.turns for part in turn.parts)
    is_short = len(request.prompt) <= typed_words.LONGEST_LASTING
    return is_short and (not has_calls or wishes.stance(request.prompt).is_lasting)


def _open_plan(request: Request) -> str:
    """Return the plan with which it ended. Claude Code hands that to a new conversation."""
    parts = request.last.parts
    return parts[-1].text if parts and parts[-1].kind == PROPOSED else ""


def _state(request: Request) -> str:
    if _open_plan(request):
        return digest.PLANNED
    if request.state == requests.DONE:
        return digest.DONE
    if request.last.ending == FINISHED:
        return digest.WAITING
    last_commands = request.last.commands[-1:]
    is_committing = request.only_wraps_up or any(shell.commits(call.text) for call in last_commands)
    return digest.COMMITTING if is_committing and request.last.ending == CUT_OFF else digest.OPEN


def _goes_on(conversation: Conversation, first: Request) -> bool:
    has_resumed = any("onward resume" in call.text for call in conversation.commands)
    return has_resumed or meaning.is_nudge(first.prompt)
