"""The title and the five lines, which are always kept."""

from collections import Counter
from collections.abc import Iterator, Sequence

from onward.base import dates
from onward.base.text import code, count, inline, listing, quoted, sentence, size
from onward.brief import conversation_state, jobs, task_lines, work_lines
from onward.brief.choose import Choice
from onward.brief.wording import Wording
from onward.conversations import cites, work_in_hand
from onward.conversations.turn_lines import outside_action
from onward.conversations.turn_types import CheckRun, Edit, ToolCall
from onward.conversations.work_in_hand import Goal
from onward.hosts import table
from onward.language import command_outcomes
from onward.model import BEFORE, FOLDER, OTHER, OWN, UNBORN, UNKNOWN, Entry
from onward.repo.tree_state import GitTree
from onward.verify import checks, drift
from onward.verify.review import Review

# Bytes. Together they keep the goal and the next action within a host's 2 KB preview.
GOAL = 450
FIELD = 200
NEXT = 400
OWNERS = {
    OWN: " (this task)",
    BEFORE: " (from before)",
    OTHER: " (edited outside this task)",
    UNKNOWN: "",
}


def title(review: Review) -> str:
    task, origin, recent = review.task, review.given.origin, review.given.activity.recent
    checked = "not checked against a repository"
    if isinstance(review.tree, GitTree):
        checked = "checked against the repository just now"
    elif review.tree:
        checked = "checked against the folder's files just now" if task.name else "without git"
    if origin:
        notes = f"notes in {inline(origin.place, 300).rpartition('/')[2]}"
        return (
            f"# {inline(task.name, 80)} · {notes} from {dates.ago(task.header.updated)}, {checked}"
        )
    if task.name:
        finished = "finished · " if task.header.finished else ""
        finished = "landed · " if review.given.landing.into else finished
        age = dates.ago(task.header.updated)
        return f"# {inline(task.name, 80)} · {finished}saved notes from {age}, {checked}"
    whose = table.title(recent.key) + (" subagent's" if recent.parent else "")
    cite, age = cites.of(recent.key), dates.ago(recent.ended)
    return f"# No saved task · {whose} conversation {cite} of {age}, {checked}"


def five_lines(choice: Choice, wording: Wording) -> dict[str, str]:
    return {
        "Goal": _goal(choice),
        "Now": _now(choice),
        "Next": _first(choice.review.git) + _next(choice, wording),
        "Check": check(choice.review, wording) + _claim(choice.review),
        "Tree": tree(choice.review),
    }


def check(review: Review, wording: Wording, *, with_freshness: bool = True) -> str:
    if not review.checks:
        return "none recorded."
    text = wording.check(review.checks[0], with_freshness=with_freshness)
    if later := later_check(review):
        text += f" Later, {wording.check(later, with_freshness=with_freshness)}"
    others = [status for status in review.checks[1:] if status is not later]
    failing = sum(each.current and checks.has_failed(each.check) for each in others)
    return f"{text} Also failing: {count(failing, 'other check')}." if failing else text


def later_check(review: Review) -> checks.CheckStatus | None:
    """Return the newest run, if it is not the one that says most, and that one is outdated."""
    newest = max(review.checks, key=lambda status: status.check.date, default=None)
    if not newest or newest is review.checks[0] or review.checks[0].current:
        return None
    return newest


def _claim(review: Review) -> str:
    if not review.claim:
        return ""
    run = "test run" if review.claim.needs_tests else "test or build"
    words = quoted(review.claim.words, 100)
    return f" The agent said {words}, but no {run} is known to have passed after its last edit."


def next_actions(choice: Choice, wording: Wording) -> tuple[Sequence[Entry], Sequence[Entry]]:
    """Those that the third line holds, and the others."""
    room, fitting = NEXT, 0
    for entry in choice.actions[: 1 if choice.outranks_notes else 3]:
        room -= size(wording.text(entry))
        if fitting and room < 0:
            break
        fitting += 1
    return choice.actions[:fitting], choice.actions[fitting:]


def _goal(choice: Choice) -> str:
    task = choice.review.task
    if not task.name and choice.requests:
        return work_lines.goal(choice.requests)
    parts = [inline(task.goal, GOAL) or "none recorded"]
    if task.done_when:
        parts.append(f"Done when {inline(task.done_when, FIELD)}")
    if task.out_of_scope:
        parts.append(f"Not in scope: {inline(task.out_of_scope, FIELD)}")
    return " ".join(map(sentence, parts))


