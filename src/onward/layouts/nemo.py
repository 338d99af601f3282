"""NVIDIA's session memory: a folder per conversation under `session/`."""

from onward.base.text import code, sentence
from onward.layouts import export_pieces
from onward.layouts.spec import Export, Layout, Subject
from onward.model import Entry
from onward.notefiles.table_cells import to_line

MOST_FILES = 50


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]
    head = export_pieces.head(
        subject, Session=export.session, Repo=export.root, Branch=subject.task.header.branch
    )
    state = {
        "Goal": export_pieces.field(subject, "goal", "done_when", "out_of_scope"),
        "Current Subtask": export_pieces.field(subject, "now"),
        "Loaded Skills": export_pieces.entries(subject, "skill", under="skill"),
        "Current Status": export_pieces.field(subject, "status")
        + export_pieces.entries(subject, "fact", "decision"),
        "Plan": export_pieces.entries(subject, "step", under="step"),
        "Assumptions": export_pieces.entries(subject, "assumption", under="assumption"),
        "Blockers": export_pieces.entries(subject, "blocker", "waiting", under="blocker")
        or ["None known."],
    }
    noted = [entry for entry in subject.entries if entry.kind == "file"]
    files: dict[str, list[str]] = {"Inspected": [], "Changed": [], "Generated": []}
    for entry in noted:
        files[_role(entry, subject)] += export_pieces.bullets([entry], "file")
    unnoted = [path for path in subject.changed if not any(path in entry.text for entry in noted)]
    files["Changed"] += [f"- {to_line(code(path))} - uncommitted" for path in unnoted[:MOST_FILES]]
    parts = (subject.task.now or subject.task.goal, subject.task.status, f"Tree: {subject.tree}")
    summary = "Summary: " + " ".join(to_line(sentence(part)) for part in parts if part)
    handoff = {
        "Resume From Here": [summary, "", *export_pieces.check(subject)],
        "Next Actions": export_pieces.entries(subject, "next", under="next"),
        "Watch Outs": export_pieces.entries(
            subject, "rule", "dead-end", "permission", "lesson", under="rule"
        ),
    }
    written = {
        "session_state.md": export_pieces.document("Session State", head, state),
        "timeline.md": export_pieces.document("Timeline", [], export_pieces.timeline([subject])),
        "files.md": export_pieces.document("Files", [], files),
        "handoff.md": export_pieces.document("Handoff", [], handoff),
    }
    if subject.ledger.rows:
        from onward.experiments import export_csv  # which a search for notes spares

        written["experiments.tsv"] = export_csv.to_csv({subject.task.name: subject.ledger}, "\t")
    return written


def _role(entry: Entry, subject: Subject) -> str:
    """Return the heading of files.md under which a note on a file belongs."""
    words = f"{entry.text} {entry.why}".lower()
    if "generated" in words:
        return "Generated"
    is_changed = "changed" in words or any(a.path in subject.changed for a in entry.anchors)
    return "Changed" if is_changed else "Inspected"


LAYOUT = Layout(["handoff.md", "session_state.md"], "session", has_sessions=True, write=write)
