import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onward.actions.checkpoint import checkpoint
from onward.actions.note import note
from onward.actions.undo import undo
from onward.vault import version_journal
from onward.vault.version_journal import Journal, Version
from onward.workspace.workspace import Workspace
from tests.hooked import Hooked
from tests.project import Project
from tests.transcripts import Claude

FILE = ".onward/tasks/migrate/task.md"


def every_byte(project):
    """Of all that Onward keeps, in the project and for the user."""
    places = (project.root / ".onward", project.root / ".git/onward", project.home / ".local")
    return b"".join(p.read_bytes() for place in places for p in place.rglob("*") if p.is_file())


def test_the_vault_grows_with_the_changes_not_with_the_size(task):
    task.notes(
        [{"kind": "fact", "text": f"An entry of some length, number {n}"} for n in range(500)]
    )
    before = len(every_byte(task))
    for number in range(20):
        note(Workspace(task.root), "fact", f"One more, {number}")
    assert len(every_byte(task)) - before < len(task.read(FILE)) / 2


@given(st.lists(st.text('ab\n",\r', max_size=8).map(lambda text: text * 70), max_size=5))
def test_every_version_comes_back(tmp_path_factory, texts):
    journal = Journal(str(tmp_path_factory.mktemp("journal")))
    for text in texts:
        journal.record("task.md", Version("date", "why", text))
    distinct = [text for before, text in zip(["", *texts], texts, strict=False) if text != before]
    assert [version.text for version in journal.versions("task.md")] == distinct[::-1]


LINES = ["a\n", "b\n", "gone\n", "a gone b\r\n", 'x",' * 133, 'gone",', "y" * 390, "\n"]


@given(
    st.lists(st.lists(st.sampled_from(LINES), max_size=14).map("".join), max_size=6),
    st.sampled_from([("gone\n", ""), ("gone", "[a longer mark]"), ("b\na", "c"), ("none", "")]),
)
def test_a_rewrite_changes_every_version_and_leaves_steps_that_any_release_reads(
    tmp_path_factory, texts, edit
):
    journal = Journal(str(tmp_path_factory.mktemp("journal")))
    for text in texts:
        journal.record("task.md", Version("date", "why, gone", f"# Title\n{text}"))
    expected = [
        version._replace(why=version.why.replace(*edit), text=version.text.replace(*edit))
        for version in journal.versions("task.md")
    ]
    journal.rewrite("task.md", lambda text: text.replace(*edit))
    assert list(journal.versions("task.md")) == expected
    for stored in journal._walk("task.md"):  # earlier releases split each version afresh
        assert stored.pieces == version_journal._pieces(stored.version.text)


def test_a_rewrite_drops_the_step_that_a_kill_left(tmp_path):
    journal = Journal(str(tmp_path))
    for text in ("one\n", "one\nBluebird\n", "one\ntwo\n"):
        journal.record("task.md", Version("date", "why", text))
    (tmp_path / ".onward/task.md").write_bytes(b"one\n")
    journal.rewrite("task.md", str)
    assert [version.text for version in journal.versions("task.md")] == ["one\n"]
    assert b"Bluebird" not in (tmp_path / "history/task.md.jsonl").read_bytes()


def test_undo_makes_only_the_versions_that_it_needs(task, monkeypatch):
    for number in range(20):
        note(Workspace(task.root), "fact", f"Fact {number}")
    applied, apply = [], version_journal._apply
    monkeypatch.setattr(version_journal, "_apply", lambda *a: applied.append(a) or apply(*a))
    undo(Workspace(task.root))
    assert "Fact 19" not in task.texts()
    assert len(applied) < 5


def test_among_many_finished_tasks_the_vault_still_gets_new_and_edited_ones(task):
    task.onward("finish")
    for number in range(40):
        task.write(f".onward/tasks/old-{number}/task.md", task.read(FILE))
    task.onward("start", "Go on", "--name", "next")
    task.onward("resume")
    task.edit(".onward/tasks/old-7/task.md", "orders API", "refunds API")
    task.onward("resume")
    task.git("clean", "-fdx")
    assert len(task.json("tasks", "--all")["tasks"]) == 42
    assert "refunds API" in task.read(".onward/tasks/old-7/task.md")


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


def test_where_the_vault_cannot_be_written_a_spare_stands_in_until_a_hook_catches_up(
    task, monkeypatch
):
    task.write("new.py", "uncommitted\n")
    with monkeypatch.context() as sandbox:
        sandbox.setattr(os, "access", lambda path, mode: ".git" not in path)
        note(Workspace(task.root), "fact", "From the sandbox")
        checkpoint(Workspace(task.root), now="Sandboxed")
    assert (task.root / ".onward/local/vault/snapshots").is_dir()
    Hooked(task).stop()
    assert not (task.root / ".onward/local/vault").exists()
    task.git("clean", "-fdx")
    assert [v["changes"][-1] for v in task.json("history")["versions"][:2]] == [
        "+Sandboxed",
        "+- From the sandbox",
    ]
    assert task.onward("restore") == "Restored: new.py\n"


def test_what_is_taken_out_of_the_vault_does_not_come_back(task):
    vault = Workspace(task.root).store.vault
    for folder, text in ((vault.identity.folder(), "older"), (vault.spare, "newer")):
        Journal(folder).record("local/takers/a.json", Version("date", "why", text))
    Journal(vault.identity.folder()).record("local/takers/b.json", Version("date", "why", "only"))
    taken = vault.take_out("local/takers")
    assert (taken["local/takers/a.json"], taken["local/takers/b.json"]) == ("newer", "only")
    assert [name for name in vault.names() if name.startswith("local/")] == []
    assert vault.take_out("local/takers") == {}
    task.git("clean", "-fdx")
    task.onward("show")
    assert not (task.root / ".onward/local/takers").exists()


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
