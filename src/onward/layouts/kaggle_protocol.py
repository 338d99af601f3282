"""The Kaggle session protocol: one folder for all competitions, in Claude Code's own folder."""

import os
import re

from onward.base.text import sentence
from onward.layouts import export_pieces
from onward.layouts.spec import Export, Layout
from onward.notefiles import table_cells

KINDS = (
    "rule dead-end next blocker waiting decision permission lesson fact assumption skill file"
).split()


def home(root: str) -> str:
    """Return the folder of sessions, under Claude Code's name for the project or a person's."""
    claude = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    names = (re.sub(r"[^A-Za-z0-9]", "-", root), os.path.basename(root))
    folders = [os.path.join(claude, "projects", name, "sessions") for name in names]
    return next(filter(os.path.isdir, folders), folders[0])


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]
    project = os.path.basename(export.root)
    head = export_pieces.head(subject, Session=export.session, Project=project)
    state = {
        "Goal": export_pieces.field(subject, "goal", "done_when", "out_of_scope"),
        "Current Subtask": export_pieces.field(subject, "now"),
        "Status": export_pieces.field(subject, "status"),
        "Plan": export_pieces.entries(subject, "step", under="step"),
        "Blockers": export_pieces.entries(subject, "blocker", under="blocker") or ["None known."],
        "Next Actions": export_pieces.entries(subject, "next", under="next"),
    }
    tasks = [other.task for other in export.subjects]
    states = (f"{task.name}: {sentence(task.status or task.now or task.goal)}" for task in tasks)
    handoff = {"TL;DR": ["Summary: " + " ".join(map(table_cells.to_line, states))]}
    for other in export.subjects:
        part = export_pieces.fields(other, "goal", "done_when", "out_of_scope", "now", "status")
        part += export_pieces.entries(other, *KINDS)
        if other is not subject:  # only the first has its steps in the state file
            part += export_pieces.entries(other, "step")
        handoff[f"If Resuming {other.task.name}"] = part
    timeline = export_pieces.timeline(export.subjects)
    return {
        "session_state.md": export_pieces.document("Session State", head, state),
        "timeline.md": export_pieces.document("Timeline (append-only)", [], timeline),
        "experiments.md": export_pieces.document("Experiment Log", ["", *_experiments(export)], {}),
        "handoff.md": export_pieces.document("Handoff — Resume Instructions", [], handoff),
    }


def _experiments(export: Export) -> list[str]:
    """Return the lines of a table with the protocol's columns, and after them any others."""
    from onward.experiments import ledger_file  # which a search for notes spares

    metrics = {"oof": "OOF", "lb": "LB"}
    rows = []
    for subject in export.subjects:
        for name, direction in subject.ledger.metrics.items():
            metrics.setdefault(name.casefold(), ledger_file.heading(name, direction))
        rows += [(row, subject.task.name) for row in subject.ledger.rows]
    _, _, *others = metrics.values()
    header = ["#", "Timestamp", "Competition", "Change", "OOF", "LB", "Verdict", *others]
    has_params = any(row.params for row, _ in rows)
    if has_params:
        header.append("Parameters")
    lines = [table_cells.to_row(header), "|---" * len(header) + "|"]
    for number, (row, task) in enumerate(sorted(rows, key=lambda pair: pair[0].date), 1):
        scored = {name.casefold(): cell for name, cell in row.metrics.items()}
        oof, lb, *more = (scored.get(name, "—") for name in metrics)
        cells = [str(number), row.date, task, row.change, oof, lb, row.verdict, *more]
        if has_params:
            cells.append(ledger_file.format_params(row.params))
        lines.append(table_cells.to_row(cells))
    return lines


LAYOUT = Layout(
    ["handoff.md", "session_state.md"],
    "sessions",
    home,
    has_sessions=True,
    write=write,
    every_task=True,
)
