"""The ledger, and what its numbers say."""

import csv
import io

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onward.api import log_experiment, update_experiment
from onward.experiments import ledgers, scores
from onward.experiments.analysis import analyse
from onward.model import Experiment, Ledger
from onward.remote import merge
from onward.store import snapshots
from tests.project import Project, blocks

FILE = ".onward/tasks/migrate/experiments.md"
texts = st.lists(
    st.sampled_from([*"a中|\\;=<&\n `", "](", "<br>", "&lt;", "&#40;"]), max_size=6
).map(lambda p: "".join(p).strip())


def add(project, change, *metrics, more=(), **options):
    flags = [part for metric in metrics for part in ("--metric", metric)]
    return project.json("experiment", "add", change, *flags, *more, **options)


def rows(project, *flags, **options):
    return project.json("experiment", "list", *flags, **options)["experiments"]


def of(*pairs):
    table = "".join(f"| x | {oof} | {lb} |\n" for oof, lb in pairs)
    return analyse(ledgers.parse(f"| Change | OOF | LB |\n|-|-|-|\n{table}", ""))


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


@given(
    texts.filter(bool), texts, st.dictionaries(texts.filter(bool), texts.filter(bool), max_size=2)
)
def test_any_text_survives_the_table(change, verdict, params):
    written = Ledger()
    written.metrics["a|b"] = "lower"
    written.rows.append(Experiment("abcdefgh", 1, "", change, {"a|b": change}, params, verdict))
    text = ledgers.render(written)
    assert (ledgers.parse(text, "").rows, text.count("\n")) == (written.rows, 5)


def test_a_score_arrives_late_and_moves(task):
    row = add(task, "Target encoding", "oof=0.41", more=["--lower", "oof", "--date", "Mar 2 2026"])
    assert row["tag"] in task.onward("experiment", "list", "--csv")
    for score in ("600", "869", "869.0"):
        task.onward("experiment", "set", "1", "--metric", f"lb={score}")
    task.onward("experiment", "set", row["tag"], "--verdict", "keep")
    assert "| 1 | 2026-03-02 | Target encoding | 0.41 | 600→869 |  | keep |" in task.read(FILE)
    assert rows(task)[0]["metrics"] == {"oof": 0.41, "lb": 869}
    assert "no experiment 7" in task.error("experiment", "set", "7", "--verdict", "x")
    assert "NAME=VALUE" in task.error("experiment", "add", "x", "--metric", "oof", status=2)
    assert "cannot name" in task.error("experiment", "add", "x", "--metric", "date=1", status=2)
    task.onward("undo")
    assert rows(task)[0]["verdict"] is None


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


def test_list_sorts_filters_spans_tasks_and_is_safe_for_a_spreadsheet(folder):
    for name in ("birds", "wells"):
        folder.write(f"{name}/train.py", "")
        folder.onward("start", name, "--dir", name)
    add(
        folder,
        "=HYPERLINK(1)\n|x",
        "rmse=-0.5",
        more=["--param", "api_key=abcd1234abcd1234abcd"],
        cwd="birds",
    )
    add(folder, "Crashed", "rmse=-9", more=["--verdict", "crash"], cwd="birds")
    add(folder, "Better", "rmse=-0.7", cwd="birds")
    add(folder, "@other", "auc=0.9", cwd="wells")
    assert [r["n"] for r in rows(folder, "--sort", "RMSE", cwd="birds")] == [3, 1, 2]
    assert [
        r["n"] for r in rows(folder, "--all", "--filter", "rmse>=-0.7", "--filter", "bett")
    ] == [3]
    table = list(csv.DictReader(io.StringIO(folder.onward("experiment", "list", "--all", "--csv"))))
    assert [(r["task"], r["change"], r["rmse"]) for r in table[::3]] == [
        ("birds", "'=HYPERLINK(1)\n|x", "-0.5"),
        ("wells", "'@other", ""),
    ]
    assert table[0]["parameters"] == "api_key=[redacted]"


def test_the_brief_and_add_say_what_the_numbers_do(task):
    add(task, "Baseline", "oof=13.1", "lb=13.8", more=["--lower", "oof", "--param", "lr=0.001"])
    assert "far off" in task.onward(
        "experiment", "add", "Stacker", "--metric", "oof=10.38", "--metric", "lb=19545"
    )
    assert "already tried (1 time): #2 Stacker (oof 10.38, lb 19545)" in task.onward(
        "experiment", "add", " stacker"
    )
    assert add(task, "Other words", more=["--param", "LR=1e-3"])["tried"] == [1]
    brief = task.onward("resume")
    for line in (
        "Best of 4 by lb (lower is better): #1",
        "Latest: #4",
        "Outlier: #2",
        "Waiting for a score (lb): #4 Other words, #3",
    ):
        assert line in brief


