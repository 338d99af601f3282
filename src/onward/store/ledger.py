"""`experiments.md`: one table that people can edit, between whatever else they type."""

import re
from collections.abc import Mapping

from onward import scores
from onward.errors import OnwardError
from onward.model import Experiment, Ledger, derived_id
from onward.redact import Scrub
from onward.store import cells, markdown

TITLE = "# Experiments\n\n"
# The field that each heading fills. Every other column is a metric.
BEFORE = {"#": "n", "Date": "date", "Change": "change"}
AFTER = {"Parameters": "params", "Verdict": "verdict", "Code": "code", "Id": "id"}
FIELDS = {heading.lower(): field for heading, field in (BEFORE | AFTER).items()}
FIELDS |= {"n": "n", "timestamp": "date", "params": "params"}
ARROWS = {scores.LOWER: "↓", scores.HIGHER: "↑"}


def parse(text: str, path: str, scrub: Scrub = str) -> Ledger:
    if line := markdown.conflict_line(text):
        raise OnwardError(f"{path} has conflict markers on line {line}: settle them in an editor")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    start = next((at for at, line in enumerate(lines) if _is_header(line)), None)
    if start is None:
        if any(cells.is_rule(line) and "|" in line for line in lines):
            raise OnwardError(f"{path} has a table without a Change column: name one so")
        return Ledger(above=text.rstrip() + "\n\n" if text.strip() else "")
    end = start + 1
    while end < len(lines) and ("|" in lines[end] or not lines[end].strip()):
        if end + 1 < len(lines) and "|" in lines[end + 1] and cells.is_rule(lines[end + 1]):
            break  # the header of another table
        end += 1
    ledger = Ledger("".join(f"{line}\n" for line in lines[:start]), "\n".join(lines[end:]))
    columns = _read_header(ledger, lines[start], path)
    # Most ledgers hold no secret, and one pass over the whole is cheaper than one per cell.
    is_clean = scrub(body := "\n".join(lines[start + 1 : end])) == body and "&lt;" not in body
    for number in range(start + 1, end):
        if lines[number].strip("|-:— \t"):
            row = cells.from_row(lines[number])
            if any(row[len(columns) :]):
                raise OnwardError(
                    f"{path} has more cells than columns on line {number + 1}: "
                    "write a pipe in a text as \\|"
                )
            found = zip(columns, row if is_clean else map(scrub, row), strict=False)
            ledger.rows.append(_read_row({name: cell for name, cell in found if cell}))
    _label(ledger)
    return ledger


def render(ledger: Ledger) -> str:
    names = list(ledger.metrics)
    headings = [*BEFORE, *(heading(name, ledger.metrics[name]) for name in names), *AFTER]
    lines = [cells.to_row(headings), "|---" * len(headings) + "|"]
    for row in ledger.rows:
        code = " ".join(filter(None, (row.commit, row.snapshot and f"snapshot {row.snapshot}")))
        before = (str(row.n), row.date, row.change, *(row.metrics.get(name, "") for name in names))
        after = (format_params(row.params), row.verdict, code, " ".join((row.id, *row.keys)))
        lines.append(cells.to_row((*before, *after)))
    below = f"\n{ledger.below}" if ledger.below.strip() else ""
    return (ledger.above or TITLE) + "\n".join(lines) + "\n" + below


def to_csv(ledgers: Mapping[str, Ledger], separator: str = ",") -> str:
    """Of these tasks. No cell of it is a formula to a spreadsheet."""
    import csv
    import io

    names = list(dict.fromkeys(name for each in ledgers.values() for name in each.metrics))
    rows = [["n", "task", "date", "change", *names, "parameters", "verdict", "commit", "tag"]]
    for task, each in ledgers.items():
        for row in each.rows:
            found = (row.metrics.get(name, "") for name in names)
            after = (format_params(row.params), row.verdict, row.commit, row.tag)
            rows.append([str(row.n), task, row.date, row.change, *found, *after])
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_as_text, row) for row in rows)
    return output.getvalue()


def _as_text(cell: str) -> str:
    is_formula = cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_formula and not re.fullmatch(r"-[\d.]+(?:e[-+]?\d+)?", cell) else cell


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
    return "|" in line and "change" in (cell.strip("* ").lower() for cell in cells.from_row(line))


def _read_header(ledger: Ledger, line: str, path: str) -> list[str]:
    """A name for each column; those of the fields begin with a newline, as no metric's can."""
    columns = []
    for number, text in enumerate(cells.from_row(line), 1):
        name, direction = split_heading(text)
        if name.lower() in FIELDS:
            name = "\n" + FIELDS[name.lower()]
        else:
            ledger.metrics[name := name or f"column {number}"] = direction
        if name in columns:
            raise OnwardError(f"{path} has the column {text!r} twice: rename one")
        columns.append(name)
    return columns


def _read_row(found: dict[str, str]) -> Experiment:
    n, params = found.pop("\nn", "").lstrip("#"), found.pop("\nparams", "")
    id, *keys = found.pop("\nid", "").split() or [""]
    commit, _, snapshot = found.pop("\ncode", "").partition("snapshot ")
    return Experiment(
        id,
        int(n) if n.isascii() and n.isdigit() and len(n) < 10 else 0,
        found.pop("\ndate", ""),
        found.pop("\nchange", ""),
        found,
        parse_params(params) if params else {},
        found.pop("\nverdict", ""),
        commit.strip(),
        snapshot,
        tuple(keys),
    )


def _label(ledger: Ledger) -> None:
    """A row that was typed or copied by hand has no id and number of its own yet."""
    ids: set[str] = set()
    for at, row in enumerate(ledger.rows):
        while not row.id.isalnum() or row.id in ids:
            id = derived_id(row.id, str(row.n), row.date, row.change)
            ledger.rows[at] = row = row._replace(id=id, keys=())  # noqa: PLW2901
        ids.add(row.id)
    ledger.renumber()
