"""Ledgers as CSV or TSV."""

import csv
import io
import re
from collections.abc import Mapping

from onward.experiments import scores
from onward.experiments.ledger_file import format_params, optional_cell, used_columns
from onward.model import Ledger

HISTORY = " history"  # ends the heading of a CSV's column of scores that have moved


def to_csv(ledgers: Mapping[str, Ledger], separator: str = ",") -> str:
    """Return these tasks' rows as one table, in which no cell is a formula to a spreadsheet."""
    runs = [(task, row) for task, ledger in ledgers.items() for row in ledger.rows]
    names = list(dict.fromkeys(name for ledger in ledgers.values() for name in ledger.metrics))
    moved = [
        name
        for name in names
        if any(len(scores.history(row.metrics.get(name, ""))) > 1 for _, row in runs)
    ]
    header = ["n", "task", "date", "change", *names, "parameters", "verdict", "commit", "tag"]
    used = used_columns([row for _, row in runs])
    table = [header + [column.lower() for column in used] + [name + HISTORY for name in moved]]
    for task, row in runs:
        latest = (_latest(row.metrics.get(name, "")) for name in names)
        after = (format_params(row.params), row.verdict, row.commit, row.tag)
        optional = (optional_cell(row, column) for column in used)
        histories = (row.metrics.get(name, "") for name in moved)
        before = str(row.n), task, row.date, row.change
        table.append([*before, *latest, *after, *optional, *histories])
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_defused, cells) for cells in table)
    return output.getvalue()


def _latest(cell: str) -> str:
    return scores.history(cell)[-1] if cell else ""


def _defused(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run."""
    is_formula = cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    is_negative_number = re.fullmatch(r"-[\d.]+(?:e[-+]?\d+)?", cell)
    return f"'{cell}" if is_formula and not is_negative_number else cell
