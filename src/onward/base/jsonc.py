"""Add to and remove from JSON, with or without comments, leaving every other byte as it was."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Path = Sequence[str | int]

_TOKEN = re.compile(r'(?s)(?:\s|//[^\n]*|/\*.*?\*/)*+("(?:[^"\\]|\\.)*+"|[^\s\[\]{},:"/]++|.|\Z)')
CLOSERS = {"{": "}", "[": "]"}


class _Item(NamedTuple):
    """A member of an object or a list, and where it stands in the text."""

    start: int  # of its key, if it has one
    end: int
    comma: int  # the position of the comma after it, or 0
    node: "_Node"


class _Node(NamedTuple):
    """A value, and where it stands in the text."""

    value: Any
    start: int
    end: int
    items: dict[str | int, _Item]


def load(text: str) -> Any:
    return _parse(text).value


def put(text: str, path: Path, value: object) -> str:
    """Add or replace a value whose parent exists. An index means the end of a list."""
    parent = _node_at(_parse(text), path[:-1])
    if isinstance(path[-1], str) and path[-1] in parent.items:
        old = parent.items[path[-1]].node
        return text[: old.start] + json.dumps(value, ensure_ascii=False) + text[old.end :]
    newline = "\r\n" if "\r\n" in text else "\n"
    first_indent = re.search(r'\n([ \t]+)"', text)
    indent = first_indent[1] if first_indent else "  "
    line = text[text.rfind("\n", 0, parent.start) + 1 :]
    outer_indent = line[: len(line) - len(line.lstrip(" \t"))]
    key = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
    added = f"\n{key}{json.dumps(value, indent=indent, ensure_ascii=False)}"
    added = added.replace("\n", newline + outer_indent + indent)
    if not parent.items:
        place = len(text[: parent.end - 1].rstrip())
        closing = "" if "\n" in text[place : parent.end] else newline + outer_indent
        return text[:place] + added + closing + text[place:]
    last = max(parent.items.values(), key=lambda item: item.end)
    end = last.comma + 1 if last.comma else last.end
    remark = re.compile(r"[ \t]*//.*?(?=\r?\n)").match(text, end)  # it stays on its own line
    place = remark.end() if remark else end
    if last.comma:
        return f"{text[:place]}{added},{text[place:]}"
    return f"{text[:end]},{text[end:place]}{added}{text[place:]}"


def delete(text: str, path: Path) -> str:
    """Remove a value, with its key and one comma."""
    parent = _node_at(_parse(text), path[:-1])
    item = parent.items[path[-1]]
    start, end = len(text[: item.start].rstrip()), item.end
    commas = [other.comma for other in parent.items.values() if other.end <= item.start]
    comma_before = max(commas, default=0)
    follows_comment = "//" in text[comma_before or parent.start : start]
    if follows_comment and not re.compile(r"\s*?,?[ \t]*\r?\n").match(text, end):
        start = item.start  # or what follows would end up inside that comment
    if item.comma:
        return text[:start] + text[end : item.comma] + text[item.comma + 1 :]
    if comma_before:
        return text[:comma_before] + text[comma_before + 1 : start] + text[end:]
    if not (text[parent.start + 1 : start] + text[end : parent.end - 1]).strip():
        end = parent.end - 1  # only white space would be left in the parent
    return text[:start] + text[end:]


def _node_at(node: _Node, path: Path) -> _Node:
    for key in path:
        node = node.items[key].node
    return node


def _parse(text: str) -> _Node:
    """Parse JSON that may have comments and trailing commas, or raise ValueError."""
    tokens = _TOKEN.finditer(text)
    try:
        node = _node(next(tokens), tokens)
        _expect(next(tokens), "")
    except (StopIteration, RecursionError):
        raise ValueError("it ends too soon, or is nested too deeply") from None
    return node


def _node(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    """Read the value that starts with this token."""
    closer = CLOSERS.get(token[1])
    if not closer:
        try:
            return _Node(json.loads(token[1]), *token.span(1), {})
        except ValueError:
            raise _unexpected(token) from None
    items: dict[str | int, _Item] = {}
    following = next(tokens)
    while following[1] != closer:
        first, key = following, len(items)
        if closer == "}":
            if not first[1].startswith('"'):
                raise _unexpected(first)
            key = _node(first, tokens).value
            _expect(next(tokens), ":")
            following = next(tokens)
        node = _node(following, tokens)
        following, comma = next(tokens), 0
        if following[1] != closer:
            comma = _expect(following, ",").start(1)
            following = next(tokens)
        items[key] = _Item(first.start(1), node.end, comma, node)
    members = {key: item.node.value for key, item in items.items()}
    value = members if closer == "}" else list(members.values())
    return _Node(value, token.start(1), following.end(1), items)


def _expect(token: re.Match[str], wanted: str) -> re.Match[str]:
    if token[1] != wanted:
        raise _unexpected(token)
    return token


def _unexpected(token: re.Match[str]) -> ValueError:
    line = token.string.count("\n", 0, token.start(1)) + 1
    return ValueError(f"line {line} is not valid JSON")
