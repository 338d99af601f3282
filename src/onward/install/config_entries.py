"""What Onward puts into a host's files. Each piece can tell if it is there, and come out again.

A text of None is a file that does not exist. Unparsable text is a ValueError.
"""

import json
import ntpath
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from onward.base import jsonc
from onward.base.jsonc import Path
from onward.install import program, shipped_files, toml

_ADVICE = (
    "If asked to resume or continue earlier work, run `onward resume` first. In long tasks, "
    "save progress with `onward checkpoint`."
)
_MARK = "<!-- onward -->"
INSTRUCTION = f"{_ADVICE} {_MARK}"
COMMAND_KEYS = ("command", "bash")
# Hosts drop keys that they do not know, so a hook is recognised by its command alone.
_PLAIN_HOOK = re.compile(
    r"""(?i)(?:[^;&|]*[/\\])?onward(?:\.exe)?["']? hook [^;&]*(?:; exit 0)?$"""
)
_OUR_COMMAND = re.compile(r"""(?:^|[\s/\\"'])onward(?:\.exe)?["']? hook """)


class Piece:
    """A whole file. One that has been edited is the user's, and so is the rest of its `folder`.

    The subclasses are parts of a file that is the user's, and have no `folder`.
    """

    def __init__(self, what: str, path: str, content: Any, folder: str = "") -> None:
        self.what, self.path, self.content, self.folder = what, path, content, folder

    def is_in(self, text: str | None) -> bool:
        """Tell whether the file's text already holds this piece."""
        return text is not None

    def add(self, text: str | None) -> str:
        """Return the file's text with this piece in it."""
        fresh = shipped_files.sealed(self.content, self.path)
        return text if text and text.replace("\r\n", "\n") == fresh else fresh

    def remove(self, text: str) -> str | None:
        """Return the file's text without this piece, or None if the file is to be deleted."""
        return None


class Instruction(Piece):
    """A line at the end of a file such as AGENTS.md."""

    def __init__(self, path: str) -> None:
        super().__init__("instructions", path, INSTRUCTION)

    def is_in(self, text: str | None) -> bool:
        return _MARK in (text or "")

    def add(self, text: str | None) -> str:
        if not text:
            return f"{INSTRUCTION}\n"
        if self.is_in(text):
            return text
        newline = "\r\n" if "\r\n" in text else "\n"
        if not text.endswith("\n"):
            text += newline
        return text + newline + INSTRUCTION + newline

    def remove(self, text: str) -> str | None:
        text = re.sub(rf"(?m)(?:^\r?\n)?^{re.escape(INSTRUCTION)}\s*?(?:\n|\Z)", "", text)
        if self.is_in(text):  # the user has changed the line, and their words stay
            text = text.replace(f"{_ADVICE} ", "").replace(f" {_MARK}", "").replace(_MARK, "")
        return text or None


class Setting(Piece):
    """A value under `keys` in a JSON or TOML file. What is there already is only mended."""

    def __init__(self, what: str, path: str, keys: Path, content: Any) -> None:
        super().__init__(what, path, content)
        self.keys = keys
        self.editor = toml if path.endswith(".toml") else jsonc

    def locate(self, data: Any) -> Iterator[Path]:
        """Yield the keys that lead to this piece, for each place where the data holds it."""
        if _get(data, self.keys) is not None:
            yield self.keys

    def target(self) -> Path:
        """Return the keys under which the piece is added."""
        return self.keys

    def repairs(self, old: Any) -> dict[str, Any]:
        """Return the keys that must change in an entry which is there, with their values."""
        return {}

    def is_in(self, text: str | None) -> bool:
        return any(self.locate(self._load(text)))

    def add(self, text: str | None) -> str:
        data = self._load(text)
        if not (text and text.strip()):
            text = "" if self.editor is toml else "{}\n"
        if places := list(self.locate(data)):
            for place in places:
                for name, repair in self.repairs(_get(data, place)).items():
                    text = self.editor.put(text, [*place, name], repair)
            return str(text)
        path, value = list(self.target()), self.content
        while _get(data, path[:-1]) is None:  # wrap the value in each parent that is missing
            key = path.pop()
            value = {key: value} if isinstance(key, str) else [value]
        parent, key = _get(data, path[:-1]), path[-1]
        if not isinstance(parent, list if isinstance(key, int) else dict):
            raise ValueError(f"its {'.'.join(map(str, path[:-1]))} is not of the usual kind")
        if isinstance(key, str) and key in parent:
            raise ValueError(f"its {key} is null")
        text = self.editor.put(text, path, value)
        self._load(text)  # never write what the host could not read
        return str(text)

    def remove(self, text: str) -> str | None:
        for path in reversed(list(self.locate(self._load(text)))):
            data = self._load(text)
            if _is_as_installed(_get(data, path)):
                text = self._delete(text, data, path)
        return None if "".join(text.split()) in ("", "{}") else text

    def _delete(self, text: str, data: Any, path: Path) -> str:
        """Delete a value, and the parents that held nothing else, unless a comment would go too."""
        shorter = self.editor.delete(text, path)
        while len(path) > 1 and (len(_get(data, path[:-1])) == 1 or _is_groups_hooks(path)):
            path = path[:-1]
            pruned = self.editor.delete(text, path)
            if _count_comments(pruned) == _count_comments(shorter):
                shorter = pruned
        return str(shorter)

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

    def locate(self, data: Any) -> Iterator[Path]:
        for index, item in enumerate(_get_list(data, self.keys)):
            if self.is_ours(item):
                yield [*self.keys, index]

    def is_ours(self, item: Any) -> bool:
        return bool(item == self.content or _get(item, ["name"]) == "onward")

    def target(self) -> Path:
        return [*self.keys, 0]  # any number means the end of the list


