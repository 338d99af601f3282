import json
import os

import pytest

from onward.actions.checkpoint import checkpoint
from onward.store import snapshots
from onward.tasks.requests import Update
from onward.tasks.workspace import Workspace
from tests.hooked import Hooked
from tests.store.test_vault import every_byte


def test_a_snapshot_has_edits_new_files_deletions_modes_and_links(task):
    task.write(".gitignore", "ignored.txt\n")
    for name in ("ignored.txt", ".env", "app/new file.py", "app/db.py"):
        task.write(name, f"{name}\n")
    task.write("big.txt", "x" * 3 * 2**20)
    (task.root / "README.md").unlink()
    (task.root / "app/repos/orders.py").chmod(0o755)
    (task.root / "link").symlink_to("/etc/hostname")
    reply = task.onward("checkpoint")
    assert "Not copied: .env (it may hold secrets), big.txt (over the limit of 2 MB)." in reply
    task.onward("checkpoint")
    (snapshot,) = task.json("snapshots")["snapshots"]
    assert "ignored.txt" not in snapshot["files"]
    for name in (".env", "big.txt"):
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


@pytest.mark.parametrize(
    ("command", "taken"),
    [
        ("git reset --hard", 1),
        ("cd a && git -C . clean -fdx", 1),
        ("git checkout .", 1),
        ("git status", 0),
    ],
)
def test_a_snapshot_is_taken_just_before_a_destructive_git_command(task, command, taken):
    task.write("app/db.py", "never checkpointed\n")
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    assert Hooked(task).fire("PreToolUse", **call) == ""
    assert len(task.json("snapshots")["snapshots"]) == taken
    task.git("reset", "--hard")
    task.git("clean", "-fdx")
    assert ("`onward restore` brings it back" in task.onward("resume")) == bool(taken)


def test_snapshots_are_pruned_to_the_cap_except_those_that_an_open_task_needs(task, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_SNAPSHOTS", 5)
    task.write("first.py", "of the first task\n")
    task.onward("checkpoint")
    (task.root / "first.py").unlink()
    task.onward("start", "Busy", "--name", "busy")
    for number in range(12):
        task.write("busy.py", f"version {number}\n")
        checkpoint(Workspace(task.root), Update())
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
