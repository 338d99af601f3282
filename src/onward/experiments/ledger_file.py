"""`experiments.md`: one table that people can edit, between whatever else they type."""

import os
import re
from collections.abc import Mapping, Sequence
from operator import attrgetter, itemgetter

from onward.base import fs
from onward.base.redact import Scrub
from onward.errors import OnwardError
from onward.experiments import scores
from onward.model import Experiment, Ledger, derived_id
from onward.notefiles import markdown, table_cells
from onward.store.notes_folder import Store

TITLE = "# Experiments\n\n"
# The field that each heading fills, before the metrics and after. Every other column is a metric.
BEFORE = {"#": "n", "Date": "date", "Change": "change"}
AFTER = {"Parameters": "params", "Verdict": "verdict", "Code": "code", "Id": "id"}
FIELDS = {heading.lower(): field for heading, field in (BEFORE | AFTER).items()}
FIELDS |= {"n": "n", "timestamp": "date", "params": "params"}
# These stand after the verdict, in a ledger that has use for them. Earlier, they name a metric.
OPTIONAL = ("Status", "Jobs", "Parents", "Outputs", "Submission")
ARROWS = {scores.LOWER: "↓", scores.HIGHER: "↑"}
_FOLDS = r"\(folds [-+.e0-9 ]+\)"
_CODE_AND_IDS = (
    r"(?m)\| (?:[0-9a-f]{12})?(?: ?(?:snapshot|source) [0-9a-z]{8})* \|(?: [0-9a-z]{8})+ \|$"
)


def load(store: Store, task: str) -> Ledger:
    path = store.path("tasks", task, "experiments.md")
    return parse(store.read(path), path, store.scrub) if os.path.exists(path) else Ledger()


def try_load(store: Store, task: str) -> Ledger:
    """Return the ledger. If it cannot be read, note the problem and return an empty one."""
    try:
        return load(store, task)
    except OnwardError as error:
        store.problems[f"{task}/experiments.md"] = str(error)
        return Ledger()


def save(store: Store, task: str, ledger: Ledger, why: str) -> None:
    """Write the ledger, and keep a version of it in the vault. The caller holds the lock."""
    file, path = f"tasks/{task}/experiments.md", store.path("tasks", task, "experiments.md")
    if not fs.read_bytes(path, 1):
        store.replace(path, render(Ledger()))  # a version to undo the first row to
        store.vault.keep(file, why)
    store.review(file)
    store.replace(path, render(ledger))
    store.vault.keep(file, why)


def parse(text: str, path: str, scrub: Scrub = str) -> Ledger:
    if marked := markdown.conflict_line(text):
        raise OnwardError(f"{path} has conflict markers on line {marked}: settle them")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    start = next((index for index, line in enumerate(lines) if _is_header(line)), None)
    if start is None:
        if any(table_cells.is_rule(line) and "|" in line for line in lines):
            raise OnwardError(f"{path} has a table without a Change column: name one so")
        return Ledger(above=text.rstrip() + "\n\n" if text.strip() else "")
    end = _end_of_table(lines, start)
    ledger = Ledger("".join(f"{line}\n" for line in lines[:start]), "\n".join(lines[end:]))
    ledger.header, body = lines[start], lines[start + 1 : end]
    columns = _LedgerColumns(ledger.header, path)
    ledger.metrics = columns.directions

    doubtful = _lines_to_scrub(ledger.header, body, scrub)
    for number, line in enumerate(body, start + 2):
        if not line.strip("|-:— \t"):
            continue
        cells = table_cells.from_row(line)
        if any(cells[columns.width :]):
            raise OnwardError(
                f"{path} has more cells than columns on line {number}: "
                "write a pipe in a text as \\|"
            )
        if line in doubtful:
            row = columns.experiment(list(map(scrub, cells)))
        else:
            row = columns.experiment(cells)
            ledger.lines[row.id] = row, line
        ledger.rows.append(row)
    if columns.unnamed:  # a spreadsheet leaves empty columns, and those are no metrics
        for name in columns.unnamed.difference(*(row.metrics for row in ledger.rows)):
            del ledger.metrics[name]
    _give_ids_and_numbers(ledger)
    return ledger


