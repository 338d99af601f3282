"""From what the reader found in a set of files to tasks, one per workstream."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby

from onward.base import dates, parse_dates
from onward.base.text import sentence, sentences
from onward.experiments import guess_columns
from onward.layouts import guess_goal, make_entry, vocabulary
from onward.layouts.findings import EVENT, PROSE, Finding, stem
from onward.layouts.outline import CODE, ITEM, ROW, Block, is_lead_in
from onward.model import IMPORTED, KINDS, OUTDATED, Header, Task, TimelineEvent, derived_id
from onward.notefiles import markdown

FIELDS = ("goal", "done_when", "out_of_scope", "now", "status")
FIELD_LENGTH = 300
LATEST_LINES = 2


class Notes:
    """One workstream of another tool's notes. Its entries have neither anchors nor dates yet."""

    def __init__(self, name: str, *, is_named: bool) -> None:
        self.task = Task(Header(name=name))
        self.is_named = is_named  # by the notes themselves, so a task of that name is this one
        self.events: list[TimelineEvent] = []
        self.log = guess_columns.ImportedTable([], {}, [], [], {})
        self.background: list[str] = []  # the prose that is not known to be out of date
        self.commands: set[str] = set()  # the ids of the facts that say how to run something
        self.ids: set[str] = set()
        self.is_recognised = False
        self.has_goal = False  # stated, rather than made from a title


def by_workstream(
    findings: Sequence[Finding], log: guess_columns.ImportedTable, near: datetime
) -> list[Notes]:
    """The one that the notes are chiefly about comes first."""
    own = next((each.block.text for each in findings if each.topic == "name"), "")
    spellings = [own, *(each.context.stream for each in findings)]
    spellings += [each.task for each in log.found] if any(spellings) or not findings else []
    names = list({name.casefold(): name for name in reversed(spellings) if name}.values())[::-1]
    goals = (each.block.text for each in findings if each.topic == "goal")
    main = own or next((name for text in goals for name in _named_in(text, names)), "")
    names = sorted(names, key=lambda name: (name != main, spellings.index(name))) or [""]
    shares: dict[str, list[Finding]] = {name.casefold(): [] for name in names}
    for finding in _by_sentence(findings) if len(names) > 1 else findings:
        context = finding.context
        mentioned = (
            []
            if context.exact
            else _named_in(" ".join([finding.block.text, *context.titles[1:]]), names)
        )
        for name in [context.stream] if context.stream else mentioned or names[:1]:
            shares[name.casefold()].append(finding)
    streams = [_assemble(name, shares[name.casefold()], near) for name in names]
    for notes in streams:
        found = [
            e
            for e in log.found
            if (e.task if names[0] and e.task else names[0]).casefold()
            == notes.task.name.casefold()
        ]
        notes.log = log._replace(found=found)
        notes.is_recognised |= bool(found)
    return streams


def _named_in(text: str, names: Iterable[str]) -> list[str]:
    return [
        n for n in names if n and re.search(rf"(?ai)(?<![a-z0-9]){re.escape(n)}(?![a-z0-9])", text)
    ]


