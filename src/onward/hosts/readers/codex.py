"""Read Codex's transcripts, `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl[.zst]`.

Current versions write an item for each prompt, command and edit. Older ones write events, and
leave commands to be pieced together from tool calls, which may be JavaScript ("code mode").
"""

import json
import os
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from onward.hosts import events, message_text
from onward.hosts.events import AgentMessage, Call, End, Event, Prompt, Result
from onward.hosts.message_text import patched_files, text_of
from onward.hosts.readers import codex_import
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat
from onward.hosts.transcript_places import PLACES
from onward.model import Json

SHELL_TOOLS = ("exec_command", "shell_command", "shell", "container.exec")
HOST_TEXTS = (
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested",
    "Warning: The maximum number",
)
# The paragraph above a plan that opens a new thread, after "clear context and implement".
PLAN_LEAD = "A previous agent produced the plan below"
# Records, events, items and responses that say nothing of the work, or only repeat another.
BOOKKEEPING = frozenset(
    """inter_agent_communication_metadata token_usage_record world_state
    agent_reasoning agent_reasoning_raw_content context_compacted entered_review_mode
    exec_command_begin exited_review_mode image_generation_end item_started mcp_tool_call_end
    patch_apply_begin thread_goal_updated thread_name_updated thread_settings_applied token_count
    undo_completed view_image_tool_call web_search_end collab_agent_spawn_end collab_close_end
    collab_agent_interaction_end collab_waiting_end
    CollabAgentToolCall ContextCompaction DynamicToolCall EnteredReviewMode ExitedReviewMode
    FunctionCallOutput ImageGeneration ImageView McpToolCall Reasoning Sleep WebSearch
    additional_tools agent_message compaction compaction_trigger configuration_update
    context_compaction ghost_snapshot image_generation_call reasoning tool_search_call
    tool_search_output web_search_call""".split()
)
# What ends the copy of its parent's history, with which a forked subagent's transcript begins.
SPAWNED = "You are the newly spawned agent."
MAX_TASK = 2_500
UUID_LENGTH = 36
MAX_PENDING = 30_000  # of the output of a command that is still running
_JSON_RESULTS = ('{"chunk_id"', '{"output"', '{"exit_code"', '{"session_id"', '{"wall')
_PATCH_FAILED = r"(?i)verification failed|^script (?:failed|error)|rejected"
_LITERAL = r"""\s*:\s*("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""


def find(sessions: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """Yield the latest file of every thread, since nothing in a file's name tells its project."""
    paths = sorted(_files(sessions, _archive(sessions)), key=os.path.basename)
    latest = {_ids(path)[0]: path for path in paths}
    return (Source(path, id) for id, path in latest.items())


def _archive(sessions: str) -> str:
    return os.path.join(os.path.dirname(sessions), "archived_sessions")


def _files(*tops: str) -> Iterator[str]:
    for top in tops:
        for folder, _, names in os.walk(top):
            for name in names:
                if name.endswith((".jsonl", ".jsonl.zst")):
                    yield f"{folder}{os.sep}{name}"


def _ids(path: str) -> list[str]:
    """Return the id of a file's thread, and then that of its part, if it has one.

    An undo or a new page carries the thread on in a new file, rollout-<time>-<thread>_<part>.
    """
    name = path.rpartition(os.sep)[2].partition(".")[0]
    return [part[-UUID_LENGTH:] for part in name.split("_")]


def _home(path: str) -> str:
    """Return Codex's own folder, from the path of a transcript in it."""
    return path.rpartition(f"sessions{os.sep}")[0].removesuffix("archived_")


def beside(path: str) -> Iterator[Event]:
    return codex_import.original(_home(path), _ids(path)[0])


def base(path: str, first: Json) -> tuple[str, int, bool] | None:
    """Find the file that holds the history of a fork or an undo, neither of which copies it."""
    history = first.get("payload", {}).get("history_base")
    if not history:
        return None
    home = _home(path)
    sessions = f"{home}sessions" if home else PLACES["codex"]()[0]
    for other in _files(os.path.dirname(path), sessions, _archive(sessions)):
        if other != path and _ids(other)[-1] == history["thread_id"]:
            is_undo = _ids(other)[0] == first["payload"]["id"]
            return other, int(history["end_byte_offset"]), is_undo
    return None


