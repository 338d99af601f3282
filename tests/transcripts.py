"""Write transcripts as the hosts do, in each format that Onward reads."""

import json
import os
import re
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime


class Transcript:
    def __init__(self, project, cwd="", *, age=0):
        self.project, self.cwd, self.age = project, project.root / cwd, age
        self.id = str(uuid.uuid4())
        self.places = []  # where the user can go back to: one before each prompt
        self.path = self.locate()
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def append(self, record):
        time.sleep(0.001)  # hosts count in milliseconds
        now = datetime.fromtimestamp(time.time() - self.age, UTC)
        stamp = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps({"timestamp": stamp} | record, ensure_ascii=False), file=file)
        return self

    def change(self, path):
        file = self.cwd / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as opened:
            opened.write(f"edited = {uuid.uuid4().int}\n")
        return str(file)


class Claude(Transcript):
    branch = "main"
    last = None  # the record that the next one hangs on

    @property
    def variables(self):
        return {"CLAUDE_CODE_SESSION_ID": self.id}

    def locate(self):
        slug = re.sub("[^A-Za-z0-9]", "-", str(self.cwd))
        return self.project.home / ".claude/projects" / slug / f"{self.id}.jsonl"

    def record(self, role, content, stop_reason=None, **more):
        message = {"role": role, "content": content, "stop_reason": stop_reason}
        place = {"sessionId": self.id, "cwd": str(self.cwd), "gitBranch": self.branch}
        return self.chain(role, message=message, **place, **more)

    def chain(self, type, **fields):
        parent, self.last = self.last, str(uuid.uuid4())
        return self.append({"type": type, "uuid": self.last, "parentUuid": parent, **fields})

    def user(self, text, **more):
        self.places.append(self.last)
        return self.record("user", text, **more)

    def rewind(self, prompts):
        self.last = self.places[-prompts]
        return self

    def queue(self, operation, text=None):
        return self.append({"type": "queue-operation", "operation": operation, "content": text})

    def ask(self, question, answer):
        details = {"questions": [{"question": question}], "answers": {question: answer}}
        return self.tool("AskUserQuestion", {}, "Answered.", toolUseResult=details)

    def say(self, text):
        return self.record("assistant", [{"type": "text", "text": text}], "tool_use")

    def finish(self, text):
        return self.record("assistant", [{"type": "text", "text": text}], "end_turn")

    def tool(self, name, arguments, result=None, *, failed=False, **more):
        id = str(uuid.uuid4())
        call = {"type": "tool_use", "id": id, "name": name, "input": arguments}
        self.record("assistant", [call], "tool_use", isSidechain=more.get("isSidechain", False))
        if result is not None:
            block = {"type": "tool_result", "tool_use_id": id, "content": result}
            self.record("user", [block | {"is_error": failed}], **more)
        return self

    def edit(self, path, **more):
        return self.tool("Edit", {"file_path": self.change(path)}, "Updated.", **more)

    def run(self, command, output="", code=0):
        output = f"Exit code {code}\n{output}" if code else output
        return self.tool("Bash", {"command": command}, output, failed=bool(code))

    def begin(self, command):
        return self.tool("Bash", {"command": command})

    def plan(self, steps):
        todos = [{"content": text, "status": status} for text, status in steps.items()]
        return self.tool("TodoWrite", {"todos": todos}, "Saved.")

    def interrupt(self):
        return self.user([{"type": "text", "text": "[Request interrupted by user]"}])

    def run_out(self):
        text = [{"type": "text", "text": "API Error: 429"}]
        return self.record("assistant", text, isApiErrorMessage=True, error="rate_limit")

    def noise(self):
        self.user("NOISE in a skill's body", isMeta=True)
        self.user("NOISE in a summary", isCompactSummary=True)
        self.user("Look around for me", isSidechain=True)
        self.user("<task-notification>NOISE</task-notification>")
        self.user("<local-command-stdout>NOISE</local-command-stdout>")
        self.user("<command-name>/model</command-name><command-args>NOISE</command-args>")
        self.user("<bash-input>NOISE</bash-input>")
        self.record("assistant", [{"type": "thinking", "thinking": "NOISE in hidden reasoning"}])
        return self.append({"type": "queue-operation", "content": "NOISE"})


