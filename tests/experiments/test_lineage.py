"""What a run was made from and what it made: its code, its parents, its outputs, its trials."""

import pytest

from tests.actions.test_experiment_run import run


def rows(task):
    return task.json("experiment", "list")["experiments"]


def test_an_ensemble_says_what_it_was_built_on_and_what_has_been_overwritten(task):
    def train(name, *flags):
        script = f"echo {name} > oof.npy; mkdir -p ckpt; echo same > ckpt/w"
        task.onward("experiment", "run", name, *flags, "--", "sh", "-c", script)

    train("A", "--output", "oof.npy", "--output", "ckpt")
    assert "- Output: oof.npy, unchanged" in task.onward("experiment", "show", "1")
    train("B", "--output", "./oof.npy", "--output", "ckpt/")
    shown = task.onward("experiment", "show", "1")
    assert "- Output: oof.npy, overwritten by #2\n- Output: ckpt, unchanged" in shown
    added = task.onward("experiment", "add", "Blend", "--parent", "1", "--parent", "2")
    assert "oof.npy no longer holds what its parent #1 wrote" in added
    assert "- Built on #1 A (oof.npy, overwritten by #2;" in task.onward("experiment", "show", "3")
    assert rows(task)[2]["parents"] == [1, 2]
    task.write("oof.npy", "by hand")
    assert "oof.npy, overwritten since" in task.onward("experiment", "show", "2")
    assert "no experiment 9" in task.error("experiment", "run", "C", "--parent", "9", "--", "true")

    before, csv = rows(task), task.onward("experiment", "list", "--csv")
    task.onward("experiment", "import", stdin=csv)
    assert rows(task) == before


@pytest.mark.parametrize("trials", [1, 2, 3])
@pytest.mark.parametrize("end", ["exit(1)", "exit(0)", "os.killpg(0, 9)"])
def test_a_sweep_s_end_costs_no_finished_trial(task, trials, end):
    script = f"""import os; from onward import api
for depth in range({trials}):
    api.log_experiment(f"depth {{depth}}", {{"auc": 0.9 - depth / 10}}, {{"depth": depth}})
{end}"""
    task.write("train.py", script)
    argv = ["setsid", "-w", task.program, "experiment", "run", "Try", "--", "python", "train.py"]
    task.run(*argv, status=None)
    expected = [(f"depth {depth}", None) for depth in range(trials)]
    if end != "exit(0)":
        expected.append(("Try", "crash: exit status 1" if end == "exit(1)" else "running"))
    if trials == 1 and end != "exit(1)":  # which nothing tells from a single run
        expected = [("Try", None)]
    assert [(row["change"], row["verdict"]) for row in rows(task)] == expected
    assert [row["n"] for row in rows(task)] == list(range(1, len(expected) + 1))
    if "kill" in end:
        assert [job["state"] for job in task.json("resume")["jobs"]] == ["died"]


def test_a_trial_that_crashes_within_a_sweep_is_never_the_best(task):
    script = """from onward import api
for depth in range(3):
    try:
        with api.run(f"depth {depth}", {"depth": depth}) as trial:
            trial.log({"auc": 0.9 - depth / 10})
            1 / depth
    except ZeroDivisionError:
        pass"""
    run(task, script)
    assert [row["status"] for row in rows(task)] == ["invalid", None, None]


def test_code_outlives_reset_and_gc_and_git_sees_nothing_of_that(task, home):
    refs = task.git("for-each-ref", "--format=%(refname)")
    for layers in (2, 3):
        task.write(f"net{layers}/model.py", f"layers = {layers}\n")
        task.commit("Try")
        task.onward("experiment", "add", f"{layers} layers")
    task.git("reset", "--hard", "HEAD~2")
    task.git("reflog", "expire", "--expire-unreachable=now", "--all")
    task.git("gc", "--prune=now")
    task.git("clean", "-fdx")
    assert task.git("for-each-ref", "--format=%(refname)") == refs
    assert task.git("fsck", "--unreachable") == ""
    task.onward("restore", "2", "--to", home / "then")
    assert (home / "then/net2/model.py").read_text() == "layers = 2\n"
    assert task.json("experiment", "diff", "1", "2")["files"] == ["net3/model.py"]
    task.onward("restore", "1")
    assert task.read("net2/model.py") == "layers = 2\n"
