"""Tables as people save them: in Markdown, in JSON, or with any of the usual separators."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from onward.errors import OnwardError
from onward.experiments import scores
from onward.notefiles import table_cells

MOST_LINES_ABOVE = 50
SEPARATORS = ["\t", ";", ",", "|"]
SAMPLE = 20_000  # characters, which show the separator


class Table(NamedTuple):
    header: list[str]  # empty for rows that stand alone
    rows: list[list[str]]
    lines: range = range(0)  # of a Markdown text
    separator: str = "|"


def read(text: str, name: str, is_known: Callable[[str], bool]) -> list[Table]:
    """`is_known` says whether a heading is a usual one, which helps to find the header."""
    text = re.sub(r"\r+\n?", "\n", text)
    if (table := _in_json(text)) is not None:
        return [table]
    drawn = list(in_markdown(text))
    if any(table.header for table in drawn):
        return drawn
    import clevercsv  # slow to load, and Python's own sniffer is misled by a title or a quote

    dialect = clevercsv.Sniffer().sniff(text[:SAMPLE], SEPARATORS)
    table = _separated(text, dialect.delimiter, is_known) if dialect and dialect.delimiter else None
    if table and (long := next((row for row in table.rows if any(row[len(table.header) :])), None)):
        raise OnwardError(
            f"{name} has more cells than columns in the row {long[0][:40]!r}: "
            f"put quotes around a cell that holds {table.separator!r}"
        )
    return [table] if table else []


def in_markdown(text: str) -> Iterator[Table]:
    """Line by line, since rows are often added below a table's end or with no header at all."""
    lines, at, is_code = [*text.split("\n"), ""], 0, False
    while at < len(lines) - 1:
        line, start = lines[at].strip(), at
        at += 1
        is_code ^= line.startswith(("```", "~~~")) and not line.endswith(("markdown", "md"))
        has_header = "|" in line and "|" in lines[at] and table_cells.is_rule(lines[at])
        if not is_code and (has_header or (line.startswith("|") and line.endswith("|"))):
            while "|" in lines[at] and (has_header or lines[at].lstrip().startswith("|")):
                at += 1
            rows = [
                table_cells.from_row(each)
                for each in lines[start:at]
                if not table_cells.is_rule(each)
            ]
            yield Table(rows.pop(0) if has_header and rows else [], rows, range(start, at))


def _in_json(text: str) -> Table | None:
    """Kaggle's client prints warnings above it."""
    if start := re.search(r"(?m)^\[", text):
        with suppress(ValueError, RecursionError):
            records = json.loads(text[start.start() :])
            if all(isinstance(record, dict) for record in records):
                header = list(dict.fromkeys(key for record in records for key in record))
                return Table(header, [[str(r.get(key, "")) for key in header] for r in records])
    return None


def _separated(text: str, sign: str, is_known: Callable[[str], bool]) -> Table | None:
    rows = [[cell.strip() for cell in row] for row in _split(text, sign)]
    rows = [row for row in rows if any(row) and not row[0].startswith("sep=")]
    width = Counter(len(row) for row in rows[-200:]).most_common(1)[0][0] if rows else 0

    def likeness(row: list[str]) -> tuple[bool, int]:
        names = [cell for cell in row if cell and scores.value(cell) is None]
        is_full = len(row) >= width and len(names) >= max(2, 0.6 * len(list(filter(None, row))))
        return is_full, is_full * (sum(map(is_known, names)) > 0)

    header = max(rows[:MOST_LINES_ABOVE], key=likeness, default=[])
    if not likeness(header)[0]:
        return None
    body = [row for row in rows[rows.index(header) + 1 :] if row != header]
    return Table(header, [row for row in body if len(row) > 1], separator=sign)


def _split(text: str, sign: str) -> list[list[str]]:
    try:
        reader = csv.reader(
            io.StringIO(text), delimiter=sign, skipinitialspace=True, strict=sign == "\t"
        )
        return list(reader)
    except csv.Error:  # an agent that writes the rows by hand follows no rule for quotes
        return [line.split(sign) for line in text.split("\n")]
