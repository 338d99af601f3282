"""Other tools' experiment logs."""

from datetime import datetime

import pytest

from onward.experiments import guess_columns, read_tables
from tests.actions.test_experiment_add import add, rows
from tests.experiments.test_ledger_file import FILE
from tests.project import SHARED

needs_data = pytest.mark.skipif(not SHARED.exists(), reason=f"no public test data in {SHARED}")
HEADER = "fileName,date,description,status,publicScore,privateScore\r\n"
CLEAN = [
    ("2026-03-25", "First, wide", {"OOF": "0.81", "LB": "1234.5"}, {"lr": "0.1"}),
    ("2026-03-26", "Second", {"OOF": "-0.5"}, {"lr": "0.25"}),
]


def read(text):
    found = guess_columns.read(
        read_tables.read(text, "x", guess_columns.is_known), datetime(2026, 6, 1)
    ).found
    return [(e.date, e.change, e.metrics, e.params) for e, *_ in found]


@pytest.mark.parametrize(
    "text",
    [
        'Date,Change,lr,OOF,LB\n2026-03-25,"First, wide",0.1,0.81,1234.5\n'
        "2026-03-26,Second,0.25,-0.5,",
        "My runs;;;;\n\nDATE;CHANGE;lr;OOF;LB\n"
        "25.03.2026;First, wide;0,1;0,81;1.234,5\n;;;;\n"
        "26.03.2026;Second;0,25;-0,5;—\n",
        "date\tdescription\tlr\tOOF\tLB\r\r\nMar 26\tSecond\t0.25\t'-0.5\tn/a\r\r\n"
        "Mar 25\tFirst, wide\t0.1\t0.81\t1234.5",
        "# Runs\n\nDate | Name | lr | OOF | LB\n-|-|-|-|-\n"
        "03-25 | First, wide | 0.1 | **0.81** | 1234.5\n\n"
        "| 3/26/2026 | Second | 0.25 | -0.5 | None |",
        "Warning: a, b\n"
        '[{"date": "2026-03-25", "name": "First, wide", "lr": 0.1, "OOF": 0.81, '
        '"LB": "1234.5"}, {"date": "2026-03-26", "name": "Second", "lr": 0.25, '
        '"OOF": -0.5}]',
        'Date,Change,lr,OOF,LB\n46106,"First, wide",0.1,０．８１,1234.5\n'
        "46107,Second,0.25,-0.5,\nTotal,,0.35,0.31,1234.5",
    ],
    ids=["csv", "semicolons", "tabs", "markdown", "json", "spreadsheet"],
)
def test_a_table_reads_the_same_however_it_is_saved(text):
    assert read(text) == CLEAN


def test_what_is_not_a_number_is_kept_as_text_and_a_crash_has_no_score():
    text = (
        'commit\tval_bpb\tstatus\tdescription\n0071923\ttimeout\tdiscard\t"wide" MLP\n'
        "1234e56\t0.000000\tcrash\tOOM\na\t1.0 ± 0.1\tkeep\tx"
    )
    assert [(change, metrics) for _, change, metrics, _ in read(text)] == [
        ('"wide" MLP', {"val_bpb": "timeout"}),
        ("OOM", {}),
        ("x", {"val_bpb": "1.0 ± 0.1"}),
    ]


