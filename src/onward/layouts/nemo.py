"""NVIDIA's session memory: a folder per conversation under `session/`."""

from onward.layouts import page
from onward.layouts.spec import Export, Layout
from onward.store import ledger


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
    files = {
        "Inspected": page.entries(subject, "file", under="file"),
        "Changed": page.changed_files(subject),
        "Generated": [],
    }
    handoff = {
        "Resume From Here": [page.summary(subject)],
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
        written["experiments.tsv"] = ledger.to_csv({subject.task.name: subject.ledger}, "\t")
    return written


LAYOUT = Layout(["handoff.md", "session_state.md"], "session", has_sessions=True, write=write)
