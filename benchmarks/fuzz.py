"""Fuzz each parser for some minutes, under a cap on memory and on the time of a round.

python -m benchmarks.fuzz [MINUTES] [PARSER...]
"""

import os
import resource
import subprocess
import sys
import time

from tests.project import CHECKOUT

PARSERS = {"notes": 500, "ledger": 500, "transcript": 100, "settings": 3_000, "output": 2_000}
MEMORY = 2 * 2**30
ROUND_SECONDS = 600


def fuzz(parser, seconds):
    command = [sys.executable, "-m", "pytest", "-qx", "tests/test_fuzz.py", "-k", f"the_{parser}_"]
    environment = os.environ | {"ONWARD_FUZZ": str(PARSERS[parser])}
    end, rounds = time.monotonic() + seconds, 0
    while time.monotonic() < end:
        subprocess.run(command, cwd=CHECKOUT, env=environment, check=True, timeout=ROUND_SECONDS)
        rounds += 1
    print(f"{parser}: {rounds * PARSERS[parser]:,} examples for each test, and no finding")


def main(minutes="10", *parsers):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    for parser in parsers or PARSERS:
        fuzz(parser, float(minutes) * 60)


if __name__ == "__main__":
    main(*sys.argv[1:])
