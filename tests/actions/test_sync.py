"""Notes between clones, through a bare repository."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import stress
from onward import api
from onward.model import Entry
from onward.notefiles.task_file import NotesFile
from onward.repo.remote_ref import Transport
from onward.sync import merge
from tests.project import CHECKOUT, Project
from tests.transcripts import Claude

FILE = ".onward/tasks/migrate/task.md"


@pytest.fixture
def pair(task, home):
    """Two clones, on two machines, that have both synced the task."""
    task.git("clone", "--bare", ".", str(home / "origin.git"))
    task.git("remote", "add", "origin", str(home / "origin.git"))
    task.git("clone", str(home / "origin.git"), str(home / "other"))
    other = Project(home / "other", home / "other-home")
    task.note("rule", "Keep it sync")
    exchange(task, other)
    return task, other


def exchange(one, other):
    for clone in (one, other, one):
        clone.onward("sync")
    assert stress.shared_files(one) == stress.shared_files(other)
    assert "sent 0 files, received 0 files" in other.onward("sync")


def on_remote(project):
    remote = ["-C", str(project.home / "origin.git")]
    return project.git(*remote, "log", "-p", "refs/onward/notes")


def test_a_fresh_clone_syncs_and_resumes_and_nothing_private_is_sent(pair):
    one, other = pair
    Claude(one).user("Never use PRIVATE tabs")
    one.write(".onward/profile.md", "PRIVATE\n")
    one.write("app/db.py", "PRIVATE uncommitted work\n")
    one.write(FILE, one.read(FILE) + "## Facts\n- password: PRIVATE123\n")
    one.onward("checkpoint", "--next", "Convert app/repos/invoices.py:40-95")
    one.note("lesson", "For all tasks", "--project")
    git_state = [one.git(*c.split()) for c in ("show-ref --head", "count-objects", "status -s")]
    one.onward("sync")
    other.onward("sync")
    assert "PRIVATE" not in on_remote(one)
    assert [
        one.git(*c.split()) for c in ("show-ref --head", "count-objects", "status -s")
    ] == git_state
    assert not (other.root / ".git/FETCH_HEAD").exists()
    report = other.json("resume")
    assert (report["drift"], report["entries"][0]["anchors"][0]["state"]) == ([], "same")
    assert "whose uncommitted work is not here: app/db.py" in report["brief"]
    assert "For all tasks" in report["brief"]
    assert "sent 0 files, received 0 files" in one.onward("sync")


def test_additions_survive_and_what_was_resolved_replaced_or_deleted_stays_so(pair):
    one, other = pair
    step = one.note("step", "To be ticked")
    one.note("fact", "To be deleted")
    one.onward("checkpoint", "--next", "To be replaced")
    exchange(one, other)
    one.onward("resolve", step)
    one.write(FILE, re.sub(r"- To be deleted.*\n", "", one.read(FILE)))
    one.onward("checkpoint", "--next", "The replacement")
    one.note("fact", "From one")
    other.note("fact", "From the other")
    other.write(FILE, other.read(FILE) + "## Ideas\nTyped by hand.\n")
    exchange(one, other)
    assert sorted(one.texts()) == ["From one", "From the other", "Keep it sync", "The replacement"]
    assert "Typed by hand." in one.read(FILE)
    assert all(f"From {side}" in one.onward("log") for side in ("one", "the other"))


def test_two_edits_of_one_field_are_both_kept_and_shown(pair):
    for clone, name in zip(pair, ("invoices", "refunds"), strict=True):
        clone.onward("checkpoint", "--now", f"Converting {name}")
        clone.edit(FILE, "- Keep it sync", f"- Keep {name} sync")
    exchange(*pair)
    brief = pair[0].onward("resume")
    assert "Now: Converting invoices [another clone wrote: Converting refunds]" in brief
    assert "- Keep invoices sync [another clone wrote: Keep refunds sync]" in brief


def test_a_forgotten_entry_stays_gone_but_its_text_can_be_noted_anew(pair):
    one, other = pair
    id = one.note("fact", "The client is Bluebird")
    exchange(one, other)
    other.onward("resolve", id)
    one.onward("forget", id, "--yes")
    exchange(other, one)
    assert not any(b"Bluebird" in text for text in stress.shared_files(one).values())
    assert one.note("fact", "The client is Bluebird") != id
    exchange(one, other)
    assert "The client is Bluebird" in other.texts()


def test_undo_steps_over_a_forget_and_does_not_let_sync_bring_the_entry_back(pair):
    here, there = pair
    id = here.note("fact", "The client is Bluebird")
    here.onward("sync")
    there.onward("sync")
    here.note("fact", "A slip")
    here.onward("forget", id, "--yes")
    assert "-- A slip" in here.onward("undo")
    for clone in (here, there):
        clone.onward("sync")
        assert "Bluebird" not in str(clone.stored())
        assert "A slip" not in clone.texts()


def test_tasks_of_one_name_both_survive_and_a_deleted_one_stays_deleted(pair):
    one, other = pair
    one.onward("start", "One's export", "--name", "export")
    other.onward("start", "The other's export", "--name", "export")
    shutil.rmtree(other.root / ".onward/tasks/migrate")
    exchange(one, other)
    assert sorted(task["goal"] for task in one.json("tasks")["tasks"]) == [
        "One's export",
        "The other's export",
    ]


def test_a_work_tree_leaves_its_sibling_s_tasks_to_it(pair, home):
    one, other = pair
    one.git("worktree", "add", str(home / "side"))
    side = Project(home / "side", home)
    side.onward("sync")
    assert side.json("tasks")["tasks"] == []
    side.onward("switch", "migrate")
    for clone in (one, side, other):
        clone.onward("sync")
    assert (one.json("tasks")["tasks"], other.texts()) == ([], ["Keep it sync"])


def test_a_task_that_moves_to_another_work_tree_is_in_no_conflict_with_itself(pair, home):
    one = pair[0]
    one.onward("checkpoint", "--now", "First")
    one.onward("sync")
    one.git("worktree", "add", str(home / "side"))
    side = Project(home / "side", home)
    side.onward("switch", "migrate")
    side.write(FILE, re.sub(r"- Keep it sync.*\n", "", side.read(FILE)))
    side.onward("checkpoint", "--now", "Second")
    side.onward("sync")
    assert (side.texts(), side.json("show")["task"]["now"]) == ([], "Second")


def test_a_push_that_another_clone_has_overtaken_is_tried_again(pair, monkeypatch):
    one, other = pair
    one.note("fact", "At the second try")
    other.note("fact", "Faster")
    real, pushes = Transport.push, []

    def overtaken(*arguments):
        pushes.append(other.onward("sync"))
        return real(*arguments)

    monkeypatch.setattr(Transport, "push", overtaken)
    api.sync(folder=one.root)
    other.onward("sync")
    assert len(pushes) == 2
    assert {"At the second try", "Faster"} <= {*other.texts()}


@pytest.mark.parametrize("ref", ["refs/onward/notes", "refs/heads/notes"])
def test_a_server_s_refusal_is_passed_on_after_one_try(pair, home, ref):
    hook = home / "origin.git/hooks/pre-receive"
    hook.write_text('#!/bin/sh\necho try >>tries; echo "Commits must be signed"; exit 1\n')
    hook.chmod(0o755)
    pair[0].note("fact", "Refused")
    told = pair[0].error("sync", "--ref", ref)
    assert "Commits must be signed" in told
    assert "add --ref" not in told
    assert (home / "origin.git/tries").read_text() == "try\n"
    hook.write_text("#!/bin/sh\nexit 1\n")
    assert ("add --ref" in pair[0].error("sync", "--ref", ref)) == (ref == "refs/onward/notes")


def test_it_commits_as_the_user_or_else_without_the_machine_s_name(pair):
    one = pair[0]
    assert "Author: test <test@example.invalid>" in on_remote(one)
    one.environment = {k: v for k, v in one.environment.items() if not k.startswith("GIT_")}
    one.note("fact", "From nobody")
    one.onward("sync")
    assert "Author: Onward <onward@localhost>" in on_remote(one)


def private_work(project):
    project.git("checkout", "-b", "hush-hush")
    project.write("resignation.md", "draft\n")
    project.write("app/db.py", "edited\n")
    project.onward("start", "Fix the export", "--name", "export")
    project.write("offer-letter.py", "x = 1\n")
    project.onward("check", "--", "true")
    project.onward("checkpoint", "--now", "The client is written")
    project.git("stash", "-u")
    project.onward("resume")  # whose drift names the files on the timeline
    project.git("stash", "pop")


def test_no_unpushed_branch_and_no_untracked_file_is_named_and_the_sender_loses_nothing(pair):
    one, other = pair
    private_work(one)
    before = one.read(".onward/tasks/export/task.md")
    one.onward("sync")
    assert one.read(".onward/tasks/export/task.md") == before
    other.onward("sync")
    brief = other.onward("resume", "export")
    assert "is not here: app/db.py, 2 untracked files" in brief
    assert "saved on unpushed branch" in brief
    other.note("fact", "From the other", "--task", "export")
    exchange(other, one)
    assert re.findall("hush|resignation|offer-letter", on_remote(one)) == []
    report = one.json("resume")
    assert (report["task"]["branch"], report["drift"]) == ("hush-hush", [])
    assert report["checks"][0]["state"] == "current"
    assert {"path": "resignation.md", "by": "before"} in report["changes"]
    assert "offer-letter.py" in one.onward("log")


def test_once_the_code_is_pushed_its_branch_is_named_and_its_check_holds(pair):
    one, other = pair
    private_work(one)
    exchange(one, other)
    one.commit("Export")
    one.git("push", "origin", "hush-hush")
    exchange(one, other)
    other.git("fetch")
    other.git("checkout", "hush-hush")
    report = other.json("resume")
    assert (report["task"]["branch"], report["checks"][0]["state"]) == ("hush-hush", "current")
    assert "is not here" not in report["brief"]


def test_a_string_that_is_listed_later_is_in_no_hidden_field(pair):
    one, other = pair
    one.git("checkout", "-b", "globex-migration")
    one.write("globex/client.py", "x = 1\n")
    one.write("t.sh", "echo 'FAILED globex/test_a.py::test_globex'; echo '1 failed in 1s'; exit 1")
    one.commit("Client")
    one.git("push", "origin", "HEAD")
    one.onward("start", "Fix the export", "--name", "export", "--dir", "globex")
    one.write("globex/client.py", "x = 2\n")
    one.note("fact", "It retries", "--at", "globex/client.py:1", "--task", "export")
    one.onward("check", "--task", "export", "--", "sh", "t.sh", "Globex", status=1)
    one.onward("checkpoint", "--task", "export")
    one.write("../.config/onward/config.toml", 'redact = ["Globex"]\n')
    for clone in (one, other, one, other):
        said = clone.onward("sync")
    assert "sent 0 files" in said
    assert "globex" not in on_remote(one).lower()
    (one.root / ".onward/tasks/export").rename(one.root / ".onward/tasks/globex-export")
    assert "listed under `redact`" in one.error("sync")


def test_a_dry_run_shows_each_line_and_changes_nothing(pair):
    one, other = pair
    other.note("fact", "To come")
    other.onward("sync")
    one.note("fact", "To go")
    before = one.stored(), on_remote(one)
    shown = one.onward("sync", "--dry-run")
    assert (one.stored(), on_remote(one)) == before
    assert "new fact: To come" in shown
    one.onward("sync")
    sent = one.git("-C", one.home / "origin.git", "show", "refs/onward/notes")
    added = re.findall(r"(?m)^\+[^+].*", sent)
    assert added and [line for line in added if line not in shown] == []


def test_a_task_that_another_clone_deleted_leaves_the_user_s_own_files(pair):
    one, other = pair
    one.write(".onward/tasks/migrate/sketch.txt", "mine\n")
    shutil.rmtree(other.root / ".onward/tasks/migrate")
    other.onward("sync")
    one.onward("sync")
    assert one.json("tasks")["tasks"] == []
    assert one.read(".onward/tasks/migrate/sketch.txt") == "mine\n"


def test_a_branch_can_be_the_ref_but_never_one_of_the_user_s(pair):
    one, other = pair
    assert "one of your branches" in one.error("sync", "--ref", "refs/heads/main")
    one.git("push", "origin", "main:theirs")
    assert "something else than notes" in one.error("sync", "--ref", "refs/heads/theirs")
    one.write(".onward/config.toml", '[sync]\nref = "refs/heads/planted"\n')
    assert "refs/onward/notes" in one.onward("sync")
    one.onward("sync", "--ref", "refs/heads/onward-notes")
    assert "onward-notes" in other.git("ls-remote")
    one.git("fsck")


@pytest.mark.parametrize("remote", ["origin", "../origin.git"])
@pytest.mark.parametrize("ref", ["refs/heads/onward-notes", "refs/onward/notes"])
def test_a_push_moves_no_tracking_ref_to_objects_that_the_repository_lacks(pair, remote, ref):
    one, other = pair
    one.git("remote", "set-url", "origin", "../origin.git")
    one.git("config", "--add", "remote.origin.fetch", "+refs/onward/*:refs/onward/*")
    one.note("fact", "To be sent")
    before = one.git("for-each-ref"), one.read(".git/config")
    one.onward("sync", remote, "--ref", ref)
    assert (one.git("for-each-ref"), one.read(".git/config")) == before
    one.git("fsck")
    other.onward("sync", "--ref", ref)
    assert "To be sent" in other.read(FILE)


@pytest.mark.parametrize("remote", ["nowhere", "/no/such/repository", "--upload-pack=touch /x"])
def test_an_unreachable_remote_gives_one_line_and_changes_nothing(pair, remote):
    before = pair[0].stored()
    assert remote in pair[0].error("sync", "--", remote)
    assert pair[0].stored() == before


def test_a_stranger_s_ref_does_no_harm(pair, home):
    one, other = pair
    other.git("fetch", "origin", "refs/onward/notes")
    other.git("checkout", "FETCH_HEAD")
    for path in ("tasks/..x/task.md", "local/planted.md", "config.toml", "tasks/a/b/task.md"):
        other.write(path, "## Goal\nplanted\n")
    (other.root / "tasks/linked").mkdir()
    (other.root / "tasks/linked/task.md").symlink_to("/etc/passwd")
    other.commit("Hostile")
    other.git("push", "origin", "HEAD:refs/onward/notes")
    one.onward("sync")
    assert [task["name"] for task in one.json("tasks")["tasks"]] == ["migrate"]
    assert not any(b"planted" in text or b"root:" in text for text in one.stored().values())


CHANGES = st.lists(
    st.tuples(
        st.sampled_from("abcd"),
        st.sampled_from(["text", "why", "resolve", "delete", "now"]),
        st.sampled_from("xyz"),
    ),
    max_size=4,
)


def changed(text, changes):
    notes = NotesFile(text, "t", "task.md", str)
    task = notes.task
    for id, change, value in changes:
        entry = next((each for each in task.entries if each.id == id), Entry(id, "rule", id))
        if change == "delete":
            task.entries = [each for each in task.entries if each.id != id]
        elif change == "now":
            task.now = value
        else:
            task.put(
                entry._replace(**{"resolved": True} if change == "resolve" else {change: value})
            )
    return notes.render()


@given(CHANGES, CHANGES)
def test_the_merge_gives_the_same_result_in_either_order(first, second):
    base = changed("# t\n", [("a", "why", "old"), ("b", "why", "old")])
    one, other = changed(base, first), changed(base, second)
    result = merge.notes(base, one, other, "t")
    assert result == merge.notes(base, other, one, "t")
    ids = [
        {entry.id for entry in NotesFile(t, "t", "", str).task.entries}
        for t in (one, other, result)
    ]
    assert ids[2] == (ids[0] & ids[1]) | ((ids[0] | ids[1]) - {"a", "b"})


def test_three_clones_in_random_order_end_identical(repo):
    assert stress.clones(repo, rounds=15, seed=1) == []


def test_random_kills_lose_no_confirmed_entry(repo):
    assert stress.kills(repo, times=25, seed=1) == []


def test_concurrent_writers_lose_no_entry(repo):
    assert stress.writers(repo, processes=4, each=10) == []


def test_notes_of_format_1_open_whole_and_stay_whole(repo):
    shutil.copytree(CHECKOUT / "tests/fixtures/format-1/notes", repo.root / ".onward")
    for _ in ("as stored", "after a rewrite"):
        report = repo.json("show", "migrate")
        assert len({entry["kind"] for entry in report["entries"]}) == 13
        rule = next(entry for entry in report["entries"] if entry["kind"] == "rule")
        assert (rule["text"], rule["why"], rule["source"]) == (
            "Keep the <sync> engine",
            "a separate PR",
            "user",
        )
        assert report["entries"][0]["anchors"] == [
            {"path": "app/repos/invoices.py", "lines": [40, 95], "state": "same"}
        ]
        assert (report["checks"][0]["passed"], report["checks"][0]["failed"]) == (97, 21)
        assert [entry["text"] for entry in report["resolved"]] == ["Pin the version"]
        assert report["said"][0]["text"] == "Never drop a column"
        assert "An event" in repo.onward("log")
        repo.onward("checkpoint")


def test_a_vault_of_format_1_gives_back_its_notes_versions_and_snapshots(repo):
    shutil.copytree(CHECKOUT / "tests/fixtures/format-1/vault", repo.root / ".git/onward/fixture1")
    vault = repo.root / ".git/onward/fixture1"
    shutil.copytree(CHECKOUT / "tests/fixtures/format-1/notes", vault / ".onward")
    repo.write(".git/onward-id", "fixture1")
    assert len(repo.json("history", "--limit", "99")["versions"]) == 17
    assert repo.onward("restore") == "Restored: new.py\n"


def test_a_new_clone_is_told_of_sync(repo, home):
    assert "onward sync" not in repo.onward("resume")
    repo.git("clone", ".", str(home / "other"))
    assert "onward sync" in Project(home / "other", home).onward("resume")


def test_sync_names_the_rules_that_were_only_said(task):
    task.git("init", "-q", "--bare", task.home / "hub.git")
    task.git("remote", "add", "origin", task.home / "hub.git")
    Claude(task).user("Convert the refunds. Never touch the legacy tables.").edit("app/db.py")
    assert 'not yet filed: "Never touch the legacy tables."' in task.onward("sync")
    task.note("rule", "Leave them", "--quote", "Never touch the legacy tables")
    assert "not yet filed" not in task.onward("sync")
