import json

import pytest

TASK_FILE = ".onward/tasks/migrate/task.md"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["note", "idea", "x"], 2, "not a kind of entry"),
        (["note", "fact", "  "], 2, "the text is empty"),
        (["note", "fact", "<private>x</private>"], 2, "private part"),
        (["note", "fact", "x", "--source", "tool"], 2, "needs --evidence"),
        (["note", "fact", "x", "--source", "rumour"], 2, "not a source"),
        (["note", "fact", "x", "--due", "01/02/2027"], 2, "cannot read the date"),
        (["note", "fact", "x", "--at", "nowhere.py"], 1, "no such file"),
        (["note", "fact", "x", "--at", "/etc/passwd"], 1, "no such file"),
        (["note", "fact", "x", "--at", "app/db.py:500-600"], 1, "no such lines"),
        (["note", "fact", "x", "--at", "app/db.py:9-3"], 1, "no such lines"),
        (["note", "fact", "x" * 20_001], 1, "over the limit of 20,000"),
        (["note", "event", "x", "--project"], 2, "leave out --project"),
        (["note", "fact", "x", "--task", "other"], 1, "the open ones are migrate"),
        (["checkpoint", *["--next=a", "--next=b", "--next=c", "--next=d"]], 2, "at most 3"),
        (["checkpoint", "--input", "absent.json"], 1, "No such file"),
        (["resolve", "zzzzzzzz"], 1, "`onward show` lists the ids"),
        (["start", "x", "--name", "../out"], 2, "cannot name a task"),
        (["start", "x", "--dir", ".."], 1, "not a folder in"),
        (["resume", "--budget", "10"], 2, "400 bytes or more"),
        (["resume", "-C", "absent"], 1, "not a folder"),
        (["frobnicate"], 2, "is not a command"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_input_is_refused_in_one_line_and_changes_nothing(task, arguments, status, message):
    before = task.stored()
    assert message in task.error(*arguments, status=status)
    assert task.stored() == before


def test_every_write_names_its_task(task):
    id = task.note("step", "x")
    for arguments in (["note", "fact", "y"], ["resolve", id], ["checkpoint"], ["finish"]):
        assert "migrate" in task.onward(*arguments)


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "cp932"])
def test_text_survives_any_stream_encoding(task, encoding):
    text, env = "用户 → é", {"PYTHONIOENCODING": encoding, "LANG": "C", "PYTHONUTF8": "0"}
    update = json.dumps({"now": text}, ensure_ascii=False)
    task.onward("checkpoint", "--input", "-", stdin=update, env=env)
    task.write(f"{text}.py", "x = 1\n")
    task.git("commit", "--allow-empty", "-m", text)
    brief = task.onward("resume", env=env)
    assert text in task.read(TASK_FILE)
    assert brief.count(text) == 3  # the subtask, the file and the commit


@pytest.mark.parametrize(
    ("command", "status"), [("checkpoint --input", 2), ("experiment import", 1)]
)
def test_oversized_input_is_refused(task, command, status):
    with open(task.root / "large", "wb") as file:
        file.truncate(33 * 2**20)
    assert "over the limit" in task.error(*command.split(), "large", status=status)
