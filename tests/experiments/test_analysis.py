from unittest.mock import Mock

import pytest

from onward.experiments import ledger_file, scores
from onward.experiments.analysis import analyse
from onward.model import Experiment, Ledger
from onward.report import run_table


def of(*pairs):
    table = "".join(f"| x | {oof} | {lb} |\n" for oof, lb in pairs)
    return analyse(ledger_file.parse(f"| Change | OOF | LB |\n|-|-|-|\n{table}", ""))


def test_correlation_and_outliers():
    line = [(0.80 + n / 100, 0.79 + n / 100 + n % 3 / 1000) for n in range(8)]
    assert (of(*line).correlation, of(*line).outliers, of(*line[:4]).correlation) == (1, [], None)
    assert of((1, 2), (2, 2), (3, 1), (4, 5), (5, 4)).correlation == pytest.approx(0.5643, abs=1e-4)
    assert [pair.row.n for pair in of(*line, (0.88, 0.71)).outliers] == [9]
    assert of((0.87, 87), (0.88, 88)).outliers == []
    assert of((13, 14), (10, 19545)).best.n == 1  # nobody said that higher is better


def test_a_crash_logged_as_zero_is_never_the_best():
    text = "| Change | loss | Verdict |\n|-|-|-|\n| a | 0.9 |\n| b | 0.000000 |\n| c | 0 | Crash |"
    assert analyse(ledger_file.parse(text, "")).best.change == "a"


@pytest.mark.parametrize("name", ["val_ap_{}", "thing_{}x"])
def test_the_work_grows_in_proportion_to_the_metrics(monkeypatch, name):
    def names_split(metrics):
        cells = {name.format(number): "0.5" for number in range(metrics)}
        ledger = Ledger()
        ledger.metrics = dict.fromkeys(cells, "")
        ledger.rows = [Experiment("a", 1, metrics=cells)]
        with monkeypatch.context() as patch:
            words = Mock(wraps=scores.words)
            patch.setattr(scores, "words", words)
            run_table.of(ledger, analyse(ledger), {})
        return words.call_count

    assert names_split(100) < 2.5 * names_split(50)