def _by_sentence(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A summary speaks of every workstream in turn."""
    for finding in findings:
        parts = (
            sentences(finding.block.text) if finding.topic == "summary" else [finding.block.text]
        )
        yield from (finding._replace(block=finding.block._replace(text=part)) for part in parts)


def _assemble(name: str, findings: list[Finding], near: datetime) -> Notes:
    notes = Notes(name, is_named=bool(name))
    task, used = notes.task, set[int]()
    for field in FIELDS:
        chosen = _field(findings, field) or (
            _field(findings, "summary") if field == "status" else []
        )
        texts = [each.block.text for each in chosen]
        setattr(task, field, " ".join([*map(sentence, texts[:-1]), *texts[-1:]]))
        used.update(map(id, chosen))
    stated = {each.topic for each in findings if not each.is_echo}
    loose = []
    # What was picked out of a sentence or a log counts for less than what had a heading.
    for finding in sorted(findings, key=lambda each: each.is_echo):
        topic, context = finding.topic, finding.context
        is_used = id(finding) in used or (
            topic in FIELDS and finding.block.text == getattr(task, topic)
        )
        if is_used or topic in ("title", "name") or _is_stale(finding, stated):
            continue
        if topic == EVENT:
            _add_event(notes, finding)
        elif (topic in KINDS or topic in make_entry.KIND_OF) and not (
            context.exact and (topic == "summary" or finding.block.text == "none recorded.")
        ):
            _add_entry(notes, finding, near)
        elif topic not in ("branch", "updated", "started") or not context.exact:
            loose.append(finding)
    notes.is_recognised = bool(
        task.goal
        or any(e.topic in KINDS and not e.is_echo for e in findings)
        or task.open_entries("step")
    )
    notes.has_goal = "goal" in stated
    if notes.has_goal:
        notes.background += guess_goal.told_by_title(task, findings)
    else:
        task.goal = guess_goal.guess(task, findings)
    _promote_steps(task, findings)
    notes.background += _latest_in_log(findings)
    _add_prose(notes, loose)
    _add_headings(task, findings, loose)
    return notes


def _is_stale(finding: Finding, stated: set[str]) -> bool:
    """Of what was picked out of a sentence or a log, only some kinds can be trusted to hold."""
    if not finding.is_echo or finding.topic in vocabulary.LASTING:
        return False
    is_dated = bool(finding.context.date)
    return {
        "next": is_dated and "next" in stated,
        "command": not is_dated and "command" in stated,
        "blocker": is_dated,
        "todo": is_dated,
    }.get(finding.topic, True)


def _field(findings: list[Finding], topic: str) -> list[Finding]:
    """The first blocks of the first section on that topic."""
    found = [each for each in findings if each.topic == topic and each.block.form != CODE]
    found = [each for each in found if not each.is_echo] or found[:1]
    chosen: list[Finding] = []
    for each in found:
        is_full = sum(len(one.block.text) for one in chosen) > FIELD_LENGTH and topic != "done_when"
        if chosen and (is_full or each.context != chosen[0].context or each.context.exact):
            break
        chosen.append(each)
    return [] if topic == "summary" and chosen and chosen[0].context.exact else chosen


def _add_entry(notes: Notes, finding: Finding, near: datetime) -> None:
    entry, recent = (
        make_entry.of(finding, near),
        notes.task.entries[-100:] if finding.is_echo else [],
    )
    is_repeat = any(entry.text in each.text and each.kind == entry.kind for each in recent)
    if entry.text and not (is_repeat or entry.id in notes.ids):
        notes.ids.add(entry.id)
        notes.task.entries.append(entry)
        if finding.topic == "command" and "`" in entry.text:
            notes.commands.add(entry.id)


def _promote_steps(task: Task, findings: list[Finding]) -> None:
    """What is left to do comes before the plan, and gives the next actions if none are named."""
    left = {each.block.text for each in findings if each.topic == "todo"}
    task.entries.sort(key=lambda entry: not (entry.kind == "step" and entry.text in left))
    if not task.open_entries("next"):
        for entry in [each for each in task.open_entries("step") if each.text in left][:3]:
            task.put(entry._replace(kind="next"))


def _add_event(notes: Notes, finding: Finding) -> None:
    context = finding.context
    date = dates.stamp(context.date.timestamp()) if context.date else ""
    about = (
        re.sub(r"^[\d:： —–-]*(?:[A-Z]{3,4}$)?", "", t.removeprefix(parse_dates.leading(t)))
        for t in context.titles[1:]
    )
    text = ": ".join([*filter(None, about), _as_written(finding.block).removeprefix("- ")])
    notes.events.append(TimelineEvent(derived_id(date, text), date, IMPORTED, text))


def _latest_in_log(findings: list[Finding]) -> list[str]:
    """Its last lines are often newer than the plan, and no other part of a brief has them."""
    lines = [
        f"Lately in {context.file}: {block.text}"
        for topic, block, context, _ in findings
        if topic == EVENT
        and block.form != CODE
        and not (context.is_past or context.is_old or context.exact)
        and not is_lead_in(block.text)
    ]
    return lines[-LATEST_LINES:][::-1]


def _add_prose(notes: Notes, loose: list[Finding]) -> None:
    def place(finding: Finding) -> tuple[str, tuple[str, ...], bool]:
        is_head = finding.topic in ("branch", "updated", "started", "place")
        return finding.context.file, finding.context.titles, finding.context.is_old or is_head

    for (file, titles, is_old), group in groupby(loose, place):
        findings = list(group)
        body = "\n".join(
            f"{each.topic.capitalize()}: {each.block.text}"
            if is_old and each.topic != PROSE
            else _as_written(each.block)
            for each in findings
        )
        if not findings[0].context.exact or findings[0].topic == PROSE:
            notes.task.prose.append(
                markdown.quotation(
                    " › ".join([f"{OUTDATED if is_old else 'From'} {file}", *titles[1:]]), body
                )
            )
        if not is_old and not findings[0].context.exact and stem(file) != "profile":
            texts = [_as_written(each.block).removeprefix("- ") for each in findings]
            if texts := [text for text in texts if text not in notes.task.goal]:
                notes.background += [": ".join([*titles[1:][-1:], texts[0]]), *texts[1:]]


def _add_headings(task: Task, findings: list[Finding], loose: list[Finding]) -> None:
    """Those that say more than a kind's name, and that no passage or entry has kept."""
    kept = {title for each in loose for title in each.context.titles[1:]}
    kept |= {task.goal, *(entry.text for entry in task.entries)}
    titles = [each for each in findings if each.topic == "title" and not each.context.exact]
    for file, group in groupby(titles, lambda each: each.context.file):
        lines = [
            text
            for each in group
            if (text := each.block.text) not in kept
            and guess_goal.subject(text)
            and (not vocabulary.of_label(text) or re.search("[(（]", text))
        ]
        if lines:
            task.prose.append(
                markdown.quotation(f"{OUTDATED} the headings of {file}", "\n".join(lines))
            )


def _as_written(block: Block) -> str:
    if block.form == CODE:
        return f"```\n{block.text}\n```"
    box = {None: "", True: "[x] ", False: "[ ] "}[block.ticked]
    details = "".join(f"; {name}: {value}" for name, value in block.details)
    return ("- " if block.form in (ITEM, ROW) else "") + box + block.text + details
