"""Three-way merges of the notes. Each gives the same result whichever side comes first."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from onward.experiments import ledger_file, scores
from onward.model import FORGOTTEN, ID_LENGTH, Check, Entry, Experiment, Json, Ledger, Task
from onward.notefiles import markdown
from onward.notefiles.task_file import FIELDS, NotesFile

Value = TypeVar("Value")
WORDED = ("text", "why", "quote", "evidence", "resolution")  # two edits of these are both kept
SETTLED = (
    "kind",
    "source",
    "due",
    "until",
    "match",
    "stop",
    "resolved",
    "resolved_at",
    "superseded_by",
)


def notes(base: str, ours: str, theirs: str, name: str) -> str:
    """Merge a task.md or memory.md, entry by entry. An empty text is a missing file."""
    if ours == theirs or not ours or not theirs:
        return ours or theirs
    if base in (ours, theirs):
        return theirs if base == ours else ours
    old, *sides = (
        NotesFile(text, name, name or "memory.md", str) for text in (base, *sorted((ours, theirs)))
    )
    # The side whose prose has changed gives the file its layout.
    first, second = sorted(sides, key=lambda side: side.task.prose == old.task.prose)
    _merge_into(first.task, second.task, old.task)
    known = (*old.task.prose, *first.task.prose)
    first.task.prose += [passage for passage in second.task.prose if passage not in known]
    return first.render()


def experiments(base: str, ours: str, theirs: str) -> str:
    """Merge an experiments.md, cell by cell. Of two rows with one number, the later gets a new
    one."""
    if ours == theirs or base in (ours, theirs):
        return theirs if base == ours else ours
    texts = (base, *sorted((ours, theirs)))
    old, one, other = sides = [ledger_file.parse(text, "experiments.md") for text in texts]
    merged = Ledger(
        _passages(old.above, one.above, other.above), _passages(old.below, one.below, other.below)
    )
    for side in sides:  # two clones may spell one metric in two ways
        spelling = {name: merged.column(name) for name in side.metrics}
        side.metrics = {spelling[name]: way for name, way in side.metrics.items()}
        side.rows = [
            row._replace(metrics={spelling[name]: cell for name, cell in row.metrics.items()})
            for row in side.rows
        ]
    merged.metrics = {
        name: pick(*(side.metrics.get(name, "") for side in sides))
        for name in merged.metrics
        if name in one.metrics or name in other.metrics
    }
    rows = [_experiment(*trio) for trio in _surviving(old.rows, one.rows, other.rows)]
    shared = {row.id for row in old.rows}
    merged.rows = sorted(rows, key=lambda row: (row.id not in shared, row.n, row.date, row.id))
    merged.renumber()
    merged.rows.sort(key=lambda row: row.n)
    return ledger_file.render(merged)


def lines(base: str, ours: str, theirs: str, forgotten: Iterable[str] = ()) -> str:
    """Merge a timeline: both sides' new lines, sorted by their dates if they have any."""
    if base in (ours, theirs) or ours == theirs:
        merged = (theirs if base == ours else ours).split("\n")
    else:
        old, first, second = (text.split("\n") for text in (base, *sorted((ours, theirs))))
        removed = set(old) - (set(first) & set(second))
        dates = _dates(second) | _dates(first)
        kept = [line for line in dict.fromkeys([*first, *second]) if line and line not in removed]
        merged = [*sorted(kept, key=dates.__getitem__), ""]
    ids = list(forgotten)
    return "\n".join(line for line in merged if not any(id in line for id in ids))


def forgotten_in(text: str) -> list[str]:
    """Return the ids that this file of notes marks as forgotten."""
    marks = markdown.read_data(text, "marks")
    if not isinstance(marks, dict):
        return []
    return [id for id, mark in marks.items() if mark == FORGOTTEN and len(id) >= ID_LENGTH]


def _dates(timeline: list[str]) -> dict[str, str]:
    """Return each line's date. A line typed by hand gets that of the one above it."""
    dates, date = {}, ""
    for line in timeline:
        date = date_of(line) or date
        dates[line] = date
    return dates


def date_of(line: str) -> str:
    """Return the date in a timeline's line, or ""."""
    return line.partition('"date":"')[2][:24]


def pick(base: Value, one: Value, other: Value) -> Value:
    """Return the side that changed; if both did, the greater."""
    if one == base:
        return other
    if other == base:
        return one
    return max(one, other, key=str)