def test_correlation_and_outliers():
    line = [(0.80 + n / 100, 0.79 + n / 100 + n % 3 / 1000) for n in range(8)]
    assert (of(*line).correlation, of(*line).outliers, of(*line[:4]).correlation) == (1, [], None)
    assert of((1, 2), (2, 2), (3, 1), (4, 5), (5, 4)).correlation == pytest.approx(0.5643, abs=1e-4)
    assert [pair.row.n for pair in of(*line, (0.88, 0.71)).outliers] == [9]
    assert of((0.87, 87), (0.88, 88)).outliers == []
    assert of((13, 14), (10, 19545)).best.n == 1  # nobody said that higher is better


def test_a_crash_logged_as_zero_is_never_the_best():
    text = "| Change | loss | Verdict |\n|-|-|-|\n| a | 0.9 |\n| b | 0.000000 |\n| c | 0 | Crash |"
    assert analyse(ledgers.parse(text, "")).best.change == "a"


@pytest.mark.parametrize("has_git", [True, False])
def test_restore_brings_back_the_code_that_ran(folder, has_git, monkeypatch):
    folder.init() if has_git else folder.write("app/db.py", "first\n")
    original = folder.read("app/db.py")
    folder.write("train.py", "lr = 1\n")
    add(folder, "With no task yet")
    for number in range(2, 5):
        folder.write("train.py", f"lr = {number}\n")
        folder.write("app/db.py", f"version {number}\n")
        folder.commit("More") if has_git else folder.onward("checkpoint")
        folder.write("notes.txt", str(number))
        folder.onward("checkpoint")
    from onward.tasks.observing import tidy
    from onward.tasks.workspace import Workspace

    monkeypatch.setattr(snapshots, "MOST_SNAPSHOTS", 1)
    tidy(Workspace(folder.root))
    undo = folder.json("restore", "1")["previous"]
    assert (folder.read("train.py"), folder.read("app/db.py")) == ("lr = 1\n", original)
    folder.onward("restore", undo)
    assert folder.read("app/db.py") == "version 4\n"


def test_code_that_was_too_large_to_keep_is_named(task):
    task.write("big.ipynb", "x" * 3_000_000)
    assert "Not copied: big.ipynb" in task.onward("experiment", "add", "A")
    task.write("big.ipynb", "changed")
    assert "cannot restore big.ipynb" in task.error("restore", "1")


def test_rows_stay_distinct_when_two_machines_sync(task, home):
    task.git("init", "--bare", home / "remote.git")
    add(task, "Shared", "oof=1")
    other = Project(home / "other", home)
    other.init()
    for clone in (task, other):
        clone.onward("sync", home / "remote.git")
    add(task, "Mine", "auc=2")
    add(other, "Theirs", "AUC=3")
    task.onward("experiment", "set", "1", "--metric", "lb=5")
    other.onward("experiment", "set", "1", "--verdict", "keep")
    for clone in (task, other, task):
        clone.onward("sync", home / "remote.git")
    assert task.read(FILE) == other.read(FILE)
    first, *rest = rows(task)
    assert (first["metrics"]["lb"], first["verdict"], len(first["metrics"])) == (5, "keep", 3)
    assert ([r["n"] for r in rest], {r["change"] for r in rest}) == ([2, 3], {"Mine", "Theirs"})


def test_two_later_scores_are_both_kept_by_a_merge():
    base, one, other = (
        f"| Change | lb | Id |\n|-|-|-|\n| a | {lb} | abc |" for lb in ("1", "1→2", "1→3")
    )
    assert merge.experiments(base, one, other) == merge.experiments(base, other, one)
    assert "| 1→2→3 |" in merge.experiments(base, one, other)


def test_from_python_with_numpy(task):
    metrics = {
        "oof": numpy.float32(0.81),
        "n_trees": numpy.int64(3),
        "one": numpy.array([0.5]),
        "bad": numpy.nan,
    }
    row = log_experiment("A", metrics, {"deep": numpy.bool_(True)}, lower="oof", folder=task.root)
    assert (row["metrics"], row["params"]) == (
        {"oof": 0.81, "n_trees": 3, "one": 0.5, "bad": None},
        {"deep": "True"},
    )
    assert (
        update_experiment(row["tag"], {"lb": numpy.float64(0.8)}, folder=task.root)["metrics"]["lb"]
        == 0.8
    )


def test_the_manual_runs_as_written(folder):
    folder.write("submissions.csv", "fileName,date,description,status,publicScore,privateScore\n")
    fake = "kaggle() { cat submissions.csv; }\n"
    folder.run("bash", "-ec", fake + blocks("docs/experiments.md", "sh")[0])
    folder.run("python", "-c", "".join(blocks("docs/python.md", "python")))
    assert len(rows(folder)) == 2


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


@pytest.mark.parametrize(("date", "is_warned"), [("2099-03-02", True), ("2026-03-02", False)])
def test_a_date_in_the_future_is_kept_and_pointed_out(task, date, is_warned):
    assert ("in the future" in task.onward("experiment", "add", "x", "--date", date)) == is_warned
    assert rows(task)[0]["date"] == date
