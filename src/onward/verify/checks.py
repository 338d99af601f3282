"""Which checks a task has, whether each still holds, and how two runs compare."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates
from onward.conversations.turns import CheckRun, Conversation, Edit
from onward.language import outcomes
from onward.model import Check, Outcome, Task, TreeState, derived_id
from onward.repo.tree import GitTree, Tree

MOST_UNKEPT = 20
ONE_OFF_SECONDS = 2 * dates.DAY


class CheckStatus(NamedTuple):
    check: Check
    current: bool
    changed: Sequence[str] = ()  # the files that outdate it, where they are known


def standing(check: Check, tree: Tree | None, edits: Sequence[Edit] = ()) -> CheckStatus:
    """Where no fingerprint tells what has changed since, a transcript's `edits` may."""
    changes = tree.changes_since(check.tree) if tree else None
    if changes is None:  # its commit may be gone, which alone proves nothing
        if (
            tree
            and check.tree.digest
            and check.tree.digest == tree.digest()
            and tree.hidden.items() <= check.tree.dirty.items()
        ):
            return CheckStatus(check, True)
        return CheckStatus(check, False, [edit.path for edit in edits if edit.date > check.date])
    changed = list(changes)
    if isinstance(tree, GitTree):  # without git, nothing tells new data from a run's output
        changed += sorted(tree.hidden.keys() - check.tree.dirty.keys() - changes.keys())
    return CheckStatus(check, not changed, changed)


def size(outcome: Outcome) -> int:
    return (outcome.passed or 0) + (outcome.failed or 0)


def has_failed(check: Check) -> bool:
    return bool(check.outcome.failed or check.outcome.exit_code)


def is_worse(check: Check) -> bool:
    return check.expected != Outcome()


def new_failures(then: Outcome, now: Outcome) -> list[str]:
    known = {*then.failing, *then.failing_ids.split()}
    return [name for name in now.failing if known.isdisjoint((name, derived_id(name)[:4]))]


def known_failures(check: Check) -> int:
    """How many of those that fail did so before the task began."""
    return len({*check.before.failing_ids.split()} & {*check.outcome.failing_ids.split()})


def kept(checks: Sequence[Check]) -> list[Check]:
    """Those given --keep, or else the broadest run through `check` that was recognised as tests."""
    tests = [check for check in checks if check.argv and check.tests]
    broadest = max(tests, key=lambda check: (check.breadth, check.date), default=None)
    return [check for check in checks if check.keep] or ([broadest] if broadest else [])


def of_branch(checks: Sequence[Check], branch: str, task: Task) -> list[Check]:
    """Of each command, the run on that branch; else that on the task's; else the latest."""

    def fitness(check: Check) -> tuple[bool, bool, str]:
        return check.branch in ("", branch), check.branch == task.header.branch, check.date

    best = {(check.command, check.folder): check for check in sorted(checks, key=fitness)}
    return [check for check in checks if best[check.command, check.folder] is check]


def without_stale(standings: Sequence[CheckStatus]) -> list[CheckStatus]:
    """One-off runs age out. The first says most, and stays."""
    chosen, oldest = kept([each.check for each in standings]), time.time() - ONE_OFF_SECONDS
    return [
        each
        for at, each in enumerate(standings)
        if not at or each.current or each.check in chosen or dates.seconds(each.check.date) > oldest
    ]


def by_weight(checks: Sequence[Check]) -> list[Check]:
    """The one that says most about the task first."""
    chosen = {check.id for check in kept(checks)}

    def weight(check: Check) -> tuple[bool, bool, bool, str]:
        has_result = check.outcome.passed is not None or check.outcome.exit_code is not None
        return check.tests, check.id in chosen, has_result, check.date

    return sorted(checks, key=weight, reverse=True)


def following(checks: Sequence[Check], run: Check, *, accept: bool = False) -> Check:
    """A new run, with what it takes over from the last of that command.

    A regression does not become the new normal by being seen twice: it has to be accepted.
    """
    earlier = [c for c in checks if (c.command, c.folder) == (run.command, run.folder)]
    kin = [
        c
        for c in checks
        if c.tests and run.argv and (_operands(c), c.folder) == (_operands(run), run.folder)
    ]
    if not (earlier or kin):
        return run
    old = max(earlier or kin, key=lambda check: (_share_branch(check, run), check.date))
    baseline = old.expected if is_worse(old) else old.outcome
    if earlier and _share_branch(old, run):
        run, has_fallen = run._replace(id=old.id), compare(baseline, run.outcome) == "worse"
    else:  # another branch, or another option, may well have fewer tests
        has_fallen = has_failed(run) and compare(baseline, run.outcome) == "worse"
        has_fallen &= not run.outcome.failing or bool(new_failures(baseline, run.outcome))
    is_judged = not accept and (old.argv or run.argv)  # an agent's every try is not
    return run._replace(
        keep=run.keep or (old.keep and bool(earlier)),
        tests=run.tests or old.tests,
        breadth=old.breadth * bool(earlier),
        before=old.before if run.before == Outcome() else run.before,
        expected=baseline if has_fallen and is_judged else Outcome(),
    )


