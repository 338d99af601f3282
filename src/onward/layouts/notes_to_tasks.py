"""From what the reader found in a set of files to tasks, one per workstream."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby

from onward.base import dates, parse_dates
from onward.base.text import one_line, sentence, sentences
from onward.experiments.guess_columns import ImportedTable
from onward.layouts import block_to_entry, guess_goal, heading_meanings
from onward.layouts.found_blocks import EVENT, PROSE, Finding
from onward.layouts.markdown_outline import CODE, ITEM, ROW, Block, is_lead_in
from onward.model import IMPORTED, KINDS, OUTDATED, Header, Task, TimelineEvent, derived_id
from onward.notefiles import markdown

FIELDS = ("goal", "done_when", "out_of_scope", "now", "status")
FIELD_LENGTH = 300
LATEST_LINES = 2
TIME_AND_ZONE = r"^[\d:： —–-]*(?:[A-Z]{3,4}$)?"  # after a heading's date
MOST_PROMOTED = 3  # steps that become next actions


class Notes:
    """One workstream of another tool's notes. Its entries have neither anchors nor dates yet."""

    def __init__(self, name: str, log: ImportedTable) -> None:
        self.task = Task(Header(name=name))
        self.is_named = bool(name)  # by the notes themselves, so a task of that name is this one
        self.events: list[TimelineEvent] = []
        self.log = log
        # The prose that is not known to be out of date, each passage below its heading, if any.
        self.background: list[str] = []
        self.commands: set[str] = set()  # the ids of the facts that say how to run something
        self.ids: set[str] = set()
        self.is_recognised = False
        self.has_goal = False  # stated, rather than made from a title


def by_workstream(findings: Sequence[Finding], log: ImportedTable, near: datetime) -> list[Notes]:
    """Share out the findings and experiments among the workstreams, the chief one first."""
    names = _workstreams(findings, log)
    if len(names) > 1:
        findings = list(_by_sentence(findings))
    shares: dict[str, list[Finding]] = {name.casefold(): [] for name in names}
    for finding in findings:
        for name in _owners(finding, names) or names[:1]:
            shares[name.casefold()].append(finding)
    streams = []
    for name in names:
        rows = log.found
        if name:
            rows = [row for row in rows if (row.task or names[0]).casefold() == name.casefold()]
        streams.append(_assemble(name, shares[name.casefold()], log._replace(found=rows), near))
    return streams


def _workstreams(findings: Sequence[Finding], log: ImportedTable) -> list[str]:
    """Return their names, first the one that the notes or their goal name. Without any, [""]."""
    stated = next((finding.block.text for finding in findings if finding.topic == "name"), "")
    spellings = [stated, *(finding.context.stream for finding in findings)]
    if any(spellings) or not findings:
        spellings += [row.task for row in log.found]
    first_spellings: dict[str, str] = {}
    for name in filter(None, spellings):
        first_spellings.setdefault(name.casefold(), name)
    names = list(first_spellings.values())
    goals = (finding.block.text for finding in findings if finding.topic == "goal")
    chief = stated or next((name for goal in goals for name in _named_in(goal, names)), "")
    return sorted(names, key=lambda name: name != chief) or [""]


def _owners(finding: Finding, names: list[str]) -> list[str]:
    """Return the workstream that a finding stands under, or else those that it names."""
    context = finding.context
    if context.stream:
        return [context.stream]
    if context.exact or len(names) == 1:
        return []
    return _named_in(" ".join([finding.block.text, *context.titles[1:]]), names)


def _named_in(text: str, names: Iterable[str]) -> list[str]:
    return [n for n in names if re.search(rf"(?ai)(?<![a-z0-9]){re.escape(n)}(?![a-z0-9])", text)]


