"""Which metric ranks a ledger, and which way: as the user has set it, or else as is likely."""

import re
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from onward.experiments import scores, verdicts
from onward.experiments.scores import has_word
from onward.model import Ledger

# Lines above the table, so that people can edit them and a sync merges them.
OBJECTIVE, QUOTA, COMPETITION = "Objective", "Submissions a day", "Competition"
MOST_JUDGED = 200  # kept runs, which are enough to show a direction
ALIKE = 0.5  # of the public score: a local one that is nearer than that is the same measure
CROSS_VALIDATED = ("oof", "cv")


class Objective(NamedTuple):
    metric: str = ""  # empty if there is no good ground for any
    direction: str = ""  # empty if nothing tells
    is_set: bool = False


def setting(ledger: Ledger, label: str) -> str:
    """Return what the last line `LABEL: …` above the table says."""
    values: list[str] = re.findall(rf"(?im)^[-* ]*{label}\**:\**[ \t]*(.*?)\s*$", ledger.above)
    return values[-1] if values else ""


def put_setting(ledger: Ledger, label: str, text: str) -> None:
    above = re.sub(rf"(?im)^[-* ]*{label}\**:.*\n*", "", ledger.above or "# Experiments")
    ledger.above = f"{above.rstrip()}\n\n{label}: {text}\n\n"


def of(ledger: Ledger) -> Objective:
    """Return the objective that the user has set, or else the likeliest."""
    if named := setting(ledger, OBJECTIVE):
        metric = metric_named(ledger, named) or named
        return Objective(metric, direction(ledger, metric), is_set=True)
    metric = _likeliest(ledger)
    return Objective(metric, direction(ledger, metric))


def as_goals(ledger: Ledger, names: Sequence[str] = ()) -> dict[str, str]:
    """Return those names and the objective that is set, each with any direction it was given."""
    chosen = setting(ledger, OBJECTIVE)
    ordered = sorted(names, key=lambda name: name.casefold() != chosen.casefold())
    named = filter(None, (*ordered, chosen))
    return {name: ledger.metrics.get(metric_named(ledger, name), "") for name in named}


def metric_named(ledger: Ledger, name: str) -> str:
    """Return the ledger's own spelling of a metric's name, or an empty string if it has none."""
    return next((metric for metric in ledger.metrics if metric.casefold() == name.casefold()), "")


def _likeliest(ledger: Ledger) -> str:
    """Return the public score, else the local one, else one that is named like a score."""
    names = [name for name in ledger.metrics if not is_aside(name) and _has_numbers(ledger, name)]
    for name in (public(ledger.metrics), local(ledger)):
        if name in names:
            return name
    results = [name for name in names if not has_word(name, scores.RESOURCE_WORDS)]
    telling = [
        name for name in results if has_word(name, scores.SCORE_WORDS) or ledger.metrics[name]
    ]
    if telling:
        return next((name for name in telling if has_word(name, ["test"])), telling[0])
    others = results or names
    if len(others) == 1:
        return others[0]
    return next((name for name, way in directions(ledger, others).items() if way), "")


def public(names: Iterable[str]) -> str:
    """Return the name of the public leaderboard's score, if it is among these."""
    boards = (name for name in names if has_word(name, scores.PUBLIC_WORDS))
    return next((name for name in boards if not has_word(name, ("private", "rank"))), "")


def private(names: Iterable[str]) -> str:
    """Return the name of the private leaderboard's score, if it is among these."""
    boards = (name for name in names if has_word(name, ["private"]))
    return next((name for name in boards if not has_word(name, ["rank"])), "")


def local(ledger: Ledger) -> str:
    """Return the held-out score that stands for the leaderboard's: of several, the nearest."""
    chosen = setting(ledger, OBJECTIVE).casefold()
    results = [
        name
        for name in ledger.metrics
        if not (is_aside(name) or has_word(name, scores.RESOURCE_WORDS))
    ]
    names = [name for name in results if has_word(name, scores.LOCAL_WORDS)]
    if not names and (board := public(results)):  # then a bare name, such as `auc`, may be it
        boards = board, private(results)
        names = [name for name in results if name.casefold() == chosen and name not in boards]
    if len(names) < 2:
        return names[0] if names else ""
    board = public(ledger.metrics)

    def unfitness(name: str) -> tuple[bool, bool, float]:
        gap = _gap(ledger, name, board)
        return name.casefold() != chosen, not has_word(name, CROSS_VALIDATED), gap

    return min(names, key=unfitness)


def direction(ledger: Ledger, metric: str) -> str:
    return directions(ledger, [metric])[metric] if metric else ""


def directions(ledger: Ledger, metrics: Iterable[str]) -> dict[str, str]:
    """Return which way is better: as given, else by the name, else by the runs that were kept."""
    kin, found = _of_one_measure(ledger), {}
    for metric in metrics:
        names = [metric, *kin] if metric in kin else [metric]
        ways = [ledger.metrics.get(name, "") for name in names]
        ways += map(scores.usual_direction, names)
        found[metric] = next(filter(None, ways), "") or _by_verdicts(ledger, metric)
    return found


def _of_one_measure(ledger: Ledger) -> list[str]:
    """Return the public, private and local scores of one measure, which share a direction."""
    board, held_out = public(ledger.metrics), local(ledger)
    kin = [board, private(ledger.metrics)]
    if has_word(held_out, CROSS_VALIDATED) or _gap(ledger, held_out, board) < ALIKE:
        kin.append(held_out)
    return list(filter(None, kin))


def _by_verdicts(ledger: Ledger, metric: str) -> str:
    """Return the way in which the kept runs' scores always move, as a loop keeps only gains."""
    kept: list[float] = []
    steps: set[str] = set()
    for row in ledger.rows:
        if verdicts.status(row) != verdicts.KEEP:
            continue
        if (number := scores.value(row.metrics.get(metric, ""))) is None:
            continue
        if kept and number != kept[-1]:
            steps.add(scores.HIGHER if number > kept[-1] else scores.LOWER)
        kept.append(number)
        if len(steps) > 1 or len(kept) == MOST_JUDGED:
            break
    had_choice = len(kept) > 2 or any(map(verdicts.was_rejected, ledger.rows))
    return steps.pop() if len(steps) == 1 and had_choice else ""


def _gap(ledger: Ledger, metric: str, board: str) -> float:
    """Return how far it lies from the public score, as a share of that; 0 while no run has both."""
    both = [row.metrics for row in ledger.rows if board in row.metrics and metric in row.metrics]
    pairs = ((scores.value(cells[metric]), scores.value(cells[board])) for cells in both[-50:])
    gaps = [abs(own / theirs - 1) for own, theirs in pairs if own is not None and theirs]
    return median(gaps) if gaps else 0


def _has_numbers(ledger: Ledger, metric: str) -> bool:
    return any(scores.is_number(row.metrics.get(metric, "")) for row in ledger.rows)


def is_aside(name: str) -> bool:
    """Tell whether this names a training score, a spread, a counter, or one fold's score."""
    is_fold = re.search(r"(?i)(?:fold|split)[ _-]?\d", name)
    return bool(is_fold) or (has_word(name, scores.ASIDE_WORDS) and not has_word(name, ["per"]))
