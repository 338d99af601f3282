"""Submit to a competition and fetch its scores, through the user's own `kaggle` command."""

import re
from datetime import datetime

from onward.errors import OnwardError
from onward.experiments import guess_columns, read_tables, submissions
from onward.experiments.guess_columns import ImportedRow
from onward.jobs import clients
from onward.language import scheduler_answers
from onward.model import Ledger
from onward.workspace.workspace import Workspace

UPLOAD_SECONDS, LIST_SECONDS = 1_800, 30
PAGE = 200  # the most submissions that the client lists


def competition_of(ledger: Ledger, task: str) -> str:
    """Return the task's competition. It is checked here, since anyone can edit the ledger."""
    name = submissions.competition(ledger)
    if not re.fullmatch(submissions.SLUG, name):
        lack = (
            f"{name[:60]!r} is not a competition's name" if name else f"{task} names no competition"
        )
        raise OnwardError(f"{lack}: set it with `onward experiment objective --competition NAME`")
    return name


def submit_command(competition: str, file: str, message: str) -> list[str]:
    return ["kaggle", "competitions", "submit", competition, "-f", file, "-m", message]


def submit(command: list[str]) -> tuple[str, str]:
    """Return the submission's ref, and how many remain today. Older clients tell neither."""
    printed = clients.run(command, seconds=UPLOAD_SECONDS)
    ref = "".join(scheduler_answers.submission_refs(printed.output)[:1])
    # The client exits with 0 after Ctrl-C too, and older ones after a failed upload.
    if printed.status or not (ref or "successfully" in printed.output.lower()):
        raise OnwardError(f"Kaggle took no submission: {printed.complaint}")
    return ref, "".join(re.findall(r"(\d+) submissions? remaining today", printed.output)[:1])


def fetch(workspace: Workspace, competition: str) -> list[ImportedRow]:
    question = ["kaggle", "competitions", "submissions", competition, "-v"]
    printed = clients.run([*question, "--page-size", str(PAGE)], seconds=LIST_SECONDS)
    if printed.status and "unrecognized arguments" in printed.errors:  # before version 1.8
        printed = clients.run(question, seconds=LIST_SECONDS)
    text = workspace.sift(printed.output)
    tables = (
        [] if printed.status else read_tables.read(text, "Kaggle's answer", guess_columns.is_known)
    )
    rows = [row for row in guess_columns.read(tables, datetime.now()).found if row.is_submission]
    if not rows and (printed.status or "No submissions found" not in text):
        raise OnwardError(f"Kaggle gave no submissions of {competition}: {printed.complaint}")
    return rows