def _both(base: str, one: str, other: str) -> str:
    """Merge two versions of a text. If both changed, keep both."""
    if base in (one, other) or one == other or not (one and other):
        return pick(base, one, other)
    first, second = sorted((one, other))
    mark = " [another clone wrote: "
    for merged, part in ((first, second), (second, first)):
        if mark in merged and part in merged:  # merged before, by a sync that was cut short
            return merged
    return f"{first}{mark}{second}]"


def _merge_into(task: Task, other: Task, base: Task) -> None:
    for field in FIELDS:
        setattr(task, field, _both(*(getattr(side, field) for side in (base, task, other))))
    task.marks = {
        id: max(str(task.marks.get(id, "")), str(other.marks.get(id, "")))
        for id in sorted({*task.marks, *other.marks})
        if id not in base.marks
        or (id in task.marks and id in other.marks)  # else it was undone
        or base.marks[id] == FORGOTTEN
    }
    entries = (_entry(*trio) for trio in _surviving(base.entries, task.entries, other.entries))
    task.entries = [entry for entry in entries if entry.id not in task.marks]
    checks = (
        _check(one, two) for _, one, two in _surviving(base.checks, task.checks, other.checks)
    )
    latest = {
        (c.command, c.folder, c.branch): c
        for c in sorted(checks, key=lambda check: (check.date, check.id))
    }
    task.checks = [check for check in latest.values() if check.date > task.marks.get(check.id, "")]
    later = max(task, other, key=lambda side: side.checkpoint.date)
    task.header = later.header._replace(
        dir=pick(base.header.dir, task.header.dir, other.header.dir),
        updated=max(task.header.updated, other.header.updated),
        finished=pick(base.header.finished, task.header.finished, other.header.finished),
    )
    task.baseline = pick(base.baseline, task.baseline, other.baseline)
    task.checkpoint = later.checkpoint
    task.unlogged = list(dict.fromkeys([*task.unlogged, *other.unlogged]))


def _surviving(
    base: list[Any], ones: list[Any], others: list[Any]
) -> Iterable[tuple[Any, Any, Any]]:
    """Yield the three versions of each record that neither side deleted."""
    old, one, other = ({record.id: record for record in side} for side in (base, ones, others))
    for id in one | other:
        if id not in old or (id in one and id in other):
            yield old.get(id), one.get(id, other.get(id)), other.get(id, one.get(id))


def _entry(base: Entry | None, one: Entry, other: Entry) -> Entry:
    base = base or Entry()
    trios = {
        field: [getattr(side, field) for side in (base, one, other)] for field in Entry._fields
    }
    merged: Json = {field: _both(*trios[field]) for field in WORDED}
    merged |= {field: pick(*trios[field]) for field in SETTLED}
    for field in ("due", "until"):  # a date has room for one value, so the other goes in the reason
        if len(set(trios[field])) == 3 and all(trios[field][1:]):
            remark = f"[another clone wrote: {field} {min(trios[field][1:])}]"
            merged["why"] = f"{merged['why']} {remark}".strip()
    return max(one, other, key=lambda entry: (entry.date, entry.heard))._replace(**merged)


def _check(one: Check, other: Check) -> Check:
    return max(one, other, key=lambda check: check.date)._replace(keep=one.keep or other.keep)


def _experiment(base: Experiment | None, one: Experiment, other: Experiment) -> Experiment:
    base = base or Experiment()
    old, ours, theirs = (row._asdict() for row in (base, one, other))
    merged: Json = {field: pick(old[field], ours[field], theirs[field]) for field in old}
    merged |= {f: _both(old[f], ours[f], theirs[f]) for f in ("change", "verdict")}
    return Experiment(**merged)._replace(
        metrics=_by_name(_score, base.metrics, one.metrics, other.metrics),
        params=_by_name(_both, base.params, one.params, other.params),
        keys=tuple(dict.fromkeys([*one.keys, *other.keys])),
    )


def _by_name(merge: Callable[[str, str, str], str], *sides: Mapping[str, str]) -> dict[str, str]:
    names = dict.fromkeys(name for side in sides for name in side)
    cells = {name: merge(*(side.get(name, "") for side in sides)) for name in names}
    return {name: cell for name, cell in cells.items() if cell}


def _score(base: str, one: str, other: str) -> str:
    return pick(base, one, other) if base in (one, other) else scores.joined(one, other)


def _passages(base: str, one: str, other: str) -> str:
    if base in (one, other):
        return pick(base, one, other)
    ours = one.split("\n")
    return one + "".join(f"{line}\n\n" for line in other.split("\n") if line not in ours)
