from tests.vault.test_notes_backup import every_byte


def test_purge_removes_everything_for_good(task):
    task.write("new.py", "uncommitted\n")
    task.onward("checkpoint", "--now", "Invoices")
    task.onward("purge", "--yes")
    assert not list((task.root / ".git").glob("onward*"))
    assert (task.call("tasks").stderr, every_byte(task)) == ("", b"")
    assert task.read("new.py") == "uncommitted\n"


def test_without_a_terminal_it_needs_a_yes(task):
    assert "add --yes" in task.error("purge")
    assert task.json("tasks")["tasks"]
