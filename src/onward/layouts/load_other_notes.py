"""Read a set of another tool's files into notes, with what they say of their date and branch."""

import os
import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from onward.base import fs, parse_dates
from onward.base.redact import Scrub
from onward.errors import OnwardError
from onward.experiments import guess_columns, read_tables
from onward.experiments.guess_columns import ImportedTable
from onward.layouts import (
    continuity_ledger,
    export_pieces,
    latest_part,
    markdown_outline,
    notes_to_tasks,
    plan_findings,
    read_by_headings,
)
from onward.layouts.find_other_notes import NoteSet
from onward.layouts.found_blocks import EVENT, PROSE, Context, Finding, stem
from onward.layouts.planning_tools import MAX_BYTES, Feature

MOST_LINES = 20_000
NOTES_NAMES = r"hand.?(?:off|over)|checkpoint|session.state|task.plan|activecontext|continuity"
BRANCH = r"`([^`\s]+)`|^\**([\w./@+-]*\w)\**\.?(?:$| ?[(—,])"
Texts = dict[str, str]  # the files of one session, by path


class LoadedNotes(NamedTuple):
    streams: list[notes_to_tasks.Notes]
    branch: str
    started: float  # as the notes state them; 0 where they do not
    updated: float
    profile: str
    is_own: bool  # exported by Onward, and not edited since
    problems: list[str]


def load(note_set: NoteSet, scrub: Scrub) -> list[LoadedNotes]:
    """Read the notes. There are several only where sessions hold exports of different tasks."""
    texts, problems = _texts(note_set.files, scrub)
    if not texts:
        raise OnwardError(f"the notes are unrecognised, because {problems[0]}")
    latest_task = _task_of(texts)
    by_task = {latest_task: [texts]}
    for files in note_set.earlier:
        earlier, unread = _texts(files, scrub)
        task = _task_of(earlier) if latest_task else ""
        by_task.setdefault(task or latest_task, []).append(earlier)
        problems += unread
    return [_of_sessions(sessions, problems, note_set.feature) for sessions in by_task.values()]


def _texts(files: Sequence[str], scrub: Scrub) -> tuple[Texts, list[str]]:
    """Return the redacted texts of the files that can be read, and why the others cannot."""
    texts, problems = {}, []
    for path in files:
        try:
            texts[path] = scrub(_text(path))
        except OnwardError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"cannot read {path} ({error.strerror}): restore access")
    return texts, problems


def _text(path: str) -> str:
    if os.path.getsize(path) > MAX_BYTES:
        raise OnwardError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for notes: split it")
    text = fs.read_text(path)
    if not text.strip():
        raise OnwardError(f"{path} is empty: give a file with notes")
    if text.count("\n") > MOST_LINES:
        raise OnwardError(f"{path} is over the limit of {MOST_LINES:,} lines: split it")
    return text


def _task_of(texts: Texts) -> str:
    """Return the task's name if these files are Onward's export of one task, or else ""."""
    whole = "\n".join(texts.values())
    name = re.search(r"(?m)^- Onward task: (.*)", whole)
    return name[1] if name and "\n## If Resuming " not in whole else ""


def _of_sessions(
    sessions: list[Texts], problems: list[str], feature: Feature | None
) -> LoadedNotes:
    """Read the first session as the current one, and the others as its history."""
    texts = sessions[0]
    near = datetime.fromtimestamp(max(map(os.path.getmtime, texts)))
    near = _stated_day(texts, near) or near
    if feature:
        findings, log = list(plan_findings.read(feature, texts, near)), _empty_log()
    else:
        findings, log = _findings(texts, near, "")
    live = [finding for finding in findings if not finding.context.is_old]
    pages = [path for path in texts if not _is_table(path) and stem(path) != "profile"]
    is_own = bool(pages) and all(export_pieces.is_untouched(texts[path]) for path in pages)
    if not is_own:  # an export has the whole history already
        for earlier in sessions[1:]:
            _add_history(findings, log, earlier, near)
    streams = notes_to_tasks.by_workstream(findings, log, near)
    streams[0].is_recognised |= any(re.search(NOTES_NAMES, stem(path)) for path in texts)
    day_start = near.replace(hour=0, minute=0, second=0)
    day_end = near.replace(**parse_dates.DAY_END)  # type: ignore[arg-type]
    return LoadedNotes(
        streams=streams,
        branch=_branch(live),
        started=_moment(live, "started", day_start),
        updated=_moment(live, "updated", day_end) or _moment(live, "title", day_end),
        profile="\n".join(text for path, text in texts.items() if stem(path) == "profile"),
        is_own=is_own,
        problems=[*problems, *log.remarks],
    )


