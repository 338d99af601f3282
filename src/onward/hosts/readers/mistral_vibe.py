"""Read the conversations of Mistral Vibe 3. Each is a folder, `~/.vibe/logs/session/unified/<id>`.

Its file CURRENT names a snapshot of what the user was shown, and a journal of the changes since.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from onward.base import dates, fs
from onward.hosts import events, message_text, read_jsonl
from onward.hosts.events import Call, End, Event, Notice, Result
from onward.hosts.readers.transcript_format import Source, TranscriptFormat
from onward.model import Json

STORE_FORMAT = "mistral.vibe.unified-session-store/"
# The second is the name of the first until 3.0.2.
EDITORS = ("file_system.edit", "file_system.search_replace", "file_system.write_file")
SHELLS = ("file_system.bash", "process.start")
# A fork's history is copied from what the model saw, where only their words tell its own texts.
REPEATS, REPEATED = "You are continuing a trajectory after", "</previous_user_messages>"
OWN_TEXTS = (REPEATS, REPEATED, "Manual `!` command result from the user.")
ENDINGS = {"completed": events.FINISHED, "interrupted": events.INTERRUPTED}


def find(sessions: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    for id in fs.names_in(sessions):
        folder = os.path.join(sessions, id)
        path, journals = os.path.join(folder, "CURRENT"), os.path.join(folder, "journal")
        try:
            written = [path, *(os.path.join(journals, name) for name in fs.names_in(journals))]
            about = fs.read_json(os.path.join(folder, "meta.json")).get("environment", {})
            # That file is small, but only a courtesy to other tools, and may be missing.
            cwd = about.get("working_directory") or _state(folder)["session_metadata"]["cwd"]
            yield Source(path, id, str(cwd or ""), max(map(os.path.getmtime, written)))
        except (OSError, *message_text.ODD_RECORD):
            continue


def _snapshot(folder: str) -> str:
    generation = fs.read_json(os.path.join(folder, "CURRENT"))["generation"]
    return os.path.join(folder, "generations", generation)


def _state(folder: str) -> Json:
    return fs.read_json(os.path.join(_snapshot(folder), "runtime-state.json"))


def assemble(path: str) -> Iterator[Json]:
    """Yield whose conversation it is, each entry of its history, and how its last turn stands."""
    folder = os.path.dirname(path)
    try:
        state = _state(folder)
        view, entries = _history(folder)
        cwd = state["session_metadata"]["cwd"]
        yield {"type": "session", "identity": state["identity"], "cwd": cwd}
        yield from (entry for entry in entries if isinstance(entry, dict))
        yield {"type": "view", "turn": view.get("latestTurn")}
    except message_text.ODD_RECORD:
        yield {"type": "damaged store"}


def _history(folder: str) -> tuple[Json, list[Json]]:
    """Replay the journal on the snapshot. Return what the user was last shown, and its entries."""
    snapshot = _snapshot(folder)
    manifest = fs.read_json(os.path.join(snapshot, "manifest.json"))
    view = fs.read_json(os.path.join(snapshot, manifest["projection_state"]["path"]))["snapshot"]
    entries = view["history"]["entries"]
    for chunk in manifest["projection_state"].get("chunks") or ():
        entries += json.loads(fs.read_bytes(os.path.join(folder, "chunks", f"{chunk}.json")))
    with read_jsonl.opened(
        os.path.join(folder, manifest["recovery_journal_segment"]["path"])
    ) as file:
        for record, _ in read_jsonl.records(file):
            if not record:
                continue
            if record["type"] == "projection_advanced":
                view = record["payload"]["snapshot"]
                entries = view["history"]["entries"]
            for change in record["payload"].get("delta", ()):
                if change["op"] == "set_envelope":
                    view = change["state"]
                else:
                    _apply(change, entries)
    return view, entries


def _apply(change: Json, entries: list[Json]) -> None:
    if change["op"] == "append_entry":
        entries.append(change["entry"])
    elif change["op"] == "replace_entry":
        for index in reversed(range(len(entries))):  # it is nearly always among the last
            if entries[index]["id"] == change["id"]:
                entries[index] = change["entry"]
                break
    elif change["op"] == "remove_entry":
        entries[:] = [entry for entry in entries if entry["id"] != change["id"]]
    elif change["op"] == "set_history_entries":
        entries[:] = change["entries"]


class VibeReader:
    """A rewind cuts the history short, or forks it, so there is none to read."""

    def __init__(self) -> None:
        self.turn = ""
        self.answered = 0  # when the agent spoke, if it has done nothing since
        self.is_repeating = False  # earlier prompts, before a compaction's summary

    def events(self, record: Json) -> Iterator[Event]:
        kind = record["type"]
        if kind == "session":
            who = record["identity"]
            origin = who.get("parent_session_id") or ""
            parent, fork_of = (origin, "") if who["kind"] == "subagent" else ("", origin)
            yield events.ConversationInfo(who["session_id"], parent=parent, fork_of=fork_of)
            yield events.Place(record["cwd"])
        elif kind == "view":
            yield from self._last_end(record["turn"])
        elif kind in ("message", "effect"):
            # Only the last turn's ending is kept. An earlier one finished if it ends in words.
            if (turn := record.get("turnId")) and turn != self.turn:
                yield from self._last_end(None)
                self.turn = turn
            read = self._message if kind == "message" else self._effect
            yield from _at(record["createdAt"], read(record))
        elif kind == "checkpoint":
            if record["kind"] == "compaction" and "summaryLength" in (record.get("details") or ()):
                yield from _at(record["createdAt"], [events.Compaction()])
        elif kind not in ("reasoning", "notice", "callback"):
            yield events.Unknown(kind)

    def _last_end(self, turn: Json | None) -> Iterator[Event]:
        """Yield the latest turn's end, by the host's record of it, or else by its last words."""
        if not turn:
            if self.answered:
                yield from _at(self.answered, [End(events.FINISHED)])
        elif turn["status"] == "failed":
            yield from _at(
                turn["completedAt"], [message_text.end_by_error(json.dumps(turn["error"]))]
            )
        elif turn["status"] in ENDINGS and not turn.get("stopReason"):  # which would be a limit
            yield from _at(turn["completedAt"], [End(ENDINGS[turn["status"]])])
        self.answered = 0

    def _message(self, entry: Json) -> Iterator[Event]:
        text, source = message_text.text_of(entry["content"]), entry.get("source")
        if entry["role"] == "assistant":
            if (entry.get("outcome") or {}).get("type") != "discarded":
                self.answered = entry["createdAt"]
                yield events.AgentMessage(text)
        elif "vibe.scheduled_loop" in str(entry.get("userDisplayContent")):
            yield Notice(is_aside=True)
        elif entry["role"] != "user" or entry["id"].startswith("context-"):
            yield Notice()
        elif source == "harness" and (self.is_repeating or text.startswith(OWN_TEXTS)):
            if text.startswith((REPEATS, REPEATED)):
                self.is_repeating = REPEATED not in text
            yield Notice()
        else:
            if source == "harness":  # a copy, which has no turnId
                yield from self._last_end(None)
            text = text.partition("<loop_instructions>")[0]
            yield message_text.from_user_role(text, is_mid_turn=source == "turn_steer")

    def _effect(self, entry: Json) -> Iterator[Event]:
        id, detail, state = entry["id"], entry["detail"], entry["state"]
        tool, given, status = detail["toolName"], detail.get("input"), state["status"]
        if detail["kind"] == "shell":  # the user's own `!command`
            return
        self.answered = 0
        if tool in SHELLS:
            yield Call(id, command=given["command"], folder=given.get("cwd"))
        elif tool in EDITORS:
            yield Call(id, paths=[given.get("file_path") or given["path"]])
        elif detail["kind"] == "subagent":
            yield Call(id, errand=given["task"], task=given["task"])
        else:
            yield Call(tool=tool, given=given)
        yield from _at(entry["updatedAt"], _outcome(id, tool, state))
        if tool == "vibe.todo" and status == "completed" and given["action"] == "write":
            todos = given["todos"] or ()
            yield events.todo_list((todo["content"], todo.get("status")) for todo in todos)


def _outcome(id: str, tool: str, state: Json) -> Iterator[Event]:
    if state["status"] == "completed":
        details = (state.get("output") or {}).get("structured_content")
        if not isinstance(details, dict):
            details = {}
        streams = [details.get("stdout"), details.get("stderr")] if tool in SHELLS else []
        yield Result(id, details.get("returncode"), "\n".join(filter(None, streams)))
        if tool == "ui.ask_user_question":
            for answer in details.get("answers", ()):
                yield events.Prompt(answer["answer"], question=answer["question"])
    elif state["status"] in ("failed", "skipped"):
        yield Result(id, is_refused=state["status"] == "skipped" or tool not in SHELLS)
    elif state["status"] == "cancelled":
        yield End(events.INTERRUPTED)


def _at(milliseconds: int, happened: Iterable[Event]) -> Iterator[Event]:
    return events.at(dates.stamp(milliseconds / 1000), happened)


FORMAT = TranscriptFormat(
    usual_places=("~/.vibe/logs/session",),
    find=find,
    recognises=lambda record: str(record.get("store_format")).startswith(STORE_FORMAT),
    read_whole=lambda source: message_text.read_each(VibeReader().events, assemble(source.path)),
)
