"""Word who is doing what: in lines for an agent, and as a table for a person."""

from collections.abc import Iterator, Sequence

from onward.base import dates, fs
from onward.base.text import count, inline, listing, quoted
from onward.hosts import table
from onward.model import Json
from onward.workspace.workspace import Grid

HEADINGS = ("Agent", "State", "Place", "Task", "About")
TABLE_ABOUT = 90  # bytes


def worded(rows: Sequence[Json], root: str, advice: str) -> tuple[str, Grid]:
    """Places are given from `root`, or in full if that is empty."""
    below = "\n".join([*_shared_lines(rows), advice])
    text = "\n".join([*(_line(row, root) for row in rows), below])
    return text, Grid(HEADINGS, [_cells(row, root) for row in rows], below)


def _place(row: Json, root: str) -> str:
    """Name its work tree, unless that is the caller's own."""
    if row["folder"] in ("", root):
        return ""
    return inline(fs.seen_from(row["folder"], root) if root else row["folder"])


def _line(row: Json, root: str) -> str:
    facts = [table.title(row["host"]), dates.ago(row["updated"]), count(row["turns"], "turn")]
    if place := _place(row, root):
        facts.append(f"in {place}")
    if row["task"]:
        facts.append(f"task {inline(row['task'])}")
    return f"- {inline(row['cite'])} · {row['state']} · {quoted(row['about'])} ({', '.join(facts)})"


def _cells(row: Json, root: str) -> list[str]:
    return [
        f"{table.title(row['host'])}\n{inline(row['cite'])}",
        f"{row['state']}\n{dates.ago(row['updated'])}",
        f"{_place(row, root) or 'here'}\n{inline(row['branch'] or '', 60)}",
        inline(row["task"] or ""),
        inline(row["about"], TABLE_ABOUT),
    ]


def _shared_lines(rows: Sequence[Json]) -> Iterator[str]:
    editors: dict[str, list[str]] = {}
    for row in rows:
        for path in row["shared_files"]:
            editors.setdefault(path, []).append(row["cite"])
    files: dict[str, list[str]] = {}  # by their editors
    for path, cites in editors.items():
        files.setdefault(", ".join(cites), []).append(path)
    for names, paths in files.items():
        yield inline(f"Edited by more than one live conversation ({names}): {listing(paths, 8)}")
