"""Write conversations as the hosts do whose transcripts are read whole."""

import json
import sqlite3
import time
import uuid
from contextlib import closing

from onward.base import dates
from tests.transcripts import Transcript


def now():
    time.sleep(0.002)
    return int(time.time() * 1000)


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))


def window(project, app, cwd):
    """The folder in which an editor keeps the state of the window that has `cwd` open."""
    name = uuid.uuid5(uuid.NAMESPACE_URL, str(cwd)).hex
    folder = project.home / f".config/{app}/User/workspaceStorage/{name}"
    put(folder / "workspace.json", {"folder": cwd.as_uri()})
    return folder


class VsCode(Transcript):
    def __init__(self, project, cwd=""):
        super().__init__(project, cwd)
        self.count = 0
        chat = {"version": 3, "responderUsername": "Copilot", "sessionId": self.id, "requests": []}
        self.log(kind=0, v=chat)

    def locate(self):
        return window(self.project, "Code", self.cwd) / f"chatSessions/{self.id}.jsonl"

    def log(self, **change):
        time.sleep(0.005)  # what has no time of its own gets that of the file
        with self.path.open("a") as file:
            print(json.dumps(change), file=file)
        return self

    def set(self, key, value):
        return self.log(kind=1, k=["requests", self.count - 1, key], v=value)

    def part(self, **part):
        return self.log(kind=2, k=["requests", self.count - 1, "response"], v=[part])

    def user(self, text, **more):
        self.count += 1
        request = {"requestId": str(uuid.uuid4()), "timestamp": now(), "message": {"text": text}}
        return self.log(kind=2, k=["requests"], v=[request | {"modelState": {"value": 0}} | more])

    def say(self, text):
        return self.part(value=text)

    def finish(self, text):
        return self.say(text).set("modelState", {"value": 1, "completedAt": now()})

    def rewind(self, prompts):
        self.count -= prompts
        return self.log(kind=2, k=["requests"], i=self.count)

    def ask(self, question, answer):
        asked = [{"id": "q", "title": "Choice", "message": question}]
        data = {"q": {"selectedValue": answer}}
        return self.part(kind="questionCarousel", questions=asked, data=data, isUsed=True)

    def tool(self, name, details=None, answer=1):
        call = {"toolId": name, "toolCallId": str(uuid.uuid4()), "isConfirmed": {"type": answer}}
        return self.part(kind="toolInvocationSerialized", toolSpecificData=details, **call)

    def edit(self, path):
        uri = {"scheme": "file", "path": self.change(path)}
        return self.tool("copilot_replaceString").part(kind="textEditGroup", uri=uri)

    def begin(self, command, answer=1, **more):
        details = {"kind": "terminal", "commandLine": {"original": command}, **more}
        return self.tool("run_in_terminal", details, answer)

    def run(self, command, output="", code=0):
        state = {"exitCode": code, "timestamp": now(), "duration": 1}
        return self.begin(
            command, terminalCommandState=state, terminalCommandOutput={"text": output}
        )

    def plan(self, steps):
        spelled = {"pending": "not-started", "in_progress": "in-progress"}
        listed = [{"title": text, "status": spelled.get(s, s)} for text, s in steps.items()]
        return self.tool("manage_todo_list", {"kind": "todoList", "todoList": listed})

    def noise(self):
        return self.part(kind="thinking", value="NOISE")


class CursorEditor(Transcript):
    """`catalogue` is where its version lists conversations: "table", "key" or "window"."""

    def __init__(self, project, cwd="", catalogue="table", **about):
        super().__init__(project, cwd)
        self.order, self.about = [], about
        folder = window(project, "Cursor", self.cwd)
        listed = {"composerId": self.id, "workspaceIdentifier": {"id": folder.name}}
        self.store("ItemTable", "cursorAuth/accessToken", "NOISE")
        if catalogue == "table":
            self.sql("CREATE TABLE IF NOT EXISTS composerHeaders (composerId, workspaceId)")
            self.sql("INSERT INTO composerHeaders VALUES (?, ?)", self.id, folder.name)
        elif catalogue == "key":
            self.store("ItemTable", "composer.composerHeaders", {"allComposers": [listed]})
        else:
            every = {"allComposers": [{"composerId": self.id}]}
            self.store("ItemTable", "composer.composerData", every, folder / "state.vscdb")

    def locate(self):
        return self.project.home / ".config/Cursor/User/globalStorage/state.vscdb"

    def sql(self, statement, *values, path=None):
        with closing(sqlite3.connect(path or self.path)) as database, database:
            database.execute(statement, values)

    def store(self, table, key, value, path=None):
        columns = "(key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"
        self.sql(f"CREATE TABLE IF NOT EXISTS {table} {columns}", path=path)
        self.sql(f"INSERT INTO {table} VALUES (?, ?)", key, json.dumps(value), path=path)

    def save(self, status):
        chat = {"fullConversationHeadersOnly": self.order, "lastUpdatedAt": now(), "status": status}
        self.store("cursorDiskKV", f"composerData:{self.id}", chat | self.about)
        return self

    def bubble(self, type, **fields):
        id = str(uuid.uuid4())
        self.order.append({"bubbleId": id, "type": type})
        message = {"type": type, "createdAt": dates.stamp(now() / 1000), **fields}
        self.store("cursorDiskKV", f"bubbleId:{self.id}:{id}", message)
        return self.save("generating")

    def user(self, text, **more):
        self.places.append(len(self.order))
        return self.bubble(1, text=text, **more)

    def say(self, text):
        return self.bubble(2, text=text)

    def finish(self, text):
        return self.say(text).save("completed")

    def rewind(self, prompts):
        del self.order[self.places[-prompts] :]
        return self.save("completed")

    def tool(self, name, given, result=None, status="completed", **more):
        call = {"name": name, "toolCallId": str(uuid.uuid4()), "status": status, **more}
        encoded = {"params": json.dumps(given), "rawArgs": "", "result": json.dumps(result)}
        return self.bubble(2, toolFormerData=call | encoded)

    def edit(self, path):
        return self.tool("edit_file_v2", {"relativeWorkspacePath": self.change(path)})

    def begin(self, command):
        return self.tool("run_terminal_command_v2", {"command": command}, status="loading")

    def run(self, command, output="", code=0):
        result = {"output": output} | ({"exitCode": code} if code else {})
        detail = {"status": "error" if code else "success"}
        given = {"command": command, "cwd": ""}
        return self.tool("run_terminal_command_v2", given, result, additionalData=detail)

    def plan(self, steps):
        todos = [{"id": text, "content": text, "status": status} for text, status in steps.items()]
        return self.tool("todo_write", {"todos": todos, "merge": False})

    def noise(self):
        return self.bubble(2, thinking={"text": "NOISE"})


