"""Experiments in words: a row in a line, a ledger as a table, and what its numbers say."""

import re
from collections.abc import Iterator, Mapping
from statistics import stdev

from onward.base import dates
from onward.base.text import clip, count, inline, listing, one_line
from onward.experiments import analysis, noise, objective, scores, seeds, submissions, verdicts
from onward.experiments.analysis import Analysis
from onward.experiments.ledger_file import format_params, heading
from onward.model import Experiment, Ledger, Rank
from onward.notefiles import table_cells

CHANGE = 90  # bytes of a row's change
BYTES_A_METRIC = 30
WIDEST_COLUMN = 50
MOST_RIVALS = 20  # that are tested for a tie with the best
MOST_RATINGS = 2
RECENT_ROWS = 49  # that are searched for discards

Lines = Iterator[tuple[Rank, str]]


def describe(row: Experiment, limit: int = CHANGE, *names: str) -> str:
    """Return the row in one line, with the metrics of these names or else with its first few."""
    shown = [name for name in dict.fromkeys(names) if name in row.metrics]
    if not shown:
        shown = list(row.metrics)[: max(limit // BYTES_A_METRIC, 1)]
    results = [f"{inline(name, 40)} {inline(short(row.metrics[name]), limit)}" for name in shown]
    if verdict := verdicts.describe(row):
        results.append(inline(verdict, limit))
    label = _label(row, limit)
    return f"{label} ({', '.join(results)})" if results else label


def _label(row: Experiment, limit: int = 50) -> str:
    return f"#{row.n} {inline(row.change, limit)}{_which_submission(row)}"


def _which_submission(row: Experiment) -> str:
    """Return what tells a further submission from its run's first."""
    if not (row.parents and "file" in row.submission):
        return ""
    message = re.sub(r"exp-\w{8}\W*", "", row.submission.get("message", ""))
    about = [row.submission["file"], message if message != row.change else ""]
    return f" [{inline(', '.join(filter(None, about)), 60)}]"


def in_full(row: Experiment) -> str:
    metrics = ", ".join(f"{name} {short(cell)}" for name, cell in row.metrics.items())
    parts = [f"No. {row.n}: {row.change}", metrics, verdicts.describe(row), row.date]
    parts += [format_params(row.params), row.commit[:12]]
    return inline(" · ".join(filter(None, parts)))


def short(cell: str) -> str:
    """Return a cell for the screen: rounded, with its folds as a spread and a long history cut."""
    values, folds = scores.history(cell), scores.folds(cell)
    if len(folds) > 1:
        return f"{scores.rounded(values[-1].partition(' (')[0])} ± {stdev(folds):.2g}"
    if len(values) > 3:
        cell = scores.MOVED.join([values[0], "…", values[-1]])
    return scores.rounded(cell)


def measure(analysed: Analysis) -> str:
    """Return the objective, as in `oof (lower is better)`."""
    doubt = ", assumed" if analysed.is_assumed else ""
    return f"{inline(analysed.main, 40)} ({analysed.direction} is better{doubt})"


def gain(compared: noise.Comparison) -> str:
    size = f"{abs(compared.gain):.3g}"
    if compared.split:
        return f"{size}, but on another split ({inline(compared.split, 40)} differs)"
    return f"{size} ± {compared.error:.2g} over {compared.basis}" if compared.basis else size


def unproven(compared: noise.Comparison) -> str:
    """Word a lead in every fold that the test cannot confirm; or else nothing."""
    folds = compared.folds
    return f"not proven, ahead in {folds} of {folds}" if compared.is_unproven else ""


def gap(row: Experiment, analysed: Analysis) -> str:
    """Word why a run is an outlier."""
    pair = next(pair for pair in analysed.outliers if pair.row.id == row.id)
    chance = "no better than chance, and " if analysed.is_chance(pair.public, pair.local) else ""
    return f"{inline(analysed.public, 40)} is {chance}far off for its {inline(analysed.local, 40)}"


def table(ledger: Ledger, present_verdicts: Mapping[str, str]) -> list[str]:
    """Return the lines of a Markdown table, with its columns lined up and no empty one."""
    if not ledger.rows:
        return []
    headings = (heading(name, direction) for name, direction in ledger.metrics.items())
    rows = [["#", "Date", "Change", *headings, "Parameters", "Verdict"]]
    for row in ledger.rows:
        results = (short(row.metrics.get(name, "")) for name in ledger.metrics)
        params = clip(scores.rounded(format_params(row.params)), 60)
        rows.append(
            [
                str(row.n),
                row.date,
                row.change + _which_submission(row),
                *results,
                params,
                present_verdicts.get(row.id) or verdicts.describe(row),
            ]
        )
    columns = [
        [table_cells.to_cell(one_line(text)) for text in column]
        for column in zip(*rows, strict=True)
        if any(column[1:])
    ]
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in columns]
    header, *body = (
        f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in zip(*columns, strict=True)
    )
    rule = "".join(f"|{'-' * (width + 2)}" for width in widths) + "|"
    return [header, rule, *body]


def findings(
    ledger: Ledger, analysed: Analysis, used: int = 0, *, with_picks: bool = True
) -> Lines:
    """Yield what the numbers say, each line with its rank in the brief.

    `used` is the number of today's submissions, if more is known of that than the ledger has.
    """
    if not (ledger.rows or used):
        return
    yield from _best(ledger, analysed)
    yield from _ratings(ledger, analysed)
    yield from _ties(ledger, analysed)
    if not analysed.is_set and ledger.metrics and len(ledger.rows) > 1:
        state = "That objective is assumed" if analysed.main else "No score is known to rank them"
        yield Rank.STEPS, f"{state}. To set it: `onward experiment objective NAME --lower|--higher`"
    used, quota = used or len(submissions.today(ledger)), submissions.quota(ledger)
    if quota:
        yield Rank.RECENT, f"Submitted today (UTC): {used} of {quota}"
    elif used:
        yield Rank.RECENT, f"Submitted today (UTC): {used}"
    final = list(_private_scores(ledger, analysed))
    yield from final or (_final_picks(ledger, analysed) if with_picks else ())
    yield from _latest_and_outliers(ledger, analysed)
    yield from _waiting(analysed)
    yield from _correlation(analysed)
    yield from _discarded(ledger, analysed)


def _with_main_scores(row: Experiment, analysed: Analysis) -> str:
    return describe(row, CHANGE, analysed.local, analysed.public, analysed.main)


def _best(ledger: Ledger, analysed: Analysis) -> Lines:
    if analysed.best:
        leader, first = analysed.ranked[0], ledger.rows[0]
        best = _with_main_scores(analysed.best, analysed) + _seeds(leader)
        text = f"Best of {len(ledger.rows):,} by {measure(analysed)}: {best}"
        if first not in leader.rows and analysed.main in first.metrics:
            text += f". The first had {inline(short(first.metrics[analysed.main]), 30)}"
        yield Rank.RECENT, text
    if analysed.best_local:
        best = _with_main_scores(analysed.best_local, analysed) + _seeds(analysed.ranked_locally[0])
        yield Rank.DECISIONS, f"Best by {inline(analysed.local, 40)}: {best}"


def _seeds(variant: seeds.Variant) -> str:
    if len(variant.rows) < 2:
        return ""
    numbers = listing([f"#{n}" for n in sorted(row.n for row in variant.rows)], 5)
    return f", with a mean of {variant.mean:.5g} ± {variant.spread:.2g} over the seeds {numbers}"


def _ties(ledger: Ledger, analysed: Analysis) -> Lines:
    if analysed.main == analysed.public:  # which has no folds, so the local score has to tell
        metric, ranking = analysed.local, analysed.ranked_locally
    else:
        metric, ranking = analysed.main, analysed.ranked
    direction, ties, behind = objective.direction(ledger, metric), [], []
    for rival in ranking[1:MOST_RIVALS]:
        compared = noise.compare(rival, ranking[0], direction)
        if not compared.gain and rival.rows[0].submission and rival.rows[0].parents:
            continue  # a further submission of one run
        if compared.is_unproven:
            behind.append(f"{_label(rival.rows[0])} ({unproven(compared)}, by {gain(compared)})")
        elif compared.verdict == noise.NOISE:
            ties.append(f"{_label(rival.rows[0])} (behind by {gain(compared)})")
        elif compared.split and rival is ranking[1]:
            behind.append(f"{_label(rival.rows[0])} (by {gain(compared)})")
    leader = f"#{ranking[0].rows[0].n} on {inline(metric, 40)}" if ranking else ""
    if behind:
        yield Rank.RECENT, f"The lead of {leader} is open against: {listing(behind, 2)}"
    if ties:
        yield Rank.RECENT, f"Within noise of {leader}: {listing(ties, 2)}"


def _ratings(ledger: Ledger, analysed: Analysis) -> Lines:
    """Yield the age and the trend of the latest public scores that have moved."""
    public = analysed.public
    moved = [row for row in ledger.rows if scores.MOVED in row.metrics.get(public, "")]
    for row in moved[-MOST_RATINGS:]:
        values = scores.values(scores.history(row.metrics[public]))
        if len(values) < 2:
            continue
        step, readings = values[-1] - values[-2], submissions.readings(row, public)
        facts = [f"{values[-1]:.6g}", f"{'up' if step > 0 else 'down'} {abs(step):.4g}"]
        if len(readings) == 2 and readings[0].value == values[-2]:
            seconds = dates.seconds(readings[1].date) - dates.seconds(readings[0].date)
            facts[-1] += f" in {dates.span(seconds)}" if seconds else ""
        facts += [f"from {values[0]:.6g} at first"] if len(values) > 2 else []
        age = f"Submitted {dates.ago(submissions.sent_at(row))}"
        age += f", read {dates.ago(readings[-1].date)}" if readings else ""
        yield (
            Rank.RECENT,
            f"Moving {inline(public, 40)} of {_label(row)}: {', '.join(facts)}. {age}",
        )


def _private_scores(ledger: Ledger, analysed: Analysis) -> Lines:
    """Yield who won on the private leaderboard, and where the other scores' leaders ended."""
    private = objective.private(ledger.metrics)
    final = analysis.ranked(ledger, private) if private else []
    if not final:
        return
    places = {row.id: place for place, variant in enumerate(final, 1) for row in variant.rows}
    text = f"First by {inline(private, 40)}: {describe(final[0].rows[0], CHANGE, private)}"
    for metric in (analysed.local, analysed.public):
        rows = (row for variant in analysis.ranked(ledger, metric) for row in variant.rows)
        leader = next((row for row in rows if row.id in places), None)
        if leader:
            place = f"{places[leader.id]} of {len(final)}"
            text += f". The {inline(metric, 40)} leader, #{leader.n}, is {place} there"
    yield Rank.RECENT, text


def _final_picks(ledger: Ledger, analysed: Analysis) -> Lines:
    reasons = []
    for row, metric, place in submissions.final_picks(ledger, analysed):
        ordinal = "first" if place == 1 else "second"
        reasons.append(f"{_label(row)} ({ordinal} of the submitted by {inline(metric, 40)})")
    if reasons:
        yield Rank.DECISIONS, f"Suggested final picks: {' and '.join(reasons)}"


def _latest_and_outliers(ledger: Ledger, analysed: Analysis) -> Lines:
    if not ledger.rows:
        return
    latest, outliers = ledger.rows[-1], [pair.row for pair in analysed.outliers[-2:]]
    if not (latest is analysed.best or verdicts.is_under_way(latest) or latest in outliers):
        yield Rank.RECENT, f"Latest: {_with_main_scores(latest, analysed)}"
    for row in outliers:
        label = "Outlier"
        if len(analysed.outliers) > len(outliers):
            label += f", one of {len(analysed.outliers)}"
        if row is latest:
            label += ", and the latest"
        yield Rank.RECENT, f"{label}: {_with_main_scores(row, analysed)}. Its {gap(row, analysed)}"


def _waiting(analysed: Analysis) -> Lines:
    if analysed.waiting:
        names = listing([_label(row) for row in reversed(analysed.waiting)], 3)
        which = f" ({inline(analysed.public, 40)})" if analysed.public else ""
        yield Rank.DEAD_ENDS, f"Waiting for a score{which}: {names}"


def _correlation(analysed: Analysis) -> Lines:
    rho = analysed.correlation
    if rho is None:
        return
    if rho >= 0.7:
        how = "well"
    elif rho >= 0.3:
        how = "loosely"
    else:
        how = "badly"
    local, public = inline(analysed.local, 40), inline(analysed.public, 40)
    figure = f"rank correlation {rho:.2f} over {count(len(analysed.pairs), 'pair')}"
    yield Rank.DEAD_ENDS, f"{local} has predicted {public} {how}: {figure}"


def _discarded(ledger: Ledger, analysed: Analysis) -> Lines:
    recent = reversed(ledger.rows[-RECENT_ROWS:])
    discarded = [
        row for row in recent if verdicts.was_rejected(row) or row.verdict == verdicts.CANCELLED
    ]
    if discarded:
        names = ", ".join(describe(row, 60, analysed.main) for row in discarded[:4])
        yield Rank.DEAD_ENDS, f"Lately discarded: {names}"
