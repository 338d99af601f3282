"""The MCP server, through the SDK's own client."""

import asyncio
import json
import os
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation, ListRootsResult

from onward.install.host_setup import SAFE_COMMANDS
from onward.mcp_server import Server
from tests.project import ONWARD, Project
from tests.transcripts import Codex


def session(project, steps, server=None, **options):
    """Call `steps` with a client that is connected to a server in the project."""

    async def connect():
        async with Client(server or Server(str(project.root)), **options) as client:
            return await steps(client)

    return asyncio.run(connect())


async def text(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


def test_a_task_from_start_to_finish_over_stdio(repo):
    async def steps(client):
        assert "Started migrate" in await text(client, "start", goal="Migrate", name="migrate")
        assert "Noted rule" in await text(client, "note", kind="rule", text="Keep 用户 sync")
        notes = [{"kind": "dead-end", "text": "The shim"}]
        await text(client, "checkpoint", now="Invoices", next=["Edit app/db.py:1-3"], notes=notes)
        assert await text(client, "resume", short=True) == repo.onward("resume", "--short")
        assert "Keep 用户 sync" in (await client.read_resource("onward://brief")).contents[0].text
        assert "The shim" in (await client.get_prompt("resume")).messages[0].content.text
        assert "exp-" in await text(client, "experiment", change="Wider", metrics={"oof": 0.8})
        await text(client, "experiment", n=1, metrics={"lb": 0.7})
        assert "#1 Wider (oof 0.8, lb 0.7)" in await text(client, "experiments")
        assert "(dead-end, migrate" in await text(client, "recall", query="shim")
        assert "Finished migrate" in await text(client, "finish")
        assert "migrate" in await text(client, "tasks", all=True)
        assert "open again" in await text(client, "switch", task="migrate")
        assert "The shim" in await text(client, "show")

    stdio = StdioServerParameters(command=ONWARD, args=["mcp"], cwd=repo.root, env=repo.environment)
    session(repo, steps, stdio)


def test_every_pre_approved_command_is_offered_and_none_reads_a_given_file(task):
    async def steps(client):
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert {name.split()[0] for name in SAFE_COMMANDS} == {
            "experiment" if name == "experiments" else name.partition("_")[0] for name in tools
        }
        assert "takes no" in await text(client, "resume", source="/etc/hostname")
        assert "takes no" in await text(client, "checkpoint", input="/etc/hostname")
        await text(client, "note", kind="blocker", text="No database", source="", task="")
        assert "resolved blocker" in await text(client, "resolve", ids=["No database"])
        await text(client, "checkpoint", done='["Pin the version"]', next="2024", goal=None)
        assert "Pin the version" in await text(client, "log", limit="9")
        assert await text(client, "recall", query="x", limit=[]) == "Nothing found."
        assert await text(client, "recall", query="x", limit="ten") == (
            "in recall, limit must be a whole number"
        )
        assert await text(client, "start") == "start needs goal: what the task is for"

    session(task, steps)
    assert task.texts() == ["2024"]


def test_errors_reach_the_model_and_lose_nothing(task):
    async def steps(client):
        result = await client.call_tool("start", {"goal": "Again", "name": "migrate"})
        assert result.is_error
        assert "onward resume migrate" in result.content[0].text
        assert "needs --evidence" in await text(
            client, "note", kind="fact", text="x", source="tool"
        )
        assert "takes no 'knid'" in await text(client, "checkpoint", notes=[{"knid": "fact"}])
        assert "not a folder" in await text(client, "resume", folder="/nowhere")
        assert "takes no" in await text(client, "note", kind="fact", text="x", reason="y")
        assert "no task named" in str(await client.get_prompt("resume", {"task": "nope"}))
        await client.read_resource("onward://brief")

    before = task.stored()
    session(task, steps)
    assert task.stored() == before


def test_the_tool_list_is_small_and_runs_no_command(task):
    async def listed(client):
        return (await client.list_tools()).model_dump_json(by_alias=True, exclude_none=True)

    empty = session(task, listed)
    task.notes([{"kind": "fact", "text": f"fact {n}"} for n in range(100)])
    assert session(task, listed) == empty
    assert len(empty.encode()) < 8192
    assert not {"check", "verify"} & {tool["name"] for tool in json.loads(empty)["tools"]}


def test_a_call_belongs_to_the_conversation_that_made_it(repo):
    agent = Codex(repo)
    repo.onward("start", "A", "--name", "a", agent=agent)
    repo.onward("start", "B", "--name", "b")

    async def steps(client):
        arguments, meta = {"kind": "fact", "text": "x"}, {"sessionId": agent.id}
        return (await client.call_tool("note", arguments, meta=meta)).content[0].text

    codex = Implementation(name="codex-mcp-client", version="1")
    assert session(repo, steps, client_info=codex).endswith(" in a.")
    assert "several tasks are open" in session(repo, steps)


@pytest.mark.parametrize("how", ["stdin closes", "its parent is killed"])
def test_the_server_does_not_outlive_its_host(repo, how):
    reader, writer = os.pipe()
    with subprocess.Popen(
        ["sh", "-c", "onward mcp; true"], stdin=reader, stdout=subprocess.PIPE
    ) as host:
        os.write(writer, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(host.stdout.readline())["id"] == 1
        if how == "stdin closes":
            os.close(writer)
        else:
            host.send_signal(signal.SIGKILL)
        assert host.communicate(timeout=60)[0] == b""  # the end comes when the server has gone
    os.close(reader)


def test_conversations_are_of_the_server_s_own_project_and_named_by_cite(repo, home):
    agent = Codex(repo).user("Port the importer").run_out()
    other = Codex(Project(home / "other", home)).user("Add paging").run_out()

    async def steps(client):
        assert agent.id[:8] in await text(client, "conversations")
        assert "Port the importer" in await text(client, "read", cite=agent.id[:8])
        assert "Goal: Port" in await text(client, "resume", **{"from": f"{agent.id[:8]}:1"})
        assert "is no cite" in await text(client, "resume", **{"from": str(other.path)})
        assert "Add paging" not in await text(client, "resume", folder=str(home / "other"))
        assert "Add paging" not in (await client.read_resource("onward://brief")).contents[0].text
        assert "all_conversations" in await text(client, "read", cite=other.id)
        assert other.id[:8] not in await text(client, "recall", query="paging")

    session(repo, steps)


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_a_server_started_at_home_works_in_the_project_that_the_client_names(repo, mode):
    async def roots(context):
        return ListRootsResult(roots=[{"uri": repo.root.as_uri()}])

    async def steps(client):
        await text(client, "start", goal="Move the orders table")

    stdio = StdioServerParameters(command=ONWARD, args=["mcp"], cwd=repo.home, env=repo.environment)
    session(repo, steps, stdio, list_roots_callback=roots, mode=mode)
    assert "Goal: Move the orders table" in repo.onward("resume")
    assert not (repo.home / ".onward").exists()


def test_a_server_started_at_home_saves_nothing_until_it_is_told_a_folder(repo):
    async def steps(client):
        assert "first call resume" in await text(client, "start", goal="Move the orders table")
        await text(client, "resume", folder=str(repo.root))
        assert "Started" in await text(client, "start", goal="Move the orders table")

    session(repo, steps, Server(str(repo.home)))
    assert not (repo.home / ".onward").exists()
