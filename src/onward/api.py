"""For training scripts and notebooks: one import and one call."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath

from onward.actions import experiments
from onward.actions.experiments import Details
from onward.actions.workspace import Workspace
from onward.model import Json

Names = str | Sequence[str]


def log_experiment(
    change: str,
    metrics: Mapping[str, object] | None = None,
    params: Mapping[str, object] | None = None,
    *,
    verdict: str = "",
    lower: Names = (),
    higher: Names = (),
    date: str = "",
    task: str | None = None,
    folder: str | PathLike[str] = ".",
) -> Json:
    """As `onward experiment add`. Returns the row, whose "tag" goes in a submission's message.

    Values may be NumPy numbers or tensors of one number. A failure is an `OnwardError`.
    """
    details = Details(metrics or {}, params or {}, verdict, _names(lower), _names(higher), date)
    return experiments.add(_workspace(folder, task), change, details).data


def update_experiment(
    which: int | str,
    metrics: Mapping[str, object] | None = None,
    params: Mapping[str, object] | None = None,
    *,
    verdict: str | None = None,
    task: str | None = None,
    folder: str | PathLike[str] = ".",
) -> Json:
    """As `onward experiment set`. `which` is a number or a tag."""
    details = Details(metrics or {}, params or {}, verdict)
    return experiments.update(_workspace(folder, task), which, details).data


def _workspace(folder: str | PathLike[str], task: str | None) -> Workspace:
    workspace = Workspace(fspath(folder), task)
    workspace.bring_back()
    return workspace


def _names(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
