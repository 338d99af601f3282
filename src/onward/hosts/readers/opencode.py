"""Read OpenCode's conversations, from its SQLite database or the JSON of `opencode export`.

Version 2 copies them into tables of its own, and leaves those of version 1 in use beside them.
Functions that end in `_2` read version 2.
"""

import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from onward.base import dates
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Prompt, Result
from onward.hosts.read_sqlite import is_database, parsed, query, tables
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat, may_lie_under
from onward.hosts.spec import OWN_MARK
from onward.model import Json

# Something that happened in a message: its time in milliseconds, its data, and what reads that.
Happening = tuple[float, Json, Callable[[Json], Iterator[Event]]]

FEEDBACK = "use this specific tool call with the following feedback: "
# A skill that is run as a command is stored as its text, these two lines, and the arguments.
SKILL_END = r"(?m)^Base directory for this skill: (.+)\nRelative paths in this skill .*"
# The plugin oh-my-opencode marks its own messages, and puts a mode's orders above a prompt.
PLUGIN_MARK = "<!-- OMO_INTERNAL_INITIATOR -->"
PLUGIN_MODE = r"(?s)\A(?:<([a-z]+-mode)>.*?</\1>|\[[a-z]+-mode\]).*?\n\n---\n\n"
OTHER_PARTS = (
    "text", "reasoning", "file", "step-start", "step-finish", "snapshot", "agent", "retry",
    "compaction", "subtask",
)  # fmt: skip
# Each version's table of conversations, and that of their messages.
TABLES = {"session": "message", "session_v2": "session_message"}
FIRST_OF_KILO = 7  # a fork, whose exports differ only in the number of its version


def _sessions(database: str, where: str, *values: object) -> list[tuple[int, str, str, str]]:
    """Return the time, id, folder and table of each conversation, the latest last.

    The database also holds credentials, so only the tables of conversations are ever named.
    """
    rows = []
    for table in tables(database) & TABLES.keys():
        latest = f"SELECT max(time_updated) FROM {TABLES[table]} WHERE session_id = {table}.id"
        columns = f"max(time_updated, coalesce(({latest}), 0)), id, directory, '{table}'"
        rows += query(database, f"SELECT {columns} FROM {table} WHERE {where}", *values)
    return sorted(rows)


def find(database: str, roots: Sequence[str], ids: Collection[str]) -> Iterable[Source]:
    if not os.path.isfile(database):
        return ()
    folders: set[str] = set()
    for table in tables(database) & TABLES.keys():
        folders.update(row[0] for row in query(database, f"SELECT DISTINCT directory FROM {table}"))
    ours = list(filter(may_lie_under(roots), folders))
    among = "IN (SELECT value FROM json_each(?))"
    where = f"directory {among} OR id {among}"
    sessions = _sessions(database, where, json.dumps(ours), json.dumps(list(ids)))
    # One that is in the tables of both versions counts once, as it was last written.
    return {
        id: Source(database, id, folder, modified / 1000) for modified, id, folder, _ in sessions
    }.values()


def export(database: str, id: str) -> Json:
    """Return a conversation as `opencode export` would print it; with no id, the latest."""
    sessions = _sessions(database, "id = ?1 OR (?1 = '' AND parent_id IS NULL)", id)
    if not sessions:
        return {"info": {}, "messages": []}
    _, id, folder, table = sessions[-1]
    columns = query(database, "SELECT name FROM pragma_table_info(?)", table)
    newer = ", ".join(name if (name,) in columns else "NULL" for name in ("revert", "path"))
    info: Json = {"id": id, "directory": folder}
    sql = f"SELECT parent_id, {newer} FROM {table} WHERE id = ?"
    for parent, revert, subpath in query(database, sql, id):
        info |= {"parentID": parent, "revert": parsed(revert), "subpath": subpath}
    read = _messages if table == "session" else _messages_2
    return {"info": info, "messages": list(read(database, id))}


def _messages(database: str, session: str) -> Iterable[Json]:
    sql = (
        "SELECT m.id, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id "
        "WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"
    )
    by_id: dict[str, Json] = {}
    for id, about, data in query(database, sql, session):
        if id not in by_id and (info := parsed(about)):
            by_id[id] = {"info": info | {"id": id}, "parts": []}
        if id in by_id and (part := parsed(data)):
            by_id[id]["parts"].append(part)
    return by_id.values()


