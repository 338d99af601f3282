"""Which checks a task has, whether each still holds, and how two runs compare."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from onward.base import dates, fs
from onward.conversations.turn_types import CheckRun, Conversation, Edit
from onward.language import command_outcomes
from onward.model import Check, Outcome, Task, TreeState, derived_id
from onward.repo.tree_state import GitTree, Tree
from onward.verify import named_tests

MOST_UNKEPT = 20
ONLY_FOR_OUTPUT = frozenset("-q -v -s --quiet --verbose".split())
ONE_OFF_SECONDS = 2 * dates.DAY


class CheckStatus(NamedTuple):
    check: Check
    current: bool
    changed: Sequence[str] = ()  # the files that outdate it, where they are known


def standing(check: Check, tree: Tree | None, edits: Sequence[Edit] = ()) -> CheckStatus:
    """Return whether a check's result still holds, and which files have changed since it ran.

    Where no fingerprint tells, a transcript's `edits` name the files.
    """
    if not check.date:
        return CheckStatus(check, False)
    changes = tree.changes_since(check.tree) if tree else None
    if changes is None:  # its commit may be gone, which alone proves nothing
        if tree and _has_same_content(tree, check.tree):
            return CheckStatus(check, True)
        return CheckStatus(check, False, [edit.path for edit in edits if edit.date > check.date])
    changed = list(changes)
    # Without git, nothing tells new data from a run's output. With it, looking costs a process.
    if isinstance(tree, GitTree) and not changed:
        changed = sorted(tree.hidden.keys() - check.tree.dirty.keys())
    return CheckStatus(check, not changed, changed)


def _has_same_content(tree: Tree, state: TreeState) -> bool:
    if not state.digest:
        return False
    return state.digest == tree.digest() and tree.hidden.items() <= state.dirty.items()


def size(outcome: Outcome) -> int:
    """Count the tests that ran."""
    return (outcome.passed or 0) + (outcome.failed or 0)


def has_failed(check: Check) -> bool:
    return bool(check.outcome.failed or check.outcome.exit_code)


def is_worse(check: Check) -> bool:
    return check.expected != Outcome()


def to_match(check: Check) -> Outcome:
    """Return the outcome that its next run is compared with. It is empty if there is none."""
    if not check.date:
        return check.before
    return check.expected if is_worse(check) else check.outcome


def new_failures(then: Outcome, now: Outcome) -> list[str]:
    known = {*then.failing, *_failing(then)}
    return [name for name in now.failing if known.isdisjoint((name, derived_id(name)[:4]))]


def known_failures(check: Check) -> int:
    """Count the failing tests that failed already before the task began."""
    return len(_failing(check.before) & _failing(check.outcome))


def kept(checks: Sequence[Check]) -> list[Check]:
    """Return the checks given --keep, or else the broadest run of tests through `check`.

    What was inherited does not keep the task's own tests out.
    """
    own = marked_or_broadest([check for check in checks if not check.is_inherited])
    inherited = [check for check in checks if check.is_inherited]
    if not any(check.keep for check in own):
        own = [c for c in own if not any(_takes_in(other, c) for other in inherited)]
    return [*own, *inherited]


def marked_or_broadest(checks: Sequence[Check]) -> list[Check]:
    if marked := [check for check in checks if check.keep]:
        return marked
    tests = [check for check in checks if check.argv and check.tests]
    return [max(tests, key=lambda check: (check.breadth, check.date))] if tests else []


def with_own_tests(checks: Sequence[Check], changed: Collection[str]) -> list[Check]:
    """Return the kept checks, and the other runs of the test files that the task has changed."""
    chosen, test_files = kept(checks), list(filter(named_tests.is_test_file, changed))
    for check in sorted(checks, key=lambda check: (bool(check.argv), check.date), reverse=True):
        is_covered = any(_takes_in(other, check) for other in chosen)
        if (
            check.tests
            and not is_covered
            and any(named_tests.include(check, path) for path in test_files)
        ):
            chosen.append(check)
    return chosen


def never_run(checks: Sequence[Check], changed: Iterable[str]) -> list[str]:
    """Return the changed test files that these checks leave out, if each names its own files."""
    tests = [check for check in checks if check.tests]
    if not all(map(named_tests.paths, tests)):
        return []
    files = filter(named_tests.is_test_file, changed)
    return [path for path in files if not any(named_tests.include(check, path) for check in tests)]


def _takes_in(broad: Check, narrow: Check) -> bool:
    """Tell whether one command runs all that the other does, as `pytest` for `pytest test_a.py`."""
    has_more_options = _options(broad) - _options(narrow) - ONLY_FOR_OUTPUT  # it may leave some out
    if broad.folder != narrow.folder or not broad.tests or has_more_options:
        return False
    if wide := named_tests.paths(broad):
        named = named_tests.paths(narrow)
        return bool(named) and all(any(fs.within(p, folder) for folder in wide) for p in named)
    return _operands(broad) <= _operands(narrow)


def of_branch(checks: Sequence[Check], branch: str, task: Task) -> list[Check]:
    """Return one run of each command: on that branch, else on the task's, else the latest."""

    def fitness(check: Check) -> tuple[bool, bool, str]:
        return check.branch in ("", branch), check.branch == task.header.branch, check.date

    best = {(check.command, check.folder): check for check in sorted(checks, key=fitness)}
    return [check for check in checks if best[check.command, check.folder] is check]


