"""Qwen Code against the scripted model. It needs Node 22, which may lie in .hosts-more/node."""

import json
import os
import subprocess
from contextlib import contextmanager

from tests.live.agents import Agent
from tests.live.model import Turn
from tests.project import CHECKOUT

MORE = CHECKOUT / ".hosts-more"


class QwenCode(Agent):
    name, title, transcripts = "qwen-code", "Qwen Code", ".qwen/projects/*/chats/*.jsonl"

    def configure(self):
        self.program = MORE / "node_modules/.bin/qwen"
        assert self.program.exists(), "@qwen-code/qwen-code is not installed in .hosts-more"
        self.variables = {
            "OPENAI_API_KEY": "made-up",
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_MODEL": "script",
            "PATH": f"{MORE / 'node/bin'}{os.pathsep}{self.project.environment['PATH']}",
        }
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            # Its keeper of memories would take turns from the script.
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        }
        self.setting(".qwen/settings.json", json.dumps(settings))

    def command(self, prompt, again):
        return [self.program, "--yolo", *["--continue"] * again, "-p", prompt]

    def run(self, command, words=""):
        return Turn(words, "run_shell_command", {"command": command, "is_background": False})

    def edit(self, path, old, new):
        file = {"file_path": str(self.project.root / path)}
        change = {"old_string": old, "new_string": new}
        return [Turn("", "read_file", file), Turn("", "edit", file | change)]

    def use(self, tool, arguments):
        return Turn("", "tool_call", {"name": f"mcp__onward__{tool}", "arguments": arguments})

    def compact(self):
        """It keeps a summary only if the request for it is said to have held the many tokens."""
        reply_to, summary = self.model.reply_to, "A summary that keeps nothing."
        full = Turn(f"<state_snapshot>{summary}</state_snapshot>", context=170_000)
        self.model.reply_to = lambda asked: full if (t := reply_to(asked)).words == summary else t
        script = [self.run("true")._replace(context=175_000), self.run("echo after")]
        return self.ask("What is left?", *script, again=True)

    @contextmanager
    def as_in_an_editor(self):
        """Gives a function that calls a method of a new conversation; `-p` cannot rewind."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        place = {"cwd": self.project.root, "env": self.project.environment | self.variables}
        with subprocess.Popen([self.program, "--yolo", "--acp"], **pipes, **place) as host:

            def call(method, **params):
                request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
                print(json.dumps(request), file=host.stdin, flush=True)
                answer = next(a for a in map(json.loads, host.stdout) if a.get("id") == method)
                assert "result" in answer, answer
                return answer["result"]

            call("initialize", protocolVersion=1, clientCapabilities={})
            id = call("session/new", cwd=str(self.project.root), mcpServers=[])["sessionId"]
            yield lambda method, **params: call(method, sessionId=id, **params)
