"""Which metric ranks a ledger, and which way: as the user has set it, or else as is likely."""

import re
from collections.abc import Collection, Iterable
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from onward.experiments import scores
from onward.model import Ledger

# Lines above the table, so that people can edit them and a sync merges them.
OBJECTIVE, QUOTA = "Objective", "Submissions a day"
MOST_JUDGED = 200  # kept runs, which are enough to show a direction
ALIKE = 0.5  # of the public score: a local one that is nearer than that is the same measure


class Objective(NamedTuple):
    metric: str = ""  # empty if there is no good ground for any
    direction: str = ""  # empty if nothing tells
    is_set: bool = False


def setting(ledger: Ledger, label: str) -> str:
    return "".join(re.findall(rf"(?im)^[-* ]*{label}\**:\**[ \t]*(.*?)\s*$", ledger.above)[-1:])


def put_setting(ledger: Ledger, label: str, text: str) -> None:
    above = re.sub(rf"(?im)^[-* ]*{label}\**:.*\n*", "", ledger.above or "# Experiments")
    ledger.above = f"{above.rstrip()}\n\n{label}: {text}\n\n"


def of(ledger: Ledger) -> Objective:
    if named := setting(ledger, OBJECTIVE):
        name = next((n for n in ledger.metrics if n.casefold() == named.casefold()), named)
        return Objective(name, direction(ledger, name), True)
    names = [name for name in ledger.metrics if not _is_aside(name) and _numbers(ledger, name)]
    telling = [
        name
        for name in names
        if (_has(name, scores.SCORE_WORDS) or ledger.metrics[name])
        and not _has(name, scores.RESOURCE_WORDS)
    ]
    telling.sort(key=lambda name: not _has(name, ["test"]))
    others = [name for name in names if not _has(name, scores.RESOURCE_WORDS)] or names
    others = [name for name in others if len(others) == 1 or direction(ledger, name)]
    likely = (public(ledger.metrics), local(ledger), *telling, *others)
    name = next((name for name in likely if name in names), "")
    return Objective(name, direction(ledger, name))


def public(names: Iterable[str]) -> str:
    found = (name for name in names if _has(name, scores.PUBLIC_WORDS))
    return next((name for name in found if not _has(name, ("private", "rank"))), "")


def private(names: Iterable[str]) -> str:
    return next(
        (name for name in names if _has(name, ["private"]) and not _has(name, ["rank"])), ""
    )


def local(ledger: Ledger) -> str:
    """The held-out score that stands for the leaderboard's: of several, the nearest to it."""
    found = [name for name in ledger.metrics if _has(name, scores.LOCAL_WORDS)]
    found = [name for name in found if not (_is_aside(name) or _has(name, scores.RESOURCE_WORDS))]
    chosen = setting(ledger, OBJECTIVE).casefold()

    def unfitness(name: str) -> tuple[bool, bool, float]:
        return name.casefold() != chosen, not _has(name, ("oof", "cv")), _gap(ledger, name)

    return min(found, key=unfitness) if found[1:] else "".join(found)


def direction(ledger: Ledger, name: str) -> str:
    """As given, else by its name, else by what was kept. Kindred scores share one."""
    kin = [public(ledger.metrics), private(ledger.metrics)]
    own = local(ledger)
    if own and (_has(own, ("oof", "cv")) or _gap(ledger, own) < ALIKE):
        kin.append(own)
    names = list(filter(None, [name, *(kin if name in kin else ())]))
    given = (ledger.metrics.get(each, "") for each in names)
    ways = (*given, *map(scores.usual_direction, names))
    return next(filter(None, ways), "") or (name and _by_verdicts(ledger, name))


def _by_verdicts(ledger: Ledger, name: str) -> str:
    """A loop that keeps only what improves shows the way by what it has kept."""
    rows = (row for row in ledger.rows if row.verdict.lower().startswith(("keep", "kept")))
    numbers = (scores.value(row.metrics.get(name, "")) for row in rows)
    kept = list(islice((n for n in numbers if n is not None), MOST_JUDGED))
    rises = {b > a for a, b in pairwise(kept) if a != b}
    has_choice = len(kept) > 2 or any(scores.was_rejected(row.verdict) for row in ledger.rows)
    return (
        (scores.HIGHER if True in rises else scores.LOWER) if len(rises) == has_choice == 1 else ""
    )


def _gap(ledger: Ledger, name: str) -> float:
    """From the public score, as a share of that; 0 while no run has both."""
    board = public(ledger.metrics)
    both = [row.metrics for row in ledger.rows if board in row.metrics and name in row.metrics]
    pairs = ((scores.value(cells[name]), scores.value(cells[board])) for cells in both[-50:])
    return median([abs(a / b - 1) for a, b in pairs if a is not None and b] or [0])


def _numbers(ledger: Ledger, name: str) -> bool:
    return any(scores.value(row.metrics.get(name, "")) is not None for row in ledger.rows)


def _is_aside(name: str) -> bool:
    """A training score, a spread, a counter, or one fold's score."""
    is_fold = re.search(r"(?i)(?:fold|split)[ _-]?\d", name)
    return bool(is_fold) or (_has(name, scores.ASIDE_WORDS) and "per" not in scores.words(name))


def _has(name: str, words: Collection[str]) -> bool:
    return any(word in words for word in scores.words(name))
