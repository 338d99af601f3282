"""The door for MCP clients. It lives outside any sandbox, so it offers nothing that runs a command
or reads a given file."""

import os
import threading
import time
from collections.abc import Callable
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from onward import __version__
from onward.actions import checkpoint as checkpointing
from onward.actions import experiments as experimenting
from onward.actions import ledgers, recalling
from onward.actions import note as noting
from onward.actions import resume as resuming
from onward.actions import start as starting
from onward.actions import tasks as managing
from onward.actions.update import parse_update
from onward.actions.workspace import Reply, Workspace
from onward.errors import OnwardError
from onward.experiments.choosing import Query
from onward.hosts import table
from onward.model import KINDS, SOURCES, Json, new_id
from onward.redact import printable

INSTRUCTIONS = (
    "Onward is working memory for tasks that outlast a conversation. Call resume when the user "
    "asks to resume or continue. In long work call start once, note each rule, decision and dead "
    "end as it comes, and checkpoint at milestones and before you stop."
)
RESUME = (
    "Check this brief against the repository, tell me in five lines where it stands, and carry on."
)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)

Kind = Literal[KINDS]  # type: ignore[valid-type]
Source = Literal[("", *SOURCES)]  # type: ignore[valid-type]
Call = Context[Any, Any]


class Door:
    """The tools. Their docstrings are what the model reads."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._anonymous = f"mcp:{new_id()}"

    def resume(self, call: Call, task: str = "", short: bool = False, folder: str = "") -> str:
        """Get the brief of the task: goal, next action, rules, dead ends and test results, checked
        against the repository. Recovers a crashed conversation even if nothing was saved. Give
        folder only if the project is not the server's own; it is then kept for later calls."""
        return self._do(call, task, lambda w: resuming.resume(w, short=short), folder)

    def start(
        self,
        call: Call,
        goal: str,
        name: str = "",
        done_when: str = "",
        out_of_scope: str = "",
        dir: str = "",
    ) -> str:
        """Begin a task, adopting this conversation's work so far. dir limits it to a subfolder."""
        more = {"done_when": done_when, "out_of_scope": out_of_scope}
        return self._do(
            call, "", lambda w: starting.start(w, goal, name=name or None, dir=dir or None, **more)
        )

    def note(
        self,
        call: Call,
        kind: Kind,
        text: str,
        why: str = "",
        source: Source = "",
        quote: str = "",
        evidence: str = "",
        due: str = "",
        until: str = "",
        project: bool = False,
        at: tuple[str, ...] = (),
        task: str = "",
        match: tuple[str, ...] = (),
        stop: bool = False,
        supersedes: str = "",
    ) -> str:
        """Save one entry. Write path:40-95 in text to have those lines checked at resume. quote:
        the user's exact words. source tool needs evidence. project: for all tasks. match:
        texts of a command or edit to warn of; stop: decline it. No secrets."""
        request = noting.Note(
            kind,
            text,
            why,
            source,
            quote,
            evidence,
            project,
            at,
            due,
            until,
            match,
            stop,
            supersedes,
        )
        return self._do(call, task, lambda w: noting.note(w, request))

    def checkpoint(
        self,
        call: Call,
        now: str | None = None,
        status: str | None = None,
        next: list[str] | None = None,
        resolve: list[str] | None = None,
        notes: list[dict[str, Any]] | None = None,
        goal: str | None = None,
        task: str = "",
    ) -> str:
        """Save where the task stands, all at once. now: the current subtask. status: what is true
        now. next: up to 3 actions, replacing the undated ones. resolve: ids of finished steps,
        cleared blockers or retired rules. notes: objects with the note tool's fields. goal: only
        if the user changed it."""
        given = {
            "now": now,
            "status": status,
            "next": next,
            "resolve": resolve,
            "notes": notes,
            "goal": goal,
        }
        return self._do(call, task, lambda w: checkpointing.checkpoint(w, parse_update(given)))

    def experiment(
        self,
        call: Call,
        change: str = "",
        n: int = 0,
        metrics: dict[str, Any] = {},  # noqa: B006 (it is only read, and makes a short schema)
        params: dict[str, Any] = {},  # noqa: B006
        verdict: str = "",
        lower: tuple[str, ...] = (),
        higher: tuple[str, ...] = (),
        task: str = "",
    ) -> str:
        """Log an experiment, or with n give that one a later score. lower, higher: the metrics
        for which that is better."""
        details = experimenting.Details(metrics, params, verdict or None, lower, higher)
        if n:
            return self._do(
                call, task, lambda w: experimenting.update(w, n, details, change or None)
            )
        return self._do(call, task, lambda w: experimenting.add(w, change, details))

    def experiments(self, call: Call, sort: str = "", limit: int = 30, task: str = "") -> str:
        """List the latest experiments, or the best by the metric sort."""
        query = Query(sort, limit=max(limit, 1))
        return self._do(call, task, lambda w: ledgers.list_experiments(w, query))

    def recall(self, call: Call, query: str, limit: int = 10, all_projects: bool = False) -> str:
        """Search what all tasks have learnt and tried."""
        options: Json = {"limit": limit, "all_projects": all_projects}
        return self._do(call, "", lambda w: recalling.recall(w, query, **options))

    def show(self, call: Call, task: str = "") -> str:
        """Get everything about a task, including what the brief left out."""
        return self._do(call, task, resuming.show)

    def tasks(self, call: Call, all: bool = False) -> str:
        """List the open tasks, or all of them."""
        return self._do(call, "", lambda w: managing.tasks(w, all=all))

    def switch(self, call: Call, task: str) -> str:
        """Take up another task, reopening it if it is finished."""
        return self._do(call, "", lambda w: managing.switch(w, task))

    def finish(self, call: Call, outcome: str = "", task: str = "") -> str:
        """Close a task whose goal is met or dropped. Its notes stay."""
        return self._do(call, task, lambda w: managing.finish(w, outcome))

    def brief(self) -> str:
        """Where the task stands. Reading it does not take the task up."""
        return self._do(None, "", lambda w: resuming.resume(w, take_up=False))

    def resume_prompt(self, task: str = "") -> str:
        """Carry on from the saved brief."""
        try:
            return (
                f"{RESUME}\n\n{self._do(None, task, lambda w: resuming.resume(w, take_up=False))}"
            )
        except ToolError as error:
            return f"Onward has no brief: {error}"

    def _do(
        self, call: Call | None, task: str, action: Callable[[Workspace], Reply], folder: str = ""
    ) -> str:
        try:
            workspace = Workspace(folder or self._folder, task or None, self._conversation(call))
            notices = workspace.bring_back()
            reply = action(workspace)
            self._folder = workspace.folder
        except (OnwardError, OSError) as error:
            raise ToolError(str(error)) from error
        return printable("\n".join([*notices, reply.text, *reply.warnings]))

    def _conversation(self, call: Call | None) -> str:
        about = call.session.client_params if call else None
        client = about.client_info.name.lower() if about else ""
        meta = dict(call.request_context.meta or {}) if call else {}
        for name, _ in table.readers():
            if name in client:
                identify = table.load(name).mcp_conversation
                return f"{name}:{identify(meta) if identify else ''}"
        current = table.current_conversation()
        return self._anonymous if current == table.TERMINAL else current


