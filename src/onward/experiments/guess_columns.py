"""Experiments from other tools' tables. A column's role is told by its heading and its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from onward.base import parse_dates
from onward.base.redact import names_secret, scrub_value
from onward.experiments import export_csv, known_formats, ledger_file, scores, verdicts
from onward.experiments.best_step import Goals
from onward.experiments.read_tables import Table
from onward.language import registry as language
from onward.model import Experiment, derived_id

PUBLIC, PRIVATE = "LB", "private LB"
KAGGLE_SCORES = {"publicscore": PUBLIC, "privatescore": PRIVATE}
# Headings, in lower case and without signs. Of several for one role, the first here wins.
ROLES = {role: language.names(role) for role in ("change", "date", "verdict", "task", "n")}
ROLES |= {
    "commit": ["commit", "tagsmlflowsourcegitcommit", "gitcommit", "sha"],
    "run": ["runid", "ref"],
    "tag": ["tag"],
    "params": ["parameters", "params"],
    "metric": ["metricname"],
    "value": ["metricvalue"],
}
PLUMBING = ("experimentid", "artifacturi", "endtime", "sourcetype", "user", "snapshot")
SCORE_WORDS = scores.SCORE_WORDS - {"value", "objective"}  # any table of settings has those
PARAMETER_WORDS = frozenset(
    """lr rate seed batch bs epoch epochs depth fold folds n num dropout wd decay alpha beta gamma
    lambda momentum layers dim hidden leaves estimators warmup max min temperature id commit
    version""".split()
)
SCORE, SETTING, LEFT_OUT = "Scores", "Settings", "Left out"
ORDINARY_ENDS = ("complete", "completed", "finished")


class ImportedRow(NamedTuple):
    experiment: Experiment  # its one key tells the row from the others at every import
    task: str = ""  # the competition, where the table names one
    is_submission: bool = False


class ImportedTable(NamedTuple):
    found: list[ImportedRow]
    directions: dict[str, str]  # of the metrics whose headings give one
    taken: list[Table]
    remarks: list[str]
    columns: dict[str, str]  # what each was taken for: SCORE, SETTING or LEFT_OUT


def is_known(heading: str) -> bool:
    """Tell whether this is a usual heading in a log of experiments."""
    has_role = any(_plain(heading) in names for names in ROLES.values())
    return len(heading) < 40 and (has_role or _is_score(heading))


def read(
    tables: Iterable[Table],
    near: datetime,
    *,
    only_scored: bool = False,
    name: str = "the log",
    groups: Mapping[str, str] = {},
    goals: Goals | None = None,
) -> ImportedTable:
    """Read the experiments in these tables, with dates that lack a year placed before `near`.

    `only_scored` passes over a table in which no heading sounds like a score. `groups` has the
    columns that the user has called "metrics" or "params", and `goals` those that rank steps.
    """
    logs: list[_TableReader] = []
    above = None  # the last log, which rows without a header may continue
    for given in tables:
        table = given if given.header else above and _continued(above, given)
        if not table:
            continue
        reader = _TableReader(table, name, groups, goals)
        if reader.is_log(only_scored):
            above = table
            logs.append(reader)
        elif given.header:
            above = None
    # Beside tables that name their runs, the others only break a run down.
    logs = [log for log in logs if log.names_runs] or logs
    rows = [row for log in logs for row in log.experiments(near)]  # which adds to their remarks
    return ImportedTable(
        found=list(_with_unique_keys(rows)),
        directions={metric: way for log in logs for metric, way in log.metrics.values() if way},
        taken=[log.table for log in logs],
        remarks=[remark for log in logs for remark in (*log.format_remarks, *log.remarks[:3])],
        columns={column: use for log in logs for column, use in log.uses().items()},
    )


def _with_unique_keys(rows: list[ImportedRow]) -> Iterator[ImportedRow]:
    """Hash the keys. Rows alike in all else are told apart by their scores, then by their order."""
    alike, seen = Counter(row.experiment.keys for row in rows), Counter[str]()
    for row in rows:
        run = row.experiment
        cells = sorted(run.metrics.values()) if alike[run.keys] > 1 else []
        key = repr([*run.keys, *cells])
        seen[key] += 1
        yield row._replace(experiment=run._replace(keys=(derived_id(key, str(seen[key])),)))


def _continued(above: Table, loose: Table) -> Table | None:
    """Read rows with no header as pairs of a name and a score, or as more of the table above."""
    pairs = [[*pair] for row in loose.rows for pair in zip(row[::2], row[1::2], strict=False)]
    metrics = [heading for heading in above.header if _is_score(heading)]
    are_pairs = all(not scores.is_number(name) and scores.is_number(cell) for name, cell in pairs)
    if are_pairs and len(metrics) == 1 and all(len(row) % 2 == 0 for row in loose.rows):
        return loose._replace(header=["change", metrics[0]], rows=pairs)
    fits = all(len(row) == len(above.header) for row in loose.rows)
    return loose._replace(header=above.header) if fits else None


class _TableReader:
    """One table, with each column taken for a role, a metric or a parameter, by its index."""

    def __init__(
        self, table: Table, file: str, groups: Mapping[str, str], goals: Goals | None
    ) -> None:
        self.table, self.format_remarks = known_formats.convert(table, file, goals)
        self.remarks: list[str] = []
        self.metrics: dict[int, tuple[str, str]] = {}  # the name and the direction
        self._params: dict[int, str] = {}
        self._roles: dict[str, int] = {}
        self._left_out: list[str] = []
        self._header = [_with_group(heading.strip("*` "), groups) for heading in self.table.header]
        self._names = ["n" if heading == "#" else _plain(heading) for heading in self._header]
        self._is_kaggle = "filename" in self._names and "publicscore" in self._names
        self._rows = self._clean_rows()
        if "tag" in self._names:  # in Onward's own CSV, the optional columns stand after it
            own = range(self._names.index("tag"), len(self._names))
            optional = {self._names[column].capitalize(): column for column in own}
            self._roles = {
                name: optional[name] for name in ledger_file.OPTIONAL if name in optional
            }
        for role, names in ROLES.items():
            for column in (self._names.index(name) for name in names if name in self._names):
                if column not in self._roles.values() and self._suits(role, column):
                    self._roles[role] = column
                    break
        for column in range(len(self._header)):
            if column not in self._roles.values():
                self._assign_metric_or_param(column)
        self.names_runs = bool(self._roles.keys() - {"params", "metric", "value"})
        texts = [column for column in self._params if not self._is_numeric(column)]
        if texts and "change" not in self._roles:
            self._roles["change"] = texts[0]
            del self._params[texts[0]]

    def uses(self) -> dict[str, str]:
        """Return what each column that is not empty was taken for."""
        uses = {name: SCORE for column, (name, _) in self.metrics.items() if self._cells(column)}
        uses |= {name: SETTING for column, name in self._params.items() if self._cells(column)}
        return uses | dict.fromkeys(self._left_out, LEFT_OUT)

    def is_log(self, only_scored: bool) -> bool:
        if not only_scored:
            return bool(self.metrics or self._roles.keys() & {"value", "verdict", "date"})
        return "value" in self._roles or any(
            _is_score(name) and not scores.has_word(name, scores.RESOURCE_WORDS)
            for column, (name, _) in self.metrics.items()
            if "date" in self._roles or self._is_numeric(column)
        )

    def experiments(self, near: datetime) -> list[ImportedRow]:
        """Return the rows as experiments, the oldest first."""
        moments = self._moments(near)
        rows = list(map(self._read_row, self._rows, moments))
        cells = (cell for row in rows for cell in row.experiment.metrics.values())
        if texts := [cell for cell in cells if not scores.is_number_or_pending(cell)]:
            self.remarks.append(f"{texts[0][:40]!r} is not a number, and is kept as text")
        times = [moment.timestamp() for moment in moments if moment]
        if len(times) == len(rows) and times != sorted(times):
            if times[0] > times[-1]:  # so that the rows of one day end up oldest first too
                rows.reverse()
            rows.sort(key=lambda row: row.experiment.date)
        return [row for row in rows if _is_experiment(row.experiment)]

    def _moments(self, near: datetime) -> list[datetime | None]:
        texts = [row[self._roles["date"]] if "date" in self._roles else "" for row in self._rows]
        day_first, zone = parse_dates.is_day_first(texts), UTC if self._is_kaggle else None
        moments = [parse_dates.past(t, near, day_first=day_first, zone=zone) for t in texts]
        unread = [text for text, moment in zip(texts, moments, strict=True) if text and not moment]
        if unread:
            self.remarks.append(f"the date {unread[0]!r} is kept as text: write it like 2027-01-31")
        return moments

    def _read_row(self, row: list[str], moment: datetime | None) -> ImportedRow:
        cell = {role: row[self._roles[role]] if role in self._roles else "" for role in ROLES}
        metrics = {name: row[column] for column, (name, _) in self.metrics.items() if row[column]}
        if cell["value"]:
            metrics[cell["metric"] or "score"] = cell["value"]
        params = {name: row[column] for column, name in self._params.items() if row[column]}
        if cell["params"]:
            params |= ledger_file.parse_params(cell["params"])
        verdict = cell["verdict"].removeprefix("SubmissionStatus.")
        if self._is_kaggle or "run" in self._roles:
            verdict = verdict.lower()
        if verdicts.tells_of_failure(verdict):  # a crash is logged as 0.000000
            metrics = {name: text for name, text in metrics.items() if scores.value(text) != 0}
        when = moment.strftime("%m-%d %X") if moment else cell["date"]
        submission = {}
        if self._is_kaggle:  # only some versions of its client give the id
            file = params.pop(self._header[self._names.index("filename")], "")
            submission = {"ref": cell["run"], "file": file, "message": cell["change"]}
            key, cell["change"] = [when, file], cell["change"] or file
            if verdict == scores.PENDING:
                metrics[PUBLIC], verdict = scores.PENDING, ""
        elif cell["run"]:
            key = [cell["run"]]
        else:  # a remark may be reworded, so only numbers and single words are part of the key
            needs_words = not (moment or cell["commit"])
            key = [when, cell["commit"], cell["change"].casefold()]
            key += sorted(
                text.casefold()
                for text in params.values()
                if scores.is_number(text) or (needs_words and " " not in text)
            )
        experiment = Experiment(
            id=cell["tag"],
            date=parse_dates.as_local(moment) if moment else cell["date"],
            change=cell["change"],
            metrics=metrics,
            params=params,
            verdict="" if verdict.lower() in ORDINARY_ENDS else verdict,
            commit=cell["commit"],
            keys=("\0".join(key),),
            submission={name: text for name, text in submission.items() if text},
        )
        for name in self._roles.keys() & ledger_file.OPTIONAL:
            experiment = ledger_file.with_optional_cell(experiment, name, row[self._roles[name]])
        return ImportedRow(experiment, cell["task"], self._is_kaggle)

    def _clean_rows(self) -> list[list[str]]:
        """Return the rows at the header's width, without dress, secrets or a total."""
        rows = [list(map(_bare, self._at_header_width(row))) for row in self.table.rows]
        rows = _with_decimal_points([row for row in rows if any(row)], self.table.separator)
        for column, heading in enumerate(self._header):
            if names_secret(heading):
                for row in rows:
                    row[column] = scrub_value(heading, row[column])
        if rows and re.fullmatch(language.pattern("total"), next(filter(None, rows[-1]))):
            rows.pop()
            self.remarks.append("the last row is a total, and was passed over")
        return rows

    def _at_header_width(self, row: list[str]) -> list[str]:
        """Pad or shorten a row. In Markdown, a cell too many comes of a pipe in a text."""
        width = len(self._header)
        while any(row[width:]):
            texts = [index for index, cell in enumerate(row[:-1]) if not scores.is_number(cell)]
            cut = max(texts, key=lambda index: (index + 1 in texts, len(row[index])), default=0)
            whole = f"{row[cut]}|{row[cut + 1]}"
            row = [*row[:cut], whole, *row[cut + 2 :]]
            self.remarks.append(f"a row has a cell too many, so {whole[:40]!r} was taken for one")
        return row[:width] + [""] * (width - len(row))

    def _suits(self, role: str, column: int) -> bool:
        if role == "tag":  # Onward's own, and not any column of that name
            return all(cell.lower().startswith("exp-") for cell in self._cells(column))
        if role == "n":
            return all(cell.isdigit() for cell in self._cells(column))
        is_sure = self._names[column] in ("change", "description", "date", "timestamp")
        return is_sure or role not in ("change", "date", "verdict") or not self._is_numeric(column)

    def _cells(self, column: int) -> list[str]:
        return [row[column] for row in self._rows if row[column]]

    def _is_numeric(self, column: int) -> bool:
        """Tell whether at least half of its cells that are not empty are numbers."""
        cells = self._cells(column)
        return bool(cells) and sum(map(scores.is_number, cells)) >= len(cells) / 2

    def _assign_metric_or_param(self, column: int) -> None:
        heading, plain = self._header[column], self._names[column]
        group, _, name = heading.partition(".")
        if group not in ("metrics", "params", "tags"):
            group, name = "", heading
        if plain in PLUMBING or (name.startswith("mlflow.") and "note" not in name):
            self._left_out.append(heading)
            return
        name, direction = ledger_file.split_heading(name.replace("mlflow.note.content", "note"))
        if hint := re.search(r"(?i) ?\((lower|higher) is better\)", name):
            name, direction = name.replace(hint[0], ""), hint[1].lower()
        name = KAGGLE_SCORES.get(plain, name or f"column {column + 1}")
        if name.endswith(export_csv.HISTORY):  # of Onward's own CSV, after the latest value
            self.metrics[column] = name.removesuffix(export_csv.HISTORY), direction
            return
        taken = [*self._params.values(), *(metric for metric, _ in self.metrics.values())]
        if name.lower() in (*map(str.lower, taken), *ledger_file.FIELDS):
            name = f"{name} {column + 1}"
        if group == "metrics" or (not group and self._looks_like_metric(name, column)):
            self.metrics[column] = name, direction
        else:
            self._params[column] = name

    def _looks_like_metric(self, name: str, column: int) -> bool:
        words = set(scores.words(name))
        if words & PARAMETER_WORDS and not (words - {"size", "rank"}) & SCORE_WORDS:
            return False
        has_prose = any(len(cell) > 12 or " " in cell for cell in self._cells(column))
        return self._is_numeric(column) or (_is_score(name) and not has_prose)


