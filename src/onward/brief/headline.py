"""The title and the five lines, which are always kept."""

from collections import Counter

from onward import dates
from onward.brief import recent
from onward.brief.wording import Wording, inline, quoted
from onward.hosts import table
from onward.hosts.conversation import Conversation
from onward.hosts.spec import FINISHED
from onward.model import FOLDER, UNBORN, Entry
from onward.repo.tree import GitTree
from onward.text import count, ends, listing, one_line, sentence, sentences, size
from onward.verify import checks, drift
from onward.verify.review import Review

# Bytes. Together they keep the goal and the next action within a host's 2 KB preview.
GOAL = 450
FIELD = 200
NEXT = 400
OWNERS = {"task": " (this task)", "before": " (from before)", "unknown": ""}


def title(review: Review) -> str:
    task = review.task
    checked = (
        "checked against the repository just now"
        if review.tree
        else "not checked against a repository"
    )
    if review.origin:
        notes = f"notes in {inline(review.origin.place, 300).rpartition('/')[2]}"
        return (
            f"# {inline(task.name, 80)} · {notes} from {dates.ago(task.header.updated)}, {checked}"
        )
    if task.name:
        finished = "finished · " if task.header.finished else ""
        age = dates.ago(task.header.updated)
        return f"# {inline(task.name, 80)} · {finished}saved notes from {age}, {checked}"
    host, age = table.title(review.recent.key), dates.ago(review.recent.ended)
    whose = f"{host} subagent's" if review.recent.parent else host
    return f"# No saved task · recovered from a {whose} transcript of {age}, {checked}"


def five_lines(review: Review, wording: Wording) -> list[str]:
    check = wording.check(review.checks[0]) if review.checks else "none recorded."
    if failing := sum(each.current and checks.has_failed(each.check) for each in review.checks[1:]):
        check += f" Also failing: {count(failing, 'other check')}."
    return [
        f"Goal: {_goal(review)}",
        f"Now: {_now(review)}",
        f"Next: {_next(review, wording)}",
        f"Check: {check}",
        f"Tree: {_tree(review)}",
    ]


def next_actions(review: Review, wording: Wording) -> tuple[list[Entry], list[Entry]]:
    """Those that the third line holds, and the others: overdue first, dated ones last."""
    actions = [entry for entry in review.entries if entry.kind == "next"]
    actions.sort(key=lambda entry: (not dates.has_passed(entry.due), entry.due))
    room, fitting = NEXT, 0
    for entry in actions[:3]:
        room -= size(wording.text(entry))
        if fitting and room < 0:
            break
        fitting += 1
    return actions[:fitting], actions[fitting:]


def _goal(review: Review) -> str:
    task = review.task
    if not task.name and task.goal:
        first = next((said for said in review.recent.prompts if said.text == task.goal), None)
        origin = f" (first request, {recent.request_state(review.recent, first)})" if first else ""
        return inline(ends(one_line(task.goal), GOAL)) + origin
    parts = [inline(task.goal, GOAL) or "none recorded"]
    if task.done_when:
        parts.append(f"Done when {inline(task.done_when, FIELD)}")
    if task.out_of_scope:
        parts.append(f"Not in scope: {inline(task.out_of_scope, FIELD)}")
    return " ".join(map(sentence, parts))


def _now(review: Review) -> str:
    task = review.task
    is_repeat = review.origin and task.now == task.goal  # notes that state no goal of their own
    parts = [inline(text, FIELD) for text in ("" if is_repeat else task.now, task.status) if text]
    if task.header.finished:
        parts.insert(
            0, f"Finished {dates.ago(task.header.finished)}. {inline(task.outcome, FIELD)}".strip()
        )
    if not task.name:
        parts.append(recent.ending(review.recent, review.reader))
        if current := recent.current_request(review.recent):
            words = quoted(ends(one_line(current.text), recent.REQUEST)) + recent.in_reply(current)
            words = "the goal above" if current.text == task.goal else words
            parts.append(f"Current request ({dates.clock(current.date)}): {words}")
    done = [entry.resolved for entry in task.entries if entry.kind == "step"]
    if done := done or [step.status == "completed" for step in recent.live_plan(review.recent)]:
        parts.append(f"{sum(done)} of {count(len(done), 'step')} done")
    kinds = Counter(e.kind for e in review.entries if not dates.has_passed(e.until))
    if kinds["rule"]:
        parts.append(
            f"{count(kinds['rule'], 'rule')} {'applies' if kinds['rule'] == 1 else 'apply'}"
        )
    parts += [
        count(kinds[k], noun)
        for k, noun in (("blocker", "blocker"), ("waiting", "running job"))
        if kinds[k]
    ]
    return " ".join(map(sentence, parts)) or "nothing recorded yet."


