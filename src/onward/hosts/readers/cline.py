"""Read Cline's conversations, `~/.cline/data/sessions/<id>/<id>.messages.json`.

Each is one document, with `<id>.json` about it. A rewind begins a new one from a shortened copy.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from onward.base import dates, fs
from onward.hosts import events, message_text, read_jsonl
from onward.hosts.events import Call, End, Event, Notice, Result
from onward.hosts.readers.transcript_format import Source, TranscriptFormat, may_lie_under
from onward.model import Json

MESSAGES = ".messages.json"
TYPED = r"(?s)<user_input\b[^>]*>(.*)</user_input>"
MODE_NOTICE = r"(?s)<mode_notice>.*?</mode_notice>"
SLASH_COMMAND = r'(?s)<user_command slash="([^"]*)">.*?</user_command>'
EXIT_CODE = r"Command exited with code (-?\d{1,9})"
HOST_TEXTS = ("System-delivered teammate",)
STILL_RUNNING = "[Command is still running"  # which counts as a success


def find(sessions: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    may_be_ours = may_lie_under(roots)
    for id in fs.names_in(sessions):
        path = os.path.join(sessions, id, id + MESSAGES)
        if (cwd := _folder(_about(path))) and (may_be_ours(cwd) or id in ids):
            with suppress(OSError):  # how it ended is written last, to the other file
                yield Source(path, id, cwd, max(map(os.path.getmtime, (path, _about_path(path)))))


def _about_path(path: str) -> str:
    return path.removesuffix(MESSAGES) + ".json"


def _about(path: str) -> Json:
    return fs.read_json(_about_path(path))


def _folder(about: Json) -> str:
    return str(about.get("cwd") or about.get("workspace_root") or "")


def helpers(path: str) -> list[str]:
    folder, own = os.path.split(path)
    names = [name for name in fs.names_in(folder) if name.endswith(MESSAGES) and name != own]
    return [os.path.join(folder, name) for name in names]


def read(source: Source) -> Iterator[Event]:
    document: Json = next(read_jsonl.whole_file(source.path), {})
    parent = (document.get("origin") or {}).get("parentThreadId") or ""
    about = _about(source.path)
    details = about.get("metadata") or {}
    forked_from = (details.get("fork") or {}).get("forkedFromSessionId")
    fork_of = details.get("restoredFromSessionId") or forked_from or ""
    is_attended = bool(about.get("interactive"))
    yield events.ConversationInfo(
        document.get("sessionId", ""), parent=parent, fork_of=fork_of, is_headless=not is_attended
    )
    if parent:
        about = {"cwd": _folder(_about(os.path.join(os.path.dirname(source.path), parent)))}
    yield events.Place(_folder(about), (details.get("git") or {}).get("branch"))
    happened = _messages(document["messages"], is_attended)
    yield from message_text.as_subagent_talk(happened) if parent else happened
    if about.get("status") == "cancelled" and not is_attended:  # else it may only have been closed
        yield End(events.INTERRUPTED)


def _messages(messages: Sequence[Json], is_attended: bool) -> Iterator[Event]:
    calls: dict[str, Json] = {}  # by id, since a result is read by what was asked
    date = ""
    for message in messages:
        date = dates.from_milliseconds(message.get("ts")) or date
        read_one = partial(_user, calls, is_attended)
        if message.get("role") == "assistant":
            read_one = partial(_agent, calls)
        yield from events.at(date, message_text.read_or_count(read_one, message))


def _agent(calls: dict[str, Json], message: Json) -> Iterator[Event]:
    blocks = message_text.blocks_of(message["content"])
    text, uses = message_text.text_of(blocks), [b for b in blocks if b["type"] == "tool_use"]
    if (message.get("metadata") or {}).get("displayRole") == "error":
        yield message_text.end_by_error(text)
        return
    unread = message_text.unread_calls(blocks, "tool_use")
    yield from (events.AgentMessage(text, not (uses or unread)), *unread)
    for use in uses:
        calls[use["id"]] = use
        yield from message_text.read_or_count(_call, use)


def _call(use: Json) -> Iterator[Event]:
    id, tool, given = use["id"], use["name"], use["input"]
    if tool == "run_commands":
        for at, command in enumerate(_commands(given)):
            yield Call(f"{id} {at}", command=command)
    elif tool == "editor":
        yield Call(id, paths=[given["path"]])
    elif tool == "apply_patch":
        patch = given if isinstance(given, str) else given["input"]
        yield Call(id, paths=message_text.patched_files(patch))
    elif tool == "read_files" and isinstance(given.get("files"), list):
        for file in given["files"]:
            yield Call(tool="read_file", given=file if isinstance(file, dict) else {"path": file})
    elif tool == "spawn_agent":
        yield Call(id, errand=given["task"], task=given["task"])
    elif tool == "submit_and_exit":
        yield events.AgentMessage(given["summary"], True)
    else:
        yield Call(id, tool=tool, given=given)


def _commands(given: object) -> list[str]:
    """Return the commands, in any of the shapes that Cline takes from a model."""
    if isinstance(given, list):
        return [command for item in given for command in _commands(item)]
    if not isinstance(given, dict):
        return [str(given)]
    if "commands" in given:
        return _commands(given["commands"])
    return [" ".join([given.get("command") or given["cmd"], *given.get("args", ())])]


def _user(calls: dict[str, Json], is_attended: bool, message: Json) -> Iterator[Event]:
    blocks, about = message_text.blocks_of(message["content"]), message.get("metadata") or {}
    for block in blocks:
        if block["type"] == "tool_result" and (use := calls.pop(block["tool_use_id"], None)):
            yield from _result(use, block, is_attended)
    text = message_text.text_of(blocks)
    if about.get("kind") == "compaction_summary":
        yield events.Compaction(about.get("summary"))
    elif about.get("userRunSpan") == 0 or about.get("displayRole") == "system":
        yield Notice()
    elif text:
        typed = re.search(TYPED, text)
        text = re.sub(MODE_NOTICE, "", typed[1] if typed else text)
        yield message_text.from_user_role(re.sub(SLASH_COMMAND, r"/\1", text), HOST_TEXTS)


def _result(use: Json, block: Json, is_attended: bool) -> Iterator[Event]:
    id, content, has_failed = use["id"], block["content"], bool(block.get("is_error"))
    if use["name"] == "run_commands":
        for at in range(len(_commands(use["input"]))):
            if has_failed or not isinstance(content, list):
                yield Result(f"{id} {at}", is_refused=has_failed)
            elif STILL_RUNNING not in content[at]["result"]:
                yield _command_result(f"{id} {at}", content[at])
        return
    text = message_text.text_of(content)
    if use["name"] in ("editor", "apply_patch") and text.startswith("{"):
        has_failed = not json.loads(text).get("success")
    yield Result(id, output=text, is_refused=has_failed)
    # With nobody there, Cline picks the first option itself.
    if use["name"] == "ask_question" and is_attended and not has_failed:
        yield events.Prompt(text, question=use["input"]["question"])


def _command_result(id: str, outcome: Json) -> Result:
    status = re.match(EXIT_CODE, outcome.get("error", ""))
    code = 0 if outcome["success"] else status and int(status[1])
    return Result(id, code, re.sub(rf"\A\[{EXIT_CODE}\]\n", "", outcome["result"]))


FORMAT = TranscriptFormat(
    usual_places=("~/.cline/data/sessions",),
    find=find,
    recognises=lambda record: {"messages", "agent", "sessionId"} <= record.keys(),
    helpers=helpers,
    read_whole=read,
)
