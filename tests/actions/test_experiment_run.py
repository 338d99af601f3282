import os
import signal
import subprocess
import sys
import time

import pytest

from tests.project import ONWARD


def run(task, script, *flags, **options):
    task.write("train.py", script)
    return task.call(
        "experiment", "run", "Try", *flags, "--", sys.executable, "train.py", **options
    )


def shown(task, n=1):
    return task.json("experiment", "show", n)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_output_status_and_the_last_score_pass_through(task):
    script = "print('auc=0.5 val_auc=0.9'); print({'AUC': 0.75}); print('password=hunter2x9')"
    done = run(task, script, "--score", "auc", "--score", "f1", "--param", "lr=0.1")
    assert done.stdout.startswith("auc=0.5")
    assert "has no f1=VALUE" in done.stderr
    row = shown(task)
    assert (row["metrics"], row["verdict"], row["run"]["state"]) == ({"auc": 0.75}, None, "ended")
    assert os.stat(row["run"]["log"]).st_mode & 0o077 == 0
    assert "hunter" not in task.onward("experiment", "show", "1")
    failed = run(task, "exit('Out of memory')", "--param", "lr=0.1", status=1).stderr
    assert failed.index("already tried") < failed.index("Out of memory")
    assert "FAILED moments ago. Its log's last line" in task.onward("resume")


def test_the_task_and_the_code_are_those_of_the_launch(task, home):
    script = """if True:
        import pathlib, subprocess
        from onward import api
        pathlib.Path("train.py").write_text("edited meanwhile")
        subprocess.run(["onward", "start", "Another"])
        api.log_experiment("Its own name", folds={"auc": [0.5, 0.7]})
        api.log_experiment("A second model", {"auc": 0.4})
    """
    run(task, script)
    rows = task.json("experiment", "list", "--task", "migrate")["experiments"]
    assert [(r["change"], r["metrics"]["auc"]) for r in rows] == [
        ("Try: Its own name", 0.6),
        ("A second model", 0.4),
    ]
    task.onward("restore", "2", "--task", "migrate", "--to", home / "then")
    assert (home / "then/train.py").read_text() == script
    assert (home / "then/app/db.py").exists()
    assert task.read("train.py") == "edited meanwhile"


def test_a_detached_run_records_its_end_even_after_git_clean(task, home):
    wait = f"while not os.path.exists({str(home / 'go')!r}): time.sleep(0.02)"
    script = f"import os, time\nprint('epoch 1')\n{wait}\nprint('auc: 0.8')"
    run(task, script, "--detach", "--score", "auc")
    until(lambda: shown(task)["run"]["last_line"])
    assert "1 job running" in task.onward("status")
    assert "still running" in task.error("experiment", "remove", "1")
    task.git("clean", "-fdx")
    assert shown(task)["run"]["state"] == "cannot tell"
    (home / "go").touch()
    until(lambda: shown(task)["metrics"] == {"auc": 0.8})
    task.onward("experiment", "remove", "1")
    assert task.json("experiment", "list")["experiments"] == []


@pytest.mark.parametrize(
    ("number", "state"), [(signal.SIGKILL, "died"), (signal.SIGTERM, "failed")]
)
def test_a_run_that_is_killed_is_not_running(task, number, state):
    command = [ONWARD, "experiment", "run", "Try", "--", "sh", "-c", "echo begun; exec sleep 60"]
    options = {"cwd": task.root, "env": task.environment, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        process.stdout.readline()
        assert shown(task)["run"]["state"] == "running"
        os.killpg(process.pid, number)
    assert process.returncode == -number
    until(lambda: shown(task)["run"]["state"] == state)


def test_a_script_s_own_run(task):
    script = """if True:
        from onward import api
        with api.run("Wide", {"width": 9}) as run:
            run.log({"auc": 0.7})
        with api.run("Wider"):
            raise MemoryError
    """
    task.run(sys.executable, "-c", script, status=1)
    assert [shown(task, n)["verdict"] for n in (1, 2)] == [None, "crash: MemoryError"]
    assert shown(task)["metrics"] == {"auc": 0.7}


def test_a_large_notebook_keeps_its_code(task):
    cell = '{"cells": [{"source": ["DEPTH = %d"], "outputs": ["%s"]}]}'
    task.write("model.ipynb", cell % (3, "x" * 3_000_000))
    task.onward("experiment", "add", "Shallow")
    task.write("model.ipynb", cell % (12, ""))
    task.onward("restore", "1")
    assert "DEPTH = 3" in task.read("model.ipynb")


def test_a_discard_is_warned_of_and_outlives_the_task(task):
    task.onward("experiment", "add", "Target encoding", "--verdict", "discard: it leaks")
    assert "it leaks" in task.onward("experiment", "add", "target encodings", "--param", "k=5")
    task.onward("finish")
    assert "it leaks" in task.onward("start", "Try target encoding on the new data")


@pytest.mark.parametrize(("status", "state"), [(0, "ended"), (3, "FAILED")])
def test_a_run_that_ends_on_a_full_disk_did_not_die(task, status, state):
    script = f"""
import os, resource
resource.prlimit(os.getppid(), resource.RLIMIT_FSIZE, (30, 30))  # no larger file can be written
print("cv=0.8")
raise SystemExit({status})
"""
    task.write("train.py", script)
    command = ["experiment", "run", "Try", "--score", "cv", "--", sys.executable, "train.py"]
    said = task.run(ONWARD, *command, status=status).stderr
    assert "was not saved" in said and "--metric cv=0.8" in said
    assert f"Experiment #1 Try: {state}" in task.onward("resume")


def test_a_run_without_a_score_says_how_to_take_one(task):
    def said(*options):
        return task.call("experiment", "run", "Try", *options, "--", "echo", "auc: 0.8").stderr

    assert "`--score NAME`" in said()
    assert "`--score NAME`" not in said("--score", "auc")