def _next(review: Review, wording: Wording) -> str:
    shown, others = next_actions(review, wording)
    steps = [entry for entry in review.entries if entry.kind == "step"]
    if shown:
        marks = (f" ({_marks(e, wording)})" if _marks(e, wording) else "" for e in shown)
        actions = (
            sentence(wording.text(e, NEXT) + mark) for e, mark in zip(shown, marks, strict=True)
        )
        text = " Then: ".join(actions) + (f" {len(others)} more to follow." if others else "")
    elif steps:
        text = sentence(f"the first open step: {wording.text(steps[0], NEXT)}")
    else:
        return _next_from_transcript(review.recent)
    written = max(entry.date for entry in shown or steps[:1])
    if any(edit.date > written for edit in review.recent.edits):
        text += " Work went on after this was written."
    current = recent.current_request(review.recent)
    if current and current.date > written:
        text += f" The user has since said: {quoted(current.text, FIELD)}"
    return text


def _marks(entry: Entry, wording: Wording) -> str:
    """An undated action of the agent's own is simply replaced, so it needs no id."""
    if entry.source == "agent":
        return wording.ids[entry.id] if entry.due and wording.has_ids else ""
    return wording.tag(entry)


def _next_from_transcript(conversation: Conversation) -> str:
    if plan := [step for step in recent.live_plan(conversation) if step.status != "completed"]:
        step = min(plan, key=lambda step: step.status != "in_progress")
        return f"{sentence(inline(step.text, NEXT))} (from the agent's plan)"
    last, current = recent.last_words(conversation), recent.current_request(conversation)
    is_fresh = last and not recent.predates_request(conversation, last.date)
    said = sentences(last.text) if last and is_fresh else []
    stated = [s for s in said if s.lower().lstrip("*#- ").startswith(("next", "下一步"))]
    if stated and not stated[-1].rstrip("*").endswith(":") and len(stated[-1]) > 15:
        return f"by the agent's last words, {quoted(stated[-1], NEXT)}"
    if current and not current.answered and conversation.ending != FINISHED:
        return "carry on with the current request, which was not finished."
    if said and said[-1].endswith(("?", "？")):
        return f"the agent was waiting for an answer: {quoted(said[-1], NEXT)}"
    return "none recorded; the current request was answered." if current else "none recorded."


def _tree(review: Review) -> str:
    tree, saved = review.tree, review.task.checkpoint.tree
    if tree is None:
        branch = f" on {inline(review.recent.branch, 60)}" if review.recent.branch else ""
        return f"not checked. The conversation ran in {inline(review.recent.cwd, 120)}{branch}."
    kinds = {each.kind for each in review.drift}
    if isinstance(tree, GitTree):
        where = f"on {drift.position(tree.branch, tree.head)}"
        where += ", with no commit yet" if tree.head == UNBORN else ""
        if "branch" in kinds:
            where += f", but the notes were saved on {drift.position(saved.branch, saved.head)}"
        label, nothing = "Uncommitted", "Nothing uncommitted"
    else:
        where, label = "no git", "Changed"
        nothing = "Nothing changed" if tree.head == FOLDER else "No earlier state to compare with"
    parts = [where + (f", looking only under {tree.scope}/" if tree.scope else "")]
    if "lost-work" in kinds:
        parts.append("Some uncommitted work is GONE")
    groups = []
    for owner, remark in OWNERS.items():
        if paths := [path for path, by in review.changes.items() if by == owner]:
            groups.append(listing(paths, 5 if owner != "before" else 3) + remark)
    parts.append(f"{label}: {', '.join(groups)}" if groups else nothing)
    return inline(" ".join(map(sentence, parts)), 500)
