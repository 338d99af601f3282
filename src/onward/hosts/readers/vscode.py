"""Read Copilot's chats in VS Code, `<User>/workspaceStorage/<hash>/chatSessions/<id>.jsonl`.

Such a file is a log of changes to one document. Older versions wrote the document, as `<id>.json`.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from onward.base import dates, fs
from onward.hosts import events, message_text, read_jsonl
from onward.hosts.events import Call, End, Event, Result
from onward.hosts.readers import editor_storage
from onward.hosts.readers.transcript_format import Source, may_lie_under
from onward.model import Json

CHATS = "chatSessions"
HOOKS_COPY = os.path.join("GitHub.copilot-chat", "transcripts")  # in the form of Copilot CLI
WHOLE, SET, APPEND, DELETE = range(4)  # the kinds of change
COMPLETE, CANCELLED, FAILED = 1, 2, 3  # the states of a response
LONGEST_SILENCE = 3_600  # seconds from the last known time of a request to its end
DENIED, SKIPPED = 0, 5  # the user's answers to a call
# What they change is told by a part of its own.
EDIT_TOOLS = frozenset(
    """applyPatch createFile editFiles editNotebook insertEdit multiReplaceString replaceString
    vscode_editFile_internal""".split()
)
EDIT_PARTS = ("textEditGroup", "notebookEditGroup", "codeblockUri", "undoStop")
DISPLAY_PARTS = frozenset(
    """clearToPreviousToolInvocation codeblockUri command confirmation disabledClaudeHooks
    elicitationSerialized extensions hook info markdownVuln mcpServersStarting multiDiffData
    planReview prepareToolInvocation progressMessage progressTaskSerialized pullRequest thinking
    treeData undoStop warning""".split()
)


def find(storage: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    may_be_ours = may_lie_under(roots)
    for name, folder in editor_storage.windows(storage).items():
        if (is_ours := may_be_ours(folder)) or ids:
            for id, path in _chats(os.path.join(storage, name)).items():
                if is_ours or id in ids:
                    yield Source(path, id, folder)


def _chats(window: str) -> dict[str, str]:
    """Return the file of each chat. Where there is a log, a document beside it is out of date."""
    chats, copies, found = os.path.join(window, CHATS), os.path.join(window, HOOKS_COPY), {}
    # A copy counts for a chat that was never saved. It also outlives one that the user deleted,
    # but then the folder of chats has changed since.
    changed = os.path.getmtime(chats) if os.path.isdir(chats) else 0
    for name in fs.names_in(copies):
        with suppress(OSError):
            if os.path.getmtime(path := os.path.join(copies, name)) > changed:
                found[name.partition(".")[0]] = path
    for name in sorted(fs.names_in(chats)):
        if name.endswith((".json", ".jsonl")):
            found[name.partition(".")[0]] = os.path.join(chats, name)
    return found


def recognises(record: Json) -> bool:
    chat = record.get("v") if record.get("kind") == WHOLE else record
    return isinstance(chat, dict) and "requests" in chat and "responderUsername" in chat


def read(source: Source) -> Iterator[Event]:
    chat, sent = _replayed(source.path)
    yield events.ConversationInfo(source.id or chat.get("sessionId", ""))
    window = os.path.dirname(os.path.dirname(source.path))
    yield events.Place(source.cwd or editor_storage.folder_of(window))
    standing = set(map(_key, chat["requests"]))
    read_request = partial(_request, saved=dates.stamp(os.path.getmtime(source.path)))
    for key, request in sent.items():
        happened = message_text.read_or_count(read_request, request)
        hidden = request.get("shouldBeRemovedOnSend")  # with `afterUndoStop`, only in part
        if key in standing and not (hidden and "afterUndoStop" not in hidden):
            yield from happened
        elif not _is_machine_text(request):
            yield from events.taken_back(happened)


def _replayed(path: str) -> tuple[Json, dict[str, Json]]:
    """Return the chat as it stands, and every request that it has held."""
    chat: Json = {}
    sent: dict[str, Json] = {}
    for change in read_jsonl.whole_file(path):
        with suppress(*message_text.ODD_RECORD):  # so that one odd change spares the others
            if change.get("kind", WHOLE) == WHOLE:
                chat = change.get("v", change)
            else:
                _apply(change, chat)
            is_within_a_request = len(change.get("k", ())) > 2
            if not is_within_a_request:
                sent |= {_key(request): request for request in chat["requests"]}
    return chat, sent


def _key(request: Json) -> str:
    return str(request.get("requestId") or request.get("timestamp"))


def _apply(change: Json, chat: Json) -> None:
    *way, key = change["k"]
    if way[:2] == ["requests", len(chat["requests"])]:  # the line that added it is damaged
        chat["requests"].append({})
    holder: Any = chat
    for step in way:
        holder = holder[step]
    if change["kind"] == SET:
        holder[key] = change.get("v")
    elif change["kind"] == DELETE:
        holder[key] = None
    elif change["kind"] == APPEND:
        holder[key] = [*(holder.get(key) or [])[: change.get("i")], *(change.get("v") or ())]


def _is_machine_text(request: Json) -> bool:
    """Tell whether VS Code sent it, or a click on a button such as "Continue"."""
    return bool(request.get("isSystemInitiated") or request.get("confirmation"))


def _request(request: Json, saved: str) -> list[Event]:
    began = dates.from_milliseconds(request.get("timestamp"))
    text = request["message"]["text"]
    prompt = events.Notice() if _is_machine_text(request) else message_text.from_user_role(text)
    prompt.date = began
    parts = [part for part in request.get("response") or () if isinstance(part, dict)]
    happened = [prompt, *_response(parts, began), *_end(request)]
    # Only commands tell their time. The rest had happened by the next time that is known.
    date = dates.from_milliseconds((request.get("modelState") or {}).get("completedAt")) or saved
    # VS Code ends an unfinished request when its chat is next opened, perhaps weeks later.
    if last_known := max(event.date for event in happened):
        date = min(date, dates.stamp(dates.seconds(last_known) + LONGEST_SILENCE))
    for event in reversed(happened):
        date = event.date = event.date or date
    return happened


def _response(parts: Sequence[Json], clock: str) -> Iterator[Event]:
    words = ""
    for part, following in zip(parts, [*parts[1:], {}], strict=False):
        kind = part.get("kind")
        if kind == "inlineReference":
            words += _name(part)
        elif kind is None:
            text = part.get("value", "")
            if text.strip("`\n") or following.get("kind") not in EDIT_PARTS:  # else an edit's frame
                words += text
        elif kind not in DISPLAY_PARTS:
            yield events.AgentMessage(words)
            words = ""
            for event in message_text.read_or_count(_action, part):
                if isinstance(event, Call) and event.command:
                    event.date = event.date or clock  # or the check would seem newer than it is
                clock = event.date or clock
                yield event
    yield events.AgentMessage(words)


def _name(part: Json) -> str:
    """Return the file or the symbol that a reply shows as a link."""
    link = part.get("inlineReference") or {}
    name = part.get("name") or link.get("name")
    uri = link.get("uri") or link
    return str(name or uri.get("path", "").rpartition("/")[2])


def _path(uri: Json) -> str:
    return str(uri.get("fsPath") or uri["path"])


def _action(part: Json) -> Iterator[Event]:
    kind = part["kind"]
    if kind in EDIT_PARTS:
        yield events.Edited([_path(part["uri"])])
    elif kind == "workspaceEdit":
        uris = (edit.get(side) for edit in part["edits"] for side in ("oldResource", "newResource"))
        yield events.Edited(map(_path, filter(None, uris)))
    elif kind == "questionCarousel":
        yield from _answers(part)
    elif kind == "toolInvocationSerialized":
        subagent = part.get("subAgentInvocationId") or ""
        for event in _call(part):
            event.subagent, event.is_background = subagent or event.subagent, bool(subagent)
            yield event
    else:
        yield events.Unknown(kind)


def _answers(part: Json) -> Iterator[Event]:
    for question in part["questions"]:
        answer = (part.get("data") or {}).get(question["id"]) or ""
        if isinstance(answer, dict):
            picked = [*answer.get("selectedValues", ()), answer.get("selectedValue")]
            answer = ", ".join(filter(None, [*picked, answer.get("freeformValue")]))
        if not answer.startswith(message_text.NOBODY_THERE):
            asked = _text(question.get("message")) or question["title"]
            yield events.Prompt(answer, question=asked)


def _text(markdown: Json | str | None) -> str:
    return str(markdown.get("value", "") if isinstance(markdown, dict) else markdown or "")


def _call(part: Json) -> Iterator[Event]:
    id, tool = part.get("toolCallId", ""), part["toolId"].removeprefix("copilot_")
    details, answer = part.get("toolSpecificData") or {}, part.get("isConfirmed", True)
    is_refused = answer.get("type") in (DENIED, SKIPPED) if isinstance(answer, dict) else not answer
    if is_refused or tool in EDIT_TOOLS:
        yield Call()  # only a sign that the agent was at work
    elif "commandLine" in details or details.get("kind") == "terminal":
        yield from _command(id, details)
    elif details.get("kind") == "todoList":
        steps = ((step["title"], step["status"].replace("-", "_")) for step in details["todoList"])
        yield events.todo_list((t, "pending" if s == "not_started" else s) for t, s in steps)
    elif details.get("kind") == "subagent" and not part.get("subAgentInvocationId"):
        name = details.get("description") or events.UNNAMED
        yield Call(id, errand=name, task=details.get("prompt"))
        if report := details.get("result"):
            yield events.SubagentMessage(report, id, is_report=True)
            yield Result(id)
    elif (part.get("source") or {}).get("type") == "extension" and tool == part["toolId"]:
        yield Call()  # not Copilot's own, so it says nothing of a change in the host
    else:
        message = part.get("invocationMessage")
        uris = list(message.get("uris", {}).values()) if isinstance(message, dict) else []
        yield Call(tool=tool, given={"path": _path(uris[0])} if uris else {"what": _text(message)})


def _command(id: str, details: Json) -> Iterator[Event]:
    line, state = details.get("commandLine") or {}, details.get("terminalCommandState") or {}
    command = line.get("userEdited") or line.get("original") or details["command"]
    call = Call(id, command=command, folder=details.get("cwd") and _path(details["cwd"]))
    call.date = dates.from_milliseconds(state.get("timestamp"))
    yield call
    output = (details.get("terminalCommandOutput") or {}).get("text", "")
    if "exitCode" in state or output:
        result = Result(id, state.get("exitCode"), output.replace("\r\n", "\n"))
        ended = dates.seconds(call.date) + state.get("duration", 0) / 1000
        result.date = call.date and dates.stamp(ended)
        yield result


def _end(request: Json) -> Iterator[Event]:
    state, result = (request.get("modelState") or {}).get("value"), request.get("result")
    error = (result or {}).get("errorDetails") or {}
    if state == CANCELLED or request.get("isCanceled") or error.get("code") == "canceled":
        yield End(events.INTERRUPTED)
    elif error.get("isQuotaExceeded") or error.get("isRateLimited"):
        yield End(events.USAGE_LIMIT)
    elif error or state == FAILED:
        yield message_text.end_by_error(error.get("message", ""))
    elif state == COMPLETE or (state is None and result):
        yield End(events.FINISHED)
