"""Whole ledgers: list them, fill them from another log, and plot them."""

import os
import re
from datetime import datetime
from typing import NamedTuple

from onward import fs, scores
from onward.actions import experiments
from onward.actions.workspace import Reply, Workspace
from onward.brief import experiments as wording
from onward.errors import OnwardError, UsageError
from onward.experiments import analysis
from onward.model import Experiment, Header, Json, Ledger
from onward.store import ledger as ledger_file
from onward.text import clip, count, listing


class Query(NamedTuple):
    sort: str = ""  # a metric, with the best first; or n, date or change
    filter: tuple[str, ...] = ()  # each is a text to find, or a comparison such as lb>0.8
    limit: int | None = None
    all: bool = False


def list_experiments(
    workspace: Workspace, query: Query | None = None, *, csv: bool = False
) -> Reply:
    query = query or Query()
    headers = (
        workspace.store.headers()
        if query.all
        else workspace.candidates() or [workspace.choose_to_read()]
    )
    ledgers = {header.name: workspace.store.ledger(header.name) for header in headers}
    known = ["n", "date", "change", *(name for each in ledgers.values() for name in each.metrics)]
    if query.sort and query.sort.casefold() not in map(str.casefold, known):
        raise OnwardError(
            f"cannot sort by {clip(query.sort, 40)!r}: use {listing([*dict.fromkeys(known)], 12)}"
        )
    known += [
        "verdict",
        *(name for each in ledgers.values() for row in each.rows for name in row.params),
    ]
    for test in query.filter:
        compared = re.match(r"(\w+)\s*[<>]=?\s*[-\d.]+$", test)
        if compared and compared[1].casefold() not in map(str.casefold, known):
            raise OnwardError(f"no experiment has {compared[1]!r}: see `onward experiment list`")
    lines: list[str] = []
    data: Json = {"experiments": [], "summaries": {}}
    for name, ledger in ledgers.items():
        found = analysis.analyse(ledger)
        findings = [f"- {text}" for _, text in wording.findings(ledger, found)]
        total, ledger.rows = len(ledger.rows), _chosen(ledger, query)
        outliers = {pair.row.id for pair in found.outliers}
        data["summaries"][name] = _summary(found)
        data["experiments"] += [
            experiments.as_json(row, ledger, name) | {"outlier": row.id in outliers}
            for row in ledger.rows
        ]
        if total:
            lines += [
                f"# {name} · {len(ledger.rows):,} of {count(total, 'experiment')}",
                *wording.table(ledger),
                "",
                *findings,
                "",
            ]
    text = ledger_file.to_csv(ledgers) if csv else "\n".join(lines)
    return Reply(text or "No experiment yet. Log one with `onward experiment add CHANGE`.", data)


def _summary(found: analysis.Analysis) -> Json:
    return {
        "metric": found.main or None, "direction": found.direction if found.main else None,
        "best": found.best and found.best.n, "waiting": [row.n for row in found.waiting],
        "pairs": len(found.pairs), "correlation": found.correlation,
        "outliers": [pair.row.n for pair in found.outliers],
    }  # fmt: skip


def _chosen(ledger: Ledger, query: Query) -> list[Experiment]:
    rows = [row for row in ledger.rows if all(_fits(row, test) for test in query.filter)]
    key = query.sort.casefold()
    if not key:
        return rows[-(query.limit or 0) :]
    if key in ("n", "date", "change"):
        return sorted(rows, key=lambda row: getattr(row, key))[: query.limit]
    name = next((each for each in ledger.metrics if each.casefold() == key), key)
    sign = 1 if analysis.direction(ledger, name) == scores.LOWER else -1
    places = {row.id: sign * number for row, number in analysis.scored(ledger, name)}
    return sorted(rows, key=lambda row: places.get(row.id, float("inf")))[: query.limit]


def _fits(row: Experiment, test: str) -> bool:
    fields = {
        **row.params,
        **row.metrics,
        "verdict": row.verdict,
        "date": row.date,
        "n": str(row.n),
    }
    name, sign, wanted = [*re.split(r"\s*(<=|>=|[<>=])\s*", test.casefold(), maxsplit=1), "", ""][
        :3
    ]
    cell = next((text.casefold() for key, text in fields.items() if key.casefold() == name), "")
    if not (sign and cell):
        return test.casefold() in wording.in_full(row).casefold()
    ours, theirs = scores.value(cell), scores.value(wanted)
    if ours is not None and theirs is not None:
        order = (ours > theirs) - (ours < theirs)
    elif theirs is None or sign == "=" or name == "date":
        order = (cell > wanted) - (cell < wanted)
    else:
        return False
    return "=><"[order] in sign


