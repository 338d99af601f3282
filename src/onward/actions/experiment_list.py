"""List the experiments of one task or of many, with what their numbers say."""

from typing import Any

from onward.base.text import count
from onward.experiments import (
    analysis,
    edit_row,
    export_csv,
    ledger_file,
    scores,
    select_rows,
    wording,
)
from onward.experiments.select_rows import RowFilter
from onward.model import Json
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def list_experiments(
    workspace: Workspace, query: RowFilter | None = None, *, csv: bool = False
) -> Reply:
    query = query or RowFilter()
    headers = (
        workspace.store.headers()
        if query.all
        else task_choice.candidates(workspace) or [task_choice.choose_to_read(workspace)]
    )
    tables = {header.name: ledger_file.load(workspace.store, header.name) for header in headers}
    select_rows.check(query, tables.values())
    lines: list[str] = []
    data: Json = {"experiments": [], "summaries": {}}
    for name, ledger in tables.items():
        found = analysis.analyse(ledger)
        findings = [f"- {text}" for _, text in wording.findings(ledger, found)]
        unscored = [
            row.n
            for row in ledger.rows
            if row.metrics.get(found.public or found.main, scores.PENDING).lower() == scores.PENDING
            and not scores.was_rejected(row.verdict)
        ]
        total, ledger.rows = len(ledger.rows), select_rows.chosen(ledger, query)
        outliers = {pair.row.id for pair in found.outliers}
        data["summaries"][name] = _summary(found, unscored)
        data["experiments"] += [
            edit_row.as_json(row, ledger, name) | {"outlier": row.id in outliers}
            for row in ledger.rows
        ]
        if total:
            lines += [
                f"# {name} · {len(ledger.rows):,} of {count(total, 'experiment')}",
                *wording.table(ledger),
                "",
                *findings,
                "",
            ]
    text = export_csv.to_csv(tables) if csv else "\n".join(lines)
    return Reply(text or "No experiment yet. Log one with `onward experiment add CHANGE`.", data)


def run(workspace: Workspace, csv: bool = False, **query: Any) -> Reply:
    return list_experiments(workspace, RowFilter(**query), csv=csv)


def _summary(found: analysis.Analysis, unscored: list[int]) -> Json:
    return {
        "metric": found.main or None, "direction": found.direction if found.main else None,
        "best": found.best and found.best.n, "waiting": unscored,
        "pending": [row.n for row in found.waiting],
        "pairs": len(found.pairs), "correlation": found.correlation,
        "outliers": [pair.row.n for pair in found.outliers],
    }  # fmt: skip
