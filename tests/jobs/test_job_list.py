"""One list of jobs, from rows, notes and transcripts. The schedulers here are small scripts."""

import os
import re
import time

import pytest

from onward.jobs import ask_schedulers, clients
from onward.model import Job
from tests.project import CHECKOUT
from tests.schedulers import recorded
from tests.transcripts import Claude, Codex

DAY = 86_400


def client(project, name, script):
    (folder := project.home / "bin").mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder


@pytest.fixture
def slurm(task):
    """Return what sets a job's state. Only the accounts know of any."""
    (accounts := task.home / "accounts").write_text("")
    client(task, "sbatch", "echo >> ~/ids; echo Submitted batch job $((70 + $(wc -l < ~/ids)))")
    client(task, "squeue", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1")
    client(task, "scontrol", "exit 1")
    folder = client(task, "sacct", "cat ~/accounts")
    task.environment["PATH"] = f"{folder}:{task.environment['PATH']}"
    return accounts.write_text


def launch(task, *flags, argv=("sbatch", "a.sh"), **options):
    return task.call("experiment", "run", "Try", *flags, "--", *argv, **options)


def states(task):
    return {job["where"]: job["state"] for job in task.json("jobs")["jobs"]}


def section(task, *arguments):
    return task.onward("resume", *arguments).partition("## Jobs\n")[2].partition("\n##")[0]


def row(task, n=1):
    return task.json("experiment", "show", n)


def test_a_row_a_note_and_a_transcript_tell_of_one_job(task, slurm):
    agent = Codex(task).user("Train it")
    said = launch(task, agent=agent).stdout
    agent.run("onward experiment run Try -- sbatch a.sh", said).run(
        "sbatch b.sh", f"{said[:-3]}7200"
    )
    task.note("waiting", "The first", "--job", "slurm:71", agent=agent)
    task.note("waiting", "Job 7200 is the second", agent=agent)
    slurm("71|RUNNING\n7200|OUT_OF_MEMORY\n")
    assert states(task) == {"slurm:71": "running", "slurm:7200": "failed"}
    assert "slurm:7200, FAILED (out of memory)" in section(task)


def test_a_launch_lasts_through_checkpoints_and_agents_until_it_is_dismissed(task):
    agent = Claude(task).user("Train it")
    task.onward("resume", agent=agent)
    agent.run("sbatch a.sh", "Submitted batch job 71").run("ssh box 'nohup python b.py &'")
    for _ in range(4):
        task.onward("checkpoint", "--task", "migrate", agent=Codex(task).user("Go on"))
    assert "(slurm:71): queued" in section(task)
    task.onward("resolve", "71", re.search(r"job-\w+", section(task))[0])
    assert section(task) == ""
    assert "no job" in task.error("resolve", "slurm:71")


def test_later_commands_change_the_state_whoever_runs_them(repo):
    def now():
        return [job["state"] for job in repo.json("resume")["jobs"]]

    agent = Claude(repo).user("Train them")
    agent.run("./sweep.sh", "".join(f"Submitted batch job {id}\n" for id in (71, 72, 73)))
    assert "(slurm:71, slurm:72, slurm:73): queued" in section(repo)
    agent.run("scancel 71").run("squeue --me", "JOBID NAME ST\n72 a R\n")
    assert now() == ["running", "cannot tell", "cancelled"]
    agent.run("ssh other scancel --me").run("sacct -j 73", "73 a COMPLETED").run("scancel 73")
    assert now() == ["running", "cancelled", "ended"]
    agent.run("nohup python b.py &").run("tmux new -d -s fit 'python c.py'")
    assert len(now()) == 5
    agent.run("pkill -f b.py").run("tmux kill-session -t fit")
    assert len(now()) == 3
    agent.run("pkill -f b.py; nohup python b.py --again &")
    assert len(now()) == 4


def test_a_launch_stands_even_if_its_turn_is_taken_back(task):
    agent = Claude(task).user("Port it").finish("Done.")
    task.onward("resume", agent=agent)
    agent.user("Train it").run("sbatch a.sh", "Submitted batch job 71").finish("Sent.")
    agent.rewind(1).user("Something else")
    assert "slurm:71" in section(task)


@pytest.mark.parametrize(("days", "is_told"), [(6, True), (8, False)])
def test_after_a_week_without_news_a_job_leaves_the_brief_and_blocks_nothing(
    task, slurm, days, is_told
):
    Codex(task, age=days * DAY).user("Train it").run("sbatch a.sh", "Submitted batch job 60")
    task.note("waiting", "The export on the other machine")
    then = time.strftime("%Y-%m-%d", time.gmtime(time.time() - days * DAY))
    notes = task.root / ".onward/tasks/migrate/task.md"
    notes.write_text(re.sub(r"\d{4}-\d\d-\d\d", then, notes.read_text()))
    brief = task.onward("resume")
    assert ("slurm:60" in brief, "The export" in brief) == (is_told, is_told)
    assert "The export" in task.onward("show")
    launch(task, status=int(is_told))
    slurm("60|RUNNING\n")
    task.onward("jobs")
    assert "slurm:60" in section(task)


def test_other_tasks_hear_of_live_jobs_but_not_of_servers(task, slurm):
    launch(task)
    Codex(task).user("Style the page").run("npm run dev &").edit("page.css")
    task.onward("start", "Forecast", "--name", "sales")
    for text in (task.onward("resume", "sales"), task.onward("tasks")):
        assert "Of the task migrate: Experiment #1 Try (slurm:71" in text
        assert "npm run dev" not in text.partition("## Jobs")[2].partition("\n##")[0]
    task.git("worktree", "add", "../other")
    assert "slurm:71" in task.onward("resume", cwd="../other")


def test_only_a_true_twin_of_a_live_job_is_refused(task, slurm):
    launch(task, "--param", "lr=1")
    task.write("slurm-71.out", "step 1\n")
    assert "--again" in launch(task, "--param", "lr=1.0", status=1).stderr
    launch(task, "--param", "lr=1", "--again")
    launch(task, "--param", "lr=2")
    task.write("model.py", "layers = 3\n")
    launch(task, "--param", "lr=2")
    assert set(states(task).values()) == {"unknown"}
    launch(task, "--param", "lr=2")


def test_scores_come_from_a_log_outside_only_if_the_user_allows_its_folder(task, slurm, home):
    (home / "scratch").mkdir()
    launch(task, "--score", "auc", argv=("sbatch", "-o", home / "scratch/%x-%j.out", "a.sh"))
    (home / "scratch/a-171.out").write_text("auc=0.1\n")
    (home / "scratch/a-71.out").write_text("auc=0.9\n")
    slurm("71|COMPLETED\n")
    task.write(".onward/config.toml", f"[jobs]\nlog_folders = ['{home}/scratch']\n")
    assert "0.9" not in task.call("jobs", status=None).stdout
    task.write(".onward/config.toml", "")
    assert "jobs.log_folders" in task.call("jobs").stderr
    assert "its score is not taken yet" in section(task)
    task.write("../.config/onward/config.toml", "[jobs]\nlog_folders = ['~/scratch']\n")
    task.onward("jobs")
    assert (row(task)["metrics"], row(task)["verdict"]) == ({"auc": 0.9}, None)
    task.git("clean", "-fdx")
    assert row(task)["run"]["state"] == "ended"


def test_a_log_that_two_jobs_wrote_gives_no_score(task, slurm):
    for rate in "12":
        launch(task, "--score", "auc", argv=("sbatch", "--output=train.log", "a.sh", rate))
    task.write("train.log", "auc=0.9\n")
    slurm("71|COMPLETED\n72|COMPLETED\n")
    assert task.call("jobs").stderr.count("its log is also that of") == 2
    task.onward("experiment", "set", "2", "--metric", "auc=0.9")
    assert "its log is also that of" in task.call("jobs").stderr
    assert [row(task, n)["verdict"] for n in (1, 2)] == ["scheduled", None]


def test_an_end_in_a_transcript_is_checked_before_a_row_takes_it(task, slurm):
    launch(task)
    Codex(task).user("Stop it").run("scancel 71")
    slurm("71|RUNNING\n")
    assert (states(task), row(task)["verdict"]) == ({"slurm:71": "running"}, "scheduled")


def test_the_log_is_slurm_s_and_a_crash_in_it_gives_no_score(task, slurm):
    task.write("a.sh", "#!/bin/sh\npython train.py\necho Done\n")
    for rate in "12":
        launch(task, "--score", "auc", argv=("sbatch", "a.sh", rate, "--output", "base.txt"))
    task.write("base.txt", "auc=0.2\n")
    task.write("slurm-71.out", "auc=0.9\n")
    task.write("slurm-72.out", "auc=0.3\nTraceback (most recent call last):\nDone\n")
    slurm("71|COMPLETED\n72|COMPLETED\n")
    assert "traceback" in task.call("jobs").stderr
    assert [row(task, n)["metrics"] for n in (1, 2)] == [{"auc": 0.9}, {"auc": None}]


def test_a_variable_that_the_script_reads_tells_two_launches_apart(task, slurm):
    task.write("a.sh", "#!/bin/sh\npython train.py --lr $LR\n")
    launch(task, env={"LR": "1"})
    launch(task, env={"LR": "2"})
    launch(task, env={"LR": "2", "OTHER": "x"}, status=1)


def test_another_metric_that_is_set_meanwhile_does_not_cost_the_score(task, slurm):
    launch(task, "--score", "auc")
    task.onward("experiment", "set", "1", "--metric", "nodes=2")
    task.write("slurm-71.out", "auc=0.9\n")
    slurm("71|COMPLETED\n")
    task.onward("jobs")
    assert row(task)["metrics"] == {"nodes": 2, "auc": 0.9}


def test_a_dismissed_row_waits_no_longer(task, slurm):
    launch(task)
    task.onward("resolve", row(task)["tag"])
    assert (states(task), row(task)["verdict"]) == ({}, "unfinished")


def test_slurm_is_asked_through_ssh_only_by_the_user_s_own_setting(task, slurm):
    client(task, "ssh", 'echo "$@" >> ~/asked; shift 3; exec sh -c "$1"')
    Codex(task).user("Train it").run("ssh me@login sbatch a.sh", "Submitted batch job 71")
    slurm("71|RUNNING\n")
    assert 'jobs.ssh = "login"' in task.call("jobs").stderr
    assert not (task.home / "asked").exists()
    task.write("../.config/onward/config.toml", "[jobs]\nssh = 'me@login'\n")
    assert states(task) == {"slurm:71 on login": "running"}
    task.write("../.config/onward/config.toml", "[jobs]\nssh = '-v'\n")
    assert "a host alone" in task.error("jobs")


def test_a_handle_is_checked_when_it_is_given_and_when_it_is_used(task, slurm):
    for handle in ("slurm:--me", "pbs:1", "kaggle:golf", "71"):
        assert "slurm:ID" in task.error("note", "waiting", "x", "--job", handle, status=2)
    task.note("waiting", "Training", "--job", "slurm:71")
    task.edit(".onward/tasks/migrate/task.md", "slurm:71", "slurm:--me")
    client(task, "squeue", "touch ~/asked")
    assert states(task) == {"this machine": "unknown"}
    assert not (task.home / "asked").exists()


def test_a_scheduler_that_fails_changes_no_state(task, slurm):
    launch(task)
    client(task, "squeue", "echo 'error: Unable to contact slurm controller' >&2; exit 1")
    assert "Unable to contact" in task.call("jobs").stderr
    assert states(task) == {"slurm:71": "queued"}


def test_a_scheduler_that_hangs_is_stopped_and_asked_no_further(folder, monkeypatch):
    bin = client(folder, "ray", "echo >> ~/asked; sleep 60; true")
    monkeypatch.setenv("PATH", f"{bin}:{os.environ['PATH']}")
    monkeypatch.setitem(clients.run.__kwdefaults__, "seconds", 0.5)
    answers, (problem,), _ = ask_schedulers.ask([Job(handle="ray:a"), Job(handle="ray:b")], "")
    assert (answers, (folder.home / "asked").read_text()) == ([], "\n")
    assert "ray did not answer" in problem


def test_ray_s_jobs_are_followed_by_what_it_really_printed(task):
    fixture = CHECKOUT / "tests/fixtures/schedulers/ray.json"
    recorded.install(task, ["ray"], recorded.__file__, "replay", fixture)
    launch(task, argv="ray job submit --no-wait --submission-id mine -- sleep 100".split())
    waited_for = "ray job submit --submission-id ok -- echo loss=1".split()
    launch(task, "--score", "loss", argv=waited_for)
    for id in ("bad", "nope"):
        task.note("waiting", f"The {id} one", "--job", f"ray:{id}")
    expected = {"ray:mine": "running", "ray:bad": "failed", "ray:nope": "unknown"}
    assert states(task) == expected | {"this machine": "ended"}
    assert row(task, 2)["metrics"] == {"loss": 1}


def test_a_kernel_that_is_pushed_again_gives_its_result_to_the_new_row_alone(task):
    pushed = "Kernel version 1 successfully pushed.  At https://www.kaggle.com/code/me/golf"
    script = f"""[ $2 = push ] && echo '{pushed}' || echo 'me/golf has status "complete"'"""
    task.environment["PATH"] = f"{client(task, 'kaggle', script)}:{task.environment['PATH']}"
    for _ in range(2):
        launch(task, "--again", argv=("kaggle", "kernels", "push"))
    assert [job["state"] for job in task.json("jobs")["jobs"]] == ["unknown", "ended"]
