import json
import os
import re

import pytest

from onward.actions.checkpoint import checkpoint
from onward.vault import file_copies, work_snapshots
from onward.workspace.workspace import Workspace
from tests.project import Project
from tests.vault.test_notes_backup import every_byte


def test_a_snapshot_has_edits_new_files_deletions_modes_and_links(task):
    task.write(".gitignore", "ignored.txt\n")
    for name in ("ignored.txt", ".env", "app/new file.py", "app/db.py"):
        task.write(name, f"{name}\n")
    task.write("big.csv", "x" * 3 * 2**20)
    (task.root / "README.md").unlink()
    (task.root / "app/repos/orders.py").chmod(0o755)
    (task.root / "link").symlink_to("/etc/hostname")
    reply = task.onward("checkpoint")
    assert "Not copied: .env (it may hold secrets), big.csv (over the limit of 2 MB)." in reply
    task.onward("checkpoint")
    (snapshot,) = task.json("snapshots")["snapshots"]
    assert "ignored.txt" not in snapshot["files"]
    for name in (".env", "big.csv"):
        (task.root / name).unlink()
    expected = task.git("status", "--porcelain"), task.git("diff")
    task.git("reset", "--hard")
    task.git("clean", "-fd", "-e", "ignored.txt")
    task.write("app/db.py", "newer work\n")
    assert "Would restore: app/db.py" in task.onward("restore", snapshot["id"][:5], "--dry-run")
    previous = task.json("restore", snapshot["id"])["previous"]
    assert (task.git("status", "--porcelain"), task.git("diff")) == expected
    assert os.readlink(task.root / "link") == "/etc/hostname"
    task.onward("restore", previous)
    assert task.read("app/db.py") == "newer work\n"


def test_snapshots_are_pruned_to_the_cap_except_those_that_an_open_task_needs(task, monkeypatch):
    monkeypatch.setattr(work_snapshots, "MOST_SNAPSHOTS", 5)
    task.write("first.py", "of the first task\n")
    task.onward("checkpoint")
    (task.root / "first.py").unlink()
    task.onward("start", "Busy", "--name", "busy")
    for number in range(12):
        task.write("busy.py", f"version {number}\n")
        checkpoint(Workspace(task.root))
    assert len(task.json("snapshots")["snapshots"]) <= 5
    assert b"version 0\n" not in every_byte(task)
    assert task.onward("restore", "--task", "migrate") == "Restored: first.py\n"


def test_a_stranger_s_snapshot_writes_nothing_outside_the_project(task, home):
    task.write("new.py", "payload\n")
    task.onward("checkpoint")
    (manifest,) = (task.root / ".git/onward").glob("*/snapshots/*.json")
    data = json.loads(manifest.read_text())
    (task.root / "out").symlink_to(home)
    paths = ("../planted", "out/planted", ".git/hooks/planted", str(home / "planted"))
    manifest.write_text(json.dumps(data | {"files": dict.fromkeys(paths, data["files"]["new.py"])}))
    assert "cannot restore" in task.error("restore", data["id"])
    assert not list(home.rglob("planted"))


def test_a_damaged_copy_is_made_again(task):
    task.write("refunds.py", "def refund(): pass\n")
    task.onward("checkpoint", "--now", "Refunds")
    for copy in task.root.glob(".git/onward/*/objects/*"):
        copy.write_bytes(b"")
    task.onward("checkpoint", "--now", "Invoices")
    task.git("clean", "-fd")
    task.onward("restore")
    assert task.read("refunds.py") == "def refund(): pass\n"


def test_what_finds_no_room_on_the_disk_is_named(task):
    task.write("table.py", "x = 1\n" * 50_000)
    done = task.run("sh", "-c", "ulimit -f 100; onward checkpoint --now Tables")
    assert "Not copied" in done.stdout
    assert "table.py" in done.stdout


