"""What a note or a checkpoint is asked to save, and the JSON form of that."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from onward.base.text import clip
from onward.errors import UsageError
from onward.model import Json, from_json


class Note(NamedTuple):
    """An entry as it is asked for: the arguments of `onward note`."""

    kind: str = ""
    text: str = ""
    why: str = ""
    source: str = ""  # "user" with a quote, else "agent"
    quote: str = ""
    evidence: str = ""
    project: bool = False
    at: tuple[str, ...] = ()
    due: str = ""
    until: str = ""
    match: tuple[str, ...] = ()
    stop: bool = False
    supersedes: str = ""  # the id of an older entry that this one corrects
    done: bool = False
    pid: int = 0
    log: str = ""


class Update(NamedTuple):
    """What is None, or empty, stays as it is."""

    goal: str | None = None
    now: str | None = None
    status: str | None = None
    next: Sequence[str] | None = None
    resolve: Sequence[str] = ()
    notes: Sequence[Note] = ()
    done: Sequence[str] = ()  # steps, by their ids or their texts
    done_when: str | None = None
    out_of_scope: str | None = None


FIELDS = ("goal", "done_when", "out_of_scope", "now", "status")


def parse_update(data: object) -> Update:
    """From the JSON of `checkpoint --input`. A key that is not understood is never passed over."""
    given = _object(data, Update._fields, "the input")
    for key in FIELDS:
        if not isinstance(given.get(key, ""), str):
            raise UsageError(f'"{key}" must be a string')
    for key in ("next", "resolve", "done"):
        if key in given:
            given[key] = _strings(given[key], key)
    if not isinstance(notes := given.get("notes", []), list):
        raise UsageError('"notes" must be a list of objects')
    given["notes"] = [_parse_note(each, f"note {n}") for n, each in enumerate(notes, 1)]
    return Update(**given)


def _parse_note(data: object, what: str) -> Note:
    given = _object(data, Note._fields, what)
    given |= {key: _strings(given[key], key) for key in ("at", "match") if key in given}
    try:
        return from_json(Note, given)
    except ValueError as error:
        raise UsageError(f"in {what}, {error}") from None


def _object(data: object, keys: Sequence[str], what: str) -> Json:
    if not isinstance(data, dict):
        raise UsageError(f"{what} must be a JSON object with the keys {', '.join(keys)}")
    if unknown := [key for key in data if key not in keys]:
        raise UsageError(
            f"{what} has the unknown key {clip(unknown[0], 40)!r}: use {', '.join(keys)}"
        )
    return {key: value for key, value in data.items() if value is not None}


def _strings(value: object, key: str) -> list[str]:
    values: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) for each in values):
        raise UsageError(f'"{key}" must be a list of strings')
    return values
