"""The opening's lines on other conversations: the last here, any cut off, and any at work."""

import time
from collections.abc import Collection, Sequence

from onward.base import dates, fs
from onward.base.text import inline, listing, quoted
from onward.conversations import cites, from_above, presence
from onward.conversations.forks import NEARBY_SECONDS
from onward.conversations.project import Project
from onward.hosts import events, table
from onward.learning.digest import (
    COMMITTING,
    DONE,
    OPEN,
    PLANNED,
    RECENT_SECONDS,
    WAITING,
    Digest,
    Summary,
)
from onward.workspace.workspace import Workspace

CUT_OFF_BY = {
    events.CUT_OFF: "Cut off",
    events.USAGE_LIMIT: "Cut off by a usage limit",
    events.API_ERROR: "Cut off by an API error",
}
STATES = {
    DONE: "finished",
    WAITING: "left waiting for the user",
    PLANNED: "ended with a plan",
    COMMITTING: "last seen committing",
    OPEN: "not finished",
}
MOST_CUT_OFF, MOST_WORKING, MOST_MEANWHILE = 2, 2, 4
ABOVE_SECONDS = 1  # for reading what the record of a folder above lacks
MOVED_ON = 3  # later conversations at work here, after which one that was closed is not missed
ELSEWHERE_SECONDS = 2 * dates.DAY  # for as long, a limit or an error in another work tree is named
SAME_SITTING_SECONDS = dates.DAY
WORK = 130  # bytes


def lines(workspace: Workspace, recent: Sequence[Summary], skipped: Collection[str]) -> list[str]:
    """Return the lines, the weightiest first. `skipped` are the keys of those that need none."""
    here = set(workspace.transcripts.roots)
    others = _others(workspace, recent, skipped)
    working = [one for one in others if _is_working(one)]
    ended = [one for one in others if one not in working]
    ended_here = [one for one in ended if here & {one.root, one.place}]
    since = dates.stamp(time.time() - ELSEWHERE_SECONDS)
    failed = [one for one in ended if one.ending != events.CUT_OFF and one.ended > since]
    near = (one for one in ended if one in ended_here or one in failed)
    cut_off = [one for one in near if _is_left_cut_off(workspace, one, recent)][:MOST_CUT_OFF]
    last = [one for one in _last(ended_here) if one not in cut_off]

    found = [_cut_off_line(one, _place(workspace, one)) for one in cut_off]
    told = [one.ended for one in recent if one.key in skipped and one.key != workspace.conversation]
    latest_told = max(told, default="")
    for at, one in enumerate(last):
        label = "Other work here" if one.ended < latest_told else "Last here"
        found.append(_last_line(one, "Before that" if at else label))
    working.sort(key=lambda one: one.place not in here)
    return found + [_working_line(one, _place(workspace, one)) for one in working[:MOST_WORKING]]


def left_cut_off(
    workspace: Workspace, recent: Sequence[Summary], skipped: Collection[str]
) -> list[Summary]:
    """Return those of any work tree that were cut off, and that nobody has gone on with."""
    ended = (one for one in _others(workspace, recent, skipped) if not _is_working(one))
    return [one for one in ended if _is_left_cut_off(workspace, one, recent)]


def meanwhile(workspace: Workspace, recent: Sequence[Summary], since: str) -> list[str]:
    """Return a line on each other one that has been at work since then."""
    here = set(workspace.transcripts.roots)
    others = [
        one for one in _others(workspace, recent, [workspace.conversation]) if one.ended > since
    ]
    working = [one for one in others if _is_working(one)]
    ended = [one for one in others if one not in working and here & {one.root, one.place}]
    ended.sort(key=lambda one: not one.worked)
    found = [_meanwhile_line(one, since) for one in ended[:MOST_MEANWHILE]]
    if len(ended) > MOST_MEANWHILE:
        found.append(f"`onward conversations` lists {len(ended) - MOST_MEANWHILE} more.")
    return found + [_working_line(one, _place(workspace, one)) for one in working[:MOST_WORKING]]


def with_those_above(workspace: Workspace, recent: Sequence[Summary]) -> list[Summary]:
    """Add the conversations that began in a folder above and edited here, as if they were here."""
    keys: dict[str, tuple[Project, set[str]]] = {}  # by the folder
    for project, listed in from_above.worked_here(workspace.project, time.time() - RECENT_SECONDS):
        keys.setdefault(project.root, (project, set()))[1].add(listed.key)
    found = list(recent)
    for project, wanted in keys.values():
        above = (one for one in Digest(project, ABOVE_SECONDS).recent() if one.key in wanted)
        found += [one._replace(root=workspace.root, place=workspace.root) for one in above]
    return sorted(found, key=lambda one: one.ended, reverse=True)


