"""Which parts of which conversations belong to a task."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from onward.base import dates, fs
from onward.conversations import open_requests, requests
from onward.conversations.find_latest import Transcripts
from onward.conversations.requests import Request
from onward.conversations.turn_types import EDIT, Conversation, Part, ToolCall, Turn
from onward.model import Header, Said, Task
from onward.store.local_state import Local
from onward.store.takes import Take

MOST_WITHOUT_TASK = 6


class Activity(NamedTuple):
    whole: Conversation = Conversation()  # all that the transcripts show of the task, as one
    recent: Conversation = Conversation()  # the part of it after the last checkpoint
    requests: Sequence[Request] = ()  # of the whole
    said: Sequence[Said] = ()  # its prompts, and those captured from transcripts that have gone
    members: Sequence[Conversation] = ()  # those that are on the task now, each whole
    unrelated: Sequence[Conversation] = ()  # what others have done here, on no task that is known
    foreign: Sequence[Turn] = ()  # that, and what was done here for other tasks


def of_conversation(
    whole: Conversation, since: str = "", captured: Sequence[Said] = (), me: str = ""
) -> Activity:
    # A reader that has only just asked to resume does not displace the work that it resumes.
    own = [said for said in whole.prompts if said.conversation == me and said.date > whole.ended]
    own = own if whole.key != me else []
    found = requests.grouped([turn for turn in whole.turns if turn.said not in own])
    said = sorted([*captured, *open_requests.of_requests(found), *own], key=lambda said: said.date)
    return Activity(whole, after(whole, since) if since else whole, found, said)


def of_task(
    task: Task,
    me: str,
    found: Sequence[Conversation],
    takes: Mapping[str, list[Take]],
    kept: Sequence[Said],
) -> Activity:
    """Share out the conversations by their `takes`. `kept` are the words captured for the task."""
    header, saved = task.header, task.checkpoint.date
    parts = [_share(conversation, takes[conversation.key], header) for conversation in found]
    whole = merged([_under(part, header.dir) for part in parts], me)
    # Where a transcript is at hand it decides: its conversation may since have taken another task,
    # or taken a prompt back.
    at_hand = {conversation.key for conversation in found}
    at_hand |= {said.id for conversation in found for said in conversation.prompts}
    captured = [s for s in kept if at_hand.isdisjoint((s.conversation, s.id))]
    unrelated = [outside_tasks(conversation, takes[conversation.key]) for conversation in found]
    return of_conversation(whole, saved, captured, me)._replace(
        members=[one for one in found if takes[one.key][-1].task == header.id],
        unrelated=[part for part in unrelated if part.prompts or part.edits],
        foreign=list(_foreign_turns(found, parts, header.started)),
    )


def _foreign_turns(
    found: Sequence[Conversation], own: Sequence[Conversation], since: str
) -> Iterator[Turn]:
    """Yield the turns with only those parts since that date that are not among the task's own."""
    own_parts = {part for one in own for turn in one.turns for part in turn.parts}
    for turn in (turn for one in found for turn in one.turns):
        if parts := [p for p in turn.parts if p.date > since and p not in own_parts]:
            yield turn._replace(parts=tuple(parts))


def without_task(
    me: str, transcripts: Transcripts, elsewhere: Collection[str] = ()
) -> list[Conversation]:
    """Return what was done here outside any task, the oldest first.

    Work here for one of the tasks `elsewhere` counts too, since no brief here would have it.
    """
    found = transcripts.find(most=MOST_WITHOUT_TASK)
    parts = []
    for one in found:
        takes = transcripts.takes_of(one.key)
        has_left_task = takes and takes[-1].task in elsewhere and one.place in transcripts.roots
        has_worked_since = has_left_task and any(e.date > takes[-1].date for e in one.edits)
        parts.append(one if has_worked_since else outside_tasks(one, takes))
    parts = [part for part in parts if part.prompts or part.edits]
    # A conversation that has only just asked to resume is not the one to be recovered.
    return [part for part in parts if part.key != me or _has_worked(part)] or [
        part for part in parts if open_requests.requests(part.prompts)
    ]


def outside_tasks(conversation: Conversation, takes: list[Take]) -> Conversation:
    return _share(conversation, takes, Header())


def after(conversation: Conversation, date: str) -> Conversation:
    return _select(conversation, lambda moment: moment > date)


def adoptable(conversation: Conversation, takes: list[Take]) -> Conversation:
    """Return the part that would be a task's if the conversation started one now."""
    takes = [*takes, Take(dates.now(), "new", adopted=True)]
    return _share(conversation, takes, Header(id="new"))


