"""session-checkpoint: one small file, which keeps the user's word apart from claims."""

from onward.base import dates
from onward.layouts import export_pieces
from onward.layouts.spec import Export, Layout

MOST_NEXT = 3


def write(export: Export) -> dict[str, str]:
    subject = export.subjects[0]

    def facts(*sources: str) -> list[str]:
        stated = (entry for entry in subject.entries if entry.kind == "fact")
        return export_pieces.bullets(fact for fact in stated if fact.source in sources)

    actions = [entry for entry in subject.entries if entry.kind == "next"]
    steps = [entry for entry in subject.entries if entry.kind == "step" and not entry.resolved]
    sections = {
        "Goal": export_pieces.field(subject, "goal", "done_when", "out_of_scope", "now", "status"),
        "Confirmed facts": facts("user"),
        "Rules and decisions": export_pieces.entries(
            subject, "rule", "decision", "dead-end", "lesson"
        ),
        "Evidence": [
            *facts("tool"),
            *export_pieces.entries(subject, "file"),
            *export_pieces.check(subject),
        ],
        "Unverified": facts("agent", "suggestion") + export_pieces.entries(subject, "assumption"),
        "Authorization": export_pieces.entries(subject, "permission", under="permission"),
        "Blockers": export_pieces.entries(subject, "blocker", "waiting", under="blocker")
        or ["None known."],
        "Next actions": export_pieces.bullets(actions[:MOST_NEXT], "next"),
        "Later": export_pieces.bullets([*actions[MOST_NEXT:], *steps]),
    }
    title = f"checkpoint {dates.local(subject.task.header.updated)}"
    head = export_pieces.head(subject, Branch=subject.task.header.branch)
    filled = {heading: lines for heading, lines in sections.items() if lines}
    return {"checkpoint.md": export_pieces.document(title, head, filled)}


LAYOUT = Layout(["checkpoint.md"], write=write)
