"""Fetch the leaderboard's scores for every task that names a competition."""

from onward.base.text import count
from onward.errors import OnwardError
from onward.experiments import edit_row, ledger_file, merge_rows, objective, submissions, wording
from onward.experiments.analysis import analyse
from onward.experiments.guess_columns import ImportedRow
from onward.jobs import clients, kaggle
from onward.model import Header, Json
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace

MOST_SHOWN = 10  # rows of one task


def experiment_pull(workspace: Workspace) -> Reply:
    """One competition's failure does not keep the others' scores out. The exit status is then 1."""
    store = workspace.store
    tasks = (
        workspace.open_tasks() if workspace.task_name is None else task_choice.candidates(workspace)
    )
    by_competition: dict[str, list[Header]] = {}
    problems = []
    for header in tasks:
        try:
            if submissions.competition(ledger := ledger_file.load(store, header.name)):
                competition = kaggle.competition_of(ledger, header.name)
                by_competition.setdefault(competition, []).append(header)
        except OnwardError as error:
            problems.append(str(error))
    if not (by_competition or problems):
        raise OnwardError(
            "no open task names a competition: `onward experiment objective --competition NAME`"
        )
    lines: list[str] = []
    reports = []
    for competition, headers in by_competition.items():
        try:
            rows = kaggle.fetch(workspace, competition)
        except clients.NotInstalled:
            raise
        except OnwardError as error:
            problems.append(store.scrub(str(error)))
            continue
        with store.lock():
            for header, own in _by_task(workspace, rows, headers).items():
                said, report = _join(workspace, header, own)
                lines += said
                reports.append(report | {"competition": competition})
    return Reply(
        "\n".join(lines), {"tasks": reports, "problems": problems}, int(bool(problems)), problems
    )


def _by_task(
    workspace: Workspace, rows: list[ImportedRow], headers: list[Header]
) -> dict[Header, list[ImportedRow]]:
    """Give each submission to the task of its tag, and else to the competition's first task."""
    owners = edit_row.owners(workspace) if rows else {}
    shares: dict[Header, list[ImportedRow]] = {header: [] for header in headers}
    first = min(headers, key=lambda header: header.started)
    for row in rows:
        # One without a tag has become a row of its own, if it was fetched before.
        owner = owners.get(merge_rows.tagged_id(row)) or owners.get(row.experiment.keys[0])
        shares.setdefault(owner or first, []).append(row)
    return shares


def _join(workspace: Workspace, header: Header, rows: list[ImportedRow]) -> tuple[list[str], Json]:
    ledger = ledger_file.load(workspace.store, header.name)
    before = {row.id: (row.metrics, row.verdict) for row in ledger.rows}
    joined = merge_rows.join(ledger, rows, {}, is_live=True)
    updated = [row for row in joined.updated if before[row.id] != (row.metrics, row.verdict)]
    total = count(len(rows), "submission")
    tally = f"{len(joined.added):,} added, {len(updated):,} updated, of {total}."
    if joined.added or updated:
        edit_row.save(workspace, header, ledger, f"Pulled from the leaderboard: {tally}")
    elif joined.updated:  # only the time of a reading
        ledger_file.save(workspace.store, header.name, ledger, "Experiment")
    names = objective.local(ledger), objective.public(ledger.metrics)
    changed = [*updated, *joined.added][-MOST_SHOWN:]
    lines = [
        f"In {header.name}: {tally}",
        *(f"- {wording.describe(row, 90, *names)}" for row in changed),
    ]
    analysed = analyse(ledger)
    for row in (row for row in changed if row.id in analysed.outlier_ids):
        lines.append(f"WARNING: #{row.n}'s {wording.gap(row, analysed)}. Check the submission.")
    numbers = {"added": [row.n for row in joined.added], "updated": [row.n for row in updated]}
    return lines, {"task": header.name, **numbers}
