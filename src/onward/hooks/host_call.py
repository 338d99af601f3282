"""A host's payload, read without waiting for stdin to close, and put in common terms."""

from __future__ import annotations

import _thread
import json
import os
import time
from contextlib import suppress

from onward.base import fs
from onward.hosts import spec, table
from onward.hosts.hook_payloads import Payload
from onward.repo import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onward.conversations.project import Project
    from onward.model import Json

STDIN_SECONDS = 2
MAX_PAYLOAD_BYTES = 64 * 2**20
CLAUDE_CODE = "claude-code"
BORROWERS = ("codex", "copilot", "cursor")  # of its hooks; named here, to load no other host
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
    "StopFailure": spec.ABORT,
    "Interrupt": spec.ABORT,
    "SessionEnd": spec.CLOSE,
}
# How the names of events begin that hosts are known to have, and that Onward has no use for.
UNUSED = ("pre", "post", "before", "after", "subagent", "permission", "session", "stop")


def read_payload() -> Json:
    """Read until the JSON is whole, in a thread, since some hosts never close the pipe."""
    found: list[Json] = []
    done = _thread.allocate_lock()
    done.acquire()

    def read() -> None:
        raw = bytearray()
        with suppress(OSError):
            while len(raw) < MAX_PAYLOAD_BYTES and (chunk := os.read(0, 2**20)):
                raw += chunk
                if chunk.rstrip().endswith(b"}"):
                    with suppress(ValueError, RecursionError):  # more may follow
                        found.append(json.loads(raw.decode(fs.encoding(bytes(raw[:4])), "replace")))
                        break
        done.release()

    _thread.start_new_thread(read, ())
    done.acquire(timeout=STDIN_SECONDS)
    if not found:
        raise ValueError("no JSON object arrived on stdin")
    return found[0]


class HostCall:
    """One call of a hook: by which host, at which of its events, and what the payload says."""

    def __init__(self, named: str, name: str, fields: Json) -> None:
        """Read a payload. `named` is the host on the command line, which may not be the caller."""
        self.began = time.monotonic()
        self.named, self.host = named, _caller(named, fields)
        hooks = table.load(self.host).hooks if self.host in table.HOSTS else None
        if not hooks:
            raise ValueError("this is not a host with hooks")
        self.hooks, self.name = hooks, name or str(fields.get("hook_event_name", ""))
        self.meaning = hooks.events.get(self.name) or CLAUDE_EVENTS.get(self.name, "")
        if not (self.meaning or self.name.lower().startswith(UNUSED)):
            raise ValueError(f"the event {self.name[:40]!r} is unknown")
        renamed = {new: fields[old] for old, new in hooks.renames.items() if fields.get(old)}
        self.payload = Payload(self.meaning, fields | renamed)
        if not self.payload.session:
            raise ValueError("the payload names no conversation")
        self.conversation = f"{self.host}:{self.payload.session}"
        self.root = ""  # of the project, once the gate has found it
        self.has_read_all = False  # of the transcripts, as far as there was time

    def is_headless(self, project: Project) -> bool:
        """Return whether a program is known to have started the conversation."""
        if self.hooks.is_headless and self.hooks.is_headless():
            return True
        record = project.record
        return not record.database.is_unmade and record.about(self.conversation).is_headless

    def log(self, problem: str) -> None:
        log(self.root, problem)


def log(root: str, problem: str) -> None:
    """Leave a line for `doctor`. With nowhere to write, silence is all that is left."""
    with suppress(Exception):
        from onward.base.redact import scrub
        from onward.base.text import clip
        from onward.store import hook_log

        hook_log.log(root or locate.find_root(os.getcwd()), clip(scrub(problem), 400))


def _caller(named: str, payload: Json) -> str:
    session = payload.get("session_id", "")
    # Claude Code may itself have been started from another host's shell.
    if named != CLAUDE_CODE or os.environ.get("CLAUDE_CODE_SESSION_ID") == session:
        return named
    for name in BORROWERS:
        hooks = table.load(name).hooks
        if hooks and hooks.is_caller and hooks.is_caller(payload):
            return name
    return named
