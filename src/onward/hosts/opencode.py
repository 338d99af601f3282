"""OpenCode. It has no command hooks, so a small plugin calls Onward. Its conversations lie in one
SQLite database, and `opencode export` prints one as a JSON document."""

from __future__ import annotations

import json
import os

from onward.base import fs
from onward.hosts import events, messages, spec
from onward.hosts.events import Call, End, Prompt, Result
from onward.hosts.spec import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence

    from onward.hosts.events import Event
    from onward.model import Json

CONFIG = "{XDG_CONFIG_HOME:~/.config}/opencode"
DATA = "{XDG_DATA_HOME:~/.local/share}/opencode"
FEEDBACK = "use this specific tool call with the following feedback: "
OTHER_PARTS = (
    "text", "reasoning", "file", "step-start", "step-finish", "snapshot", "agent", "retry",
    "compaction", "subtask",
)  # fmt: skip


def databases() -> Iterator[str]:
    """A build from another channel has opencode-<channel>.db, and OPENCODE_DB names any file."""
    for folder in spec.homes(DATA):
        names = (n for n in fs.names_in(folder) if n.startswith("opencode") and n.endswith(".db"))
        yield from (os.path.join(folder, name) for name in names)
    if named := os.environ.get("OPENCODE_DB"):
        yield os.path.join(spec.expand(DATA), named)


def find(database: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[spec.Source]:
    """It also holds credentials, so only the tables of conversations are ever named."""
    if not os.path.isfile(database):
        return
    from onward.hosts.database import query

    latest = "SELECT max(time_updated) FROM message WHERE session_id = session.id"
    sql = (
        f"SELECT id, directory, max(time_updated, coalesce(({latest}), 0)) FROM session "
        f"WHERE {'instr(directory, ?) = 1 OR ' * len(roots)}id IN ({','.join('?' * len(ids))})"
    )
    for id, folder, modified in query(database, sql, *roots, *ids):
        yield spec.Source(database, id, folder, modified / 1000)


def export(database: str, id: str) -> Json:
    """As `opencode export` would. With no id, the latest conversation."""
    from onward.hosts.database import query

    columns = [row[0] for row in query(database, "SELECT name FROM pragma_table_info('session')")]
    undone = "revert" if "revert" in columns else "NULL"
    sql = (
        f"SELECT id, directory, parent_id, {undone} FROM session "
        "WHERE id = ?1 OR (?1 = '' AND parent_id IS NULL) ORDER BY time_updated DESC LIMIT 1"
    )
    found: dict[str, Json] = {}
    info = {}
    for *row, revert in query(database, sql, id):
        info = dict(zip(("id", "directory", "parentID"), row, strict=True))
        info["revert"] = json.loads(revert or "null")
    sql = (
        "SELECT m.id, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id "
        "WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"
    )
    for message, about, part in query(database, sql, info.get("id")):
        try:
            if message not in found:
                found[message] = {"info": json.loads(about) | {"id": message}, "parts": []}
            found[message]["parts"].append(json.loads(part))
        except (ValueError, TypeError):
            continue
    return {"info": info, "messages": list(found.values())}


class Reader(spec.Reader):
    def events(self, record: Json) -> Iterator[Event]:
        from onward.base import dates

        info = record["info"]
        yield events.Session(info["id"], parent=info.get("parentID") or "")
        yield events.Place(info.get("directory"))
        for message in record["messages"]:
            for milliseconds, part, read in _pieces(message):
                date = dates.stamp(milliseconds / 1000)
                yield from events.at(date, messages.read_or_count(read, part))
        # What was undone stays in the database until the next prompt.
        if undone := info.get("revert"):
            yield events.Rollback(undone["messageID"])


def _pieces(message: Json) -> Iterator[tuple[float, Json, Callable[[Json], Iterator[Event]]]]:
    """What happened in a message, each with its time and its reader."""
    info = message["info"]
    moment = info["time"]["created"]
    yield moment, message, _words
    if info["role"] != "user" and info.get("summary") is not True:
        for part in message["parts"]:
            times = part.get("state", {}).get("time", {})
            yield (moment := times.get("end") or times.get("start") or moment), part, _part
        yield info["time"].get("completed") or moment, info, _end


def _words(message: Json) -> Iterator[Event]:
    info = message["info"]
    # A plugin's notice is "ignored": the model never sees it.
    shown = [p for p in message["parts"] if not (p.get("synthetic") or p.get("ignored"))]
    text = messages.text_of([part for part in shown if part["type"] == "text"])
    if info["role"] == "user":
        if text[:1] == text[-1:] == '"' and '"' not in text[1:-1].replace('\\"', ""):
            text = text[1:-1].replace('\\"', '"')  # `opencode run` adds the quotes
        yield events.Mark(info.get("id", ""))
        yield messages.from_user_role(text)
    else:
        yield events.Compaction(text) if info.get("summary") is True else events.Reply(text)


def _end(info: Json) -> Iterator[Event]:
    if error := info.get("error"):
        is_aborted = error.get("name") == "MessageAbortedError"
        yield End(events.INTERRUPTED) if is_aborted else messages.end_by_error(json.dumps(error))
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
    if tool == "bash":
        yield Call(id, command=given["command"], folder=given.get("workdir"))
    elif tool in ("edit", "write", "multiedit"):
        yield Call(id, paths=[given["filePath"]])
    elif tool == "todowrite":
        yield events.todo_list((todo["content"], todo["status"]) for todo in given["todos"])
    else:
        errand = given.get("description", "") if tool == "task" else ""
        yield Call(id, errand=errand, tool=tool, given=given)
    if status in ("completed", "error"):
        is_refused = status == "error" and tool != "bash"
        yield Result(id, details.get("exit"), state.get("output", ""), is_refused=is_refused)
    if tool == "question":
        for asked, answers in zip(given["questions"], details.get("answers", ()), strict=False):
            yield Prompt(", ".join(answers), question=asked["question"])
    if feedback := str(state.get("error", "")).partition(FEEDBACK)[2]:
        yield End(events.INTERRUPTED)
        yield Prompt(feedback, is_mid_turn=True)


HOST = spec.Host(
    marks=[".opencode", "opencode.json", "opencode.jsonc", CONFIG],
    programs=["opencode"],
    instructions=["AGENTS.md", "CLAUDE.md", "AGENTS.md"],
    user_instructions=[f"{CONFIG}/AGENTS.md", "~/.claude/CLAUDE.md", f"{CONFIG}/AGENTS.md"],
    server=spec.Server(
        file=Place("opencode.json", f"{CONFIG}/opencode.json"),
        key="mcp",
        entry={"type": "local", "command": ["onward", "mcp"], "enabled": True},
    ),
    hooks=spec.Hooks(
        file=Place(".opencode/plugins/onward.js", f"{CONFIG}/plugins/onward.js"),
        events={
            meaning: meaning
            for meaning in (spec.START, spec.PROMPT, spec.BEFORE, spec.TOOL, spec.STOP)
        },
        reply=lambda event, meaning, text: {"refusal" if meaning == spec.DECLINE else "text": text},
        warns_before=True,
        plugin="opencode.js",
    ),
    transcripts=spec.Transcripts(
        places=databases,
        find=find,
        recognises=lambda record: "info" in record and "messages" in record,
        reader=Reader,
        export=export,
    ),
    launch=["--prompt"],
)
