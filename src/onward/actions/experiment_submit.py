"""Send a file to the task's competition, as a submission of one experiment."""

import os
import shlex

from onward.base import dates
from onward.base.text import inline
from onward.errors import OnwardError, UsageError
from onward.experiments import edit_row, objective, submissions, wording
from onward.experiments.edit_row import Details
from onward.hosts.table import TERMINAL
from onward.jobs import clients, job_list, kaggle, quota
from onward.model import Experiment, Ledger, new_id
from onward.repo import fingerprints
from onward.tasks import dead_end_guard
from onward.workspace import user_input
from onward.workspace.workspace import Reply, Workspace

LONGEST_MESSAGE = 400  # bytes


def experiment_submit(
    workspace: Workspace, *, which: str, file: str, message: str = "", again: bool = False
) -> Reply:
    header, ledger, run = edit_row.located(workspace, which)
    competition = kaggle.competition_of(ledger, header.name)
    path = user_input.existing_path(workspace, file)
    if not os.path.isfile(path):
        raise UsageError(f"{file} is a folder: give the file to submit")
    text = user_input.clean(workspace, message, "--message") or run.change
    submission = {
        "file": os.path.basename(path),
        "message": f"{run.tag} {inline(text, LONGEST_MESSAGE)}",
        "content": fingerprints.read_id(path)[:8],
    }
    if not again:
        for one in (ledger, *quota.other_ledgers(workspace.store, header.name, ledger)):
            _refuse_repeat(one, submission["content"], file)
    command = kaggle.submit_command(competition, path, submission["message"])
    warnings = _guard(workspace, command)
    try:
        ref, remaining = kaggle.submit(command)
    except clients.TimedOut as error:
        raise OnwardError(f"{error}. Run `onward experiment pull` to see if it arrived") from None
    except OnwardError as error:
        raise OnwardError(workspace.store.scrub(str(error))) from None

    with workspace.store.lock():
        header, ledger, run = edit_row.located(workspace, run.tag)
        row = _add_submission(
            workspace, ledger, run, {"ref": ref, **submission} if ref else submission
        )
        edit_row.save_row(workspace, header, ledger, row)
    used = quota.used_today(workspace.store, header.name, ledger, job_list.every(workspace))
    allowed = f" of {submissions.quota(ledger)}" if submissions.quota(ledger) else ""
    lines = [
        f"Submitted {submission['file']} to {competition}: {wording.describe(row, 200)}",
        f"That makes {used}{allowed} today (UTC)."
        + (remaining and f" Kaggle allows {remaining} more."),
        "`onward experiment pull` fetches its score.",
    ]
    return Reply("\n".join(lines), edit_row.as_json(row, ledger, header.name), warnings=warnings)


def _refuse_repeat(ledger: Ledger, content: str, file: str) -> None:
    public = objective.public(ledger.metrics)
    for row in submissions.made(ledger):
        if row.submission.get("content") == content:
            raise OnwardError(
                f"{file} was submitted {dates.ago(submissions.sent_at(row))}, as "
                f"{wording.describe(row, 90, public)}. Add --again to send it once more"
            )


def _guard(workspace: Workspace, command: list[str]) -> list[str]:
    """Apply the rules on `kaggle competitions submit`, which no hook sees through Onward."""
    entries = dead_end_guard.against(workspace, shlex.join(command), is_command=True)
    stops = [entry for entry in entries if entry.stop and workspace.conversation != TERMINAL]
    if stops:
        line = dead_end_guard.describe(workspace, stops[:1], is_declined=True)[0]
        raise OnwardError(f"{line} If they lift the rule: `onward resolve {stops[0].id}`")
    return dead_end_guard.describe(workspace, entries, is_declined=False) if entries else []


def _add_submission(
    workspace: Workspace, ledger: Ledger, run: Experiment, submission: dict[str, str]
) -> Experiment:
    """Put the submission on the run's row; or on one of its own, if the run has had one."""
    run = submissions.set_refused_aside(ledger, run)
    if run.submission or objective.public(ledger.metrics) in run.metrics:
        run = submissions.another(run, ledger, new_id())
        run = run._replace(n=ledger.next_number(), date=dates.local(dates.now(), dates.MINUTE))
        ledger.rows.append(run)
    row = edit_row.with_details(workspace, ledger, run, Details(submitted=True))
    row = row._replace(submission=submission)
    ledger.rows[ledger.rows.index(run)] = row
    return row
