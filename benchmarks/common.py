"""What the benchmarks share: a scratch project, and the cost of one process."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.project import Project

CAP = 'ulimit -v 1000000; ulimit -t 60; exec "$@"'  # a gigabyte, and a minute


class Cost(NamedTuple):
    cpu: float  # user and system seconds, children included
    megabytes: float  # peak resident memory


@contextmanager
def scratch_project():
    with tempfile.TemporaryDirectory(prefix="onward-bench-") as folder:
        home = Path(folder).resolve()
        project = Project(home / "project", home)
        project.init()
        yield project


def cost(project, *argv, stdin="", status=0):
    argv = list(map(str, argv))
    options = {"cwd": project.root, "env": project.environment, "stdout": subprocess.DEVNULL}
    process = subprocess.Popen(argv, stdin=subprocess.PIPE, **options)
    process.stdin.write(stdin.encode())
    process.stdin.close()
    _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        raise SystemExit(f"{str(argv)[:300]} exited with {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
