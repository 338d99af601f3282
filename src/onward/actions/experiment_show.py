"""Show one experiment, and how its run stands."""

from collections.abc import Iterator
from functools import cached_property

from onward.base import dates
from onward.base.job_states import UNKNOWN
from onward.base.text import code, inline, listing
from onward.brief import jobs as job_wording
from onward.experiments import (
    edit_row,
    ledger_file,
    outputs,
    run_state,
    scores,
    submissions,
    sweeps,
    verdicts,
    wording,
)
from onward.jobs import job_list, log_tail, saved_jobs
from onward.model import Experiment, Job, Json
from onward.workspace.workspace import Reply, Workspace


def experiment_show(workspace: Workspace, *, which: str) -> Reply:
    run_state.move_logs(workspace.store)
    header, ledger, row = edit_row.located(workspace, which)
    run_lines, run_data = _describe_run(workspace, row)
    lineage = _Lineage(workspace, header.name, ledger.rows)
    title = f"# {header.name} · experiment {row.n}, {row.tag}"
    lines = [title, inline(row.change), *_describe_row(row), *lineage.lines(row), *run_lines]
    data = {"run": run_data, "overwritten": lineage.overwritten(row)}
    return Reply("\n".join(lines), edit_row.as_json(row, ledger, header.name) | data)


def _describe_row(row: Experiment) -> list[str]:
    lines = []
    for name, cell in row.metrics.items():
        line = f"- {inline(name)}: {inline(wording.short(cell))}"
        if folds := scores.folds(cell):
            line += f" (folds {' '.join(f'{number:.5g}' for number in folds)})"
        lines.append(line)
    source = " and ".join(filter(None, (row.commit, row.snapshot and f"snapshot {row.snapshot}")))
    sent = (f"{key} {row.submission[key]}" for key in submissions.FIELDS if key in row.submission)
    facts = {**row.params, "Status": verdicts.status(row), "Verdict": row.verdict}
    facts |= {"Submission": ", ".join(sent), "Date": row.date, "Code": source}
    return lines + [f"- {inline(name)}: {inline(text)}" for name, text in facts.items() if text]


class _Lineage:
    """What a run was built on and what it wrote. Another task's run may have overwritten that."""

    def __init__(self, workspace: Workspace, task: str, rows: list[Experiment]) -> None:
        self._workspace, self._task, self._own = workspace, task, rows
        self._states: dict[tuple[str, str], tuple[str, str]] = {}  # by a row's id and a path

    @cached_property
    def _rows(self) -> dict[str, tuple[str, Experiment]]:
        """Return every task's rows by their tags, each with its name as seen from this task."""
        store, rows = self._workspace.store, dict[str, tuple[str, Experiment]]()
        for task in (name for name in store.task_names() if name != self._task):
            rows |= {
                r.tag: (f"#{r.n} of {task}", r) for r in ledger_file.try_load(store, task).rows
            }
        return rows | {row.tag: (f"#{row.n}", row) for row in self._own}

    def lines(self, row: Experiment) -> Iterator[str]:
        for path in row.outputs:
            yield f"- Output: {self._output(row, path)}"
        by_number = {str(other.n): other.tag for other in self._own} if row.parents else {}
        for typed in row.parents:
            name, parent = self._rows.get(by_number.get(typed.lstrip("#"), typed), (typed, None))
            if not parent:
                yield f"- Built on {inline(name)}, which is no longer in a ledger"
                continue
            used = [self._output(parent, path) for path in parent.outputs]
            used += [verdicts.describe(parent)] if verdicts.was_rejected(parent) else []
            facts = f" ({inline('; '.join(used))})" if used else ""
            yield f"- Built on {name} {inline(parent.change, 90)}{facts}"
        if children := [f"#{other.n}" for other in self._own if row.tag in other.parents]:
            yield f"- Used by {listing(children, 10)}"

    def overwritten(self, row: Experiment) -> dict[str, str | None]:
        """Return each output that was overwritten, with the tag of the run that did it."""
        states = {path: self._state(row, path) for path in row.outputs}
        return {
            path: by or None for path, (state, by) in states.items() if state == outputs.CHANGED
        }

    def _state(self, row: Experiment, path: str) -> tuple[str, str]:
        if (row.id, path) not in self._states:  # a checkpoint is slow to fingerprint
            others = (other for _, other in self._rows.values())
            self._states[row.id, path] = outputs.state(self._workspace.root, row, path, others)
        return self._states[row.id, path]

    def _output(self, row: Experiment, path: str) -> str:
        state, by = self._state(row, path)
        if state == outputs.CHANGED:
            state = f"overwritten by {self._rows[by][0]}" if by else "overwritten since"
        return f"{inline(path)}, {state}"


def _describe_run(workspace: Workspace, row: Experiment) -> tuple[list[str], Json | None]:
    """Return the lines and the JSON of the row's run, or nothing if it was only logged."""
    store, id = workspace.store, sweeps.run_id(row)
    jobs = list(saved_jobs.of_row(store, row))
    if sweeps.launched(row):  # of which transcripts and schedulers may have news
        listed = [job for job in job_list.gather(workspace) if job.row and job.row.id == row.id]
        jobs = listed or jobs
    # The log outlives the record, which `git clean` deletes and a moved task leaves behind.
    run = run_state.load(store, id) or run_state.RunState()
    only_log = Job(state=UNKNOWN, row=row, log=run_state.find_log(store, id))
    if not (jobs or only_log.log):
        return [], None
    shown = [log_tail.with_log(store, job) for job in jobs or [only_log]]
    job = shown[0]
    seconds = None
    if run.ended and not job.handle:
        seconds = dates.seconds(run.ended) - dates.seconds(run.began)
    lines = [f"- Command: {code(inline(run.command))}"] if run.command else []
    for one in shown if jobs else ():
        took = f" It took {dates.span(seconds)}." if seconds else ""
        lines.append(f"- {inline(job_wording.place(one)) or 'Run'}: {job_wording.state(one)}{took}")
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
