"""Experiments from other tools' tables. A column's role is told by its heading and its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from onward.base import parse_dates
from onward.base.redact import names_secret, scrub_value
from onward.experiments import export_csv, known_formats, ledger_file, scores
from onward.experiments.read_tables import Table
from onward.language import table as language
from onward.model import Experiment, derived_id

PUBLIC, PRIVATE, PENDING = "LB", "private LB", "pending"
# Headings, in lower case and without signs. Of several for one role, the first here wins.
ROLES = {
    **{role: " ".join(language.names(role)) for role in ("change", "date", "verdict", "task", "n")},
    "commit": "commit tagsmlflowsourcegitcommit gitcommit sha",
    "run": "runid ref",
    "tag": "tag",
    "params": "parameters params",
    "metric": "metricname",
    "value": "metricvalue",
}
PLUMBING = ("experimentid", "artifacturi", "endtime", "sourcetype", "user", "snapshot")
SCORE_WORDS = scores.SCORE_WORDS - {"value", "objective"}  # any table of settings has those
PARAMETER_WORDS = frozenset(
    """lr rate seed batch bs epoch epochs depth fold folds n num dropout wd decay alpha beta gamma
    lambda momentum layers dim hidden leaves estimators warmup max min temperature id commit
    version""".split()
)
TOTAL = language.pattern("total")
SCORE, SETTING, LEFT_OUT = "Scores", "Settings", "Left out"
ORDINARY_ENDS = ("complete", "completed", "finished")


class Found(NamedTuple):
    experiment: Experiment  # its one key tells the row from the others at every import
    task: str = ""  # the competition, where the table names one
    is_submission: bool = False


class ImportedTable(NamedTuple):
    found: list[Found]
    directions: dict[str, str]  # for every metric
    taken: list[Table]
    remarks: list[str]
    columns: dict[str, str]  # what each was taken for: SCORE, SETTING or LEFT_OUT


def is_known(heading: str) -> bool:
    roles = (name for names in ROLES.values() for name in names.split())
    return len(heading) < 40 and (_plain(heading) in roles or _is_score(heading))


def read(
    tables: Iterable[Table],
    near: datetime,
    *,
    only_scored: bool = False,
    name: str = "the log",
    told: Mapping[str, str] = {},
) -> ImportedTable:
    """`only_scored` passes over a table in which no heading sounds like a score.

    `told` has the columns that the user has called "metrics" or "params".
    """
    log, last, read = ImportedTable([], {}, [], [], {}), None, []
    for given in tables:
        table = given if given.header else last and _continued(last, given)
        plain, remarks = known_formats.plain(table, name) if table else (None, [])
        if not plain or not (columns := _Columns(plain, near, told)).is_log(only_scored):
            last = last if not given.header else None
            continue
        last = table
        read.append((given, columns, remarks))
    has_runs = any(columns.names_runs for _, columns, _ in read)
    for given, columns, remarks in read:
        if columns.names_runs or not has_runs:  # else it breaks a run down, as by class
            log.taken.append(given)
            log.directions.update({n: way for n, way in columns.metrics.values() if way})
            log.found.extend(columns.experiments())
            log.remarks.extend([*remarks, *columns.remarks[:3]])
            log.columns.update(columns.uses())
    return log._replace(found=list(_keyed(log.found)))


def _keyed(rows: list[Found]) -> Iterator[Found]:
    """Rows that are alike in all else are told apart by their scores, and then by their order."""
    alike, seen = Counter(each.experiment.keys for each in rows), Counter[str]()
    for each in rows:
        row = each.experiment
        key = repr([*row.keys, *(sorted(row.metrics.values()) if alike[row.keys] > 1 else ())])
        seen[key] += 1
        yield each._replace(experiment=row._replace(keys=(derived_id(key, str(seen[key])),)))


def _continued(above: Table, loose: Table) -> Table | None:
    """Rows with no header: more of the table above, or else pairs of a name and a score."""
    pairs = [[*pair] for row in loose.rows for pair in zip(row[::2], row[1::2], strict=False)]
    names = [name for name in above.header if _is_score(name)]
    are_pairs = all(scores.value(a) is None and scores.value(b) is not None for a, b in pairs)
    if are_pairs and len(names) == 1 and all(len(row) % 2 == 0 for row in loose.rows):
        return above._replace(header=["change", names[0]], rows=pairs)
    fits = all(len(row) == len(above.header) for row in loose.rows)
    return above._replace(rows=loose.rows) if fits else None


class _Columns:
    def __init__(self, table: Table, near: datetime, told: Mapping[str, str]) -> None:
        self._header, self._near = [name.strip("*` ") for name in table.header], near
        for place, heading in enumerate(self._header):
            bare = re.sub(r"^(?:metrics|params)\.", "", heading)
            if group := told.get(ledger_file.split_heading(bare)[0].casefold()):
                self._header[place] = f"{group}.{bare}"
        self._left_out: list[str] = []
        width = len(self._header)
        self.remarks: list[str] = []
        rows = ([*map(_bare, self._fitted(row)), *[""] * width][:width] for row in table.rows)
        self._rows = _with_points([row for row in rows if any(row)], table.separator)
        for place, heading in enumerate(self._header):
            for row in self._rows if names_secret(heading) else ():
                row[place] = scrub_value(heading, row[place])
        if self._rows and re.fullmatch(TOTAL, next(filter(None, self._rows[-1]))):
            self._rows.pop()
            self.remarks.append("the last row is a total, and was passed over")
        self._names = ["n" if name == "#" else _plain(name) for name in self._header]
        self._is_kaggle = {"filename", "publicscore"} <= set(self._names)
        self._roles: dict[str, int] = {}
        self.metrics: dict[int, tuple[str, str]] = {}  # by column: the name and the direction
        self._params: dict[int, str] = {}
        for role, names in ROLES.items():
            free = (self._names.index(name) for name in names.split() if name in self._names)
            fitting = (at for at in free if at not in self._roles.values() and self._fits(role, at))
            if (at := next(fitting, None)) is not None:
                self._roles[role] = at
        for at in range(width):
            if at not in self._roles.values():
                self._place(at)
        self.names_runs = bool(self._roles.keys() - {"params", "metric", "value"})
        texts = (at for at in self._params if not self._is_numeric(at))
        if "change" not in self._roles and (first := next(texts, None)) is not None:
            self._roles["change"] = first
            del self._params[first]

    def uses(self) -> dict[str, str]:
        filled = {at for row in self._rows for at, cell in enumerate(row) if cell}
        found = {name: SCORE for at, (name, _) in self.metrics.items() if at in filled}
        found |= {name: SETTING for at, name in self._params.items() if at in filled}
        return found | dict.fromkeys(self._left_out, LEFT_OUT)

    def is_log(self, only_scored: bool) -> bool:
        names = [name for at, (name, _) in self.metrics.items() if self._is_numeric(at)]
        if only_scored:
            return "value" in self._roles or any(
                _is_score(name) and scores.RESOURCE_WORDS.isdisjoint(scores.words(name))
                for name in (names if "date" not in self._roles else dict(self.metrics.values()))
            )
        return bool(self.metrics or self._roles.keys() & {"value", "verdict", "date"})

    def experiments(self) -> list[Found]:
        """The oldest first."""
        written = [row[self._roles["date"]] if "date" in self._roles else "" for row in self._rows]
        day_first = parse_dates.is_day_first(written)
        zone = UTC if self._is_kaggle else None
        moments = [parse_dates.past(t, self._near, day_first=day_first, zone=zone) for t in written]
        if unread := [text for text, at in zip(written, moments, strict=True) if text and not at]:
            self.remarks.append(f"the date {unread[0]!r} is kept as text: write it like 2027-01-31")
        found = list(self._read_rows(moments))
        cells = (cell for each in found for cell in each.experiment.metrics.values())
        if texts := [cell for cell in cells if scores.value(cell) is None and cell != PENDING]:
            self.remarks.append(f"{texts[0][:40]!r} is not a number, and is kept as text")
        dated = [moment.timestamp() for moment in moments if moment]
        if len(dated) == len(moments) and dated != sorted(dated):
            found = found[::-1] if dated[0] > dated[-1] else found
            found.sort(key=lambda each: each.experiment.date)
        return [each for each in found if _is_experiment(each.experiment)]

    def _read_rows(self, moments: Sequence[datetime | None]) -> Iterator[Found]:
        for row, moment in zip(self._rows, moments, strict=True):
            cell = dict.fromkeys(ROLES, "") | {role: row[at] for role, at in self._roles.items()}
            metrics = {name: row[at] for at, (name, _) in self.metrics.items() if row[at]}
            metrics |= {cell["metric"] or "score": cell["value"]} if cell["value"] else {}
            params = {name: row[at] for at, name in self._params.items() if row[at]}
            params |= ledger_file.parse_params(cell["params"]) if cell["params"] else {}
            verdict = cell["verdict"].removeprefix("SubmissionStatus.")
            verdict = verdict.lower() if self._is_kaggle or "run" in self._roles else verdict
            if scores.has_failed(verdict):  # a crash is logged as 0.000000
                metrics = {name: text for name, text in metrics.items() if scores.value(text) != 0}
            key = [moment.strftime("%m-%d %X") if moment else cell["date"]]
            if self._is_kaggle:  # only some clients give the id
                key.append(params.pop(self._header[self._names.index("filename")], ""))
                cell["change"] = cell["change"] or key[-1]
                if verdict == PENDING:
                    metrics[PUBLIC], verdict = PENDING, ""
            else:
                # A remark may be reworded later, so only a word or a number tells rows apart.
                is_bare = not (moment or cell["commit"])
                settings = sorted(
                    text.casefold()
                    for text in params.values()
                    if scores.value(text) is not None or (is_bare and " " not in text)
                )
                key += [cell["commit"], cell["change"].casefold(), *settings]
                key = [cell["run"]] if cell["run"] else key
            experiment = Experiment(
                id=cell["tag"],
                date=parse_dates.as_local(moment) if moment else cell["date"],
                change=cell["change"],
                metrics={name: text for name, text in metrics.items() if text},
                params=params,
                verdict="" if verdict.lower() in ORDINARY_ENDS else verdict,
                commit=cell["commit"],
                keys=("\0".join(key),),
            )
            yield Found(experiment, cell["task"], self._is_kaggle)

    def _fitted(self, row: list[str]) -> list[str]:
        """In Markdown, a cell too many comes of a pipe in a text."""
        while any(row[len(self._header) :]):
            texts = [at for at, cell in enumerate(row[:-1]) if scores.value(cell) is None]
            at = max(texts, key=lambda at: (at + 1 in texts, len(row[at])), default=0)
            row = [*row[:at], f"{row[at]}|{row[at + 1]}", *row[at + 2 :]]
            self.remarks.append(f"a row has a cell too many, so {row[at][:40]!r} was taken for one")
        return row

    def _fits(self, role: str, at: int) -> bool:
        if role == "tag":  # Onward's own, and not any column of that name
            return all(row[at].lower().startswith("exp-") or not row[at] for row in self._rows)
        if role == "n":
            return all(row[at].isdigit() or not row[at] for row in self._rows)
        if self._names[at] in ("change", "description", "date", "timestamp"):
            return True
        return role not in ("change", "date", "verdict") or not self._is_numeric(at)

    def _is_numeric(self, at: int) -> bool:
        filled = [row[at] for row in self._rows if row[at]]
        return 0 < len(filled) <= 2 * sum(scores.value(cell) is not None for cell in filled)

    def _place(self, at: int) -> None:
        heading, plain = self._header[at], self._names[at]
        group, _, name = heading.partition(".")
        if group not in ("metrics", "params", "tags"):
            group, name = "", heading
        if plain in PLUMBING or (name.startswith("mlflow.") and "note" not in name):
            self._left_out.append(heading)
            return
        name, direction = ledger_file.split_heading(name.replace("mlflow.note.content", "note"))
        if hint := re.search(r"(?i) ?\((lower|higher) is better\)", name):
            name, direction = name.replace(hint[0], ""), hint[1].lower()
        name = {"publicscore": PUBLIC, "privatescore": PRIVATE}.get(
            plain, name or f"column {at + 1}"
        )
        if name.endswith(export_csv.HISTORY):  # of Onward's own CSV, after the latest value
            self.metrics[at] = name.removesuffix(export_csv.HISTORY), direction
            return
        taken = [*self._params.values(), *(each for each, _ in self.metrics.values())]
        if name.lower() in (*map(str.lower, taken), *ledger_file.FIELDS):
            name = f"{name} {at + 1}"
        parts = scores.words(name)
        is_setting = not PARAMETER_WORDS.isdisjoint(parts) and SCORE_WORDS.isdisjoint(
            set(parts) - {"size", "rank"}
        )
        has_words = any(len(row[at]) > 12 or " " in row[at] for row in self._rows)
        is_metric = not is_setting and (self._is_numeric(at) or (_is_score(name) and not has_words))
        if group == "metrics" or (is_metric and not group):
            self.metrics[at] = name, direction
        else:
            self._params[at] = name


def _is_experiment(row: Experiment) -> bool:
    """Not a row of dashes, or one of units under the header."""
    numbers = map(scores.value, row.metrics.values())
    return bool(row.change or row.date or any(number is not None for number in numbers))


def _plain(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower()))


def _is_score(heading: str) -> bool:
    return not SCORE_WORDS.isdisjoint(scores.words(heading)) or _plain(heading).endswith("score")


def _bare(cell: str) -> str:
    cell = re.sub(r"\*\*(?=\S)(.{1,500}?)\*\*", r"\1", cell) if cell.startswith("**") else cell
    if (
        not cell.isascii()
        and scores.value(narrow := unicodedata.normalize("NFKC", cell)) is not None
    ):
        cell = narrow  # typed with full-width digits
    cell = cell[1:] if cell[:2] in ("'-", "'+", "'=", "'@") else cell  # a spreadsheet's guard
    return "" if cell.lower() in scores.BLANKS else cell


def _with_points(rows: list[list[str]], separator: str) -> list[list[str]]:
    """Decimal commas become points. What 1,234 means is told by the other numbers of the table."""
    number = r"[-+−]?\d[\d., \xa0\u202f]*(?:[eE][-+]?\d+)?%?"
    shape = re.compile(rf"{number}(?:\s*(?:→|->|±)\s*{number})*")
    numbers = [
        cell
        for row in rows
        for cell in row
        if shape.fullmatch(cell) and not parse_dates.leading(cell)
    ]
    has_commas = any(re.search(r"\b0,\d|,(?!\d{3}\b)\d", cell) for cell in numbers)
    has_points = any(re.search(r"\b0\.\d|\.(?!\d{3}\b)\d", cell) for cell in numbers)
    signs = {ord(space): "" for space in "\xa0\u202f"}
    if not has_points and (has_commas or (separator == ";" and "," in "".join(numbers))):
        signs |= {ord("."): "", ord(","): "."}
    plain = {cell: re.sub(r"(?<=\d) (?=\d{3})", "", cell).translate(signs) for cell in numbers}
    return [[plain.get(cell, cell) for cell in row] for row in rows]
