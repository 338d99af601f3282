"""The last step of a resume: word a choice as the short brief, the budgeted one, or the whole."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from onward.base import dates
from onward.base.text import UNLIMITED, count, ends, inline, listing, one_line, size
from onward.brief import (
    budget,
    conversation_sections,
    headline,
    jobs,
    rank_imported_notes,
    task_lines,
)
from onward.brief.budget import RankedLine
from onward.brief.choose import Choice
from onward.brief.talk import Talk
from onward.brief.wording import Wording, learnt_elsewhere
from onward.conversations import cites
from onward.hosts import table
from onward.model import OUTDATED, Entry, Rank, Task, TimelineEvent
from onward.notefiles import markdown
from onward.verify.review import Review, Surroundings

# Kind: heading, what one is called, rank. The brief shows them in this order.
URGENT = {
    "rule": ("Rules", "rule", Rank.RULES),
    "permission": ("Permissions", "permission", Rank.STANDING),
    "blocker": ("Blockers", "blocker", Rank.STANDING),
    "waiting": (jobs.SECTION, "job", Rank.STANDING),
    "next": ("Further actions", "next action", Rank.STANDING),
}
BACKGROUND = {
    "dead-end": ("Dead ends", "dead end", Rank.DEAD_ENDS),
    "step": ("Open steps", "open step", Rank.STEPS),
    "decision": ("Decisions", "decision", Rank.DECISIONS),
    "skill": ("Skills", "skill", Rank.SKILLS),
    "fact": ("Facts", "fact", Rank.REST),
    "assumption": ("Assumptions", "assumption", Rank.REST),
    "lesson": ("Lessons", "lesson", Rank.REST),
    "file": ("Files", "file note", Rank.REST),
}
IN_ORDER = ("step", "next")  # the first of these matter most; of the others, the latest
ENTRY_BYTES = 350
NEAR_DEADLINE = 6 * dates.DAY
MOST_TALK = 50_000  # bytes in `show`; `read` has the rest
MOST_BULLETS = 400  # of one kind; no budget in use shows more, so the rest are only counted


def short(choice: Choice) -> str:
    return "\n".join(_top(choice, Wording(choice.review))[1:]) + "\n"


def _top(choice: Choice, wording: Wording) -> list[str]:
    lines = headline.five_lines(choice, wording)
    return [headline.title(choice.review), *(f"{label}: {text}" for label, text in lines.items())]


def brief(choice: Choice, limit: int) -> str:
    """Word the brief in at most `limit` bytes."""
    review, wording = choice.review, Wording(choice.review)
    top, talk = _top(choice, wording), Talk(choice, wording.ids)
    unlisted = Counter({"finished step": sum(step.resolved for step in review.task.steps())})
    bullets = list(_bullets(choice, wording, unlisted, max(MOST_BULLETS, limit // 10)))
    offered = [*bullets, *talk.ranked()]
    everything = unlisted + Counter(bullet.noun for bullet in bullets)
    least = size(_footer(review, everything, brief=True)) + 2  # with the two blank lines
    reserve = size(_footer(review, everything)) + 2 - least

    def fit(warning: str) -> tuple[str, Counter[str]]:
        lines = budget.squeeze(top, limit - least - size(warning))
        room = allowed = limit - least - size(warning) - size("\n".join(lines)) - 1
        while True:
            chosen = budget.select(offered, room, reserve)
            said = list(talk.lines(chosen[len(bullets) :]))
            body = "".join(f"{line}\n" for line in (*budget.sections(bullets, chosen), *said))
            # The talk's headings and its lines on what is left out are known only now.
            if not said or (excess := size(body) + reserve - allowed) <= 0:
                text = "\n".join(lines) + (f"\n\n{body}\n" if body else "\n\n")
                return text, budget.left_out(bullets, chosen) + unlisted
            room -= max(excess, 20)

    text, left_out = fit("")
    if left_out["rule"]:
        text, left_out = fit(_rules_warning(review, everything["rule"]))
        text = _rules_warning(review, left_out["rule"]) + text
    footer = _footer(review, left_out)
    if size(text + footer) > limit:
        footer = _footer(review, left_out, brief=True)
    return text + footer


def whole(choice: Choice, imported: Sequence[TimelineEvent] = ()) -> str:
    """Word all the notes and the latest talk, with no budget. `imported` is another's timeline."""
    wording, task = Wording(choice.review, dated=True), choice.review.task
    bullets = list(_bullets(choice, wording, Counter(), UNLIMITED, everything=True))
    for entry in task.entries:
        if entry.resolved:
            text = f"{entry.kind}: {wording.entry(entry)}"
            bullets.append(RankedLine("Resolved", "", [(Rank.REST, text)]))
    lines = [*_top(choice, wording), ""]
    lines += budget.sections(bullets, budget.select(bullets, math.inf))
    if task.prose:
        prose = "\n\n".join(map(markdown.unquoted, task.prose))
        lines += ["## Also in the file", *(f"> {line}" for line in prose.split("\n"))]
    if imported:
        lines += ["## Imported timeline"]
        lines += [f"- {dates.local(event.date)}: {inline(event.text)}" for event in imported]
    talk = Talk(choice, wording.ids)
    lines += talk.lines(budget.select(talk.ranked(), MOST_TALK))
    return "\n".join(lines).rstrip() + "\n"


