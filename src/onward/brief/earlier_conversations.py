"""The opening's lines on other conversations: the last here, any cut off, and any at work."""

import os
import time
from collections.abc import Collection, Sequence

from onward.base import dates
from onward.base.text import inline, quoted
from onward.conversations import cites
from onward.hosts import events, table
from onward.learning.digest import COMMITTING, DONE, OPEN, PLANNED, WAITING, Summary
from onward.store import hook_state
from onward.store.local_state import Local
from onward.store.notes_folder import Store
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
MOST_CUT_OFF, MOST_WORKING = 2, 2
MOVED_ON = 3  # later conversations at work here, after which one that was closed is not missed
MAYBE_RUNNING_SECONDS = 600
ELSEWHERE_SECONDS = 2 * dates.DAY  # for as long, a limit or an error in another work tree is named
SAME_SITTING_SECONDS = dates.DAY
WORK = 130  # bytes


def lines(workspace: Workspace, recent: Sequence[Summary], skipped: Collection[str]) -> list[str]:
    """Return the lines, the weightiest first. `skipped` are the keys of those that need none."""
    trees = {store.root for store in workspace.project.stores}
    here = set(workspace.transcripts.roots)
    others = [one for one in recent if one.key not in skipped and one.root in trees | here]
    others = [one for one in others if not _is_errand(one, recent)]
    working = [one for one in others if _is_working(one)]
    ended = [one for one in others if one not in working]
    since = dates.stamp(time.time() - ELSEWHERE_SECONDS)
    failed = [one for one in ended if one.ending != events.CUT_OFF and one.ended > since]
    near = (one for one in ended if one.root in here or one in failed)
    cut_off = [one for one in near if _is_left_cut_off(one, recent)][:MOST_CUT_OFF]
    last = [one for one in _last([one for one in ended if one.root in here]) if one not in cut_off]

    def place(one: Summary) -> str:
        if one.root in here:
            return "here"
        return f"in {inline(os.path.relpath(one.root, workspace.root), 60)}"

    found = [_cut_off_line(one, place(one)) for one in cut_off]
    found += [_last_line(one, "Before that" if at else "Last here") for at, one in enumerate(last)]
    working.sort(key=lambda one: one.root not in here)
    return found + [_working_line(one, place(one)) for one in working[:MOST_WORKING]]


def _is_errand(one: Summary, recent: Sequence[Summary]) -> bool:
    """Return whether another conversation started it, as for a review, and it changed nothing."""
    if not one.is_one_shot or one.worked:
        return False
    began = dates.seconds(one.began)
    return any(
        dates.seconds(other.began) <= began <= dates.seconds(other.ended) + MAYBE_RUNNING_SECONDS
        for other in recent
        if other.worked or not other.is_one_shot
    )


def _is_working(one: Summary) -> bool:
    """Return whether it is in mid-turn, and its host lives or has just been heard from."""
    if one.ending != events.CUT_OFF or one.state == PLANNED or one.is_closed:
        return False
    id = one.key.partition(":")[2]
    hooks, ended = hook_state.HookState(hook_state.path_of(id)), dates.seconds(one.ended)
    if hooks.closed >= ended:
        return False
    is_alive = _is_alive(one)
    if is_alive is None:
        return time.time() - max(ended, hooks.seen) < MAYBE_RUNNING_SECONDS
    return is_alive


def _is_alive(one: Summary) -> bool | None:
    host, _, id = one.key.partition(":")
    tell = table.load(host).is_alive
    return tell(id) if tell else None


def _is_left_cut_off(one: Summary, recent: Sequence[Summary]) -> bool:
    """Return whether it was cut off in mid-work, and neither a task nor a successor has that."""
    if one.state != OPEN or one.ending not in CUT_OFF_BY:
        return False
    takes = Local(Store(one.root)).takes(one.key)
    if takes and (takes[-1].task or takes[-1].date > one.last_edit):
        return False
    later = [other for other in recent if other.root == one.root and other.asked > one.ended]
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


def _cut_off_line(one: Summary, place: str) -> str:
    return (
        f"{CUT_OFF_BY[one.ending]} {place}, {dates.ago(one.ended)}: {table.title(one.key)}, "
        f"{quoted(one.last_work, WORK)}. Only if the user wants to go on with that: "
        f"`onward resume --from {cites.of(one.key)}`."
    )


def _working_line(one: Summary, place: str) -> str:
    who, cite = f"{table.title(one.key)}, {quoted(one.last_work, WORK)}", cites.of(one.key)
    if place != "here" or _is_alive(one):
        return f"Working now {place}: {who} ({cite})."
    return (
        f"Working now here, unless it has just stopped: {who}. "
        f"Only if the user wants you to take that over: `onward resume --from {cite}`."
    )
