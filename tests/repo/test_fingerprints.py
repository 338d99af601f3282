import os
import time

import pytest

from onward.repo import fingerprints
from onward.repo.fingerprints import Fingerprints
from tests.project import Project

TABLE = "".join(f"{number},0\n" for number in range(30_000))


def flip(project, path):
    """One label, with the size and the modification time left as they were."""
    before = (project.root / path).stat()
    project.edit(path, "\n9000,0\n", "\n9000,1\n")
    os.utime(project.root / path, ns=(before.st_atime_ns, before.st_mtime_ns))


def state_of_check(project):
    return project.json("resume")["checks"][0]["state"]


def test_a_fingerprint_is_git_s_id_for_all_the_bytes(repo):
    repo.write("labels.csv", TABLE * 40)
    assert repo.git("hash-object", "labels.csv")[:16] == Fingerprints(str(repo.root)).of(
        "labels.csv"
    )


def test_a_file_is_read_again_only_once_it_has_changed(repo, monkeypatch):
    repo.write("labels.csv", TABLE)
    read, real = [], fingerprints.read_id
    monkeypatch.setattr(fingerprints, "read_id", lambda path: read.append(path) or real(path))
    first = fingerprints.of_file(str(repo.root), "labels.csv")
    monkeypatch.setattr(fingerprints, "SETTLED_SECONDS", 0.02)
    time.sleep(0.05)
    assert {fingerprints.of_file(str(repo.root), "labels.csv") for _ in range(3)} == {first}
    assert len(read) == 2, "once while it was too fresh to trust its times, and once for good"
    flip(repo, "labels.csv")
    assert fingerprints.of_file(str(repo.root), "labels.csv") != first


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("others", [0, 1_100])
def test_one_flipped_label_outdates_a_check(folder, has_git, others):
    if has_git:
        folder.init()
    folder.write("data/labels.csv", TABLE)
    for number in range(others):
        folder.write(f"data/{number}.csv", "")
    folder.onward("start", "Correct the labels")
    folder.onward("check", "--", "true")
    assert state_of_check(folder) == "current"
    flip(folder, "data/labels.csv")
    assert state_of_check(folder) == "outdated"


def test_a_file_too_large_to_read_is_never_called_unchanged_once_written_to(task):
    with (task.root / "train.parquet").open("wb") as data:
        data.truncate(5 * 2**30)
    task.onward("check", "--", "true")
    assert state_of_check(task) == "current"
    with (task.root / "train.parquet").open("r+b") as data:
        data.seek(2**30)
        data.write(b"1")
    assert state_of_check(task) == "outdated"


def test_a_nested_repository_s_content_counts_and_its_commits_do_not(task):
    inner = Project(task.root / "backend", task.home)
    inner.init()
    inner.write("app/db.py", "first\n")
    task.onward("check", "--", "true")
    inner.commit("First")
    assert state_of_check(task) == "current"
    inner.write("README.md", "second\n")
    inner.commit("Second")
    assert state_of_check(task) == "outdated"
