import pytest

from onward.experiments import earlier_tries
from onward.experiments.ledger_file import parse_params
from onward.model import Experiment, Ledger


def row(id, change, params, verdict=""):
    return Experiment(
        id, change=change, params=parse_params(params) if params else {}, verdict=verdict
    )


@pytest.mark.parametrize(
    ("earlier", "new", "is_repeat"),
    [
        (("Lag features", ""), ("lag  FEATURES", ""), True),
        (("Lag features", ""), ("Lag features", "k=5"), True),
        (("Lag features", "LR=1e-3"), ("Lag features", "lr=0.001"), True),
        (("Lag features", "lr=1"), ("Lag features", "lr=2"), False),
        (("Lag features", "lr=1"), ("Lag features", "lr=1; k=5"), False),
        (("Forest", "lr=1; seed=1"), ("Forest", "lr=1; seed=2"), False),
        (("Deep trees", "lr=1; k=5"), ("One tree", "k=5; lr=1"), True),
        (("Deep trees", "lr=1; k=5"), ("Ridge", "k=5; lr=1"), False),
        (("Deep trees", "lr=1; seed=1"), ("One tree", "lr=1; seed=1"), False),
        (("Target encoding", "k=1", "discard"), ("Encode the targets", "k=5"), True),
        (("Target encoding", "k=1", "keep"), ("Encode the targets", "k=5"), False),
        (("Target encoding", "k=1", "crash"), ("Encode the targets", "k=5"), False),
        (("Target encoding", "", "discard"), ("Count encoding", ""), False),
        (("Transformer", "", "discard"), ("Translation", ""), False),
        (("The", "", "discard"), ("It", ""), False),
    ],
)
def test_what_counts_as_tried_before(earlier, new, is_repeat):
    ledger = Ledger()
    ledger.rows = [row("earlier", *earlier)]
    assert bool(earlier_tries.find(ledger, row("new", *new))) == is_repeat