class Codex(Transcript):
    """The current format: items, with tools called from JavaScript."""

    history = "paginated"

    def __init__(self, project, cwd="", *, age=0, **meta):
        super().__init__(project, cwd, age=age)
        self.open({"id": self.id, "cwd": str(self.cwd), "history_mode": self.history, **meta})

    @property
    def variables(self):
        return {"CODEX_SESSION_ID": self.id}

    def locate(self):
        name = f"rollout-2026-01-31T09-00-00-{self.id}.jsonl"
        return self.project.home / ".codex/sessions/2026/01/31" / name

    def open(self, meta):
        self.append({"type": "session_meta", "payload": meta})

    def event(self, type, **payload):
        return self.append({"type": "event_msg", "payload": {"type": type, **payload}})

    def response(self, type, **payload):
        return self.append({"type": "response_item", "payload": {"type": type, **payload}})

    def message(self, role, text):
        return self.response("message", role=role, content=[{"type": "input_text", "text": text}])

    def item(self, type, **item):
        return self.event("item_completed", item={"type": type, **item})

    def call(self, name, arguments):
        self.last = str(uuid.uuid4())
        source = f"text(await tools.{name}({json.dumps(arguments)}));"
        return self.response("custom_tool_call", name="exec", call_id=self.last, input=source)

    def output(self, text):
        blocks = [{"text": "Script completed\nOutput:\n"}, {"text": text}]
        return self.response("custom_tool_call_output", call_id=self.last, output=blocks)

    def user(self, text):
        self.event("task_started").message("user", text)
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def say(self, text):
        return self.message("assistant", text)

    def finish(self, text):
        return self.say(text).event("task_complete")

    def rewind(self, prompts):
        return self.event("thread_rolled_back", num_turns=prompts)

    def ask(self, question, answer):
        self.call("request_user_input", {"questions": [{"id": "q", "question": question}]})
        return self.output(json.dumps({"answers": {"q": {"answers": [answer]}}}))

    def patch(self, path):
        return f"*** Begin Patch\n*** Update File: {path}\n@@\n+edited\n*** End Patch\n"

    def edit(self, path):
        self.call("apply_patch", self.patch(path))
        return self.item("FileChange", changes={self.change(path): {}}).output("{}")

    def begin(self, command):
        return self.call("exec_command", {"cmd": command})

    def run(self, command, output="", code=0):
        done = {"exit_code": code, "aggregated_output": output, "cwd": self.cwd.as_uri()}
        self.begin(command).item("CommandExecution", command=["bash", "-lc", command], **done)
        return self.output(json.dumps({"exit_code": code, "output": output}))

    def plan(self, steps):
        plan = [{"step": text, "status": status} for text, status in steps.items()]
        return self.call("update_plan", {"plan": plan})

    def interrupt(self):
        return self.event("turn_aborted", reason="interrupted")

    def run_out(self):
        return self.event("task_complete", error={"codex_error_info": "usage_limit_exceeded"})

    def noise(self):
        self.message("user", "# AGENTS.md instructions for NOISE")
        self.message("user", "<environment_context>NOISE</environment_context>")
        self.message("user", "<subagent_notification>NOISE</subagent_notification>")
        self.message("developer", "NOISE from a hook")
        return self.response("reasoning", summary=[{"text": "NOISE in hidden reasoning"}])


class CodexScripts(Codex):
    """JavaScript calls, but no items."""

    history = "legacy"

    def user(self, text):
        return self.event("task_started").message("user", text).event("user_message", message=text)

    def edit(self, path):
        self.change(path)
        return self.call("apply_patch", self.patch(path)).output("{}")

    def run(self, command, output="", code=0):
        return self.begin(command).output(json.dumps({"exit_code": code, "output": output}))


class CodexCalls(CodexScripts):
    """Plain function calls, where a slow command's end comes with a later poll."""

    def call(self, name, arguments):
        self.last = str(uuid.uuid4())
        if name == "apply_patch":
            return self.response("custom_tool_call", name=name, call_id=self.last, input=arguments)
        encoded = json.dumps(arguments)
        return self.response("function_call", name=name, call_id=self.last, arguments=encoded)

    def output(self, text):
        return self.response("function_call_output", call_id=self.last, output=text)

    def run(self, command, output="", code=0):
        self.begin(command).output(f"Process running with session ID 7\nOutput:\n{output[:9]}")
        self.call("write_stdin", {"session_id": 7})
        return self.output(f"Process exited with code {code}\nOutput:\n{output[9:]}")


