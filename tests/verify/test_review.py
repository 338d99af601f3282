"""What resume says of each thing that can happen to a repository after a checkpoint."""

import os
import shutil

import pytest

from tests.project import ONWARD, Project, numbered, pytest_like

INVOICES = "app/repos/invoices.py"


@pytest.fixture
def saved(repo):
    """Uncommitted work from before and of the task, an anchor, a check and a checkpoint."""
    repo.write("test.sh", pytest_like(97, 21))
    repo.commit("Add tests")
    repo.write("todo.txt", "from before\n")
    repo.onward("start", "Migrate", "--name", "migrate")
    repo.edit("app/db.py", "db_1 = 1", "db_1 = 'converted'")
    repo.call("check", "--", "sh", "test.sh", status=1)
    repo.onward("checkpoint", "--next", f"Convert {INVOICES}:40-95")
    return repo


def verdict(project, **options):
    """The kinds of drift, the anchor and the state of the check."""
    report = project.json("resume", **options)
    (anchor,) = report["entries"][0]["anchors"]
    place = (anchor["state"], anchor["path"], anchor["lines"])
    return {drift["kind"] for drift in report["drift"]}, place, report["checks"][0]["state"]


def detail(project, kind):
    return next(d["detail"] for d in project.json("resume")["drift"] if d["kind"] == kind)


SAME = ("same", INVOICES, [40, 95])


def test_files_only_touched(saved):
    for path in (INVOICES, "app/db.py"):
        os.utime(saved.root / path, (2**31, 2**31))
    saved.write("app/__pycache__/db.pyc", "litter")
    assert verdict(saved) == (set(), SAME, "current")


def test_whose_changes(saved):
    assert saved.json("resume")["changes"] == [
        {"path": "app/db.py", "by": "task"},
        {"path": "todo.txt", "by": "before"},
    ]
    assert "app/db.py (this task), todo.txt (from before)" in saved.onward("resume", "--short")
    saved.write("todo.txt", "changed since\n")
    assert {change["by"] for change in saved.json("resume")["changes"]} == {"task"}


def test_the_work_was_committed(saved):
    saved.commit("Convert db")
    assert verdict(saved) == ({"commits"}, SAME, "current")
    assert "Convert db" in detail(saved, "commits")


def test_the_work_was_edited_further_and_committed(saved):
    saved.edit("app/db.py", "db_2 = 2", "db_2 = 'more'")
    saved.commit("Convert db")
    assert verdict(saved) == ({"commits", "check"}, SAME, "outdated")


def test_committing_with_line_end_conversion_keeps_checks_current(saved):
    saved.git("config", "core.autocrlf", "true")
    saved.write("new.py", "a = 1\r\n")
    saved.call("check", "--", "sh", "test.sh", status=1)
    saved.onward("checkpoint")
    saved.commit("Add new.py")
    assert verdict(saved) == ({"commits"}, SAME, "current")


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("rewrite", ["amend", "squash", "rebase"])
def test_history_rewritten_to_the_same_content(saved, rewrite, pruned):
    saved.commit("Convert db", "app/db.py")
    saved.call("check", "--", "sh", "test.sh", status=1)
    saved.onward("checkpoint")
    if rewrite == "amend":
        saved.git("commit", "--amend", "-m", "Reworded")
    elif rewrite == "squash":
        saved.git("reset", "--soft", "HEAD~2")
        saved.commit("Squashed")
    else:
        saved.git("rebase", "--force-rebase", "--signoff", "HEAD~2")
    if pruned:
        (saved.root / ".git/ORIG_HEAD").unlink(missing_ok=True)
        saved.git("reflog", "expire", "--expire=now", "--all")
        saved.git("gc", "--prune=now")
    assert verdict(saved) == ({"commits"}, SAME, "current")


def test_a_shallow_clone_verifies_by_content(saved, home):
    saved.commit("Convert db")
    saved.git("clone", "--depth=1", saved.root.as_uri(), str(home / "clone"))
    shutil.copytree(saved.root / ".onward", home / "clone/.onward")
    clone = Project(home / "clone", home)
    assert verdict(clone) == ({"commits"}, SAME, "current")
    clone.write("README.md", "changed\n")
    assert verdict(clone)[2] == "outdated"


def test_a_commit_to_another_file(saved):
    saved.write("README.md", "# Changed\n")
    saved.commit("Docs", "README.md")
    assert verdict(saved) == ({"commits", "check"}, SAME, "outdated")
    assert "Outdated: 1 file changed since." in saved.onward("resume")