def test_generated_files_do_not_crowd_out_the_source(task):
    for number in range(1_100):
        task.write(f"build/chunk{number}.js", "x()\n")
    task.write("src/refunds.py", "def refund(): pass\n")
    assert "beyond the limit" in task.onward("checkpoint", "--now", "Built")
    assert "src/refunds.py" in task.onward("snapshots", "--json")


def test_a_data_set_does_not_crowd_out_a_table_or_a_schema(task):
    for number in range(1_100):
        task.write(f"images/{number}.png", f"{number}\n")
    task.write("labels.csv", "id,label\n")
    task.write("src/models/schema.json", "{}\n")
    task.write("wandb/run-1/config.yaml", "lr: 1\n")
    reply = task.onward("checkpoint")
    assert "images/ (1,100 files beyond the limit" in reply
    assert "wandb/ (a tracker's own folder)" in reply
    task.git("clean", "-fd")
    assert task.json("restore")["restored"] == ["labels.csv", "src/models/schema.json"]


def test_large_files_do_not_take_the_room_of_small_ones(task, monkeypatch):
    monkeypatch.setattr(file_copies, "MAX_SNAPSHOT_BYTES", 3 * 2**20)
    task.write("a.sql", "x" * 3 * 2**20)
    task.write("z.py", "x = 1\n")
    reply = checkpoint(Workspace(task.root))
    assert "Not copied: a.sql (over the limit of 3 MB in a snapshot)" in reply.text


@pytest.mark.parametrize("name", ["labels.csv", "data/labels.json", "HANDOFF.md", ".agent.txt"])
def test_without_git_data_and_notes_are_copied_or_named(folder, name):
    folder.write(name, "by hand\n")
    folder.write("train.parquet", "x" * 3 * 2**20)
    folder.onward("start", "Label")
    assert "Not copied: train.parquet (over the limit of 2 MB)" in folder.onward("checkpoint")
    (folder.root / name).unlink()
    folder.onward("restore", folder.json("snapshots")["snapshots"][0]["id"])
    assert folder.read(name) == "by hand\n"


def test_a_repository_inside_the_project_is_part_of_the_tree(task):
    inner = Project(task.root / "backend", task.home)
    inner.init()
    inner.write("app/db.py", "half done\n")
    task.onward("checkpoint")
    assert "backend/app/db.py" in task.onward("resume", "--short")
    inner.git("reset", "--hard")
    assert task.onward("restore") == "Restored: backend/app/db.py\n"
    for command in ("stash", "stash pop", "commit -am Done", "checkout HEAD~"):
        inner.git(*command.split())
        assert "gone" not in task.onward("resume")


def test_a_submodule_s_edits_are_copied(task, home):
    (library := Project(home / "library", home)).init()
    task.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    task.commit("Add the library")
    task.write("lib/app/db.py", "half done\n")
    assert "Not copied" not in task.onward("checkpoint")
    task.git("submodule", "update", "--force")
    assert task.onward("restore") == "Restored: lib/app/db.py\n"


def test_a_removed_experiment_frees_its_snapshot_and_undo_brings_both_back(task, monkeypatch):
    task.write("train.py", "lr = 1\n")
    task.onward("experiment", "add", "First")
    task.write("train.py", "lr = 2\n")
    task.onward("experiment", "remove", "1")
    assert task.json("snapshots")["snapshots"] == []
    task.onward("undo")
    assert task.onward("restore", "1", "--dry-run") == "Would restore: train.py\n"
    task.onward("experiment", "remove", "1")
    monkeypatch.setattr(work_snapshots, "MAX_TOTAL_BYTES", 10)
    checkpoint(Workspace(task.root))
    assert b"lr = 1" not in every_byte(task)


def test_what_only_the_index_or_a_clone_s_commits_have_is_named(task):
    task.write("new.py", "staged\n")
    task.git("add", "new.py")
    (task.root / "new.py").unlink()
    Project(task.root / "backend", task.home).init()
    told = task.onward("checkpoint")
    assert "backend/.git (its unpushed commits)" in told
    task.git("reset", "--hard")
    assert task.git(*re.search("`git (show .+?)`", told)[1].split()) == "staged\n"