class CodexBare(CodexCalls):
    """The first format: no envelope, and no events."""

    def open(self, meta):
        self.append({"id": self.id}).append({"record_type": "state"})
        self.message("user", f"<environment_context><cwd>{self.cwd}</cwd></environment_context>")

    def event(self, type, **payload):
        return self

    def response(self, type, **payload):
        return self.append({"type": type, **payload})

    def begin(self, command):
        return self.call("shell", {"command": ["bash", "-lc", command]})

    def run(self, command, output="", code=0):
        result = {"output": output, "metadata": {"exit_code": code}}
        return self.begin(command).output(json.dumps(result))


class Gemini(Transcript):
    """A log of updates, in which a message is written again when its call ends."""

    @property
    def variables(self):
        return {"GEMINI_CLI": "1"}

    def __init__(self, project, cwd=""):
        super().__init__(project, cwd)
        (self.path.parents[1] / ".project_root").write_text(str(self.cwd))
        self.append({"sessionId": self.id, "projectHash": "0" * 64, "kind": "main"})

    def locate(self):
        name = f"session-2026-01-31T09-00-{self.id[:8]}.jsonl"
        return self.project.home / ".gemini/tmp" / self.cwd.name / "chats" / name

    def message(self, type, content, **more):
        return self.append({"id": str(uuid.uuid4()), "type": type, "content": content} | more)

    def user(self, text):
        self.places.append(id := str(uuid.uuid4()))
        content = [{"text": f"<hook_context>NOISE</hook_context>\n\n{text}"}]
        return self.message("user", content, id=id)

    def say(self, text):
        return self.message("gemini", text)

    finish = say

    def rewind(self, prompts):
        return self.append({"$rewindTo": self.places[-prompts]})

    def ask(self, question, answer):
        answers = json.dumps({"answers": {"0": answer}})
        return self.tool("ask_user", {"questions": [{"question": question}]}, answers)

    def tool(self, name, arguments, output=None):
        id = str(uuid.uuid4())
        call = {"id": f"call-{id}", "name": name, "args": arguments, "status": "scheduled"}
        self.message("gemini", "", id=id, toolCalls=[call])
        result = {
            "status": "success",
            "result": [{"functionResponse": {"response": {"output": output}}}],
        }
        for _ in range(0 if output is None else 2):
            self.message("gemini", "", id=id, toolCalls=[call | result])
        return self

    def edit(self, path):
        self.change(path)
        return self.tool("replace", {"file_path": path}, "Done.")

    def run(self, command, output="", code=0):
        text = f"Output: {output}" + (f"\nExit Code: {code}" if code else "")
        return self.tool(
            "run_shell_command", {"command": command}, f"{text}\nProcess Group PGID: 7"
        )

    def begin(self, command):
        return self.tool("run_shell_command", {"command": command})

    def plan(self, steps):
        todos = [{"description": text, "status": status} for text, status in steps.items()]
        return self.tool("write_todos", {"todos": todos}, "Saved.")

    def noise(self):
        self.message("user", [{"text": "<session_context>NOISE</session_context>"}])
        self.message("info", "NOISE").message("user", [{"text": "NOISE in a summary"}])
        self.message("gemini", [{"text": "Got it. Thanks for the additional context!"}])
        self.message("user", [{"text": "NOISE copied"}])
        return self.append({"$patch": {"removeIds": ["old"]}})


class Copilot(Transcript):
    def __init__(self, project, cwd=""):
        super().__init__(project, cwd)
        self.event("session.start", sessionId=self.id, context={"cwd": str(self.cwd)})

    def locate(self):
        return self.project.home / ".copilot/session-state" / self.id / "events.jsonl"

    def event(self, type, **data):
        return self.append({"type": type, "data": data})

    def user(self, text):
        self.places.append(self.path.stat().st_size)
        return self.event("user.message", content=text, transformedContent=f"NOISE {text}")

    def finish(self, text):
        return self.event("assistant.message", content=text, toolRequests=[])

    def rewind(self, prompts):
        os.truncate(self.path, self.places[-prompts])
        return self

    def ask(self, question, answer):
        result = {"content": f"User selected: {answer}"}
        return self.tool("ask_user", {"question": question}, success=True, result=result)

    def say(self, text):
        return self.event("assistant.message", content=text, toolRequests=[{}])

    def tool(self, name, arguments, **result):
        id = str(uuid.uuid4())
        self.event("tool.execution_start", toolCallId=id, toolName=name, arguments=arguments)
        return self.event("tool.execution_complete", toolCallId=id, **result) if result else self

    def edit(self, path):
        return self.tool("edit", {"path": self.change(path)}, success=True)

    def run(self, command, output="", code=0):
        content = f"{output}\n<shellId: 0 completed with exit code {code}>"
        return self.tool("bash", {"command": command}, success=True, result={"content": content})

    def begin(self, command):
        return self.tool("bash", {"command": command})

    def plan(self, steps):
        with closing(sqlite3.connect(self.path.with_name("session.db"))) as database, database:
            database.execute("CREATE TABLE todos (title, status)")
            rows = [(text, status.replace("completed", "done")) for text, status in steps.items()]
            database.executemany("INSERT INTO todos VALUES (?, ?)", rows)
        return self

    def noise(self):
        return self.event("user.message", content="NOISE", source="system")


