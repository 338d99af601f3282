"""A review as JSON, with nothing left out for the budget's sake."""

from onward.hosts.conversation import Conversation
from onward.model import Entry, Json, Said, derived_id
from onward.verify import activity, anchors, words
from onward.verify.checks import Standing
from onward.verify.review import Review


def empty(brief: str) -> Json:
    return {
        "task": None, "brief": brief, "entries": [], "checks": [], "changes": [], "drift": [],
        "said": [], "recovered": _recovered(Conversation()), "problems": [], "notes": None,
        "related": [],
    }  # fmt: skip


def as_json(review: Review, brief: str, *, as_task: bool = False) -> Json:
    """`as_task` presents a recovered conversation as the task that it would become."""
    task, entries = review.task, review.entries
    if as_task and not task.name:
        entries = [*entries, *_entries_in(review.recent)]
    return {
        "task": _task(review) if task.name or as_task else None,
        "brief": brief,
        "entries": [entry_json(entry, review) for entry in entries],
        "checks": list(map(check_json, review.checks)),
        "changes": [{"path": path, "by": by} for path, by in review.changes.items()],
        "drift": [each._asdict() for each in review.drift],
        "said": list(map(_said, review.said)),
        "recovered": _recovered(activity.merged([*review.earlier, review.recent])),
        "problems": list(review.problems),
        "related": list(map(related_json, review.related)),
        "notes": review.origin.place if review.origin else None,
    }


def entry_json(entry: Entry, review: Review) -> Json:
    return {
        "id": entry.id,
        "kind": entry.kind,
        "text": entry.text,
        "why": entry.why or None,
        "source": entry.source,
        "anchors": list(map(anchors.as_json, review.sightings.get(entry.id, ()))),
        "date": entry.date or None,
        "quote": entry.quote or None,
        "quote_found": bool(entry.heard) if entry.quote else None,
        "evidence": entry.evidence or None,
        "due": entry.due or None,
        "until": entry.until or None,
        "match": list(entry.match),
        "stop": entry.stop,
        "project": entry.id in review.shared,
    }


def related_json(entry: Entry) -> Json:
    about = {"id": entry.id, "kind": entry.kind, "text": entry.text, "why": entry.why or None}
    return about | {
        "source": entry.source,
        "date": entry.date or None,
        "task": entry.origin or None,
    }


def check_json(standing: Standing) -> Json:
    check, outcome = standing.check, standing.check.outcome
    return {
        "id": check.id,
        "command": check.command,
        "exit_code": outcome.exit_code,
        "passed": outcome.passed,
        "failed": outcome.failed,
        "state": "current" if standing.current else "outdated",
        "skipped": outcome.skipped,
        "failing": list(outcome.failing),
        "seconds": None if check.seen_in else check.seconds,
        "date": check.date,
        "folder": check.folder,
        "keep": check.keep,
        "seen_in": check.seen_in or None,
    }


def _task(review: Review) -> Json:
    task = review.task
    current = words.requests(review.recent.prompts)[-1:] if not task.name else []
    return {
        "name": task.name or review.recent.key,
        "goal": task.goal,
        "now": current[0].text if current else task.now,
        "status": task.status if task.name else review.recent.ending,
        "branch": (task.header.branch if task.name else review.recent.branch) or None,
        "id": task.header.id or None,
        "done_when": task.done_when,
        "out_of_scope": task.out_of_scope,
        "dir": task.header.dir or None,
        "open": not task.header.finished,
        "outcome": task.outcome,
    }


def _said(said: Said) -> Json:
    return {"id": said.id, "date": said.date, "text": said.text, "lasting": words.is_lasting(said)}


def _recovered(conversation: Conversation) -> Json:
    return {
        "requests": [said.text for said in conversation.prompts if not said.choice],
        "files": list(dict.fromkeys(edit.path for edit in conversation.edits)),
        "commands": [{"command": c.text, "exit_code": c.exit_code} for c in conversation.commands],
        "plan": [{"text": step.text, "status": step.status} for step in conversation.plan],
        "host": conversation.key.partition(":")[0] or None,
        "ending": conversation.ending or None,
    }


def _entries_in(conversation: Conversation) -> list[Entry]:
    found = [
        ("step", s.text, "agent", s.date) for s in conversation.plan if s.status != "completed"
    ]
    found += [(r.kind, r.text, "agent", r.date) for r in conversation.remarks if r.kind]
    for said in conversation.prompts:
        found += [("rule", text, "user", said.date) for text in words.standing_sentences(said.text)]
    return [
        Entry(derived_id(kind, text, date), kind, text, "", source, date)
        for kind, text, source, date in found
    ]
