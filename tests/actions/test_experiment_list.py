import csv
import io

from tests.actions.test_experiment_add import add, rows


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
