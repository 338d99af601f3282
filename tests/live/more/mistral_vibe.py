"""Mistral Vibe against the scripted model."""

import json
import subprocess
from contextlib import contextmanager

from tests.live.agents import Agent
from tests.live.model import Turn
from tests.project import CHECKOUT

BIN = CHECKOUT / ".hosts-more/mistral-vibe/bin"
CONFIG = """\
active_model = "script"
enable_telemetry = false
enable_update_checks = false

[[providers]]
name = "script"
api_base = "{url}/v1"

[[models]]
name = "script"
provider = "script"
alias = "script"
"""


class MistralVibe(Agent):
    name, title = "mistral-vibe", "Mistral Vibe"
    transcripts = ".vibe/logs/session/unified/*/CURRENT"

    def configure(self):
        self.program = BIN / "vibe"
        assert self.program.exists(), f"Mistral Vibe is not installed: {__doc__}"
        self.variables = {"VIBE_TEST_DISABLE_KEYRING": "1"}
        self.setting(".vibe/config.toml", CONFIG.format(url=self.model.url))

    def command(self, prompt, again):
        return [self.program, "--yolo", "--trust", *["-c"] * again, "-p", prompt]

    def run(self, command, words=""):
        return Turn(words, "bash", {"command": command})

    def edit(self, path, old, new):
        return [Turn("", "edit", {"file_path": path, "old_string": old, "new_string": new})]

    def use(self, tool, arguments):
        """Its model reaches MCP tools through TypeScript."""
        call = f"tools.mcp_onward.{tool}({json.dumps(arguments)})"
        return Turn("", "run_typescript", {"code": f"async function main() {{ return {call} }}"})

    @contextmanager
    def server(self):
        """What its terminal interface talks to, for the things that have no flag."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        where = {"env": self.project.environment | self.variables, "cwd": self.project.root}
        with subprocess.Popen([BIN / "vibe-app-server"], **where, **pipes) as server:

            def send(**message):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

            def call(method, until="", **params):
                send(id=method, method=method, params=params)
                answer = next(a for a in map(json.loads, server.stdout) if a.get("id") == method)
                assert "result" in answer, answer
                assert not until or any(json.loads(a).get("method") == until for a in server.stdout)

            call("initialize", clientInfo={"name": "test", "version": "0"})
            send(method="initialized", params={})
            yield call
            server.stdin.close()
            server.stdout.read()