def without_stale(
    statuses: Sequence[CheckStatus], changed: Collection[str] = ()
) -> list[CheckStatus]:
    """Drop one-off runs that are outdated and old. The first says most, and always stays."""
    chosen = with_own_tests([status.check for status in statuses], changed)
    oldest = time.time() - ONE_OFF_SECONDS

    def stays(status: CheckStatus) -> bool:
        return status.current or status.check in chosen or dates.seconds(status.check.date) > oldest

    return [*statuses[:1], *filter(stays, statuses[1:])]


def by_weight(checks: Sequence[Check]) -> list[Check]:
    """Sort the checks so that the one that says most about the task comes first."""
    chosen = {check.id for check in kept(checks) if not check.is_inherited}

    def weight(check: Check) -> tuple[bool, bool, bool, bool, str]:
        has_result = check.outcome.passed is not None or check.outcome.exit_code is not None
        return bool(check.date), check.tests, check.id in chosen, has_result, check.date

    return sorted(checks, key=weight, reverse=True)


def following(checks: Sequence[Check], run: Check, *, accept: bool = False) -> Check:
    """Return a new run with what it takes over from the last run of that command.

    A regression does not become the new normal by being seen twice: it has to be accepted.
    """
    repeats = _runs_of(checks, run.command, run.folder)
    earlier = repeats or [check for check in checks if _differs_in_options(check, run)]
    if not earlier:
        return run
    old = max(earlier, key=lambda check: (_share_branch(check, run), check.date))
    baseline = to_match(old)
    has_fallen = baseline != Outcome() and compare(baseline, run.outcome) == "worse"
    if repeats and _share_branch(old, run):
        run = run._replace(id=old.id)
    elif not _has_new_failure(baseline, run):
        has_fallen = False  # another branch, or another option, may well have fewer tests
    is_judged = not accept and (old.argv or run.argv)  # an agent's every try is not
    return run._replace(
        keep=run.keep or (old.keep and bool(repeats)),
        is_inherited=old.is_inherited and bool(repeats) and not (run.keep and not old.keep),
        tests=run.tests or old.tests,
        breadth=old.breadth if repeats else 0,
        before=old.before if run.before == Outcome() else run.before,
        expected=baseline if has_fallen and is_judged else Outcome(),
    )


def _runs_of(checks: Sequence[Check], command: str, folder: str) -> list[Check]:
    return [check for check in checks if (check.command, check.folder) == (command, folder)]


def _differs_in_options(old: Check, run: Check) -> bool:
    """Tell whether a run through `check` repeats earlier tests, with other options only."""
    is_alike = old.folder == run.folder and _operands(old) == _operands(run)
    return old.tests and bool(run.argv) and is_alike


def _has_new_failure(baseline: Outcome, run: Check) -> bool:
    if not has_failed(run):
        return False
    return not run.outcome.failing or bool(new_failures(baseline, run.outcome))


def _share_branch(one: Check, other: Check) -> bool:
    return one.branch == other.branch or not (one.branch and other.branch)


