import pytest

from onward.experiments import scores


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("**0.81**", 0.81), ("0.81 ± 0.02", 0.81), ("0,81", 0.81), ("~12,200", 12200),
        ("−0.4", -0.4), ("81%", 81), ("a → 3", None),
        ("600→869", 869), ("600 -> 869", 869), ("87.65 (best)", 87.65), ("1e-3", 0.001),
        ("0.00", 0), ("—", None), ("n/a", None), ("nan", None), ("1e999", None), ("1_0", None),
        ("5 folds", None), ("2026-03-01", None), ("1.2.3", None), ("0.7-0.8", None),
    ],
)  # fmt: skip
def test_what_a_cell_is_worth(cell, number):
    assert scores.value(cell) == number


@pytest.mark.parametrize(
    ("verdict", "has_failed"),
    [
        ("Crashed", True),
        ("error: no GPU", True),
        ("error rate halved", False),
        ("OOM fixed, keep", False),
        ("failsafe", False),
    ],
)
def test_which_verdicts_mean_a_failed_run(verdict, has_failed):
    assert scores.has_failed(verdict) == has_failed
