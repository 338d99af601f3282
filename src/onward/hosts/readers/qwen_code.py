"""Read Qwen Code's transcripts, `~/.qwen/projects/<slug of the folder>/chats/<id>.jsonl`.

It began as a fork of Gemini CLI, and keeps the form of its messages.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from onward.base import fs
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Notice, Prompt, Result
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat, find_by_slug
from onward.model import Json

EDIT_TOOLS = ("edit", "write_file", "notebook_edit")
COMMAND_RESULT = (
    r"(?s)Command: .*?\nOutput: (?P<output>.*)\nError: .*?\nExit Code: (?P<code>-?\d{1,9})?"
)
HOOK_CONTEXT = "<qwen:user-prompt-submit-context>"
AFTER_SUMMARY = "\n\nResume the prior task using the summary above."
# How the host's own records begin that say nothing of the work.
BOOKKEEPING = (
    "agent_", "at_command", "attribution_snapshot", "background_task_completed",
    "branch_checkpoint", "custom_title", "file_history_snapshot", "goal_", "managed_session",
    "omni_recall", "parent_session", "session_", "slash_command", "user_text_elements",
)  # fmt: skip


def find(projects: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    for below in ("chats", os.path.join("chats", "archive")):
        sources = find_by_slug(projects, roots, ids, below)
        yield from (source for source in sources if "." not in source.id)  # other files lie there


def helpers(path: str) -> list[str]:
    """List the subagents' files, `subagents/<id>/*.jsonl` beside `chats`."""
    chats, name = os.path.split(path)
    chats = chats.removesuffix(f"{os.sep}archive")
    folder = os.path.join(os.path.dirname(chats), "subagents", name.removesuffix(".jsonl"))
    return [os.path.join(folder, name) for name in fs.names_in(folder) if name.endswith(".jsonl")]


def recognises(record: Json) -> bool:
    message = record.get("message")
    return "parentUuid" in record and isinstance(message, dict) and "parts" in message


class QwenReader(Reader):
    def __init__(self) -> None:
        self.place: list[str | None] = []
        self.is_subagent = False

    def events(self, record: Json) -> Iterator[Event]:
        if not self.place:
            self.is_subagent = bool(record.get("isSidechain"))
        happened = self._record(record)
        return message_text.as_subagent_talk(happened) if self.is_subagent else happened

    def _record(self, record: Json) -> Iterator[Event]:
        kind, subtype = record["type"], record.get("subtype", "")
        details = record.get("systemPayload") or {}
        if not self.place:
            id, origin = record["sessionId"], record.get("forkedFrom", {}).get("sessionId", "")
            yield events.ConversationInfo(id, parent=id if self.is_subagent else "", fork_of=origin)
        place = [record.get("cwd"), record.get("gitBranch")]
        if place != self.place:
            self.place = place
            yield events.Place(*place)
        parts = record.get("message", {}).get("parts", ())
        if kind == "user":
            yield from _user(record, subtype, details, parts)
        elif kind == "assistant":
            calls = [part["functionCall"] for part in parts if "functionCall" in part]
            words = "".join(part.get("text", "") for part in parts if not part.get("thought"))
            yield events.AgentMessage(words, is_final=not calls)
            for call in calls:
                yield from message_text.read_or_count(_call, call)
        elif kind == "tool_result":
            for part in parts:
                if "functionResponse" in part:
                    yield from _result(part["functionResponse"], record.get("toolCallResult") or {})
        elif subtype == "rewind":
            yield events.Rollback(record["parentUuid"] or "")
        else:
            yield from _system(subtype or kind, details)


def _user(record: Json, subtype: str, details: Json, parts: Sequence[Json]) -> Iterator[Event]:
    if subtype not in ("", "mid_turn_user_message", "realtime_message"):
        yield Notice(is_aside=subtype == "cron")
        return
    if not subtype:  # a rewind has the same `parentUuid` as the prompt that it takes back
        yield events.Mark(record["parentUuid"] or "")
    typed = details.get("displayText", "")
    if not typed or "[Pasted Content " in typed:
        sent = [part for part in parts if not part.get("text", "").startswith(HOOK_CONTEXT)]
        typed = message_text.text_of(sent).partition("--- Content from referenced")[0]
    yield message_text.from_user_role(typed, is_mid_turn=subtype == "mid_turn_user_message")


def _call(call: Json) -> Iterator[Event]:
    id, name, given = call.get("id", ""), call["name"], call.get("args", {})
    if name == "tool_call":  # the way to the tools that the model has to look up first
        name, given = given["name"], given.get("arguments", {})
    if name == "run_shell_command":
        yield Call(id, command=given["command"], folder=given.get("directory"))
    elif name in EDIT_TOOLS:
        yield Call(id, paths=[given.get("file_path") or given["notebook_path"]])
    elif name == "todo_write":
        yield events.todo_list((todo["content"], todo["status"]) for todo in given["todos"])
    elif name == "exit_plan_mode":
        yield events.Proposal(given["plan"])
    elif name == "agent":
        yield Call(id, errand=given.get("description") or events.UNNAMED, task=given.get("prompt"))
    else:
        yield Call(id, tool=name, given=given)


def _result(answer: Json, outcome: Json) -> Iterator[Event]:
    id, response = answer.get("id", ""), answer["response"]
    text = str(response.get("output") or response.get("error") or "")
    shown = outcome.get("resultDisplay")
    if not isinstance(shown, dict):
        shown = {}
    # A command that fails is an "error" too, and a subagent's records have only the text.
    if ran := re.match(COMMAND_RESULT, text):
        yield Result(id, int(ran["code"]) if ran["code"] else None, ran["output"])
    elif shown.get("type") == "shell_result":
        yield Result(id, shown.get("exitCode"), shown.get("output", ""))
    else:
        yield Result(id, output=text, is_refused="error" in response)
    if shown.get("type") == "ask_user_question_answers":
        for given in shown["answers"]:
            yield Prompt(given["answer"], question=given["question"])
    elif shown.get("type") == "plan_summary" and text.startswith("User approved"):
        yield events.Proposal(shown["plan"], is_approved=True)
    if outcome.get("status") == "cancelled":
        yield End(events.INTERRUPTED)


def _system(subtype: str, details: Json) -> Iterator[Event]:
    if subtype == "chat_compression":
        # One that only drops old results of tools has no summary.
        first = message_text.text_of(details["compressedHistory"][0]["parts"])
        yield events.Compaction(first.rpartition(AFTER_SUMMARY)[0])
    elif subtype == "ui_telemetry":
        event = details["uiEvent"]
        # Only the agent's own turns are numbered so: not a subagent's, or a request for a title.
        is_own = re.fullmatch(r"[^#]+#{8}\d+", event.get("prompt_id", ""))
        if event["event.name"] == "qwen-code.api_error" and is_own:
            yield message_text.end_by_error(
                f"{event.get('error_type')} {event.get('error_message')}"
            )
    elif subtype == "turn_result":  # only under an editor or `qwen serve`
        if details["state"] == "cancelled":
            yield End(events.INTERRUPTED)
        elif details["state"] == "error":
            yield message_text.end_by_error(details["error"]["message"])
    elif subtype == "goal_state" and details.get("cause") in ("create", "replace", "edit"):
        yield Prompt(details["snapshot"]["goal"]["objective"])
    elif not subtype.startswith(BOOKKEEPING):
        yield events.Unknown(subtype)


FORMAT = TranscriptFormat(
    usual_places=("~/.qwen/projects",),
    find=find,
    recognises=recognises,
    reader=QwenReader,
    helpers=helpers,
)
