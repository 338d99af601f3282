"""How often does `experiment diff` take a seed for a gain, and how often does it find a real one?

    python -m benchmarks.noise

Real five-fold runs on scikit-learn's data sets. A gain counts as real if one setting beats another
by more than twice the spread of the seeds, over ten seeds on other folds.
"""

from itertools import combinations
from statistics import fmean, stdev

from sklearn import datasets, ensemble, model_selection

from onward.experiments import noise
from onward.experiments.noise import Variant

SEEDS, MOST_FALSE = range(10), 0.10
SETS = (
    (datasets.load_diabetes, "Regressor", "r2"),
    (datasets.load_breast_cancer, "Classifier", "neg_log_loss"),
    (datasets.load_digits, "Classifier", "accuracy"),
    (datasets.load_wine, "Classifier", "neg_brier_score"),
)
SETTINGS = (("RandomForest", 2), ("RandomForest", 6), ("ExtraTrees", 3), ("ExtraTrees", None))


def folds(model, data, scoring, split):
    splits = model_selection.KFold(5, shuffle=True, random_state=split)
    return list(model_selection.cross_val_score(model, *data, cv=splits, scoring=scoring))


def verdict(one, other):
    return noise.compare(
        Variant([], [fmean(one)], one), Variant([], [fmean(other)], other), "higher"
    ).verdict


def main():
    false, found = [], []
    for load, kind, scoring in SETS:
        data, runs, truth = load(return_X_y=True), {}, {}
        for name, depth in SETTINGS:
            models = [
                getattr(ensemble, name + kind)(25, max_depth=depth, random_state=s) for s in SEEDS
            ]
            runs[name, depth] = own = [folds(model, data, scoring, 0) for model in models]
            truth[name, depth] = [
                fmean(folds(m, data, scoring, 1 + s)) for s, m in enumerate(models)
            ]
            false += [verdict(*pair) != noise.NOISE for pair in combinations(own, 2)]
        for pair in combinations(runs, 2):
            low, high = sorted(pair, key=lambda each: fmean(truth[each]))
            if fmean(truth[high]) - fmean(truth[low]) > 2 * max(stdev(truth[k]) for k in pair):
                found += [
                    verdict(*each) == noise.BETTER
                    for each in zip(runs[low], runs[high], strict=True)
                ]
    print(f"Of {len(false)} pairs that differ by seed alone, {fmean(false):.1%} are told apart")
    print(f"Of {len(found)} pairs with a real gain, {fmean(found):.0%} are called better")
    return fmean(false) > MOST_FALSE


if __name__ == "__main__":
    raise SystemExit(main())
