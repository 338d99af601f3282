"""How often does `experiment diff` take a seed for a gain, and how often does it find a real one?

    python -m benchmarks.noise

Real five-fold runs on scikit-learn's data sets. A gain counts as real if one setting beats another
by more than twice the spread of the seeds, over ten seeds on other folds.
"""

from itertools import combinations
from statistics import fmean, stdev

from sklearn import datasets, ensemble, model_selection

from onward.experiments import noise, scores
from onward.experiments.seeds import Variant
from onward.model import Experiment

SEEDS, MOST_FALSE = range(10), 0.10
SETS = (
    (datasets.load_diabetes, "Regressor", "r2"),
    (datasets.load_breast_cancer, "Classifier", "neg_log_loss"),
    (datasets.load_digits, "Classifier", "accuracy"),
    (datasets.load_wine, "Classifier", "neg_brier_score"),
)
SETTINGS = (("RandomForest", 2), ("RandomForest", 6), ("ExtraTrees", 3), ("ExtraTrees", None))


def run(model, data, scoring, split):
    """Cross-validate the model, and return the run as Onward would read it from a ledger."""
    splits = model_selection.KFold(5, shuffle=True, random_state=split)
    folds = model_selection.cross_val_score(model, *data, cv=splits, scoring=scoring).tolist()
    row = Experiment(metrics={scoring: scores.with_folds(folds)})
    return Variant(scoring, [row], [fmean(folds)])


def verdict(one, other):
    return noise.compare(one, other, scores.HIGHER).verdict


def main():
    false_alarms, detections = [], []
    for load, kind, scoring in SETS:
        data, runs, truth = load(return_X_y=True), {}, {}
        for name, depth in SETTINGS:
            make = getattr(ensemble, name + kind)
            models = [make(25, max_depth=depth, random_state=seed) for seed in SEEDS]
            runs[name, depth] = [run(model, data, scoring, 0) for model in models]
            truth[name, depth] = [run(models[seed], data, scoring, 1 + seed).mean for seed in SEEDS]
            pairs = combinations(runs[name, depth], 2)
            false_alarms += [verdict(*pair) != noise.NOISE for pair in pairs]
        for settings in combinations(runs, 2):
            low, high = sorted(settings, key=lambda setting: fmean(truth[setting]))
            spread = max(stdev(truth[low]), stdev(truth[high]))
            if fmean(truth[high]) - fmean(truth[low]) > 2 * spread:
                pairs = zip(runs[low], runs[high], strict=True)
                detections += [verdict(*pair) == noise.BETTER for pair in pairs]
    false_rate, true_rate = fmean(false_alarms), fmean(detections)
    print(
        f"Of {len(false_alarms)} pairs that differ by seed alone, {false_rate:.1%} are told apart"
    )
    print(f"Of {len(detections)} pairs with a real gain, {true_rate:.0%} are called better")
    return false_rate > MOST_FALSE


if __name__ == "__main__":
    raise SystemExit(main())