def _lines_to_scrub(header: str, body: list[str], scrub: Scrub) -> set[str]:
    """Return the lines that may hold a secret. One pass over all is far cheaper than one a cell."""
    text = "\n".join(body).replace("&lt;", "<")  # which may begin a <private> tag
    # Onward's own numbers and ids are half the bytes, and chance spells keywords in the ids.
    text = re.sub(_FOLDS, "(folds)", text)
    if header.endswith("| Code | Id |"):
        text = re.sub(_CODE_AND_IDS, "|", text)
    unchanged = set(scrub(text).split("\n"))
    pairs = zip(body, text.split("\n"), strict=False)
    return {line for line, typed in pairs if typed not in unchanged}


def render(ledger: Ledger) -> str:
    """Return the file's text. An unchanged row under an unchanged header stays as it was typed."""
    names = list(ledger.metrics)
    used = used_columns(ledger.rows)
    headings = [*BEFORE, *(heading(name, ledger.metrics[name]) for name in names)]
    headings += ["Parameters", "Verdict", *used, "Code", "Id"]
    lines = [table_cells.to_row(headings), "|---" * len(headings) + "|"]
    as_read = ledger.lines if lines[0] == ledger.header else {}
    for row in ledger.rows:
        old, line = as_read.get(row.id, (None, ""))
        lines.append(line if old is row else _as_line(row, names, used))
    below = f"\n{ledger.below}" if ledger.below.strip() else ""
    return (ledger.above or TITLE) + "\n".join(lines) + "\n" + below


def _as_line(row: Experiment, names: list[str], used: list[str]) -> str:
    cells = [str(row.n), row.date, row.change, *(row.metrics.get(name, "") for name in names)]
    cells += [format_params(row.params), row.verdict]
    cells += [optional_cell(row, column) for column in used]
    code = (
        row.commit,
        row.snapshot and f"snapshot {row.snapshot}",
        row.source and f"source {row.source}",
    )
    return table_cells.to_row((*cells, " ".join(filter(None, code)), " ".join((row.id, *row.keys))))


def used_columns(rows: Sequence[Experiment]) -> list[str]:
    """Return the optional columns that any of these rows has something for."""
    return [column for column in OPTIONAL if any(map(attrgetter(column.lower()), rows))]


def optional_cell(row: Experiment, column: str) -> str:
    match column:
        case "Jobs":
            return " ".join(f"{job}={end}" if end else job for job, end in row.jobs.items())
        case "Parents":
            return " ".join(row.parents)
        case "Outputs":
            return "; ".join(f"{path} @{id}" if id else path for path, id in row.outputs.items())
        case "Submission":
            return format_params(row.submission)
    return row.status


def with_optional_cell(row: Experiment, column: str, cell: str) -> Experiment:
    match column:
        case "Jobs":
            return row._replace(jobs=dict(job.partition("=")[::2] for job in cell.split()))
        case "Parents":
            return row._replace(parents=tuple(cell.replace(",", " ").split()))
        case "Outputs":
            pairs = re.findall(r"\s*([^;]*?[^;\s])(?: @(\w{8}))?\s*(?:;|$)", cell)
            return row._replace(outputs=dict(pairs))
        case "Submission":
            return row._replace(submission=parse_params(cell))
    return row._replace(status=cell)


def heading(name: str, direction: str) -> str:
    return f"{name} {ARROWS[direction]}" if direction else name


def split_heading(text: str) -> tuple[str, str]:
    """Return a metric's name, and the direction that an arrow after it gives."""
    name = text.strip("* ")
    direction = next((way for way, arrow in ARROWS.items() if name.endswith(arrow)), "")
    return name.rstrip("↑↓ "), direction


def format_params(params: Mapping[str, str]) -> str:
    return "; ".join(
        f"{_escape(name, ';=')}={_escape(value, ';')}" if name else value
        for name, value in params.items()
    )


def parse_params(cell: str) -> dict[str, str]:
    """Read `NAME=VALUE; …`. A cell of any other form is kept whole, under the empty name."""
    has_escapes = "\\" in cell
    params = {}
    for part in re.findall(r"(?s)(?:\\.|[^\\;])+", cell) if has_escapes else cell.split(";"):
        name, sign, value = _split_escaped(part) if has_escapes else part.partition("=")
        name = name.strip()
        if not (name and sign) or name in params:
            return {"": cell}
        params[name] = value.strip()
    return params