def test_lines_added_above(saved):
    saved.write(INVOICES, "import os\n" * 12 + saved.read(INVOICES))
    assert verdict(saved) == ({"anchor", "check"}, ("moved", INVOICES, [52, 107]), "outdated")
    assert f"Next: Convert {INVOICES}:52-107 (moved from 40-95)" in saved.onward("resume")


def test_an_edit_below_the_lines_leaves_them_the_same(saved):
    saved.edit(INVOICES, "invoices_110 = 110", "later = 1")
    assert verdict(saved) == ({"check"}, SAME, "outdated")


@pytest.mark.parametrize("how", ["git mv", "mv", "committed", "mv and add lines"])
def test_the_file_renamed(saved, how):
    saved.run(*(["git", "mv"] if how == "git mv" else ["mv"]), INVOICES, "app/bills.py")
    if how == "committed":
        saved.commit("Rename")
    if how == "mv and add lines":
        saved.write("app/bills.py", "import os\n" + saved.read("app/bills.py"))
    lines = [41, 96] if how == "mv and add lines" else [40, 95]
    kinds, anchor, _ = verdict(saved)
    assert anchor == ("moved", "app/bills.py", lines)
    assert "lost-work" not in kinds


def test_renaming_uncommitted_work_loses_nothing(saved):
    saved.note("file", "app/db.py holds the engine")
    saved.run("mv", "app/db.py", "app/engine.py")
    report = saved.json("resume")
    assert report["entries"][1]["anchors"] == [
        {"path": "app/engine.py", "lines": None, "state": "moved"}
    ]
    assert "lost-work" not in {drift["kind"] for drift in report["drift"]}


def test_the_lines_edited(saved):
    saved.edit(INVOICES, "invoices_50 = 50", "invoices_50 = select()")
    assert verdict(saved)[1] == ("changed", INVOICES, [40, 95])


def test_an_edited_line_is_not_mistaken_for_its_twin(task):
    task.write("twins.py", "def a():\n    return None\n\ndef b():\n    return None\n")
    task.note("fact", "twins.py:2 is wrong")
    task.note("fact", "twins.py:5 is right")
    task.write("twins.py", "# top\ndef a():\n    return 1\n\ndef b():\n    return None\n")
    anchors = [entry["anchors"][0] for entry in task.json("resume")["entries"]]
    assert [(a["state"], a["lines"]) for a in anchors] == [("changed", [2, 2]), ("moved", [6, 6])]


def test_the_file_deleted_is_missing_even_if_it_always_had_a_twin(repo):
    repo.write("app/twin.py", numbered("invoices"))
    repo.commit("Add a twin")
    repo.onward("start", "Migrate")
    repo.note("fact", f"{INVOICES}:40-95 is slow")
    (repo.root / INVOICES).unlink()
    (entry,) = repo.json("resume")["entries"]
    assert entry["anchors"] == [{"path": INVOICES, "lines": [40, 95], "state": "missing"}]


def test_another_branch(saved):
    saved.git("switch", "-c", "hotfix")
    assert verdict(saved) == ({"branch"}, SAME, "current")
    assert "on hotfix, but the notes were saved on main" in saved.onward("resume", "--short")
    assert "main, but hotfix" in detail(saved, "branch")


def test_work_committed_on_the_task_s_branch_is_not_lost_on_another(saved):
    saved.git("branch", "hotfix")
    saved.commit("Convert db")
    saved.git("switch", "hotfix")
    assert verdict(saved)[0] == {"branch", "check"}


@pytest.mark.parametrize("command", ["reset --hard", "checkout .", "clean -fd"])
def test_lost_work_comes_back(saved, command):
    saved.git(*command.split())
    gone = "todo.txt" if command == "clean -fd" else "app/db.py"
    assert f"gone from {gone}. If that was not intended, `onward restore`" in detail(
        saved, "lost-work"
    )
    assert saved.onward("restore", "--dry-run") == f"Would restore: {gone}\n"
    assert "lost-work" in verdict(saved)[0]
    saved.onward("restore")
    assert verdict(saved) == (set(), SAME, "current")


def test_a_lost_deletion_is_made_again(saved):
    (saved.root / "README.md").unlink()
    saved.onward("checkpoint")
    saved.git("checkout", "README.md")
    assert saved.onward("restore") == "Deleted again: README.md\n"


@pytest.mark.parametrize("pulled", [False, True])
def test_stashed_work_is_found_in_the_stash(saved, pulled):
    saved.git("stash", "--include-untracked")
    if pulled:
        saved.edit("app/db.py", "db_99 = 99", "db_99 = 'theirs'")
        saved.commit("Their change")
    told = detail(saved, "lost-work")
    assert "app/db.py, todo.txt is stashed, in stash@{0}. `git stash apply 'stash@{0}'`" in told