def _share_branch(one: Check, other: Check) -> bool:
    return one.branch == other.branch or not (one.branch and other.branch)


def with_run(checks: Sequence[Check], run: Check) -> list[Check]:
    """A task holds the latest run of each command on each branch; the timeline holds every run."""
    run = run._replace(breadth=max(run.breadth, size(run.outcome)))
    updated = [check for check in checks if check.id != run.id] + [run]
    commands = {(check.command, check.folder) for check in kept(updated)}
    unkept = [check for check in updated if (check.command, check.folder) not in commands]
    dropped = {check.id for check in sorted(unkept, key=lambda check: check.date)[:-MOST_UNKEPT]}
    dropped |= {check.id for check in unkept if any(_covers(each, check) for each in updated)}
    return [check for check in updated if check.id not in dropped]


def _covers(broad: Check, narrow: Check) -> bool:
    """A later `pytest -q` tells all that `pytest test_a.py -k b` did."""
    is_later = broad.date > narrow.date and size(broad.outcome) >= size(narrow.outcome)
    if not (is_later and narrow.tests and broad.folder == narrow.folder):
        return False
    return _share_branch(broad, narrow) and _operands(broad) <= _operands(narrow)


def _operands(check: Check) -> set[str]:
    return {word for word in check.command.split() if word[0] != "-"}


def with_seen_runs(task: Task, seen: Conversation, tree: Tree | None) -> list[Check]:
    """The task's checks, brought up to date with the runs that transcripts show."""
    checks = task.checks
    last_edit = max((edit.date for edit in seen.edits), default="")
    runs = seen.runs
    for run in (run for run in runs if not any(_is_part_of(run, later) for later in runs)):
        # Nobody fingerprinted the tree at that run. It is today's only if nothing was touched.
        state, branch = TreeState(), run.branch.replace("HEAD", "")
        if tree and last_edit <= run.date and tree.last_touched <= dates.seconds(run.date) + 0.001:
            state, branch = tree.content_state(), tree.branch
        same = [c for c in checks if (c.command, c.folder) == (run.command, run.folder)]
        id = derived_id(run.folder, run.command, *[branch] * bool(same))
        new = [Check(command=run.command, folder=run.folder), *same][-1]._replace(
            id=id,
            tests=run.tests,
            date=run.date,
            seconds=0.0,
            seen_in=seen.key.partition(":")[0],
            outcome=run.outcome,
            tree=state,
            branch=branch,
        )
        new = following(checks, new)
        last = max((c.date for c in same if c.id == new.id), default="")
        says_nothing = same and run.outcome.passed is None and run.outcome.exit_code is None
        if not says_nothing and run.date > max(last, str(task.marks.get(new.id, ""))):
            checks = with_run(checks, new)
    return checks


def _is_part_of(run: CheckRun, later: CheckRun) -> bool:
    """`make lint` has nothing to add once `make lint && make test` has passed."""
    is_later = later.date > run.date and later.folder == run.folder and later.command != run.command
    is_part = is_later and f" && {run.command} && " in f" && {later.command} && "
    return is_part and outcomes.has_passed(later.outcome)


def compare(recorded: Outcome, now: Outcome) -> str:
    """Either "as expected", "better" or "worse". Failures that were recorded are expected."""
    failing_then, failing_now = set(recorded.failing_ids.split()), set(now.failing_ids.split())
    if recorded.passed is None or now.passed is None:
        if failing_then and failing_now:  # without counts, the names tell
            if failing_now == failing_then:
                return "as expected"
            return "better" if failing_now < failing_then else "worse"
        if now.exit_code == 0:
            return "better" if recorded.exit_code or recorded.failed else "as expected"
        unchanged = now.exit_code == recorded.exit_code and recorded.passed is None
        return "as expected" if unchanged else "worse"
    failed_then, failed_now = recorded.failed or 0, now.failed or 0
    newly_broken = now.exit_code and recorded.exit_code == 0
    if failed_now > failed_then or now.passed < recorded.passed or newly_broken:
        return "worse"
    all_named = len(failing_then) >= failed_then > 0 and recorded.passed > 0
    if all_named and not failing_now <= failing_then:
        return "worse"  # no more fail, but one that passed does
    return "better" if failed_now < failed_then or now.passed > recorded.passed else "as expected"
