import shutil

import pytest

from tests.actions.test_check import record
from tests.project import Project, pytest_like
from tests.transcripts import Claude

TASK_FILE = ".onward/tasks/migrate/task.md"


def test_recorded_failures_are_as_expected(task):
    record(task, 97, 21)
    first, blank, *five = task.onward("verify").splitlines()
    assert (first, blank) == ("`sh test.sh`: 97 passed, 21 failed, as expected", "")
    assert five == task.onward("resume", "--short").splitlines()
    assert "97 passed, 21 failed (test_invoices.py). Current." in five[3]


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        (pytest_like(118), "better"),
        (pytest_like(96, 22), "worse"),
        (pytest_like(50, 21), "worse"),
        (pytest_like(97, 21, name="test_other"), "worse"),
        ("echo ImportError; exit 1", "worse"),
    ],
    ids=["fixed", "more fail", "tests vanish", "others fail", "crash"],
)
def test_verify_compares(task, script, verdict):
    record(task, 97, 21)
    task.write("test.sh", script)
    report = task.json("verify", status=int(verdict == "worse"))
    assert [result["verdict"] for result in report["verified"]] == [verdict]
    assert report["checks"][0]["state"] == "current"


def test_only_the_broadest_tests_are_run_again_and_never_a_training_run(task):
    record(task, 118, script="all.sh")
    record(task, 3, script="few.sh")
    task.onward("check", "--", "sh", "-c", "echo 'epoch 1: 2 errors' | tee -a runs.log")
    assert [r["command"] for r in task.json("verify")["verified"]] == ["sh all.sh"]
    assert task.read("runs.log").count("epoch") == 1


def test_kept_checks_take_precedence_until_retired(task):
    record(task, 118)
    task.onward("check", "--keep", "--", "test", "-f", "db.py", cwd="app")
    report = task.json("verify")
    assert [(r["command"], r["verdict"]) for r in report["verified"]] == [
        ("test -f db.py", "as expected")
    ]
    task.onward("resolve", report["checks"][1]["id"])
    assert [r["command"] for r in task.json("verify")["verified"]] == ["sh test.sh"]


def test_verify_fails_when_nothing_can_run(task):
    assert "onward check --keep" in task.error("verify")


def test_an_edited_command_is_shown_and_not_run(task):
    task.onward("check", "--keep", "--", "touch", "harmless")
    task.edit(TASK_FILE, "harmless", "planted")
    assert "`touch planted`: not run" in task.onward("verify", status=1)
    assert not (task.root / "planted").exists()


@pytest.mark.parametrize("difference", ["user", "folder"])
def test_a_check_from_another_user_or_folder_is_not_run(task, home, difference):
    task.onward("check", "--keep", "--", "touch", "ran")
    (task.root / "ran").unlink()
    if difference == "user":
        other = Project(task.root, home / "stranger")
    else:
        other = Project(shutil.copytree(task.root, home / "copy"), home)
    assert "nothing proves that you ran it here" in other.onward("verify", status=1)
    assert not (other.root / "ran").exists()


def test_a_command_that_redaction_changed_is_not_run(task):
    task.onward("check", "--keep", "--", "sh", "-c", "touch ran", "--password", "hunter2hunter2")
    (task.root / "ran").unlink()
    assert "a secret was redacted" in task.onward("verify", status=1)
    assert not (task.root / "ran").exists()
    assert not any(b"hunter2" in content for content in task.stored().values())


def test_a_run_seen_in_a_transcript_is_only_printed(task):
    Claude(task).user("Test it").run(
        "git rm -q old.py && pytest -q 2>&1 | tail -5", "3 passed in 1s"
    )
    assert "To run it: `onward check -- pytest -q`" in task.onward("verify", status=1)


def test_a_later_run_in_a_transcript_updates_a_kept_check(task):
    record(task, 97, 21, "--keep")
    Claude(task).user("Go on").run("sh test.sh", "11 failed, 107 passed in 1.0s", code=1)
    task.onward("checkpoint")
    (check,) = task.json("resume")["checks"]
    assert (check["passed"], check["keep"], check["seen_in"]) == (107, True, "claude-code")
    assert "worse than the recorded 107 passed" in task.onward("verify", status=1)


def test_a_suite_that_once_failed_to_import_is_still_the_broadest(task):
    record(task, 5, script="all.sh")
    record(task, 2, script="few.sh")
    record(task, 0, 1, script="all.sh")
    assert [result["command"] for result in task.json("verify", status=1)["verified"]] == [
        "sh all.sh"
    ]


def test_a_regression_stays_worse_until_a_check_accepts_it(task):
    record(task, 3, 2)
    task.write("test.sh", pytest_like(4, 1, name="test_that_passed"))
    for _ in range(2):
        assert "Now failing: tests/test_invoices.py::test_that" in task.onward("verify", status=1)
    assert "WORSE" in task.call("check", "--", "sh", "test.sh", status=1).stderr
    assert "WORSE" in task.onward("status")
    task.call("check", "--accept", "--", "sh", "test.sh", status=1)
    assert "as expected" in task.onward("verify")