def _escape(text: str, signs: str) -> str:
    for sign in "\\" + signs:
        text = text.replace(sign, "\\" + sign)
    return text


def _split_escaped(part: str) -> tuple[str, str, str]:
    """Partition at the first `=` that is not escaped, and take the escapes out."""
    pieces = re.findall(r"(?s)((?:\\.|[^\\=])*)(=?)(.*)", part)[0]
    name, sign, value = (re.sub(r"\\([\\;=])", r"\1", piece) for piece in pieces)
    return name, sign, value


def _is_header(line: str) -> bool:
    cells = table_cells.from_row(line) if "|" in line else []
    return any(cell.strip("* ").lower() == "change" for cell in cells)


def _end_of_table(lines: list[str], start: int) -> int:
    """Return the index after the table's last line.

    Blank lines do not end it, unless a sentence or another table's header follows them.
    """
    for end in range(start + 1, len(lines)):
        line = lines[end].strip()
        if not line:
            continue
        is_loose = not line.startswith("|") and not lines[end - 1].strip()
        following = lines[end + 1] if end + 1 < len(lines) else ""
        if (
            "|" not in line
            or (is_loose and line.count("|") < lines[start].count("|") - 2)
            or ("|" in following and table_cells.is_rule(following))
        ):
            return end
    return len(lines)


class _LedgerColumns:
    """Where the header puts each field and each metric. People may reorder or drop columns."""

    def __init__(self, header: str, path: str) -> None:
        headings = table_cells.from_row(header)
        self.width = len(headings)
        self.directions: dict[str, str] = {}
        self.unnamed: set[str] = set()  # the names made up for metrics without a heading
        self._metrics: dict[str, int] = {}
        self._optional: dict[str, int] = {}
        fields: dict[str, int] = {}
        for index, text in enumerate(headings):
            name, direction = split_heading(text)
            if name.lower() in FIELDS:
                name, places = FIELDS[name.lower()], fields
            elif name.capitalize() in OPTIONAL and ("params" in fields or "verdict" in fields):
                name, places = name.capitalize(), self._optional
            else:
                if not name:
                    name = f"column {index + 1}"
                    self.unnamed.add(name)
                places = self._metrics
                self.directions[name] = direction
            if name in places:
                raise OnwardError(f"{path} has the column {text!r} twice: rename one")
            places[name] = index
        # A short row is padded, and a missing field is read from the padding's end.
        self._padding = [""] * (self.width + 1)
        self._fields = itemgetter(*(fields.get(field, -1) for field in (BEFORE | AFTER).values()))

    def experiment(self, cells: list[str]) -> Experiment:
        cells = cells + self._padding
        label, date, change, settings, verdict, code, ids = self._fields(cells)
        n = int(label) if label.isdecimal() and len(label) < 10 else 0
        metrics = {name: cells[index] for name, index in self._metrics.items() if cells[index]}
        params = parse_params(settings) if settings else {}
        code, _, source = code.partition("source ")
        commit, _, snapshot = code.partition("snapshot ")
        id, *keys = ids.split() or [""]
        code_ids = commit.strip(), snapshot.strip()
        row = Experiment(id, n, date, change, metrics, params, verdict, *code_ids, (*keys,), source)
        for column, index in self._optional.items():
            if cells[index]:
                row = with_optional_cell(row, column, cells[index])
        return row


def _give_ids_and_numbers(ledger: Ledger) -> None:
    """Give an id and a number of its own to each row that was typed or copied by hand."""
    taken: set[str] = set()
    latest: dict[tuple[str, ...], str] = {}  # so that many copies of one row take linear time
    for index, row in enumerate(ledger.rows):
        id = row.id
        if id in taken or not id.isalnum():
            content = row.id, str(row.n), row.date, row.change
            id = latest.get(content, id)
            while id in taken or not id.isalnum():
                id = derived_id(id, *content[1:])
            latest[content] = id
            ledger.rows[index] = row._replace(id=id, keys=())
        taken.add(id)
    ledger.renumber()
