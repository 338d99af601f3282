"""Read pi's conversations, `~/.pi/agent/sessions/--<folder, with dashes>--/<time>_<id>.jsonl`.

The records form a tree, and the user can go back to any branch. So a file is read whole.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby

from onward.base import fs
from onward.hosts import events, message_text, read_jsonl
from onward.hosts.events import Call, End, Event, Notice, Result
from onward.hosts.readers.transcript_format import Source, TranscriptFormat, may_lie_under
from onward.hosts.spec import OWN_MARK
from onward.model import Json

SHELLS = ("bash", "powershell")
EXIT_CODE = r"(?m)^Command exited with code (-?\d{1,9})$"
STOPPED = r"(?m)^Command (?:aborted|timed out)"
SKILL = r'(?s)\A<skill name="([^"]+)".*\n</skill>\s*'
ATTACHED = r'(?s)<file name="([^"]+)">.*?</file>\n'  # by `pi @FILE`
BOOKKEEPING = frozenset(
    """branch_summary context_edit custom label model_change session_info thinking_level_change
    usage""".split()
)
# Its system prompt, a command that the user ran with `!`, and an extension's text.
OTHER_ROLES = ("system", "bashExecution", "custom", "hookMessage")


def find(sessions: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """Yield the files in each project's folder. A place that the user has chosen has no folders."""
    may_be_ours = may_lie_under(roots)
    for slug in ("", *fs.names_in(sessions)):
        if (is_ours := not slug or may_be_ours(slug)) or ids:
            for name in fs.names_in(os.path.join(sessions, slug)):
                if name.endswith(".jsonl") and (is_ours or _id(name) in ids):
                    yield Source(os.path.join(sessions, slug, name), _id(name))


def _id(path: str) -> str:
    return re.split(r"[/\\]", path)[-1].removesuffix(".jsonl").split("_", 1)[-1]


def recognises(record: Json) -> bool:
    return record.get("type") == "session" and "cwd" in record and not is_lettas(record)


def is_lettas(record: Json) -> bool:
    """Tell the first record of Letta, which writes pi's form, by its id."""
    id = str(record.get("id"))
    return record.get("type") == "session" and (id == "default" or id.startswith("local-conv-"))


def read(source: Source) -> Iterator[Event]:
    abandoned = _abandoned(source.path)
    records = read_jsonl.whole_file(source.path)
    for is_abandoned, run in groupby(records, lambda record: record.get("id") in abandoned):
        happened = (event for record in run for event in _dated(record))
        yield from events.taken_back(happened) if is_abandoned else happened


def _abandoned(path: str) -> set[str]:
    """Return the ids of the records that do not lead to the last one."""
    parents: dict[str, str | None] = {}
    last = None
    for record in read_jsonl.whole_file(path):
        if "id" in record and "parentId" in record:
            parent = record["parentId"]
            is_lost = parent is not None and parent not in parents  # its line is damaged
            parents[record["id"]] = last if is_lost else parent
            last = record["id"]
    abandoned = set(parents)
    while last in abandoned:
        abandoned.remove(last)
        last = parents[last]
    return abandoned


def _dated(record: Json) -> Iterator[Event]:
    return events.at(str(record.get("timestamp", "")), message_text.read_or_count(_record, record))


def _record(record: Json) -> Iterator[Event]:
    kind = record["type"]
    if kind == "session":
        yield events.ConversationInfo(record["id"], fork_of=_id(record.get("parentSession") or ""))
        yield events.Place(record["cwd"])
    elif kind == "message":
        yield from _message(record["message"])
    elif kind == "compaction":
        yield events.Compaction(record["summary"])
    elif kind == "custom_message":
        yield Notice(is_aside=OWN_MARK in message_text.text_of(record["content"]))
    elif kind not in BOOKKEEPING:
        yield events.Unknown(kind)


def _message(message: Json) -> Iterator[Event]:
    role = message["role"]
    if role == "user":
        text = re.sub(SKILL, r"/skill:\1 ", message_text.text_of(message["content"]))
        yield message_text.from_user_role(re.sub(ATTACHED, r"@\1 ", text))
    elif role == "assistant":
        yield from reply(message, _call)
    elif role == "toolResult":
        yield from _result(message)
    elif role not in OTHER_ROLES:
        yield events.Unknown(role)


def reply(message: Json, read_call: Callable[[Json], Iterable[Event]]) -> Iterator[Event]:
    """Read a message of the agent, with its calls and perhaps the end of the turn."""
    reason = message.get("stopReason")
    calls = [block for block in message["content"] if block["type"] == "toolCall"]
    is_final = reason == "stop" and not calls
    yield events.AgentMessage(message_text.text_of(message["content"]), is_final)
    yield from message_text.read_each(read_call, calls)
    yield from message_text.unread_calls(message["content"], "toolCall")
    if reason == "aborted":
        yield End(events.INTERRUPTED)
    elif reason == "error":
        yield message_text.end_by_error(message.get("errorMessage", ""))
    elif is_final:
        yield End(events.FINISHED)


def _call(call: Json) -> Iterator[Event]:
    id, tool, given = call["id"], call["name"], call["arguments"]
    if tool in SHELLS:
        yield Call(id, command=given["command"])
    elif tool in ("edit", "write"):
        yield Call(id, paths=[given["path"]])
    else:
        yield Call(id, tool=tool, given=given)


def _result(message: Json) -> Iterator[Event]:
    id, output = message["toolCallId"], message_text.text_of(message["content"])
    # A script's calls are told only here, and without their output.
    for call in (message.get("nestedCalls") or {}).get("calls", ()):
        if "arguments" in call:
            yield from _call(call)
        if call["status"] != "unfinished":
            yield _outcome(call["id"], call["name"], call.get("error", ""), call["status"] != "ok")
    yield _outcome(id, message["toolName"], output, bool(message.get("isError")))


def _outcome(id: str, tool: str, output: str, has_failed: bool) -> Result:
    if tool not in SHELLS:
        return Result(id, output=output, is_refused=has_failed)
    if not has_failed:
        return Result(id, 0, output)
    if codes := list(re.finditer(EXIT_CODE, output)):
        return Result(id, int(codes[-1][1]), output[: codes[-1].start()])
    return Result(id, output=output, is_refused=not re.search(STOPPED, output))


FORMAT = TranscriptFormat(
    usual_places=("~/.pi/agent/sessions",),
    find=find,
    recognises=recognises,
    read_whole=read,
)
