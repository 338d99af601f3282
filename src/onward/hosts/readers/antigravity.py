"""Read the conversations of Antigravity CLI, in `~/.gemini/antigravity-cli/brain/<id>/`.

Steps may be written out of their order, or again, so a transcript is read whole.
"""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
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
StepKey = tuple[int, int]  # how many rewinds came before it, and its index


def find(brain: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """Yield those whose folder is known, which no subagent's is."""
    folders, may_be_ours = _folders(os.path.dirname(brain)), may_lie_under(roots)
    for id in fs.names_in(brain):
        if id in ids or (id in folders and may_be_ours(folders[id])):
            logs = os.path.join(brain, id, ".system_generated", "logs")
            paths = (os.path.join(logs, name) for name in TRANSCRIPTS)
            if path := next((p for p in paths if os.path.isfile(p) and os.path.getsize(p)), ""):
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
    steps, undone = _steps(source.path)
    reader = _StepReader()
    for is_undone, keys in groupby(sorted(steps), lambda key: key in undone):
        happened = reader.events(steps[key] for key in keys)
        yield from events.taken_back(happened) if is_undone else happened


def _steps(path: str) -> tuple[dict[StepKey, Json], set[StepKey]]:
    """Return the steps, and those that were undone: a new prompt has taken an earlier index."""
    steps: dict[StepKey, Json] = {}
    undone: set[StepKey] = set()
    prompts: dict[int, object] = {}
    rewinds = 0
    for line, step in enumerate(read_jsonl.whole_file(path)):
        index = step["step_index"] if isinstance(step.get("step_index"), int) else line
        if step.get("type") == "USER_INPUT":
            prompt = step.get("content"), step.get("created_at")
            if prompts.get(index, prompt) != prompt:
                undone.update(key for key in steps if key[1] >= index)
                prompts = {earlier: one for earlier, one in prompts.items() if earlier < index}
                rewinds += 1
            prompts[index] = prompt
        steps[rewinds, index] = step
    return steps, undone


class _StepReader:
    def __init__(self) -> None:
        # A result has no id: each call has a step of its own, right after the reply that made it.
        self._waiting: dict[int, str] = {}
        self._in_background: dict[str, str] = {}

    def events(self, steps: Iterable[Json]) -> Iterator[Event]:
        for step in steps:
            happened = message_text.read_or_count(self._step, step)
            yield from events.at(str(step.get("created_at", "")), happened)

    def _step(self, step: Json) -> Iterator[Event]:
        kind, index, text = step["type"], step["step_index"], step.get("content") or ""
        if kind == "USER_INPUT":
            typed = re.search(TYPED, text)
            is_typed = step.get("source", "USER_EXPLICIT") == "USER_EXPLICIT"
            yield message_text.from_user_role(typed[1] if typed else text) if is_typed else Notice()
        elif kind == "PLANNER_RESPONSE":
            calls = step.get("tool_calls") or ()
            yield events.AgentMessage(text, not calls and step.get("status") == "DONE")
            self._waiting = {index + 1 + at: f"{index} {at}" for at in range(len(calls))}
            yield from map(_call, self._waiting.values(), calls)
        elif kind == "ERROR_MESSAGE":
            if index in self._waiting:
                yield Result(self._waiting[index], is_refused=True)
            yield message_text.end_by_error(f"{text} {step.get('error')}")
        elif kind == "SYSTEM_MESSAGE":
            task, code = re.search(TASK_ID, text), _exit_code(text)
            if task and code is not None:
                yield Result(self._in_background.pop(task[1], ""), code, text[task.end() :])
        elif step.get("source") == "MODEL" and index in self._waiting:
            yield from self._result(self._waiting[index], step, text)
        elif kind not in BOOKKEEPING:
            yield events.Unknown(kind)

    def _result(self, id: str, step: Json, text: str) -> Iterator[Event]:
        if step["status"] == "RUNNING":
            if task := re.search(TASK_ID, text):
                self._in_background[task[1]] = id
            return
        head, *output = re.split(OUTPUT, text, maxsplit=1)
        code = step.get("exit_code", _exit_code(head))
        is_refused = step["status"] != "DONE" and code is None
        yield Result(id, code, "".join(output).lstrip("\t") or head, is_refused=is_refused)


def _exit_code(text: str) -> int | None:
    if told := re.search(EXIT_CODE, text):
        return int(told[1])
    return 0 if "command completed successfully" in text else None


def _call(id: str, call: Json) -> Call:
    tool, given = call["name"], {k: _decoded(v) for k, v in (call.get("args") or {}).items()}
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
