"""Does anything get lost in a long run of the model in `tests/accidents.py`?

python -m benchmarks.accidents [STEPS] [SEED]
"""

import sys
from functools import partial

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.accidents import Accidents

ROUND = settings(
    max_examples=20,
    stateful_step_count=60,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # shrinking takes hours
    suppress_health_check=list(HealthCheck),
)


def main(steps=20_000, first_seed=0):
    rounds = 0
    while Accidents.steps < steps:
        run_state_machine_as_test(seed(first_seed + rounds)(partial(Accidents)), settings=ROUND)
        rounds += 1
        print(f"{Accidents.steps:,} steps, and nothing lost", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
