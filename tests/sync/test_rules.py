"""The rules of a merge and of its report, from tables."""

import pytest

from onward.model import Check
from onward.notefiles.task_file import NotesFile
from onward.sync import bundle, change_summary, merge
from onward.sync.bundle import Bundle, SharedTask


def notes(**fields):
    file = NotesFile("# a\n", "a", "task.md", str)
    vars(file.task).update(fields)
    return file.render()


def merged(base, one, other):
    text = merge.notes(base, one, other, "a")
    assert text == merge.notes(base, other, one, "a")
    return NotesFile(text, "a", "task.md", str).task


@pytest.mark.parametrize(
    ("one", "other", "goal"),
    [
        ("Old", "Left", "Left"),
        ("Left", "Right", "Left [another clone wrote: Right]"),
        # A sync was cut short after its push, and is run again.
        ("Left [another clone wrote: Right]", "Right", "Left [another clone wrote: Right]"),
    ],
)
def test_two_wordings_are_both_kept_and_only_once(one, other, goal):
    assert merged(notes(goal="Old"), notes(goal=one), notes(goal=other)).goal == goal


def test_a_check_that_one_side_keeps_stays_kept_with_the_other_side_s_later_run():
    check = Check("abcdefgh", "make test", date="2026-03-01T10:00:00.000Z")
    kept, later = check._replace(keep=True), check._replace(date="2026-03-02T10:00:00.000Z")
    sides = (notes(checks=[version]) for version in (check, kept, later))
    assert merged(*sides).checks == [later._replace(keep=True)]


@pytest.mark.parametrize(("goal", "survivors"), [("Old", []), ("Reworded", ["id"])])
def test_a_task_deleted_on_one_side_survives_only_if_the_other_changed_it(goal, survivors):
    base, other = (Bundle("", {"id": SharedTask("a", notes(goal=g))}) for g in ("Old", goal))
    assert list(bundle.merged(base, Bundle(), other).tasks) == survivors


@pytest.mark.parametrize(("rows", "last"), [(30, "- a, new fact: 29"), (31, "- and 1 more")])
def test_thirty_changes_are_listed(rows, last):
    row = {"task": "a", "change": "new", "kind": "fact", "author": None}
    assert (
        change_summary.describe([row | {"text": str(number)} for number in range(rows)])[-1] == last
    )
