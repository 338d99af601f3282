"""Read Cursor's conversations: the editor's from its database, and any other from its transcript.

A transcript, in `~/.cursor/projects/<slug>/agent-transcripts/`, holds neither times nor results.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from onward.base import dates, fs
from onward.hosts import events, message_text, read_sqlite
from onward.hosts.events import Call, End, Event, Result
from onward.hosts.read_sqlite import parsed
from onward.hosts.readers import cursor_editor
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat
from onward.model import Json

ENDINGS = {"success": events.FINISHED, "aborted": events.INTERRUPTED}
# What its Build button sends, below the plan's name or whatever the user had typed.
PLAN_APPROVAL = "Implement the plan as specified, it is attached for your reference."
# How Cursor wakes its agent when a background command or a subagent has ended.
HOST_TEXTS = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions in response to",
)
# Each tool has one name in a transcript and others in the database.
SHELLS = ("Shell", "run_terminal_cmd", "run_terminal_command")
EDITORS = frozenset(
    """Write StrReplace Delete EditNotebook MultiEdit write search_replace edit_file delete_file
    edit_notebook apply_patch""".split()
)
PATH_KEYS = ("relativeWorkspacePath", "path", "file_path", "target_file", "target_notebook")
FROM_USER = 1  # the type of a message in the database
NOT_RUN = ("rejected", "cancelled", "skipped")


def find(place: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """Of transcripts, yield those that began right at a root, since no record names its folder."""
    if os.path.isfile(place):
        yield from cursor_editor.find(place, roots, ids)
    roots_by_slug = {_folded(root): root for root in roots if root}
    for slug in fs.names_in(place):
        root = roots_by_slug.get(_folded(slug))
        if not root:
            continue
        folder = os.path.join(place, slug, "agent-transcripts")
        for name in fs.names_in(folder):
            if name.endswith(".jsonl"):  # an older version's
                yield Source(os.path.join(folder, name), name.removesuffix(".jsonl"), root)
            else:
                yield Source(os.path.join(folder, name, f"{name}.jsonl"), name, root)


def _folded(path: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", path.lower()))


def helpers(path: str) -> list[str]:
    folder = os.path.join(os.path.dirname(path), "subagents")
    return [os.path.join(folder, name) for name in fs.names_in(folder) if name.endswith(".jsonl")]


def read_whole(source: Source) -> Iterator[Event] | None:
    if not read_sqlite.is_database(source.path):
        return None
    return CursorReader().of_editor(*cursor_editor.fetch(source.path, source.id))


class CursorReader(Reader):
    def __init__(self) -> None:
        self.plan_name = ""

    def events(self, record: Json) -> Iterator[Event]:
        if record.get("type") == "turn_ended":
            how = ENDINGS.get(record["status"])
            yield End(how) if how else message_text.end_by_error(str(record.get("error")))
        elif "role" not in record:
            yield events.Unknown(record.get("type"))
        elif record["role"] == "user":
            yield from self._prompt(message_text.text_of(record["message"]["content"]))
        else:
            content = record["message"]["content"]
            text = message_text.text_of(content)
            yield events.AgentMessage(text.replace("[REDACTED]", ""), None)  # its reasoning
            for block in content:
                if block["type"] == "tool_use":
                    yield from message_text.read_or_count(self._tool_use, block)

    def _tool_use(self, block: Json) -> Iterator[Event]:
        yield from self._call(block["name"], block["name"], block["input"])
        yield Result(block["name"])

    def of_editor(self, chat: Json, messages: Iterable[Json]) -> Iterator[Event]:
        parent = (chat.get("subagentInfo") or {}).get("parentComposerId") or ""
        yield events.ConversationInfo(chat["composerId"], parent=parent)
        moment = cursor_editor.seconds(chat.get("createdAt"))
        last: Json = {}
        for message in messages:
            moment = cursor_editor.seconds(message.get("createdAt")) or moment
            happened = message_text.read_or_count(self._message, message)
            yield from events.at(dates.stamp(moment), happened)
            last = message
        if last.get("errorDetails") or last.get("type") == FROM_USER:
            return
        if chat.get("status") in ("aborted", "generating"):
            # It does not say who stopped it. A call that never ended makes the turn cut off.
            yield from events.at(dates.stamp(moment), [Call()])
        elif last.get("text"):
            yield from events.at(dates.stamp(moment), [End(events.FINISHED)])

    def _message(self, message: Json) -> Iterator[Event]:
        text = message.get("text") or ""
        if message["type"] == FROM_USER:
            is_typed = not message.get("isSimulatedMsg") or PLAN_APPROVAL in text
            yield from self._prompt(text) if is_typed else [events.Notice()]
            return
        yield events.AgentMessage(text, None)
        if "name" in (call := message.get("toolFormerData") or {}):
            id, name = call.get("toolCallId") or "call", call["name"].removesuffix("_v2")
            given = parsed(call.get("params")) | parsed(call.get("rawArgs"))
            yield from self._call(id, name, given)
            yield from _outcome(id, call)
        if error := message.get("errorDetails"):
            yield message_text.end_by_error(str(error))

    def _prompt(self, text: str) -> Iterator[Event]:
        query = re.search(r"(?s)<user_query>(.*)</user_query>", text)
        text, approval, _ = (query[1] if query else text).partition(PLAN_APPROVAL)
        if approval:
            yield events.Proposal("", is_approved=True)
        if not approval or text.strip("# \n") != self.plan_name:
            yield message_text.from_user_role(text, HOST_TEXTS, is_mid_turn=bool(approval))

    def _call(self, id: str, name: str, given: Json) -> Iterator[Event]:
        if name in SHELLS:
            folder = given.get("working_directory") or given.get("cwd")
            yield Call(id, command=given["command"], folder=folder)
        elif name == "ApplyPatch":
            patch = given if isinstance(given, str) else "\n".join(map(str, given.values()))
            yield Call(id, paths=message_text.patched_files(patch))
        elif name in EDITORS:
            paths = [given[key] for key in PATH_KEYS if given.get(key)]
            yield Call(id, paths=[paths[0]])
        elif name in ("TodoWrite", "todo_write"):
            steps = ((s.get("content"), s.get("status"), s["id"]) for s in given.get("todos", ()))
            yield events.TodoList(steps, is_whole=not given.get("merge"))
        elif name in ("CreatePlan", "create_plan"):
            self.plan_name = str(given.get("name", ""))
            yield events.Proposal(given.get("plan", ""))
        elif name in ("Task", "task"):
            errand = given.get("description") or events.UNNAMED
            yield Call(id, errand=errand, task=given.get("prompt"))
        else:
            yield Call(tool=name, given=given)


def _outcome(id: str, call: Json) -> Iterator[Event]:
    """Read how a call ended. A command that failed or was refused is "completed" too."""
    result, status = parsed(call.get("result")), call.get("status")
    detail = parsed(call.get("additionalData")).get("status")
    if result.get("rejected") or {status, detail, call.get("userDecision")}.intersection(NOT_RUN):
        yield Result(id, is_refused=True)
    elif status in ("completed", "error"):
        code = result.get("exitCodeV2", result.get("exitCode", 0 if detail == "success" else None))
        is_refused = status == "error" and "output" not in result
        yield Result(id, code, str(result.get("output", "")), is_refused=is_refused)


FORMAT = TranscriptFormat(
    usual_places=("~/.cursor/projects", "<User>/globalStorage/state.vscdb"),
    find=find,
    recognises=lambda record: "role" in record and "message" in record and "type" not in record,
    reader=CursorReader,
    helpers=helpers,
    read_whole=read_whole,
    owns=lambda path: "cursorDiskKV" in read_sqlite.tables(path),
    is_dated=False,
)
