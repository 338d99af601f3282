"""Fill the ledgers from another tool's log of experiments."""

import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

from onward.base import fs
from onward.base.text import count, inline, listing
from onward.errors import OnwardError, UsageError
from onward.experiments import (
    edit_row,
    guess_columns,
    ledger_file,
    merge_rows,
    objective,
    read_tables,
    trackers,
    wording,
)
from onward.experiments.best_step import Goals
from onward.experiments.guess_columns import LEFT_OUT, SCORE, SETTING, ImportedRow, ImportedTable
from onward.model import Header, Json, Ledger, hyphenated
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace


def experiment_import(
    workspace: Workspace,
    *,
    file: str = "-",
    scores: Sequence[str] = (),
    settings: Sequence[str] = (),
) -> Reply:
    if file == "-" and sys.stdin.isatty():
        raise UsageError("name a file, or pipe a table in")
    groups = {column.casefold(): "metrics" for column in scores}
    groups |= {column.casefold(): "params" for column in settings}
    log, name, passed_over = _read(workspace, file, groups, _goals(workspace, scores))
    if unknown := sorted(groups.keys() - {column.casefold() for column in log.columns}):
        raise OnwardError(
            f"{name} has no column {unknown[0]}: it has {listing(list(log.columns), 20)}"
        )
    lines, reports = _join(workspace, log, scores[0] if len(scores) == len(log.found) == 1 else "")
    if passed_over:
        lines.append(f"Passed over {count(passed_over, 'table')} without scores of runs.")
    uses: dict[str, list[str]] = {SCORE: [], SETTING: [], LEFT_OUT: []}
    for column, use in log.columns.items():
        uses[use].append(column)
    if log.found:
        lines += [f"{use}: {inline(listing(names, 30))}" for use, names in uses.items() if names]
        lines.append("--score NAME and --setting NAME overrule that.")
    data = {
        "rows": len(log.found),
        "tasks": reports,
        "scores": uses[SCORE],
        "settings": uses[SETTING],
    }
    return Reply("\n".join(lines) or f"{name} holds no experiment.", data, warnings=log.remarks)


def _goals(workspace: Workspace, names: Sequence[str]) -> Goals:
    """Return what ranks the steps of a training log: --score, and the task's objective."""
    tasks = task_choice.candidates(workspace)
    ledger = ledger_file.load(workspace.store, tasks[0].name) if len(tasks) == 1 else Ledger()
    return objective.as_goals(ledger, names)


def _read(
    workspace: Workspace, file: str, groups: Mapping[str, str], goals: Goals
) -> tuple[ImportedTable, str, int]:
    """Return the log, the name to call it by, and how many of its tables were passed over."""
    read = partial(guess_columns.read, near=datetime.now(), groups=groups, goals=goals)
    path = user_input.real_path(workspace, file)
    if file != "-" and (tracked := trackers.read(path, file, goals)):
        header, *rows = (list(map(workspace.sift, row)) for row in (tracked.header, *tracked.rows))
        table = read_tables.Table(header, rows)
        return read([table], name=file), file, 0

    text, name = user_input.read_text(workspace, file, fs.MAX_TABLE_BYTES, OnwardError)
    text = workspace.sift(text)
    tables = read_tables.read(text, name, guess_columns.is_known)
    log = read(tables, only_scored=len(tables) > 1, name=name)
    if len(tables) > 1 and not log.found:
        log = read(tables, name=name)
    # What Kaggle's client 2.2 prints while there is no submission.
    says_none = "No submissions found" in text or text.strip().endswith("[]")
    if not (log.taken or says_none):
        lack = "holds no table with a header and a column of scores" if text.strip() else "is empty"
        raise OnwardError(f"{name} {lack}: nothing was imported")
    return log, name, len(tables) - len(log.taken)


def _join(workspace: Workspace, log: ImportedTable, goal: str) -> tuple[list[str], list[Json]]:
    """Bring the rows into their tasks' ledgers. Return lines and JSON that tell what changed.

    `goal` has chosen a run's best step, and so must rank the runs too, unless an objective does.
    """
    lines: list[str] = []
    reports: list[Json] = []
    with workspace.store.lock():
        shares = _by_task(workspace, log.found)
        # Read first, so that a damaged ledger changes nothing.
        ledgers = {header: ledger_file.load(workspace.store, header.name) for header in shares}
        for header, rows in shares.items():
            joined = merge_rows.join(ledgers[header], rows, log.directions)
            added, updated = [row.n for row in joined.added], [row.n for row in joined.updated]
            tally = f"{len(added):,} added, {len(updated):,} updated, of {count(len(rows), 'row')}."
            if added or updated:
                if _set_objective(ledgers[header], goal):
                    tally += f" The objective is now {inline(goal)}."
                edit_row.save(workspace, header, ledgers[header], f"Imported experiments: {tally}")
            lines += [f"In {header.name}: {tally}", *_remarks(joined)]
            unjoined = [row.n for row in joined.unjoined]
            reports.append(
                {"task": header.name, "added": added, "updated": updated, "unjoined": unjoined}
            )
    return lines, reports


def _set_objective(ledger: Ledger, goal: str) -> bool:
    metric = objective.metric_named(ledger, goal)
    if not objective.direction(ledger, metric) or objective.setting(ledger, objective.OBJECTIVE):
        return False
    objective.put_setting(ledger, objective.OBJECTIVE, metric)
    return True


def _by_task(workspace: Workspace, rows: list[ImportedRow]) -> dict[Header, list[ImportedRow]]:
    """Give each row to the task of its tag, else of its competition, else to the current one."""
    named = {header.name.casefold(): header for header in workspace.store.headers()}
    owners = edit_row.owners(workspace) if any(map(merge_rows.tagged_id, rows)) else {}
    shares: dict[Header, list[ImportedRow]] = {}
    current = None
    for row in rows:
        header = owners.get(merge_rows.tagged_id(row)) or named.get(hyphenated(row.task).casefold())
        if header:
            shares.setdefault(header, []).append(row)
        else:
            current = current or edit_row.task_for_experiments(workspace)
            shares.setdefault(current, []).append(_with_competition(row))
    return shares


def _with_competition(row: ImportedRow) -> ImportedRow:
    params = {**row.experiment.params, "competition": row.task}
    return row._replace(experiment=row.experiment._replace(params=params)) if row.task else row


def _remarks(joined: merge_rows.Joined) -> list[str]:
    lines = []
    if joined.outdated:
        numbers = listing([f"#{row.n}" for row in joined.outdated], 5)
        lines.append(
            f"The file has an earlier score of {numbers}. If it has moved back: "
            "`onward experiment set`."
        )
    if joined.unjoined:
        lines.append(f"Not joined to an experiment, so added alone ({len(joined.unjoined):,}):")
        lines += [f"- {wording.describe(row)}" for row in joined.unjoined[-20:]]
    return lines