def _by_sentence(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Split each summary into its sentences, since it speaks of every workstream in turn."""
    for finding in findings:
        if finding.topic != "summary":
            yield finding
            continue
        for text in sentences(finding.block.text):
            yield finding._replace(block=finding.block._replace(text=text))


def _assemble(name: str, findings: list[Finding], log: ImportedTable, near: datetime) -> Notes:
    notes = Notes(name, log)
    task = notes.task
    stated = {finding.topic for finding in findings if not finding.is_echo}
    loose = []
    # What was picked out of a sentence or a log counts for less than what had a heading.
    for finding in sorted(_fill_fields(task, findings), key=lambda finding: finding.is_echo):
        if finding.topic in ("title", "name") or _is_stale(finding, stated):
            continue
        if finding.topic == EVENT:
            _add_event(notes, finding)
        elif _is_entry(finding):
            _add_entry(notes, finding, near)
        else:
            loose.append(finding)
    has_entries = stated.intersection(KINDS) or task.open_entries("step")
    notes.is_recognised = bool(task.goal or has_entries or log.found)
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


def _fill_fields(task: Task, findings: list[Finding]) -> list[Finding]:
    """Set the task's goal, status and like fields, and return the findings that are left."""
    used: set[int] = set()
    for field in FIELDS:
        chosen = _field(findings, field)
        if field == "status" and not chosen:  # an export's summary only repeats other fields
            chosen = _field([f for f in findings if not f.context.exact], "summary")
        texts = [finding.block.text for finding in chosen]
        setattr(task, field, " ".join([*map(sentence, texts[:-1]), *texts[-1:]]))
        used.update(map(id, chosen))
    filled = {(field, getattr(task, field)) for field in FIELDS}
    return [f for f in findings if id(f) not in used and (f.topic, f.block.text) not in filled]


def _is_entry(finding: Finding) -> bool:
    topic, block, context, _ = finding
    if context.exact and (topic == "summary" or block.text == "none recorded."):
        return False
    return topic in KINDS or topic in block_to_entry.KIND_OF


def _is_stale(finding: Finding, stated: set[str]) -> bool:
    """Tell whether something picked out of a sentence or a log should not become an entry."""
    if not finding.is_echo or finding.topic in heading_meanings.LASTING:
        return False
    is_from_log = bool(finding.context.date)
    if finding.topic == "next":
        return is_from_log and "next" in stated
    if finding.topic == "command":
        return "command" in stated
    return is_from_log or finding.topic not in ("blocker", "todo")


def _field(findings: list[Finding], topic: str) -> list[Finding]:
    """Return the first blocks of the first section on that topic."""
    on_topic = [finding for finding in findings if finding.topic == topic]
    stated = [finding for finding in on_topic if not finding.is_echo]
    if not stated or stated[0].context.exact:
        return (stated or on_topic)[:1]
    chosen, length = [], 0
    for finding in stated:
        is_full = length > FIELD_LENGTH and topic != "done_when"
        if is_full or finding.context != stated[0].context:
            break
        chosen.append(finding)
        length += len(finding.block.text)
    return chosen


def _add_entry(notes: Notes, finding: Finding, near: datetime) -> None:
    entry = block_to_entry.of(finding, near)
    if entry.text and entry.id not in notes.ids:
        notes.ids.add(entry.id)
        notes.task.entries.append(entry)
        if finding.topic == "command" and "`" in entry.text:
            notes.commands.add(entry.id)


def _promote_steps(task: Task, findings: list[Finding]) -> None:
    """Put what is left to do before the plan, and make it the next actions if none are named."""
    left = {finding.block.text for finding in findings if finding.topic == "todo"}
    task.entries.sort(key=lambda entry: not (entry.kind == "step" and entry.text in left))
    if not task.open_entries("next"):
        steps = [step for step in task.open_entries("step") if step.text in left]
        for step in steps[:MOST_PROMOTED]:
            task.put(step._replace(kind="next"))


def _add_event(notes: Notes, finding: Finding) -> None:
    context = finding.context
    date = dates.stamp(context.date.timestamp()) if context.date else ""
    undated = (title.removeprefix(parse_dates.leading(title)) for title in context.titles[1:])
    titles = filter(None, (re.sub(TIME_AND_ZONE, "", title) for title in undated))
    text = ": ".join([*titles, _as_written(finding.block).removeprefix("- ")])
    notes.events.append(TimelineEvent(derived_id(date, text), date, IMPORTED, text))


def _latest_in_log(findings: list[Finding]) -> list[str]:
    """Return a log's last lines, the newest first. They are often newer than the plan."""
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
    """Quote what is no field, entry or event in the task, and tell the brief of what is current."""

    def place(finding: Finding) -> tuple[str, tuple[str, ...], bool, bool]:
        context = finding.context
        is_old = context.is_old or finding.topic in heading_meanings.HEAD
        return context.file, context.titles, is_old, context.exact

    # Of an export, only what a person has added is prose.
    loose = [finding for finding in loose if finding.topic == PROSE or not finding.context.exact]
    for (file, titles, is_old, exact), group in groupby(loose, place):
        findings = list(group)
        heading = " › ".join([f"{OUTDATED if is_old else 'From'} {file}", *titles[1:]])
        body = "\n".join(map(_quoted, findings))
        notes.task.prose.append(markdown.quotation(heading, body))
        texts = [_as_written(finding.block).removeprefix("- ") for finding in findings]
        texts = [text for text in texts if text not in notes.task.goal]
        if texts and not (is_old or exact):
            notes.background += ["\n".join([*titles[-1:], one_line(text)]) for text in texts]


def _quoted(finding: Finding) -> str:
    if finding.topic in heading_meanings.HEAD:  # its label was split off
        return f"{finding.topic.capitalize()}: {finding.block.text}"
    return _as_written(finding.block)


def _add_headings(task: Task, findings: list[Finding], loose: list[Finding]) -> None:
    """Quote the headings that say more than a topic, and that no passage or entry has kept."""
    kept = {title for finding in loose for title in finding.context.titles[1:]}
    kept |= {task.goal, *(entry.text for entry in task.entries)}

    def is_telling(title: str) -> bool:
        is_bare_topic = (
            heading_meanings.of_label(title) and heading_meanings.without_remark(title) == title
        )
        return title not in kept and not is_bare_topic and bool(guess_goal.subject(title))

    titles = [f for f in findings if f.topic == "title" and not f.context.exact]
    for file, group in groupby(titles, lambda title: title.context.file):
        if lines := [title.block.text for title in group if is_telling(title.block.text)]:
            heading = f"{OUTDATED} the headings of {file}"
            task.prose.append(markdown.quotation(heading, "\n".join(lines)))


def _as_written(block: Block) -> str:
    if block.form == CODE:
        return f"```\n{block.text}\n```"
    box = {None: "", True: "[x] ", False: "[ ] "}[block.ticked]
    details = "".join(f"; {name}: {value}" for name, value in block.details)
    return ("- " if block.form in (ITEM, ROW) else "") + box + block.text + details