def _others(
    workspace: Workspace, recent: Sequence[Summary], skipped: Collection[str]
) -> list[Summary]:
    trees = {*workspace.transcripts.roots, *(store.root for store in workspace.project.stores)}
    others = (one for one in recent if one.key not in skipped and trees & {one.root, one.place})
    return [one for one in others if not _is_errand(one, recent)]


def _place(workspace: Workspace, one: Summary) -> str:
    if one.place in workspace.transcripts.roots:
        return "here"
    return f"in {inline(fs.seen_from(one.place, workspace.root), 60)}"


def _is_errand(one: Summary, recent: Sequence[Summary]) -> bool:
    """Return whether another conversation started it, as for a review, and it changed nothing."""
    if not one.is_one_shot or one.worked:
        return False
    began = dates.seconds(one.began)
    return any(
        dates.seconds(other.began) <= began <= dates.seconds(other.ended) + NEARBY_SECONDS
        for other in recent
        if other.worked or not other.is_one_shot
    )


def _is_working(one: Summary) -> bool:
    return one.state != PLANNED and one.ending == events.CUT_OFF and presence.of(one).is_working


def _is_left_cut_off(workspace: Workspace, one: Summary, recent: Sequence[Summary]) -> bool:
    """Return whether it was cut off in mid-work, and neither a task nor a successor has that."""
    if one.state != OPEN or one.ending not in CUT_OFF_BY:
        return False
    takes = workspace.transcripts.takes_of(one.key)
    if takes and (takes[-1].task or takes[-1].date > one.last_edit):
        return False
    later = [other for other in recent if other.place == one.place and other.asked > one.ended]
    if sum(other.worked for other in later) >= MOVED_ON and one.ending == events.CUT_OFF:
        return False
    is_taken_over = (
        other.fork_of == one.key
        or (other.worked and other.goes_on)
        or not set(one.files).isdisjoint(other.files)
        for other in later
    )
    return not any(is_taken_over)


def _last(here: Sequence[Summary]) -> list[Summary]:
    """Return the latest. A mere question, or work done alongside, does not hide the one before."""
    if not here:
        return []
    latest, *earlier = here
    since = dates.stamp(dates.seconds(latest.began) - SAME_SITTING_SECONDS)
    before = next((one for one in earlier if one.worked and one.key != latest.fork_of), None)
    if before and before.ended > (latest.began if latest.worked else since):
        return [latest, before]
    return [latest]


def _work(one: Summary) -> str:
    if one.first_work:
        return f"{quoted(one.first_work, WORK)}, then {quoted(one.last_work, WORK)}"
    return quoted(one.last_work, WORK + WORK // 2)


def _last_line(one: Summary, label: str) -> str:
    when = dates.ago(one.ended) + (f" on {inline(one.branch, 40)}" if one.branch else "")
    facts = [_work(one), STATES[one.state], inline(one.pull_request, 100)]
    return (
        f"{label}: {table.title(one.key)}, {when}: {', '.join(filter(None, facts))} "
        f"(`onward read {cites.of(one.key)}`)."
    )


def _meanwhile_line(one: Summary, since: str) -> str:
    files = [fs.relative(path, one.place) or path for path in reversed(one.files)]
    edited = f"edited {inline(listing(files, 5), 200)}" if one.last_edit > since else ""
    facts = ", ".join(
        filter(None, [_work(one), STATES[one.state], edited, inline(one.pull_request, 100)])
    )
    return (
        f"Meanwhile, in another conversation: {table.title(one.key)}, {dates.ago(one.ended)}: "
        f"{facts} (`onward read {cites.of(one.key)}`)."
    )


def _cut_off_line(one: Summary, place: str) -> str:
    return (
        f"{CUT_OFF_BY[one.ending]} {place}, {dates.ago(one.ended)}: {table.title(one.key)}, "
        f"{quoted(one.last_work, WORK)}. Only if the user wants to go on with that: "
        f"`onward resume --from {cites.of(one.key)}`."
    )


def _working_line(one: Summary, place: str) -> str:
    who, cite = f"{table.title(one.key)}, {quoted(one.last_work, WORK)}", cites.of(one.key)
    if place != "here" or presence.of(one).is_sure:
        return f"Working now {place}: {who} ({cite})."
    return (
        f"Working now here, unless it has just stopped: {who}. "
        f"Only if the user wants you to take that over: `onward resume --from {cite}`."
    )
