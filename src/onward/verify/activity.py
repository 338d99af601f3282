"""Which parts of which conversations belong to a task."""

import os
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from onward import dates, fs
from onward.hosts.conversation import RECORDS, Conversation
from onward.model import Header, Json, Said, Task
from onward.repo import locate
from onward.store.local import Local, Take
from onward.turns import plain
from onward.verify import words
from onward.verify.transcripts import Transcripts, has_content

MOST_CONVERSATIONS = 50
MOST_WITHOUT_TASK = 6
LAG_SECONDS = 600  # a transcript's clock and a file's need not agree


class Activity(NamedTuple):
    whole: Conversation  # all that the transcripts at hand show of the task, as one
    recent: Conversation  # the part of it after the last checkpoint
    said: list[Said]  # the prompts of `whole`, and those captured earlier


def of_task(
    task: Task, others: Sequence[Header], me: str, root: str, local: Local, transcripts: Transcripts
) -> Activity:
    header, saved = task.header, task.checkpoint.date
    takers = local.conversations(header.id)[-3:]
    found = transcripts.find(
        since=dates.seconds(saved or header.started) - LAG_SECONDS,
        named=[me, *takers],
        old=() if saved else takers,  # what `start` adopted may have ended long before
        most=MOST_CONVERSATIONS,
    )
    parts = [_share(c, local.takes(c.key), header, _fits(c, header, others, root)) for c in found]
    whole = merged([_under(part, header.dir) for part in parts], me)
    recent = merged([after(_under(part, header.dir), saved) for part in parts], me)
    # Where a transcript is at hand it decides: its conversation may since have taken another task.
    at_hand = {said.id for conversation in found for said in conversation.prompts}
    captured = [said for said in local.said(header.id) if said.id not in at_hand]
    return Activity(whole, recent, sorted([*captured, *whole.prompts], key=lambda said: said.date))


def without_task(me: str, local: Local, transcripts: Transcripts) -> list[Conversation]:
    """What was done here outside any task, the oldest first."""
    found = transcripts.find(most=MOST_WITHOUT_TASK)
    parts = [outside_tasks(conversation, local) for conversation in found]
    parts = [part for part in parts if part.prompts or part.edits]
    # A conversation that has only just asked to resume is not the one to be recovered.
    return [part for part in parts if part.key != me or _has_worked(part)] or [
        part for part in parts if words.requests(part.prompts)
    ]


def outside_tasks(conversation: Conversation, local: Local) -> Conversation:
    return _share(conversation, local.takes(conversation.key), Header(), fits=True)


def after(conversation: Conversation, date: str) -> Conversation:
    return _select(conversation, lambda moment: moment > date)


def adoptable(conversation: Conversation, local: Local) -> Conversation:
    """The part that would be a task's if the conversation started one now."""
    takes = [*local.takes(conversation.key), Take(dates.now(), "new", adopted=True)]
    return _share(conversation, takes, Header(id="new"), fits=False)


def latest_thread(parts: Sequence[Conversation], local: Local) -> list[Conversation]:
    """The last conversation and those that it carries on: by "continue", a fork or a resume."""
    thread = list(parts[-1:])
    for before in reversed(parts[:-1]):
        first = thread[0]
        is_linked = before.key in (first.fork_of, *local.recovered(first.key))
        if is_linked or not (first.fork_of or words.requests(first.prompts[:1])):
            thread.insert(0, before)
    return thread


def goal_of(conversation: Conversation) -> str:
    asked = words.requests(conversation.prompts)
    return conversation.goal or (asked[0].text if asked else "")


def merged(parts: Sequence[Conversation], me: str = "") -> Conversation:
    """Several as one, which ends as the last of them did."""
    parts = [part for part in parts if has_content(part) or part.plan]
    leads = [part for part in parts if part.key != me or _has_worked(part)] or parts
    if not leads:
        return Conversation()
    records: Json = {}
    for name in ("prompts", "edits", "commands", "runs"):
        # A fork repeats the records of its parent.
        unique = {record[:2]: record for part in parts for record in getattr(part, name)}
        every = unique.values() if len(parts) > 1 else getattr(parts[0], name)
        records[name] = tuple(sorted(every, key=lambda record: record.date))
    return leads[-1]._replace(
        goal=next((part.goal for part in reversed(parts) if part.goal), ""),
        plan=next((part.plan for part in reversed(parts) if part.plan), ()),
        remarks=tuple(remark for part in leads for remark in part.remarks),
        **records,
    )


