import os
import signal
import subprocess
import sys

import pytest

from tests.project import ONWARD, pytest_like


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
    # Under nohup or in a background job, the command would inherit the signal as ignored.
    script = f"import signal as s; s.signal({number.value}, s.SIG_DFL); print('ready'); s.pause()"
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


def test_the_five_lines_hide_no_failing_check(task):
    record(task, 5, 3)
    task.call("check", "--keep", "--", "false", status=1)
    assert "3 failed (test_invoices.py). Current. Also failing: 1" in task.onward("resume")


def test_a_closed_pipe_reaches_the_command(task):
    assert task.run("sh", "-c", "onward check -- yes | head -1").stdout == "y\n"
