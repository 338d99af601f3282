"""All that release 0.2 stored opens whole: tasks, runs, snapshots, conversations and a remote."""

import json
import shutil

import pytest

from tests.project import CHECKOUT, Project
from tests.release import store
from tests.release.test_release import missing

RELEASE = CHECKOUT / "tests/fixtures/released-0.2"


@pytest.fixture
def stored(folder):
    store.lay_out_repository(folder, RELEASE)
    return folder


@pytest.fixture
def readings(folder):
    text = (RELEASE / "readings.json").read_text(encoding="utf-8")
    return json.loads(text.replace("ROOT", str(folder.root)))


def test_it_reads_as_it_did(stored, readings):
    del readings["experiment show 1 --task demand"]["run"]["log"]  # moved: see test_run_logs.py
    for line in store.READINGS:
        assert missing(readings[line], stored.json(*line.split())) == [], line


def test_it_stays_whole_through_more_work_and_git_clean(stored, readings):
    stored.onward("checkpoint")
    stored.onward("recall", "demand")
    assert "ssh config" in stored.onward("read", store.CONVERSATION[:8])
    stored.git("clean", "-fdx")
    assert missing(readings["show demand"], stored.json("show", "demand")) == []


def test_its_index_of_conversations_comes_into_the_record_with_the_same_cites(stored, readings):
    (line,) = (line for line in store.READINGS if line.startswith("read"))
    for _ in range(2):
        assert stored.json(*line.split())["turns"] == readings[line]["turns"]
        assert list(stored.home.glob(".cache/onward/conversations/*")) == []
    assert store.CONVERSATION[:8] in stored.onward("conversations")


def test_its_conversations_do_not_fall_to_the_work_tree_that_happens_to_move_them(stored, home):
    stored.git("worktree", "add", home / "side")
    side = Project(home / "side", home)
    assert "no conversation to recover" in side.onward("resume")
    side.onward("purge", "--yes")
    assert "ssh config" in stored.onward("read", store.CONVERSATION[:8])


@pytest.mark.parametrize("is_wiped", [False, True])
def test_the_user_s_words_leave_the_work_tree_and_still_bind(stored, is_wiped):
    if is_wiped:
        stored.git("clean", "-fdx")
    for _ in range(2):
        assert "never touch the test set" in stored.onward("resume", "demand")
        assert list(stored.root.glob("**/local/said")) == []
    assert len(list(stored.home.glob(".local/share/onward/records/*/said/*.json"))) == 2


def test_its_snapshots_are_listed_and_restored(stored, readings):
    then = readings["snapshots"]["snapshots"]
    assert [each["id"] for each in stored.json("snapshots")["snapshots"]] == [e["id"] for e in then]
    stored.git("clean", "-fd")
    stored.onward("restore", then[0]["id"], status=None)
    work = store.uncommitted_work()
    assert [stored.read(path) for path in ("train.py", "labels.csv")] == [
        work["train.py"],
        work["labels.csv"],
    ]
    assert "fit()" in stored.read("study.ipynb")


def test_its_remote_is_merged_with_new_notes_and_reaches_another_clone(stored, readings, home):
    stored.note("fact", "Noted after the upgrade")
    stored.onward("sync")
    clone = Project(home / "clone", home)
    clone.git("clone", "--branch", "main", home / "remote", ".")
    clone.onward("sync")
    then = [entry["text"] for entry in readings["show demand"]["entries"]]
    assert sorted(clone.texts("demand")) == sorted([*then, "Noted after the upgrade"])
    assert sorted(stored.texts("demand")) == sorted(clone.texts("demand"))


@pytest.mark.parametrize("is_wiped", [False, True])
def test_a_project_without_git_keeps_its_vault(folder, is_wiped):
    store.lay_out_folder(folder, RELEASE)
    if is_wiped:
        shutil.rmtree(folder.root / ".onward")
    assert folder.texts("bid") == ["The floor price is 41000"]
    (folder.root / "bid.py").unlink()
    folder.onward("restore", folder.json("snapshots")["snapshots"][0]["id"])
    assert folder.read("bid.py") == "margin = 2\n"
