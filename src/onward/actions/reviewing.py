"""Gather what a brief is made from. Nothing here writes."""

import time
from collections.abc import Iterator

from onward import dates
from onward.actions import lessons
from onward.actions.workspace import Workspace
from onward.hosts import spec, table
from onward.hosts.conversation import Conversation
from onward.model import Header, Task
from onward.repo import locate
from onward.repo.tree import GitTree, open_tree
from onward.store import sessions
from onward.text import listing
from onward.verify import activity, lost
from onward.verify.activity import Activity
from onward.verify.review import Review, review

LIVE_SECONDS = 600


def review_task(workspace: Workspace, task: Task, seen: Activity | None = None) -> Review:
    tree = workspace.tree(task)
    found = review(task, workspace.shared_entries(), seen or workspace.activity(task), tree)
    found.drift[:0] = lost.lost_work_drift(
        tree, lost.last_seen(task, workspace.local), workspace.snapshots, task.header.branch
    )
    others = lessons.neighbours(workspace, task)
    loaded = [other for other in others if not other.header.finished]
    related = [] if task.header.finished else lessons.bearing_on(workspace, task, others)
    found = found._replace(ledger=workspace.store.try_ledger(task.name), related=related)
    return in_context(
        workspace, found._replace(other_tasks=loaded, notices=list(_notices(workspace, found)))
    )


def _notices(workspace: Workspace, found: Review) -> Iterator[str]:
    task, local, recent = found.task, workspace.local, found.recent
    for key in reversed(local.conversations(task.header.id)[-5:]):
        takes = local.takes(key)
        if (
            key in (workspace.conversation, table.TERMINAL)
            or not takes
            or takes[-1].task != task.header.id
        ):
            continue
        signs = [takes[-1].date, *(e.date for e in task.entries if e.conversation == key)]
        signs += [recent.ended] if recent.key == key else []
        hooked = sessions.Session(sessions.path_of(key.partition(":")[2])).seen
        last = max(dates.seconds(max(signs)), hooked)
        # Where a transcript shows how it stopped, the brief says that already.
        has_stopped = recent.key == key and recent.ending in (spec.USAGE_LIMIT, spec.API_ERROR)
        if time.time() - last < LIVE_SECONDS and not has_stopped:
            who, when = table.title(key) or "an MCP client", dates.ago(dates.stamp(last))
            yield f"Another conversation ({who}) was on this task {when}, and may still be."
            break
    saved = task.checkpoint.tree
    if (
        found.tree
        and lost.is_from_elsewhere(task, local)
        and (absent := lost.lost_files(found.tree, saved))
    ):
        paths = listing(list(absent), 5)
        yield f"Saved in another clone, whose uncommitted work is not here: {paths}."


def in_context(workspace: Workspace, found: Review) -> Review:
    stores = (workspace.store, *workspace.other_stores)
    profile = list(dict.fromkeys(line for store in stores for line in store.profile()))
    problems = [problem for store in stores for problem in store.problems.values()]
    problems += workspace.transcripts.problems
    if locate.has_git(workspace.root) and not isinstance(found.tree, GitTree):
        problems.append("git is missing or refuses this repository: see what `git status` says")
    return found._replace(reader=workspace.conversation, profile=profile, problems=problems)


def review_conversation(workspace: Workspace, conversation: Conversation, *, here: bool) -> Review:
    draft = Task(Header())
    first = [said.text for said in conversation.prompts[:1]]
    draft.goal = activity.goal_of(conversation) or "".join(first)
    seen = Activity(conversation, conversation, list(conversation.prompts))
    if not here:
        return review(draft, [], seen, None)._replace(problems=workspace.transcripts.problems)
    found = review(draft, workspace.shared_entries(), seen, open_tree(workspace.root))
    return in_context(workspace, found)