class Server(Setting):
    """The MCP server's entry. The host fails without its `required` keys."""

    required: Sequence[str] = ()

    def repairs(self, old: Any) -> dict[str, Any]:
        if not (isinstance(old, dict) and _is_as_installed(old)):
            return {}
        repairs = {key: self.content[key] for key in self.required if key not in old}
        is_placed = os.path.isabs(_program(self.content))  # as only in the user's own files
        has_variable = bool(re.search(r"\$[{\w]|%\w+%", _program(old)))  # which the host expands
        if is_placed and not has_variable and not program.is_found_from_desktop(_program(old)):
            command, new = old["command"], _program(self.content)
            repairs["command"] = [new, *command[1:]] if isinstance(command, list) else new
        return repairs


class ListedServer(Server, ListItem):
    """That entry, where the servers are a list."""


class Hook(ListItem):
    """A hook in an event's list, or within a group of hooks in that list."""

    uses_login_shell = False

    def locate(self, data: Any) -> Iterator[Path]:
        yield from super().locate(data)
        for index in range(len(_get_list(data, self.keys))):
            yield from Hook("", self.path, [*self.keys, index, "hooks"], None).locate(data)

    def is_ours(self, item: Any) -> bool:
        name = _get(self.content, ["name"])
        if name and _get(item, ["name"]) != name:
            return False  # in Mistral Vibe, the hooks of all events share one list
        return any(_OUR_COMMAND.search(str(_get(item, [key]))) for key in COMMAND_KEYS)

    def repairs(self, old: Any) -> dict[str, Any]:
        new = _get(self.content, ["hooks", 0]) or self.content
        return {
            key: new[key]
            for key in COMMAND_KEYS
            if program.must_change(old.get(key), new.get(key), self.uses_login_shell)
        }

    def commands(self, text: str) -> list[str]:
        """Return its commands, as the file has them."""
        data = self._load(text)
        return [_program(_get(data, place)) for place in self.locate(data)]


class ToolHook(Hook):
    """A second group under one event. It is there if a hook of ours covers its first tool."""

    def locate(self, data: Any) -> Iterator[Path]:
        tool = self.content["matcher"].partition("|")[0]
        for path in super().locate(data):
            matcher = _get(data, [*path[: len(self.keys) + 1], "matcher"])
            if matcher in (None, "", "*", ".*") or tool in str(matcher):
                yield path


def _is_as_installed(value: Any) -> bool:
    """Tell Onward's own entry from one that the user wrote or adapted, which is theirs."""
    if not isinstance(value, dict):
        return True
    command = _program(value)
    is_server = ntpath.basename(command).lower() in ("onward", "onward.exe")
    return "env" not in value and bool(
        is_server or program.parse(command) or _PLAIN_HOOK.match(command)
    )


def _program(entry: Any) -> str:
    """Return a hook's command line, or a server's program."""
    command = entry.get("command", entry.get("bash"))
    return str(command[0] if isinstance(command, list) and command else command)


def _count_comments(text: str) -> int:
    return len(re.findall(r"#|//|/\*", text))


def _is_groups_hooks(path: Path) -> bool:
    """Tell whether these are the hooks of a group, whose matcher is of no use without them."""
    return path[-1] == "hooks" and isinstance(path[-2], int)


def _get_list(data: Any, path: Path) -> list[Any]:
    value = _get(data, path)
    return value if isinstance(value, list) else []


def _get(data: Any, path: Path) -> Any:
    """Return the value under these keys, or None."""
    for key in path:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int):
            data = data[key] if key < len(data) else None
        else:
            return None
    return data
