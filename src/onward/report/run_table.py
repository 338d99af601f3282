"""A ledger as a table for the page, with what each cell is sorted by."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from onward.base.text import clip
from onward.experiments import analysis, objective, scores, verdicts, wording
from onward.experiments.analysis import Analysis
from onward.model import Experiment, Ledger

MOST_ROWS = 500  # the latest, and the best
LONGEST_CELL = 300  # bytes


class Cell(NamedTuple):
    text: str
    number: float | None = None  # what it is sorted by, if not by its text


class Column(NamedTuple):
    heading: str
    kind: str  # number, change, score, setting, verdict or date
    cells: list[Cell]
    is_descending: bool = False  # when it is first sorted, so that the best comes first


class RunTable(NamedTuple):
    rows: list[Experiment]
    columns: list[Column]
    constants: dict[str, str]  # the settings that do not vary


def of(ledger: Ledger, analysed: Analysis, present_verdicts: Mapping[str, str]) -> RunTable:
    """Return the table, with the best run first and then the latest."""
    rows = [row for row in reversed(ledger.rows[-MOST_ROWS:]) if row is not analysed.best]
    if analysed.best:
        rows.insert(0, analysed.best)
    columns = [
        Column("#", "number", [Cell(str(row.n), row.n) for row in rows]),
        Column("Change", "change", [Cell(row.change) for row in rows]),
    ]
    metrics = sorted(ledger.metrics, key=lambda name: name != analysed.main)
    for name, direction in objective.directions(ledger, metrics).items():
        columns.append(_scores(ledger, rows, name, direction))
    constants, settings = {}, [row.params for row in rows if row.params]
    for name in dict.fromkeys(name for own in settings for name in own):
        if len(settings) > 1 and len({own.get(name) for own in settings}) == 1:
            constants[name] = _setting(settings[0], name).text
        else:
            columns.append(Column(name, "setting", [_setting(row.params, name) for row in rows]))
    shown = [present_verdicts.get(row.id) or verdicts.describe(row) for row in rows]
    columns.append(Column("Verdict", "verdict", list(map(Cell, shown))))
    columns.append(Column("Date", "date", [Cell(row.date) for row in rows], is_descending=True))
    filled = [column for column in columns if any(cell.text for cell in column.cells)]
    return RunTable(rows, filled, constants)


def _scores(ledger: Ledger, rows: Sequence[Experiment], metric: str, direction: str) -> Column:
    """Return a metric's column. A run that failed has no number, and so is sorted last."""
    numbers = {row.id: number for row, number in analysis.scored_towards(ledger, metric, direction)}
    cells = [
        Cell(clip(wording.short(row.metrics.get(metric, "")), LONGEST_CELL), numbers.get(row.id))
        for row in rows
    ]
    return Column(metric, "score", cells, direction != scores.LOWER)


def _setting(settings: Mapping[str, str], name: str) -> Cell:
    text = settings.get(name, "")
    return Cell(clip(scores.rounded(text), LONGEST_CELL), scores.value(text))
