"""Versions of the notes, snapshots of uncommitted work, and work trees."""

import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onward.actions.checkpoint import checkpoint
from onward.actions.note import note
from onward.store import snapshots
from onward.store.journal import Journal, Version
from onward.tasks.requests import Note, Update
from onward.tasks.workspace import Workspace
from tests.hooked import Hooked
from tests.project import Project
from tests.transcripts import Claude, Codex

FILE = ".onward/tasks/migrate/task.md"


def every_byte(project):
    """Of all that Onward keeps, in the project and for the user."""
    places = (project.root / ".onward", project.root / ".git/onward", project.home / ".local")
    return b"".join(p.read_bytes() for place in places for p in place.rglob("*") if p.is_file())


def test_history_shows_each_change_and_undo_steps_back(task):
    task.note("rule", "First")
    task.edit(FILE, "First", "First, by hand")
    task.note("fact", "Second")
    changes = [version["changes"] for version in task.json("history")["versions"]]
    assert changes[:2] == [["+## Facts", "+- Second"], ["-- First", "+- First, by hand"]]
    assert "-- Second" in task.onward("undo")
    task.onward("undo")
    assert task.texts() == ["First"]
    task.note("fact", "Third")
    for expected in (["First"], []):
        task.onward("undo")
        assert task.texts() == expected
    assert "nothing to undo" in task.error("undo")
    assert "Undo" in task.onward("log")


def test_undo_takes_back_whichever_changed_last(task):
    task.note("fact", "Of the task")
    task.note("rule", "Old", "--project")
    task.note("rule", "Wrong", "--project")
    assert task.onward("undo").startswith("In project memory")
    assert task.texts() == ["Of the task", "Old"]


def test_the_vault_grows_with_the_changes_not_with_the_size(task):
    task.notes(
        [{"kind": "fact", "text": f"An entry of some length, number {n}"} for n in range(500)]
    )
    before = len(every_byte(task))
    for number in range(20):
        note(Workspace(task.root), Note("fact", f"One more, {number}"))
    assert len(every_byte(task)) - before < len(task.read(FILE)) / 2


@given(st.lists(st.text('ab\n",\r', max_size=8).map(lambda text: text * 70), max_size=5))
def test_every_version_comes_back(tmp_path_factory, texts):
    journal = Journal(str(tmp_path_factory.mktemp("journal")))
    for text in texts:
        journal.record("task.md", Version("date", "why", text))
    distinct = [text for before, text in zip(["", *texts], texts, strict=False) if text != before]
    assert [version.text for version in journal.versions("task.md")] == distinct[::-1]


@pytest.mark.parametrize("with_git", [True, False])
def test_wiped_notes_come_back_with_the_next_command(folder, with_git):
    if with_git:
        folder.init()
    folder.write("app/db.py", "x = 1\n")
    folder.onward("start", "Migrate", "--name", "migrate")
    folder.note("rule", "Keep it sync", "--project")
    folder.write(".onward/profile.md", "I work alone\n")
    Claude(folder).user("Never drop a column").edit("new.py")
    folder.onward("checkpoint", "--now", "Invoices")
    shutil.rmtree(folder.home / ".claude")
    timeline = folder.onward("log")
    folder.run(*(["git", "clean", "-fdx"] if with_git else ["rm", "-r", ".onward", "new.py"]))
    assert "were deleted. `onward resume` brings them back" in Hooked(folder).start()
    assert not (folder.root / ".onward").exists()
    done = folder.call("resume", cwd="app")
    assert "back from the vault. `onward purge` removes it for good" in done.stderr
    facts = (
        "Now: Invoices",
        "Keep it sync",
        "I work alone",
        "Never drop a column",
        "gone from new.py",
    )
    assert [fact for fact in facts if fact not in done.stdout] == []
    assert folder.onward("log").startswith(timeline)
    assert folder.onward("restore") == "Restored: new.py\n"