class OpenCode(Transcript):
    def __init__(self, project, cwd=""):
        super().__init__(project, cwd)
        columns = "id, directory, parent_id, time_updated, revert"
        self.insert(f"session ({columns})", self.id, str(self.cwd), None, 0, None)

    def locate(self):
        return self.project.home / ".local/share/opencode/opencode.db"

    def insert(self, table, *row):
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)

    def message(self, role, part, **info):
        time.sleep(0.002)
        id, now = str(uuid.uuid4()), time.time() * 1000
        about = json.dumps({"role": role, "time": {"created": now}, **info})
        columns = "id, session_id, time_created, time_updated, data"
        self.insert(f"message ({columns})", id, self.id, now, now, about)
        self.insert("part (id, message_id, data)", id, id, json.dumps(part))
        self.places += [id] * (role == "user")
        return self

    def finish(self, text):
        return self.message("assistant", {"type": "text", "text": text}, finish="stop")

    def rewind(self, prompts):
        """Until the next prompt, an undo only marks the place."""
        mark = json.dumps({"messageID": self.places[-prompts]})
        with closing(sqlite3.connect(self.path)) as database, database:
            sql = "UPDATE session SET revert = ?, time_updated = ?"
            database.execute(sql, (mark, time.time() * 1000))
        return self

    def ask(self, question, answer):
        given = {"questions": [{"question": question}]}
        return self.tool("question", given, metadata={"answers": [[answer]]})

    def user(self, text):
        quoted = '"' + text.replace('"', '\\"') + '"'  # as `opencode run` has it
        return self.message("user", {"type": "text", "text": quoted})

    def say(self, text):
        return self.message("assistant", {"type": "text", "text": text})

    def tool(self, name, arguments, status="completed", **state):
        state = {"status": status, "input": arguments, **state}
        return self.message(
            "assistant", {"type": "tool", "tool": name, "callID": "c", "state": state}
        )

    def edit(self, path):
        return self.tool("edit", {"filePath": self.change(path)})

    def run(self, command, output="", code=0):
        return self.tool("bash", {"command": command}, output=output, metadata={"exit": code})

    def begin(self, command):
        return self.tool("bash", {"command": command}, "running")

    def plan(self, steps):
        todos = [{"content": text, "status": status} for text, status in steps.items()]
        return self.tool("todowrite", {"todos": todos})

    def noise(self):
        self.message("user", {"type": "text", "text": "NOISE", "synthetic": True})
        return self.message("assistant", {"type": "text", "text": "NOISE"}, summary=True)


class Cursor(Transcript):
    """No times, and no results."""

    def locate(self):
        slug = re.sub("[^A-Za-z0-9]", "-", str(self.cwd)[1:])
        return self.project.home / f".cursor/projects/{slug}/agent-transcripts/{self.id}.jsonl"

    def message(self, role, block):
        time.sleep(0.02)  # only the file's own time tells when, and that is coarse
        with self.path.open("a") as file:
            print(json.dumps({"role": role, "message": {"content": [block]}}), file=file)
        return self

    def user(self, text):
        wrapped = f"<timestamp>NOISE</timestamp>\n<user_query>\n{text}\n</user_query>"
        return self.message("user", {"type": "text", "text": wrapped})

    def say(self, text):
        return self.message("assistant", {"type": "text", "text": text})

    finish = say

    def edit(self, path):
        call = {"type": "tool_use", "name": "StrReplace", "input": {"path": self.change(path)}}
        return self.message("assistant", call)


WITH_ENDINGS = [Claude, Codex, CodexScripts, CodexCalls]
FORMATS = [*WITH_ENDINGS, CodexBare]
