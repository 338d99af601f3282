import subprocess
import sys

import pytest

from tests.transcripts import Claude

# Runs `recall` with workers of which some are killed in the middle of a job.
SCRIPT = """
import os, signal, sys
from onward import api
from onward.search import intake

parent, take, intake.MUCH = os.getpid(), intake._take, 0

def take_or_die(job):
    if os.getpid() != parent and (sys.argv[1] == "all" or not os.path.exists("killed")):
        open("killed", "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    return take(job)

intake._take = take_or_die
print(api.recall("importer").text)
"""


@pytest.mark.parametrize("how_many", ["one", "all"])
def test_a_killed_worker_s_job_is_done_all_the_same(repo, how_many):
    names = ["orders", "refunds", "invoices", "coupons", "ledger"]
    for name in names:
        Claude(repo).user(f"Port the {name} importer")
    command = [sys.executable, "-c", SCRIPT, how_many]
    found = subprocess.check_output(command, cwd=repo.root, text=True, timeout=60)
    assert (repo.root / "killed").exists()
    assert [name for name in names if name not in found] == []
