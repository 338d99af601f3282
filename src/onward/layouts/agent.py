"""Handoff Memory: a plan, its progress, what to remember and a handoff, in `.agent/`."""

from onward.base import dates
from onward.layouts import page
from onward.layouts.spec import Export, Layout
from onward.store.cells import to_line

MEMORY = ("decision", "fact", "lesson", "assumption", "permission", "skill", "file")


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]
    plan = {
        "Goal": page.field(subject, "goal"),
        "Done when": page.field(subject, "done_when"),
        "Steps": page.entries(subject, "step", under="step"),
        "Out of scope": page.field(subject, "out_of_scope"),
    }
    today = page.fields(subject, "now", "status") + page.entries(subject, "blocker", "waiting")
    progress = {dates.local(subject.task.header.updated): today + page.entries(subject, "dead-end")}
    handoff = {
        "Next action": page.entries(subject, "next", under="next"),
        "Verify": page.check(subject),
        "Do not": page.entries(subject, "rule", "dead-end"),
        "Tree": [f"Summary: {to_line(subject.tree)}"],
    }
    head = page.head(subject, Branch=subject.task.header.branch)
    return {
        "plan.md": page.document("Plan", [], plan),
        "progress.md": page.document("Progress", [], progress),
        "memory.md": page.document("Memory", page.entries(subject, *MEMORY, dated=True), {}),
        "handoff.md": page.document("Handoff", head, handoff),
        "profile.md": "# Profile\n\n" + "".join(f"- {line}\n" for line in export.profile),
    }


LAYOUT = Layout(["handoff.md", "plan.md", "progress.md", "memory.md"], ".agent", write=write)
