"""Read Letta Code's transcripts, `~/.letta/lc-local-backend/conversations/<key>/messages.jsonl`.

Only its local backend keeps them on this machine. It has no rewind.
"""

import html
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence

from onward.base import fs
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Result
from onward.hosts.readers import pi
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat
from onward.model import Json

DEFAULT = "default"  # every agent has a conversation of this name, so that goes by the agent's id
# A result is seldom marked as an error, so its words must tell what became of the call.
EDITED = r'(?:\{"message":")?Success'
NOT_RUN = (
    "Error: request to call tool denied", "Error: Tool execution denied",
    "Foreground `sleep` is blocked", "This command is blocked",
)  # fmt: skip
NO_EXIT_CODE = (
    "Command is still running", "Command running in background", "Command timed out",
    "Terminated by signal",
)  # fmt: skip
LEFT_OPEN = ("The agent harness automatically closed", "Turn did not complete")  # after a crash
INTERRUPTION = "Interrupted by user"
REMINDER = r"(?s)<system-reminder>.*</system-reminder>\s*"
MOVED = r".*? changed to (.+)\.\n"
# In the notification that a subagent has ended: a line of ids, and then its report.
SUBAGENT_REPORT = r"(?s)<result>subagent_type=[^\n<]*\n([^<]*)</result>"
ANSWERS = r"<ask-user-question-response>([^<]*)</ask-user-question-response>"
# The user's own words may come in one message with it.
NOTIFICATION = (
    r"(?s)<task-notification>.*?</task-notification>"
    r"(?:\s*<external-tool-result>.*?</external-tool-result>)?"
    r"(?:\s*Full transcript available at:[^\n]*)?"
)
SKILL = r"(?s)<skill-content name=.*</skill-content>"


def find(folder: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """Yield all but subagents' transcripts, which name no parent and often copy its prompts."""
    agents = os.path.join(os.path.dirname(folder), "agents")
    records = (fs.read_json(os.path.join(agents, name)) for name in fs.names_in(agents))
    subagents = [agent.get("id") for agent in records if "role:subagent" in str(agent.get("tags"))]
    for name in fs.names_in(folder):
        about = fs.read_json(os.path.join(folder, name, "conversation.json"))
        id, agent = about.get("id", name), about.get("agent_id", name)
        if not about.get("hidden") and agent not in subagents:
            path = os.path.join(folder, name, "messages.jsonl")
            yield Source(path, str(agent if id == DEFAULT else id))


class LettaReader(Reader):
    def __init__(self) -> None:
        self.seen: list[str] = []  # a message that has changed is written again, under its id

    def events(self, record: Json) -> Iterator[Event]:
        kind = record["type"]
        if kind == "session":
            yield events.ConversationInfo("" if record["id"] == DEFAULT else record["id"])
            yield events.Place(record.get("cwd"))
        elif kind == "compaction":
            yield events.Compaction(record["summary"])
        elif kind == "message":
            yield from self._message(record["message"])
        else:
            yield events.Unknown(kind)

    def _message(self, message: Json) -> Iterator[Event]:
        id, role = message["id"], message["role"]
        if id not in self.seen:
            self.seen = [*self.seen[-199:], id]
        elif role == "user" or id != self.seen[-1]:
            return
        if role == "user":
            yield from _user(message)
        elif role == "assistant":
            yield from pi.reply(message, _call)
        elif role == "toolResult":
            yield from _result(message)
        else:
            yield events.Unknown(role)


def _texts(message: Json) -> list[str]:
    return [block["text"] for block in message["content"] if block["type"] == "text"]


def _user(message: Json) -> Iterator[Event]:
    about, texts = message.get("metadata", {}), _texts(message)
    if about.get("conversation_id") == DEFAULT:
        yield events.ConversationInfo(about["agent_id"])
    if "compaction" in about:  # in a fork, which has it as a message
        yield events.Compaction(about["compaction"]["summary"])
        return
    reminders = [text for text in texts if re.fullmatch(REMINDER, text)]
    for reminder in reminders:
        # A conversation can be taken up in another folder.
        if folder := re.search(r"(?m)^- \*\*Current working directory\*\*: (.+)", reminder):
            yield events.Place(folder[1])
    typed = "\n".join(re.sub(SKILL, "", text) for text in texts if text not in reminders)
    for notification in re.findall(NOTIFICATION, typed):
        yield from _notification(notification)
    yield message_text.from_user_role(re.sub(NOTIFICATION, "", typed))


def _notification(text: str) -> Iterator[Event]:
    """Read a subagent's report, or the user's answers to the agent's questions."""
    for report in re.findall(SUBAGENT_REPORT, text):
        yield events.SubagentMessage(html.unescape(report).strip(), is_report=True)
    for response in re.findall(ANSWERS, text):
        for question, answer in json.loads(html.unescape(response)).get("answers", {}).items():
            yield events.Prompt(answer, question=question)


def _call(call: Json) -> Iterator[Event]:
    id, tool, given = call["id"], call["name"], call["arguments"]
    if tool == "Bash":
        yield Call(id, command=given["command"])
    elif tool == "exec_command":
        yield Call(id, command=given["cmd"], folder=given.get("workdir"))
    elif tool in ("Edit", "Write"):
        yield Call(id, paths=[given["file_path"]])
    elif tool == "ApplyPatch":
        yield Call(id, paths=message_text.patched_files(given["input"]))
    elif tool == "UpdatePlan":
        yield events.todo_list((step["step"], step["status"]) for step in given["plan"])
    elif tool == "Agent":
        yield Call(id, errand=given.get("description") or events.UNNAMED)
        if task := given.get("prompt"):  # the subagent's own transcript is not read
            yield events.SubagentMessage(task, id, is_task=True)
    else:
        yield Call(id, tool=tool, given=given)


def _result(message: Json) -> Iterator[Event]:
    id, tool, output = message["toolCallId"], message["toolName"], "\n".join(_texts(message))
    if output.startswith(INTERRUPTION):
        yield End(events.INTERRUPTED)
    elif output.startswith(LEFT_OPEN):
        return
    elif output.startswith(NOT_RUN):
        yield Result(id, is_refused=True)
    elif tool in ("Edit", "Write", "ApplyPatch"):
        yield Result(id, is_refused=not re.match(EDITED, output))
    elif tool == "Bash":
        if status := re.match(r"Exit code: (-?\d{1,9})\n?", output):
            yield Result(id, int(status[1]), output[status.end() :])
        elif output.startswith(NO_EXIT_CODE):
            yield Result(id, None, output)
        else:  # a user's denial is marked as an error, and holds only their reason
            yield Result(id, 0, output, is_refused=bool(message.get("isError")))
    elif tool == "exec_command":
        head, _, rest = output.partition("\nOutput:\n")
        status = re.search(r"(?m)^Process exited with code (-?\d{1,9})", head)
        code = int(status[1]) if status else None
        yield Result(id, code, rest, is_refused=not head.startswith("Chunk ID"))
    elif tool in ("TaskCreate", "TaskUpdate") and output.startswith("{"):
        tasks = json.JSONDecoder().raw_decode(output)[0]["tasks"]  # a mod may add to it
        yield events.todo_list((task["subject"], task["status"]) for task in tasks)
    else:
        yield Result(id)
        if tool == "SetWorkingDirectory" and (moved := re.match(MOVED, output)):
            yield events.Place(moved[1])


FORMAT = TranscriptFormat(
    usual_places=("~/.letta/lc-local-backend",),
    find=find,
    recognises=pi.is_lettas,
    reader=LettaReader,
)
