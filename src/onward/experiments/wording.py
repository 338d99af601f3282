"""What a ledger's numbers say, in a few lines."""

from collections.abc import Iterator
from statistics import stdev

from onward.base.text import clip, count, inline, listing, one_line
from onward.experiments import analysis, noise, objective, scores, submissions
from onward.experiments.analysis import Analysis
from onward.experiments.ledger_file import format_params, heading
from onward.model import Experiment, Ledger, Rank
from onward.notefiles import table_cells

CHANGE = 90  # bytes


def describe(row: Experiment, limit: int = CHANGE, *names: str) -> str:
    """With the metrics of these names, or else with its first few."""
    shown = [n for n in dict.fromkeys(names) if n in row.metrics] or list(row.metrics)[
        : max(limit // 30, 1)
    ]
    results = [f"{inline(name, 40)} {inline(short(row.metrics[name]), limit)}" for name in shown]
    results += [inline(row.verdict, limit)] if row.verdict else []
    return f"#{row.n} {inline(row.change, limit)}" + (f" ({', '.join(results)})" if results else "")


def in_full(row: Experiment) -> str:
    more = (row.date, format_params(row.params), row.commit[:12])
    scored = ", ".join(f"{name} {short(cell)}" for name, cell in row.metrics.items())
    return inline(
        " · ".join(filter(None, (f"No. {row.n}: {row.change}", scored, row.verdict, *more)))
    )


def measure(found: Analysis) -> str:
    way = f"{found.direction} is better" + (", assumed" if found.is_assumed else "")
    return f"{inline(found.main, 40)} ({way})"


def table(ledger: Ledger) -> list[str]:
    """Markdown, with its columns lined up and the empty ones left out."""
    names = list(ledger.metrics)
    rows = [
        [
            "#",
            "Date",
            "Change",
            *(heading(n, ledger.metrics[n]) for n in names),
            "Parameters",
            "Verdict",
        ]
    ]
    for row in ledger.rows:
        results = (short(row.metrics.get(name, "")) for name in names)
        rows.append(
            [
                str(row.n),
                row.date,
                row.change,
                *results,
                clip(scores.rounded(format_params(row.params)), 60),
                row.verdict,
            ]
        )
    columns = [
        [table_cells.to_cell(one_line(text)) for text in column]
        for column in zip(*rows, strict=True)
        if any(column[1:])
    ]
    widths = [min(max(map(len, column)), 50) for column in columns]
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in zip(*columns, strict=True)]
    return (
        [*lines[:1], "".join(f"|{'-' * (width + 2)}" for width in widths) + "|", *lines[1:]]
        if lines
        else []
    )


def findings(ledger: Ledger, found: Analysis) -> Iterator[tuple[Rank, str]]:
    if not ledger.rows:
        return
    local, public = inline(found.local, 40), inline(found.public, 40)
    first, latest = ledger.rows[0], ledger.rows[-1]

    def row(each: Experiment) -> str:
        return describe(each, CHANGE, found.local, found.public, found.main)

    if found.best:
        text = f"Best of {len(ledger.rows):,} by {measure(found)}: {row(found.best)}"
        text += _seeds(found.ranked[0])
        if first not in found.ranked[0].rows and found.main in first.metrics:
            text += f". The first had {inline(short(first.metrics[found.main]), 30)}"
        yield Rank.RECENT, text
    if found.best_local:
        yield (
            Rank.DECISIONS,
            f"Best by {local}: {row(found.best_local)}{_seeds(found.ranked_locally[0])}",
        )
    yield from ((Rank.RECENT, text) for text in _ties(ledger, found))
    if not found.is_set and ledger.metrics and ledger.rows[1:]:
        state = "That objective is assumed" if found.main else "No score is known to rank them"
        yield Rank.STEPS, f"{state}. To set it: `onward experiment objective NAME --lower|--higher`"
    yield from _leaderboard(ledger, found)
    is_told = latest is found.best or latest.verdict == scores.RUNNING  # among the jobs
    if not is_told and latest not in (pair.row for pair in found.outliers[-2:]):
        yield Rank.RECENT, f"Latest: {row(latest)}"
    for pair in found.outliers[-2:]:
        label = "Outlier" + (f", one of {len(found.outliers)}" if found.outliers[2:] else "")
        label += ", and the latest" if pair.row is latest else ""
        yield Rank.RECENT, f"{label}: {row(pair.row)}. Its {public} is far off for its {local}"
    if waiting := [f"#{each.n} {inline(each.change, 50)}" for each in found.waiting[:-4:-1]]:
        names = listing(waiting + [""] * (len(found.waiting) - len(waiting)), 3)
        yield Rank.DEAD_ENDS, f"Waiting for a score{public and f' ({public})'}: {names}"
    if (rho := found.correlation) is not None:
        how = "well" if rho >= 0.7 else "loosely" if rho >= 0.3 else "badly"
        figure = f"rank correlation {rho:.2f} over {count(len(found.pairs), 'pair')}"
        yield Rank.DEAD_ENDS, f"{local} has predicted {public} {how}: {figure}"
    if dropped := [each for each in ledger.rows[:-50:-1] if scores.was_rejected(each.verdict)]:
        names = ", ".join(describe(each, 60, found.main) for each in dropped[:4])
        yield Rank.DEAD_ENDS, f"Lately discarded: {names}"


