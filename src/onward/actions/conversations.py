"""List conversations, the newest first: where each is, what it is about, and how it stands."""

from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates, parse_dates
from onward.base.text import clip, inline
from onward.brief import conversation_list, conversation_state
from onward.conversations import cites, forks, presence, shared_files, work_in_hand
from onward.conversations.find_latest import in_own_tree
from onward.conversations.inherited_takes import with_inherited
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.language import meaning
from onward.learning import summarise
from onward.model import Header, Json, Task
from onward.repo import branch_state, locate
from onward.store.takes import Takes
from onward.workspace import conversation_access, task_work
from onward.workspace.workspace import Reply, Workspace

LIMIT = 20


class _Shown(NamedTuple):
    project: Project
    listed: Listed
    conversation: Conversation


def conversations(
    workspace: Workspace,
    *,
    all_projects: bool = False,
    host: str = "",
    since: str = "",
    limit: int = LIMIT,
) -> Reply:
    only = _host(host)
    oldest = dates.seconds(parse_dates.typed(since, is_ahead=False)) if since else 0
    projects, problems = conversation_access.projects(workspace, every=all_projects)
    if not projects:
        raise OnwardError(problems[0])
    every = [(project, listed) for project in projects for listed in project.listed]
    if not all_projects:
        every += conversation_access.above(workspace)
    every.sort(key=lambda pair: pair[1].modified, reverse=True)
    wanted = [
        (project, listed)
        for project, listed in every
        if listed.modified >= oldest and only in ("", listed.host)
    ]
    latest = _latest(wanted, oldest, limit)
    ids = [listed.source.id for _, listed in every]
    rows = [_row(shown, ids) for shown in latest[:limit]]
    tasks, shared = _tasks(workspace, latest[:limit]), _shared_files(latest)
    for row, shown in zip(rows, latest, strict=False):
        task = tasks.get(shown.listed.key)
        row["task"] = task.name if task else None
        if task and task.goal and not meaning.terms(row["about"], "greeting", "filler"):
            row["about"] = clip(task.goal, work_in_hand.ABOUT)
        row["shared_files"] = sorted(shared.get(shown.listed.key, ()))
    advice = "`onward read ID` prints one, and `onward resume --from ID` picks it up."
    if len(latest) > limit:
        advice = f"Older ones: --limit {5 * limit}. {advice}"
    problems += [problem for project in projects for problem in project.problems]
    data = {"conversations": rows, "problems": problems}
    if not rows:
        return Reply("No conversation was found.", data, warnings=problems)
    text, grid = conversation_list.worded(rows, "" if all_projects else workspace.root, advice)
    return Reply(text, data, warnings=problems, table=grid)


def _host(name: str) -> str:
    hosts = table.with_transcripts()
    found = [host for host in hosts if name.lower() in (host, host.partition("-")[0])]
    if name and not found:
        raise UsageError(
            f"{inline(name, 40)!r} is no host with transcripts: give one of {', '.join(hosts)}"
        )
    return "".join(found)


def _latest(
    candidates: Sequence[tuple[Project, Listed]], oldest: float, limit: int
) -> list[_Shown]:
    """Return the latest by their last records: more than `limit`, if there are more."""
    found: list[_Shown] = []
    for project, listed in candidates:
        # A file may be newer than its last record, but is never older.
        if len(found) > limit and _ended(found[limit - 1]) >= listed.modified:
            break
        recorded = project.refresh(listed)
        if not recorded or recorded.parent:
            continue
        shown = _Shown(
            project,
            listed,
            in_own_tree(project, listed.key, project.record.conversation(listed.key)),
        )
        if shown.conversation.has_content and _ended(shown) >= oldest:
            found.append(shown)
            found.sort(key=_ended, reverse=True)
    keys = {listed.key for _, listed in candidates}
    found = [shown for shown in found if not forks.is_mere_copy(shown.conversation, keys)]
    real = forks.without_bystanders([shown.conversation for shown in found])
    kept = {(conversation.path, conversation.key) for conversation in real}
    return [shown for shown in found if (shown.conversation.path, shown.conversation.key) in kept]


def _ended(shown: _Shown) -> float:
    return dates.seconds(shown.conversation.ended)


def _row(shown: _Shown, ids: list[str]) -> Json:
    project, listed, conversation = shown
    return {
        "id": listed.source.id,
        "cite": cites.short(listed.source.id, ids),
        "host": listed.host,
        "updated": conversation.ended,
        "turns": conversation.turns_begun - len(conversation.taken_back) + len(conversation.queue),
        "about": work_in_hand.about(conversation),
        "began_with": summarise.began_with(conversation) or None,
        "state": conversation_state.state(conversation),
        "project": project.root,
        "folder": conversation.place or conversation.cwd,
        "branch": _branch(project, conversation) or None,
        "files": [edit.path for edit in conversation.edits],
    }


def _branch(project: Project, conversation: Conversation) -> str:
    """Return its branch. A host names that of its own folder, which the agent may have left."""
    place = conversation.place
    if project.tree_holding(conversation.last_cwd) in ("", place):
        return conversation.branch
    return project.scrub(branch_state.current_branch(place)) if locate.has_git(place) else ""


def _tasks(workspace: Workspace, every: Sequence[_Shown]) -> dict[str, Task]:
    """Return the task of each that has taken one up, or has worked on one of this tree."""
    takes = {one.project: Takes(one.project.store) for one in every}
    stores = [*workspace.other_stores, *(store for project in takes for store in project.stores)]
    homes = {header.id: (store, header.name) for store in stores for header in store.headers()}
    found = {}
    for shown in every:
        taken = _taken_task(shown, takes[shown.project])
        if taken and taken in homes:  # a task that was typed by hand has no id
            store, name = homes[taken]
            found[shown.listed.key] = store.try_load(name) or Task(Header(name=name))
    here = {one.listed.key for one in every if one.conversation.place == workspace.root}
    if here - found.keys():
        names = [header.name for header in workspace.open_tasks()]
        for task in filter(None, map(workspace.store.try_load, names)):
            for member in task_work.activity(workspace, task).members:
                found.setdefault(member.key, task)
    return found


def _taken_task(shown: _Shown, of_project: Takes) -> str:
    """Return the id of the task that it has, or had until that was finished."""
    takes = with_inherited(shown.project, of_project, shown.listed.key)
    last_prompt = max((said.date for said in shown.conversation.prompts), default="")
    standing = [take for take in takes if take.task or take.date < last_prompt]
    return standing[-1].task if standing else ""


def _shared_files(every: Sequence[_Shown]) -> dict[str, set[str]]:
    """Return, for each live conversation, its files that another live one has edited too."""
    live: dict[Project, list[str]] = {}
    for project, listed, conversation in every:
        if presence.of(conversation).is_live:
            live.setdefault(project, []).append(listed.key)
    shared: dict[str, set[str]] = {}
    for project, keys in live.items():
        shared |= shared_files.among(project, keys)
    return shared