def _is_table(path: str) -> bool:
    return path.lower().endswith((".tsv", ".csv"))


def _empty_log() -> ImportedTable:
    return ImportedTable([], {}, [], [], {})


def _findings(texts: Texts, near: datetime, folder: str) -> tuple[list[Finding], ImportedTable]:
    """Return what one session's files say, and apart from that their tables of experiments."""
    findings: list[Finding] = []
    whole = _empty_log()
    for path, text in texts.items():
        if stem(path) == "profile":
            continue
        name = folder + os.path.basename(path)
        if _is_table(path):
            tables = read_tables.read(text, path, guess_columns.is_known)
            log = guess_columns.read(tables, near, name=name)
            if not log.taken:
                block = markdown_outline.Block(markdown_outline.CODE, text)
                findings.append(Finding(PROSE, block, Context(name, exact=False)))
        else:
            said, log = _read_page(text, name, near)
            findings += said
        whole.found.extend(log.found)
        whole.directions.update(log.directions)
        whole.remarks.extend(log.remarks)
    return findings, whole


def _read_page(text: str, name: str, near: datetime) -> tuple[list[Finding], ImportedTable]:
    exact = export_pieces.is_signed(text)
    if not exact:
        text = markdown_outline.unwrapped(text)
    log = guess_columns.read(read_tables.in_markdown(text), near, only_scored=True)
    taken = {number for table in log.taken for number in table.lines}
    rest = "\n".join("" if n in taken else line for n, line in enumerate(text.split("\n")))
    is_ledger = not exact and continuity_ledger.is_ledger(name, rest)
    if is_ledger:
        rest = continuity_ledger.with_headings(rest)
    found = latest_part.with_later_ticks(read_by_headings.read(rest, name, near, exact=exact))
    return list(continuity_ledger.as_stated(found)) if is_ledger else found, log


def _add_history(findings: list[Finding], log: ImportedTable, texts: Texts, near: datetime) -> None:
    """Add an earlier session: its timeline, its experiments, and all else as outdated prose."""
    session = os.path.basename(os.path.dirname(next(iter(texts), "")))
    earlier, earlier_log = _findings(texts, parse_dates.past(session, near) or near, f"{session}/")
    for topic, block, context, is_echo in earlier:
        if topic != "title" and not is_echo:
            old = context._replace(is_old=True, stream="", exact=False)
            findings.append(Finding(EVENT if topic == EVENT else PROSE, block, old))
    known = {row.experiment.keys for row in log.found}
    log.found[:0] = [row for row in earlier_log.found if row.experiment.keys not in known]


def _branch(findings: list[Finding]) -> str:
    for finding in findings:
        if finding.topic == "branch" and (match := re.search(BRANCH, finding.block.text)):
            branch = match[1] or match[2]
            return "" if branch.lower() in ("none", "unknown", "n/a") else branch
    return ""


def _stated_day(texts: Texts, near: datetime) -> datetime | None:
    """Return a date from the notes' first lines or their folder's name. A copy's time is wrong."""
    lines = [line for text in texts.values() for line in text.split("\n", 12)[:12]]
    dated = [line for line in lines if re.search(r"(?<!\d)20\d\d", line)]
    folder = os.path.basename(os.path.dirname(next(iter(texts))))
    return next(filter(None, (parse_dates.past(line, near) for line in (*dated, folder))), None)


def _moment(findings: list[Finding], topic: str, default: datetime) -> float:
    """Return the latest date under that topic, or 0. What a date omits comes from `default`."""
    texts = (finding.block.text for finding in findings if finding.topic == topic)
    moments = (parse_dates.find(text, default) for text in texts if re.search(r"\d{4}", text))
    return max((moment.timestamp() for moment in moments if moment), default=0)