def test_one_missing_task_is_a_deletion_that_undo_can_take_back(task):
    task.onward("start", "Another", "--name", "other")
    shutil.rmtree(task.root / ".onward/tasks/migrate")
    assert task.call("resume").stderr == ""
    task.git("clean", "-fdx")
    assert [each["name"] for each in task.json("tasks")["tasks"]] == ["other"]
    task.onward("undo", "--task", "migrate")
    assert task.json("show", "migrate")["task"]["goal"].startswith("Move the orders")


def test_purge_removes_everything_for_good(task):
    task.write("new.py", "uncommitted\n")
    task.onward("checkpoint", "--now", "Invoices")
    task.onward("purge")
    assert not list((task.root / ".git").glob("onward*"))
    assert (task.call("tasks").stderr, every_byte(task)) == ("", b"")
    assert task.read("new.py") == "uncommitted\n"


def test_forget_leaves_the_text_nowhere_and_transcripts_do_not_bring_it_back(task):
    secret = 'The client is "Bluebird" <Ltd> of 東京'
    agent = Claude(task).user(f"Remember: {secret}. Never use tabs.")
    id = task.note("fact", "A first Bluebird wording", "--why", "Bluebird asked for it")
    task.edit(FILE, "A first Bluebird wording", secret.replace("<", "&lt;"))
    task.onward("checkpoint", "--status", f"We know that {secret}", "--next", "Go on")
    task.onward("resolve", id)
    task.note("fact", "Stays")
    before = task.stored()
    assert "add --yes" in task.error("forget", id)
    assert task.stored() == before
    assert "cannot reach the agents' own transcripts" in task.onward("forget", id[:5], "--yes")
    agent.user("Carry on with it")
    shown = "".join(
        task.onward(*c.split())
        for c in ("resume --json", "checkpoint", "log", "history --limit 99")
    )
    assert "Bluebird" not in shown
    assert b"Bluebird" not in every_byte(task)
    assert "Never use tabs" in shown
    assert task.texts() == ["Go on", "Stays"]
    task.onward("undo")
    task.git("clean", "-fdx")
    assert "Bluebird" not in task.onward("show")


def test_forget_leaves_what_is_another_entry_s_or_the_file_s_own(task):
    task.onward("experiment", "add", "First", "--param", "lr=1")
    task.note("decision", "Keep it")
    task.note("rule", "Ship nothing that is too slow")
    (task.root / ".onward/tasks/migrate/scratch.md").write_bytes(b"caf\xe9")
    id = task.note("dead-end", "Redis as the cache", "--why", "too slow")
    assert "Other entries also say 'too slow'" in task.onward("forget", id, "--yes")
    for heading in ("Decisions", "Parameters"):
        task.onward("forget", task.note("fact", heading), "--yes")
    assert sorted(task.texts()) == ["Keep it", "Ship nothing that is too slow"]
    assert "## Decisions" in task.read(FILE)
    assert task.json("experiment", "list")["experiments"][0]["params"] == {"lr": "1"}


@pytest.mark.parametrize(
    "text", ["某某银行", "某某 margin < 3 | deal", "某某 " + "and on " * 30 + "ends"]
)
def test_forget_reaches_the_ledger_and_a_later_import(task, text):
    id = task.note("fact", text)
    task.onward("experiment", "add", text, "--metric", "lb=1")
    task.onward("forget", id, "--yes")
    task.onward("experiment", "import", "-", stdin=f"change,lb\n{text},2\n")
    assert "某某".encode() not in every_byte(task)


