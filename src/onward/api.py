"""The door for Python: every command as a function, and three more for training scripts.

    reply = onward.api.note("dead-end", "The future shim", why="it hides the warnings")

Each takes the command's arguments, and `folder`. It returns a `Reply`, or raises an `OnwardError`.
"""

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
TAKING_UP = ("start", "switch", "resume", "finish")

_script = script_runs.Script()


def _function(command: str) -> Callable[..., Reply]:
    declared = COMMANDS[command]
    placed = [each.name for each in declared.spellings if not each.flag]
    parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in placed]
    named = (name for name in (*declared.arguments, "folder") if name not in placed)
    parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in named]

    def function(*values: object, folder: str | PathLike[str] = ".", **given: object) -> Reply:
        if len(values) > len(placed) or given.keys() & placed[: len(values)]:
            raise UsageError(f"{command} was given too many arguments")
        notices: list[str] = []
        given |= zip(placed, values, strict=False)
        reply = enter(command, given, folder=fspath(folder), tell=notices.append)
        if command in TAKING_UP:
            _script.begin_again()
        return reply._replace(warnings=[*notices, *reply.warnings])

    lines = [f"{each.name}: {each.help}" for each in declared.arguments.values()]
    function.__doc__ = "\n".join([f"`onward {command}`: {declared.summary}.", "", *lines])
    function.__name__ = function.__qualname__ = python_name(command)
    vars(function)["__signature__"] = Signature(parameters)
    return function


_FUNCTIONS = {python_name(name): _function(name) for name in COMMANDS if name not in PLUMBING}
globals().update(_FUNCTIONS)
__all__ = ["OnwardError", "Reply", "UsageError", "log_experiment", "run", "update_experiment"]
__all__ += _FUNCTIONS  # noqa: PLE0605


def __getattr__(name: str) -> Callable[..., Reply]:
    """Tells type checkers what the functions above are."""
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
) -> Json:
    """As `onward experiment add`. Returns the row, whose "tag" goes in a submission's message.

    Values may be NumPy numbers or tensors of one number.
    """
    given = dict(locals())
    given["task"], doubts = _script.origin(fspath(folder), task)
    if own := add_row.launch():
        given["folder"] = own.root if folder == "." else folder  # the script may have moved
    return _warned(_FUNCTIONS["experiment_add"](**given), doubts)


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
) -> Json:
    """As `onward experiment set`. `which` is a number or a tag."""
    return _warned(_FUNCTIONS["experiment_set"](**locals() | {"which": str(which)}))


class Run:
    """What `run` gives."""

    def __init__(self, row: Json, root: str) -> None:
        self.row, self.n, self.tag, self._root = row, row["n"], row["tag"], root

    def log(
        self,
        metrics: Values = None,
        params: Values = None,
        *,
        folds: Values = None,
        verdict: str | None = None,
    ) -> Json:
        """A score that is logged again follows the earlier ones."""
        given = {"verdict": verdict, "folds": folds, "folder": self._root}
        self.row = _warned(
            _FUNCTIONS["experiment_set"](self.tag, metrics=metrics, params=params, **given)
        )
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
) -> Iterator[Run]:
    """An experiment whose task and code are fixed now. An exception makes it a crash."""
    ways = ([names] if isinstance(names, str) else names for names in (lower, higher))
    details = Details({}, params or {}, None, next(ways), next(ways))
    outer = add_row.launch()
    workspace = Workspace(outer.root if outer and folder == "." else fspath(folder), task)
    with script_runs.as_run(workspace, change, details) as reply:
        yield Run(_warned(reply._replace(warnings=workspace.notices)), workspace.root)


def _warned(reply: Reply, more: Sequence[str] = ()) -> Json:
    for text in (*reply.warnings, *reply.data["warnings"], *more):
        warnings.warn(f"onward: {text.removeprefix('WARNING: ')}", stacklevel=3)
    return reply.data