def test_secret_files_are_not_copied_but_may_be_in_an_abandoned_commit(saved):
    saved.write(".env", "KEY=not-for-the-vault\n")
    saved.onward("checkpoint")
    assert not any(
        b"not-for" in p.read_bytes() for p in (saved.root / ".git/onward").rglob("*") if p.is_file()
    )
    saved.commit("Oops")
    commit = saved.git("rev-parse", "HEAD")[:12]
    saved.git("reset", "--hard", "HEAD~1")
    assert f"`git show {commit}`" in detail(saved, "lost-work")
    assert "cannot restore .env" in saved.error("restore")


def test_work_deleted_without_git_comes_back(folder):
    folder.onward("start", "Train")
    folder.write("train.py", "epochs = 3\n")
    folder.onward("checkpoint")
    (folder.root / "train.py").unlink()
    assert "train.py" in detail(folder, "lost-work")
    folder.onward("restore")
    assert folder.read("train.py") == "epochs = 3\n"


def test_a_stale_claim_stays_stale_until_it_is_noted_again(task):
    task.note("fact", "app/db.py has no pool")
    task.note("step", "Convert app/db.py")
    task.edit("app/db.py", "db_1 = 1", "pool = 5")
    assert "[stale: app/db.py changed after this was noted moments ago]" in task.onward("resume")
    task.onward("checkpoint")
    report = task.json("resume")
    assert [entry["anchors"][0]["state"] for entry in report["entries"]] == ["same", "changed"]
    assert report["drift"] == []
    task.note("fact", "app/db.py has no pool")
    assert "stale" not in task.onward("resume")


def test_reading_and_touching_do_not_make_notes_fresh(task):
    path = ".onward/tasks/migrate/task.md"
    updated = task.json("tasks")["tasks"][0]["updated"]
    task.edit(path, updated, "2020-01-01T00:00:00.000Z")
    before = task.read(path)
    for command in ("resume", "show", "log", "tasks"):
        task.onward(command)
    assert task.read(path) == before
    assert " days ago, checked" in task.onward("resume").splitlines()[0]


@pytest.mark.parametrize(
    ("text", "path", "lines"),
    [
        ("See app/db.py.", "app/db.py", None),
        ("(`app/db.py:7`)", "app/db.py", [7, 7]),
        ("Convert app/db.py lines 40-95 to select()", "app/db.py", [40, 95]),
        ("app/db.py#L3-L9", "app/db.py", [3, 9]),
        ("only invoices.py:100-999 is left", INVOICES, [100, 120]),
        ("the file my docs/設計 メモ.md says so", "my docs/設計 メモ.md", None),
        ("修改app/db.py的函数", "app/db.py", None),
        ("the Makefile is wrong", "Makefile", None),
    ],
)
def test_paths_in_text_become_anchors(task, text, path, lines):
    task.write("my docs/設計 メモ.md", "text\n")
    task.write("Makefile", "all:\n")
    task.note("fact", text)
    (entry,) = task.json("resume")["entries"]
    assert entry["anchors"] == [{"path": path, "lines": lines, "state": "same"}]


def test_what_is_no_file_of_the_project_is_no_anchor(task, home):
    (home / "outside.py").write_text("x = 1\n")
    (task.root / "link.py").symlink_to(home / "outside.py")
    task.note("fact", "session.query(), v2.0, new/file.py, app/repos, ../outside.py and link.py")
    assert task.json("resume")["entries"][0]["anchors"] == []


def test_each_resume_logs_its_drift_unless_that_repeats(saved):
    def resumes():
        return [e["text"] for e in saved.json("log")["events"] if e["kind"] == "resume"]

    saved.onward("resume")
    saved.onward("resume")
    assert resumes() == ["Resumed. Drift: none."]
    saved.git("switch", "-c", "hotfix")
    saved.onward("resume")
    assert "hotfix" in resumes()[1]


def test_a_repository_with_no_commit(folder):
    folder.git("init")
    folder.git("checkout", "-b", "main")
    folder.onward("start", "Begin")
    folder.write("main.py", "print(1)\n")
    folder.onward("check", "--", "true")
    folder.onward("checkpoint")
    assert "on main, with no commit yet. Uncommitted: main.py (this task)" in folder.onward(
        "resume"
    )
    folder.commit("First")
    report = folder.json("resume")
    assert ([d["kind"] for d in report["drift"]], report["checks"][0]["state"]) == (
        ["commits"],
        "current",
    )


def test_a_detached_head(saved):
    saved.git("checkout", "--detach")
    assert "main, but a detached HEAD at" in detail(saved, "branch")
    saved.onward("checkpoint")
    assert verdict(saved) == (set(), SAME, "current")


