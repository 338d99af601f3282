"""From what the reader found in a set of files to tasks, one per workstream."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from onward import dates
from onward.layouts import logs, vocabulary, when
from onward.layouts.outline import CODE, ITEM, ROW, TEXT, Block
from onward.layouts.reader import EVENT, PROSE, Finding, is_log, stem
from onward.model import IMPORTED, KINDS, OUTDATED, SOURCES, Entry, Event, Header, Task, derived_id
from onward.store import markdown
from onward.text import code, sentence, sentences

FIELDS = ("goal", "done_when", "out_of_scope", "now", "status")
# The topics that are not kinds of entry themselves: their kind, and their source.
KIND_OF = {
    "todo": ("step", "agent"), "done": ("step", "agent"), "confirmed": ("fact", "user"),
    "evidence": ("fact", "tool"), "suggestion": ("step", "suggestion"),
    "command": ("fact", "agent"),
    "status": ("fact", "agent"), "summary": ("fact", "agent"), "now": ("fact", "agent"),
}  # fmt: skip
FIELD_LENGTH, RULE_LENGTH = 300, 160
GENERIC_TITLE = (
    r"(?i)\b(?:hand-?off|document|session|state|task|plan|notes?|active context|checkpoint"
    r"|part \d+|current|progress|timeline|memory|files|resume instructions)\b"
)


class Notes:
    """One workstream of another tool's notes. Its entries have neither anchors nor dates yet."""

    def __init__(self, name: str, *, is_named: bool) -> None:
        self.task = Task(Header(name=name))
        self.is_named = is_named  # by the notes themselves, so a task of that name is this one
        self.events: list[Event] = []
        self.log = logs.Log([], {}, [], [])
        self.background: list[str] = []  # the prose that is not known to be out of date
        self.commands: set[str] = set()  # the ids of the facts that say how to run something
        self.ids: set[str] = set()
        self.is_recognised = False
        self.has_goal = False  # stated, rather than made from a title


