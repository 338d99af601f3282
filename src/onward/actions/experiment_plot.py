"""Plot the scores of a task's ledger."""

import os

from onward.base import fs
from onward.base.text import clip
from onward.errors import OnwardError, UsageError
from onward.experiments import ledger_file, objective
from onward.experiments.analysis import analyse
from onward.report import chart_data, draw_svg
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace


def experiment_plot(workspace: Workspace, *, out: str | None = None, metric: str = "") -> Reply:
    task = task_choice.choose_to_read(workspace).name
    ledger = ledger_file.load(workspace.store, task)
    if out:
        path = user_input.output_path(workspace, out)
    else:
        path = workspace.store.path("local", "pictures", f"{task}.png")
    form = os.path.splitext(path)[1][1:].lower()
    if form not in ("png", "svg"):
        raise UsageError(f"{out} names no picture: end it in .png or .svg")
    chosen = objective.metric_named(ledger, metric)
    if metric and not chosen:
        raise OnwardError(
            f"{task} has no metric {clip(metric, 40)!r}: see `onward experiment list`"
        )
    plots = chart_data.of_ledger(ledger, analyse(ledger), chosen)
    if not plots:
        raise OnwardError(f"{task} has no score to plot yet: see `onward experiment list`")
    fs.replace_file(path, draw_svg.picture(plots, form))
    return Reply(f"Plotted {task} to {out or path}.", {"task": task, "path": path})
