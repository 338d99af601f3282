from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onward.base.redact import scrub
from onward.experiments import ledger_file
from onward.model import Experiment, Ledger
from tests.actions.test_experiment_add import add, rows

FILE = ".onward/tasks/migrate/experiments.md"


texts = st.lists(
    st.sampled_from([*"a中|\\;=<&\n `", "](", "<br>", "&lt;", "&#40;"]), max_size=6
).map(lambda p: "".join(p).strip())


@given(
    texts.filter(bool), texts, st.dictionaries(texts.filter(bool), texts.filter(bool), max_size=2)
)
def test_any_text_survives_the_table(change, verdict, params):
    written = Ledger()
    written.metrics["a|b"] = "lower"
    written.rows.append(Experiment("abcdefgh", 1, "", change, {"a|b": change}, params, verdict))
    text = ledger_file.render(written)
    assert (ledger_file.parse(text, "").rows, text.count("\n")) == (written.rows, 5)


def test_a_table_edited_by_hand_is_kept(task):
    task.write(
        FILE,
        "Mine\r\n\r\n| change | Loss | Who |\r\n|-|-|-|\r\n| A | **0.5** | me |\r\n"
        "\r\n| B | ? |\r\n\r\nBelow\r\n",
    )
    add(task, "C", "loss=0.7")
    assert [(r["n"], r["metrics"]["Loss"]) for r in rows(task)] == [(1, 0.5), (2, None), (3, 0.7)]
    assert all(text in task.read(FILE) for text in ("Mine\n", "| **0.5** | me |", "| ? |", "Below"))
    task.edit(FILE, "| A |", "| A | with a pipe |")
    before = task.read(FILE)
    assert "more cells than columns on line 5" in task.error("experiment", "add", "D")
    assert "more cells than columns" in task.onward("resume")
    assert task.read(FILE) == before


def test_a_sentence_with_a_pipe_under_the_table_is_no_row(task):
    add(task, "a", "lb=1")
    task.write(FILE, task.read(FILE) + "\nRerun `cat log | grep auc`.\n")
    add(task, "b", "lb=-1e308")
    assert task.read(FILE).endswith("|\n\nRerun `cat log | grep auc`.\n")
    assert [row["metrics"]["lb"] for row in rows(task)] == [1, None]
    tests = {"change=b": ["b"], "lb!=1": ["b"], "verdict!=keep": ["a", "b"], "verdict<z": []}
    assert {
        test: [row["change"] for row in rows(task, "--filter", test)] for test in tests
    } == tests


def test_copies_of_one_row_get_their_ids_in_linear_time(task, monkeypatch):
    task.onward("experiment", "add", "Baseline", "--metric", "oof=0.5")
    text = task.read(".onward/tasks/migrate/experiments.md")
    monkeypatch.setattr(ledger_file, "derived_id", derive := Mock(wraps=ledger_file.derived_id))
    rows = ledger_file.parse(text + text.splitlines(True)[-1] * 200, "experiments.md").rows
    assert len({row.id for row in rows}) == 201
    assert derive.call_count == 200


@pytest.mark.parametrize(
    "cells",
    [
        "password=hunter2x9 | 0.8 | | |",
        "a &lt;private>hunter2x9&lt;/private> | 0.8 | | |",
        "b | 0.8 (folds password=hunter2x9) | | |",
        "b | 0.8 (folds 0.7 0.9) | password=hunter2x9 | abcdefgh |",
    ],
)
def test_a_secret_typed_into_one_row_goes_and_the_other_rows_stay_as_typed(cells):
    header = "| # | Date | Change | oof | Parameters | Verdict | Code | Id |\n|-|-|\n"
    other = "|1||Typed tightly|0.7|||0123456789ab snapshot c2mnh5tq|k7f2m3qa|\n"
    change, oof, rest = cells.split("|", 2)
    text = f"{header}{other}| 2 | | {change}|{oof}| | |{rest}\n"
    written = ledger_file.render(ledger_file.parse(text, "", scrub))
    assert "hunter" not in written and other in written


def test_a_column_without_a_heading_is_a_metric_only_if_a_row_fills_it():
    text = "| Change | cv | | | |\n|---|---|---|---|---|\n| Ridge | 0.8 | | 7 | |\n"
    ledger = ledger_file.parse(text, FILE)
    assert list(ledger.metrics) == ["cv", "column 4"]
    (row,) = ledger_file.parse(ledger_file.render(ledger), FILE).rows
    assert row.metrics == {"cv": "0.8", "column 4": "7"}