def by_workstream(findings: Sequence[Finding], log: logs.Log, near: datetime) -> list[Notes]:
    """The one that the notes are chiefly about comes first."""
    own = next((each.block.text for each in findings if each.topic == "name"), "")
    spellings = [own, *(each.context.stream for each in findings)]
    spellings += [each.task for each in log.found] if any(spellings) or not findings else []
    names = list({name.casefold(): name for name in reversed(spellings) if name}.values())[::-1]
    goals = (each.block.text for each in findings if each.topic == "goal")
    main = own or next((name for goal in goals for name in _named_in(goal, names)), "")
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
    if task.now and not task.goal and not name:
        task.goal = task.now
    has_next = any(each.topic == "next" and not each.is_echo for each in findings)
    loose = []
    # What was picked out of a sentence or a log counts for less than what had a heading.
    for finding in sorted(findings, key=lambda each: each.is_echo):
        topic, context = finding.topic, finding.context
        is_stale = (
            finding.is_echo
            and topic not in (*vocabulary.LASTING, "command")
            and (topic != "next" or has_next)
        )
        is_stale |= topic in FIELDS and finding.block.text == getattr(task, topic)
        if id(finding) in used or is_stale or topic in ("title", "name"):
            continue
        if topic == EVENT:
            _add_event(notes, finding)
        elif (topic in KINDS or topic in KIND_OF) and not (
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
    notes.has_goal = any(each.topic == "goal" and not each.is_echo for each in findings)
    task.goal = task.goal if notes.has_goal else _goal(task, findings)
    _promote_steps(task, findings)
    _add_prose(notes, loose)
    return notes


def _field(findings: list[Finding], topic: str) -> list[Finding]:
    """The first blocks of the first section on that topic."""
    found = [each for each in findings if each.topic == topic and each.block.form != CODE]
    found.sort(key=lambda each: each.is_echo)
    chosen: list[Finding] = []
    for each in found:
        is_full = sum(len(one.block.text) for one in chosen) > FIELD_LENGTH and topic != "done_when"
        if chosen and (is_full or each.context != chosen[0].context or each.context.exact):
            break
        chosen.append(each)
    return [] if topic == "summary" and chosen and chosen[0].context.exact else chosen


def _goal(task: Task, findings: list[Finding]) -> str:
    """Where none is stated: the current part's title, else the opening words, else the title."""
    if task.name:
        return f"Carry on with {task.name}"
    titles = [each for each in findings if each.topic == "title"]
    current = [e for e in titles if re.search(r"(?i)\(current\)", e.block.text)]
    current += [
        e for e in titles if e.context.date and not is_log(e.context) and when.leading(e.block.text)
    ]
    opening = [
        e
        for e in findings
        if e.topic == PROSE and e.block.form == TEXT and len(e.context.titles) < 2
    ]
    stated = [
        s
        for e in opening
        for s in sentences(e.block.text)[:1]
        if re.search(r"(?i)^(?:hand-?off|plan) (?:for|of|to)\b|\bwe(?:'re| are) \w+ing\b", s)
    ]
    named = [
        re.sub(GENERIC_TITLE, "", text.removeprefix(when.leading(text))).strip(" —–-:：()")
        for text in (each.block.text for each in (*current, *titles[:1]))
    ]
    choices = (*named[: len(current)], task.goal, *stated, *named, *sentences(task.status)[:1])
    return next(filter(None, choices), "")


def _add_entry(notes: Notes, finding: Finding, near: datetime) -> None:
    topic, block, exact = finding.topic, finding.block, finding.context.exact
    kind, source = KIND_OF.get(topic, (topic, "agent"))
    entry = Entry(
        kind=kind, text=_commands(block.text) if block.form == CODE else block.text, source=source
    )
    entry = _with_details(entry, block)
    if topic == "command" and exact:
        entry = entry._replace(text=f"Last check: {entry.text}")
    heading = "".join(finding.context.titles[-1:]).lower()
    if kind == "file" and heading in ("changed", "generated") and not (entry.why or exact):
        entry = entry._replace(why=heading)
    if topic == "evidence" and not entry.evidence:
        entry = entry._replace(evidence="as the notes give it")
    if not exact:
        entry = _with_date(entry, near)
        if kind == "rule" and len(entry.text) > RULE_LENGTH and not entry.why:
            entry = _with_reason_apart(entry)
    if finding.context.date and not entry.date:
        entry = entry._replace(date=dates.stamp(finding.context.date.timestamp()))
    is_done = bool(block.ticked) or (topic == "done" and block.ticked is None)
    entry = entry._replace(id=derived_id(kind, entry.text, entry.due), resolved=is_done)
    recent = notes.task.entries[-100:] if finding.is_echo else []
    is_repeat = entry.id in notes.ids or any(
        entry.text in e.text and e.kind == kind for e in recent
    )
    if entry.text and not is_repeat:
        notes.ids.add(entry.id)
        notes.task.entries.append(entry)
        if topic == "command" and "`" in entry.text:
            notes.commands.add(entry.id)


def _commands(script: str) -> str:
    lines = (line.strip() for line in script.split("\n"))
    parts = [re.split(r"\s+# ", line, maxsplit=1) for line in lines if line]
    return " ".join(
        p[0] if p[0].startswith("#") else code(p[0]) + "".join(f" ({r})" for r in p[1:])
        for p in parts
    ).replace("# ", "")


def _with_details(entry: Entry, block: Block) -> Entry:
    if block.form == ROW:
        cells = (
            cell if len(block.details) == 1 else f"{name}: {cell}" for name, cell in block.details
        )
        is_refuted = any(cell.lstrip("*").lower().startswith("reject") for _, cell in block.details)
        return entry._replace(text="Rejected: " * is_refuted + entry.text, why="; ".join(cells))
    for name, value in block.details:
        if name == "match":
            entry = entry._replace(match=(*entry.match, value))
        elif name == "stop":
            entry = entry._replace(stop=value.lower() == "yes")
        elif name == "date" and dates.seconds(value):
            entry = entry._replace(date=dates.normalised(value))
        elif (
            name in ("quote", "evidence")
            or (name in ("due", "until") and dates.seconds(value))
            or (name == "source" and value in SOURCES)
        ):
            entry = entry._replace(**{name: value})  # type: ignore[arg-type]
        else:
            remark = value if name == "why" else f"{name.capitalize()}: {value}"
            entry = entry._replace(why=f"{entry.why} {remark}".strip())
    return entry


def _with_date(entry: Entry, near: datetime) -> Entry:
    """ "Jul 13: Check the leaderboard" is due on that day."""
    written = when.leading(entry.text)
    if (
        entry.kind in ("next", "step")
        and written
        and re.match(r"\**[:：]", entry.text.partition(written)[2])
    ):
        moment = when.past(written, near + timedelta(300))
        return entry._replace(due=when.as_local(moment)) if moment else entry
    return entry


def _with_reason_apart(entry: Entry) -> Entry:
    """A brief never shortens a rule, so the sentences that only explain it become its reason."""
    first, *rest = re.split(r"(?<=[.!?] )(?=[A-Z`*])|(?<=\.\*\* )|(?<=。)", entry.text)
    orders = [part for part in rest if re.search(vocabulary.PROHIBITION, part)]
    reason = "".join(part for part in rest if part not in orders)
    return entry._replace(text="".join([first, *orders]).strip(), why=reason.strip())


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
        re.sub(r"^[\d:： —–-]*(?:[A-Z]{3,4}$)?", "", t.removeprefix(when.leading(t)))
        for t in context.titles[1:]
    )
    text = ": ".join([*filter(None, about), _as_written(finding.block).removeprefix("- ")])
    notes.events.append(Event(derived_id(date, text), date, IMPORTED, text))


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
            notes.background.append(": ".join([*titles[1:][-1:], body]))


def _as_written(block: Block) -> str:
    if block.form == CODE:
        return f"```\n{block.text}\n```"
    box = {None: "", True: "[x] ", False: "[ ] "}[block.ticked]
    details = "".join(f"; {name}: {value}" for name, value in block.details)
    return ("- " if block.form in (ITEM, ROW) else "") + box + block.text + details
