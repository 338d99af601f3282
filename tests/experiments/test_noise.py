import random

import pytest

from onward.experiments import noise, scores
from onward.experiments.noise import Variant
from onward.model import Experiment


def log(task, change, *flags):
    return task.onward("experiment", "add", change, *flags)


def of_folds(numbers):
    return Variant("m", [Experiment(metrics={"m": scores.with_folds(numbers)})], [0])


@pytest.mark.ml
def test_both_tests_agree_with_scipy():
    import numpy
    from scipy import stats

    draw = random.Random(1)
    for k in range(2, 30):
        a, b = ([draw.gauss(mean, 1) for _ in range(k)] for mean in (0, 0.8))
        paired = noise.compare(of_folds(a), of_folds(b), "higher")
        t = stats.ttest_rel(b, a).statistic / numpy.sqrt(1 + k / (k - 1))
        assert paired.p == pytest.approx(2 * stats.t.sf(abs(t), k - 1))
        seeds = noise.compare(Variant("m", [], a), Variant("m", [], b), "higher")
        welch = stats.ttest_ind(a, b, equal_var=False)
        assert seeds.p == pytest.approx(2 * stats.t.sf(abs(welch.statistic), int(welch.df)))


def test_a_gain_is_judged_by_its_folds(task):
    task.onward("experiment", "objective", "rmse", "--lower")
    log(task, "Ridge", "--folds", "rmse=10,12,14,11,13", "--param", "alpha=1")
    told = log(task, "Forest", "--folds", "rmse=10.5,11,14.2,10,13.3", "--param", "alpha=2")
    assert "within noise of #1" in told
    assert "best so far" not in told
    assert "Within noise of #2 on rmse: #1 Ridge" in task.onward("resume")
    task.write("model.py", "boost = True\n")
    assert "best so far" in log(task, "Boosting", "--folds", "rmse=8,10.1,12,9.1,11")
    verdicts = [task.json("experiment", "diff", *pair)["verdict"] for pair in ("12", "13", "31")]
    assert verdicts == ["within noise", "better", "worse"]
    assert "- alpha: 1 → 2\nCode: the same" in task.onward("experiment", "diff", "1", "2")
    assert "+boost = True" in task.onward("experiment", "diff", "1", "3")


def test_seeds_count_by_their_mean_and_are_no_repeats(task):
    for change, values in (("Forest", (0.9, 0.7, 0.8)), ("Ridge", (0.82, 0.83, 0.84))):
        for seed, value in enumerate(values):
            assert "tried" not in log(task, change, f"--metric=auc={value}", f"--param=seed={seed}")
    assert "#6 Ridge (auc 0.84), with a mean of 0.83 ± 0.01" in task.onward("resume")
    assert task.json("experiment", "diff", "1", "4")["basis"] == "3 and 3 seeds"
    assert task.json("experiment", "diff", "1", "2")["verdict"] == "unknown"
    assert task.onward("recall", "forest").count("Forest") == 3