def with_run(checks: Sequence[Check], run: Check) -> list[Check]:
    """Return the checks with this run in place of those that it makes needless.

    A task holds the latest run of each command on each branch. The timeline holds every run.
    """
    run = run._replace(breadth=max(run.breadth, size(run.outcome)))
    updated = [check for check in checks if check.id != run.id] + [run]
    commands = {(check.command, check.folder) for check in kept(updated)}
    unkept = [check for check in updated if (check.command, check.folder) not in commands]
    dropped = {check.id for check in sorted(unkept, key=lambda check: check.date)[:-MOST_UNKEPT]}
    dropped |= {check.id for check in unkept if any(_covers(other, check) for other in updated)}
    return [check for check in updated if check.id not in dropped]


def _covers(broad: Check, narrow: Check) -> bool:
    """Tell whether a later run, such as `pytest -q`, says all that `pytest test_a.py` did."""
    is_later = broad.date > narrow.date and size(broad.outcome) >= size(narrow.outcome)
    if not (is_later and narrow.tests and broad.folder == narrow.folder):
        return False
    return _share_branch(broad, narrow) and _operands(broad) <= _operands(narrow)


def _options(check: Check) -> set[str]:
    return {word for word in check.command.split() if word[0] == "-"}


def _operands(check: Check) -> set[str]:
    return {word for word in check.command.split() if word[0] != "-"}


def with_seen_runs(task: Task, seen: Conversation, tree: Tree | None) -> list[Check]:
    """Return the task's checks, brought up to date with the runs that transcripts show."""
    checks = task.checks
    last_edit = max((edit.date for edit in seen.edits), default="")
    runs = seen.runs
    for run in runs:
        earlier = _runs_of(checks, run.command, run.folder)
        says_nothing = run.outcome.passed is None and run.outcome.exit_code is None
        if (earlier and says_nothing) or any(_is_part_of(run, later) for later in runs):
            continue
        # Nobody fingerprinted the tree at that run. It is today's only if nothing was touched.
        state, branch = TreeState(), run.branch.replace("HEAD", "")
        if tree and last_edit <= run.date and tree.last_touched <= dates.seconds(run.date) + 0.001:
            state, branch = tree.content_state(), tree.branch
        if earlier:
            check = earlier[-1]._replace(id=derived_id(run.folder, run.command, branch))
        else:
            check = Check(derived_id(run.folder, run.command), run.command, folder=run.folder)
        check = check._replace(
            tests=run.tests,
            date=run.date,
            seconds=0.0,
            seen_in=seen.key.partition(":")[0],
            outcome=run.outcome,
            tree=state,
            branch=branch,
        )
        check = following(checks, check)
        recorded = max((old.date for old in earlier if old.id == check.id), default="")
        if run.date > max(recorded, str(task.marks.get(check.id, ""))):
            checks = with_run(checks, check)
    return checks


def _is_part_of(run: CheckRun, later: CheckRun) -> bool:
    """Tell whether a later run that passed, such as `make lint && make test`, had it in it."""
    is_later = later.date > run.date and later.folder == run.folder and later.command != run.command
    is_part = is_later and f" && {run.command} && " in f" && {later.command} && "
    return is_part and command_outcomes.has_passed(later.outcome)


def compare(recorded: Outcome, now: Outcome) -> str:
    """Return "as expected", "better" or "worse". Failures that were recorded are expected."""
    if recorded.passed is None or now.passed is None:
        return _compare_without_counts(recorded, now)
    failed_then, failed_now = recorded.failed or 0, now.failed or 0
    newly_broken = now.exit_code and recorded.exit_code == 0
    if failed_now > failed_then or now.passed < recorded.passed or newly_broken:
        return "worse"
    all_named = len(_failing(recorded)) >= failed_then > 0 and recorded.passed > 0
    if all_named and not _failing(now) <= _failing(recorded):
        return "worse"  # no more fail, but one that passed does
    return "better" if failed_now < failed_then or now.passed > recorded.passed else "as expected"


def _compare_without_counts(recorded: Outcome, now: Outcome) -> str:
    if _failing(recorded) and _failing(now):
        if _failing(now) == _failing(recorded):
            return "as expected"
        return "better" if _failing(now) < _failing(recorded) else "worse"
    if now.exit_code == 0:
        return "better" if recorded.exit_code or recorded.failed else "as expected"
    is_unchanged = now.exit_code == recorded.exit_code and recorded.passed is None
    return "as expected" if is_unchanged else "worse"


def _failing(outcome: Outcome) -> set[str]:
    return set(outcome.failing_ids.split())
