"""A review as JSON, with nothing left out for the budget's sake."""

from onward.base.text import clip
from onward.brief import jobs
from onward.brief.choose import Choice
from onward.conversations import open_requests, task_activity, work_in_hand
from onward.conversations.turn_types import DEAD_END, Conversation
from onward.language import user_prompts
from onward.model import Entry, Json, Said, derived_id
from onward.repo.tree_state import GitTree
from onward.verify import anchors
from onward.verify.checks import CheckStatus, is_worse
from onward.verify.review import Review


def empty(brief: str) -> Json:
    return {
        "task": None, "brief": brief, "entries": [], "checks": [], "changes": [], "drift": [],
        "said": [], "recovered": _recovered(Conversation()), "problems": [], "notes": None,
        "related": [], "git": None, "jobs": [],
    }  # fmt: skip


def as_json(choice: Choice, brief: str, *, as_task: bool = False) -> Json:
    """`as_task` presents a recovered conversation as the task that it would become."""
    review = choice.review
    task, entries, given = review.task, review.entries, review.given
    if as_task and not task.name:
        entries = [*entries, *_entries_in(choice)]
    return {
        "task": _task(choice) if task.name or as_task else None,
        "brief": brief,
        "entries": [entry_json(entry, review) for entry in entries],
        "checks": list(map(check_json, review.checks)),
        "changes": [{"path": path, "by": by} for path, by in review.changes.items()],
        "drift": [{"kind": each.kind, "detail": each.detail} for each in review.drift],
        "git": review.git._asdict() if isinstance(review.tree, GitTree) else None,
        "jobs": [
            {"state": job.state, "experiment": job.row and job.row.n}
            | {"entry": job.entry and job.entry.id, "id": job.id, "where": jobs.place(job) or None}
            | {"log": job.log or None, "last_line": job.last_line or None}
            for job in given.jobs
        ],
        "said": list(map(_said, review.said)),
        "recovered": _recovered(
            task_activity.merged([*given.around.earlier, given.activity.recent])
        ),
        "problems": given.problems,
        "related": list(map(related_json, given.around.related)),
        "notes": given.origin.place if given.origin else None,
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
        "author": entry.author or None,
    }


def related_json(entry: Entry) -> Json:
    about = {"id": entry.id, "kind": entry.kind, "text": entry.text, "why": entry.why or None}
    return about | {
        "source": entry.source,
        "date": entry.date or None,
        "task": entry.origin or None,
    }


def check_json(standing: CheckStatus) -> Json:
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
        "date": check.date or None,
        "folder": check.folder,
        "keep": check.keep,
        "seen_in": check.seen_in or None,
        "branch": check.branch or None,
        "worse": is_worse(check),
    }


def _task(choice: Choice) -> Json:
    task, recent = choice.review.task, choice.review.given.activity.recent
    current = open_requests.requests(recent.prompts)[-1:] if not task.name else []
    is_answered = not task.name and choice.requests and choice.is_done
    return {
        "name": task.name or recent.key,
        "goal": task.goal if task.name else work_in_hand.goal(choice.requests).text,
        "now": current[0].text if current else task.now,
        "status": task.status if task.name else recent.ending,
        "branch": (task.header.branch if task.name else recent.branch) or None,
        "id": task.header.id or None,
        "done_when": task.done_when,
        "out_of_scope": task.out_of_scope,
        "dir": task.header.dir or None,
        "open": not (task.header.finished or is_answered),
        "outcome": task.outcome,
        "landed": choice.review.given.landing.into or None,
    }


def _said(said: Said) -> Json:
    return {
        "id": said.id,
        "date": said.date,
        "text": said.text,
        "lasting": open_requests.is_lasting(said),
    }


def _recovered(conversation: Conversation) -> Json:
    return {
        "requests": [said.text for said in conversation.prompts if not said.choice],
        "files": list(dict.fromkeys(edit.path for edit in conversation.edits)),
        "commands": [
            {"command": clip(c.text, 500), "exit_code": c.exit_code} for c in conversation.commands
        ],
        "plan": [{"text": step.text, "status": step.status} for step in conversation.plan],
        "host": conversation.key.partition(":")[0] or None,
        "ending": conversation.ending or None,
    }


def _entries_in(choice: Choice) -> list[Entry]:
    whole = choice.review.given.activity.whole
    plan = () if choice.is_done else work_in_hand.whole(choice.requests).to_do_list
    found = [("step", step.text, "agent", step.date) for step in plan if step.status != "completed"]
    remarks = (remark for turn in whole.turns for remark in turn.remarks)
    found += [(r.kind, r.text, "agent", r.date) for r in remarks if r.kind == DEAD_END]
    for said in whole.prompts:
        found += [("rule", text, "user", said.date) for text in user_prompts.rules(said.text)]
    return [
        Entry(derived_id(kind, text, date), kind, text, "", source, date)
        for kind, text, source, date in found
    ]
