"""NVIDIA's session memory: a folder per conversation under `session/`."""

from onward.base.text import code
from onward.experiments import spreadsheet
from onward.layouts import page
from onward.layouts.spec import Export, Layout, Subject
from onward.model import Entry
from onward.store.cells import to_line

MOST_FILES = 50


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]
    head = page.head(
        subject, Session=export.session, Repo=export.root, Branch=subject.task.header.branch
    )
    state = {
        "Goal": page.field(subject, "goal", "done_when", "out_of_scope"),
        "Current Subtask": page.field(subject, "now"),
        "Loaded Skills": page.entries(subject, "skill", under="skill"),
        "Current Status": page.field(subject, "status") + page.entries(subject, "fact", "decision"),
        "Plan": page.entries(subject, "step", under="step"),
        "Assumptions": page.entries(subject, "assumption", under="assumption"),
        "Blockers": page.entries(subject, "blocker", "waiting", under="blocker") or ["None known."],
    }
    noted = [entry for entry in subject.entries if entry.kind == "file"]
    files = {
        heading: page.bullets(
            (entry for entry in noted if _role(entry, subject) == heading), "file"
        )
        for heading in ("Inspected", "Changed", "Generated")
    }
    unnoted = [path for path in subject.changed if not any(path in entry.text for entry in noted)]
    files["Changed"] += [f"- {to_line(code(path))} - uncommitted" for path in unnoted[:MOST_FILES]]
    handoff = {
        "Resume From Here": [page.summary(subject), "", *page.check(subject)],
        "Next Actions": page.entries(subject, "next", under="next"),
        "Watch Outs": page.entries(
            subject, "rule", "dead-end", "permission", "lesson", under="rule"
        ),
    }
    written = {
        "session_state.md": page.document("Session State", head, state),
        "timeline.md": page.document("Timeline", [], page.timeline([subject])),
        "files.md": page.document("Files", [], files),
        "handoff.md": page.document("Handoff", [], handoff),
    }
    if subject.ledger.rows:
        written["experiments.tsv"] = spreadsheet.to_csv({subject.task.name: subject.ledger}, "\t")
    return written


def _role(entry: Entry, subject: Subject) -> str:
    words = f"{entry.text} {entry.why}".lower()
    if "generated" in words:
        return "Generated"
    is_changed = "changed" in words or any(each.path in subject.changed for each in entry.anchors)
    return "Changed" if is_changed else "Inspected"


LAYOUT = Layout(["handoff.md", "session_state.md"], "session", has_sessions=True, write=write)
