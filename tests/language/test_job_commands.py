import json

import pytest

from onward.base.redact import printable
from onward.language import job_commands
from tests.project import CHECKOUT

FIXTURES = CHECKOUT / "tests/fixtures/schedulers"
REAL = {
    command: answer
    for name in ("slurm-by-hand.json", "ray.json")
    for command, answer in json.loads((FIXTURES / name).read_text()).items()
}
ACCEPTED = "Submitted batch job 71\n"


def news(command, output="", code=0):
    signs = job_commands.signs(command, code, output)
    assert job_commands.from_text(job_commands.to_text(signs)) == signs
    return [f"{sign.handle} {sign.state}" for sign in signs]


def launches(command, output="", code=0):
    signs = job_commands.signs(command, code, output)
    return [sign.handle + (sign.host and f" on {sign.host}") for sign in signs if sign.launch]


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("sbatch a.sh", ACCEPTED, ["slurm:71"]),
        ("cd exp && sbatch a.sh | tee id.txt", ACCEPTED, ["slurm:71"]),
        ("sbatch -M gpu a.sh", "Submitted batch job 71 on cluster gpu", ["slurm:71 on gpu"]),
        ('J=$(sbatch --parsable a); echo "Sent $J"', "Sent 502 (lr 3e-4, 64)", ["slurm:502"]),
        ("sbatch a.sh | awk '{print $4}'", "71\n", ["slurm:71"]),
        ("sbatch a.sh > id.txt", "", ["slurm:"]),
        ("nohup python a.py & sleep 5; kill -0 $!", "", ["pid:"]),
        ("GPU=0 tmux new -d -s a 'python a.py'", "", ["tmux:a"]),
        ("ssh gpu2 <<EOF\ncd w\nnohup python a.py &\nEOF", "", ["pid: on gpu2"]),
        ('J=$(sbatch --parsable a.sh); echo "job $J"', "job 71\n", ["slurm:71"]),
        ("sbatch --parsable a.sh; wc -l < ids", "71;gpu\n12\n", ["slurm:71"]),
        ("for n in 1 2; do sbatch --parsable a.sh $n; done", "7\n8\n", ["slurm:7", "slurm:8"]),
        ("make train", f"INFO lr=0.1: {ACCEPTED}", ["slurm:71"]),
        ("python launch.py", ACCEPTED + "Traceback\n", ["slurm:71"]),
        ("ssh -p 22 me@login 'cd w && sbatch a.sh'", ACCEPTED, ["slurm:71 on login"]),
        ("ssh box 'nohup python a.py > log 2>&1 &'", "", ["pid: on box"]),
        ("ssh -f box python a.py", "", ["pid: on box"]),
        ("""ssh box "tmux new -d -s fit 'python a.py'" """, "", ["tmux:fit on box"]),
        ("tmux new-session -s train -d 'python train.py'", "", ["tmux:train"]),
        ("tmux send-keys -t train:0 'python a.py' Enter", "", ["tmux:train"]),
        ("screen -dmS fit python a.py", "", ["tmux:fit"]),
        ("nohup python a.py > log 2>&1 & echo $!", "4321\n", ["pid:4321"]),
        ("pkill -f a.py; nohup python a.py &", "", ["pid:"]),
        ("bash -c 'setsid python a.py'", "", ["pid:"]),
        ("kaggle kernels push", "Kernel version 7 successfully pushed.", ["kaggle:"]),
        ("kaggle competitions submit -c a -f a.csv", "", ["submission:"]),
        ("python send.py", "Submission ref: 5\nSuccessfully submitted to A", ["submission:5"]),
    ],
)
def test_the_ways_to_launch_a_job(command, output, expected):
    assert launches(command, output) == expected


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grep -r Submitted logs | tail", ACCEPTED),
        ("cat launch.log; squeue --me", ACCEPTED),
        ("ssh login 'cat launch.log'", ACCEPTED),
        ("pytest -q", f"E   assert 'x' == '{ACCEPTED}"),
        ("onward experiment run A -- sbatch a.sh", ACCEPTED),
        ("sleep 30; for f in logs/*; do tail -1 $f; done", ACCEPTED),
        ("kaggle competitions submit -f a.csv", "Could not submit to competition"),
        ("onward note next 'kaggle competitions submit -f a.csv'", ""),
        ("kaggle competitions submit --help", ""),
        ("kaggle competitions submit -f a.csv | tail -1", "400 Client Error: Bad Request"),
        ("kaggle kernels push --no-run", "Kernel version 7 successfully saved without running."),
        ("python train.py > log 2>&1 && ls", ""),
        ("python serve.py & curl localhost; kill %1", ""),
        ("curl 'localhost/?a=1&b=2'; make", ""),
        ("cd api; & python train.py", ""),
        ("cat > a.c <<E\nint a = b & c;\nE", ""),
        ("ssh box nvidia-smi", ""),
    ],
)
def test_what_launches_nothing(command, output):
    assert launches(command, output) == []


