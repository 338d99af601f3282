"""The log that all projects' hooks share."""

from onward.store import hook_log

LOG = "../.local/share/onward/hooks.log"


def messages(root):
    return [line.partition(" ")[2] for line in hook_log.logged_lines(str(root))]


def test_each_project_sees_changes_and_deletes_only_its_own_lines(home):
    roots = [str(home / name) for name in ("a", "a b", 'a" \u00e9\n')]
    for number, root in enumerate(roots):
        hook_log.log(root, f"Failure {number} with a secret")
    hook_log.rewrite_log(roots[0], lambda message: message.replace("a secret", "nothing"))
    hook_log.delete(roots[1])
    assert [messages(root) for root in roots] == [
        ["Failure 0 with nothing"],
        [],
        ["Failure 2 with a secret"],
    ]


def test_the_older_part_of_a_full_log_is_reached_too(folder, monkeypatch):
    monkeypatch.setattr(hook_log, "MAX_LOG_BYTES", 50)
    hook_log.log(str(folder.root), "First failure")
    hook_log.log(str(folder.root), "Second failure")
    assert "First failure" in folder.read(f"{LOG}.old")
    assert messages(folder.root) == ["First failure", "Second failure"]
    hook_log.delete(str(folder.root))
    assert (folder.read(LOG), folder.read(f"{LOG}.old")) == ("", "")


def test_a_log_in_the_work_tree_is_moved_out(task):
    task.write(".onward/local/hooks.log.old", "2020-01-01T00:00:00Z Older\n")
    task.write(".onward/local/hooks.log", "2020-01-02T00:00:00Z Newer\n")
    task.onward("resume")
    assert [name for name in task.stored() if "hooks.log" in name] == []
    assert messages(task.root) == ["Older", "Newer"]


def test_a_link_in_place_of_that_log_is_not_followed(task):
    task.write("../private.txt", "2020-01-01T00:00:00Z Private\n")
    (task.root / ".onward/local").mkdir(exist_ok=True)
    (task.root / ".onward/local/hooks.log").symlink_to(task.home / "private.txt")
    assert messages(task.root) == []


def test_doctor_shows_this_projects_failures_and_purge_removes_them(task):
    hook_log.log(str(task.root), "Failed here")
    hook_log.log(str(task.home / "other"), "Failed elsewhere")
    shown = task.onward("doctor", status=None)
    assert "Failed here" in shown
    assert "Failed elsewhere" not in shown
    task.onward("purge", "--yes")
    assert [line.rpartition('" ')[2] for line in task.read(LOG).splitlines()] == [
        "Failed elsewhere"
    ]
