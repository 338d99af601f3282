import pytest

from onward.experiments import printed_scores


def read(output, name="auc"):
    return printed_scores.read(output.split("\n"), [name])


@pytest.mark.parametrize(
    ("output", "score"),
    [
        ("AUC: 1,204.50", "1204.50"), ("auc=1,204,500", "1204500"), ("auc: 1.204,50", "1204.50"),
        ("auc=0,912", "0.912"), ("auc=1_204.5", "1204.5"), ("auc: −0.5", "-0.5"),
        ("auc=1e-05", "1e-05"), ("auc=85.2%", "85.2"), ("auc: 12.5ms", "12.5ms"),
        ("auc: 1.2 s", "1.2s"), ("The auc: 0.9.", "0.9"), ("auc=0.9,loss=0.3", "0.9"),
        ("auc=0.9, loss=0.3", "0.9"), ("auc=0.91 200 rows", "0.91"), ("auc=0.9±0.01", "0.9"),
        ("{'auc': np.float64(0.9)}", "0.9"), ('{"auc": 0.9, "n": 3}', "0.9"),
        ("auc=0.5\nauc=0.7", "0.7"), ("auc=0.5\nauc=nan", "nan"), ("seed=42 auc=0.9", "0.9"),
        ("Fold 0 auc: 0.5\nFold 1 auc: 0.7\nCV AUC 0.6 +/- 0.1", "0.6"),
        ("Fold 0 auc: 0.5\nFold 1 auc: 0.7\nauc: 0.6", "0.6"),
        ("Fold 1\nval auc: 0.5\nFold 2\nval auc: 0.7\nmean auc: 0.6", "0.6"),
        ("epoch 3 valid auc=0.81 train auc=0.99", "0.81"),
        ("Valid | loss 0.4 | auc=0.81\nTrain | loss 0.1 | auc=0.99", "0.81"),
        ("[100] valid_1's auc: 0.81 training's auc: 0.99", "0.81"),
        ("epoch 1 auc=0.5\nepoch 2 new best auc=0.7\nepoch 3 auc=0.6", "0.6"),
        ("epoch 1 auc=0.5\nepoch 2 auc=0.7\nfinal auc=0.8", "0.8"),
        ("train_auc=0.99 auc=0.8", "0.8"),
        ("Validation:\nAUC: 0.8\nTrain:\nAUC: 0.99", "0.8"),
        ("AUC: 0.8 (valid)\nAUC (train): 0.99", "0.8"),
        ("{'auc': 0.82, 'epoch': 2.0}\n*** eval metrics ***\n  auc      =    0.9", "0.9"),
        ("AUC mean: 0.6, std AUC: 0.1", "0.6"),
        ("== fold: 1 ==\nAUC: 0.7\n== fold: 2 ==\nAUC: 0.5\n== CV ==\nAUC: 0.6", "0.6"),
        ("Training finished. AUC: 0.8", "0.8"), ("12:00 - train - INFO - AUC: 0.8", "0.8"),
        ("[100] valid's auc: 0.7\nBest iteration is:\n[57] valid's auc: 0.8", "0.8"),
        ("Training done, 3 models, auc=0.8", "0.8"),
    ],
)  # fmt: skip
def test_the_score_that_is_taken(output, score):
    assert read(output) == ({"auc": score}, [])


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("auc: 1,204", "1,204"), ("auc: 1 204.5", "1 204.5"), ("auc=0.91,0.92", "0.91,0.92"),
        ("auc=3/10", "3/10"), ("auc=12k", "12k"), ("auc=1:23", "1:23"),
        ("auc=0.5\nauc=inf", "inf"), ("auc=0.5\nauc=None", "None"), ("auc=[0.8, 0.9]", "[0.8"),
        ("Fold 0 auc: 0.5\nFold 1 auc: 0.7", "Fold 1 auc: 0.7"),
        ("Fold 1\nauc: 0.5\nFold 2\nauc: 0.7", "auc: 0.7"),
        ("seed 1 auc=0.5\nseed 2 auc=0.7", "seed 2"),
        ("train auc=0.99", "train auc=0.99"),
        ("train-auc:0.99 valid-auc:0.8", "valid-auc:0.8"),
        ("val auc=0.8 test auc=0.7", "val auc=0.8"),
        ("epoch 1 val auc=0.8\ntest auc=0.7", "test auc=0.7"),
        ("lgbm: auc=0.8\nxgb: auc=0.9", "lgbm: auc=0.8"),
        ("auc: 0.99 - loss: 0.1 - val_auc: 0.85", "val_auc: 0.85"),
        ("{'eval_auc': 0.8, 'epoch': 1}\n{'auc': 0.99, 'epoch': 1.5}", "eval_auc"),
        ("Train/Val AUC: 0.99 / 0.8", "0.99 / 0.8"),
        ("Baseline AUC: 0.5\nModel AUC (valid): 0.8", "Baseline"),
        ('{"fold": 1, "auc": 0.5}\n{"fold": 2, "auc": 0.7}', "0.7"),
        ("[CV 1/2] END auc=0.5\n[CV 2/2] END auc=0.7", "0.7"),
        ("epoch 1 auc=0.5\nepoch 2 auc=0.6\n" * 2, "0.6"),
        ("Training until validation scores don't improve\n[57] valid's auc: 0.8\n" * 2, "0.8"),
        ("nothing", "no auc=VALUE"),
    ],
)  # fmt: skip
def test_a_doubtful_score_is_refused_with_its_candidates(output, shown):
    metrics, (problem,) = read(output)
    assert metrics == {}
    assert shown in problem


def test_a_longer_name_chooses_among_the_candidates():
    assert read("val auc=0.8 test auc=0.7", "test auc").metrics == {"test auc": "0.7"}
    assert read("train auc=0.9 val auc=0.8", "train auc").metrics == {"train auc": "0.9"}