QUEUE = ["slurm:* cannot tell", "slurm:4 queued", "slurm:5 queued"]
QUEUE += ["slurm:2 running", "slurm:3 running"]
ACCOUNTS = ["slurm:1 ended", "slurm:2 cancelled", "slurm:3 failed"]
ACCOUNTS += ["slurm:5 queued", "slurm:4 queued"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sbatch --parsable a.sbatch 100", ["slurm:2 queued"]),
        ("sbatch -p nope a.sbatch", []),
        ("sbatch --test-only a.sbatch", []),
        ("squeue", QUEUE),
        ("squeue -l", QUEUE),
        ("squeue -h -j 99", ["slurm:99 cannot tell"]),
        ("scontrol show job 1", ["slurm:1 ended"]),
        ("sacct", ACCOUNTS),
        ("sacct -n -P -X -j 1,2,3,4,5,99 -o JobID,State", ACCOUNTS),
        ("scancel 2", ["slurm:2 cancelled"]),
        ("scancel -v 4_4", []),
        ("ray job submit --submission-id bad -- false", ["ray:bad queued", "ray:bad failed"]),
        ("ray job status mine", ["ray:mine running"]),
        ("ray job status ok", ["ray:ok ended"]),
        ("ray job stop mine", ["ray:mine cancelled"]),
    ],
)
def test_what_the_real_clients_printed(command, expected):
    code, output = REAL[command]
    assert news(command, printable(output), code) == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("sacct -j 7", "7  train  gpu  OUT_OF_ME+  0:125", ["slurm:7 failed"]),
        ("sacct -j 7", "7_0 a COMPLETED\n7_1 a TIMEOUT\n7_1.batch CANCELLED", ["slurm:7 failed"]),
        ("squeue -h -j 7 -o %T", "RUNNING\n", ["slurm:7 running"]),
        ("squeue --me | head -2", " JOBID NAME ST\n 7 R PD", ["slurm:7 queued"]),
        ("sacct -X | grep COMPLETED", "7_0 a COMPLETED\n8 b COMPLETED", ["slurm:8 ended"]),
        ("sacct -j 7_0", "7_0 a COMPLETED", []),
        ("squeue -o '%i %T %j'", "7 RUNNING F", ["slurm:7 running"]),
        ("squeue -u alice", " JOBID NAME ST\n", []),
        ("squeue -j 7 -t RUNNING", " JOBID NAME ST\n", []),
        ("if grep -q nan log; then scancel 7; fi", "", []),
        ("squeue -p gpu", " JOBID NAME ST\n", []),
        ("scancel -u $USER", "", ["slurm:* cancelled"]),
        ("scancel -u me -t PENDING", "", []),
        ("scancel --signal=USR1 7", "", []),
        ("scancel 7 || true", "scancel: error: Kill job error on job id 7", []),
        ("tmux kill-session -t fit", "", ["tmux:fit cancelled"]),
        ("kill -0 4321", "", []),
        ("kaggle kernels status me/a", 'me/a has status "complete"', ["kaggle:me/a ended"]),
    ],
)
def test_later_news(command, output, expected):
    assert news(command, output) == expected
