"""Show one experiment, and how its run stands."""

from onward.base import dates
from onward.base.text import code, inline
from onward.brief import jobs as job_wording
from onward.experiments import edit_row, run_state, scores, wording
from onward.jobs import job_state
from onward.model import Experiment, Json
from onward.store.notes_folder import Store
from onward.workspace.workspace import Reply, Workspace


def experiment_show(workspace: Workspace, *, which: str) -> Reply:
    run_state.move_logs(workspace.store)
    header, ledger, row = edit_row.located(workspace, which)
    run_lines, run_data = _describe_run(workspace.store, row)
    title = f"# {header.name} · experiment {row.n}, {row.tag}"
    text = "\n".join([title, inline(row.change), *_describe_row(row), *run_lines])
    return Reply(text, edit_row.as_json(row, ledger, header.name) | {"run": run_data})


def _describe_row(row: Experiment) -> list[str]:
    lines = []
    for name, cell in row.metrics.items():
        line = f"- {inline(name)}: {inline(wording.short(cell))}"
        if folds := scores.folds(cell):
            line += f" (folds {' '.join(f'{number:.5g}' for number in folds)})"
        lines.append(line)
    source = " and ".join(filter(None, (row.commit, row.snapshot and f"snapshot {row.snapshot}")))
    facts = {**row.params, "Verdict": row.verdict, "Date": row.date, "Code": source}
    return lines + [f"- {inline(name)}: {inline(text)}" for name, text in facts.items() if text]


def _describe_run(store: Store, row: Experiment) -> tuple[list[str], Json | None]:
    """Return the lines and the JSON of the row's run, or nothing if it was only logged."""
    job, record = job_state.of_run(store, row), run_state.load(store, row.id)
    if not (record or job.log or row.verdict == scores.RUNNING):
        return [], None
    # The log outlives the record, which `git clean` deletes and a moved task leaves behind.
    run = record or run_state.RunState()
    seconds = dates.seconds(run.ended) - dates.seconds(run.began) if run.ended else None
    lines = []
    if run.command:
        lines.append(f"- Command: {code(inline(run.command))}")
    if record or row.verdict == scores.RUNNING:
        took = f" It took {dates.span(seconds)}." if seconds else ""
        lines.append(f"- Run: {job_wording.state(job)}{took}")
    if job.log:
        lines.append(f"- Log: {job.log}")
    data = {
        "command": run.command or None,
        "exit_code": run.exit_code,
        "log": job.log or None,
        "state": job.state,
        "seconds": seconds,
        "last_line": job.last_line or None,
    }
    return lines, data