def _has_worked(conversation: Conversation) -> bool:
    return bool(
        conversation.edits or conversation.runs or len(words.requests(conversation.prompts)) > 1
    )


def _select(conversation: Conversation, keep: Callable[[str], bool]) -> Conversation:
    """The records whose date passes `keep`."""
    kept: Json = {
        name: tuple(r for r in getattr(conversation, name) if keep(r.date)) for name in RECORDS
    }
    return conversation._replace(**kept)


def _under(conversation: Conversation, folder: str) -> Conversation:
    return conversation._replace(
        edits=tuple(edit for edit in conversation.edits if fs.within(edit.path, folder)),
        runs=tuple(r for r in conversation.runs if not r.folder or fs.within(r.folder, folder)),
    )


def _share(conversation: Conversation, takes: list[Take], task: Header, fits: bool) -> Conversation:
    """The task's part of a conversation. If it `fits`, that includes what no task took."""
    takes = _without_glances(takes, [said.date for said in conversation.prompts])
    moments = [take.date for take in takes]

    def is_ours(date: str) -> bool:
        at = max(bisect_right(moments, date) - 1, 0)
        take, following = [*takes[at : at + 2], Take(), Take()][:2]
        if not take.task and following.adopted:
            take = following
        if not take.task:
            return fits and date >= task.started
        return take.task == task.id and (take.adopted or date >= task.started)

    def asked_for_ours(said: Said, turn_end: str) -> bool:
        # The prompt that leads an agent to a task comes before the agent takes it up.
        in_turn = [take for take in takes if said.date <= take.date < turn_end]
        if in_turn and not in_turn[-1].task and not task.id:  # "close that task, and now…"
            return any(in_turn[-1].date < edit.date for edit in conversation.edits)
        taken = {take.task for take in in_turn if take.task}
        return task.id in taken if taken else is_ours(said.date)

    ends = [*(said.date for said in conversation.prompts[1:]), "9"]
    turns = zip(conversation.prompts, ends, strict=False)
    prompts = tuple(said for said, end in turns if asked_for_ours(said, end))
    part = _select(conversation, is_ours)._replace(prompts=prompts)
    if not is_ours(conversation.ended):
        part = part._replace(ending="", ended=prompts[-1].date if prompts else "")
    has_goal = not takes or any(said.text == part.goal for said in prompts)
    return part if has_goal else part._replace(goal="")


def _without_glances(takes: list[Take], turns: list[str]) -> list[Take]:
    """An agent that resumed one task and started another in the same turn only had a look."""
    return [
        take
        for take, after in zip(takes, [*takes[1:], Take()], strict=False)
        if not (after.adopted and take.task and not take.adopted)
        or bisect_right(turns, take.date) != bisect_right(turns, after.date)
    ]


def _fits(conversation: Conversation, task: Header, others: Sequence[Header], root: str) -> bool:
    """Whether work that took up no task may be this one's, going by folder, edits and branch."""
    if not locate.belongs_to(conversation.cwd, root):
        return False
    began_in = fs.relative(os.path.realpath(conversation.cwd), root) or ""
    edited = [edit.path for edit in conversation.edits]
    for paths in ([began_in], edited):
        homes = [t for t in (task, *others) if t.dir and any(fs.within(p, t.dir) for p in paths)]
        if homes:
            return task in homes
    if task.dir and (edited or began_in):
        return False
    if others and task.dir:
        asked = plain(" ".join(said.text for said in conversation.prompts))
        if named := [t for t in (task, *others) if plain(t.name) in asked]:
            return task in named
    branch = conversation.branch
    return not (branch and branch != task.branch and any(t.branch == branch for t in others))
