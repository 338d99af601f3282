"""The MCP server.

It lives outside any sandbox, so it offers nothing that runs a command or reads a given file.
"""

import json
import os
import threading
import time
from contextlib import suppress
from typing import Any

from anyio import move_on_after, to_thread
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import (
    CallToolResult,
    ClientCapabilities,
    InputRequiredResult,
    ListRootsRequest,
    ListRootsResult,
    Root,
    RootsCapability,
    TextContent,
    Tool,
    ToolAnnotations,
)

from onward import __version__
from onward.actions.resume import resume
from onward.base import fs, places
from onward.base.redact import printable
from onward.base.text import capitalised, sentence
from onward.commands.arguments import Argument, checked
from onward.commands.table import COMMANDS
from onward.entrance import enter
from onward.errors import OnwardError
from onward.hosts import table
from onward.model import KINDS, Json, new_id
from onward.repo.locate import NOTES_FOLDER, find_root, is_home
from onward.tasks import follow_conversation
from onward.workspace.workspace import Workspace

INSTRUCTIONS = (
    "Onward is working memory for tasks that outlast a conversation. Call resume when the user "
    "asks to resume or continue. In long work call start once, note each rule, decision and dead "
    "end as it comes, and checkpoint at milestones and before you stop."
)
RESUME = (
    "Check this brief against the repository, tell me in five lines where it stands, and carry on."
)
RENAMED = {"experiment add": "experiment", "experiment list": "experiments"}
# Each tool's command. Given n, the tool `experiment` runs `experiment set` instead.
TOOLS = {
    RENAMED.get(name, name.replace(" ", "_")): name
    for name, command in COMMANDS.items()
    if command.access and name != "experiment set"
}
EXTRA_ARGUMENTS = {
    "resume": [Argument("folder")],
    "experiment": [Argument("n", kind=int), Argument("change")],
}
DEFAULTS: dict[str, Json] = {"experiments": {"limit": 30}, "log": {"limit": 50}}
KEPT_IF_EMPTY = ("now", "status", "next", "notes")  # any other empty value is as good as none
ROOTS_SECONDS = 5
ASKS_BY_REPLY = "2026-07-28"  # the version of MCP from which a server sends no requests
TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object"}


def _arguments(tool: str) -> dict[str, Argument]:
    """Return a tool's arguments: its command's, without any that names a file."""
    arguments = {}
    for argument in (*COMMANDS[TOOLS[tool]].spellings, *EXTRA_ARGUMENTS.get(tool, ())):
        name = "from" if argument.flag == "--from" else argument.name
        if argument.metavar != "FILE":
            arguments[name] = argument._replace(name=name)
    return arguments


def _schema(tool: str, argument: Argument) -> Json:
    schema: Json = {"type": TYPES[argument.kind]}
    if tool == "checkpoint":
        schema["type"] = [schema["type"], "null"]  # which leaves a field as it is
    if argument.kind is list:
        schema["items"] = {"type": "object" if argument.metavar == "JSON" else "string"}
    if argument.name == "kind":
        schema["enum"] = list(KINDS)
    return schema


def _describe_tool(tool: str) -> Tool:
    command, arguments = COMMANDS[TOOLS[tool]], _arguments(tool)
    properties = {name: _schema(tool, argument) for name, argument in arguments.items()}
    schema: Json = {"type": "object", "properties": properties}
    if required := [name for name, argument in arguments.items() if argument.is_required]:
        schema["required"] = required
    hints = {"read_only_hint": True} if command.access == "reads" else {"destructive_hint": False}
    return Tool(
        name=tool,
        description=f"{sentence(capitalised(command.summary))} {command.advice}".strip(),
        input_schema=schema,
        annotations=ToolAnnotations.model_validate(hints | {"open_world_hint": False}),
    )


def _given(tool: str, sent: Json) -> Json:
    """Return the valid arguments of a call, with the tool's defaults."""
    arguments, given = _arguments(tool), DEFAULTS.get(tool, {}).copy()
    for name, value in sent.items():
        if name not in arguments:
            given[name] = value  # to be refused by name
        elif value or name in KEPT_IF_EMPTY:
            given[name] = _decoded(value, arguments[name].kind)
    return checked(tool, arguments, given)


def _decoded(value: object, kind: type) -> object:
    """Decode a number, flag, list or object that a client has sent as a text."""
    if isinstance(value, str) and kind is not str:
        with suppress(ValueError):
            decoded = json.loads(value)
            if type(decoded) is kind:
                return decoded
    return value


async def _roots(call: Context[Any, Any]) -> list[Root] | InputRequiredResult:
    """Return the folders that the client has open, or the reply that asks it for them."""
    if not call.session.check_client_capability(ClientCapabilities(roots=RootsCapability())):
        return []
    if (call.protocol_version or "") < ASKS_BY_REPLY:
        with suppress(MCPError), move_on_after(ROOTS_SECONDS):
            listed: ListRootsResult = await call.session.send_request(
                ListRootsRequest(), ListRootsResult
            )
            return listed.roots
        return []
    if call.input_responses is None:
        return InputRequiredResult(input_requests={"roots": ListRootsRequest()})
    answer = call.input_responses.get("roots")
    return answer.roots if isinstance(answer, ListRootsResult) else []


