"""Fill the ledgers from another tool's log of experiments."""

import sys
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import partial

from onward.base import fs
from onward.base.text import count, inline, listing
from onward.errors import OnwardError, UsageError
from onward.experiments import edit_row, guess_columns, ledger_file, read_tables, trackers
from onward.experiments.merge_rows import Joined, join, tagged
from onward.experiments.wording import describe
from onward.model import Header, Json, hyphenated
from onward.workspace import user_input
from onward.workspace.workspace import Reply, Workspace


def run(
    workspace: Workspace, file: str = "-", scores: Sequence[str] = (), settings: Sequence[str] = ()
) -> Reply:
    if file == "-" and sys.stdin.isatty():
        raise UsageError("name a file, or pipe a table in")
    told = {name.casefold(): "metrics" for name in scores} | {
        n.casefold(): "params" for n in settings
    }
    table = trackers.read(user_input.real_path(workspace, file), file) if file != "-" else None
    if table is None:
        return import_log(
            workspace, *user_input.read_text(workspace, file, fs.MAX_TABLE_BYTES, OnwardError), told
        )
    sifted = [list(map(workspace.sift, row)) for row in (table.header, *table.rows)]
    log = guess_columns.read(
        [read_tables.Table(sifted[0], sifted[1:])], datetime.now(), name=file, told=told
    )
    return _join(workspace, log, 0, file, told)


def import_log(
    workspace: Workspace, text: str, name: str = "the input", told: Mapping[str, str] = {}
) -> Reply:
    """`text` is the content of a table in any of the known forms."""
    return _join(workspace, *_read(workspace.sift(text), name, told), name, told)


def _join(
    workspace: Workspace,
    log: guess_columns.ImportedTable,
    passed: int,
    name: str,
    chosen: Collection[str],
) -> Reply:
    if unknown := sorted({*chosen} - {column.casefold() for column in log.columns}):
        raise OnwardError(
            f"{name} has no column {unknown[0]}: it has {listing(list(log.columns), 20)}"
        )
    lines, reports = [], list[Json]()
    with workspace.store.lock():
        shares = _by_task(workspace, log.found)
        # Read first, so that a damaged ledger changes nothing.
        tables = {header: ledger_file.load(workspace.store, header.name) for header in shares}
        for header, rows in shares.items():
            joined = join(tables[header], rows, log.directions)
            added, updated, unjoined = ([row.n for row in part] for part in joined[:3])
            told = f"{len(added):,} added, {len(updated):,} updated, of {count(len(rows), 'row')}."
            if added or updated:
                edit_row.save(workspace, header, tables[header], f"Imported experiments: {told}")
            lines += [f"In {header.name}: {told}", *_remarks(joined)]
            reports.append(
                {"task": header.name, "added": added, "updated": updated, "unjoined": unjoined}
            )
    if passed:
        lines.append(f"Passed over {count(passed, 'table')} without scores of runs.")
    uses = {
        use: [c for c in log.columns if log.columns[c] == use]
        for use in (guess_columns.SCORE, guess_columns.SETTING, guess_columns.LEFT_OUT)
    }
    if log.found:
        lines += [f"{use}: {inline(listing(names, 30))}" for use, names in uses.items() if names]
        lines.append("--score NAME and --setting NAME overrule that.")
    data = {
        "rows": len(log.found),
        "tasks": reports,
        "scores": uses[guess_columns.SCORE],
        "settings": uses[guess_columns.SETTING],
    }
    return Reply("\n".join(lines) or f"{name} holds no experiment.", data, warnings=log.remarks)


def _read(text: str, name: str, told: Mapping[str, str]) -> tuple[guess_columns.ImportedTable, int]:
    """With the number of tables that were passed over."""
    found = read_tables.read(text, name, guess_columns.is_known)
    read = partial(guess_columns.read, found, datetime.now(), name=name, told=told)
    log = read(only_scored=True) if len(found) > 1 else None
    log = log if log and log.found else read()
    if not (log.taken or "No submissions found" in text or text.strip().endswith("[]")):
        cause = (
            "holds no table with a header and a column of scores" if text.strip() else "is empty"
        )
        raise OnwardError(f"{name} {cause}: nothing was imported")
    return log, len(found) - len(log.taken)


def _by_task(
    workspace: Workspace, rows: list[guess_columns.Found]
) -> dict[Header, list[guess_columns.Found]]:
    """A row goes where its tag is, else to the task of its competition, else to the current one."""
    named = {header.name.casefold(): header for header in workspace.store.headers()}
    owners = edit_row.owners(workspace) if any(map(tagged, rows)) else {}
    shares: dict[Header, list[guess_columns.Found]] = {}
    current = None
    for row in rows:
        if header := owners.get(tagged(row)) or named.get(hyphenated(row.task).casefold()):
            shares.setdefault(header, []).append(row)
        else:
            current = current or edit_row.task_for_experiments(workspace)
            shares.setdefault(current, []).append(_with_competition(row))
    return shares


def _with_competition(row: guess_columns.Found) -> guess_columns.Found:
    params = {**row.experiment.params, "competition": row.task}
    return row._replace(experiment=row.experiment._replace(params=params)) if row.task else row


def _remarks(joined: Joined) -> list[str]:
    lines = []
    if joined.outdated:
        numbers = listing([f"#{row.n}" for row in joined.outdated], 5)
        lines.append(
            f"The file has an earlier score of {numbers}. If it has moved back: "
            "`onward experiment set`."
        )
    if joined.unjoined:
        lines.append(f"Not joined to an experiment, so added alone ({len(joined.unjoined):,}):")
        lines += [f"- {describe(row)}" for row in joined.unjoined[-20:]]
    return lines
