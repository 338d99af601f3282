"""A training run as it stood at its best step, from an imported log or from `run.log`."""

from collections.abc import Mapping, Sequence

from onward.base.text import listing
from onward.errors import OnwardError
from onward.experiments import objective, scores

# The metrics that the user has named, the preferred one first, each with its direction if known.
Goals = Mapping[str, str]


class Steps:
    """Keeps, for each metric, the steps at which it was lowest and highest."""

    def __init__(self) -> None:
        self.latest: dict[str, str] = {}  # each column's last number
        self._extremes: dict[tuple[str, str], tuple[float, dict[str, str]]] = {}

    def add(self, step: Mapping[str, str], *, is_same_step: bool = False) -> None:
        if not is_same_step:
            self.latest = dict(self.latest)
        for name, cell in step.items():
            if not name or (number := scores.value(cell)) is None:
                continue
            self.latest[name] = cell
            for direction, signed in ((scores.LOWER, number), (scores.HIGHER, -number)):
                extreme = self._extremes.get((name, direction))
                if not extreme or signed < extreme[0]:
                    self._extremes[name, direction] = signed, self.latest

    def goal_among(self, goals: Goals) -> str:
        """Return the steps' own spelling of the first of the goals that they have."""
        spelling = {name.casefold(): name for name in self.latest}
        return next(
            (spelling[goal.casefold()] for goal in goals if goal.casefold() in spelling), ""
        )

    def best(self, goals: Goals) -> dict[str, str]:
        """Return the best step by the goal. With none, all the scores must agree on it."""
        directions = {name.casefold(): way for name, way in goals.items()}
        if goal := self.goal_among(goals):
            direction = directions[goal.casefold()] or scores.usual_direction(goal)
            if not direction:
                raise OnwardError(
                    f"it is not known whether a lower or a higher {goal} is better: "
                    f"say so with `onward experiment objective '{goal}' --lower|--higher`"
                )
            return self._extremes[goal, direction][1]
        names = _results(list(self.latest))
        # A score that was logged once, or never moved, has no say.
        names = list(filter(self._has_moved, names)) or names
        steps = [self._extremes[name, scores.usual_direction(name)][1] for name in names]
        if any(step is not steps[0] for step in steps):
            raise OnwardError(
                f"its best step differs by the score ({listing(names, 12)}): choose one with "
                "`onward experiment objective NAME --lower|--higher`, or import with --score NAME"
            )
        return steps[0] if steps else self.latest

    def _has_moved(self, name: str) -> bool:
        return self._extremes[name, scores.LOWER][1] is not self._extremes[name, scores.HIGHER][1]


def _results(names: Sequence[str]) -> list[str]:
    """Return the names that could rank the steps. Beside `val_loss`, `loss` is the training's."""
    held_out = [set(scores.words(n)) for n in names if scores.has_word(n, scores.LOCAL_WORDS)]
    return [
        name
        for name in names
        if scores.usual_direction(name)
        and not (objective.is_aside(name) or scores.has_word(name, scores.RESOURCE_WORDS))
        and not any(set(scores.words(name)) < words for words in held_out)
    ]
