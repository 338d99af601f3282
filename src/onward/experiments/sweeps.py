"""A run that logs several trials. Each has its row, so that a crash costs only the unfinished one.

The first trial fills the run's own row. Once that is known to be one of several, a further row
stands for the rest of the run. It names the run among its jobs, and always comes last.
"""

from onward.experiments import verdicts
from onward.model import Experiment, Ledger, new_id

RUN = "run:"  # before the id of the row with which the run began


def run_id(row: Experiment) -> str:
    """Return the id under which the row's run has its record and its log."""
    return next((job.removeprefix(RUN) for job in row.jobs if job.startswith(RUN)), row.id)


def row_of_run(ledger: Ledger, id: str) -> Experiment | None:
    """Return the row that stands for a run now."""
    rest = (row for row in ledger.rows if RUN + id in row.jobs)
    return next(rest, None) or next((row for row in ledger.rows if row.id == id), None)


def close_first_trial(ledger: Ledger, row: Experiment, name: str) -> Experiment:
    """Leave the run's first row to the trial of this name. Return a new row for the rest."""
    verdict = "" if verdicts.is_under_way(row) else row.verdict
    written = {path: id for path, id in row.outputs.items() if id}
    trial = row._replace(change=name or row.change, verdict=verdict, jobs={}, outputs=written)
    ledger.rows[ledger.rows.index(row)] = trial
    rest = Experiment(
        id=new_id(),
        n=ledger.next_number(),
        date=row.date,
        change=row.change,
        verdict=verdicts.SCHEDULED if row.jobs else verdicts.RUNNING,
        commit=row.commit,
        snapshot=row.snapshot,
        source=row.source,
        jobs={RUN + row.id: "", **row.jobs},
        outputs={path: "" for path in row.outputs if path not in written},
        parents=row.parents,
    )
    ledger.rows.append(rest)
    return rest


def is_rest(row: Experiment) -> bool:
    return run_id(row) != row.id


def launched(row: Experiment) -> dict[str, str]:
    """Return the row's jobs, without the mention of its run."""
    return {handle: state for handle, state in row.jobs.items() if not handle.startswith(RUN)}
