"""Which checks a task has, whether each still holds, and how two runs compare."""

from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates
from onward.conversations.records import Conversation, Edit, Run
from onward.language import outcomes
from onward.model import Check, Outcome, Task, TreeState, derived_id
from onward.repo.tree import Tree

MOST_UNKEPT = 20


class Standing(NamedTuple):
    check: Check
    current: bool
    changed: Sequence[str] = ()  # the files that outdate it, where they are known


def standing(check: Check, tree: Tree | None, edits: Sequence[Edit] = ()) -> Standing:
    """Where no fingerprint tells what has changed since, a transcript's `edits` may."""
    changes = tree.changes_since(check.tree) if tree else None
    if changes is None:  # its commit may be gone, which alone proves nothing
        if (
            tree
            and check.tree.digest
            and check.tree.digest == tree.digest()
            and tree.hidden.items() <= check.tree.dirty.items()
        ):
            return Standing(check, True)
        return Standing(check, False, [edit.path for edit in edits if edit.date > check.date])
    changed = [
        *changes,
        *sorted(tree.hidden.keys() - check.tree.dirty.keys() - changes.keys() if tree else ()),
    ]
    return Standing(check, not changed, changed)


def size(outcome: Outcome) -> int:
    return (outcome.passed or 0) + (outcome.failed or 0)


def has_failed(check: Check) -> bool:
    return bool(check.outcome.failed or check.outcome.exit_code)


def kept(checks: Sequence[Check]) -> list[Check]:
    """Those given --keep, or else the broadest run through `check` that was recognised as tests."""
    tests = [check for check in checks if check.argv and check.tests]
    broadest = max(tests, key=lambda check: (check.breadth, check.date), default=None)
    return [check for check in checks if check.keep] or ([broadest] if broadest else [])


def by_weight(checks: Sequence[Check]) -> list[Check]:
    """The one that says most about the task first."""
    chosen = {check.id for check in kept(checks)}

    def weight(check: Check) -> tuple[bool, bool, bool, str]:
        has_result = check.outcome.passed is not None or check.outcome.exit_code is not None
        return check.tests, check.id in chosen, has_result, check.date

    return sorted(checks, key=weight, reverse=True)


def same_command(checks: Sequence[Check], command: str, folder: str) -> Check | None:
    return next((c for c in checks if (c.command, c.folder) == (command, folder)), None)


def with_run(checks: Sequence[Check], run: Check) -> list[Check]:
    """A task holds the latest run of each command; the timeline holds every run."""
    run = run._replace(breadth=max(run.breadth, size(run.outcome)))
    updated = [check for check in checks if check.id != run.id] + [run]
    chosen = {check.id for check in kept(updated)}
    unkept = sorted((c for c in updated if c.id not in chosen), key=lambda check: check.date)
    dropped = {check.id for check in unkept[:-MOST_UNKEPT]}
    return [check for check in updated if check.id not in dropped]


def with_seen_runs(task: Task, seen: Conversation, tree: Tree | None) -> list[Check]:
    """The task's checks, brought up to date with the runs that transcripts show."""
    checks = task.checks
    last_edit = max((edit.date for edit in seen.edits), default="")
    runs = seen.runs
    for run in (run for run in runs if not any(_is_part_of(run, later) for later in runs)):
        old = same_command(checks, run.command, run.folder)
        new = old or Check(derived_id(run.folder, run.command), run.command, folder=run.folder)
        says_nothing = old and run.outcome.passed is None and run.outcome.exit_code is None
        if says_nothing or run.date <= max(new.date, str(task.marks.get(new.id, ""))):
            continue
        # Nobody fingerprinted the tree at that run. It is today's only if nothing was touched.
        state = TreeState()
        if tree and last_edit <= run.date and tree.last_touched <= dates.seconds(run.date) + 0.001:
            state = tree.content_state()
        new = new._replace(
            date=run.date, seen_in=seen.key.partition(":")[0], outcome=run.outcome, tree=state
        )
        checks = with_run(checks, new._replace(seconds=0.0, tests=new.tests or run.tests))
    return checks


def _is_part_of(run: Run, later: Run) -> bool:
    """`make lint` has nothing to add once `make lint && make test` has passed."""
    is_later = later.date > run.date and later.folder == run.folder and later.command != run.command
    is_part = is_later and f" && {run.command} && " in f" && {later.command} && "
    return is_part and outcomes.has_passed(later.outcome)


def compare(recorded: Outcome, now: Outcome) -> str:
    """Either "as expected", "better" or "worse". Failures that were recorded are expected."""
    if recorded.passed is None or now.passed is None:
        if now.exit_code == 0:
            return "better" if recorded.exit_code or recorded.failed else "as expected"
        unchanged = now.exit_code == recorded.exit_code and recorded.passed is None
        return "as expected" if unchanged else "worse"
    failed_then, failed_now = recorded.failed or 0, now.failed or 0
    newly_broken = now.exit_code and recorded.exit_code == 0
    if failed_now > failed_then or now.passed < recorded.passed or newly_broken:
        return "worse"
    failing_then, failing_now = recorded.failing_ids.split(), now.failing_ids.split()
    all_named = len(failing_then) >= failed_then > 0 and size(now) == size(recorded)
    if all_named and not set(failing_now) <= set(failing_then):
        return "worse"  # no more fail, but one that passed does
    return "better" if failed_now < failed_then or now.passed > recorded.passed else "as expected"
