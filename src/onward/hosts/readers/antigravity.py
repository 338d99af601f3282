"""Read the conversations of Antigravity CLI, in `~/.gemini/antigravity-cli/brain/<id>/`.

Steps may be written out of their order, or again, so a transcript is read whole.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from onward.base import fs
from onward.hosts import events, message_text, read_jsonl
from onward.hosts.events import Call, Event, Notice, Result
from onward.hosts.readers.transcript_format import Source, TranscriptFormat, may_lie_under
from onward.model import Json

TRANSCRIPTS = ("transcript_full.jsonl", "transcript.jsonl")  # the second is shortened
EDITORS = ("write_to_file", "replace_file_content", "multi_replace_file_content")
TYPED = r"(?s)<USER_REQUEST>(.*)</USER_REQUEST>"
EXIT_CODE = r"(?i)command (?:exited with code|failed with exit code:) (-?\d{1,9})"
OUTPUT = r"(?m)^\s*(?:Output|Stdout):\n"
TASK_ID = r"(?:task id: |sender=)\S+/(task-\d+)"  # of a command that goes on in the background
BOOKKEEPING = ("CONVERSATION_HISTORY", "EPHEMERAL_MESSAGE", "KNOWLEDGE_ARTIFACTS", "CHECKPOINT")


def find(brain: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """Yield those whose folder is known, which no subagent's is."""
    folders, may_be_ours = _folders(os.path.dirname(brain)), may_lie_under(roots)
    for id in fs.names_in(brain):
        if id in ids or (id in folders and may_be_ours(folders[id])):
            logs = os.path.join(brain, id, ".system_generated", "logs")
            paths = (os.path.join(logs, name) for name in TRANSCRIPTS)
            if path := next(filter(os.path.isfile, paths), ""):
                yield Source(path, id, folders.get(id, ""))


def _folders(home: str) -> dict[str, str]:
    """Return each conversation's folder, from the history of prompts and each folder's latest."""
    latest = fs.read_json(os.path.join(home, "cache", "last_conversations.json"))
    folders = {str(id): folder for folder, id in latest.items()}
    with suppress(OSError):
        for prompt in reversed(list(read_jsonl.whole_file(os.path.join(home, "history.jsonl")))):
            if prompt.get("conversationId") and prompt.get("workspace"):
                folders[str(prompt["conversationId"])] = str(prompt["workspace"])
    return folders


def read(source: Source) -> Iterator[Event]:
    place, _, _ = source.path.rpartition(f"{os.sep}.system_generated{os.sep}")
    brain, id = os.path.split(place)
    yield events.ConversationInfo(source.id or id)
    yield events.Place(source.cwd or (id and _folders(os.path.dirname(brain)).get(id)))
    steps: dict[int, Json] = {}
    reader = _StepReader()
    for step in read_jsonl.whole_file(source.path):
        index = step.get("step_index")
        if not isinstance(index, int):
            yield events.Unknown(step.get("type"))
            continue
        if step.get("type") == "USER_INPUT" and index in steps and step != steps[index]:
            undone = [steps.pop(later) for later in sorted(steps) if later >= index]
            yield from reader.in_order(steps)
            yield from events.taken_back(reader.in_order(dict(enumerate(undone))))
            steps.clear()
        steps[index] = step
    yield from reader.in_order(steps)


class _StepReader:
    def __init__(self) -> None:
        self._waiting: list[Call] = []  # a result has no id: they come in the order of the calls
        self._in_background: dict[str, str] = {}

    def in_order(self, steps: dict[int, Json]) -> Iterator[Event]:
        for _, step in sorted(steps.items()):
            happened = message_text.read_or_count(self._step, step)
            yield from events.at(str(step.get("created_at", "")), happened)

    def _step(self, step: Json) -> Iterator[Event]:
        kind, text = step["type"], step.get("content") or ""
        if kind == "USER_INPUT":
            typed = re.search(TYPED, text)
            is_typed = step.get("source", "USER_EXPLICIT") == "USER_EXPLICIT"
            yield message_text.from_user_role(typed[1] if typed else text) if is_typed else Notice()
        elif kind == "PLANNER_RESPONSE":
            calls = step.get("tool_calls") or ()
            yield events.AgentMessage(text, not calls and step.get("status") == "DONE")
            self._waiting = [_call(f"{step['step_index']} {at}", c) for at, c in enumerate(calls)]
            yield from self._waiting
        elif kind == "ERROR_MESSAGE":
            yield message_text.end_by_error(f"{text} {step.get('error')}")
        elif kind == "SYSTEM_MESSAGE":
            task = re.search(TASK_ID, text)
            if task and (code := re.search(EXIT_CODE, text)):
                yield Result(self._in_background.pop(task[1], ""), int(code[1]), text[code.end() :])
        elif step.get("source") == "MODEL" and self._waiting:
            yield from self._result(self._waiting.pop(0), step, text)
        elif kind not in BOOKKEEPING:
            yield events.Unknown(kind)

    def _result(self, call: Call, step: Json, text: str) -> Iterator[Event]:
        if step["status"] == "RUNNING":
            if task := re.search(TASK_ID, text):
                self._in_background[task[1]] = call.id
            return
        head, *output = re.split(OUTPUT, text, maxsplit=1)
        told = re.search(EXIT_CODE, head)
        code = step.get("exit_code", told and int(told[1]))
        if code is None and "The command completed successfully" in head:
            code = 0
        is_refused = step["status"] != "DONE" and code is None
        yield Result(call.id, code, "".join(output).lstrip("\t") or head, is_refused=is_refused)


def _call(id: str, call: Json) -> Call:
    tool, given = call["name"], {key: _decoded(value) for key, value in call["args"].items()}
    if tool == "run_command" and "CommandLine" in given:
        return Call(id, command=given["CommandLine"], folder=given.get("Cwd"))
    if tool in EDITORS and "TargetFile" in given:
        is_artifact = ".gemini" in given["TargetFile"] and "brain" in given["TargetFile"]
        return Call(id, paths=[] if is_artifact else [given["TargetFile"]])
    return Call(id, tool=tool, given=given)


def _decoded(value: Any) -> Any:
    """Return an argument, which may have been encoded as JSON twice."""
    with suppress(ValueError):
        if isinstance(value, str) and value.startswith('"'):
            return json.loads(value)
    return value


FORMAT = TranscriptFormat(
    usual_places=("~/.gemini/antigravity-cli/brain",),
    find=find,
    recognises=lambda record: "step_index" in record and "source" in record,
    read_whole=read,
)
