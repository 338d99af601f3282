"""`experiments.md`: one table that people can edit, between whatever else they type."""

import os
import re
from collections.abc import Mapping
from operator import itemgetter

from onward.base import fs
from onward.base.redact import Scrub
from onward.errors import OnwardError
from onward.experiments import scores
from onward.model import Experiment, Ledger, derived_id
from onward.notefiles import markdown, table_cells
from onward.store.notes_folder import Store

TITLE = "# Experiments\n\n"
# The field that each heading fills. Every other column is a metric.
BEFORE = {"#": "n", "Date": "date", "Change": "change"}
AFTER = {"Parameters": "params", "Verdict": "verdict", "Code": "code", "Id": "id"}
FIELDS = {heading.lower(): field for heading, field in (BEFORE | AFTER).items()}
FIELDS |= {"n": "n", "timestamp": "date", "params": "params"}
ARROWS = {scores.LOWER: "↓", scores.HIGHER: "↑"}


def load(store: Store, task: str) -> Ledger:
    path = store.path("tasks", task, "experiments.md")
    return parse(store.read(path), path, store.scrub) if os.path.exists(path) else Ledger()


def try_load(store: Store, task: str) -> Ledger:
    try:
        return load(store, task)
    except OnwardError as error:
        store.problems[f"{task}/experiments.md"] = str(error)
        return Ledger()


def save(store: Store, task: str, ledger: Ledger, why: str) -> None:
    """The caller holds the lock."""
    file = f"tasks/{task}/experiments.md"
    if not fs.read_bytes(path := store.path(*file.split("/")), 1):
        store.replace(path, render(Ledger()))  # a version to undo the first row to
        store.vault.keep(file, why)
    store.review(file)
    store.replace(path, render(ledger))
    store.vault.keep(file, why)


def parse(text: str, path: str, scrub: Scrub = str) -> Ledger:
    if marked := markdown.conflict_line(text):
        raise OnwardError(f"{path} has conflict markers on line {marked}: settle them")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    start = next((at for at, line in enumerate(lines) if _is_header(line)), None)
    if start is None:
        if any(table_cells.is_rule(line) and "|" in line for line in lines):
            raise OnwardError(f"{path} has a table without a Change column: name one so")
        return Ledger(above=text.rstrip() + "\n\n" if text.strip() else "")
    end = _end_of_table(lines, start)
    ledger = Ledger("".join(f"{line}\n" for line in lines[:start]), "\n".join(lines[end:]))
    columns = _read_header(ledger, lines[start], path)
    # Most ledgers hold no secret, and one pass over the whole is cheaper than one per cell.
    is_clean = scrub(body := "\n".join(lines[start + 1 : end])) == body and "&lt;" not in body
    pick = itemgetter(
        *(columns.get(f"\n{field}", -1) for field in (*BEFORE.values(), *AFTER.values()))
    )
    metrics, padding = [(name, columns[name]) for name in ledger.metrics], [""] * (len(columns) + 1)
    for number, line in enumerate(lines[start + 1 : end], start + 2):
        if line.strip("|-:— \t"):
            row = table_cells.from_row(line)
            if len(row) > len(columns) and any(row[len(columns) :]):
                raise OnwardError(
                    f"{path} has more cells than columns on line {number}: "
                    "write a pipe in a text as \\|"
                )
            row = (row if is_clean else list(map(scrub, row))) + padding
            found = _experiment({name: row[at] for name, at in metrics if row[at]}, *pick(row))
            ledger.rows.append(found)
            ledger.lines[found.id] = found, line
    ledger.header = lines[start] if is_clean else ""
    _label(ledger)
    return ledger


def render(ledger: Ledger) -> str:
    """A row that is unchanged, under an unchanged header, stays as it was written."""
    names = list(ledger.metrics)
    headings = [*BEFORE, *(heading(name, ledger.metrics[name]) for name in names), *AFTER]
    lines = [table_cells.to_row(headings), "|---" * len(headings) + "|"]
    known = ledger.lines if lines[0] == ledger.header else {}
    for row in ledger.rows:
        old, line = known.get(row.id, (None, ""))
        lines.append(line if old is row else _as_line(row, names))
    below = f"\n{ledger.below}" if ledger.below.strip() else ""
    return (ledger.above or TITLE) + "\n".join(lines) + "\n" + below


