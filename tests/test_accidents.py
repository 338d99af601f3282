"""A short, seeded run of the model. `benchmarks/accidents.py` has the long one."""

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.accidents import Accidents


def test_nothing_is_lost_or_revived(folder):
    folder.needs_git("2.30", "to repair a work tree")
    short = settings(
        max_examples=6,
        stateful_step_count=40,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Accidents, settings=short)
    assert Accidents.steps > 50
