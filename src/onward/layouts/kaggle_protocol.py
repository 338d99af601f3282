"""The Kaggle session protocol: one folder for all competitions, in Claude Code's own folder."""

import os
import re

from onward.base.text import sentence
from onward.experiments import ledger_file
from onward.layouts import export_pieces
from onward.layouts.spec import Export, Layout, Subject
from onward.notefiles import table_cells

KINDS = (
    "rule",
    "dead-end",
    "next",
    "blocker",
    "waiting",
    "decision",
    "permission",
    "lesson",
    "fact",
    "assumption",
    "skill",
    "file",
)


def home(root: str) -> str:
    claude = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    names = (
        re.sub(r"[^A-Za-z0-9]", "-", root),
        os.path.basename(root),
    )  # the host's, or a person's
    folders = [os.path.join(claude, "projects", name, "sessions") for name in names]
    return next(filter(os.path.isdir, folders), folders[0])


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]
    head = export_pieces.head(
        subject, Session=export.session, Project=os.path.basename(export.root)
    )
    state = {
        "Goal": export_pieces.field(subject, "goal", "done_when", "out_of_scope"),
        "Current Subtask": export_pieces.field(subject, "now"),
        "Status": export_pieces.field(subject, "status"),
        "Plan": export_pieces.entries(subject, "step", under="step"),
        "Blockers": export_pieces.entries(subject, "blocker", under="blocker") or ["None known."],
        "Next Actions": export_pieces.entries(subject, "next", under="next"),
    }
    states = (
        f"{s.task.name}: {sentence(s.task.status or s.task.now or s.task.goal)}"
        for s in export.subjects
    )
    handoff = {"TL;DR": ["Summary: " + " ".join(map(table_cells.to_line, states))]}
    handoff |= {
        f"If Resuming {each.task.name}": _part(each, each is subject) for each in export.subjects
    }
    return {
        "session_state.md": export_pieces.document("Session State", head, state),
        "timeline.md": export_pieces.document(
            "Timeline (append-only)", [], export_pieces.timeline(export.subjects)
        ),
        "experiments.md": export_pieces.document("Experiment Log", ["", *_experiments(export)], {}),
        "handoff.md": export_pieces.document("Handoff — Resume Instructions", [], handoff),
    }


def _part(subject: Subject, has_state_file: bool) -> list[str]:
    fields = export_pieces.fields(subject, "goal", "done_when", "out_of_scope", "now", "status")
    steps = [] if has_state_file else export_pieces.entries(subject, "step")
    return [*fields, *export_pieces.entries(subject, *KINDS), *steps]


def _experiments(export: Export) -> list[str]:
    """The template's columns, and after them any others."""
    names = {"oof": "OOF", "lb": "LB"}
    for subject in export.subjects:
        for name, direction in subject.ledger.metrics.items():
            names.setdefault(name.casefold(), ledger_file.heading(name, direction))
    _, _, *others = names.values()
    rows = [(row, each.task.name) for each in export.subjects for row in each.ledger.rows]
    others += ["Parameters"] * any(row.params for row, _ in rows)
    header = ["#", "Timestamp", "Competition", "Change", "OOF", "LB", "Verdict", *others]
    lines = [table_cells.to_row(header), "|---" * len(header) + "|"]
    for n, (row, task) in enumerate(sorted(rows, key=lambda pair: pair[0].date), 1):
        scored = {name.casefold(): cell for name, cell in row.metrics.items()}
        oof, lb, *more = (scored.get(name, "—") for name in names)
        line = [
            str(n),
            row.date,
            task,
            row.change,
            oof,
            lb,
            row.verdict,
            *more,
            ledger_file.format_params(row.params),
        ]
        lines.append(table_cells.to_row(line[: len(header)]))
    return lines


LAYOUT = Layout(
    ["handoff.md", "session_state.md"],
    "sessions",
    home,
    has_sessions=True,
    write=write,
    every_task=True,
)
