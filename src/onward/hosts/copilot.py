"""GitHub Copilot CLI. Its transcripts are `~/.copilot/session-state/<id>/events.jsonl`."""

from __future__ import annotations

import os
import re

from onward.base import fs
from onward.hosts import events, messages, spec
from onward.hosts.events import Call, End, Notice, Result
from onward.hosts.spec import ConfigPath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from onward.hosts.events import Event
    from onward.model import Json

HOME = "{COPILOT_HOME:~/.copilot}"
# The families of records that Copilot's own schema lists. Within them, the rest is bookkeeping.
FAMILIES = frozenset(
    """assistant external_tool hook human_response mcp model permission session skill subagent
    system tool tool_search""".split()
)
NOBODY_THERE = "The user is not available"
IN_VS_CODE = {
    spec.START: "SessionStart",
    spec.PROMPT: "UserPromptSubmit",
    spec.BEFORE: "PreToolUse",
    spec.DECLINE: "PreToolUse",
    spec.TOOL: "PostToolUse",
    spec.STOP: "Stop",
}


def find(sessions: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[spec.Source]:
    for id in fs.names_in(sessions):
        yield spec.Source(os.path.join(sessions, id, "events.jsonl"), id)


def read_plan(path: str) -> Iterator[Event]:
    """The model keeps its list by writing SQL to a database beside the transcript."""
    database = os.path.join(os.path.dirname(path), "session.db")
    if os.path.isfile(database):
        from onward.base import dates
        from onward.hosts.database import query

        try:
            rows = query(database, "SELECT title, status FROM todos ORDER BY rowid")
        except OSError:
            return
        steps = ((title, "completed" if state == "done" else state) for title, state in rows)
        yield from events.at(dates.stamp(os.path.getmtime(database)), [events.todo_list(steps)])


class Reader(spec.Reader):
    """A rewind cuts the file short, so there is none to read."""

    def __init__(self) -> None:
        self.questions: dict[str, str] = {}
        self.errands: list[str] = []  # in the background, where a call's result is only its start

    def events(self, record: Json) -> Iterator[Event]:
        kind, data, is_main = record["type"], record["data"], not record.get("agentId")
        if kind in ("subagent.completed", "subagent.failed"):
            self.errands = [id for id in self.errands if id != data["toolCallId"]]
            yield Result(data["toolCallId"])
        elif kind.startswith("tool.execution_"):
            for event in self._begin(data) if kind.endswith("start") else self._complete(data):
                event.is_background = not is_main
                yield event
        elif is_main:
            yield from _main(kind, data)

    def _begin(self, data: Json) -> Iterator[Event]:
        id, tool, given = data["toolCallId"], data["toolName"], data.get("arguments")
        if tool in ("bash", "powershell"):
            yield Call(id, command=data["arguments"]["command"])
        elif tool in ("edit", "create"):
            yield Call(id, paths=[data["arguments"]["path"]])
        elif tool == "apply_patch":
            patch = given if isinstance(given, str) else data["arguments"]["input"]
            yield Call(id, paths=messages.patched_files(patch))
        elif tool == "task":
            self.errands += [id] * (data["arguments"].get("mode") == "background")
            yield Call(id, errand=data["arguments"]["description"])
        elif tool == "ask_user":
            self.questions[id] = data["arguments"].get("question") or data["arguments"]["message"]
        else:
            yield Call(tool=tool, given=given)

    def _complete(self, data: Json) -> Iterator[Event]:
        id, output = data["toolCallId"], (data.get("result") or {}).get("content", "")
        if question := self.questions.pop(id, ""):
            lead, _, answer = output.partition(": ")
            if lead in ("User selected", "User responded") and not answer.startswith(NOBODY_THERE):
                yield events.Prompt(answer, question=question)
        elif id not in self.errands or not data.get("success"):
            told = re.findall(r"(?m)^<.{0,60}? with exit code (-?\d{1,9})>", output[-4000:])
            code = data.get("shellExecution", {}).get("exitCode", int(told[-1]) if told else None)
            output = output.rpartition("\n<")[0] if told else output
            yield Result(id, code, output, is_refused=not data.get("success"))
            if "fileEdits" in data:
                yield events.Edited(edit["path"] for edit in data["fileEdits"])


def _main(kind: str, data: Json) -> Iterator[Event]:
    if kind in ("session.start", "session.resume"):
        context = data.get("context", {})
        yield events.ConversationInfo(data.get("sessionId", ""))
        yield events.Place(context.get("cwd"), context.get("branch"))
    elif kind == "user.message":
        source = data.get("source", "user")
        if source == "user" and not data.get("isAutopilotContinuation"):
            yield messages.from_user_role(
                data["content"], is_mid_turn=data.get("delivery") == "steering"
            )
        else:
            yield Notice(is_aside=source.startswith("schedule"))
    elif kind == "assistant.message":
        yield events.AgentMessage(data.get("content") or "", not data.get("toolRequests"))
        yield Call() if data.get("toolRequests") else End(events.FINISHED)
    elif kind == "session.task_complete":
        yield events.AgentMessage(data.get("summary") or "", True)
    elif kind == "system.notification":
        yield Notice()
    elif kind == "session.compaction_complete":
        yield events.Compaction(data.get("summaryContent"))
    elif kind == "abort":
        yield End(events.INTERRUPTED)
    elif kind == "session.error":
        yield messages.end_by_error(f"{data.get('errorType')} {data.get('message')}")
    elif kind == "session.shutdown":
        yield events.Close()
    elif kind.partition(".")[0] not in FAMILIES:
        yield events.Unknown(kind)


def _reply(event: str, meaning: str, text: str) -> Json:
    """The CLI reads the top level. VS Code runs the same file, and reads what is nested."""
    said = {"additionalContext": text}
    if meaning == spec.STOP:
        said = {"decision": "block", "reason": text}
    elif meaning == spec.DECLINE:
        said = {"permissionDecision": "deny", "permissionDecisionReason": text}
    return said | {"hookSpecificOutput": {"hookEventName": IN_VS_CODE.get(meaning), **said}}


def _obstacle(hooks_file: str) -> str:
    own = (spec.expand(f"{HOME}/{name}.json") for name in ("settings", "config"))
    near = os.path.join(os.path.dirname(os.path.dirname(hooks_file)), "copilot")
    files = [hooks_file, *(os.path.join(near, f"settings{x}.json") for x in (".local", "")), *own]
    return spec.turned_off(files, "disableAllHooks", True)


def _entry(event: str, meaning: str) -> Json:
    return {
        "type": "command",
        "bash": spec.hook_command("copilot", event),
        "powershell": f"try {{ onward hook copilot {event} }} catch {{}}; exit 0",
        "timeoutSec": 10,
    }


HOST = spec.Host(
    tried="the CLI, 1.0.102",
    marks=[".github/copilot-instructions.md", HOME],
    programs=["copilot"],
    server=spec.McpConfig(
        file=ConfigPath(".github/mcp.json", f"{HOME}/mcp-config.json"),
        entry={"type": "stdio", **spec.STDIO_SERVER, "tools": ["*"]},
    ),
    hooks=spec.Hooks(
        file=ConfigPath(".github/hooks/onward.json", f"{HOME}/hooks/onward.json"),
        events={
            "sessionStart": spec.START,
            "userPromptSubmitted": spec.PROMPT,
            "preToolUse": spec.BEFORE,
            "postToolUse": spec.TOOL,
            "preCompact": spec.COMPACT,
            "agentStop": spec.STOP,
            "sessionEnd": spec.CLOSE,
        },
        reply=_reply,
        entry=_entry,
        renames={
            "sessionId": "session_id",
            "transcriptPath": "transcript_path",
            "toolName": "tool_name",
            "toolArgs": "tool_input",
        },
        required={"version": 1},
        is_caller=lambda payload: "COPILOT_CLI" in os.environ,
    ),
    transcripts=spec.TranscriptFormat(
        usual_place="~/.copilot/session-state",
        places=lambda: spec.homes(f"{HOME}/session-state"),
        find=find,
        recognises=lambda record: record.get("type") in ("session.start", "user.message"),
        reader=Reader,
        beside=read_plan,
    ),
    launch=["-i"],
    afterwards="trust this folder when Copilot asks",
    obstacle=_obstacle,
)
