"""Turn a hook's payload into an event. It has Claude Code's keys, or was renamed to them."""

from __future__ import annotations

import os

from onward.base import places
from onward.hosts import events, spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onward.model import Json

EDITING = ("edit", "write", "patch", "replace", "create", "delete")
FOLDER_KEYS = ("workdir", "cwd", "dirpath", "directory", "workingdirectory")  # of a shell's call


class Tool(events.Call):
    """A call as a hook sees it, with the lines that an edit adds."""

    def __init__(self, name: str, given: object) -> None:
        name, command, texts = name.lower(), _command(given), _texts(given)
        is_planner = "todo" in name or "task" in name
        is_editor = not is_planner and any(word in name for word in EDITING)
        self.edits = is_editor and command != "view"  # OpenHands' editor also shows files
        if is_editor or "onward" in name:
            command = ""
        folder = next((texts[key] for key in FOLDER_KEYS if key in texts), "") if command else ""
        paths = _paths(texts) if self.edits else []
        super().__init__(command=command, folder=folder, paths=paths, given=given)
        self.written = written(given) if self.edits else ""
        self.removes_tree = name == "exitworktree"


class Payload:
    """What a host tells a hook."""

    def __init__(self, meaning: str, fields: Json) -> None:
        self.session = _string(fields, "session_id")
        self.transcript = places.from_host(_string(fields, "transcript_path"))
        self.folder = places.from_host(_string(fields, "cwd")) or _workspace_root(fields)
        self.turn = _string(fields, "prompt_id") or str(fields.get("timestamp", ""))
        self.in_subagent = bool(_string(fields, "agent_id"))
        self.was_prolonged = bool(fields.get("stop_hook_active"))  # only because a hook asked
        self.event = _event(meaning, fields)


def _string(fields: Json, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def _workspace_root(fields: Json) -> str:
    """Choose among the folders that an editor has open: the first with notes, or else the first."""
    roots = list(map(places.from_host, fields.get("workspace_roots") or ["."]))
    return next((root for root in roots if os.path.isdir(os.path.join(root, ".onward"))), roots[0])


def _event(meaning: str, fields: Json) -> events.Event:
    if meaning == spec.START:
        return events.Start(_string(fields, "source"))
    if meaning == spec.PROMPT:
        from onward.hosts.message_text import from_user_role  # which a tool's hook is spared

        return from_user_role(_string(fields, "prompt"))
    if meaning in (spec.BEFORE, spec.TOOL):
        return Tool(_string(fields, "tool_name"), fields.get("tool_input"))
    if meaning == spec.COMPACT:
        return events.Compaction()
    if meaning == spec.STOP:
        is_completed = fields.get("status", "completed") == "completed"
        return events.End(events.FINISHED if is_completed else events.INTERRUPTED)
    if meaning == spec.CLOSE:
        return events.Close()
    return events.Event()


def _command(given: object) -> str:
    if not isinstance(given, dict):
        return ""
    command = given.get("command") or given.get("cmd") or ""
    return " ".join(map(str, command)) if isinstance(command, list) else str(command)


def _texts(given: object) -> dict[str, str]:
    """Return the arguments that are strings, with keys in lower case and without underscores."""
    arguments = given if isinstance(given, dict) else {"patch": given}
    return {
        key.lower().replace("_", ""): value
        for key, value in arguments.items()
        if isinstance(value, str)
    }


def _is_patch(text: str) -> bool:
    return "*** Begin Patch" in text[:200]


def _paths(texts: dict[str, str]) -> list[str]:
    paths = [text for key, text in texts.items() if key.endswith("path")]
    for patch in filter(_is_patch, texts.values()):
        from onward.hosts.message_text import patched_files

        paths += patched_files(patch)
    return paths


def replaced(given: object) -> list[str]:
    """Return the passages that an edit takes out or builds on: none, if it writes a whole file."""
    passages = []
    if isinstance(given, dict) and isinstance(given.get("edits"), list):
        for edit in given["edits"]:
            passages += replaced(edit)
    for key, text in _texts(given).items():
        if _is_patch(text):
            passages += map(_replaced_by_hunk, text.split("\n@@")[1:])
        elif key.startswith("old"):
            passages.append(text)
    return [passage for passage in passages if passage]


def _replaced_by_hunk(hunk: str) -> str:
    lines = hunk.split("\n")[1:]
    removed = [line[1:] for line in lines if line.startswith("-")]
    context = [line[1:] for line in lines if line.startswith(" ")]
    return "\n".join(removed or context)


def written(given: object) -> str:
    """Return the lines that an edit adds, whichever host's tool makes it. Notes do not count."""
    if isinstance(given, list):
        return "\n".join(map(written, given))
    texts = _texts(given)
    path = "".join(text for key, text in texts.items() if key.endswith("path"))
    if ".onward/" in path.replace("\\", "/"):
        return ""
    old_lines = {line for key in texts if key.startswith("old") for line in texts[key].split("\n")}
    lines = []
    if isinstance(given, dict) and "edits" in given:
        lines.append(written(given["edits"]))
    for key, text in texts.items():
        if _is_patch(text):
            lines += [line[1:] for line in text.split("\n") if line.startswith("+")]
        elif key.startswith(("new", "content", "filetext")):
            lines += [line for line in text.split("\n") if line not in old_lines]
    return "\n".join(lines)
