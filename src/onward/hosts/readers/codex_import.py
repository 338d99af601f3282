"""Read the turns that Codex has imported from Claude Code.

Their records bear the time of the import, calls and results have become the agent's text, and every
turn is marked complete, even one that was cut off.
"""

import os
import re
from collections.abc import Iterator

from onward.base import dates, fs
from onward.hosts import events, message_text
from onward.hosts.events import AgentMessage, Call, End, Event, Result
from onward.hosts.readers import claude_code
from onward.model import Json

TURN = "external-import-turn-"  # begins the id of such a turn
LAST_MESSAGE = "<EXTERNAL SESSION IMPORTED>"
_CALL = r"(?s)\[external_agent_tool_call: ([^\]\n]*)\]\n?(.*?)\n?\[/external_agent_tool_call\]"
_RESULT = r"(?s)\[external_agent_tool_result(: error)?\]\n?(.*?)\n?\[/external_agent_tool_result\]"


def original(home: str, thread: str) -> Iterator[Event]:
    """Name the conversation that this thread is a copy of, if Codex's list of imports has it."""
    imports = fs.read_json(os.path.join(home, "external_agent_session_imports.json")).get("records")
    for one in imports if isinstance(imports, list) else ():
        if isinstance(one, dict) and one.get("imported_thread_id") == thread:
            name = re.split(r"[/\\]", str(one.get("source_path")))[-1]
            copy = events.Copy(f"claude-code:{name.removesuffix('.jsonl')}")
            copy.date = _date(one.get("imported_at"))
            yield copy


def begin(started: Json) -> Json:
    """Return the reader's state for a turn: its true time, and the calls that await a result."""
    return {"date": _date(started.get("started_at")), "calls": 0, "results": 0}


def events_of(event: Json, turn: Json) -> Iterator[Event]:
    """Read an event of an imported turn, and update the turn's state."""
    if event["type"] == "user_message":
        is_stop = event["message"].startswith(claude_code.INTERRUPTION)
        typed = End(events.INTERRUPTED) if is_stop else claude_code.typed(event["message"])
        yield from events.at(turn["date"], [typed])
    elif event["type"] == "agent_message" and event["message"] != LAST_MESSAGE:
        yield from events.at(turn["date"], _message(event["message"], turn))


def _message(text: str, turn: Json) -> Iterator[Event]:
    if text.startswith("API Error"):
        yield message_text.end_by_error(text)
        return
    if words := re.sub(_RESULT, "", re.sub(_CALL, "", text)).strip():
        yield AgentMessage(words, is_final=None)
    # Nothing names a result's call, but they come in the same order.
    for tool, given in re.findall(_CALL, text):
        turn["calls"] += 1
        yield _call(f"{turn['date']} {turn['calls']}", tool, given)
    for failed, output in re.findall(_RESULT, text):
        turn["results"] += 1
        status = re.match(r"Exit code (\d{1,9})", output) if failed else None
        code = int(status[1]) if status else 0
        is_refused = bool(failed) and not status
        yield Result(f"{turn['date']} {turn['results']}", code, output, is_refused=is_refused)


def _call(id: str, tool: str, given: str) -> Call:
    if command := re.search(r"(?ms)^command: (.*)", given):
        return Call(id, command=command[1])
    file = re.search(r"(?m)^file: (.*)", given)
    if file and tool in claude_code.EDIT_TOOLS:
        return Call(id, paths=[file[1]])
    return Call(tool=tool, given={"path": file[1]} if file else given.removeprefix("input: "))


def _date(seconds: object) -> str:
    return dates.stamp(seconds) if isinstance(seconds, int) and 0 < seconds < 2**32 else ""
