"""List the experiments of one task or of many, with what their numbers say."""

from collections.abc import Mapping, Sequence

from onward.base.text import count
from onward.experiments import (
    edit_row,
    export_csv,
    ledger_file,
    run_state,
    scores,
    select_rows,
    submissions,
    verdicts,
    wording,
)
from onward.experiments.analysis import Analysis, analyse
from onward.model import Json, Ledger
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def experiment_list(
    workspace: Workspace,
    *,
    sort: str = "",
    filter: Sequence[str] = (),
    limit: int | None = None,
    all: bool = False,
    csv: bool = False,
) -> Reply:
    store = workspace.store
    run_state.move_logs(store)
    if all:
        headers = store.headers()
    else:
        headers = task_choice.candidates(workspace) or [task_choice.choose_to_read(workspace)]
    ledgers = {header.name: ledger_file.load(store, header.name) for header in headers}
    select_rows.check_names(ledgers.values(), sort, filter)

    used = _used_today(workspace, ledgers)
    lines: list[str] = []
    data: Json = {"experiments": [], "summaries": {}}
    for task, ledger in ledgers.items():
        analysed, total = analyse(ledger), len(ledger.rows)
        findings = [
            f"- {text}" for _, text in wording.findings(ledger, analysed, used.get(task, 0))
        ]
        data["summaries"][task] = _summary(ledger, analysed)
        outliers = analysed.outlier_ids
        ledger.rows = select_rows.choose(ledger, sort, filter, limit)
        for row in ledger.rows:
            as_json = edit_row.as_json(row, ledger, task)
            data["experiments"].append(as_json | {"outlier": row.id in outliers})
        if total:
            title = f"# {task} · {len(ledger.rows):,} of {count(total, 'experiment')}"
            table = wording.table(ledger, _present_verdicts(workspace, ledger))
            lines += [title, *table, "", *findings, ""]
    text = export_csv.to_csv(ledgers) if csv else "\n".join(lines)
    if not text:
        text = "No experiment yet. Log one with `onward experiment run` or `onward experiment add`."
        if len(ledgers) < len(store.task_names()):
            text += " `--all` lists those of the other tasks."
    return Reply(text, data)


def _present_verdicts(workspace: Workspace, ledger: Ledger) -> dict[str, str]:
    if not any(map(verdicts.is_under_way, ledger.rows)):
        return {}
    from onward.jobs import job_list  # loads the conversations

    return job_list.present_verdicts(workspace, ledger)


def _used_today(workspace: Workspace, ledgers: Mapping[str, Ledger]) -> dict[str, int]:
    """Count today's submissions of each task that has a quota."""
    tasks = [task for task, ledger in ledgers.items() if submissions.quota(ledger)]
    if not tasks:
        return {}
    from onward.jobs import job_list, quota  # loads the conversations

    jobs = job_list.every(workspace)
    return {task: quota.used_today(workspace.store, task, ledgers[task], jobs) for task in tasks}


def _summary(ledger: Ledger, analysed: Analysis) -> Json:
    awaited = analysed.public or analysed.main
    unscored = [
        row.n
        for row in ledger.rows
        if row.metrics.get(awaited, scores.PENDING).lower() == scores.PENDING
        and not verdicts.was_rejected(row)
    ]
    return {
        "metric": analysed.main or None,
        "direction": analysed.direction if analysed.main else None,
        "best": analysed.best.n if analysed.best else None,
        "waiting": unscored,
        "pending": [row.n for row in analysed.waiting],
        "pairs": len(analysed.pairs),
        "correlation": analysed.correlation,
        "outliers": [pair.row.n for pair in analysed.outliers],
    }
