"""The door for Python: every command as a function, and two more for training scripts.

    reply = onward.api.note("dead-end", "The future shim", why="it hides the warnings")

Each takes the command's arguments, and `folder`. It returns a `Reply`, or raises an `OnwardError`.
"""

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from os import PathLike, fspath

from onward.commands.table import COMMANDS, PLUMBING
from onward.entrance import enter, python_name
from onward.errors import OnwardError, UsageError
from onward.model import Json
from onward.tasks.workspace import Reply

Values = Mapping[str, object] | None
Names = str | Sequence[str]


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
        return reply._replace(warnings=[*notices, *reply.warnings])

    lines = [f"{each.name}: {each.help}" for each in declared.arguments.values()]
    function.__doc__ = "\n".join([f"`onward {command}`: {declared.summary}.", "", *lines])
    function.__name__ = function.__qualname__ = python_name(command)
    vars(function)["__signature__"] = Signature(parameters)
    return function


_FUNCTIONS = {python_name(name): _function(name) for name in COMMANDS if name not in PLUMBING}
globals().update(_FUNCTIONS)
__all__ = ["OnwardError", "Reply", "UsageError", "log_experiment", "update_experiment"]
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
) -> Json:
    """As `onward experiment add`. Returns the row, whose "tag" goes in a submission's message.

    Values may be NumPy numbers or tensors of one number.
    """
    return _FUNCTIONS["experiment_add"](**locals()).data


def update_experiment(
    which: int | str,
    metrics: Values = None,
    params: Values = None,
    *,
    verdict: str | None = None,
    task: str | None = None,
    folder: str | PathLike[str] = ".",
) -> Json:
    """As `onward experiment set`. `which` is a number or a tag."""
    return _FUNCTIONS["experiment_set"](**locals() | {"which": str(which)}).data