def recognises(record: Json) -> bool:
    enveloped = record.get("type") in ("session_meta", "response_item", "event_msg")
    return (enveloped and "payload" in record) or "record_type" in record


class CodexReader(Reader):
    def __init__(self) -> None:
        self.is_known = False  # a fork goes on to repeat its parent's first record
        self.has_items = self.has_turns = self.has_events = False
        self.has_place = self.is_working = False
        self.turns: list[str] = []  # the marks of those that stand
        self.count = 0
        self.calls: dict[str, Json] = {}  # those without a result
        self.imported: Json = {}  # the state of the present turn, if another agent had it

    def events(self, record: Json) -> Iterator[Event]:
        kind, payload = record.get("type"), record.get("payload", record)  # at first, no envelope
        if kind == "event_msg" and payload["type"] == "task_started":
            is_imported = str(payload.get("turn_id")).startswith(codex_import.TURN)
            self.imported = codex_import.begin(payload) if is_imported else {}
        if self.imported:  # whose responses only repeat its events
            return (
                codex_import.events_of(payload, self.imported) if kind == "event_msg" else iter(())
            )
        if kind == "event_msg":
            return self._event(payload)
        if kind == "response_item" or (kind and payload is record):
            return self._response(payload)
        return self._other(kind, payload)

    def is_idle(self, start: bytes) -> bool:
        """Skip reasoning, and the output of a call that is of no interest or has its own item."""
        is_output = b'_call_output"' in start and b"goal_objective" not in start
        return b'"type":"reasoning"' in start or (is_output and not self.calls and self.has_items)

    def _other(self, kind: str | None, payload: Json) -> Iterator[Event]:
        if kind in ("session_meta", None):
            if "id" in payload and not self.is_known:
                self.is_known, self.has_place = True, "cwd" in payload
                self.has_items = payload.get("history_mode") == "paginated"
                yield _session(payload)
                yield events.Place(payload.get("cwd"), (payload.get("git") or {}).get("branch"))
        elif kind == "turn_context":
            yield events.Place(payload.get("cwd"))
        elif kind == "compacted":
            yield events.Compaction(payload.get("message"))
        elif kind not in BOOKKEEPING:
            yield events.Unknown(kind)

    def _event(self, event: Json) -> Iterator[Event]:
        kind = event["type"]
        if kind == "item_completed":
            yield from self._item(event["item"])
        elif kind == "user_message":
            yield from self._typed(event["message"], is_certain=True)
        elif kind == "agent_message":
            yield AgentMessage(event["message"], event.get("phase") == "final_answer")
        elif kind == "exec_command_end":
            if self.calls.pop(event["call_id"], None):
                yield from _ran(event["call_id"], event)
        elif kind == "patch_apply_end":
            if event.get("success"):
                id = event.get("call_id", "")
                self.calls.pop(id, None)
                yield Result(id, is_refused=True)  # the host's own list is the better one
                yield _changed(event["changes"])
        elif kind == "task_started":
            self.has_turns, self.is_working = True, False
        elif kind == "turn_aborted":
            yield End(events.INTERRUPTED)
        elif kind == "error" or (kind == "task_complete" and event.get("error")):
            yield message_text.end_by_error(json.dumps(event.get("error") or event))
        elif kind == "task_complete":
            self.is_working = False
            yield End(events.FINISHED)
        elif kind == "thread_rolled_back":
            kept = max(len(self.turns) - event["num_turns"], 0)
            if kept < len(self.turns):
                yield events.Rollback(self.turns[kept])
            del self.turns[kept:]
        elif kind not in BOOKKEEPING:
            yield events.Unknown(kind)

    def _item(self, item: Json) -> Iterator[Event]:
        kind = item["type"]
        if kind == "UserMessage":
            yield from self._typed(text_of(item["content"]), is_certain=True)
        elif kind == "AgentMessage":
            yield AgentMessage(text_of(item["content"]), item.get("phase") == "final_answer")
        elif kind == "CommandExecution":
            self.has_items = True
            key = _checksum(_command_text(item["command"]))
            begun = [id for id, call in self.calls.items() if key in call.get("commands", ())]
            id = begun[0] if begun else "item"
            self.calls.pop(id, None)
            yield from _ran(id, item)
        elif kind == "FileChange":
            if item.get("status", "completed") == "completed":
                yield _changed(item["changes"])
        elif kind == "HookPrompt":
            yield events.Notice(is_aside=True)
        elif kind == "Plan":
            yield events.Proposal(item["text"])
        elif kind == "SubAgentActivity":
            id, name = item["agent_thread_id"], item.get("agent_path") or events.UNNAMED
            if item["kind"] == "started":
                yield Call(id, errand=name, task=self.calls.pop(item.get("id", ""), {}).get("task"))
            elif item["kind"] != "interacted":
                yield Result(id, int(item["kind"] != "completed"))
        elif kind not in BOOKKEEPING:
            yield events.Unknown(kind)

    def _typed(self, text: str, *, is_certain: bool) -> Iterator[Event]:
        """Read a prompt. It `is_certain` if an event or an item tells of it.

        A mere message in the user's role may be the host's. Those count only until the first
        certain prompt, which takes them back.
        """
        if is_certain and not self.has_events:
            if self.turns:
                yield events.Rollback(self.turns[0], was_misread=True)
            self.has_events, self.turns, self.is_working = True, [], False
        # The editor extension puts the open files above the request.
        if text.lstrip().startswith(("# ", "## My request")):
            text = re.split(r"## My request(?: for Codex)?:", text, maxsplit=1)[-1]
        event: Event = message_text.from_user_role(text, HOST_TEXTS, is_mid_turn=self.is_working)
        if is_certain or isinstance(event, Prompt):
            self.count += 1
            self.is_working = self.has_turns
            self.turns.append(str(self.count))
            yield events.Mark(self.turns[-1])
            if text.startswith(PLAN_LEAD):
                plan = text.partition("\n\n")[2].strip()
                event = events.Proposal(plan, is_approved=True, opens=True)
            yield event

    def _response(self, item: Json) -> Iterator[Event]:
        kind = item["type"]
        if kind == "message":
            yield from self._message(item["role"], item)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            if item.get("name") == "exec" and "update_plan" in (source := item["input"]):
                steps = zip(_literals("step", source), _literals("status", source), strict=True)
                yield events.todo_list(steps)
            yield self._call(item.get("name", "shell"), item["call_id"], item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            if item.get("name") == "goal_objective":
                yield events.Proposal(text_of(item["output"]), is_approved=True)
            else:
                yield from self._output(item["call_id"], item["output"])
        elif kind not in BOOKKEEPING:
            yield events.Unknown(kind)

    def _message(self, role: str, item: Json) -> Iterator[Event]:
        if role == "user" and (notice := _subagent_notice(text_of(item["content"]))):
            yield from _reports({notice.get("agent_path") or notice["agent_id"]: notice["status"]})
        elif role == "user" and not self.has_events:
            text = text_of(item["content"])
            if not self.has_place and (cwd := re.search(r"<cwd>(.+?)</cwd>", text)):
                self.has_place = True
                yield events.Place(cwd[1])
            yield from self._typed(text, is_certain=False)
        elif role == "assistant":
            # Where turns are not recorded, a reply is the only sign that one has ended.
            is_final = item.get("phase") == "final_answer" or not self.has_turns
            yield AgentMessage(text_of(item["content"]).partition("<proposed_plan>")[0], is_final)

    def _call(self, name: str, id: str, item: Json) -> Event:
        if name == "exec":
            return self._script(id, item["input"])
        if name == "apply_patch":
            return self._begin(id, [item.get("input") or json.loads(item["arguments"])["input"]])
        if name == "spawn_agent":  # its errand is known by its thread, which only the output names
            self.calls[id] = {"task": json.loads(item["arguments"]).get("message", "")[:MAX_TASK]}
            return Call()
        if name in ("wait_agent", "wait"):
            self.calls[id] = {"waits": True}
            return Call()
        if name == "close_agent":
            given = json.loads(item["arguments"])
            return Result(given.get("target") or given["id"], 1)  # if it has not reported by now
        if name not in (*SHELL_TOOLS, "write_stdin", "update_plan", "request_user_input"):
            return Call(tool=name, given=item.get("arguments"))
        given = item.get("action") or json.loads(item["arguments"])
        if name == "update_plan":
            return events.todo_list((step["step"], step["status"]) for step in given["plan"])
        if name in SHELL_TOOLS:
            command = _command_text(given.get("cmd") or given["command"])
            return self._begin(id, [command], given.get("workdir"))
        if name == "write_stdin":
            self.calls[id] = {"polls": str(given["session_id"])}
        else:
            questions = {asked["id"]: asked["question"] for asked in given["questions"]}
            return self._ask(id, questions)
        return Call()

    def _ask(self, id: str, questions: dict[str, str]) -> Event:
        """Return the call that puts these questions, and keep them by their ids for the answers."""
        self.calls[id] = {"asks": questions}
        asked = [{"question": question} for question in questions.values()]
        return Call(tool="request_user_input", given={"questions": asked})

    def _begin(self, id: str, commands: list[str], folder: str | None = "") -> Call:
        if "*** Begin Patch" in commands[0]:
            self.calls[id] = {"patches": True}
            return Call(id, paths=patched_files(commands[0]))
        self.calls[id] = {"commands": list(map(_checksum, commands))}
        return Call(id, command="\n".join(commands), folder=folder)

    def _script(self, id: str, source: str) -> Event:
        """Read a call in JavaScript. Only the arguments that are written out can be known."""
        if "*** Begin Patch" in source:
            return self._begin(id, [source])
        if "exec_command" in source or "shell_command" in source:
            if commands := _literals("cmd|command", source):
                folders = _literals("workdir", source)
                return self._begin(id, commands, folders[0] if folders else "")
        elif "write_stdin" in source and (session := re.search(r"session_id\W+(\d+)", source)):
            self.calls[id] = {"polls": session[1]}
        elif "request_user_input" in source:
            asked = zip(_literals("id", source), _literals("question", source), strict=True)
            return self._ask(id, dict(asked))
        return Call()

    def _output(self, id: str, raw: object) -> Iterator[Event]:
        call = self.calls.pop(id, None)
        if isinstance(raw, str) and raw.startswith(SPAWNED) and not call:
            self.is_working = False
            yield events.Spawned()
        elif call and ("task" in call or "waits" in call):
            yield from self._subagent_output(call, text_of(raw))
        else:
            yield from self._command_output(id, call, raw)

    def _subagent_output(self, call: Json, output: str) -> Iterator[Event]:
        answer = json.loads(output, strict=False) if output.startswith("{") else {}
        if "agent_id" in answer:
            name = answer.get("nickname") or events.UNNAMED
            yield Call(answer["agent_id"], errand=name, task=call["task"])
        elif isinstance(answer.get("status"), dict):
            yield from _reports(answer["status"])

    def _command_output(self, id: str, call: Json | None, raw: object) -> Iterator[Event]:
        if call and "polls" in call:
            id = self._call_in_session(call["polls"])
            call = self.calls.pop(id, None)
        if not call:
            return
        code, session, output = _read_output(raw)
        output = call.get("output", "") + output
        if session:
            self.calls[id] = call | {"session": session, "output": output[-MAX_PENDING:]}
        elif "asks" in call:
            yield from _answers(call["asks"], output)
        elif self.has_items:  # which tell it better
            yield Result(id, is_refused=True)
        else:
            has_failed = "patches" in call and (code or re.search(_PATCH_FAILED, output))
            yield Result(id, code, output, is_refused=bool(has_failed))

    def _call_in_session(self, session: str) -> str:
        """Return the id of the command that is still running in this terminal session."""
        return next((id for id, call in self.calls.items() if call.get("session") == session), "")


def _session(meta: Json) -> events.ConversationInfo:
    source, parent = meta.get("source"), ""
    has_subagent_source = isinstance(source, dict) and "subagent" in source
    if has_subagent_source or meta.get("thread_source") == "subagent":
        named = re.search(r'"parent_thread_id": "([^"]+)"', json.dumps(meta))
        parent = named[1] if named else "unknown"
    fork_of = meta.get("forked_from_id") or ""
    return events.ConversationInfo(
        meta["id"], parent=parent, fork_of=fork_of, is_headless=source == "exec"
    )


def _subagent_notice(text: str) -> Json:
    """Return what a `<subagent_notification>` says, or nothing for any other text."""
    notice = re.fullmatch(r"(?s)\s*<(subagent_notification)>(.*)</\1>\s*", text)
    return dict(json.loads(notice[2], strict=False)) if notice else {}


def _reports(statuses: Json) -> Iterator[Event]:
    """End the errands of the subagents that have completed or failed, by their threads' ids."""
    for id, status in statuses.items():
        if isinstance(status, dict):  # that of one still at work is a word
            yield Result(id, int("completed" not in status))
            if report := status.get("completed"):
                yield events.SubagentMessage(report, id, is_report=True)


def _checksum(command: str) -> int:
    """Stand for a command in the stored state, which must hold no secret."""
    return zlib.crc32(command.encode("utf-8", "replace"))


def _ran(id: str, done: Json) -> tuple[Call, Result]:
    """Return both events of a command, from the one record that tells of its end."""
    folder = done.get("cwd")
    code, output = done.get("exit_code"), done.get("aggregated_output") or ""
    call = Call(id, command=_command_text(done["command"]), folder=folder)
    call.is_background = True  # it may end after its turn has
    return call, Result(id, None if code == -1 else code, output)


def _changed(changes: Json) -> events.Edited:
    return events.Edited(change.get("move_path") or path for path, change in changes.items())


def _answers(questions: Json, output: str) -> Iterator[Prompt]:
    start = output.find("{")  # a script's output has a head
    given = json.loads(output[start:])["answers"] if start >= 0 else {}
    for id, answer in given.items():
        parts = (part.removeprefix("user_note: ") for part in answer["answers"])
        yield Prompt(". ".join(parts), question=questions.get(id, id))


def _command_text(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    if len(command) > 2 and command[-2] in ("-lc", "-c", "-Command"):
        return command[-1]
    return " ".join(command)


def _literals(key: str, source: str) -> list[str]:
    """Return the strings that JavaScript source gives to a key, or to one of `key|other`."""
    if "|" not in key and key not in source:
        return []
    return [_unquoted(literal) for literal in _literal_pattern(key).findall(source)]


@cache
def _literal_pattern(key: str) -> re.Pattern[str]:
    return re.compile(rf"""(?s)\b(?:{key})["']?{_LITERAL}""")


def _unquoted(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    try:
        return str(json.loads(literal))
    except ValueError:
        return re.sub(r"(?s)\\(.)", lambda c: "\n" if c[1] == "n" else c[1], literal[1:-1])


def _read_output(raw: object) -> tuple[int | None, str, str]:
    """Return the exit code, the session of a command that is still running, and the output."""
    text = text_of(raw.get("content") if isinstance(raw, dict) else raw)
    head, separator, body = text.partition("Output:\n")
    if not separator or head.startswith("{"):
        head, body = "", text
    if body.lstrip().startswith(_JSON_RESULTS):
        try:
            result = json.loads(body)
            code = result.get("exit_code", result.get("metadata", {}).get("exit_code"))
            return code, str(result.get("session_id") or ""), str(result.get("output", ""))
        except ValueError:
            pass
    if status := re.search(r"(?:exited with code|Exit code:) (-?\d{1,9})|session ID (\d+)", head):
        code = int(status[1]) if status[1] else None
        return code, status[2] or "", body
    return None, "", text


FORMAT = TranscriptFormat(
    usual_places=("~/.codex/sessions",),
    find=find,
    recognises=recognises,
    reader=CodexReader,
    beside=beside,
    base=base,
)
