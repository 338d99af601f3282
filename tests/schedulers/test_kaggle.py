"""`experiment submit` and `pull`, with the stand-in for Kaggle's client and with the real one."""

import pytest

from tests.transcripts import Claude


@pytest.fixture(autouse=True)
def competition(task, board):
    page = "https://www.kaggle.com/competitions/prices/overview"
    task.onward("experiment", "objective", "lb", "--lower", "--quota", "5", "--competition", page)
    task.onward("experiment", "add", "Ridge", "--metric", "oof=54.6")


def submit(task, file, *flags, **options):
    task.write(file, file)
    return task.call("experiment", "submit", "1", "--file", file, *flags, **options)


def rows(task):
    return task.json("experiment", "list")["experiments"]


def test_each_submission_keeps_its_facts_and_all_count(task, board):
    submit(task, "bad.csv")
    board.change("bad.csv", status="ERROR")
    task.onward("experiment", "pull")
    submit(task, "plain.csv")
    assert "--again" in submit(task, "plain.csv", status=1).stderr
    said = submit(task, "clipped.csv", "--message", "clipped; at 0").stdout
    assert "That makes 3 of 5 today (UTC). Kaggle allows 2 more." in said
    assert [job["state"] for job in task.json("jobs")["jobs"]] == ["queued"] * 2
    board.add("prices", "theirs.csv", "By a teammate")
    for file, score in {"plain.csv": "55.9", "clipped.csv": "53.0", "theirs.csv": "60"}.items():
        board.score(file, score)
    task.onward("experiment", "pull")
    assert "0 added, 0 updated" in task.onward("experiment", "pull")
    found = [
        (r["submission"]["ref"], r["submission"]["file"], r["metrics"]["lb"]) for r in rows(task)
    ]
    assert found == [
        ("5000002", "plain.csv", 55.9),
        ("5000001", "bad.csv", None),
        ("5000003", "clipped.csv", 53),
        ("5000004", "theirs.csv", 60),
    ]
    brief = task.onward("resume")
    assert "#3 Ridge [clipped.csv, clipped; at 0] (oof 54.6, lb 53.0)" in brief
    assert "Submitted today (UTC): 4 of 5" in brief


def test_a_submission_in_a_transcript_counts_once_before_and_after_it_is_pulled(task, board):
    task.write("a.csv", "1\n")
    command = "kaggle competitions submit prices -f a.csv -m first"
    agent = Claude(task).user("Submit it")
    task.onward("resume", agent=agent)
    agent.run(command, task.run("sh", "-c", command).stdout)
    for _ in range(2):
        for text in (task.onward("resume"), task.onward("experiment", "list")):
            assert "Submitted today (UTC): 1 of 5" in text
        task.onward("experiment", "pull")


def test_a_rating_that_falls_back_is_followed(task, board):
    submit(task, "agent.py")
    for rating in ("600", "650", "600"):
        board.score("agent.py", rating)
        task.onward("experiment", "pull")
    assert rows(task)[0]["history"]["lb"] == ["600", "650", "600"]
    assert "600, down 50" in task.onward("resume")


def test_a_refusal_changes_nothing_and_spares_the_other_competitions(task, board):
    submit(task, "a.csv")
    board.score("a.csv", "55")
    task.onward("start", "Late", "--name", "late")
    task.onward("experiment", "add", "Too late")
    assert "--competition" in submit(task, "b.csv", status=1).stderr
    task.onward("experiment", "objective", "--competition", "closed")
    assert "400" in submit(task, "b.csv", status=1).stderr
    assert rows(task)[0]["submission"] is None
    pulled = task.call("experiment", "pull", status=1)
    assert "lb 55" in pulled.stdout
    assert "closed" in pulled.stderr
    task.edit(".onward/tasks/late/experiments.md", "closed", "--staging")
    assert "not a competition's name" in submit(task, "b.csv", status=1).stderr


def test_the_quota_is_the_competition_s_whichever_task_submits(task, board):
    submit(task, "a.csv")
    task.onward("start", "Nets", "--name", "nets")
    task.onward("experiment", "objective", "--quota", "5", "--competition", "prices")
    task.onward("experiment", "add", "Net")
    Claude(task).user("Submit").run("kaggle competitions submit -c titanic -f t.csv")
    assert "--again" in submit(task, "a.csv", status=1).stderr
    assert "2 of 5" in submit(task, "b.csv").stdout
