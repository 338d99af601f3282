"""Read the conversations of OpenHands CLI.

Each is a folder, `~/.openhands/conversations/<id>`, with `base_state.json` and a file per event.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from onward.base import dates, fs
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Notice, Result
from onward.hosts.readers.transcript_format import Source, TranscriptFormat
from onward.hosts.spec import OWN_MARK
from onward.model import Json

STATE = "base_state.json"
SUBAGENTS = "subagents"
# It records these as the user's, with nothing but their words to tell them by.
OWN_TEXTS = (
    r"Your last response did not include a function call|The task appears incomplete \(iteration"
    r"|Parameter '\w+' is (?:not allowed|expected to be)|Missing required parameters for function '"
    r"|Function '[^']*' not found in available tools"
)
BOOKKEEPING = frozenset(
    """SystemPromptEvent HookExecutionEvent ConversationStateUpdateEvent CondensationRequest
    CondensationSummaryEvent LLMCompletionLogEvent StreamingDeltaEvent TokenEvent""".split()
)
STATUSES = {"todo": "pending", "done": "completed"}


def find(place: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    for name in fs.names_in(place):
        folder = os.path.join(place, name)
        path = os.path.join(folder, STATE)
        try:
            state = fs.read_json(path)
            modified = os.path.getmtime(os.path.join(folder, "events"))
            yield Source(path, _id(folder), str(state["workspace"]["working_dir"]), modified)
        except (OSError, *message_text.ODD_RECORD):
            continue
        yield from find(os.path.join(folder, SUBAGENTS), roots, ids)


def _id(folder: str) -> str:
    """Return the id as hooks and `--resume` spell it: with the hyphens that the folder lacks."""
    return re.sub(r"^(.{8})(.{4})(.{4})(.{4})(.{12})$", r"\1-\2-\3-\4-\5", os.path.basename(folder))


def assemble(path: str) -> Iterator[Json]:
    """Yield a record of the state, and then each event.

    The state also holds the model's settings and secrets, so only two keys are taken from it.
    """
    state, folder = fs.read_json(path), os.path.dirname(path)
    above, name = os.path.split(os.path.dirname(folder))
    about = {key: state.get(key) for key in ("id", "workspace")}
    yield {"kind": "State", "parent": _id(above) if name == SUBAGENTS else "", **about}
    log = os.path.join(folder, "events")
    names = [name for name in fs.names_in(log) if name.startswith("event-")]
    names.sort(key=lambda name: (len(name), name))  # the number may outgrow 5 digits
    for name in names:
        if record := fs.read_json(os.path.join(log, name)):
            yield record


def _record(record: Json) -> Iterator[Event]:
    """Read one record. The CLI has no rewind. Its times are local, and do not say so."""
    if record["kind"] == "State":
        yield events.ConversationInfo(record["id"], parent=record["parent"])
        yield events.Place(record["workspace"]["working_dir"])
    else:
        yield from events.at(dates.normalised(record["timestamp"]), _happened(record))


def _happened(record: Json) -> Iterator[Event]:
    kind = record["kind"]
    if kind == "MessageEvent":
        yield from _message(record)
    elif kind == "ActionEvent":
        yield events.AgentMessage(
            message_text.text_of(record["thought"])
        )  # what it says beside a call
        yield from _action(record["tool_call_id"], record["tool_name"], record.get("action"))
    elif kind == "ObservationEvent":
        yield from _observation(record["tool_call_id"], record["observation"])
    elif kind in ("UserRejectObservation", "AgentErrorEvent"):
        yield Result(record["tool_call_id"], is_refused=True)
    elif kind == "Condensation":
        yield events.Compaction(record.get("summary"))
    elif kind == "PauseEvent":
        yield End(events.INTERRUPTED)
    elif kind == "ConversationErrorEvent":
        yield message_text.end_by_error(f"{record['code']} {record['detail']}")
    elif kind not in BOOKKEEPING:
        yield events.Unknown(kind)


def _message(record: Json) -> Iterator[Event]:
    """Read a message, without what hooks and skills add to it in `extended_content`."""
    text = message_text.text_of(record["llm_message"]["content"])
    if record["source"] == "agent":
        if text.strip():
            yield events.AgentMessage(text, True)
            yield End(events.FINISHED)
    elif record["source"] != "user":
        yield Notice(is_aside=OWN_MARK in text)
    else:
        yield Notice() if re.match(OWN_TEXTS, text) else message_text.from_user_role(text)


def _action(id: str, tool: str, given: Json | None) -> Iterator[Event]:
    if given is None:  # the call was not valid
        yield Call()
    elif tool == "terminal" and not given.get("is_input"):
        yield Call(id, command=given["command"])
    elif tool == "file_editor" and given["command"] != "view":
        yield Call(id, paths=[given["path"]])
    elif tool == "task_tracker" and given["command"] == "plan":
        steps = ((step["title"], step["status"]) for step in given["task_list"])
        yield events.todo_list((title, STATUSES.get(state, state)) for title, state in steps)
    elif tool == "task":
        yield Call(id, errand=given.get("description") or events.UNNAMED, task=given["prompt"])
    elif tool == "finish":
        yield events.AgentMessage(given["message"], True)
        yield End(events.FINISHED)
    else:
        yield Call() if tool == "think" else Call(tool=tool, given=given)


def _observation(id: str, observation: Json) -> Iterator[Event]:
    is_refused = bool(observation.get("is_error"))
    if observation["kind"] != "TerminalObservation":
        yield Result(id, is_refused=is_refused)
        return
    code = observation.get("exit_code")  # -1 for a command that is still running
    output = message_text.text_of(observation["content"])
    yield Result(id, None if code == -1 else code, output, is_refused=is_refused)
    yield events.Place(observation.get("metadata", {}).get("working_dir"))  # one shell runs all


FORMAT = TranscriptFormat(
    usual_places=("~/.openhands/conversations",),
    find=find,
    recognises=lambda record: "execution_status" in record and "workspace" in record,
    read_whole=lambda source: message_text.read_each(_record, assemble(source.path)),
)
