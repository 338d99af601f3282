import random

import pytest

from onward.experiments import noise, scores
from onward.experiments.seeds import Variant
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


def test_other_code_or_the_same_seed_is_no_further_seed(task):
    def best():
        return task.onward("resume").partition("- Best of")[2].partition("\n")[0]

    log(task, "Trees", "--metric=auc=0.8", "--param=seed=1")
    log(task, "Trees", "--metric=auc=0.7", "--param=seed=1")
    task.write("features.py", "lag = 3\n")
    log(task, "Trees", "--metric=auc=0.9", "--param=seed=2")
    assert "seeds" not in best()
    task.write("oof.csv", "1\n")
    task.write("outputs/config.yaml", "seed: 2\n")
    task.commit("Neither a commit nor what a run wrote is other code")
    log(task, "Trees", "--metric=auc=0.88", "--param=seed=3")
    assert "0.89 ± 0.014 over the seeds #3, #4" in best()


@pytest.mark.parametrize(
    ("first", "second", "is_paired"),
    [
        ("cv=KFold", "cv=GroupKFold", False),
        ("split_seed=1", "split_seed=2", False),
        ("scheme=StratifiedKFold", "scheme=TimeSeriesSplit", False),
        ("cv=KFold", "CV=kfold", True),
        ("min_samples_split=2", "min_samples_split=4", True),
    ],
)
def test_folds_of_different_splits_are_not_paired(task, first, second, is_paired):
    log(task, "A", "--folds", "auc=0.70,0.72,0.74", "--param", first)
    log(task, "B", "--folds", "auc=0.80,0.821,0.842", "--param", second)
    compared = task.json("experiment", "diff", "1", "2")
    assert (compared["verdict"], compared["p"] is not None) == (
        "better" if is_paired else "unknown",
        is_paired,
    )
    assert ("on another split" in task.onward("resume")) != is_paired


def test_no_spread_gives_no_p_value():
    compared = noise.compare(of_folds([0.8, 0.82, 0.7]), of_folds([0.81, 0.83, 0.71]), "higher")
    assert (compared.verdict, compared.p) == ("unknown", None)
    assert noise.compare(Variant("m", [], [1, 1]), Variant("m", [], [2, 2]), "higher").p is None


def test_a_lead_in_every_fold_is_not_called_noise(task):
    log(task, "A", "--folds", "auc=0.8,0.8,0.8,0.8,0.8")
    told = log(task, "B", "--folds", "auc=0.801,0.801,0.802,0.801,0.83")
    for text in (told, task.onward("resume"), task.onward("experiment", "diff", "1", "2")):
        assert "not proven, ahead in 5 of 5" in text
        assert "noise" not in text
    assert task.json("experiment", "diff", "1", "2")["verdict"] == "within noise"


@pytest.mark.parametrize(
    ("pairs", "outliers"),
    [
        ([(0.93, 0.5)], [1]),
        ([(0.8, 0.79), (0.85, 0.0)], [2]),
        ([(0.9, 0.89), (0.91, 0.9), (0.93, 0.2)], [3]),
        ([(0.5, 0.5), (0.9, 0.89), (0.91, 0.9)], []),
        ([(0.5, 0.5), (0.9, 0.9), (0.901, 0.902), (0.902, 0.9), (0.903, 0.901), (0.904, 0.9)], []),
    ],
)
def test_chance_is_flagged_and_an_honest_baseline_is_not(task, pairs, outliers):
    for local, public in pairs:
        log(task, f"Model {local}", f"--metric=oof={local}", f"--metric=lb={public}")
    assert task.json("experiment", "list")["summaries"]["migrate"]["outliers"] == outliers
    picks = task.onward("experiment", "list").partition("final picks")[2].partition("\n")[0]
    assert all(f"Model {local} " not in picks for local, public in pairs if public <= 0.5)


def test_final_picks_enter_the_brief_near_the_last_deadline(task):
    for score in (0.8, 0.9):
        log(task, f"Model {score}", f"--metric=oof={score}", f"--metric=lb={score}")
    task.note("next", "Check the board", "--due", "tomorrow")
    end = task.note("next", "Pick two", "--due", "+30d")
    assert "final picks" not in task.onward("resume")
    task.onward("resolve", end)
    assert "final picks" in task.onward("resume")
