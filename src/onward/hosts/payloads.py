"""A hook's payload as an event. Most hosts follow Claude Code's form; the others rename to it."""

from __future__ import annotations

import os

from onward.hosts import events, messages, spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onward.model import Json

EDITING = ("edit", "write", "patch", "replace", "create", "delete")
FOLDER_KEYS = ("workdir", "cwd", "dirpath", "directory", "workingdirectory")  # of a shell's call


class Tool(events.Call):
    """A call as a hook sees it, with the lines that an edit adds."""

    def __init__(self, name: str, given: object) -> None:
        name = name.lower()
        self.edits = any(w in name for w in EDITING) and "todo" not in name and "task" not in name
        command = "" if self.edits or "onward" in name else _command(given)
        self.edits &= _command(given) != "view"  # an editor that also shows files
        super().__init__(command=command, paths=_paths(given) if self.edits else (), given=given)
        self.written = written(given) if self.edits else ""
        self.removes_tree = name == "exitworktree"
        texts = _texts(given) if command else {}
        self.folder = next((texts[key] for key in FOLDER_KEYS if key in texts), "")


class Payload:
    def __init__(self, meaning: str, fields: Json) -> None:
        def text(key: str) -> str:
            return value if isinstance(value := fields.get(key), str) else ""

        self.session, self.transcript = text("session_id"), text("transcript_path")
        roots = list(fields.get("workspace_roots") or ["."])
        noted = [root for root in roots if os.path.isdir(os.path.join(root, ".onward"))]
        self.folder: str = text("cwd") or (noted or roots)[0]
        self.turn = text("prompt_id") or str(fields.get("timestamp", ""))
        self.in_subagent = bool(text("agent_id"))
        self.was_prolonged = bool(fields.get("stop_hook_active"))  # only because a hook asked
        self.event = events.Event()
        if meaning == spec.START:
            self.event = events.Start(text("source"))
        elif meaning == spec.PROMPT:
            self.event = messages.from_user_role(text("prompt"))
        elif meaning in (spec.BEFORE, spec.TOOL):
            self.event = Tool(text("tool_name"), fields.get("tool_input"))
        elif meaning == spec.COMPACT:
            self.event = events.Compaction()
        elif meaning == spec.STOP:
            is_whole = fields.get("status", "completed") == "completed"
            self.event = events.End(events.FINISHED if is_whole else events.INTERRUPTED)
        elif meaning == spec.CLOSE:
            self.event = events.Close()


def _command(given: object) -> str:
    command = given.get("command") or given.get("cmd") or "" if isinstance(given, dict) else ""
    return " ".join(map(str, command)) if isinstance(command, list) else str(command)


def _texts(given: object) -> dict[str, str]:
    fields = given if isinstance(given, dict) else {"patch": given}
    return {key.lower().replace("_", ""): v for key, v in fields.items() if isinstance(v, str)}


def _paths(given: object) -> list[str]:
    texts = _texts(given)
    patches = (text for text in texts.values() if "*** Begin Patch" in text[:200])
    named = [text for key, text in texts.items() if key.endswith("path")]
    return named + [path for patch in patches for path in messages.patched_files(patch)]


def replaced(given: object) -> list[str]:
    """The passages that an edit takes out or builds on. None, if it writes a whole file."""
    edits = given.get("edits") if isinstance(given, dict) else None
    found = [text for edit in edits for text in replaced(edit)] if isinstance(edits, list) else []
    for key, text in _texts(given).items():
        if "*** Begin Patch" in text[:200]:
            for hunk in text.split("\n@@")[1:]:
                lines = hunk.split("\n")[1:]
                kept = [line[1:] for line in lines if line[:1] == "-"]
                found.append("\n".join(kept or [line[1:] for line in lines if line[:1] == " "]))
        elif key.startswith("old"):
            found.append(text)
    return list(filter(None, found))


def written(given: object) -> str:
    """The lines that an edit adds, whichever host's tool makes it. Notes do not count."""
    if isinstance(given, list):
        return "\n".join(map(written, given))
    fields, texts = given if isinstance(given, dict) else {}, _texts(given)
    path = "".join(text for key, text in texts.items() if key.endswith("path")).replace("\\", "/")
    old = {
        line for key, text in texts.items() if key.startswith("old") for line in text.split("\n")
    }
    lines = [written(fields["edits"])] if "edits" in fields else []
    for key, text in texts.items():
        if "*** Begin Patch" in text[:200]:
            lines += [line[1:] for line in text.split("\n") if line.startswith("+")]
        elif key.startswith(("new", "content", "filetext")):
            lines += [line for line in text.split("\n") if line not in old]
    return "" if ".onward/" in path else "\n".join(lines)