def gain(compared: noise.Comparison) -> str:
    error = f" ± {compared.error:.2g} over {compared.basis}" * bool(compared.basis)
    return f"{abs(compared.gain):.3g}{error}"


def _seeds(group: noise.Variant) -> str:
    numbers = listing([f"#{n}" for n in sorted(row.n for row in group.rows)], 5)
    text = f", with a mean of {group.mean:.5g} ± {group.spread:.2g} over the seeds {numbers}"
    return text * (len(group.rows) > 1)


def _ties(ledger: Ledger, found: Analysis) -> Iterator[str]:
    """A public score has no folds, so the local one has to tell."""
    metric = found.local if found.main == found.public else found.main
    order = (found.ranked if metric == found.main else found.ranked_locally)[:20]
    way = objective.direction(ledger, metric)
    compared = [(each, noise.compare(each, order[0], way)) for each in order[1:]]
    ties = [
        f"#{each.rows[0].n} {inline(each.rows[0].change, 50)} (behind by {gain(result)})"
        for each, result in compared
        if result.verdict == noise.NOISE
    ]
    if ties:
        yield f"Within noise of #{order[0].rows[0].n} on {inline(metric, 40)}: {listing(ties, 2)}"


def _leaderboard(ledger: Ledger, found: Analysis) -> Iterator[tuple[Rank, str]]:
    used, quota = len(submissions.today(ledger)), submissions.quota(ledger)
    if used or quota:
        yield Rank.RECENT, f"Submitted today (UTC): {used}" + f" of {quota}" * bool(quota)
    private = objective.private(ledger.metrics)
    if final := analysis.ranked(ledger, private):
        places = {row.id: at for at, group in enumerate(final, 1) for row in group.rows}
        leaders = (
            (name, [r for g in analysis.ranked(ledger, name) for r in g.rows if r.id in places][:1])
            for name in (found.local, found.public)
        )
        text = f"First by {inline(private, 40)}: {describe(final[0].rows[0], CHANGE, private)}"
        for name, row in ((name, row) for name, rows in leaders for row in rows):
            place = f"{places[row.id]} of {len(final)}"
            text += f". The {inline(name, 40)} leader, #{row.n}, is {place} there"
        yield Rank.RECENT, text
    elif picks := submissions.picks(ledger, found):
        reasons = (
            f"#{row.n} {inline(row.change, 50)} ({'first' if place == 1 else 'second'} of the "
            f"submitted by {inline(metric, 40)})"
            for row, metric, place in picks
        )
        yield Rank.DECISIONS, f"Suggested final picks: {' and '.join(reasons)}"


def short(cell: str) -> str:
    """A score that has moved for weeks shows where it began and where it is."""
    values = scores.history(cell)
    if (folds := scores.folds(cell))[1:]:
        return f"{scores.rounded(values[-1].partition(' (')[0])} ± {stdev(folds):.2g}"
    return scores.rounded(
        cell if len(values) < 4 else scores.MOVED.join([values[0], "…", values[-1]])
    )
