"""Read Gemini CLI's transcripts, in `~/.gemini/tmp/<slug>/chats/`.

Older versions write one JSON document. 0.72 writes a log of updates, in which a message is written
again as its tool calls go on.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence

from onward.base import fs
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Prompt, Result
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat, may_lie_under
from onward.model import Json

AFTER_SUMMARY = "Got it. Thanks for the additional context!"
REMEMBERED_IDS = 500


def find(projects: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    # Older versions named a project's folder by the SHA-256 of its root.
    roots_by_hash = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in roots}
    may_be_ours = may_lie_under(roots)
    for slug in fs.names_in(projects):
        chats = os.path.join(projects, slug, "chats")
        cwd = _project_of(chats) or roots_by_hash.get(slug)
        if not (cwd and may_be_ours(cwd)):
            continue
        for name in fs.names_in(chats):
            path = os.path.join(chats, name)
            if name.startswith("session-") and (id := _session_id(path)):
                yield Source(path, id, cwd)


def helpers(path: str) -> list[str]:
    """List the subagents' files, which 0.72 keeps in `chats/<id>/`."""
    id = re.sub(r"[^A-Za-z0-9_-]", "_", _session_id(path))  # as the host spells the folder
    if not id:
        return []
    folder = os.path.join(os.path.dirname(path), id)
    return [os.path.join(folder, name) for name in fs.names_in(folder) if name.endswith(".jsonl")]


def read_place(path: str) -> list[Event]:
    """Tell the project's folder, which no record names."""
    folder = os.path.dirname(path)
    # A subagent's file lies one folder deeper.
    return [events.Place(_project_of(folder) or _project_of(os.path.dirname(folder)))]


def _session_id(path: str) -> str:
    id = re.search(r'"sessionId": ?"(.+?)"', _head(path))
    return id[1] if id else ""


def _head(path: str) -> str:
    return fs.read_bytes(path, 4096).decode("utf-8", "replace")


def _project_of(chats: str) -> str:
    return _head(os.path.join(os.path.dirname(chats), ".project_root")).strip()


class GeminiReader(Reader):
    def __init__(self) -> None:
        self.seen: list[str] = []  # the latest messages and calls
        self.last = ""  # the latest message in the user's role
        self.is_copying = self.is_subagent = False

    def events(self, record: Json) -> Iterator[Event]:
        if "sessionId" in record:
            self.is_subagent = record.get("kind") == "subagent"
        happened = self._record(record)
        return message_text.as_subagent_talk(happened) if self.is_subagent else happened

    def _record(self, record: Json) -> Iterator[Event]:
        if "sessionId" in record:
            parent = "unknown" if self.is_subagent else ""
            yield events.ConversationInfo(record["sessionId"], parent=parent)
            for message in record.get("messages", ()):
                happened = message_text.read_or_count(self._message, message)
                yield from events.at(message.get("timestamp", ""), happened)
        elif "type" in record:
            yield from self._message(record)
        elif "$rewindTo" in record:
            yield events.Rollback(record["$rewindTo"])
        elif "$patch" in record:
            self.is_copying = False
        elif "$set" not in record:
            yield events.Unknown(next(iter(record), "empty"))

    def _message(self, message: Json) -> Iterator[Event]:
        kind, text = message["type"], message_text.text_of(message.get("content"))
        if kind == "gemini" and text == AFTER_SUMMARY:
            # A compression: the message just before was its summary, and copies of old ones follow.
            self.is_copying = True
            yield events.Rollback(self.last, was_misread=True)
        elif self.is_copying:
            return
        elif kind == "user" and self._is_new(message["id"]):
            self.last = message["id"]
            typed = message_text.text_of(message.get("displayContent")) or text
            if "<state_snapshot>" in text:
                self.last = ""
                yield events.Compaction(text)
            elif typed:  # else it holds only the results of calls
                yield events.Mark(self.last)
                yield message_text.from_user_role(typed.partition("--- Content from referenced")[0])
        elif kind == "gemini":
            if self._is_new(message["id"]):
                yield events.AgentMessage(text, None)
            for call in message.get("toolCalls", ()):
                yield from message_text.read_or_count(self._call, call)
        elif kind == "error":
            yield message_text.end_by_error(text)
        elif kind == "info" and text.startswith("Request cancelled"):
            yield End(events.INTERRUPTED)
        elif kind not in ("user", "info", "warning"):
            yield events.Unknown(kind)

    def _is_new(self, id: str) -> bool:
        if id in self.seen:
            return False
        self.seen = [*self.seen[-REMEMBERED_IDS:], id]
        return True

    def _call(self, call: Json) -> Iterator[Event]:
        id, name, given, status = call["id"], call["name"], call["args"], call["status"]
        has_ended = status in ("success", "error", "cancelled")
        if has_ended and not self._is_new(id):
            return
        if name == "run_shell_command":
            folder = given.get("dir_path") or given.get("directory")
            yield Call(id, command=given["command"], folder=folder)
            if has_ended:
                yield Result(id, *_exit_code_and_output(call))
        elif name in ("replace", "write_file"):
            yield events.Edited([given["file_path"]]) if status == "success" else Call()
        elif name == "write_todos" and has_ended:
            yield events.todo_list((todo["description"], todo["status"]) for todo in given["todos"])
        elif name == "ask_user" and status == "success" and _output(call).startswith("{"):
            for number, answer in json.loads(_output(call))["answers"].items():
                yield Prompt(answer, question=given["questions"][int(number)]["question"])
        else:
            yield Call(tool=name, given=given)
        if status == "cancelled":
            yield End(events.INTERRUPTED)


def _output(call: Json) -> str:
    return str(call["result"][0]["functionResponse"]["response"]["output"])


def _exit_code_and_output(call: Json) -> tuple[int | None, str]:
    """Read a command's result. A failed one's status is "success" too: only its output tells."""
    if call["status"] != "success":
        return None, ""
    text = _output(call).partition("\nProcess Group PGID:")[0].partition("Output: ")[2]
    status = re.search(r"\nExit Code: (-?\d{1,9})(?:\n.*){0,3}$", text[-300:])
    code = int(status[1]) if status else 0
    return code, text


FORMAT = TranscriptFormat(
    usual_places=("~/.gemini/tmp",),
    find=find,
    recognises=lambda record: "sessionId" in record and "projectHash" in record,
    reader=GeminiReader,
    helpers=helpers,
    beside=read_place,
)
