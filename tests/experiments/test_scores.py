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
    ("direction", "names"),
    [
        (
            "lower",
            "rmspe cross_entropy CrossEntropy val_bce mase wrmsse nrmse mean_absolute_error l1 "
            "dice_loss f1_loss kl_div neg_log_likelihood multi_logloss pinball ece valRMSE "
            "false_negative_rate",
        ),
        ("higher", "neg_mean_squared_error ndcg10 metrics/mAP50-95(B) log_likelihood mcc psnr"),
        ("", "oof entropy lb"),
    ],
)
def test_which_way_a_name_points(direction, names):
    assert [name for name in names.split() if scores.usual_direction(name) != direction] == []


def test_times_in_two_units_rank_by_their_length(task):
    for change, time in (("Quick", "900ms"), ("Slow", "1.2s")):
        task.onward("experiment", "add", change, f"--metric=latency={time}")
    assert task.json("experiment", "list")["summaries"]["migrate"]["best"] == 1


def test_folds_with_commas_in_their_numbers(task):
    added = task.json("experiment", "add", "A", "--folds", "rmse=1,204.5; 1,300.5")
    assert added["folds"] == {"rmse": [1204.5, 1300.5]}
    refusal = task.error("experiment", "add", "B", "--folds", "rmse=1,204.5,1,300.5", status=2)
    assert "two ways" in refusal