def latest_thread(parts: Sequence[Conversation], local: Local) -> list[Conversation]:
    """Return the last conversation and those it carries on, by "continue", a fork or a resume."""
    thread = list(parts[-1:])
    for before in reversed(parts[:-1]):
        first = thread[0]
        is_linked = before.key in (first.fork_of, *local.recovered(first.key)[0])
        is_linked |= before.prompts[:1] != [] and before.prompts[-1].id in {
            s.id for s in first.prompts
        }
        if is_linked or not (first.fork_of or open_requests.requests(first.prompts[:1])):
            thread.insert(0, before)
    return thread


def merged(parts: Sequence[Conversation], me: str = "") -> Conversation:
    """Merge conversations into one, which ends as the last of them did."""
    parts = [part for part in parts if part.has_content or part.plan]
    leads = [part for part in parts if part.key != me or _has_worked(part)] or parts
    if len(parts) <= 1:
        return parts[0] if parts else Conversation()
    # A fork repeats the turns of its parent.
    turns = {t.said.id or (part.key, t.number): t for part in parts for t in part.turns}
    every = sorted(turns.values(), key=lambda turn: turn.date)
    taken_back = tuple(id for part in parts for id in part.taken_back)
    return leads[-1]._replace(turns=tuple(every), taken_back=taken_back)


def _has_worked(conversation: Conversation) -> bool:
    return bool(
        conversation.edits
        or conversation.runs
        or len(open_requests.requests(conversation.prompts)) > 1
    )


def _select(
    conversation: Conversation, keep: Callable[[str], bool], prompts: Collection[str] | None = None
) -> Conversation:
    """Keep what has a date that passes `keep`. If `prompts` are given, keep just those ones."""

    turns = []
    for turn in conversation.turns:
        is_asked = keep(turn.said.date) if prompts is None else turn.said.id in prompts
        said = turn.said if is_asked else Said(conversation=turn.said.conversation)
        parts = tuple(part for part in turn.parts if keep(part.date))
        plan = tuple(step for step in turn.plan if keep(step.date))
        if said.text or parts or plan:
            turns.append(turn._replace(said=said, parts=parts, plan=plan, has_plan=bool(plan)))
    return conversation._replace(turns=tuple(turns))


def _under(conversation: Conversation, folder: str) -> Conversation:
    """Leave out the edits and the checks outside a task's folder."""
    if not folder:
        return conversation
    turns = []
    for turn in conversation.turns:
        parts: list[Part] = []
        for part in turn.parts:
            run = part.run if isinstance(part, ToolCall) else None
            if (
                isinstance(part, ToolCall)
                and run
                and run.folder
                and not fs.within(run.folder, folder)
            ):
                parts.append(part._replace(run=None))
            elif part.kind != EDIT or fs.within(part.text, folder):
                parts.append(part)
        turns.append(turn._replace(parts=tuple(parts)))
    return conversation._replace(turns=tuple(turns))


def _share(conversation: Conversation, takes: list[Take], task: Header) -> Conversation:
    """Return the task's part of a conversation; for a task without an id, what no task took."""
    if task == Header() and not any(take.task for take in takes):
        return conversation
    every, last_edit = conversation.prompts, max((e.date for e in conversation.edits), default="")
    takes = _without_glances(takes, [said.date for said in every])
    moments = [take.date for take in takes]

    def is_ours(date: str) -> bool:
        at = max(bisect_right(moments, date) - 1, 0)
        take, following = [*takes[at : at + 2], Take(), Take()][:2]
        if not take.task and following.adopted:
            take = following
        if not take.task:
            return task == Header()
        return take.task == task.id and (take.adopted or date >= task.started)

    def asked_for_ours(said: Said, turn_end: str) -> bool:
        # The prompt that leads an agent to a task comes before the agent takes it up.
        in_turn = [take for take in takes if said.date <= take.date < turn_end]
        if in_turn and not in_turn[-1].task and not task.id:  # "close that task, and now…"
            return in_turn[-1].date < last_edit
        taken = {take.task for take in in_turn if take.task}
        return task.id in taken if taken else is_ours(said.date)

    turns = zip(every, [*(said.date for said in every[1:]), "9"], strict=False)
    prompts = {said.id: said.date for said, end in turns if asked_for_ours(said, end)}
    part = _select(conversation, is_ours, prompts)
    if is_ours(conversation.ended):
        return part
    return part._replace(ending="", ended=max(prompts.values(), default=""))


def _without_glances(takes: list[Take], turns: list[str]) -> list[Take]:
    """Drop a task that was resumed in the same turn in which another was started."""
    return [
        take
        for take, after in zip(takes, [*takes[1:], Take()], strict=False)
        if not (after.adopted and take.task and not take.adopted)
        or bisect_right(turns, take.date) != bisect_right(turns, after.date)
    ]