def without_task(choice: Choice, limit: int) -> str:
    """Word what holds for the whole project, for a session that has nothing to resume."""
    bullets = list(_bullets(choice, Wording(choice.review), Counter(), UNLIMITED))
    everything = budget.tally(Counter(bullet.noun for bullet in bullets))
    note = "Left out: {} (`onward rules`, .onward/memory.md).\n"
    chosen = budget.select(bullets, limit - size(note.format(everything)))
    text = "".join(f"{line}\n" for line in budget.sections(bullets, chosen))
    left_out = budget.left_out(bullets, chosen)
    return text + note.format(budget.tally(left_out)) if left_out else text


def _rules_warning(review: Review, number: int) -> str:
    where = "they are in the notes" if review.given.origin else "`onward show`"
    return f"WARNING: {count(number, 'rule')} did not fit. Read them all first: {where}\n"


def _footer(review: Review, left_out: Counter[str], *, brief: bool = False) -> str:
    named = bool(review.task.name)
    total = (
        count(left_out.total(), "entry") if brief or review.given.origin else budget.tally(left_out)
    )
    see = (
        "`onward show`"
        if named and not (review.given.is_borrowed or review.given.origin)
        else "add `--budget 20000`"
        if review.given.is_borrowed
        else "`onward resume --budget 20000`"
    )
    text = f"Left out: {total} ({see}). " if left_out.total() else ""
    if review.given.is_file:
        text += "" if text else "For more of the talk, add `--budget 50000`."
    elif key := review.given.activity.whole.key:
        text += f"{'' if brief else 'The whole talk: '}`onward read {cites.of(key)}`. "
    if review.given.is_borrowed or (brief and text):
        save = ""
    elif review.given.origin:
        save = "To make a task of them: onward import"
    elif review.task.header.finished:
        save = f"To reopen: onward switch {inline(review.task.name)}"
    elif review.given.landing.into:
        save = f"If there is more to do: onward switch {inline(review.task.name)}"
    elif named and review.given.is_background:
        save = f"To save: onward checkpoint --task {inline(review.task.name)} --now '…' --next '…'"
    elif named:
        save = "To save: onward checkpoint --now '…' --next '…'"
    else:
        save = "To keep this: onward start '<goal>'"
    return (text + save).rstrip() + "\n"


