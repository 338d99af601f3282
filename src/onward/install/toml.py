"""Edit a TOML file and keep its comments, with the same functions as `base/jsonc.py`."""

import tomllib
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from onward.base.jsonc import Path

load = tomllib.loads


def put(text: str, path: Path, value: object) -> str:
    document = tomlkit.parse(text)
    if isinstance(value, dict) and any(key and key.is_dotted() for key, _ in document.body):
        inline = tomlkit.inline_table()  # a header would capture the keys that follow
        inline.update(value)
        value = inline
    if isinstance(path[-1], str):
        _parent(document, path)[path[-1]] = value
    else:
        _parent(document, path).append(value)
    return _written(document, text)


def delete(text: str, path: Path) -> str:
    document = tomlkit.parse(text)
    del _parent(document, path)[path[-1]]
    return _written(document, text)


def _parent(document: Any, path: Path) -> Any:
    return reduce(getitem, path[:-1], document)


def _written(document: tomlkit.TOMLDocument, before: str) -> str:
    text = tomlkit.dumps(document)
    # To tomlkit, the comments below a table are part of it. They are the user's, and must stay.
    lost = [line for line in before.splitlines() if line.startswith("#") and line not in text]
    text += "".join(f"{comment}\n" for comment in lost)
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in before else text
