import pytest

from onward.store import snapshots
from tests.actions.test_experiment_add import add


@pytest.mark.parametrize("has_git", [True, False])
def test_restore_brings_back_the_code_that_ran(folder, has_git, monkeypatch):
    folder.init() if has_git else folder.write("app/db.py", "first\n")
    original = folder.read("app/db.py")
    folder.write("train.py", "lr = 1\n")
    add(folder, "With no task yet")
    for number in range(2, 5):
        folder.write("train.py", f"lr = {number}\n")
        folder.write("app/db.py", f"version {number}\n")
        folder.commit("More") if has_git else folder.onward("checkpoint")
        folder.write("notes.txt", str(number))
        folder.onward("checkpoint")
    from onward.tasks.observing import tidy
    from onward.tasks.workspace import Workspace

    monkeypatch.setattr(snapshots, "MOST_SNAPSHOTS", 1)
    tidy(Workspace(folder.root))
    undo = folder.json("restore", "1")["previous"]
    assert (folder.read("train.py"), folder.read("app/db.py")) == ("lr = 1\n", original)
    folder.onward("restore", undo)
    assert folder.read("app/db.py") == "version 4\n"


def test_code_that_was_too_large_to_keep_is_named(task):
    task.write("big.ipynb", "x" * 3_000_000)
    assert "Not copied: big.ipynb" in task.onward("experiment", "add", "A")
    task.write("big.ipynb", "changed")
    assert "cannot restore big.ipynb" in task.error("restore", "1")
