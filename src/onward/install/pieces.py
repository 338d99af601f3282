"""What Onward puts into a host's files. Each piece can tell if it is there, and come out again.

A text of None is a file that does not exist. Unparsable text is a ValueError.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from onward.base import jsonc
from onward.base.jsonc import Path
from onward.install import bundle, toml

INSTRUCTION = (
    "If asked to resume or continue earlier work, run `onward resume` first. In long tasks, "
    "save progress with `onward checkpoint`. <!-- onward -->"
)
# Hosts drop keys that they do not know, so a hook is recognised by its command alone.
_OUR_PROGRAM = re.compile(
    r"""(?:[^;&|]*[/\\])?onward(?:\.exe)?["']?(?: hook [^;&]*(?:; exit 0)?)?$"""
)
_OUR_COMMAND = re.compile(r"""(?:^|[\s/\\"'])onward(?:\.exe)?["']? hook """)


class Piece:
    """A whole file. One that has been edited is the user's, and so is the rest of its `folder`."""

    def __init__(self, what: str, path: str, content: Any, folder: str = "") -> None:
        self.what, self.path, self.content, self.folder = what, path, content, folder

    def is_in(self, text: str | None) -> bool:
        return text is not None

    def add(self, text: str | None) -> str:
        fresh = bundle.sealed(self.content, self.path)
        return text if text and text.replace("\r\n", "\n") == fresh else fresh

    def remove(self, text: str) -> str | None:
        return None


class Instruction(Piece):
    """A line at the end of a file such as AGENTS.md."""

    def __init__(self, path: str) -> None:
        super().__init__("instructions", path, INSTRUCTION)

    def is_in(self, text: str | None) -> bool:
        return "<!-- onward -->" in (text or "")

    def add(self, text: str | None) -> str:
        if not text or self.is_in(text):
            return text or f"{INSTRUCTION}\n"
        newline = "\r\n" if "\r\n" in text else "\n"
        return text + newline * (1 if text.endswith("\n") else 2) + INSTRUCTION + newline

    def remove(self, text: str) -> str | None:
        return re.sub(r"(?m)(?:^\r?\n)?^.*<!-- onward -->.*\n?", "", text) or None


class Setting(Piece):
    """A value under `keys` in a JSON or TOML file. What is there already is left as it is."""

    def __init__(self, what: str, path: str, keys: Path, content: Any) -> None:
        super().__init__(what, path, content)
        self.keys = keys
        self.editor = toml if path.endswith(".toml") else jsonc

    def found(self, data: Any) -> Iterator[Path]:
        if _get(data, self.keys) is not None:
            yield self.keys

    def target(self, data: Any) -> Path:
        return self.keys

    def is_in(self, text: str | None) -> bool:
        return any(self.found(self._load(text)))

    def add(self, text: str | None) -> str:
        data = self._load(text)
        text = text if text and text.strip() else "" if self.editor is toml else "{}\n"
        if any(self.found(data)):
            return text
        path, value = list(self.target(data)), self.content
        while _get(data, path[:-1]) is None:
            key = path.pop()
            value = {key: value} if isinstance(key, str) else [value]
        if not isinstance(_get(data, path[:-1]), list if isinstance(path[-1], int) else dict):
            raise ValueError(f"its {'.'.join(map(str, path[:-1]))} is not of the usual kind")
        if isinstance(path[-1], str) and path[-1] in _get(data, path[:-1]):
            raise ValueError(f"its {path[-1]} is null")
        text = self.editor.put(text, path, value)
        self._load(text)  # never write what the host could not read
        return str(text)

    def remove(self, text: str) -> str | None:
        for path in reversed(list(self.found(self._load(text)))):
            data = self._load(text)
            if not self.is_as_installed(_get(data, path)):
                continue
            # What held nothing else goes too, unless a comment would go with it.
            shorter = self.editor.delete(text, path)
            holder = path
            while len(holder) > 1 and (len(_get(data, holder[:-1])) == 1 or _is_group(holder)):
                holder = holder[:-1]
                if _comments(pruned := self.editor.delete(text, holder)) == _comments(shorter):
                    shorter = pruned
            text = shorter
        return None if "".join(text.split()) in ("", "{}") else text

    def is_as_installed(self, value: Any) -> bool:
        """One that the user wrote or adapted is theirs."""
        if not isinstance(value, dict):
            return True
        command = value.get("command", value.get("bash"))
        program = command[0] if isinstance(command, list) and command else command
        return "env" not in value and bool(_OUR_PROGRAM.match(str(program)))

    def _load(self, text: str | None) -> Any:
        data = self.editor.load(text) if text and text.strip() else {}
        if not isinstance(data, dict):
            raise ValueError("it is not an object")
        return data


class Required(Setting):
    """What a file must hold to be valid, and so is taken out only when nothing else is left."""

    def is_in(self, text: str | None) -> bool:
        return False

    def remove(self, text: str) -> str | None:
        bare = json.dumps({self.keys[0]: self.content}, separators=(",", ":"))
        return None if "".join(text.split()) == bare else text


class ListItem(Setting):
    """An item at the end of a list: Codex's trust in the other hooks goes by their position."""

    def found(self, data: Any) -> Iterator[Path]:
        items = _get(data, self.keys)
        for at, item in enumerate(items if isinstance(items, list) else ()):
            if self.is_ours(item):
                yield [*self.keys, at]

    def is_ours(self, item: Any) -> bool:
        return bool(
            item == self.content or (isinstance(item, dict) and item.get("name") == "onward")
        )

    def target(self, data: Any) -> Path:
        return [*self.keys, 0]


class Hook(ListItem):
    def found(self, data: Any) -> Iterator[Path]:
        yield from super().found(data)
        groups = _get(data, self.keys)
        for at in range(len(groups) if isinstance(groups, list) else 0):
            yield from Hook("", self.path, [*self.keys, at, "hooks"], None).found(data)

    def is_ours(self, item: Any) -> bool:
        if (name := _get(self.content, ["name"])) and _get(item, ["name"]) != name:
            return False  # the hooks of all events share one list
        commands = (item.get(key) for key in ("command", "bash")) if isinstance(item, dict) else ()
        return any(_OUR_COMMAND.search(str(command)) for command in commands)


class ToolHook(Hook):
    """A second group under one event. It is there if a hook of ours covers its first tool."""

    def found(self, data: Any) -> Iterator[Path]:
        tool = self.content["matcher"].partition("|")[0]
        for path in super().found(data):
            matcher = _get(data, [*path[: len(self.keys) + 1], "matcher"])
            if matcher in (None, "", "*", ".*") or tool in str(matcher):
                yield path


def _comments(text: str) -> int:
    return len(re.findall(r"#|//|/\*", text))


def _is_group(path: Path) -> bool:
    return path[-1] == "hooks" and isinstance(path[-2], int)


def _get(data: Any, path: Path) -> Any:
    for key in path:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int):
            data = data[key] if key < len(data) else None
        else:
            return None
    return data
