"""Tables as people save them: in Markdown, in JSON, or with any of the usual separators."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from onward.errors import OnwardError
from onward.experiments import scores
from onward.model import Json
from onward.notefiles import table_cells

SEPARATORS = ("\t", ";", ",", "|")
MOST_LINES_ABOVE = 50  # the header
SAMPLE = 20_000  # characters, which show the separator

Record = dict[str, str]  # a row, by its headings


class Table(NamedTuple):
    header: list[str]  # empty for rows that stand alone
    rows: list[list[str]]
    lines: range = range(0)  # of a Markdown text
    separator: str = "|"


def read(text: str, name: str, is_known: Callable[[str], bool]) -> list[Table]:
    """Return the tables of a text. `is_known` tells a usual heading, and so helps to find them."""
    text = re.sub(r"\r+\n?", "\n", text)
    if table := _in_json(text):
        return [table]
    if re.match(r'\s*\{\s*"', text):
        return [_in_json_lines(text, name)]
    drawn = list(in_markdown(text))
    if any(table.header for table in drawn):
        return drawn
    # `csv.Sniffer` is misled by a title or a quote, so each separator is tried instead.
    separator = max(SEPARATORS, key=lambda sign: _fit(_separated(text[:SAMPLE], sign, is_known)))
    table = _separated(text, separator, is_known)
    for row in table.rows:
        if any(row[len(table.header) :]):
            raise OnwardError(
                f"{name} has more cells than columns in the row {row[0][:40]!r}: "
                f"put quotes around a cell that holds {separator!r}"
            )
    return [table] if table.header else []


def in_markdown(text: str) -> Iterator[Table]:
    """Yield each run of rows, since people add some below a table's end or with no header."""
    lines, end, is_code = [*text.split("\n"), ""], 0, False
    while end < len(lines) - 1:
        start, line = end, lines[end].strip()
        end += 1
        if line.startswith(("```", "~~~")) and not line.endswith(("markdown", "md")):
            is_code = not is_code
        has_header = "|" in line and "|" in lines[end] and table_cells.is_rule(lines[end])
        if is_code or not (has_header or (line.startswith("|") and line.endswith("|"))):
            continue
        while "|" in lines[end] and (has_header or lines[end].lstrip().startswith("|")):
            end += 1
        filled = (line for line in lines[start:end] if not table_cells.is_rule(line))
        rows = list(map(table_cells.from_row, filled))
        header = rows.pop(0) if has_header and rows else []
        yield Table(header, rows, range(start, end))


def _in_json(text: str) -> Table | None:
    """Read a list of objects, also below the warnings that Kaggle's client 2.2 prints."""
    if start := re.search(r"(?m)^\[", text):
        with suppress(ValueError, RecursionError):
            records = json.loads(text[start.start() :])
            if all(isinstance(record, dict) for record in records):
                return from_records(list(map(_flattened, records)))
    return None


def _in_json_lines(text: str, name: str) -> Table:
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            records += [_flattened(json.loads(line))] if line.strip() else []
        except (ValueError, AttributeError, RecursionError):
            raise OnwardError(
                f"line {number} of {name} is not one whole JSON object: "
                "give a list of objects, or one object on each line"
            ) from None
    return from_records(records)


def _flattened(record: Json) -> Record:
    """Lay an inner object's values beside the others, under names such as `metrics.loss`."""
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": cell for inner, cell in _flattened(value).items()}
        else:
            flat[key] = str(value)
    return flat


def from_records(records: list[Record]) -> Table:
    header = list(dict.fromkeys(key for record in records for key in record))
    return Table(header, [[str(record.get(key, "")) for key in header] for record in records])


def _fit(table: Table) -> tuple[int, int]:
    """Rate a separator by the rows that fill its header exactly, and then by its cells."""
    full_rows = [row for row in table.rows if len(row) == len(table.header)]
    return len(full_rows), len(table.header) * (1 + len(table.rows))


def _separated(text: str, separator: str, is_known: Callable[[str], bool]) -> Table:
    """Return the table that this separator gives. It is empty if no row looks like a header."""
    rows = [[cell.strip() for cell in row] for row in _split(text, separator)]
    rows = [row for row in rows if any(row) and not row[0].startswith("sep=")]
    widths = [len(row) for row in rows[-200:]]
    width = max(widths, key=widths.count, default=0)
    headers = [row for row in rows[:MOST_LINES_ABOVE] if len(row) >= width and _is_wordy(row)]
    if not headers:
        return Table([], [])
    header = next((row for row in headers if any(map(is_known, _texts(row)))), headers[0])
    body = [row for row in rows[rows.index(header) + 1 :] if row != header and len(row) > 1]
    return Table(header, body, separator=separator)


def _texts(row: list[str]) -> list[str]:
    return [cell for cell in row if cell and not scores.is_number(cell)]


def _is_wordy(row: list[str]) -> bool:
    filled = len(row) - row.count("")
    return len(_texts(row)) >= max(2, 0.6 * filled)


def _split(text: str, separator: str) -> list[list[str]]:
    is_tsv = separator == "\t"  # where a quote is more often text
    try:
        lines = io.StringIO(text)
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_tsv))
    except csv.Error:  # an agent that writes the rows by hand follows no rule for quotes
        return [line.split(separator) for line in text.split("\n")]