def _bullets(
    choice: Choice,
    wording: Wording,
    unlisted: Counter[str],
    most: int,
    *,
    everything: bool = False,
) -> Iterator[RankedLine]:
    """In the order shown. Entries beyond `most` of a kind are counted in `unlisted` instead."""
    review = choice.review
    by_kind: dict[str, list[Entry]] = {}
    for entry in review.entries:
        by_kind.setdefault(entry.kind, []).append(entry)
    shown, further = headline.next_actions(choice, wording)
    # The third line has no room for a reason, nor for the end of a long action.
    partial = [e for e in shown if everything or e.why or size(wording.text(e)) > headline.NEXT]
    by_kind["next"] = [*partial, *further]

    noted = {job.entry.id: job for job in review.given.jobs if job.entry}
    if review.task.name and not (everything or review.given.origin or review.given.is_borrowed):
        # Those of a week ago whose state nobody can learn are not among the jobs.
        waiting = by_kind.get("waiting", [])
        by_kind["waiting"] = [e for e in waiting if e.id in noted or e.id in review.shared]
        unlisted["job"] += len(waiting) - len(by_kind["waiting"])

    def entries(kinds: dict[str, tuple[str, str, Rank]]) -> Iterator[RankedLine]:
        for kind, (heading, noun, rank) in kinds.items():
            found = by_kind.get(kind, [])
            kept = found[:most] if kind in IN_ORDER or review.given.origin else found[-most:]
            unlisted[noun] += len(found) - len(kept)
            if review.given.origin:
                yield from rank_imported_notes.bullets(
                    review.given.origin, wording, kept, heading, noun
                )
                continue
            for at, entry in enumerate(kept):
                urgency = at if kind in IN_ORDER else len(kept) - at
                state = jobs.of_note(noted[entry.id]) if entry.id in noted else ""
                lines = [(each, line + state) for each, line in _wordings(wording, entry, rank)]
                yield RankedLine(heading, noun, lines, urgency)

    yield from _drift(review)
    yield from entries(URGENT)
    yield from jobs.ranked(review.given.jobs, review.given.around.jobs)
    yield from _long_fields(choice, everything)
    yield from conversation_sections.outside_actions(review.given.activity.whole)
    yield from _checks(review, wording, everything)
    if review.given.ledger.rows or review.given.submitted:
        yield from _experiment_lines(review, everything=everything)
    yield from entries(BACKGROUND)
    yield from conversation_sections.dead_ends(choice.requests, review.task.checkpoint.date)
    around = review.given.around
    yield from _surroundings(around._replace(tasks=()) if everything else around)
    if review.given.origin:
        yield from rank_imported_notes.background(review.given.origin)
    elif not everything:
        yield from _passages(review.task)


def _passages(task: Task) -> Iterator[RankedLine]:
    for passage in task.prose:
        if passage.startswith(f"## {OUTDATED}"):
            continue
        rank = Rank.AGED if passage.startswith("## From ") else Rank.CONTEXT  # an import's is long
        text = markdown.unquoted(passage).lstrip("# ").replace("\n", ": ", passage.startswith("#"))
        yield RankedLine("Also in the file", "typed passage", [(rank, inline(text, ENTRY_BYTES))])


def _wordings(wording: Wording, entry: Entry, rank: Rank) -> list[tuple[Rank, str]]:
    if dates.has_passed(entry.until):
        return [(Rank.DETAIL, wording.entry(entry))]
    if entry.kind == "rule":
        return [(rank, wording.entry(entry, bare=True)), (Rank.REQUESTS, wording.entry(entry))]
    line = wording.entry(entry, ENTRY_BYTES)
    return [(rank, line), (Rank.AGED, wording.entry(entry))] if "…" in line else [(rank, line)]


def _drift(review: Review) -> Iterator[RankedLine]:
    """The five lines already tell of an outdated check, and each entry of its own anchors."""
    for at, problem in enumerate(review.given.problems):
        rank = Rank.DRIFT if at < 2 else Rank.REST
        yield RankedLine("Could not be read", "warning", [(rank, inline(problem, 400))], 1)
    for notice in list(_notices(review))[:3]:
        yield RankedLine("Elsewhere", "notice", [(Rank.STANDING, inline(notice, 300))])
    for each in review.drift:
        if each.kind not in ("anchor", "check"):
            yield RankedLine("Drift", "drift warning", [(Rank.DRIFT, inline(each.detail, 500))])
    if places := [each.detail for each in review.drift if each.kind == "anchor"]:
        lines = [
            (Rank.DRIFT, inline(listing(places, 3), 300)),
            (Rank.AGED, inline(listing(places, 20))),
        ]
        yield RankedLine("Drift", "drift warning", lines)


def _notices(review: Review) -> Iterator[str]:
    around = review.given.around
    if rival := around.rival:
        host = table.title(rival.conversation)
        who = f"{host}, {cites.of(rival.conversation)}" if host else "an MCP client"
        when = dates.ago(rival.date)
        yield f"Another conversation ({who}) was on this task {when}, and may still be."
    place = review.given.activity.whole.place
    if review.tree and place != review.tree.root and os.path.isdir(place):
        yield f"The conversation went on in another work tree: {place}"
    if review.absent:
        paths = listing(review.absent, 5)
        yield f"Saved in another clone, whose uncommitted work is not here: {paths}."
    yield from around.other_work
    yield from (f"Other notes: `onward resume --from '{path}'`" for path in around.other_notes)


