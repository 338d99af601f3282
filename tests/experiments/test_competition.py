"""The worked example of the manual."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.actions.test_experiment_run import until
from tests.project import blocks

PAGE = "docs/experiments.md"


@pytest.mark.ml
def test_the_next_agent_gets_the_brief_that_the_manual_shows(folder):
    first, second, _ = blocks(PAGE, "sh")
    folder.write("train.py", *blocks(PAGE, "python"))
    options = {"cwd": folder.root, "env": folder.environment, "start_new_session": True}
    agent = subprocess.run(
        ["bash", "-ec", f"{first}kill -9 0"], check=False, timeout=200, **options
    )
    assert agent.returncode == -signal.SIGKILL
    try:
        until(lambda: folder.json("experiment", "show", "7")["run"]["last_line"])
        brief = folder.run("bash", "-ec", second).stdout.splitlines()
    finally:
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "cwd").resolve() == folder.root:
                    os.kill(int(process.name), signal.SIGKILL)
    for line in blocks(PAGE, "text")[0].splitlines():
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert any(re.fullmatch(pattern, each) for each in brief), "\n".join([line, *brief])
