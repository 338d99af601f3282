"""The one validator of outside data: arguments, JSON input, settings and stored records.

A `kind` is an ordinary annotation, such as `int | None`, `tuple[str, ...]` or a NamedTuple.
"""

from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from onward.errors import UsageError

KIND_NAMES = {
    str: "a text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object of names and values",
}
LISTS = (list, tuple, Sequence)
MAPPINGS = (dict, Mapping)


def convert(kind: Any, value: Any, name: str) -> Any:
    """Return a decoded value as this kind, or raise a ValueError that says what `name` must be."""
    if type(value) is kind or kind is Any:
        return value
    if kind is float and type(value) is int:
        return value
    if kind is bool and type(value) is int and value in (0, 1):
        return bool(value)
    if hasattr(kind, "_fields"):
        return kind(**known_fields(kind.__annotations__, _mapping(value, name)))
    origin = get_origin(kind)
    if origin is UnionType:
        return None if value is None else convert(_without_none(kind), value, name)
    if origin in LISTS:
        if isinstance(value, str) or not isinstance(value, Sequence):
            raise _must_be(list, name)
        item_kind, label = get_args(kind)[0], f"every item of {name}"
        items = [convert(item_kind, item, label) for item in value]
        return items if origin is list else tuple(items)
    if origin in MAPPINGS:
        item_kind, label = get_args(kind)[1], f"every value of {name}"
        return {key: convert(item_kind, item, label) for key, item in _mapping(value, name).items()}
    raise _must_be(kind, name)


def known_fields(kinds: Mapping[str, Any], data: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the fields of a file. Unknown keys are left out: a later version may write them."""
    return {key: convert(kinds[key], value, key) for key, value in data.items() if key in kinds}


def request(kinds: Mapping[str, Any], data: object, what: str) -> dict[str, Any]:
    """Convert what a person or an agent asks for, or raise a UsageError.

    An unknown key is refused, None counts as not given, and one text will do for a list.
    """
    keys = ", ".join(kinds)
    if not isinstance(data, Mapping):
        raise UsageError(f"{what} must be a JSON object with the keys {keys}")
    fields = {}
    for key, value in data.items():
        if key not in kinds:
            advice = f"use {keys}" if keys else "leave it out"
            raise UsageError(f"{what} takes no {key[:40]!r}: {advice}")
        if value is None:
            continue
        is_list = get_origin(_without_none(kinds[key])) in LISTS
        fields[key] = [value] if is_list and isinstance(value, str) else value
    try:
        return known_fields(kinds, fields)
    except ValueError as error:
        raise UsageError(f"in {what}, {error}") from None


def _without_none(kind: Any) -> Any:
    if get_origin(kind) is UnionType:
        return next(member for member in get_args(kind) if member is not NoneType)
    return kind


def _mapping(value: object, name: str) -> Mapping[str, Any]:
    if not isinstance(value, MAPPINGS):
        raise _must_be(dict, name)
    return value


def _must_be(kind: type, name: str) -> ValueError:
    return ValueError(f"{name} must be {KIND_NAMES[kind]}")