def _is_in_a_project(folder: str) -> bool:
    root = find_root(folder)
    is_marked = any(os.path.exists(os.path.join(root, mark)) for mark in (".git", NOTES_FOLDER))
    return is_marked and not is_home(folder)


class Server(MCPServer[Any]):
    def __init__(self, folder: str = ".") -> None:
        super().__init__(
            "onward", version=__version__, instructions=INSTRUCTIONS, log_level="WARNING"
        )
        self._folder, self._anonymous = folder, f"mcp:{new_id()}"
        self._started_in = os.path.realpath(folder)
        # An editor starts a server of the user's anywhere, whichever project is open.
        self._needs_roots = not _is_in_a_project(self._started_in)
        # The home folder, or one above it, must not collect the notes of every project.
        home = os.path.realpath(os.path.expanduser("~"))
        self._may_write = not self._needs_roots or fs.relative(home, self._started_in) is None
        self.resource("onward://brief", mime_type="text/markdown")(self.brief)
        self.prompt("resume")(self.resume_prompt)

    async def list_tools(self) -> list[Tool]:
        return list(map(_describe_tool, TOOLS))

    async def call_tool(
        self, name: str, arguments: Json, context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if name not in TOOLS:
            raise ToolError(f"there is no tool {name}: use {', '.join(TOOLS)}")
        if context and self._needs_roots:
            roots = await _roots(context)
            if isinstance(roots, InputRequiredResult):
                return roots
            self._move_to(roots)
        try:
            text = await to_thread.run_sync(
                self._call, name, arguments, self._conversation(context)
            )
        except OnwardError as error:
            raise ToolError(str(error)) from error
        return CallToolResult(content=[TextContent(type="text", text=text)])

    def _move_to(self, roots: list[Root]) -> None:
        """Move to a folder that the client has open, by preference one with notes."""
        self._needs_roots = False
        paths = (places.real(places.from_host(str(root.uri))) for root in roots)
        folders = list(filter(os.path.isdir, paths))
        folders.sort(key=lambda folder: not os.path.isdir(os.path.join(folder, NOTES_FOLDER)))
        if not folders:
            return
        self._may_write = True
        if all(fs.relative(self._started_in, folder) is None for folder in folders):
            self._folder = self._started_in = folders[0]

    def brief(self) -> str:
        """Where the task stands. Reading it does not take the task up."""
        return self._read_brief("")

    def resume_prompt(self, task: str = "") -> str:
        """Carry on from the saved brief."""
        try:
            return f"{RESUME}\n\n{self._read_brief(task)}"
        except OnwardError as error:
            return f"Onward has no brief: {error}"

    def _read_brief(self, task: str) -> str:
        me = self._conversation(None)
        workspace = Workspace(self._folder, task or None, me, served_from=self._started_in)
        workspace = follow_conversation.to_own_task(workspace, may_move=False)
        return printable("\n".join([*workspace.notices, resume(workspace, take_up=False).text]))

    def _call(self, tool: str, sent: Json, conversation: str) -> str:
        command, given, notices = TOOLS[tool], _given(tool, sent), list[str]()
        if "n" in given:
            command, given["which"] = "experiment set", given.pop("n")
        if "from" in given:
            given["source"] = given.pop("from")
        if "folder" in given and os.path.isdir(given["folder"]):
            self._may_write = True
        folder = given.pop("folder", self._folder)
        if not self._may_write and COMMANDS[command].access != "reads" and command != "resume":
            raise OnwardError(
                f"this server was started in {folder}, which is no project: first call resume "
                "with the project's path as `folder`"
            )
        reply = enter(
            command,
            given,
            folder=folder,
            conversation=conversation,
            served_from=self._started_in,
            tell=notices.append,
        )
        self._folder = os.path.realpath(folder)
        return printable("\n".join([*notices, reply.text, *reply.warnings]))

    def _conversation(self, call: Context[Any, Any] | None) -> str:
        """Return the key of the calling conversation, as far as the client reveals it."""
        about = call.session.client_params if call else None
        client = about.client_info.name.lower() if about else ""
        meta = dict(call.request_context.meta or {}) if call else {}
        for name in table.with_transcripts():
            if name in client:
                identify = table.load(name).mcp_conversation
                return f"{name}:{identify(meta) if identify else ''}"
        current = table.current_conversation()
        return self._anonymous if current == table.TERMINAL else current


def serve(folder: str) -> None:
    """Serve until stdin closes, or the host that started the server has died."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)  # every write is atomic, so none can be left half done

    threading.Thread(target=watch, daemon=True).start()
    Server(Workspace(folder, as_found=True).folder).run()