def test_kaggle_scores_join_by_tag_or_description_and_only_once(task):
    def take(*lines, header=HEADER):
        return task.onward(
            "experiment", "import", stdin="Warning: old, upgrade\n" + header + "\r\n".join(lines)
        )

    tag = add(task, "Target encoding", "oof=0.8")["tag"]
    add(task, "Lag features", "oof=0.7")
    lines = [
        "a.csv,2026-03-05 08:00:41.120000,By a teammate,SubmissionStatus.COMPLETE,0.00,",
        "a.csv,2026-03-04 09:30:00,Lag features,SubmissionStatus.PENDING,,",
        f'a.csv,2026-03-03 09:30:00,"te, {tag}",SubmissionStatus.COMPLETE,600,',
    ]
    assert "added alone (1):\n- #3 By a teammate" in take(*lines)
    with_refs = [f"7{n},{line}" for n, line in enumerate(lines)]
    assert "0 added, 3 updated" in take(*with_refs, header=f"ref,{HEADER}")
    assert [row["submission"]["ref"] for row in rows(task)] == ["72", "71", "70"]
    before = task.read(FILE)
    assert "0 added, 0 updated" in take(*with_refs, header=f"ref,{HEADER}")
    assert "0 added, 0 updated" in take(*lines)
    assert task.read(FILE) == before
    later = [
        lines[0].replace(".120000", ""),
        lines[1].replace("PENDING,", "COMPLETE,0.69"),
        lines[2].replace("600", "869"),
    ]
    take(*later)
    take(*lines)
    assert [row["history"] for row in rows(task)] == [
        {"oof": ["0.8"], "lb": ["600", "869"]},
        {"oof": ["0.7"], "lb": ["0.69"]},
        {"lb": ["0.00"]},
    ]
    assert "holds no experiment" in task.onward(
        "experiment", "import", stdin="No submissions found\n"
    )


def test_each_submission_keeps_its_own_score_and_an_error_spoils_none(task):
    tag = add(task, "Agent", "oof=1")["tag"]
    for late in ("600", "650"):
        results = ("ERROR,", "COMPLETE,700", f"COMPLETE,{late}", "ERROR,")
        lines = (
            f"a.csv,2026-03-0{n} 08:00:00,{tag},SubmissionStatus.{r},\n"
            for n, r in enumerate(results, 1)
        )
        task.onward("experiment", "import", stdin=HEADER + "".join(lines))
    found = [(row["submission"]["time"][:10], row["history"], row["verdict"]) for row in rows(task)]
    assert found == [
        ("2026-03-02", {"oof": ["1"], "lb": ["700"]}, None),
        ("2026-03-01", {}, "error"),
        ("2026-03-03", {"oof": ["1"], "lb": ["600", "650"]}, None),
        ("2026-03-04", {}, "error"),
    ]


def test_a_second_submission_with_one_tag_is_listed_once(task):
    tag = add(task, "Agent", "oof=1")["tag"]
    lines = ""
    for day, unjoined in ((1, []), (2, [2])):
        lines += f"a.csv,2026-03-0{day} 08:00:00,{tag},SubmissionStatus.COMPLETE,{day}00,\n"
        (report,) = task.json("experiment", "import", stdin=HEADER + lines)["tasks"]
        assert report["unjoined"] == unjoined
    assert "added alone" not in task.onward("experiment", "import", stdin=HEADER + lines)


def test_undated_runs_are_told_apart_by_their_settings(task):
    for text in ("lgbm,0.1,0.8", "lgbm,0.2,0.9\nlgbm,0.1,0.8", "lgbm,0.1,0.7\nlgbm,0.1,0.8"):
        task.onward("experiment", "import", stdin=f"Name,lr,score\n{text}")
    found = [(row["params"]["lr"], row["history"]["score"]) for row in rows(task)]
    assert found == [("0.1", ["0.8"]), ("0.2", ["0.9"]), ("0.1", ["0.7"])]
    assert read("| Change | CV |\n|-|-|\n| a|b | 0.8 |") == [("", "a|b", {"CV": "0.8"}, {})]


def test_repeated_runs_stay_apart_and_the_own_csv_adds_nothing(task):
    for _ in range(2):
        task.onward("experiment", "import", stdin="name,auc\nlgbm,0.8\nlgbm,0.9\n")
    task.onward("experiment", "set", "1", "--metric", "auc=0.85")
    assert "0 added, 0 updated" in task.onward(
        "experiment", "import", stdin=task.onward("experiment", "list", "--csv")
    )
    assert [row["metrics"] for row in rows(task)] == [{"auc": 0.85}, {"auc": 0.9}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("Just words\n", "no table"),
        ("name,auc\na,1\nb,c,2\nd,3\n", "put quotes around"),
    ],
)
def test_bad_input_names_its_cause(task, text, cause):
    assert cause in task.error("experiment", "import", stdin=text)


