import pytest

from onward.experiments import ledger_file, verdicts
from onward.model import Experiment


@pytest.mark.parametrize(
    ("status", "texts"),
    [
        ("keep", ["keep", "Kept, though it leaks a little", "✅ keep"]),
        ("discard", ["discard: it leaks", "slow, reverted", "not kept", "keeps on - rejected"]),
        (
            "invalid",
            [
                "leaks the target, do not use", "target leakage", "overfits; don't use", "invalid",
                "not better and it leaks", "leak not fixed", "bug in the metric", "Crashed",
                "error: no GPU", "LEAKY split", "not real due to leakage", "need to fix leak",
                "kept for now but leaks, do not use",
            ],
        ),
        (
            "",
            [
                "leak-free", "no leak", "doesn't leak", "without target leakage", "leak fixed",
                "fixes the leak", "leak check passed", "LeakyReLU helps", "has a memory leak",
                "error rate halved", "OOM fixed, keep", "failsafe", "beats the discarded #3",
                "checked for leakage", "good, never submitted", "errors down 10%",
            ],
        ),
    ],
)  # fmt: skip
def test_how_a_verdict_reads(status, texts):
    assert {text: verdicts.status(Experiment(verdict=text)) for text in texts} == dict.fromkeys(
        texts, status
    )


def test_a_given_status_decides_and_the_best_shows_its_verdict(task):
    def add(change, score, *flags):
        return task.json("experiment", "add", change, f"--metric=auc={score}", *flags)["status"]

    assert add("Plain", 0.8) is None
    assert add("Means", 0.99, "--status", "Invalid", "--verdict", "looks great") == "invalid"
    assert add("Folded means", 0.85, "--status", "keep", "--verdict", "small leak") == "keep"
    assert "#3 Folded means (auc 0.85, keep: small leak)" in task.onward("resume")
    assert task.json("experiment", "set", "3", "--status", "")["status"] == "invalid"
    assert len(task.json("experiment", "list", "--filter", "status=invalid")["experiments"]) == 2
    assert "keep, discard or invalid" in task.error(
        "experiment", "set", "1", "--status=ok", status=2
    )


def test_a_metric_that_is_named_like_an_optional_column_stays_one():
    text = "| # | Date | Change | status | Outputs | Parameters | Verdict | Code | Id |\n"
    text += "|---" * 9 + "|\n| 1 | | A | ok | 3 | | | | k7f2m3qa |\n"
    ledger = ledger_file.parse(text, "")
    row = ledger.rows[0] = ledger.rows[0]._replace(
        status="keep", outputs={"a b.npy": "k7f2m3qa", "c": ""}, submission={"message": "a; b=c"},
        jobs={"slurm:7": "ended", "slurm:8": ""}, parents=("exp-aaaaaaaa",), source="bbbbbbbb",
    )  # fmt: skip
    assert row.metrics == {"status": "ok", "Outputs": "3"}
    assert ledger_file.parse(ledger_file.render(ledger), "").rows == [row]
