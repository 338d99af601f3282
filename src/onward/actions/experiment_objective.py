"""Set the one metric by which a task's experiments are ranked."""

from onward.errors import UsageError
from onward.experiments import (
    analysis,
    edit_row,
    ledger_file,
    objective,
    scores,
    submissions,
    wording,
)
from onward.experiments.edit_row import Details
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def run(
    workspace: Workspace,
    name: str = "",
    *,
    lower: bool = False,
    higher: bool = False,
    quota: int = 0,
) -> Reply:
    """With nothing to set, it only tells."""
    if bool(name) != lower + higher:
        raise UsageError("give the metric's name, and one of --lower and --higher")
    names = list(edit_row.validated(workspace, Details({name: ""})).metrics) if name else []
    with workspace.store.lock():
        is_set = name or quota
        header = (
            edit_row.task_for_experiments(workspace)
            if is_set
            else task_choice.choose_to_read(workspace)
        )
        ledger = ledger_file.load(workspace.store, header.name)
        for column in map(ledger.column, names):
            ledger.metrics[column] = scores.LOWER if lower else scores.HIGHER
            objective.put_setting(ledger, objective.OBJECTIVE, column)
        if quota:
            objective.put_setting(ledger, objective.QUOTA, str(quota))
        found = analysis.analyse(ledger)
        measure = wording.measure(found) if found.main else "not known"
        text = f"The objective of {header.name} is {measure}" + (
            "." if found.is_set else ", and is not set."
        )
        text += f" {quota} submissions a day." if (quota := submissions.quota(ledger)) else ""
        if is_set:
            edit_row.save(workspace, header, ledger, text)
    if found.best:
        text += f" Best: {wording.describe(found.best, wording.CHANGE, found.main)}"
    elif found.main and ledger.rows:
        text += f" No run has it yet: the ledger has {', '.join(ledger.metrics)}."
    data = {"task": header.name, "metric": found.main or None, "direction": found.direction}
    return Reply(text, data | {"assumed": not found.is_set, "quota": quota or None})