def test_an_ambiguous_date_is_kept_and_reported(task):
    assert (
        "'01/02/2026' is kept as text"
        in task.call("experiment", "import", stdin="date,name,auc\n01/02/2026,a,1").stderr
    )


@needs_data
@pytest.mark.parametrize(
    ("path", "total", "metric", "numbers"),
    [
        ("integrations/samples/kaggle-1.5.csv", 4, "LB", [0.8688, 0.86995]),
        ("integrations/samples/kaggle-1.7.csv", 3, "private LB", [0.86754, 0.87102]),
        ("integrations/samples/kaggle-2.2.csv", 5, "LB", [0.8688, 0.86995, 0.8731]),
        ("integrations/samples/mlflow-experiments.csv", 4, "oof_auc", [0.8712, 0.8765]),
        ("integrations/samples/mlflow-ui.csv", 4, "neg_logloss", [-0.412]),
        ("integrations/samples/wandb-runs.csv", 3, "lb_auc", [0.8688]),
        ("integrations/samples/nemo-rl-experiments.tsv", 3, "val_accuracy", [0.6135, 0.5982]),
        ("integrations/samples/autoresearch-results.tsv", 4, "val_bpb", [1.0124, 1.00785, 1.0193]),
        ("protocols/kaggle-session-protocol.txt", 5, "LB", [706.9, 600, 707.9, 869, 19545]),
        ("corpus/notes/autoresearch-mlx/results.tsv", 19, "val_bpb", None),
        ("corpus/notes/parameter-golf-zh/experiments.md", 18, "val_bpb", None),
        ("corpus/notes/traffic-leaderboard/docs/EXPERIMENT_LOG.md", 36, "LIVE score", None),
    ],
)
def test_real_logs_import_whole_and_once(task, path, total, metric, numbers):
    for _ in range(2):
        task.onward("experiment", "import", SHARED / path)
    found = [row["metrics"][metric] for row in rows(task)]
    assert len(found) == total
    if numbers:
        assert [number for number in found if number is not None] == numbers
    else:
        assert all(
            f"{number:.7g}" in (SHARED / path).read_text(encoding="utf-8") for number in found
        )


def test_a_column_s_heading_shows_its_cells_to_be_secrets(task):
    task.onward(
        "experiment", "import", "-", stdin="change,lb,password,max_tokens\na,1,hunter2x9,512"
    )
    tables = "| change | lb | api_key |\n|-|-|-|\n| b | 2 | hunter2x9Zq81kfLw |\n\n## Access\n"
    tables += "| host | password |\n|-|-|\n| staging | hunter2x9 |\n"
    task.write("HANDOFF.md", f"## Goal\nShip\n## Experiments\n{tables}")
    task.onward("import", "HANDOFF.md", "--task", "migrate")
    assert rows(task)[0]["params"] == {"password": "[redacted]", "max_tokens": "512"}
    assert "staging" in task.onward("show")
    assert not any(b"hunter2" in content for content in task.stored().values())


def test_a_row_that_only_mentions_or_resembles_an_experiment_is_another(task):
    tag = add(task, "Baseline", "lb=0.8")["tag"]
    for table in (
        f"change,lb\nMore dropout than {tag},0.7",
        "change,model,lb\nTuned,xgb,0.5",
        "change,model,lb\nTuned,resnet,0.6",
        f"change,oof\n{tag} rerun,0.1",
    ):
        task.onward("experiment", "import", "-", stdin=table)
    assert [row["history"]["lb"] for row in rows(task)] == [["0.8"], ["0.7"], ["0.5"], ["0.6"]]
    assert rows(task)[0]["metrics"]["oof"] == 0.1
