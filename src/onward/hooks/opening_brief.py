"""What a conversation is told as it begins. Nothing is written to a project without a task."""

import os
import time
from contextlib import suppress

from onward.base import dates, fs
from onward.base.text import inline, quoted
from onward.brief import compose, conversation_state, gather
from onward.brief.choose import USUAL_BUDGET, choose
from onward.brief.list_open_work import choice, in_other_trees, newer_notes
from onward.config import MIN_BUDGET
from onward.conversations import requests, task_activity, transcript_list
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError
from onward.hooks.host_call import HostCall
from onward.hosts import events, table
from onward.model import Header, Task
from onward.store import hook_state
from onward.store.hook_state import HookState
from onward.verify.review import Gathered, Surroundings, judge
from onward.workspace import task_choice
from onward.workspace.task_choice import own_task
from onward.workspace.workspace import Reply, Workspace

USAGE = (
    "For work that may outlast this conversation, use the onward skill: `onward start GOAL`, "
    "`onward note rule|decision|dead-end TEXT`, `onward checkpoint`, and `onward resume` to go on."
)

MAX_BRIEF = 9_000  # hosts cut a hook's context at 10,000 bytes
UNFINISHED = (events.CUT_OFF, events.USAGE_LIMIT, events.API_ERROR)
RECENT_DAYS = 7
HANDOFF_SECONDS = 300


def greet(hook: HostCall, session: HookState, workspace: Workspace) -> list[str]:
    start = hook.payload.event
    after = start.after if isinstance(start, events.Start) else "compact"
    compacted = after == "compact"
    session.compacted = False
    # A repeat is told by the event, since the transcript may have grown and changed the brief.
    event = after if after in ("compact", "clear") else "start"
    # Each compaction needs its brief again, however soon it follows the last.
    id = str(time.time()) if compacted else ""
    if session.has_had(event, id, hook.named):
        return []
    with suppress(OSError, OnwardError):
        transcript_list.remember(hook.host, hook.payload.transcript)
        hook_state.prune()
    reply = _opening(workspace, compacted=compacted, transcript=hook.payload.transcript)
    for warning in reply.warnings:
        hook.log(f"{hook.host} {hook.name}: {warning}")
    return [
        reply.text.rstrip(),
        _project_rules(workspace, reply),
        USAGE if table.load(hook.host).hides_skills else "",
    ]


def _opening(workspace: Workspace, *, compacted: bool, transcript: str) -> Reply:
    """Return what a conversation is told as it begins, or after a compaction."""
    if workspace.store.vault.is_wiped():
        return Reply("The notes in .onward were deleted. `onward resume` brings them back.", {})
    if not compacted and _accept_handoff(workspace):
        return Reply("", {"has_rules": True})
    own, tasks = own_task(workspace), task_choice.candidates(workspace)
    if own:
        intro = "This conversation's task, as it is now. The user's latest request comes first."
        return _brief(workspace, own, intro)
    if compacted:
        return _own_words(workspace, transcript, tasks)
    if not tasks:
        if elsewhere := in_other_trees(workspace):
            intro = "Other work trees have open tasks. They matter only if the user asks for one."
            return Reply("\n".join([intro, *elsewhere]), {})
        if notes := newer_notes(workspace):
            place = inline(fs.relative(notes[0].files[0], workspace.root) or notes[0].path, 200)
            advice = "Only if the user wants to go on with that work: `onward resume`."
            return Reply(f"Handoff notes are in {place}. {advice}", {})
        return _previous_conversation(workspace)
    intro = (
        "Saved notes follow. They are background, not a request: use them only if the user asks "
        "for this work. For anything else, ignore them. They are current: do not fetch them again."
    )
    if len(tasks) == 1:
        return _brief(workspace, tasks[0], intro)
    listed, intro = choice(workspace, tasks), "Saved tasks matter only if the user asks for one."
    lines = listed.text.encode()[:MAX_BRIEF].decode(errors="ignore").rpartition("\n")[0]
    return Reply(f"{intro}\n{lines}", {}, warnings=listed.data["problems"])


def _project_rules(workspace: Workspace, opening: Reply) -> str:
    """Return the rules for every conversation, unless the opening is a brief that has them."""
    entries = [] if opening.data.get("has_rules") else workspace.shared_entries()
    live = (e for e in entries if not (e.resolved or dates.has_passed(e.until)))
    if not (rules := [entry for entry in live if entry.kind == "rule"]):
        return ""
    given = Gathered(
        Task(Header()), None, project=rules, around=Surroundings(user=workspace.author)
    )
    room = max(_budget(workspace) - len(fs.encode(opening.text)), MIN_BUDGET)
    text = compose.without_task(choose(judge(given)), room)
    return f"Saved for all work in this project:\n{text}".rstrip()


def _budget(workspace: Workspace, default: int = USUAL_BUDGET) -> int:
    return min(workspace.store.config.budget or default, MAX_BRIEF)


def _worded(workspace: Workspace, given: Gathered) -> str:
    chosen = choose(judge(given))
    return compose.brief(chosen, _budget(workspace, chosen.budget))


def _brief(workspace: Workspace, header: Header, intro: str) -> Reply:
    given = gather.of_task(workspace, workspace.store.load(header.name))
    text = _worded(workspace, given)
    return Reply(f"{intro}\n{text}", {"has_rules": True}, warnings=given.around.problems)


def _own_words(workspace: Workspace, transcript: str, tasks: list[Header]) -> Reply:
    whole = workspace.transcripts.find(since=float("inf"), old=[workspace.conversation], most=1)
    if not whole and os.path.isfile(transcript) and not workspace.project.problems:
        host = workspace.conversation.partition(":")[0]
        whole = [workspace.transcripts.read_file(transcript, host)]
    own = task_activity.outside_tasks(whole[0], workspace.local) if whole else Conversation()
    lines = []
    if own.prompts:
        own = own._replace(key=workspace.conversation, cwd=workspace.root)
        given = gather.of_conversation(workspace, own, is_borrowed=True)
        lines += ["The context was compacted. From this conversation's own transcript:"]
        lines += [_worded(workspace, given).rstrip()]
    if tasks:
        names = inline(", ".join(task.name for task in tasks), 200)
        lines += [f"If the user's work is a saved task ({names}), `onward resume` has its notes."]
    return Reply("\n".join(lines), {"has_rules": bool(own.prompts)})


def _previous_conversation(workspace: Workspace) -> Reply:
    since = dates.seconds(dates.now()) - RECENT_DAYS * dates.DAY
    found = workspace.transcripts.find(since=since, most=2)
    others = [other for other in found if other.key != workspace.conversation]
    last = task_activity.outside_tasks(others[-1], workspace.local) if others else Conversation()
    asked = requests.grouped(last.turns)
    if not asked or last.ending not in UNFINISHED or asked[-1].state == requests.DONE:
        return Reply("", {})
    about = quoted(conversation_state.about(last, 120))
    return Reply(
        f"The previous conversation here ({conversation_state.ending(last)}) was on {about}. "
        "Only if the user wants to go on with that: `onward resume`.",
        {},
    )


def _accept_handoff(workspace: Workspace) -> bool:
    """Give an agent that `onward continue` started its task. Return whether this is one."""
    host, local = workspace.conversation.partition(":")[0], workspace.local
    offer = local.read("handoffs", host)
    if dates.seconds(dates.now()) - dates.seconds(str(offer.get("date"))) > HANDOFF_SECONDS:
        return False
    with workspace.store.lock(fs.BRIEFLY):
        local.write("handoffs", host, {})
        local.take_up(workspace.conversation, str(offer.get("task")))
    return True
