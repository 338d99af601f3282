"""Gemini CLI. Its transcripts lie in `~/.gemini/tmp/<slug>/chats/`: one JSON document in older
versions, and now a log of updates in which a message is written again as its tool calls go on."""

from __future__ import annotations

import os
import re

from onward import fs
from onward.hosts import messages, spec
from onward.hosts.spec import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from onward.hosts.recorder import Recorder
    from onward.model import Json

HOME = "{GEMINI_CLI_HOME:~}/.gemini"
SETTINGS = Place(".gemini/settings.json", f"{HOME}/settings.json")
AFTER_SUMMARY = "Got it. Thanks for the additional context!"
REMEMBERED_IDS = 500


def find(root: str, ids: Collection[str]) -> Iterator[spec.Source]:
    projects = spec.expand(f"{HOME}/tmp")
    for slug in fs.names_in(projects):
        chats = os.path.join(projects, slug, "chats")
        cwd = _project_of(chats) or (root if _is_hash_of(slug, root) else "")
        for name in fs.names_in(chats) if cwd.startswith(root) else ():
            path = os.path.join(chats, name)
            if name.startswith("session-") and (
                id := re.search(r'"sessionId": ?"(.+?)"', _head(path))
            ):
                yield spec.Source(path, id[1], cwd)


def _head(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read(4096).decode("utf-8", "replace")
    except OSError:
        return ""


def _project_of(chats: str) -> str:
    return _head(os.path.join(os.path.dirname(chats), ".project_root")).strip()


def _is_hash_of(slug: str, root: str) -> bool:
    """How older versions named a project's folder."""
    if len(slug) != 64:
        return False
    import hashlib

    return slug == hashlib.sha256(os.fsencode(root)).hexdigest()


def feed(record: Json, log: Recorder) -> None:
    if "sessionId" in record:
        log.id = str(record["sessionId"])
        log.parent = "unknown" if record.get("kind") == "subagent" else ""
        for message in record.get("messages", ()):
            log.take(message, _message)
    elif "type" in record:
        _message(record, log)
    elif "$patch" in record:
        log.memo["copying"] = False


def _message(message: Json, log: Recorder) -> None:
    kind, text = message["type"], messages.text_of(message.get("content"))
    if kind == "gemini" and text == AFTER_SUMMARY:
        # A compression: the user's turn just before was its summary, and copies of old ones follow.
        log.withdraw(log.memo.pop("last_prompts", 0))
        log.ending, log.memo["copying"] = log.memo.get("ending", log.ending), True
    elif log.memo.get("copying"):
        return
    elif kind == "user" and _is_new(message["id"], log):
        typed = messages.text_of(message.get("displayContent")) or text
        log.memo["ending"], before = log.ending, len(log.prompts)
        log.prompt(
            messages.without_host_elements(typed.partition("--- Content from referenced")[0])
        )
        log.memo["last_prompts"] = len(log.prompts) - before
    elif kind == "gemini":
        if _is_new(message["id"], log):
            log.say(text)
            log.end(messages.ending_after_words(text) if text.strip() else spec.CUT_OFF)
        for call in message.get("toolCalls", ()):
            log.take(call, _call)
    elif kind == "error":
        log.end(messages.ending_after_error(text))
    elif kind == "info" and text.startswith("Request cancelled"):
        log.end(spec.INTERRUPTED)


def _is_new(id: str, log: Recorder) -> bool:
    seen = log.memo.setdefault("seen", [])
    if id in seen:
        return False
    seen[:] = [*seen[-REMEMBERED_IDS:], id]
    return True


def _call(call: Json, log: Recorder) -> None:
    name, arguments, status = call["name"], call["args"], call["status"]
    folder = arguments.get("dir_path") or arguments.get("directory") or ""
    if status not in ("success", "error", "cancelled"):
        log.end(spec.CUT_OFF)
        if name == "run_shell_command":
            log.begin(call["id"], arguments["command"], folder)
    elif _is_new(call["id"], log):
        log.end(spec.INTERRUPTED if status == "cancelled" else spec.CUT_OFF)
        log.calls.pop(call["id"], None)
        if name == "run_shell_command":
            log.ran(arguments["command"], *_result(call), folder)
        elif name in ("replace", "write_file") and status == "success":
            log.edit(arguments["file_path"])
        elif name == "write_todos":
            log.set_plan((todo["description"], todo["status"]) for todo in arguments["todos"])


def _result(call: Json) -> tuple[int | None, str]:
    """A failed command's status is "success" too; only a line of its output tells."""
    if call["status"] != "success":
        return None, ""
    text = call["result"][0]["functionResponse"]["response"]["output"]
    text = text.partition("\nProcess Group PGID:")[0].partition("Output: ")[2]
    code = re.search(r"\nExit Code: (-?\d{1,9})(?:\n.*){0,3}$", text[-300:])
    return int(code[1]) if code else 0, text


def _reply(event: str, meaning: str, text: str) -> Json:
    if meaning in (spec.STOP, spec.DECLINE):
        return {"decision": "deny", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _entry(event: str, meaning: str) -> Json:
    command = spec.hook_command("gemini-cli", event)
    hook = {"name": "onward", "type": "command", "command": command, "timeout": 10_000}  # ms
    return {"hooks": [hook]}


HOST = spec.Host(
    marks=[".gemini", f"{HOME}/projects.json"],  # ~/.gemini alone may be Antigravity's
    programs=["gemini"],
    skills=Place(spec.SHARED_SKILLS, f"~/{spec.SHARED_SKILLS}"),
    instructions=["GEMINI.md"],
    user_instructions=f"{HOME}/GEMINI.md",
    server=spec.Server(SETTINGS),
    hooks=spec.Hooks(
        file=SETTINGS,
        events={
            "SessionStart": spec.START,
            "BeforeAgent": spec.PROMPT,
            "BeforeTool": spec.BEFORE,
            "AfterTool": spec.TOOL,
            "AfterAgent": spec.STOP,
        },
        reply=_reply,
        entry=_entry,
        compaction_mark=b'"removeIds":',
    ),
    transcripts=spec.Transcripts(
        find=find,
        recognises=lambda record: "sessionId" in record and "projectHash" in record,
        feed=feed,
        beside=lambda path, log: log.at(_project_of(os.path.dirname(path))),
    ),
    launch=["-i"],
    afterwards="trust this folder when Gemini CLI asks",
)
