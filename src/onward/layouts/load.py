"""Read a set of another tool's files into notes, with what they say of their date and branch."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from onward.base import fs, parse_dates
from onward.base.redact import Scrub
from onward.errors import OnwardError
from onward.experiments import guess_columns, read_tables
from onward.layouts import export_pieces, latest_part, make_tasks, outline, plan_findings, reader
from onward.layouts.find import NoteSet
from onward.layouts.findings import EVENT, PROSE, Context, Finding, stem
from onward.layouts.planning_tools import MAX_BYTES, Feature

MOST_LINES = 20_000
NOTES_NAMES = r"hand.?(?:off|over)|checkpoint|session.state|task.plan|activecontext"


class LoadedNotes(NamedTuple):
    streams: list[make_tasks.Notes]
    branch: str
    started: float  # as the notes state them; 0 where they do not
    updated: float
    profile: str
    is_own: bool  # exported by Onward, and not edited since
    problems: list[str]


def load(found: NoteSet, scrub: Scrub) -> list[LoadedNotes]:
    """One reading; more only where Onward exported several tasks into one folder of sessions."""
    texts, problems = _texts(found.files, scrub)
    if not texts:
        raise OnwardError(f"the notes are unrecognised, because {problems[0]}")
    if found.feature:
        return [_reading([texts], problems, found.feature)]
    groups = {_task_of(texts): [texts]}
    for files in found.earlier:
        earlier, unread = _texts(files, scrub)
        groups.setdefault(
            _task_of(earlier) if "" not in groups and _task_of(earlier) else next(iter(groups)), []
        ).append(earlier)
        problems += unread
    return [_reading(sessions, problems) for sessions in groups.values()]


def _texts(files: Sequence[str], scrub: Scrub) -> tuple[dict[str, str], list[str]]:
    texts, problems = {}, []
    for path in files:
        try:
            if os.path.getsize(path) > MAX_BYTES:
                raise OnwardError(
                    f"{path} is over the limit of {MAX_BYTES >> 20} MB for notes: split it"
                )
            if not (text := fs.read_text(path)).strip():
                raise OnwardError(f"{path} is empty: give a file with notes")
            if text.count("\n") > MOST_LINES:
                raise OnwardError(f"{path} is over the limit of {MOST_LINES:,} lines: split it")
            texts[path] = scrub(text)
        except OnwardError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"cannot read {path} ({error.strerror}): restore access")
    return texts, problems


def _task_of(texts: dict[str, str]) -> str:
    """The name in an export of one task."""
    whole = "\n".join(texts.values())
    name = re.search(r"(?m)^- Onward task: (.*)", whole)
    return name[1] if name and "\n## If Resuming " not in whole else ""


def _reading(
    sessions: list[dict[str, str]], problems: list[str], feature: Feature | None = None
) -> LoadedNotes:
    texts = sessions[0]
    near = datetime.fromtimestamp(max(map(os.path.getmtime, texts)))
    near = _stated_day(texts, near) or near
    if feature:
        findings, log = (
            list(plan_findings.read(feature, texts, near)),
            guess_columns.ImportedTable([], {}, [], [], {}),
        )
    else:
        findings, log = _findings(texts, near, "")
    live = [each for each in findings if not each.context.is_old]
    is_own = all(export_pieces.is_untouched(text) for path, text in texts.items() if _is_page(path))
    is_own &= any(map(export_pieces.is_signed, texts.values()))
    for earlier in () if is_own else sessions[1:]:
        session = os.path.basename(os.path.dirname(next(iter(earlier), "")))
        old, old_log = _findings(earlier, parse_dates.past(session, near) or near, f"{session}/")
        findings += _as_history(old)
        keys = {each.experiment.keys for each in log.found}
        log.found[:0] = [each for each in old_log.found if each.experiment.keys not in keys]
    streams = make_tasks.by_workstream(findings, log, near)
    streams[0].is_recognised |= any(re.search(NOTES_NAMES, stem(path)) for path in texts)
    branches = (
        re.search(r"`([^`\s]+)`|^\**([\w./@+-]*\w)\**\.?(?:$| ?[(—,])", e.block.text)
        for e in live
        if e.topic == "branch"
    )
    branch = next((found[1] or found[2] for found in branches if found), "")
    profile = "\n".join(text for path, text in texts.items() if stem(path) == "profile")
    started = _moment(live, "started", near, {"hour": 0, "minute": 0, "second": 0})
    updated = _moment(live, "updated", near, parse_dates.DAY_END) or _moment(
        live, "title", near, parse_dates.DAY_END
    )
    if branch.lower() in ("none", "unknown", "n/a"):
        branch = ""
    return LoadedNotes(
        streams, branch, started, updated, profile, is_own, [*problems, *log.remarks]
    )


def _is_page(path: str) -> bool:
    return not path.lower().endswith((".tsv", ".csv")) and stem(path) != "profile"


def _findings(
    texts: dict[str, str], near: datetime, folder: str
) -> tuple[list[Finding], guess_columns.ImportedTable]:
    findings: list[Finding] = []
    whole = guess_columns.ImportedTable([], {}, [], [], {})
    for path, given in texts.items():
        name, exact = folder + os.path.basename(path), export_pieces.is_signed(given)
        text = given if exact else outline.unwrapped(given)
        if _is_page(path):
            log = guess_columns.read(read_tables.in_markdown(text), near, only_scored=True)
            taken = {number for table in log.taken for number in table.lines}
            text = "\n".join("" if n in taken else line for n, line in enumerate(text.split("\n")))
            findings += latest_part.with_later_ticks(
                list(reader.read(text, name, near, exact=exact))
            )
        elif stem(path) == "profile":
            continue
        elif not (
            log := guess_columns.read(
                read_tables.read(given, path, guess_columns.is_known), near, name=name
            )
        ).taken:
            findings.append(
                Finding(PROSE, outline.Block(outline.CODE, given), Context(name, False))
            )
        whole.found.extend(log.found)
        whole.directions.update(log.directions)
        whole.remarks.extend(log.remarks)
    return findings, whole


def _as_history(findings: list[Finding]) -> Iterator[Finding]:
    """A later session has taken the place of all but the timeline."""
    for each in findings:
        if each.topic != "title" and not each.is_echo:
            topic = each.topic if each.topic == EVENT else PROSE
            yield Finding(
                topic, each.block, each.context._replace(is_old=True, stream="", exact=False)
            )


def _stated_day(texts: dict[str, str], near: datetime) -> datetime | None:
    """The year of a date that has none is that of the notes, which a copy's time does not tell."""
    lines = (
        line
        for text in texts.values()
        for line in text.split("\n", 12)[:12]
        if re.search(r"(?<!\d)20\d\d", line)
    )
    folder = os.path.basename(os.path.dirname(next(iter(texts))))
    return next(filter(None, (parse_dates.past(line, near) for line in (*lines, folder))), None)


def _moment(findings: list[Finding], topic: str, near: datetime, rest: dict[str, int]) -> float:
    """A date without a time, or a time without seconds, gets those of `rest`."""
    default = near.replace(**rest)  # type: ignore[arg-type]
    found = (
        parse_dates.find(each.block.text, default)
        for each in findings
        if each.topic == topic and re.search(r"\d{4}", each.block.text)
    )
    return max((moment.timestamp() for moment in found if moment), default=0)
