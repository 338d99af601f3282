"""The two examples of the manual's page on jobs, played by an agent that is then killed."""

import json
import os
import re
import shutil
import time
from contextlib import contextmanager

import pytest

from tests.actions.test_experiment_run import until
from tests.conftest import OUTER
from tests.project import CHECKOUT, blocks
from tests.schedulers import recorded, slurm_cluster
from tests.schedulers.conftest import REAL
from tests.transcripts import Claude

PAGE = "docs/jobs.md"
FIXTURES = CHECKOUT / "tests/fixtures/schedulers"
SLURM_CLIENTS = ("sbatch", "scancel", "squeue", "sacct", "scontrol")
STATES = "COMPLETED COMPLETED FAILED RUNNING CANCELLED".split()


def play(project, request, script, after=lambda line: None):
    """Have an agent run each line, and leave it in the middle of a further command."""
    agent = Claude(project).user(request)
    for line in script.splitlines():
        done = project.run("bash", "-ec", line, env=agent.variables)
        agent.run(line, done.stdout + done.stderr)
        after(line)
    agent.begin("sleep 600")


def assert_shown(shown, printed):
    lines = iter(printed.splitlines())
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert line == "…" or any(re.fullmatch(pattern, each) for each in lines), (
            line + "\n" + printed
        )


@contextmanager
def real_slurm(project, folder):
    """Yield what waits for the jobs. With ONWARD_RECORD set, the fixture is made anew."""
    (answers := folder / "slurm.json").write_text("{}")
    programs = [shutil.which(name) for name in SLURM_CLIENTS]
    recorded.install(project, programs, recorded.__file__, "record", answers)

    def states():
        listed = project.run(shutil.which("sacct"), "-nPX", "-o", "State").stdout
        return re.findall(r"(?m)^\w+", listed)

    with slurm_cluster.running(folder) as variables:
        project.environment |= variables
        yield lambda: until(
            lambda: states() == STATES and "step" in project.read("logs/grpo-4.out")
        )
    if OUTER.get("ONWARD_RECORD"):
        shutil.copy(answers, FIXTURES)
        logs = {path.name: path.read_text() for path in sorted(project.root.glob("logs/*"))}
        text = json.dumps(logs, indent=1).replace(os.uname().nodename, "node1")
        (FIXTURES / "slurm-logs.json").write_text(text + "\n")


@contextmanager
def recorded_slurm(project, folder):
    recorded.install(project, SLURM_CLIENTS, recorded.__file__, "replay", FIXTURES / "slurm.json")

    def write_logs():
        for name, text in json.loads((FIXTURES / "slurm-logs.json").read_text()).items():
            project.write(f"logs/{name}", text)

    yield write_logs


@pytest.mark.parametrize("kind", ["recorded", REAL])
def test_a_sweep_on_slurm(repo, tmp_path, kind):
    first, second, *_ = blocks(PAGE, "sh")
    repo.write("train.sbatch", *blocks(PAGE, "sbatch"))
    repo.write("train.py", *blocks(PAGE, "python"))
    with (real_slurm if kind == "real" else recorded_slurm)(repo, tmp_path) as let_time_pass:
        play(repo, "Sweep the learning rate on the cluster", first)
        unasked = [job["state"] for job in repo.json("resume")["jobs"]]
        assert unasked == ["queued"] * 4 + ["cancelled"]
        let_time_pass()
        assert_shown(blocks(PAGE, "text")[0], repo.run("bash", "-ec", second).stdout)
        twin = [
            "experiment",
            "run",
            "Once more",
            "--",
            "sbatch",
            "train.sbatch",
            "3e-6",
            "1",
            "600",
        ]
        assert "slurm:4" in repo.error(*twin)
    assert len(repo.json("experiment", "list")["experiments"]) == 5


def test_three_competitions_on_kaggle(repo, board):
    first, second = blocks(PAGE, "sh")[2:]
    for name in ("agent.tar.gz", "v7.csv", "pipeline-a.csv", "kernel/golf.py"):
        repo.write(name, name)
    kernel = {
        "id": "me/networks",
        "title": "networks",
        "code_file": "golf.py",
        "language": "python",
    }
    repo.write("kernel/kernel-metadata.json", json.dumps(kernel | {"kernel_type": "script"}))

    def rate(line):
        if "agent.tar.gz" in line:
            board.score("agent.tar.gz", "852")

    play(repo, "Work on my three competitions", first, rate)

    # A day passes.
    def day_before(date):
        then = time.mktime(time.strptime(date[0], "%Y-%m-%d")) - 86_400 / 2
        return time.strftime("%Y-%m-%d", time.localtime(then))

    ledger = repo.root / ".onward/tasks/ptcg/experiments.md"
    for path in (ledger, board.path):
        path.write_text(re.sub(r"\d{4}-\d\d-\d\d", day_before, path.read_text()))
    for file, score in {
        "agent.tar.gz": "869",
        "v7.csv": "13.82",
        "pipeline-a.csv": "19545.46",
    }.items():
        board.score(file, score)
    assert_shown(blocks(PAGE, "text")[1], repo.run("bash", "-ec", second).stdout)

    successor = Claude(repo).user("Go on with ptcg")
    repo.onward("resume", "ptcg", agent=successor)
    again = ["experiment", "submit", "1", "--file", "v7.csv"]
    assert "Do not re-submit" in repo.error(*again, agent=successor)
    assert len(board.load()) == 3