class Antigravity(Transcript):
    def __init__(self, project, cwd=""):
        super().__init__(project, cwd)
        self.index, self.words = 0, ""
        with (self.path.parents[4] / "history.jsonl").open("a") as file:
            print(json.dumps({"conversationId": self.id, "workspace": str(self.cwd)}), file=file)

    def locate(self):
        logs = f".gemini/antigravity-cli/brain/{self.id}/.system_generated/logs"
        return self.project.home / logs / "transcript_full.jsonl"

    def step(self, type, content="", source="MODEL", status="DONE", **more):
        self.index += 1
        about = {"step_index": self.index, "source": source, "type": type, "status": status}
        date = dates.stamp(now() / 1000)
        return self.append(about | {"created_at": date, "content": content} | more)

    def user(self, text):
        self.places.append(self.index)
        added = "<ADDITIONAL_METADATA>\nNOISE\n</ADDITIONAL_METADATA>"
        return self.step(
            "USER_INPUT", f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n{added}", "USER_EXPLICIT"
        )

    def say(self, text):
        return self.tool("list_dir", {}, text).step("LIST_DIRECTORY")

    def finish(self, text):
        return self.step("PLANNER_RESPONSE", text)

    def rewind(self, prompts):
        self.index = self.places[-prompts]
        return self

    def tool(self, name, given, text=""):
        twice = {key: json.dumps(value) for key, value in given.items()}
        return self.step("PLANNER_RESPONSE", text, tool_calls=[{"name": name, "args": twice}])

    def edit(self, path):
        self.tool("replace_file_content", {"TargetFile": self.change(path)})
        return self.step("CODE_ACTION")

    def begin(self, command):
        return self.tool("run_command", {"CommandLine": command, "Cwd": str(self.cwd)})

    def run(self, command, output="", code=0):
        how = f"failed with exit code: {code}" if code else "completed successfully."
        text = f"Created At: now\n\n\t\t\tThe command {how}\n\t\t\tOutput:\n\t\t\t{output}"
        return self.begin(command).step("RUN_COMMAND", text)

    def plan(self, steps):
        """It keeps none."""
        return self

    def noise(self):
        return self.step("EPHEMERAL_MESSAGE", "NOISE", "SYSTEM")


class Pi(Transcript):
    def __init__(self, project, cwd=""):
        super().__init__(project, cwd)
        self.last = None
        self.append({"type": "session", "version": 3, "id": self.id, "cwd": str(self.cwd)})

    def locate(self):
        slug = str(self.cwd)[1:].replace("/", "-")
        return self.project.home / f".pi/agent/sessions/--{slug}--/2026-01-31T09_{self.id}.jsonl"

    def message(self, role, *blocks, **more):
        parent, self.last = self.last, uuid.uuid4().hex[:8]
        content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
        message = {"role": role, "content": content, **more}
        return self.append(
            {"type": "message", "id": self.last, "parentId": parent, "message": message}
        )

    def user(self, text):
        self.places.append(self.last)
        return self.message("user", text)

    def say(self, text):
        return self.message("assistant", text, stopReason="toolUse")

    def finish(self, text):
        return self.message("assistant", text, stopReason="stop")

    def rewind(self, prompts):
        self.last = self.places[-prompts]
        return self

    def tool(self, name, given, output=None, *, failed=False):
        id = str(uuid.uuid4())
        self.message("assistant", {"type": "toolCall", "id": id, "name": name, "arguments": given})
        if output is not None:
            self.message("toolResult", output, toolCallId=id, toolName=name, isError=failed)
        return self

    def edit(self, path):
        return self.tool("edit", {"path": self.change(path)}, "Done")

    def begin(self, command):
        return self.tool("bash", {"command": command})

    def run(self, command, output="", code=0):
        status = f"\n\nCommand exited with code {code}" if code else ""
        return self.tool("bash", {"command": command}, output + status, failed=bool(code))

    def plan(self, steps):
        """It keeps none."""
        return self

    def noise(self):
        return self.message("custom", "NOISE")


EDITORS = [VsCode, CursorEditor]
WHOLE = [*EDITORS, Antigravity, Pi]
