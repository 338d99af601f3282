"""List conversations, the newest first: what each is about now, and how it stands."""

from collections.abc import Iterable

from onward.base import dates, parse_dates
from onward.base.text import count, inline, quoted
from onward.brief import conversation_state
from onward.conversations import cites, forks
from onward.conversations.lookup import Transcripts
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.conversations.turns import Conversation
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.model import Json
from onward.workspace import conversation_access
from onward.workspace.workspace import Reply, Workspace

LIMIT = 20


def conversations(
    workspace: Workspace,
    *,
    all_projects: bool = False,
    host: str = "",
    since: str = "",
    limit: int = LIMIT,
) -> Reply:
    only, oldest = (
        _host(host),
        dates.seconds(parse_dates.typed(since, is_ahead=False)) if since else 0,
    )
    projects, problems = conversation_access.projects(workspace, every=all_projects)
    if not projects:
        raise OnwardError(problems[0])
    every = [(project, each) for project in projects for each in project.listed]
    every.sort(key=lambda pair: pair[1].modified, reverse=True)
    wanted = [(p, each) for p, each in every if each.modified >= oldest and only in ("", each.host)]
    found, has_more = _latest(wanted, oldest, limit)
    ids = [each.source.id for _, each in every]
    rows = [_row(*each, ids) for each in found]
    lines = [_line(row, with_project=all_projects) for row in rows]
    more = f"Older ones: --limit {5 * limit}. " * has_more
    lines.append(f"{more}`onward read ID` prints one, and `onward resume --from ID` picks it up.")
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
) -> tuple[list[tuple[Project, Listed, Conversation]], bool]:
    """And whether there are more. A file is never older than its last record, but may be newer."""
    found: list[tuple[Project, Listed, Conversation]] = []
    for project, each in candidates:
        if len(found) > limit and dates.seconds(found[limit - 1][2].ended) >= each.modified:
            break
        recorded = project.refresh(each)
        if not recorded or recorded.parent:
            continue
        read = Transcripts(project).read(each)
        if read.has_content and dates.seconds(read.ended) >= oldest:
            found.append((project, each, read))
            found.sort(key=lambda each: each[2].ended, reverse=True)
    real = {each.path + each.key for each in forks.without_bystanders([f[2] for f in found])}
    found = [each for each in found if each[2].path + each[2].key in real]
    return found[:limit], len(found) > limit


def _row(project: Project, listed: Listed, read: Conversation, ids: list[str]) -> Json:
    return {
        "id": listed.source.id,
        "cite": cites.short(listed.source.id, ids),
        "host": listed.host,
        "updated": read.ended,
        "turns": read.turns_begun - len(read.taken_back) + len(read.queue),
        "about": conversation_state.about(read),
        "state": conversation_state.state(read),
        "project": project.root,
    }


def _line(row: Json, *, with_project: bool) -> str:
    facts = [table.title(row["host"]), dates.ago(row["updated"]), count(row["turns"], "turn")]
    facts += [f"in {inline(row['project'])}"] * with_project
    return f"- {inline(row['cite'])} · {row['state']} · {quoted(row['about'])} ({', '.join(facts)})"
