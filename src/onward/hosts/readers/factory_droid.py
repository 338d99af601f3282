"""Read Factory Droid's transcripts, `~/.factory/sessions/<folder, with dashes>/<id>.jsonl`."""

import json
import re
from collections.abc import Iterator

from onward.base import fs
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Notice, Result
from onward.hosts.readers.transcript_format import Reader, TranscriptFormat, find_by_slug
from onward.model import Json

EDIT_TOOLS = ("Create", "Edit", "MultiEdit")
ENDINGS = {
    "completed": events.FINISHED,
    "spec_handoff": events.FINISHED,
    "cancelled": events.INTERRUPTED,
    "permission_rejected": events.INTERRUPTED,
    "process_exit": events.CUT_OFF,
    "no_approver_available": events.CUT_OFF,
    "model_usage_exhausted": events.USAGE_LIMIT,
    "model_rate_limited": events.USAGE_LIMIT,
}
INTERRUPTIONS = ("Request interrupted by user", "Request cancelled by user")
APPROVAL = "The user has approved your implementation plan."
OWN_COMMAND = '{"type":"bash_result"'  # one that the user ran with `!`
CHECKBOXES = {"x": "completed", "X": "completed", " ": "pending", "": "pending"}
STEP = r"(?m)^\s*(?:\d+[.)]|[-*])?\s*(?:\[(completed|in_progress|pending|[xX ]?)\])?\s*(\S.*)"


def _session(start: Json, *, is_headless: bool = False) -> events.ConversationInfo:
    """Read the first record. After a rewind, a fork or /compact, `parent` names the old file."""
    caller = start.get("callingSessionId") or ""
    origin = "" if caller else start.get("parent") or ""
    return events.ConversationInfo(
        start["id"], parent=caller, fork_of=origin, is_headless=is_headless
    )


def read_settings(path: str) -> Iterator[Event]:
    """Tell if `droid exec` began the conversation, which only the file beside it shows."""
    tags = fs.read_json(f"{path.removesuffix('.jsonl')}.settings.json").get("tags")
    if isinstance(tags, list) and {"name": "exec"} in tags:
        try:
            with open(path, "rb") as file:
                yield _session(json.loads(file.readline(2**20)), is_headless=True)
        except message_text.ODD_RECORD:
            return


class DroidReader(Reader):
    def __init__(self) -> None:
        self.commands: list[str] = []  # the ids of open calls: a result does not name its tool
        self.questions: list[str] = []

    def events(self, record: Json) -> Iterator[Event]:
        kind = record["type"]
        if kind == "session_start":
            yield _session(record)
            yield events.Place(record.get("cwd"))
        elif kind == "message":
            yield from self._message(record["message"])
        elif kind == "agent_turn_outcome":
            yield End(ENDINGS.get(record["reason"], events.API_ERROR))
        elif kind == "compaction_state":
            # The other kind is the whole history written out for another vendor's model.
            if record.get("summaryKind", "llm_summary") == "llm_summary":
                yield events.Compaction(record["summaryText"])
        elif kind != "todo_state":  # which repeats the call of TodoWrite
            yield events.Unknown(kind)

    def _message(self, message: Json) -> Iterator[Event]:
        content, visibility = message["content"], message.get("visibility", "both")
        blocks = message_text.blocks_of(content)
        text = message_text.text_of([block for block in blocks if block["type"] == "text"])
        if message["role"] == "assistant" and visibility != "user_only":
            calls = [block for block in blocks if block["type"] == "tool_use"]
            yield events.AgentMessage(text, not calls)
            for call in calls:
                yield from message_text.read_or_count(self._call, call)
            return
        for block in blocks:
            if block["type"] == "tool_result":
                yield from self._result(block)
        if text in INTERRUPTIONS:
            yield End(events.INTERRUPTED)
        elif text and visibility != "user_only" and "hookEventName" not in message:
            if APPROVAL in text and text.startswith("<system-reminder>"):
                yield events.Proposal("", is_approved=True)
            if message.get("userMessageSource") == "automation":
                yield Notice(is_aside=True)
            elif visibility == "llm_only" or message["role"] != "user":
                yield Notice()
            else:
                yield message_text.from_user_role(text, (OWN_COMMAND,))

    def _call(self, call: Json) -> Iterator[Event]:
        id, tool, given = call["id"], call["name"], call["input"]
        if tool == "Execute":
            self.commands = [*self.commands[-99:], id]
            yield Call(id, command=given["command"])
        elif tool in EDIT_TOOLS:
            yield Call(id, paths=[given["file_path"]])
        elif tool == "ApplyPatch":
            yield Call(id, paths=message_text.patched_files(given["input"]))
        elif tool == "Task":
            yield Call(id, errand=given["description"], task=given.get("prompt"))
        elif tool == "TodoWrite":
            yield _plan(given["todos"])
        elif tool == "ExitSpecMode":
            yield events.Proposal(given["plan"])
        else:
            if tool == "AskUser":
                self.questions = [*self.questions[-9:], id]
            yield Call(tool=tool, given=given)

    def _result(self, block: Json) -> Iterator[Event]:
        id, output = block["tool_use_id"], message_text.text_of(block.get("content"))
        code = None
        if id in self.commands:
            self.commands.remove(id)
            if status := re.search(r"\[Process exited with code (-?\d{1,9})\]", output[-4000:]):
                code, output = int(status[1]), output.rpartition(status[0])[0]
        elif id in self.questions:
            self.questions.remove(id)
            for question, answer in re.findall(r"\[question\] (.*)\n\[answer\] (.*)", output):
                yield events.Prompt(answer, question=question)
        # A command that failed is an error too, but it did run.
        yield Result(id, code, output, is_refused=bool(block.get("is_error")) and code is None)


def _plan(todos: str | list[Json]) -> events.TodoList:
    if isinstance(todos, list):
        return events.todo_list((todo["content"], todo["status"]) for todo in todos)
    steps = re.findall(STEP, todos)
    return events.todo_list((text, CHECKBOXES.get(mark, mark)) for mark, text in steps)


FORMAT = TranscriptFormat(
    usual_places=("~/.factory/sessions",),
    find=find_by_slug,
    recognises=lambda record: record.get("type") == "session_start" and "owner" in record,
    reader=DroidReader,
    beside=read_settings,
)
