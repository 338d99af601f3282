import subprocess

import pytest

from onward.base import processes
from tests.transcripts import Claude, Codex


def job(task):
    (found,) = task.json("resume")["jobs"]
    return found["state"], found["last_line"]


def test_a_noted_job_is_followed_to_its_end(task):
    with subprocess.Popen(["sleep", "60"]) as process:
        task.note("waiting", "Training: tail train.log", "--pid", process.pid, "--log", "train.log")
        task.write("train.log", "epoch 1\n 10%\r 20% token=Zq7vLm42Xp9Tn5Kb1w\n")
        assert job(task) == ("running", "20% token=[redacted]")
        assert task.json("resume")["drift"] == []
        process.kill()
    assert job(task)[0] == "ended"


def test_another_process_or_place_cannot_be_told():
    pid, began, place = processes.identify(1).split()
    assert processes.state(f"{pid} {began} {place}") == "running"
    assert processes.state(f"{pid} 1{began} {place}") == "cannot tell"
    assert processes.state(f"{pid} {began} elsewhere") == "cannot tell"


def test_a_log_is_read_only_inside_the_project_and_never_a_secret(task, home):
    for path in ("../outside.log", ".env", ".git/config"):
        assert "inside the project" in task.error("note", "waiting", "x", "--log", path, status=2)
    task.note("waiting", "Training", "--log", "train.log")
    (home / "outside.log").write_text("private\n")
    (task.root / "train.log").symlink_to(home / "outside.log")
    assert job(task) == ("cannot tell", None)


def test_what_a_transcript_started_or_submitted_is_not_forgotten(repo):
    agent = Codex(repo).user("Improve the score").run("nohup python deep.py >a.log 2>&1 &")
    agent.run("python a.py & python b.py & wait").run("kaggle c submit -f bad.csv", code=1)
    agent.run("kaggle competitions submit -f good.csv").run("ls 2>&1 && true")
    jobs = repo.onward("resume").partition("## Jobs\n")[2].partition("##")[0].splitlines()
    assert [line.split("`")[1] for line in jobs] == [
        "nohup python deep.py >a.log 2>&1 &",
        "kaggle competitions submit -f good.csv",
    ]


def test_a_background_command_counts_until_the_host_tells_of_its_end(repo):
    agent = Claude(repo).user("Improve the score")
    agent.tool("Bash", {"command": "python wide.py", "run_in_background": True}, "Running.")
    assert "Started `python wide.py` in the background" in repo.onward("resume")
    id = agent.path.read_text().partition('"tool_use_id": "')[2][:36]
    agent.user(f"<task-notification><tool-use-id>{id}</tool-use-id></task-notification>")
    assert "in the background" not in repo.onward("resume")


@pytest.mark.parametrize(
    ("command", "age"),
    [
        ("'{}' | & lint.exe --all", 0),
        ("cat > a.ts << 'EOF'\n" + "type A = B & C\n" * 2000 + "EOF", 0),
        ("nohup python deep.py &", 8 * 86400),
    ],
    ids=["PowerShell", "a long here-document", "last week's"],
)
def test_what_is_no_job_in_the_background(repo, command, age):
    Codex(repo, age=age).user("Improve the score").run(command).edit("app/db.py")
    brief = repo.onward("resume")
    assert "Improve the score" in brief
    assert "in the background" not in brief