def _with_group(heading: str, groups: Mapping[str, str]) -> str:
    bare = re.sub(r"^(?:metrics|params)\.", "", heading)
    group = groups.get(ledger_file.split_heading(bare)[0].casefold())
    return f"{group}.{bare}" if group else heading


def _is_experiment(row: Experiment) -> bool:
    """Tell it from a row of dashes, or one of units under the header."""
    return bool(row.change or row.date) or any(map(scores.is_number, row.metrics.values()))


def _plain(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower()))


def _is_score(heading: str) -> bool:
    return scores.has_word(heading, SCORE_WORDS) or _plain(heading).endswith("score")


def _bare(cell: str) -> str:
    """Strip a cell of bold marks, full-width digits and a spreadsheet's guarding apostrophe."""
    if cell.startswith("**"):
        cell = re.sub(r"\*\*(?=\S)(.{1,500}?)\*\*", r"\1", cell)
    if not cell.isascii() and scores.is_number(narrow := unicodedata.normalize("NFKC", cell)):
        cell = narrow
    if cell.startswith(("'-", "'+", "'=", "'@")):
        cell = cell[1:]
    return "" if cell.lower() in scores.BLANKS else cell


def _with_decimal_points(rows: list[list[str]], separator: str) -> list[list[str]]:
    """Turn decimal commas into points. What 1,234 means is told by the table's other numbers."""
    number = r"[-+−]?\d[\d., \xa0\u202f]*(?:[eE][-+]?\d+)?%?"
    shape = re.compile(rf"{number}(?:\s*(?:→|->|±)\s*{number})*")
    cells = (cell for row in rows for cell in row)
    numbers = [cell for cell in cells if shape.fullmatch(cell) and not parse_dates.leading(cell)]
    has_commas = any(re.search(r"\b0,\d|,(?!\d{3}\b)\d", cell) for cell in numbers)
    has_points = any(re.search(r"\b0\.\d|\.(?!\d{3}\b)\d", cell) for cell in numbers)
    signs = {ord(space): "" for space in "\xa0\u202f"}
    if not has_points and (has_commas or (separator == ";" and "," in "".join(numbers))):
        signs |= {ord("."): "", ord(","): "."}
    plain = {cell: re.sub(r"(?<=\d) (?=\d{3})", "", cell).translate(signs) for cell in numbers}
    return [[plain.get(cell, cell) for cell in row] for row in rows]
