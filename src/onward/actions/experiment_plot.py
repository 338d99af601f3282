"""Plot the scores of a task's ledger."""

import os

from onward.base import fs
from onward.base.text import clip
from onward.errors import OnwardError, UsageError
from onward.experiments import ledger_file
from onward.experiments.analysis import analyse
from onward.report import charts, drawing
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace


def plot(workspace: Workspace, out: str | None = None, metric: str = "") -> Reply:
    header = task_choice.choose_to_read(workspace)
    ledger = ledger_file.load(workspace.store, header.name)
    path = (
        user_input.output_path(workspace, out)
        if out
        else workspace.store.path("local", "pictures", f"{header.name}.png")
    )
    form = os.path.splitext(path)[1][1:].lower()
    if form not in ("png", "svg"):
        raise UsageError(f"{out} names no picture: end it in .png or .svg")
    names = [name for name in ledger.metrics if name.casefold() == metric.casefold()]
    if metric and not names:
        raise OnwardError(
            f"{header.name} has no metric {clip(metric, 40)!r}: see `onward experiment list`"
        )
    if not (drawn := charts.of_ledger(ledger, analyse(ledger), *names)):
        raise OnwardError(f"{header.name} has no score to plot yet: see `onward experiment list`")
    fs.replace_file(path, drawing.picture(header.name, drawn, form))
    return Reply(f"Plotted {header.name} to {out or path}.", {"task": header.name, "path": path})


run = plot