def test_where_the_vault_cannot_be_written_a_spare_stands_in_until_a_hook_catches_up(
    task, monkeypatch
):
    task.write("new.py", "uncommitted\n")
    with monkeypatch.context() as sandbox:
        sandbox.setattr(os, "access", lambda path, mode: ".git" not in path)
        note(Workspace(task.root), Note("fact", "From the sandbox"))
        checkpoint(Workspace(task.root), Update(now="Sandboxed"))
    assert (task.root / ".onward/local/vault/snapshots").is_dir()
    Hooked(task).stop()
    assert not (task.root / ".onward/local/vault").exists()
    task.git("clean", "-fdx")
    assert [v["changes"][-1] for v in task.json("history")["versions"][:2]] == [
        "+Sandboxed",
        "+- From the sandbox",
    ]
    assert task.onward("restore") == "Restored: new.py\n"


def test_a_damaged_vault_stops_no_note_and_restores_nothing_wrong(task):
    task.write("new.py", "uncommitted\n")
    task.onward("checkpoint")
    (task.root / "new.py").unlink()
    for path in (task.root / ".git/onward").glob("*/*/**/*"):
        if path.is_file() and path.parent.name != "snapshots":
            path.write_bytes(b"\xff{damaged")
    task.note("fact", "Still saved")
    assert "missing or damaged" in task.error("restore")
    assert not (task.root / "new.py").exists()
    assert "+- Still saved" in task.onward("history")


def test_a_full_disk_gives_one_line_and_leaves_the_notes_whole(task):
    before = task.stored()
    done = task.run(
        "sh", "-c", f"trap '' XFSZ; ulimit -f 1; onward note fact {'x' * 2000}", status=1
    )
    assert done.stderr.startswith("onward: cannot write ")
    assert done.stderr.count("\n") == 1
    assert task.stored() == before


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


@pytest.mark.parametrize("layout", ["clone", "bare"])
def test_notes_and_work_survive_the_removal_of_their_work_tree(repo, home, layout):
    main = repo
    if layout == "bare":
        repo.git("clone", "--bare", ".", str(home / "bare.git"))
        main = Project(home / "bare.git", home)
    for name in ("old", "new"):
        main.git("worktree", "add", "-b", name, str(home / name))
    old, new, trees = (
        Project(home / "old", home),
        Project(home / "new", home),
        main.git("worktree", "list"),
    )
    old.onward("start", "Migrate", "--name", "migrate")
    old.note("dead-end", "The shim", "--project")
    old.write("app/db.py", "uncommitted\n")
    old.onward("checkpoint", "--now", "Invoices")
    assert f"migrate is open in {old.root}:" in Hooked(new).start()
    assert main.git("worktree", "list") == trees
    main.git("worktree", "remove", "--force", str(old.root))
    brief = new.onward("resume")
    assert f"migrate is open in {old.root} (removed)" in brief
    assert "The shim" in brief
    new.onward("switch", "migrate")
    assert "Now: Invoices" in new.onward("resume")
    new.onward("restore")
    assert new.read("app/db.py") == "uncommitted\n"
    assert "is open in" not in new.onward("resume")


def test_the_brief_tells_of_another_live_conversation(task):
    first, second = Claude(task).user("Convert invoices"), Codex(task)
    assert "Another conversation" not in task.onward("resume", agent=first)
    assert "Another conversation (Claude Code) was on this task" in task.onward(
        "resume", agent=second
    )
    task.onward("start", "Elsewhere", agent=first)
    assert "Another conversation" not in task.onward("resume", agent=second)


def test_forget_does_not_claim_to_have_cleaned_a_file_that_it_cannot_read(task):
    id = task.note("fact", "The client is Bluebird")
    (task.root / ".onward/tasks/migrate/experiments.md").write_bytes(b"The client is Bluebird \xe9")
    assert "experiments.md" in task.error("forget", id, "--yes")


def test_forget_names_a_file_of_the_user_s_that_it_cannot_read(task):
    id = task.note("fact", "The client is Bluebird")
    (task.root / ".onward/scratch.md").write_bytes(b"The client is Bluebird \xe9")
    assert "scratch.md could not be read" in task.call("forget", id, "--yes").stderr
    assert task.texts() == []
