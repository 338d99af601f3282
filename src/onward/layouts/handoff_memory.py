"""Handoff Memory: a plan, its progress, what to remember and a handoff, in `.agent/`."""

from onward.base import dates
from onward.layouts import export_pieces
from onward.layouts.spec import Export, Layout
from onward.notefiles.table_cells import to_line

MEMORY = ("decision", "fact", "lesson", "assumption", "permission", "skill", "file")


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]
    plan = {
        "Goal": export_pieces.field(subject, "goal"),
        "Done when": export_pieces.field(subject, "done_when"),
        "Steps": export_pieces.entries(subject, "step", under="step"),
        "Out of scope": export_pieces.field(subject, "out_of_scope"),
    }
    today = export_pieces.fields(subject, "now", "status")
    today += export_pieces.entries(subject, "blocker", "waiting", "dead-end")
    progress = {dates.local(subject.task.header.updated): today}
    memory = export_pieces.entries(subject, *MEMORY, dated=True)
    handoff = {
        "Next action": export_pieces.entries(subject, "next", under="next"),
        "Verify": export_pieces.check(subject),
        "Do not": export_pieces.entries(subject, "rule", "dead-end"),
        "Tree": [f"Summary: {to_line(subject.tree)}"],
    }
    head = export_pieces.head(subject, Branch=subject.task.header.branch)
    return {
        "plan.md": export_pieces.document("Plan", [], plan),
        "progress.md": export_pieces.document("Progress", [], progress),
        "memory.md": export_pieces.document("Memory", memory, {}),
        "handoff.md": export_pieces.document("Handoff", head, handoff),
        "profile.md": "# Profile\n\n" + "".join(f"- {line}\n" for line in export.profile),
    }


LAYOUT = Layout(["handoff.md", "plan.md", "progress.md", "memory.md"], ".agent", write=write)
