"""GitHub Copilot CLI. Its transcripts are `~/.copilot/session-state/<id>/events.jsonl`."""

from __future__ import annotations

import os
import re

from onward import fs
from onward.hosts import messages, spec
from onward.hosts.spec import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from onward.hosts.recorder import Recorder
    from onward.model import Json

HOME = "{COPILOT_HOME:~/.copilot}"


def find(root: str, ids: Collection[str]) -> Iterator[spec.Source]:
    sessions = spec.expand(f"{HOME}/session-state")
    for id in fs.names_in(sessions):
        yield spec.Source(os.path.join(sessions, id, "events.jsonl"), id)


def read_plan(path: str, log: Recorder) -> None:
    """The model keeps its list by writing SQL to a database beside the transcript."""
    database = os.path.join(os.path.dirname(path), "session.db")
    if os.path.isfile(database):
        from onward.hosts.database import query

        try:
            rows = query(database, "SELECT title, status FROM todos ORDER BY rowid")
        except OSError:
            return
        log.clock(os.path.getmtime(database) * 1000)
        log.set_plan((title, "completed" if state == "done" else state) for title, state in rows)


def feed(record: Json, log: Recorder) -> None:
    kind, data, main = record["type"], record["data"], not record.get("agentId")
    if kind == "tool.execution_start":
        _begin(data, log)
    elif kind == "tool.execution_complete":
        _complete(data, log)
    elif not main:
        return
    elif kind == "session.start":
        log.id, context = str(data["sessionId"]), data.get("context", {})
        log.at(context.get("cwd"))
        log.branch = str(context.get("branch") or "")
    elif kind == "user.message" and data.get("source", "user") == "user":
        log.prompt(messages.without_host_elements(data["content"]))
    elif kind == "assistant.message":
        log.say(data.get("content") or "")
        log.end(spec.CUT_OFF if data.get("toolRequests") else spec.FINISHED)
    elif kind == "abort":
        log.end(spec.INTERRUPTED)
    elif kind == "session.error":
        log.end(messages.ending_after_error(f"{data.get('errorType')} {data.get('message')}"))


def _begin(data: Json, log: Recorder) -> None:
    id, tool, arguments = data["toolCallId"], data["toolName"], data["arguments"]
    if tool in ("bash", "powershell"):
        log.begin(id, arguments["command"])
    elif tool in ("edit", "create"):
        log.calls[id] = {"paths": [arguments["path"]]}
    elif tool == "apply_patch":
        patch = arguments if isinstance(arguments, str) else arguments["input"]
        log.calls[id] = {"paths": messages.patched_files(patch)}


def _complete(data: Json, log: Recorder) -> None:
    call = log.calls.pop(data["toolCallId"], {})
    if "command" in call:
        output = (data.get("result") or {}).get("content", "")
        told = re.findall(r"(?m)^<.{0,60}? with exit code (-?\d{1,9})>", output[-4000:])
        code = data.get("shellExecution", {}).get("exitCode", int(told[-1]) if told else None)
        log.ran(call["command"], code, output.rpartition("\n<")[0] if told else output)
    elif data.get("success"):
        for path in [edit["path"] for edit in data.get("fileEdits", ())] or call.get("paths", ()):
            log.edit(path)


def _reply(event: str, meaning: str, text: str) -> Json:
    if meaning == spec.STOP:
        return {"decision": "block", "reason": text}
    if meaning == spec.DECLINE:  # only where it runs Claude Code's hooks
        return {"permissionDecision": "deny", "permissionDecisionReason": text}
    return {"additionalContext": text}


def _entry(event: str, meaning: str) -> Json:
    return {
        "type": "command",
        "bash": spec.hook_command("copilot", event),
        "powershell": f"try {{ onward hook copilot {event} }} catch {{}}; exit 0",
        "timeoutSec": 10,
    }


HOST = spec.Host(
    marks=[".github/copilot-instructions.md", HOME],
    programs=["copilot"],
    skills=Place(spec.SHARED_SKILLS, f"~/{spec.SHARED_SKILLS}"),
    server=spec.Server(
        Place(".github/mcp.json", f"{HOME}/mcp-config.json"),
        entry={"type": "stdio", **spec.STDIO_SERVER, "tools": ["*"]},
    ),
    hooks=spec.Hooks(
        file=Place(".github/hooks/onward.json", f"{HOME}/hooks/onward.json"),
        events={
            "sessionStart": spec.START,
            "userPromptSubmitted": spec.PROMPT,
            "postToolUse": spec.TOOL,
            "preCompact": spec.COMPACT,
            "agentStop": spec.STOP,
        },
        reply=_reply,
        entry=_entry,
        required={"version": 1},
        is_caller=lambda payload: "COPILOT_CLI" in os.environ,
    ),
    transcripts=spec.Transcripts(
        find=find,
        recognises=lambda record: record.get("type") in ("session.start", "user.message"),
        feed=feed,
        beside=read_plan,
    ),
    launch=["-i"],
    afterwards="trust this folder when Copilot asks",
)
