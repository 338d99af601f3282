"""List conversations, the newest first: what each is about now, and how it stands."""

from collections.abc import Iterable
from typing import NamedTuple

from onward.base import dates, parse_dates
from onward.base.text import count, inline, quoted
from onward.brief import conversation_state
from onward.conversations import cites, forks, work_in_hand
from onward.conversations.find_latest import Transcripts
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.model import Json
from onward.workspace import conversation_access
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
    every.sort(key=lambda pair: pair[1].modified, reverse=True)
    wanted = [
        (project, listed)
        for project, listed in every
        if listed.modified >= oldest and only in ("", listed.host)
    ]
    latest = _latest(wanted, oldest, limit)
    ids = [listed.source.id for _, listed in every]
    rows = [_row(shown, ids) for shown in latest[:limit]]
    advice = "`onward read ID` prints one, and `onward resume --from ID` picks it up."
    if len(latest) > limit:
        advice = f"Older ones: --limit {5 * limit}. {advice}"
    lines = [*(_line(row, with_project=all_projects) for row in rows), advice]
    problems += [problem for project in projects for problem in project.problems]
    text = "\n".join(lines) if rows else "No conversation was found."
    return Reply(text, {"conversations": rows, "problems": problems}, warnings=problems)


def _host(name: str) -> str:
    hosts = table.with_transcripts()
    found = [host for host in hosts if name.lower() in (host, host.partition("-")[0])]
    if name and not found:
        raise UsageError(
            f"{inline(name, 40)!r} is no host with transcripts: give one of {', '.join(hosts)}"
        )
    return "".join(found)


def _latest(
    candidates: Iterable[tuple[Project, Listed]], oldest: float, limit: int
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
        shown = _Shown(project, listed, Transcripts(project).read(listed))
        if shown.conversation.has_content and _ended(shown) >= oldest:
            found.append(shown)
            found.sort(key=_ended, reverse=True)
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
        "state": conversation_state.state(conversation),
        "project": project.root,
    }


def _line(row: Json, *, with_project: bool) -> str:
    facts = [table.title(row["host"]), dates.ago(row["updated"]), count(row["turns"], "turn")]
    if with_project:
        facts.append(f"in {inline(row['project'])}")
    return f"- {inline(row['cite'])} · {row['state']} · {quoted(row['about'])} ({', '.join(facts)})"
