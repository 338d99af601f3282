"""OpenCode. It has no command hooks, so a small plugin calls Onward. Its conversations lie in one
SQLite database, and `opencode export` prints one as a JSON document."""

from __future__ import annotations

import json
import os

from onward.hosts import messages, spec
from onward.hosts.spec import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from onward.hosts.recorder import Recorder
    from onward.model import Json

CONFIG = "{XDG_CONFIG_HOME:~/.config}/opencode"
# It also holds credentials, so only the tables of conversations are ever named.
DATABASE = "{XDG_DATA_HOME:~/.local/share}/opencode/opencode.db"


def find(root: str, ids: Collection[str]) -> Iterator[spec.Source]:
    database = spec.expand(DATABASE)
    if not os.path.isfile(database):
        return
    from onward.hosts.database import query

    latest = "SELECT max(time_updated) FROM message WHERE session_id = session.id"
    sql = (
        f"SELECT id, directory, max(time_updated, coalesce(({latest}), 0)) FROM session "
        f"WHERE instr(directory, ?) = 1 OR id IN ({','.join('?' * len(ids))})"
    )
    for id, folder, modified in query(database, sql, root, *ids):
        yield spec.Source(database, id, folder, modified / 1000)


def export(database: str, id: str) -> Json:
    """As `opencode export` would. With no id, the latest conversation."""
    from onward.hosts.database import query

    sql = (
        "SELECT id, directory, parent_id FROM session "
        "WHERE id = ?1 OR (?1 = '' AND parent_id IS NULL) ORDER BY time_updated DESC LIMIT 1"
    )
    found: dict[str, Json] = {}
    info = {}
    for row in query(database, sql, id):
        info = dict(zip(("id", "directory", "parentID"), row, strict=True))
    sql = (
        "SELECT m.id, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id "
        "WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"
    )
    for message, about, part in query(database, sql, info.get("id")):
        try:
            if message not in found:
                found[message] = {"info": json.loads(about), "parts": []}
            found[message]["parts"].append(json.loads(part))
        except (ValueError, TypeError):
            continue
    return {"info": info, "messages": list(found.values())}


def feed(record: Json, log: Recorder) -> None:
    info = record["info"]
    log.id, log.parent = info["id"], info.get("parentID") or ""
    log.at(info.get("directory"))
    for message in record["messages"]:
        log.take(message, _message)


def _message(message: Json, log: Recorder) -> None:
    info, parts = message["info"], message["parts"]
    log.clock(info["time"]["created"])
    text = messages.text_of([p for p in parts if p["type"] == "text" and not p.get("synthetic")])
    if info["role"] == "user":
        if text[:1] == text[-1:] == '"' and '"' not in text[1:-1].replace('\\"', ""):
            text = text[1:-1].replace('\\"', '"')  # `opencode run` adds the quotes
        log.prompt(text)
    elif info.get("summary") is not True:
        log.say(text)
        for part in parts:
            log.take(part, _part)
        log.clock(info["time"].get("completed"))
        if error := info.get("error"):
            aborted = error.get("name") == "MessageAbortedError"
            log.end(spec.INTERRUPTED if aborted else messages.ending_after_error(json.dumps(error)))
        else:
            log.end(spec.FINISHED if info.get("finish") == "stop" else spec.CUT_OFF)


def _part(part: Json, log: Recorder) -> None:
    if part["type"] == "patch":  # it has the files that shell commands changed too
        for path in part["files"]:
            log.edit(path)
    if part["type"] != "tool":
        return
    tool, state = part["tool"], part["state"]
    arguments, times = state["input"], state.get("time", {})
    log.clock(times.get("end") or times.get("start"))
    if tool == "bash" and state["status"] in ("pending", "running"):
        log.begin(part["callID"], arguments["command"], arguments.get("workdir", ""))
    elif tool == "bash":
        code = state.get("metadata", {}).get("exit")
        log.ran(arguments["command"], code, state.get("output", ""), arguments.get("workdir", ""))
    elif tool in ("edit", "write", "multiedit") and state["status"] == "completed":
        log.edit(arguments["filePath"])
    elif tool == "todowrite":
        log.set_plan((todo["content"], todo["status"]) for todo in arguments["todos"])


HOST = spec.Host(
    marks=[".opencode", "opencode.json", "opencode.jsonc", CONFIG],
    programs=["opencode"],
    skills=Place(spec.SHARED_SKILLS, f"~/{spec.SHARED_SKILLS}"),
    server=spec.Server(
        Place("opencode.json", f"{CONFIG}/opencode.json"),
        "mcp",
        {"type": "local", "command": ["onward", "mcp"], "enabled": True},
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
        find=find,
        recognises=lambda record: "info" in record and "messages" in record,
        feed=feed,
        export=export,
    ),
    launch=["--prompt"],
)