def _as_line(row: Experiment, names: list[str]) -> str:
    code = " ".join(filter(None, (row.commit, row.snapshot and f"snapshot {row.snapshot}")))
    before = (str(row.n), row.date, row.change, *(row.metrics.get(name, "") for name in names))
    after = (format_params(row.params), row.verdict, code, " ".join((row.id, *row.keys)))
    return table_cells.to_row((*before, *after))


def heading(name: str, direction: str) -> str:
    return f"{name} {ARROWS[direction]}" if direction else name


def split_heading(text: str) -> tuple[str, str]:
    """A metric's name, and the direction that an arrow after it gives."""
    name = text.strip("* ")
    direction = next((way for way, arrow in ARROWS.items() if name.endswith(arrow)), "")
    return name.rstrip("↑↓ "), direction


def format_params(params: Mapping[str, str]) -> str:
    return "; ".join(
        f"{_escaped(name)}={_escaped(value, ';')}" if name else value
        for name, value in params.items()
    )


def parse_params(cell: str) -> dict[str, str]:
    """What is not NAME=VALUE is kept whole, under the empty name."""
    if "\\" not in cell:
        pairs = [part.partition("=") for part in cell.split(";")]
    else:
        parts = re.findall(r"((?:\\.|[^\\;=])*)(=?)((?:\\.|[^\\;])*)", cell, re.DOTALL)
        pairs = [(_plain(name), sign, _plain(value)) for name, sign, value in parts if name or sign]
    params = {name.strip(): value.strip() for name, sign, value in pairs if sign and name.strip()}
    return params if len(params) == len(pairs) else {"": cell}


def _escaped(text: str, signs: str = ";=") -> str:
    for sign in "\\" + signs:
        text = text.replace(sign, "\\" + sign)
    return text


def _plain(text: str) -> str:
    return re.sub(r"\\([\\;=])", r"\1", text)


def _is_header(line: str) -> bool:
    return "|" in line and "change" in (
        cell.strip("* ").lower() for cell in table_cells.from_row(line)
    )


def _end_of_table(lines: list[str], start: int) -> int:
    """Blank lines do not end it, unless a sentence or another table's header follows them."""
    for end in range(start + 1, len(lines)):
        if not (line := lines[end].strip()):
            continue
        is_loose = not lines[end - 1].strip() and not line.startswith("|")
        following = lines[end + 1] if end + 1 < len(lines) else ""
        if (
            "|" not in line
            or (is_loose and line.count("|") < lines[start].count("|") - 2)
            or ("|" in following and table_cells.is_rule(following))
        ):
            return end
    return len(lines)


def _read_header(ledger: Ledger, line: str, path: str) -> dict[str, int]:
    """The place of each column. The fields' names begin with a newline, as no metric's can."""
    columns: dict[str, int] = {}
    for number, text in enumerate(table_cells.from_row(line), 1):
        name, direction = split_heading(text)
        if name.lower() in FIELDS:
            name = "\n" + FIELDS[name.lower()]
        else:
            ledger.metrics[name := name or f"column {number}"] = direction
        if name in columns:
            raise OnwardError(f"{path} has the column {text!r} twice: rename one")
        columns[name] = number - 1
    return columns


def _experiment(metrics: dict[str, str], *fields: str) -> Experiment:
    n, date, change, params, verdict, code, ids = fields
    id, *keys = ids.split() or [""]
    commit, _, snapshot = code.partition("snapshot ")
    number = int(n) if n.isdecimal() and len(n) < 10 else 0
    settings = parse_params(params) if params else {}
    return Experiment(
        id, number, date, change, metrics, settings, verdict, commit.strip(), snapshot, tuple(keys)
    )


def _label(ledger: Ledger) -> None:
    """A row that was typed or copied by hand has no id and number of its own yet."""
    ids: set[str] = set()
    latest: dict[tuple[str, ...], str] = {}  # so that many copies of one row take linear time
    for at, row in enumerate(ledger.rows):
        words = row.id, str(row.n), row.date, row.change
        id = latest.get(words, row.id)
        while not id.isalnum() or id in ids:
            id = derived_id(id, *words[1:])
        if id != row.id:
            ledger.rows[at], latest[words] = row._replace(id=id, keys=()), id
        ids.add(id)
    ledger.renumber()
