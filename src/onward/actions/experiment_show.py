"""All about one experiment, and its run."""

from onward.base import dates
from onward.base.text import code, inline
from onward.brief import jobs as job_wording
from onward.experiments import edit_row, run_state, scores, wording
from onward.jobs import job_state
from onward.workspace.workspace import Reply, Workspace


def run(workspace: Workspace, which: str) -> Reply:
    header, ledger, row = edit_row.located(workspace, which)
    lines = [f"# {header.name} · experiment {row.n}, {row.tag}", inline(row.change)]
    for name, cell in row.metrics.items():
        folds = " ".join(f"{number:.5g}" for number in scores.folds(cell))
        lines.append(
            f"- {inline(name)}: {inline(wording.short(cell))}" + f" (folds {folds})" * bool(folds)
        )
    code_at = " and ".join(filter(None, (row.commit, row.snapshot and f"snapshot {row.snapshot}")))
    about = {**row.params, "Verdict": row.verdict, "Date": row.date, "Code": code_at}
    lines += [f"- {inline(name)}: {inline(text)}" for name, text in about.items() if text]
    data = edit_row.as_json(row, ledger, header.name) | {"run": None}
    if (record := run_state.load(workspace.store, row.id)) or row.verdict == scores.RUNNING:
        job, record = job_state.of_run(workspace.store, row), record or run_state.RunState()
        took = dates.seconds(record.ended) - dates.seconds(record.began) if record.ended else None
        lines += [f"- Command: {code(inline(record.command))}"] * bool(record.command)
        lines.append(
            f"- Run: {job_wording.state(job)}" + (f" It took {dates.span(took)}." if took else "")
        )
        lines += [f"- Log: {job.log}"] * bool(job.log)
        data["run"] = {
            "command": record.command or None, "exit_code": record.exit_code,
            "log": job.log or None,
            "state": job.state, "seconds": took, "last_line": job.last_line or None,
        }  # fmt: skip
    return Reply("\n".join(lines), data)
