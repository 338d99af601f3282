"""A real Slurm cluster of one node, with accounting, on loopback and in a folder of its own.

It has no authentication, so it starts only in a network namespace that has nothing but loopback.
"""

import getpass
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

SLURM_CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=200
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
NodeName={host} NodeAddr=127.0.0.1 CPUs=3 RealMemory=2000
PartitionName=main Nodes={host} Default=YES State=UP
"""
SLURMDBD_CONF = """\
AuthType=auth/none
DbdHost=localhost
DbdAddr=127.0.0.1
SlurmUser={user}
PidFile={folder}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
"""


def is_isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


@contextmanager
def daemon(argv, log, environment):
    with open(log, "w") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        process = subprocess.Popen(argv, env=environment, start_new_session=True, **streams)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(argv, wanted, environment):
    for _ in range(40):
        done = subprocess.run(argv, env=environment, capture_output=True, text=True, check=False)
        if done.returncode == 0 and wanted in done.stdout:
            return
        time.sleep(0.5)
    raise AssertionError(f"{argv[0]} did not print {wanted!r}: {done.stdout}{done.stderr}")


@contextmanager
def running(folder):
    """Yield the variables with which Slurm's clients reach the cluster."""
    assert is_isolated()
    user = getpass.getuser()
    facts = {"folder": folder, "user": user, "host": socket.gethostname().partition(".")[0]}
    (folder / "slurm.conf").write_text(SLURM_CONF.format(**facts))
    (folder / "slurmdbd.conf").write_text(SLURMDBD_CONF.format(**facts))
    (folder / "slurmdbd.conf").chmod(0o600)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **variables}
    database = ["--no-defaults", f"--user={user}", f"--datadir={folder}/database"]
    subprocess.run(["mariadb-install-db", *database], capture_output=True, check=True)
    database += ["--skip-grant-tables", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
    steps = [
        (
            ["mariadbd", *database],
            ["mariadb-admin", "--no-defaults", "-h127.0.0.1", "ping"],
            "alive",
        ),
        (["slurmdbd", "-D"], ["sacctmgr", "show", "cluster"], "Cluster"),
        (["slurmctld", "-D"], ["scontrol", "ping"], "UP"),
        (["slurmd", "-D"], ["sinfo"], "idle"),
    ]
    with ExitStack() as daemons:
        for argv, question, answer in steps:
            daemons.enter_context(daemon(argv, folder / f"{argv[0]}.log", environment))
            wait_for(question, answer, environment)
        try:
            yield variables
        finally:
            subprocess.run(
                ["scancel", "--full", "-s", "KILL", "--me"], env=environment, check=False
            )