def _messages_2(database: str, session: str) -> Iterator[Json]:
    """Yield the messages. Each holds its own content, unless that has rows in `session_part`."""
    parts: dict[str, list[Json]] = {}
    if "session_part" in tables(database):
        sql = "SELECT message_id, data FROM session_part WHERE session_id = ? ORDER BY ordinal"
        for id, data in query(database, sql, session):
            parts.setdefault(id, []).append(parsed(data))
    sql = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
    for id, kind, data in query(database, sql, session):
        if message := parsed(data):
            if id in parts:
                message["content"] = parts[id]
            yield message | {"id": id, "type": kind}


def writer_of_database(path: str) -> str:
    present = tables(path)
    if not present & TABLES.keys():
        return ""
    names = (os.path.basename(path), *present)
    return "kilo" if any(name.startswith("kilo") for name in names) else "opencode"


def writer_of_export(record: Json) -> str:
    if not (isinstance(record.get("info"), dict) and "messages" in record):
        return ""
    major = str(record["info"].get("version")).partition(".")[0]
    return "kilo" if major.isdecimal() and int(major[:9]) >= FIRST_OF_KILO else "opencode"


def read_whole(source: Source) -> Iterator[Event] | None:
    is_live = is_database(source.path)
    return OpenCodeReader().events(export(source.path, source.id)) if is_live else None


class OpenCodeReader(Reader):
    def events(self, record: Json) -> Iterator[Event]:
        info = record["info"]
        subpath = info.get("subpath") or ""
        yield events.ConversationInfo(info["id"], parent=info.get("parentID") or "")
        yield events.Place(info.get("location", info).get("directory"))
        for message in record["messages"]:
            happened = _split(message) if "info" in message else _split_2(message, subpath)
            for milliseconds, part, read in happened:
                date = dates.stamp(milliseconds / 1000)
                yield from events.at(date, message_text.read_or_count(read, part))
        # What was undone stays in the database until the next prompt.
        if undone := info.get("revert"):
            yield events.Rollback(undone["messageID"])


def _split(message: Json) -> Iterator[Happening]:
    """Split a message into its words, its parts and its end."""
    info = message["info"]
    moment = info["time"]["created"]
    yield moment, message, _words
    if info["role"] != "user" and info.get("summary") is not True:
        for part in message["parts"]:
            times = part.get("state", {}).get("time", {})
            moment = times.get("end") or times.get("start") or moment
            yield moment, part, _part
        yield info["time"].get("completed") or moment, info, _end


def _words(message: Json) -> Iterator[Event]:
    info = message["info"]
    # A plugin's notice is "ignored": the model never sees it.
    shown = [
        part for part in message["parts"] if not (part.get("synthetic") or part.get("ignored"))
    ]
    text = message_text.text_of([part for part in shown if part["type"] == "text"])
    if info["role"] == "user":
        yield from _prompt(info.get("id", ""), text)
    elif info.get("summary") is True:
        yield events.Compaction(text)
    else:
        yield events.AgentMessage(text)


def _prompt(id: str, text: str) -> Iterator[Event]:
    if text[:1] == text[-1:] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text = text[1:-1].replace('\\"', '"')  # `opencode run` adds the quotes
    yield events.Mark(id)
    yield events.Notice() if PLUGIN_MARK in text else message_text.from_user_role(_typed(text))


def _typed(text: str) -> str:
    """Return what the user typed, without a skill's or a plugin's text above it."""
    if skill := re.search(SKILL_END, text):
        name = re.split(r"[/\\]", skill[1].rstrip("/\\"))[-1]
        return f"/{name} {text[skill.end() :].strip()}"
    return re.sub(PLUGIN_MODE, "", text)


def _end(info: Json) -> Iterator[Event]:
    if error := info.get("error"):
        is_aborted = error.get("name") == "MessageAbortedError"
        yield (
            End(events.INTERRUPTED) if is_aborted else message_text.end_by_error(json.dumps(error))
        )
    elif info.get("finish") == "stop":
        yield End(events.FINISHED)


def _part(part: Json) -> Iterator[Event]:
    if part["type"] == "patch":  # it has the files that shell commands changed too
        yield events.Edited(part["files"])
    elif part["type"] == "tool":
        yield from _tool(part["callID"], part["tool"], part["state"])
    elif part["type"] not in OTHER_PARTS:
        yield events.Unknown(part["type"])


