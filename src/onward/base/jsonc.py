"""Add to and remove from JSON, with or without comments, leaving every other byte as it was."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Path = Sequence[str | int]

_TOKEN = re.compile(r'(?s)(?:\s|//[^\n]*|/\*.*?\*/)*+("(?:[^"\\]|\\.)*+"|[^\s\[\]{},:"/]++|.|\Z)')
CLOSERS = {"{": "}", "[": "]"}


class Item(NamedTuple):
    start: int  # of its key, if it has one
    end: int
    comma: int  # the position of the comma after it, or 0
    node: "Node"


class Node(NamedTuple):
    value: Any
    start: int
    end: int
    items: dict[str | int, Item]


def load(text: str) -> Any:
    return _parse(text).value


def put(text: str, path: Path, value: object) -> str:
    """Add a value whose parent exists. An index means the end of a list."""
    parent = _at(_parse(text), path[:-1])
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    line = text[text.rfind("\n", 0, parent.start) + 1 :]
    outer = line[: len(line) - len(line.lstrip(" \t"))]
    key = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
    item = f"\n{key}{json.dumps(value, indent=unit, ensure_ascii=False)}"
    item = item.replace("\n", newline + outer + unit)
    if not parent.items:
        inside = text[parent.start + 1 : parent.end - 1]
        at = parent.start + 1 + len(inside.rstrip())
        closing = "" if "\n" in inside[len(inside.rstrip()) :] else newline + outer
        return text[:at] + item + closing + text[at:]
    last = max(parent.items.values(), key=lambda each: each.end)
    end = last.comma + 1 if last.comma else last.end
    remark = re.compile(r"[ \t]*//[^\r\n]*").match(text, end)  # it stays on its own line
    at = remark.end() if remark else end
    if last.comma:
        return f"{text[:at]}{item},{text[at:]}"
    return f"{text[:end]},{text[end:at]}{item}{text[at:]}"


def delete(text: str, path: Path) -> str:
    parent = _at(_parse(text), path[:-1])
    item = parent.items[path[-1]]
    start, end = len(text[: item.start].rstrip()), item.end
    before = [each.comma for each in parent.items.values() if each.end <= item.start]
    after_comment = "//" in text[max(before, default=parent.start) : start]
    if after_comment and not re.compile(r"\s*?,?[ \t]*\r?\n").match(text, end):
        start = item.start  # or what follows would end up inside that comment
    if item.comma:
        return text[:start] + text[end : item.comma] + text[item.comma + 1 :]
    if before:
        return text[: max(before)] + text[max(before) + 1 : start] + text[end:]
    is_bare = not (text[parent.start + 1 : start] + text[end : parent.end - 1]).strip()
    return text[:start] + text[parent.end - 1 if is_bare else end :]


def _at(node: Node, path: Path) -> Node:
    for key in path:
        node = node.items[key].node
    return node


def _parse(text: str) -> Node:
    """Raises ValueError for what is not JSON, comments and trailing commas aside."""
    tokens = _TOKEN.finditer(text)
    try:
        node = _node(next(tokens), tokens)
        _expect(next(tokens), "")
    except (StopIteration, RecursionError):
        raise ValueError("it ends too soon, or is nested too deeply") from None
    return node


def _node(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    closer = CLOSERS.get(token[1])
    if not closer:
        try:
            return Node(json.loads(token[1]), *token.span(1), {})
        except ValueError:
            raise _unexpected(token) from None
    items: dict[str | int, Item] = {}
    following = next(tokens)
    while following[1] != closer:
        first, key = following, len(items)
        if closer == "}":
            if not first[1].startswith('"'):
                raise _unexpected(first)
            key = _node(first, tokens).value
            _expect(next(tokens), ":")
            following = next(tokens)
        node, following, comma = _node(following, tokens), next(tokens), 0
        if following[1] != closer:
            comma, following = _expect(following, ",").start(1), next(tokens)
        items[key] = Item(first.start(1), node.end, comma, node)
    values = {key: item.node.value for key, item in items.items()}
    return Node(
        values if closer == "}" else list(values.values()), token.start(1), following.end(1), items
    )


def _expect(token: re.Match[str], wanted: str) -> re.Match[str]:
    if token[1] != wanted:
        raise _unexpected(token)
    return token


def _unexpected(token: re.Match[str]) -> ValueError:
    line = token.string.count("\n", 0, token.start(1)) + 1
    return ValueError(f"line {line} is not valid JSON")
