"""Set the one metric by which a task's experiments are ranked."""

import re

from onward.base.text import inline
from onward.errors import UsageError
from onward.experiments import edit_row, ledger_file, objective, scores, submissions, wording
from onward.experiments.analysis import analyse
from onward.experiments.edit_row import Details
from onward.model import Json
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def experiment_objective(
    workspace: Workspace,
    *,
    name: str = "",
    lower: bool = False,
    higher: bool = False,
    quota: int = 0,
    competition: str = "",
) -> Reply:
    """Set the objective, the quota or the competition, if any is given, and tell what they are."""
    if (lower and higher) or bool(name) != (lower or higher):
        raise UsageError("give the metric's name, and one of --lower and --higher")
    if name:
        (name,) = edit_row.validated(workspace, Details(metrics={name: ""})).metrics
    # Its page's address will do as well.
    competition = re.sub(
        r"^https://(?:www\.)?kaggle\.com/c(?:ompetitions)?/([^/?#]+).*", r"\1", competition
    )
    if competition and not re.fullmatch(submissions.SLUG, competition):
        raise UsageError("--competition must be its name as in its address, such as titanic")
    is_change = bool(name or quota or competition)
    with workspace.store.lock():
        if is_change:
            header = edit_row.task_for_experiments(workspace)
        else:
            header = task_choice.choose_to_read(workspace)
        ledger = ledger_file.load(workspace.store, header.name)
        if name:
            column = ledger.column(name)
            ledger.metrics[column] = scores.LOWER if lower else scores.HIGHER
            objective.put_setting(ledger, objective.OBJECTIVE, column)
        if quota:
            objective.put_setting(ledger, objective.QUOTA, str(quota))
        if competition:
            objective.put_setting(ledger, objective.COMPETITION, competition)
        competition = submissions.competition(ledger)
        analysed, quota = analyse(ledger), submissions.quota(ledger)
        measure = wording.measure(analysed) if analysed.main else "not known"
        ending = "." if analysed.is_set else ", and is not set."
        allowance = f" {quota} submissions a day." if quota else ""
        allowance += f" Its competition is {inline(competition, 100)}." if competition else ""
        text = f"The objective of {header.name} is {measure}{ending}{allowance}"
        if is_change:
            edit_row.save(workspace, header, ledger, text)
    if analysed.best:
        text += f" Best: {wording.describe(analysed.best, wording.CHANGE, analysed.main)}"
    elif analysed.main and ledger.rows:
        text += f" No run has it yet: the ledger has {', '.join(ledger.metrics)}."
    data: Json = {
        "task": header.name,
        "metric": analysed.main or None,
        "direction": analysed.direction,
        "quota": quota or None,
        "competition": competition or None,
        "assumed": not analysed.is_set,
    }
    return Reply(text, data)
