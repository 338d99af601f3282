"""session-checkpoint: one small file, which keeps the user's word apart from claims."""

from onward.base import dates
from onward.layouts import page
from onward.layouts.spec import Export, Layout

MOST_NEXT = 3


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]

    def facts(*sources: str) -> list[str]:
        return page.bullets(e for e in subject.entries if e.kind == "fact" and e.source in sources)

    actions = [entry for entry in subject.entries if entry.kind == "next"]
    steps = [entry for entry in subject.entries if entry.kind == "step" and not entry.resolved]
    sections = {
        "Goal": page.field(subject, "goal", "done_when", "out_of_scope", "now", "status"),
        "Confirmed facts": facts("user"),
        "Rules and decisions": page.entries(subject, "rule", "decision", "dead-end", "lesson"),
        "Evidence": [
            *facts("tool"),
            *page.entries(subject, "file"),
            *page.check(subject),
        ],
        "Unverified": facts("agent", "suggestion") + page.entries(subject, "assumption"),
        "Authorization": page.entries(subject, "permission", under="permission"),
        "Blockers": page.entries(subject, "blocker", "waiting", under="blocker") or ["None known."],
        "Next actions": page.bullets(actions[:MOST_NEXT], "next"),
        "Later": page.bullets([*actions[MOST_NEXT:], *steps]),
    }
    title = f"checkpoint {dates.local(subject.task.header.updated)}"
    head = page.head(subject, Branch=subject.task.header.branch)
    return {"checkpoint.md": page.document(title, head, {k: v for k, v in sections.items() if v})}


LAYOUT = Layout(["checkpoint.md"], write=write)