def _tool(id: str, tool: str, state: Json) -> Iterator[Event]:
    given, status, details = state["input"], state["status"], state.get("metadata") or {}
    is_command = tool in ("bash", "shell")
    if is_command:
        yield Call(id, command=given["command"], folder=given.get("workdir"))
    elif tool in ("edit", "write", "multiedit"):
        yield Call(id, paths=[given.get("filePath") or given["path"]])
    elif "patchText" in given:
        yield Call(id, paths=message_text.patched_files(given["patchText"]))
    elif tool == "todowrite":
        yield events.todo_list((todo["content"], todo["status"]) for todo in given["todos"])
    elif tool in ("task", "subagent"):
        yield Call(id, errand=given.get("description") or events.UNNAMED, task=given.get("prompt"))
    else:
        yield Call(id, tool=tool, given=given)
    if status in ("completed", "error"):
        is_refused = status == "error" and not is_command
        yield Result(id, details.get("exit"), state.get("output", ""), is_refused=is_refused)
    if tool == "question":
        for asked, answers in zip(given["questions"], details.get("answers", ()), strict=False):
            yield Prompt(", ".join(answers), question=asked["question"])
    if feedback := str(state.get("error", "")).partition(FEEDBACK)[2]:
        yield End(events.INTERRUPTED)
        yield Prompt(feedback, is_mid_turn=True)


def _split_2(message: Json, subpath: str) -> Iterator[Happening]:
    def changed(snapshot: Json) -> Iterator[Event]:
        """Yield the edits, those of shell commands too. Paths start at the repository's root."""
        if files := snapshot.get("files"):
            yield events.Edited(os.path.relpath(file, subpath or ".") for file in files)

    moment = message["time"]["created"]
    yield moment, message, _message_2
    if message["type"] == "assistant":
        for part in message["content"]:
            times = part.get("time", {})
            moment = times.get("completed") or times.get("created") or moment
            yield moment, part, _part_2
        yield moment, message.get("snapshot", {}), changed
        yield message["time"].get("completed") or moment, message, _end_2


def _message_2(message: Json) -> Iterator[Event]:
    kind = message["type"]
    if kind == "user":
        yield from _prompt(message["id"], message["text"])
    elif kind == "assistant":
        shown = [part for part in message["content"] if part.get("type") == "text"]
        yield events.AgentMessage(message_text.text_of(shown))
    elif kind in ("synthetic", "system", "skill", "shell"):  # the last is the user's own command
        yield events.Notice(is_aside=message.get("text", "").startswith(OWN_MARK))
    elif kind == "compaction":
        if message["status"] == "completed":
            yield events.Compaction(message["summary"])
    elif kind == "location-switched":
        yield events.Place(message["location"]["directory"])
    elif kind == "idle":
        yield from _end_2(message)
    elif kind not in ("agent-switched", "model-switched"):
        yield events.Unknown(kind)


def _end_2(message: Json) -> Iterator[Event]:
    error, outcome = message.get("error", {}), message.get("outcome")
    if outcome == "interrupted" or error.get("type") == "aborted":
        yield End(events.INTERRUPTED)
    elif error or outcome == "failed":
        yield message_text.end_by_error(json.dumps(error))
    elif outcome == "succeeded" or message.get("finish") == "stop":
        yield End(events.FINISHED)


def _part_2(part: Json) -> Iterator[Event]:
    if part["type"] not in ("tool", "text", "reasoning"):
        yield events.Unknown(part["type"])
    elif part["type"] == "tool" and part["state"]["status"] != "streaming":
        state = part["state"]
        details = state.get("metadata", {})
        state = state | {"output": message_text.text_of(state.get("content"))}
        # A command that was cancelled or sent to the background has begun, and that is all.
        if "shellID" in details and "exit" not in details:
            state["status"] = "running"
        yield from _tool(part["id"], part["name"], state)


def format_of(host: str) -> TranscriptFormat:
    """Describe the transcripts of "opencode", or of its fork "kilo"."""
    return TranscriptFormat(
        usual_places=(f"~/.local/share/{host}",),
        find=find,
        recognises=lambda record: writer_of_export(record) == host,
        owns=lambda path: writer_of_database(path) == host,
        reader=OpenCodeReader,
        read_whole=read_whole,
    )


FORMAT = format_of("opencode")