def test_a_merge_conflict_in_the_work_tree(task):
    for branch in ("one", "two"):
        task.git("switch", "-c", branch, "main")
        task.write("README.md", branch)
        task.commit(branch)
    task.run("git", "merge", "one", status=1)
    assert task.json("resume")["changes"] == [{"path": "README.md", "by": "task"}]


def test_without_the_git_program_resume_still_briefs(saved, home):
    report = saved.json("resume", env={"PATH": str(home)})
    assert report["entries"][0]["anchors"][0]["state"] == "same"
    assert "lost-work" not in {drift["kind"] for drift in report["drift"]}


def test_a_read_only_checkout_resumes_and_refuses_writes_clearly(saved):
    """Root may write anywhere, so it gets a read-only mount, as in Codex's sandbox."""
    prefix = []
    if os.geteuid() == 0:
        script = 'mount --bind -o ro "$PWD" "$PWD" && cd "$PWD" && exec "$@"'
        prefix = ["unshare", "--mount", "sh", "-c", script, "-"]
        if not shutil.which("unshare") or saved.run(*prefix, "true", status=None).returncode:
            pytest.skip("root cannot make a read-only mount here")
    else:
        saved.run("chmod", "-R", "a-w", ".")
    before, env = saved.stored(), {"CODEX_SESSION_ID": "sandboxed"}
    try:
        assert "Next: Convert" in saved.run(*prefix, ONWARD, "resume", env=env).stdout
        assert "97 passed, 21 failed, as expected" in saved.run(*prefix, ONWARD, "verify").stdout
        assert "sandbox" in saved.run(*prefix, ONWARD, "note", "fact", "x", status=1).stderr
    finally:
        saved.run("chmod", "-R", "u+w", ".")
    assert saved.stored() == before


def test_no_command_changes_the_index_or_a_ref(saved):
    os.utime(saved.root / "README.md", (1, 1))
    index, refs = (saved.root / ".git/index").read_bytes(), saved.git("show-ref", "--head")
    for arguments in (["start", "B"], ["note", "fact", "invoices.py"], ["check", "--", "true"]):
        saved.onward(*arguments)
    for command in ("checkpoint", "resume", "show", "tasks", "log", "finish", "verify", "restore"):
        saved.onward(command)
    assert (saved.root / ".git/index").read_bytes() == index
    assert saved.git("show-ref", "--head") == refs


def test_a_checkpoint_warns_of_lost_work_and_keeps_it_within_reach(saved):
    saved.git("checkout", ".")
    assert "has gone from app/db.py" in saved.onward("checkpoint")
    assert saved.json("resume")["drift"] == []
    assert saved.onward("restore") == "Restored: app/db.py\n"


def test_a_backup_is_not_where_edited_lines_moved_but_a_new_module_may_be(saved):
    lines = saved.read(INVOICES).splitlines(keepends=True)
    saved.write("app/backup.py", "".join(lines))
    saved.write(INVOICES, "".join(lines[:39] + lines[95:]))
    assert verdict(saved)[1] == ("changed", INVOICES, [40, 95])
    saved.write("app/split.py", "".join(["import os\n", *lines[39:95]]))
    assert verdict(saved)[1] == ("moved", "app/split.py", [2, 57])


def test_a_file_renamed_and_edited_is_changed_at_its_new_place(saved):
    saved.edit(INVOICES, "invoices_50 = 50", "edited = 1")
    saved.git("mv", INVOICES, "app/bills.py")
    assert verdict(saved)[1] == ("changed", "app/bills.py", [40, 95])


def test_anchors_follow_a_text_edited_by_hand(task):
    task.note("fact", "See app/db.py:10-20")
    task.edit(
        ".onward/tasks/migrate/task.md", "See app/db.py:10-20", "See app/db.py:10-100, README.md"
    )
    assert task.json("resume")["entries"][0]["anchors"] == []
    task.onward("checkpoint")
    anchors = task.json("resume")["entries"][0]["anchors"]
    assert [(a["path"], a["lines"]) for a in anchors] == [
        ("app/db.py", [10, 100]),
        ("README.md", None),
    ]


def test_a_later_version_in_the_stash_and_the_branch_are_named(task):
    task.edit("app/db.py", "db_1 = 1", "first")
    task.onward("checkpoint")
    task.edit("app/db.py", "first", "second")
    task.git("stash")
    task.git("switch", "-c", "other")
    brief = task.onward("resume")
    assert "git stash show -p 'stash@{0}'" in brief
    assert "The work was on main: switch back first." in brief


def test_the_next_agent_is_not_told_that_it_was_given_a_permission(task):
    task.note("permission", "Delete old branches")
    assert "given earlier" in task.onward("continue", "--in", "claude", "--dry-run")
