"""Each limit and rule of `verify/`, on both sides of its boundary."""

import os
import time

import pytest

from onward.base import dates
from onward.model import Check, Header, Outcome, TreeState
from onward.repo.tree_state import open_tree
from onward.vault.work_snapshots import Snapshots
from onward.verify import anchors, checks, drift, lost_work, path_mentions
from onward.verify.anchor_finder import Finder
from onward.verify.anchors_from_git import AnchorsFromGit
from onward.workspace.workspace import Workspace
from tests.project import numbered

HOUR = 3_600


def ago(hours):
    return dates.stamp(time.time() - hours * HOUR)


def git_at(repo, seconds, *arguments):
    date = f"{int(seconds)} +0000"
    repo.run("git", *arguments, env={"GIT_COMMITTER_DATE": date, "GIT_AUTHOR_DATE": date})


@pytest.mark.parametrize(("runs", "oldest_left"), [(20, "job0"), (21, "job1")])
def test_a_task_holds_twenty_one_off_runs(runs, oldest_left):
    held = []
    for number in range(runs):
        held = checks.with_run(held, Check(str(number), f"job{number}", date=ago(100 - number)))
    assert (len(held), held[0].command) == (20, oldest_left)


@pytest.mark.parametrize(
    ("hours", "is_current", "keep", "stays"),
    [
        (47, False, False, True),
        (49, False, False, False),
        (49, True, False, True),
        (49, False, True, True),
    ],
)
def test_an_outdated_one_off_run_ages_out_after_two_days(hours, is_current, keep, stays):
    first = checks.CheckStatus(Check("a", date=ago(500)), False)
    other = checks.CheckStatus(Check("b", date=ago(hours), keep=keep), is_current)
    assert checks.without_stale([first, other]) == ([first, other] if stays else [first])


@pytest.mark.parametrize(
    ("then", "now", "verdict"),
    [
        (Outcome(1, 5, 1, failing_ids="a"), Outcome(1, 5, 1, failing_ids="a"), "as expected"),
        (Outcome(1, 5, 1, failing_ids="a"), Outcome(1, 5, 1, failing_ids="b"), "worse"),
        # Not all of the failures were named, or nothing passed that could have broken.
        (Outcome(1, 5, 2, failing_ids="a"), Outcome(1, 5, 2, failing_ids="b"), "as expected"),
        (Outcome(1, 0, 1, failing_ids="a"), Outcome(1, 0, 1, failing_ids="b"), "as expected"),
        (Outcome(0, 5, 0), Outcome(1, 5, 0), "worse"),
        (Outcome(0, 5, 0), Outcome(0, 4, 0), "worse"),
        (Outcome(0, 5, 0), Outcome(0, 6, 0), "better"),
        (Outcome(2), Outcome(0), "better"),
        (Outcome(2), Outcome(2), "as expected"),
        (Outcome(2), Outcome(1), "worse"),
    ],
)
def test_how_two_runs_compare(then, now, verdict):
    assert checks.compare(then, now) == verdict


def stashes(repo):
    return drift.git_state(open_tree(str(repo.root)), Header(), TreeState()).stashes


@pytest.mark.parametrize(("lines_here", "named"), [(7, ["stash@{0}"]), (8, [])])
def test_a_stash_counts_as_applied_above_seven_tenths_of_its_lines(repo, lines_here, named):
    repo.write("README.md", numbered("new", 10))
    repo.git("stash")
    repo.write("README.md", numbered("new", lines_here))
    assert stashes(repo) == named


@pytest.mark.parametrize(("hours", "named"), [(7 * 24 - 1, ["stash@{0}"]), (7 * 24 + 1, [])])
def test_without_a_task_a_stash_is_named_for_a_week(repo, hours, named):
    repo.write("README.md", numbered("new", 10))
    git_at(repo, time.time() - hours * HOUR, "stash")
    assert stashes(repo) == named


@pytest.mark.parametrize(
    ("written", "moved", "lost"),
    [(10, 8, []), (10, 7, ["README.md"]), (3, 3, []), (2, 2, ["README.md"])],
)
def test_work_has_moved_if_another_file_has_most_of_three_lines_or_more(repo, written, moved, lost):
    repo.write("README.md", "# Orders\n" + numbered("new", written))
    tree, snapshots = open_tree(str(repo.root)), Snapshots(Workspace(str(repo.root)).store.vault)
    snapshots.take(tree, "", "checkpoint")
    repo.git("restore", "README.md")
    repo.write("NOTES.md", numbered("new", moved))
    assert list(lost_work.lost_files(open_tree(tree.root), tree.state(), snapshots)) == lost


@pytest.mark.parametrize("named", [12, 13])
def test_a_text_has_twelve_mentions_at_most(repo, named):
    text = " and ".join(f"app/db.py:{line}" for line in range(1, named + 1))
    assert [m.start for m in path_mentions.find(text, str(repo.root), [""], "")] == list(
        range(1, 13)
    )


def test_three_bare_names_are_searched_for(repo):
    text = "See db.py, orders.py, refunds.py and invoices.py"
    paths = [mention.path for mention in path_mentions.find(text, str(repo.root), [""], "")]
    assert paths == ["app/db.py", "app/repos/orders.py", "app/repos/refunds.py"]


@pytest.mark.parametrize(("length", "state"), [(2, "changed"), (3, "moved")])
def test_lines_follow_into_another_file_from_three_on(repo, length, state):
    root = str(repo.root)
    baseline, anchor = open_tree(root).baseline(), anchors.capture(root, "app/db.py", 1, length)
    repo.edit("app/db.py", numbered("db", length), "")
    repo.write("app/pool.py", numbered("db", length))
    assert Finder(open_tree(root), baseline).locate(anchor).state == state


@pytest.mark.parametrize(("hours_later", "commit"), [(23, "HEAD"), (25, "HEAD~")])
def test_notes_belong_to_their_own_commit_if_it_came_within_a_day(repo, hours_later, commit):
    written = time.time() + HOUR
    repo.write("HANDOFF.md", "Next: ship it\n")
    repo.git("add", "-A")
    git_at(repo, written + hours_later * HOUR, "commit", "-m", "Notes")
    then = AnchorsFromGit(
        open_tree(str(repo.root)), [os.path.join(repo.root, "HANDOFF.md")], written
    )
    assert then.commit == repo.git("rev-parse", commit).strip()
