"""A host's payload, read without waiting for stdin to close, and put in common terms."""

from __future__ import annotations

import _thread
import json
import os

from onward.hosts import spec, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onward.model import Json

STDIN_SECONDS = 2
MAX_PAYLOAD_BYTES = 64 * 2**20
CLAUDE_CODE = "claude-code"
# Claude Code's names, which other hosts also use when they run its hooks.
CLAUDE_EVENTS = {
    "SessionStart": spec.START,
    "UserPromptSubmit": spec.PROMPT,
    "PreToolUse": spec.BEFORE,
    "preToolUse": spec.BEFORE,
    "PostToolUse": spec.TOOL,
    "PostToolUseFailure": spec.TOOL,
    "PreCompact": spec.COMPACT,
    "Stop": spec.STOP,
}
# How the names of events begin that hosts are known to have, and that Onward has no use for.
UNUSED = (
    "pre",
    "post",
    "before",
    "after",
    "subagent",
    "permission",
    "session",
    "stop",
    "interrupt",
)
EDITING = ("edit", "write", "patch", "replace", "create", "delete")


def read_payload() -> Json:
    """Some hosts never close the pipe, so a thread reads until the JSON is whole."""
    found: list[object] = []
    done = _thread.allocate_lock()
    done.acquire()

    def read() -> None:
        raw = bytearray()
        try:
            while len(raw) < MAX_PAYLOAD_BYTES and (chunk := os.read(0, 2**20)):
                raw += chunk
                if chunk.rstrip().endswith(b"}") and (payload := _parsed(raw)) is not None:
                    found.append(payload)
                    return
        except OSError:
            pass
        finally:
            done.release()

    _thread.start_new_thread(read, ())
    done.acquire(timeout=STDIN_SECONDS)
    if not found or not isinstance(found[0], dict):
        raise ValueError("no JSON object arrived on stdin")
    return found[0]


def _parsed(raw: bytearray) -> object:
    try:
        return json.loads(raw.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


class Event:
    def __init__(self, named: str, name: str, payload: Json) -> None:
        """`named` is the host on the command line, which need not be the one that calls."""

        def text(*keys: str) -> str:
            return next((v for v in map(payload.get, keys) if v and isinstance(v, str)), "")

        self.session = text("conversation_id", "session_id", "sessionId")
        self.named, self.host = named, _caller(named, self.session, payload)
        hooks = table.load(self.host).hooks if self.host in table.HOSTS else None
        if not hooks:
            raise ValueError("this is not a host with hooks")
        self.hooks, self.name = hooks, name or text("hook_event_name")
        self.meaning = hooks.events.get(self.name) or CLAUDE_EVENTS.get(self.name, "")
        if not (self.meaning or self.name.lower().startswith(UNUSED)):
            raise ValueError(f"the event {self.name[:40]!r} is unknown")
        if not self.session:
            raise ValueError("the payload names no conversation")
        roots = list(payload.get("workspace_roots") or ["."])
        noted = [root for root in roots if os.path.isdir(os.path.join(root, ".onward"))]
        self.folder = text("cwd") or (noted or roots)[0]
        self.transcript = text("transcript_path", "transcriptPath")
        self.prompt = text("prompt")
        self.turn = text("prompt_id", "turn_id", "generation_id") or str(
            payload.get("timestamp", "")
        )
        self.after_compaction = text("source") == "compact"
        self.in_subagent = bool(text("agent_id"))
        tool = text("tool_name", "toolName").lower()
        self.edits = (
            any(word in tool for word in EDITING) and "todo" not in tool and "task" not in tool
        )
        given = payload.get("tool_input") or payload.get("toolArgs")
        self.command = _command(given) if not self.edits and "onward" not in tool else ""
        self.written = written(given) if self.edits and self.meaning else ""
        # The turn went on only because a hook asked, or the user has stopped it.
        self.may_ask = not (payload.get("stop_hook_active") or payload.get("loop_count"))
        self.may_ask &= payload.get("status", "completed") == "completed"


def _command(given: object) -> str:
    command = given.get("command") or given.get("cmd") or "" if isinstance(given, dict) else ""
    return " ".join(map(str, command)) if isinstance(command, list) else str(command)


def written(given: object) -> str:
    """The lines that an edit adds, whichever host's tool makes it. Notes do not count."""
    if isinstance(given, list):
        return "\n".join(map(written, given))
    fields = given if isinstance(given, dict) else {"patch": given}
    texts = {key.lower().replace("_", ""): v for key, v in fields.items() if isinstance(v, str)}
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


def _caller(named: str, session: str, payload: Json) -> str:
    # Claude Code may itself have been started from another host's shell.
    if named != CLAUDE_CODE or os.environ.get("CLAUDE_CODE_SESSION_ID") == session:
        return named
    for name, (_, module, _) in table.HOSTS.items():
        hooks = table.load(name).hooks if "." not in module else None
        if hooks and hooks.is_caller and hooks.is_caller(payload):
            return name
    return named
