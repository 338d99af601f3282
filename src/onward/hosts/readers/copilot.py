"""Read the transcripts of GitHub Copilot CLI, `~/.copilot/session-state/<id>/events.jsonl`.

VS Code gives its hooks a copy of a chat in the same form. `vscode.py` reads the chats themselves.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from onward.base import dates, fs
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Notice, Result
from onward.hosts.message_text import NOBODY_THERE
from onward.hosts.read_sqlite import query
from onward.hosts.readers import vscode
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat
from onward.model import Json

# The families of records that Copilot's own schema lists. Within them, the rest is bookkeeping.
FAMILIES = frozenset(
    """assistant external_tool hook human_response mcp model permission session skill subagent
    system tool tool_search""".split()
)
EDITORS = frozenset(
    """edit create create_file edit_notebook_file insert_edit_into_file replace_string_in_file
    multi_replace_string_in_file""".split()
)


def find(place: str, roots: Sequence[str], ids: Collection[str]) -> Iterable[Source]:
    if os.path.basename(place) == "workspaceStorage":
        return vscode.find(place, roots, ids)
    return (Source(os.path.join(place, id, "events.jsonl"), id) for id in fs.names_in(place))


def read_whole(source: Source) -> Iterator[Event] | None:
    is_log = re.match(rb'\s*\{\s*"kind"', fs.read_bytes(source.path, 20))
    return vscode.read(source) if is_log or source.path.endswith(".json") else None


def recognises(record: Json) -> bool:
    return record.get("type") in ("session.start", "user.message") or vscode.recognises(record)


def read_plan(path: str) -> Iterator[Event]:
    """Read the to-do list, which the model keeps by SQL in a database beside the transcript."""
    database = os.path.join(os.path.dirname(path), "session.db")
    if not os.path.isfile(database):
        return
    try:
        rows = query(database, "SELECT title, status FROM todos ORDER BY rowid")
    except OSError:
        return
    steps = ((title, "completed" if state == "done" else state) for title, state in rows)
    yield from events.at(dates.stamp(os.path.getmtime(database)), [events.todo_list(steps)])


class CopilotReader(Reader):
    """A rewind cuts the file short, so there is none to read."""

    def __init__(self) -> None:
        self.questions: dict[str, str] = {}
        self.errands: list[str] = []  # in the background, where a call's result is only its start

    def events(self, record: Json) -> Iterator[Event]:
        kind, data, subagent = record["type"], record["data"], str(record.get("agentId") or "")
        is_main = not subagent
        if kind in ("subagent.completed", "subagent.failed"):
            self.errands = [id for id in self.errands if id != data["toolCallId"]]
            yield Result(data["toolCallId"], int(kind == "subagent.failed"))
        elif kind.startswith("tool.execution_"):
            happened = self._begin(data) if kind.endswith("start") else self._complete(data)
            for event in happened:
                event.is_background, event.subagent = not is_main, subagent
                yield event
        elif is_main:
            yield from _main_agent(kind, data)
        elif kind in ("user.message", "assistant.message"):
            text = (data.get("content") or "").strip()
            is_injected = str(data.get("source")).startswith(("skill", "system"))
            if text and not is_injected:
                yield events.SubagentMessage(text, subagent, is_task=kind == "user.message")

    def _begin(self, data: Json) -> Iterator[Event]:
        id, tool, given = data["toolCallId"], data["toolName"], data.get("arguments")
        if tool in ("bash", "powershell", "run_in_terminal"):
            yield Call(id, command=data["arguments"]["command"])
        elif tool in EDITORS:
            edits = data["arguments"].get("replacements") or [data["arguments"]]
            yield Call(id, paths=[edit.get("filePath") or edit["path"] for edit in edits])
        elif tool == "apply_patch":
            patch = given if isinstance(given, str) else data["arguments"]["input"]
            yield Call(id, paths=message_text.patched_files(patch))
        elif tool == "task":
            if data["arguments"].get("mode") == "background":
                self.errands.append(id)
            yield Call(
                id, errand=data["arguments"]["description"], task=data["arguments"].get("prompt")
            )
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
            code, output = _split_exit_code(output)
            code = data.get("shellExecution", {}).get("exitCode", code)
            yield Result(id, code, output, is_refused=not data.get("success"))
            if "fileEdits" in data:
                yield events.Edited(edit["path"] for edit in data["fileEdits"])


def _split_exit_code(output: str) -> tuple[int | None, str]:
    """Take off the line in which the host gives a command's exit code."""
    codes = re.findall(r"(?m)^<.{0,60}? with exit code (-?\d{1,9})>", output[-4000:])
    if not codes:
        return None, output
    return int(codes[-1]), output.rpartition("\n<")[0]


def _main_agent(kind: str, data: Json) -> Iterator[Event]:
    if kind in ("session.start", "session.resume"):
        context = data.get("context", {})
        yield events.ConversationInfo(data.get("sessionId", ""))
        yield events.Place(context.get("cwd"), context.get("branch"))
    elif kind == "user.message":
        source = data.get("source", "user")
        if source == "user" and not data.get("isAutopilotContinuation"):
            is_mid_turn = data.get("delivery") == "steering"
            yield message_text.from_user_role(data["content"], is_mid_turn=is_mid_turn)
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
        yield message_text.end_by_error(f"{data.get('errorType')} {data.get('message')}")
    elif kind == "session.shutdown":
        yield events.Close()
    elif kind.partition(".")[0] not in FAMILIES:
        yield events.Unknown(kind)


FORMAT = TranscriptFormat(
    usual_places=("~/.copilot/session-state", "<User>/workspaceStorage"),
    find=find,
    recognises=recognises,
    read_whole=read_whole,
    reader=CopilotReader,
    beside=read_plan,
)
