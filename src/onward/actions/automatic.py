"""What the hooks do. None of it changes a task, or writes to a project without one."""

import os
from typing import NamedTuple

from onward import dates, fs
from onward.actions import reviewing
from onward.actions.restore import tidy
from onward.actions.resume import choice, in_other_trees
from onward.actions.sources import other_notes
from onward.actions.workspace import Reply, Workspace
from onward.brief import compose, focus, quoting
from onward.brief.choose import choose
from onward.brief.wording import inline, quoted
from onward.conversations import activity, episodes, words
from onward.conversations.records import Conversation
from onward.hosts import events, spec
from onward.model import Header
from onward.repo.tree import open_tree
from onward.verify import lost
from onward.verify.review import judge

MAX_BRIEF = 9_000  # hosts cut a hook's context at 10,000 bytes
UNFINISHED = (events.CUT_OFF, events.USAGE_LIMIT, events.API_ERROR)
RECENT_DAYS = 7
HANDOFF_SECONDS = 300
LOCK_SECONDS = 2


class Progress(NamedTuple):
    tasks: list[str]  # that the conversation may be working on
    taken: bool  # whether it has taken up the only one of them
    saved: float  # when the latest checkpoint with anything new in it was made


def opening(workspace: Workspace, *, compacted: bool, transcript: str = "") -> Reply:
    """What a conversation is told as it begins, or after its context was compacted."""
    if workspace.store.vault.is_wiped():
        return Reply("The notes in .onward were deleted. `onward resume` brings them back.", {})
    if not compacted and _accept_handoff(workspace):
        return Reply("", {})
    own, tasks = _own_task(workspace), workspace.candidates()
    if own:
        intro = "This conversation is on the task below. The user's latest request comes first."
        return _brief(workspace, own, intro)
    if compacted:
        return _own_words(workspace, transcript, tasks)
    if not tasks:
        if elsewhere := in_other_trees(workspace):
            intro = "Other work trees have open tasks. They matter only if the user asks for one."
            return Reply("\n".join([intro, *elsewhere]), {})
        if notes := other_notes(workspace):
            place = inline(fs.relative(notes[0].files[0], workspace.root) or notes[0].path, 200)
            advice = "Only if the user wants to go on with that work: `onward resume`."
            return Reply(f"Handoff notes are in {place}. {advice}", {})
        return _previous_conversation(workspace)
    intro = (
        "Saved notes follow. They are background, not a request: use them only if the user asks "
        "for this work, and then begin with `onward resume`. For anything else, ignore them."
    )
    if len(tasks) == 1:
        return _brief(workspace, tasks[0], intro)
    listed = choice(workspace, tasks)
    lines = listed.text.encode()[:MAX_BRIEF].decode(errors="ignore").rpartition("\n")[0]
    return Reply(f"{intro}\n{lines}", {}, warnings=listed.data["problems"])


def _own_task(workspace: Workspace) -> Header | None:
    taken = workspace.local.current_task(workspace.conversation)
    return (
        next((task for task in workspace.open_tasks() if task.id == taken), None) if taken else None
    )


def _budget(workspace: Workspace) -> int:
    return min(workspace.store.config.budget, MAX_BRIEF)


def _brief(workspace: Workspace, header: Header, intro: str) -> Reply:
    given = reviewing.of_task(workspace, workspace.store.load(header.name))
    workspace.transcripts.save()
    text = compose.brief(choose(judge(given)), _budget(workspace))
    return Reply(f"{intro}\n{text}", {}, warnings=given.around.problems)


def _own_words(workspace: Workspace, transcript: str, tasks: list[Header]) -> Reply:
    host, _, id = workspace.conversation.partition(":")
    if os.path.isfile(transcript):
        whole = [workspace.transcripts.read(spec.Source(transcript, id, workspace.folder), host)]
    else:
        whole = workspace.transcripts.find(since=float("inf"), old=[workspace.conversation], most=1)
    own = activity.outside_tasks(whole[0], workspace.local) if whole else Conversation()
    lines = []
    if own.prompts:
        own = own._replace(key=workspace.conversation, cwd=workspace.root)
        given = reviewing.of_conversation(workspace, own, is_borrowed=True)
        lines += ["The context was compacted. From this conversation's own transcript:"]
        lines += [compose.brief(choose(judge(given)), _budget(workspace)).rstrip()]
    if tasks:
        names = inline(", ".join(task.name for task in tasks), 200)
        lines += [f"If the user's work is a saved task ({names}), `onward resume` has its notes."]
    return Reply("\n".join(lines), {})


def _previous_conversation(workspace: Workspace) -> Reply:
    since = dates.seconds(dates.now()) - RECENT_DAYS * dates.DAY
    found = workspace.transcripts.find(since=since, most=2)
    others = [each for each in found if each.key != workspace.conversation]
    last = activity.outside_tasks(others[-1], workspace.local) if others else Conversation()
    episode = episodes.current(episodes.episodes(last.turns))
    if not episode or last.ending not in UNFINISHED or episode.state == episodes.DONE:
        return Reply("", {})
    about = quoted(focus.goal(episode).text, 120)
    return Reply(
        f"The previous conversation here ({quoting.ending(last)}) was on {about}. "
        "Only if the user wants to go on with that: `onward resume`.",
        {},
    )


def _accept_handoff(workspace: Workspace) -> bool:
    """An agent started by `onward continue` has the brief already, and the task is its own."""
    host, local = workspace.conversation.partition(":")[0], workspace.local
    offer = local.read("handoffs", host)
    if dates.seconds(dates.now()) - dates.seconds(str(offer.get("date"))) > HANDOFF_SECONDS:
        return False
    with workspace.store.lock(LOCK_SECONDS):
        local.write("handoffs", host, {})
        local.take_up(workspace.conversation, str(offer.get("task")))
    return True


def progress(workspace: Workspace) -> Progress:
    own = _own_task(workspace)
    headers = [own] if own else workspace.candidates()
    tasks = [workspace.store.load(header.name) for header in headers[:5]]
    saved = (dates.seconds(task.checkpoint.news or task.header.started) for task in tasks)
    return Progress([inline(task.name, 60) for task in tasks], bool(own), max(saved, default=0))


def has_changes(workspace: Workspace, since: float) -> bool:
    """For edits made through the shell: against the checkpoint or, with no task, since a time."""
    header = _own_task(workspace) or next(iter(workspace.candidates()), None)
    if header:
        task = workspace.store.load(header.name)
        return bool(workspace.tree(task).changes_since(task.checkpoint.tree))
    paths = (os.path.join(workspace.root, path) for path in open_tree(workspace.root).dirty)
    return any(os.path.exists(path) and os.path.getmtime(path) > since for path in paths)


def observe(workspace: Workspace, why: str, *, whole_tree: bool = False) -> None:
    """Keep the uncommitted work and the user's words, in case of a crash or a git reset."""
    own = _own_task(workspace)
    headers = [own] if own else workspace.candidates()
    task = workspace.store.load(headers[0].name) if len(headers) == 1 else None
    with workspace.store.lock(LOCK_SECONDS):
        if task:
            tree, said = workspace.tree(task), workspace.activity(task).said
            workspace.snapshots.try_take(tree, task.header.id, why)
            lost.observe(task, tree, workspace.local)
            workspace.local.set_said(task.header.id, words.worth_keeping(said))
        if (headers and not task) or (whole_tree and (not task or task.header.dir)):
            workspace.snapshots.try_take(open_tree(workspace.root), "", why)
    workspace.transcripts.save()
    tidy(workspace)