class Server(MCPServer[Any]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], *more: Any, **options: Any
    ) -> Any:
        """The SDK passes over an unknown argument, and the model would believe it saved."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known.keys()):
                raise ToolError(
                    f"{min(unknown)} is not an argument of {name}: use {', '.join(known)}"
                )
        return await super().call_tool(name, arguments, *more, **options)


def build(folder: str = ".") -> MCPServer[Any]:
    door = Door(folder)
    server = Server("onward", version=__version__, instructions=INSTRUCTIONS, log_level="WARNING")
    writing = (
        door.resume,
        door.start,
        door.note,
        door.checkpoint,
        door.switch,
        door.finish,
        door.experiment,
    )
    for tool in (*writing, door.show, door.tasks, door.experiments, door.recall):
        description = " ".join((tool.__doc__ or "").split())
        hints = WRITES if tool in writing else READS
        server.add_tool(tool, description=description, annotations=hints, structured_output=False)
    server.resource("onward://brief", mime_type="text/markdown")(door.brief)
    server.prompt("resume")(door.resume_prompt)
    return server


def serve(folder: str) -> None:
    """Until stdin closes, or the host that started it has died."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)  # every write is atomic, so none can be left half done

    threading.Thread(target=watch, daemon=True).start()
    build(folder).run()