def _long_fields(choice: Choice, everything: bool) -> Iterator[RankedLine]:
    """What the five lines had to cut."""
    task, rank = (
        choice.review.task,
        Rank.DETAIL if choice.review.given.origin else Rank.INSTRUCTIONS,
    )
    fields = {
        "Goal": task.goal, "Done when": task.done_when, "Not in scope": task.out_of_scope,
        "Now": task.now, "Status": task.status, "Outcome": task.outcome,
    }  # fmt: skip
    if not choice.is_done and one_line(task.goal) == one_line(choice.requests[-1].prompt):
        del fields["Goal"]  # the talk has it whole
    for label, text in fields.items():
        limit = headline.GOAL if label == "Goal" else headline.FIELD
        if size(inline(text)) > limit:
            # The line above has the start, so go on from the sentence that it cut.
            cut = inline(text, limit).rfind(". ")
            rest = text if everything or cut < 0 else "… " + inline(text)[cut + 2 :]
            sizes = ((rank, limit + ENTRY_BYTES), (Rank.AGED, UNLIMITED))
            lines = [(r, f"{label}: {inline(ends(one_line(rest), n))}") for r, n in sizes]
            yield RankedLine("Continued from above", "long field", lines)


def _checks(review: Review, wording: Wording, everything: bool) -> Iterator[RankedLine]:
    later = headline.later_check(review)
    others = review.checks if everything else [s for s in review.checks[1:] if s is not later]
    for at, standing in enumerate(sorted(others, key=lambda s: s.check.date, reverse=True)):
        check = standing.check
        text = wording.check(standing, UNLIMITED if everything else 150)
        if everything and check.outcome.failing:
            text += f" First failures: {inline(', '.join(check.outcome.failing))}."
        if review.task.name:
            text += f" ({'kept, ' if check.keep else ''}{wording.ids[check.id]})"
        rank = Rank.DETAIL if check.date > review.task.checkpoint.date and at < 4 else Rank.AGED
        is_latest = rank == Rank.DETAIL and at == 0
        if check.keep or (is_latest and (review.task.name or not standing.changed)):
            rank = Rank.REQUESTS
        elif not review.task.name:
            continue  # the talk has them
        yield RankedLine(
            "Checks" if everything else "Other checks", "check", [(rank, text)], 8 * at
        )


def _surroundings(around: Surroundings) -> Iterator[RankedLine]:
    for at, entry in enumerate(around.related):
        lines = [(Rank.STEPS, learnt_elsewhere(entry))]
        yield RankedLine("Learnt in other tasks", "earlier lesson", lines, at)
    for at, line in enumerate(around.profile):
        yield RankedLine("The user's profile", "profile line", [(Rank.CONTEXT, inline(line))], at)
    for at, task in enumerate(around.tasks):
        yield RankedLine(
            "Other tasks", "other task", [(Rank.CONTEXT, task_lines.summary(task))], at
        )
    yield from conversation_sections.earlier_conversations(around.earlier)
    yield from conversation_sections.unrelated_conversations(around.unrelated)


def _experiment_lines(review: Review, *, everything: bool) -> Iterator[RankedLine]:
    # Imported late, since they load `statistics` and most tasks have no experiments.
    from onward.experiments.analysis import analyse
    from onward.experiments.wording import findings, in_full

    ledger, with_picks = review.given.ledger, everything or _is_near_deadline(review.task)
    found = findings(ledger, analyse(ledger), review.given.submitted, with_picks=with_picks)
    for at, line in enumerate(found):
        yield RankedLine("Experiments", "experiment finding", [line], at)
    for row in ledger.rows if everything else ():
        yield RankedLine("Experiments", "experiment", [(Rank.REST, in_full(row))])


def _is_near_deadline(task: Task) -> bool:
    """Tell whether the last date that any of its entries is due is close."""
    deadline = max((entry.due for entry in task.open_entries()), default="")
    is_close = dates.seconds(deadline) < time.time() + NEAR_DEADLINE
    return bool(deadline) and is_close and not dates.has_passed(deadline)