def _now(choice: Choice) -> str:
    review = choice.review
    task, given = review.task, review.given
    is_repeat = given.origin and task.now == task.goal  # notes that state no goal of their own
    parts = [inline(text, FIELD) for text in ("" if is_repeat else task.now, task.status) if text]
    if task.header.finished:
        parts.insert(
            0, f"Finished {dates.ago(task.header.finished)}. {inline(task.outcome, FIELD)}".strip()
        )
    if into := given.landing.into:
        parts = [f"the work on {inline(given.landing.branch, 60)} has landed in {inline(into, 60)}"]
    elif not task.name:
        parts.append(conversation_state.ending(given.activity.recent, given.reader))
        parts += work_lines.so_far(choice.requests) if choice.requests else []
    elif choice.requests:
        parts += _since_the_notes(choice, is_described=bool(parts))
    done = [step.resolved for step in task.steps()]
    plan = () if choice.is_done else choice.requests[-1].steps
    if done := done or [step.status == "completed" for step in plan]:
        parts.append(f"{sum(done)} of {count(len(done), 'step')} done")
    parts = parts or list(_without_progress(choice))
    for other in given.around.unrelated[-1:]:
        is_latest = other.ended > given.activity.whole.ended
        if is_latest and conversation_state.state(other) == conversation_state.CUT_OFF:
            parts.append(f"Other work here was cut off later ({cites.of(other.key)})")
    kinds = Counter(e.kind for e in review.entries if not dates.has_passed(e.until))
    if kinds["rule"]:
        parts.append(
            f"{count(kinds['rule'], 'rule')} {'applies' if kinds['rule'] == 1 else 'apply'}"
        )
    parts += [count(kinds["blocker"], "blocker")] * bool(kinds["blocker"])
    if kinds["waiting"] and given.origin:  # another tool's notes, whose jobs nobody follows
        parts.append(count(kinds["waiting"], "job"))
    parts += jobs.tally(given.jobs, given.around.jobs)
    return " ".join(map(sentence, parts))


def _since_the_notes(choice: Choice, *, is_described: bool) -> Iterator[str]:
    """Yield what is newer than the notes' own account: tests, a push or the like, a request."""
    review = choice.review
    if is_described and (run := _latest_tests(review, review.task.checkpoint.date)):
        result = inline(command_outcomes.describe(run.check.outcome), 100)
        yield f"Since that was written, {code(inline(run.check.command, 80))} gave {result}"
    if sent := review.given.activity.recent.outside:
        yield f"Last done outside the repository: {inline(outside_action(sent[-1]), FIELD)}"
    if choice.news:
        named = work_in_hand.goal(choice.requests)._replace(naming="")
        if named.prompt not in (said.text for said in choice.news) and not named.plan:
            named = Goal(choice.news[-1].text)
        state = "was answered" if choice.is_done else "is not finished"
        asked_in = choice.news[-1].conversation
        cite = "" if asked_in == review.given.reader else f" ({cites.of(asked_in)})"
        yield f"A later request {state}: {work_lines.name(named, FIELD, is_quoted=True)}{cite}"


def _latest_tests(review: Review, since: str) -> checks.CheckStatus | None:
    later = [run for run in review.checks if run.check.tests and run.check.date > since]
    return max(later, key=lambda run: run.check.date, default=None)


def _without_progress(choice: Choice) -> Iterator[str]:
    """Yield how a task stands by its conversation, where the notes do not say."""
    review = choice.review
    recent = review.given.activity.recent
    edited = [edit.path for edit in reversed(recent.edits)]
    has_notes = review.task.open_entries("next") or review.task.prose
    text = "not described" if has_notes else "no progress has been saved yet"
    yield f"{text}, but the agent edited {inline(listing(edited, 3), FIELD)}" if edited else text
    if choice.is_done:
        return
    latest = work_in_hand.goal(choice.requests).latest
    if latest and latest.strip(".") != review.task.goal.strip("."):
        yield f"The user's latest request: {quoted(latest, FIELD)}"
    if recent.key != review.given.reader:
        yield conversation_state.ending(recent)


