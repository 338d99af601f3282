"""The door for Python: every command as a function, and three more for training scripts.

    reply = onward.api.note("dead-end", "The future shim", why="it hides the warnings")

Each takes the command's arguments, and `folder`. It returns a `Reply`, or raises an `OnwardError`.
"""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from inspect import Parameter, Signature
from os import PathLike, fspath

from onward.commands.table import COMMANDS, PLUMBING
from onward.entrance import enter, python_name
from onward.errors import OnwardError, UsageError
from onward.experiments import add_row, script_runs
from onward.experiments.edit_row import Details
from onward.model import Json
from onward.workspace.workspace import Reply, Workspace

Values = Mapping[str, object] | None
Names = str | Sequence[str]
Paths = str | PathLike[str] | Sequence[str | PathLike[str]]
Parents = int | str | Sequence[int | str]
TAKING_UP = ("start", "switch", "resume", "finish")

_script = script_runs.Script()


def _function(command: str) -> Callable[..., Reply]:
    """Make a command's function, with a signature and a docstring from the table."""
    declared = COMMANDS[command]
    positional = [argument.name for argument in declared.spellings if not argument.flag]

    def function(*values: object, folder: str | PathLike[str] = ".", **given: object) -> Reply:
        if len(values) > len(positional) or given.keys() & positional[: len(values)]:
            raise UsageError(f"{command} was given too many arguments")
        notices: list[str] = []
        given |= zip(positional, values, strict=False)
        reply = enter(command, given, folder=fspath(folder), tell=notices.append)
        if command in TAKING_UP:
            _script.begin_again()
        return reply._replace(warnings=[*notices, *reply.warnings])

    lines = [f"{name}: {argument.help}" for name, argument in declared.arguments.items()]
    function.__doc__ = "\n".join([f"`onward {command}`: {declared.summary}.", "", *lines])
    function.__name__ = function.__qualname__ = python_name(command)
    keywords = [name for name in (*declared.arguments, "folder") if name not in positional]
    vars(function)["__signature__"] = Signature(
        [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in positional]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in keywords]
    )
    return function


_FUNCTIONS = {python_name(name): _function(name) for name in COMMANDS if name not in PLUMBING}
globals().update(_FUNCTIONS)
__all__ = ["OnwardError", "Reply", "UsageError", "log_experiment", "run", "update_experiment"]
__all__ += _FUNCTIONS  # noqa: PLE0605


def __getattr__(name: str) -> Callable[..., Reply]:
    """Refuse an unknown name. Its annotation tells type checkers of the functions made above."""
    raise AttributeError(f"onward.api has no {name}")


def log_experiment(
    change: str,
    metrics: Values = None,
    params: Values = None,
    *,
    verdict: str = "",
    lower: Names = (),
    higher: Names = (),
    date: str = "",
    task: str | None = None,
    folder: str | PathLike[str] = ".",
    folds: Values = None,
    status: str | None = None,
    outputs: Paths = (),
    parents: Parents = (),
) -> Json:
    """Log an experiment, and return its row, whose "tag" goes in a submission's message.

    Values may be NumPy numbers or tensors of one number.
    """
    task, doubts = _script.origin(fspath(folder), task)
    reply = _FUNCTIONS["experiment_add"](
        change,
        metrics=metrics,
        params=params,
        folds=folds,
        verdict=verdict,
        lower=lower,
        higher=higher,
        date=date,
        status=status,
        outputs=_paths(outputs),
        parents=_texts(parents),
        task=task,
        folder=_project_folder(folder),
    )
    return _warned(reply, doubts)


def update_experiment(
    which: int | str,
    metrics: Values = None,
    params: Values = None,
    *,
    verdict: str | None = None,
    task: str | None = None,
    folder: str | PathLike[str] = ".",
    folds: Values = None,
    submitted: bool = False,
    status: str | None = None,
) -> Json:
    """Change the experiment of this number or tag, as `onward experiment set` does."""
    reply = _FUNCTIONS["experiment_set"](
        str(which),
        metrics=metrics,
        params=params,
        folds=folds,
        verdict=verdict,
        submitted=submitted,
        status=status,
        task=task,
        folder=folder,
    )
    return _warned(reply)


class Run:
    """A running experiment, as `run` gives it."""

    def __init__(self, row: Json, root: str, ranked_by: Sequence[str] = ()) -> None:
        self.row, self.n, self.tag, self._root = row, row["n"], row["tag"], root
        self._steps = script_runs.StepLog(root, self.tag, ranked_by)

    def log(
        self,
        metrics: Values = None,
        params: Values = None,
        *,
        folds: Values = None,
        verdict: str | None = None,
        status: str | None = None,
        step: int | None = None,
    ) -> Json:
        """Add scores, settings or a verdict. A score logged again follows the earlier ones.

        With `step`, the row holds the scores of the best step so far instead.
        """
        if step is not None:
            if stepped := self._steps.add(metrics or {}, step):
                self.row = _warned(stepped)
            if not (params or folds or verdict is not None or status is not None):
                return self.row
            metrics = None
        reply = _FUNCTIONS["experiment_set"](
            self.tag,
            metrics=metrics,
            params=params,
            folds=folds,
            verdict=verdict,
            status=status,
            folder=self._root,
        )
        self.row = _warned(reply)
        return self.row


@contextmanager
def run(
    change: str,
    params: Values = None,
    *,
    lower: Names = (),
    higher: Names = (),
    task: str | None = None,
    folder: str | PathLike[str] = ".",
    outputs: Paths = (),
    parents: Parents = (),
) -> Iterator[Run]:
    """Begin an experiment, and fix its task and code now. An exception marks it as a crash."""
    details = Details(params=params or {}, lower=_as_list(lower), higher=_as_list(higher))
    details = details._replace(outputs=_paths(outputs), parents=_texts(parents))
    workspace = Workspace(_project_folder(folder), task)
    with script_runs.as_run(workspace, change, details) as reply:
        row = _warned(reply._replace(warnings=workspace.notices))
        yield Run(row, workspace.root, [*details.lower, *details.higher])


def _as_list(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _paths(given: Paths) -> list[str]:
    """Return whole paths, since the script's folder need not be the project's."""
    paths = [given] if isinstance(given, str | PathLike) else given
    return [os.path.abspath(path) for path in paths]


def _texts(given: Parents) -> list[str]:
    return [str(given)] if isinstance(given, int | str) else list(map(str, given))


def _project_folder(folder: str | PathLike[str]) -> str:
    """Default to the project of the `experiment run` around the script, which may have moved."""
    launch = add_row.launch()
    return launch.root if launch and folder == "." else fspath(folder)


def _warned(reply: Reply, more: Sequence[str] = ()) -> Json:
    """Return the reply's data, and issue its warnings at the line of the user's script."""
    for text in (*reply.warnings, *reply.data["warnings"], *more):
        warnings.warn(f"onward: {text.removeprefix('WARNING: ')}", stacklevel=3)
    return reply.data
