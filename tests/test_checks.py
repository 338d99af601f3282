"""check and verify."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.project import ONWARD, Project, pytest_like
from tests.transcripts import Claude

TASK_FILE = ".onward/tasks/migrate/task.md"


def record(project, passed, failed=0, *flags, script="test.sh"):
    project.write(script, pytest_like(passed, failed))
    project.call("check", *flags, "--", "sh", script, status=int(bool(failed)))


def spawn(project, script):
    argv = [ONWARD, "check", "--", sys.executable, "-u", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        argv, cwd=project.root, env=project.environment, start_new_session=True, **pipes
    )


def test_output_and_exit_status_pass_through(task):
    done = task.call("check", "--", "sh", "-c", "cat; echo err >&2; exit 7", stdin="in\n", status=7)
    assert done.stdout == "in\n"
    assert done.stderr.startswith("err\nonward: recorded in migrate")
    (check,) = task.json("resume")["checks"]
    assert (check["exit_code"], check["passed"], check["failed"]) == (7, None, None)


def test_output_streams_while_the_command_runs(task):
    with spawn(task, "print('first'); input()") as process:
        assert process.stdout.readline() == b"first\n"
        process.communicate(b"\n")
    assert process.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_signals_reach_the_command_and_end_onward_alike(task, number):
    script = "import signal; signal.signal(2, signal.SIG_DFL); print('ready'); signal.pause()"
    with spawn(task, script) as process:
        process.stdout.readline()
        process.send_signal(number)
        process.communicate()
    assert process.returncode == -number
    assert task.json("resume")["checks"][0]["exit_code"] == -number


def test_a_background_child_does_not_hold_check_up(task):
    with spawn(task, "import subprocess; subprocess.Popen(['sleep', '600'])") as process:
        try:
            assert process.wait(60) == 0
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_a_command_that_cannot_start(task):
    assert "sh -c" in task.error("check", "--", "pytest -q", status=127)
    assert "give the command" in task.error("check", status=2)
    assert task.json("resume")["checks"] == []


def test_with_no_task_the_command_still_runs(repo):
    done = repo.call("check", "--", "echo", "ran")
    assert done.stdout == "ran\n"
    assert "not recorded: there is no open task" in done.stderr


@pytest.mark.parametrize(
    ("argv", "failing"),
    [
        (["pytest", "-q", "-p", "no:cacheprovider"], "test_real.py::Test::test_bad"),
        (["pytest", "--color=yes"], "test_real.py::Test::test_bad"),
        (["unittest"], "test_real.Test.test_bad"),
    ],
)
def test_real_python_runners(task, argv, failing):
    task.write(
        "test_real.py",
        "import unittest\nclass Test(unittest.TestCase):\n"
        "    def test_good(self): print('5 passed in 1s')\n"
        "    def test_bad(self): self.fail()\n"
        "    def test_later(self): self.skipTest('later')\n",
    )
    task.call("check", "--", sys.executable, "-m", *argv, status=1)
    (check,) = task.json("resume")["checks"]
    expected = {"passed": 1, "failed": 1, "skipped": 1, "failing": [failing], "state": "current"}
    assert check.items() >= expected.items()
    assert check["seconds"] > 0


def test_a_line_on_stdout_does_not_split_a_summary_on_stderr(task):
    lines = ["'Ran 2 tests in 0.1s' >&2", "'5 passed in 1s'", "OK >&2"]
    task.onward("check", "--", "sh", "-c", "; sleep 0.1; ".join(f"echo {line}" for line in lines))
    assert task.json("resume")["checks"][0]["passed"] == 2


def test_what_a_run_writes_does_not_outdate_it_but_code_edited_meanwhile_does(task):
    task.onward("check", "--", "sh", "-c", "date > report.xml")
    assert task.json("resume")["checks"][0]["state"] == "current"
    task.onward("check", "--", "sh", "-c", "echo edit >> app/db.py")
    assert task.json("resume")["checks"][0]["state"] == "outdated"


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
    assert [result["command"] for result in task.json("verify")["verified"]] == ["sh all.sh"]


def test_a_regression_stays_worse_until_a_check_accepts_it(task):
    record(task, 3, 2)
    task.write("test.sh", pytest_like(4, 1, name="test_that_passed"))
    for _ in range(2):
        assert "Now failing: tests/test_invoices.py::test_that" in task.onward("verify", status=1)
    task.call("check", "--", "sh", "test.sh", status=1)
    assert "as expected" in task.onward("verify")


def test_the_five_lines_hide_no_failing_check(task):
    record(task, 5, 3)
    task.call("check", "--keep", "--", "false", status=1)
    assert "3 failed (test_invoices.py). Current. Also failing: 1" in task.onward("resume")


def test_a_closed_pipe_reaches_the_command(task):
    assert task.run("sh", "-c", "onward check -- yes | head -1").stdout == "y\n"