def plot(workspace: Workspace, out: str | None = None, metric: str = "") -> Reply:
    header = workspace.choose_to_read()
    ledger = workspace.store.ledger(header.name)
    path = (
        workspace.destination(out)
        if out
        else workspace.store.path("local", "pictures", f"{header.name}.png")
    )
    form = os.path.splitext(path)[1][1:].lower()
    if form not in ("png", "svg"):
        raise UsageError(f"{out} names no picture: end it in .png or .svg")
    from onward.report import charts, plots

    names = [name for name in ledger.metrics if name.casefold() == metric.casefold()]
    if metric and not names:
        raise OnwardError(
            f"{header.name} has no metric {clip(metric, 40)!r}: see `onward experiment list`"
        )
    if not (drawn := charts.of_ledger(ledger, *names)):
        raise OnwardError(f"{header.name} has no score to plot yet: see `onward experiment list`")
    fs.replace_file(path, plots.draw(header.name, drawn, form))
    return Reply(f"Plotted {header.name} to {out or path}.", {"task": header.name, "path": path})


def import_log(workspace: Workspace, text: str, name: str = "the input") -> Reply:
    """`text` is the content of a table in any of the known forms."""
    from onward.experiments.joining import join, tagged
    from onward.layouts import logs, tables

    text = workspace.store.scrub(text)
    found = tables.read(text, name, logs.is_known)
    log = logs.read(found, datetime.now(), only_scored=True) if len(found) > 1 else None
    log = log if log and log.found else logs.read(found, datetime.now())
    if not (log.taken or "No submissions found" in text or text.strip().endswith("[]")):
        cause = (
            "holds no table with a header and a column of scores" if text.strip() else "is empty"
        )
        raise OnwardError(f"{name} {cause}: nothing was imported")
    lines, reports = [], []
    with workspace.store.lock():
        by_name = {header.name.casefold(): header for header in workspace.store.headers()}
        shares: dict[Header, list[logs.Found]] = {}
        owners = experiments.owners(workspace) if any(map(tagged, log.found)) else {}
        default = None
        for each in log.found:
            header = next((owners[id] for id in tagged(each) if id in owners), None) or by_name.get(
                "-".join(each.task.casefold().split())
            )
            if not header:
                header = default = default or experiments.task_for_experiments(workspace)
                params = {
                    **each.experiment.params,
                    **({"competition": each.task} if each.task else {}),
                }
                each = each._replace(experiment=each.experiment._replace(params=params))  # noqa: PLW2901
            shares.setdefault(header, []).append(each)
        ledgers = {header: workspace.store.ledger(header.name) for header in shares}
        for header, rows in shares.items():
            added, updated, unjoined, outdated = join(ledgers[header], rows, log.directions)
            told = f"{len(added):,} added, {len(updated):,} updated, of {count(len(rows), 'row')}"
            if added or updated:
                experiments.save(
                    workspace, header, ledgers[header], f"Imported experiments: {told}."
                )
            lines.append(f"In {header.name}: {told}.")
            if outdated:
                numbers = listing([f"#{row.n}" for row in outdated.values()], 5)
                lines.append(
                    f"The file has an earlier score of {numbers}. If it has moved "
                    "back: `onward experiment set`."
                )
            if unjoined:
                lines.append(f"Not joined to an experiment, so added alone ({len(unjoined):,}):")
                lines += [f"- {wording.describe(row)}" for row in list(unjoined.values())[-20:]]
            parts = ([row.n for row in part.values()] for part in (added, updated, unjoined))
            reports.append(
                {
                    "task": header.name,
                    **dict(zip(("added", "updated", "unjoined"), parts, strict=True)),
                }
            )
    if passed := len(found) - len(log.taken):
        lines.append(f"Passed over {count(passed, 'table')} without scores.")
    data = {"rows": len(log.found), "tasks": reports}
    return Reply("\n".join(lines) or f"{name} holds no experiment.", data, warnings=log.remarks)