def _first(git: drift.GitState) -> str:
    if git.operation in ("", "bisect") and not git.conflicts:
        return ""
    what = f"finish or abort the {git.operation}" if git.operation else "settle the conflicts"
    return f"First {what}. Then: "


def _next(choice: Choice, wording: Wording) -> str:
    review = choice.review
    if review.task.header.finished:
        return "nothing: the task is finished."
    if review.given.landing.into:
        return f"nothing. To close the task: {task_lines.finish_command(review.task.name)}"
    shown, others = next_actions(choice, wording)
    steps = [entry for entry in review.entries if entry.kind == "step"]
    if shown:
        marks = (f" ({_marks(e, wording)})" if _marks(e, wording) else "" for e in shown)
        actions = (
            sentence(wording.text(e, NEXT) + mark) for e, mark in zip(shown, marks, strict=True)
        )
        text = " Then: ".join(actions) + (f" {len(others)} more to follow." if others else "")
    elif steps:
        text = sentence(f"the first open step: {wording.text(steps[0], NEXT)}")
    elif choice.requests and not (choice.is_done and review.task.name):
        return work_lines.action(choice.requests)
    else:
        return "none recorded."
    written = max(entry.date for entry in shown or steps[:1])
    recent = review.given.activity.recent
    deeds: list[Edit | CheckRun | ToolCall] = [*recent.edits, *recent.runs, *recent.outside]
    if any(deed.date > written for deed in deeds):
        text += " Work went on after this was written."
    if choice.outranks_notes:
        return f"{sentence(work_lines.action(choice.requests))} After that, from the notes: {text}"
    return text


def _marks(entry: Entry, wording: Wording) -> str:
    """An undated action of the agent's own is simply replaced, so it needs no id."""
    if entry.source == "agent":
        return wording.ids[entry.id] if entry.due and wording.has_ids else ""
    return wording.tag(entry)


def tree(review: Review) -> str:
    tree, saved, recent = review.tree, review.task.checkpoint.tree, review.given.activity.recent
    branch = inline(recent.branch, 60) if recent.turns and recent.branch != "HEAD" else ""
    if tree is None:
        place = inline(recent.cwd, 120) + (branch and f" on {branch}")
        return f"not looked at. The conversation ran in {place}."
    kinds = {each.kind for each in review.drift}
    if isinstance(tree, GitTree):
        where = f"on {drift.position(tree.branch, tree.head)}"
        where += ", with no commit yet" if tree.head == UNBORN else ""
        if "branch" in kinds:
            where += f", but the notes were saved on {drift.position(saved.branch, saved.head)}"
        named_above = {tree.branch, review.given.landing.branch}
        if "branch" in kinds:
            named_above.add(saved.branch)
        if review.given.around.is_redirected:  # its host names the branch of another tree
            where = f"in {inline(tree.root, 200)}, {where}"
        elif branch and recent.branch not in named_above:
            where += f", but the conversation was on {branch}"
        label, nothing = "Uncommitted", "Nothing uncommitted"
    else:
        where, label = "no git", "Changed"
        nothing = "Nothing changed" if tree.head == FOLDER else "No earlier state to compare with"
    parts = [where + (f", looking only under {tree.scope}/" if tree.scope else "")]
    git, losses = review.git, {d.is_stashed for d in review.drift if d.kind == drift.LOST}
    parts += [f"A {git.operation.replace('am', '`git am`')} is under way"] * bool(git.operation)
    parts += [f"In conflict: {listing(git.conflicts, 5)}"] * bool(git.conflicts)
    parts += ["Some uncommitted work is GONE"] * (False in losses)
    if git.stashes or True in losses:
        where = f", in {listing(git.stashes, 3)}" * bool(git.stashes)
        parts.append(f"Some uncommitted work is stashed{where}")
    groups = []
    for owner, remark in OWNERS.items():
        if paths := [
            p for p, by in review.changes.items() if by == owner and p not in git.conflicts
        ]:
            groups.append(listing(paths, 5 if owner != "before" else 3) + remark)
    parts += [f"{label}: {', '.join(groups)}"] if groups else [nothing] * (not git.conflicts)
    parts += [f"{count(git.unpushed, 'commit')} not pushed"] * bool(git.unpushed)
    parts += [f"{count(git.behind, 'commit')} behind {git.upstream}"] * bool(git.behind)
    return inline(" ".join(map(sentence, parts)), 700)
