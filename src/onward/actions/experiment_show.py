"""All about one experiment, and its run."""

from onward.base import dates
from onward.base.text import code
from onward.brief import experiments as wording
from onward.brief import jobs as job_wording
from onward.brief.wording import inline
from onward.experiments import scores
from onward.store import runs
from onward.tasks import experimenting
from onward.tasks.workspace import Reply, Workspace
from onward.verify import jobs


def run(workspace: Workspace, which: str) -> Reply:
    header, ledger, row = experimenting.located(workspace, which)
    lines = [f"# {header.name} · experiment {row.n}, {row.tag}", inline(row.change)]
    for name, cell in row.metrics.items():
        folds = " ".join(f"{number:.5g}" for number in scores.folds(cell))
        lines.append(
            f"- {inline(name)}: {inline(wording.short(cell))}" + f" (folds {folds})" * bool(folds)
        )
    code_at = " and ".join(filter(None, (row.commit, row.snapshot and f"snapshot {row.snapshot}")))
    about = {**row.params, "Verdict": row.verdict, "Date": row.date, "Code": code_at}
    lines += [f"- {inline(name)}: {inline(text)}" for name, text in about.items() if text]
    data = experimenting.as_json(row, ledger, header.name) | {"run": None}
    if (record := runs.load(workspace.store, row.id)) or row.verdict == scores.RUNNING:
        job, record = jobs.of_run(workspace.store, row), record or runs.Run()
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
