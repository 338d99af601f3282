"""Cline against the scripted model.

Run as a script, this gives one more prompt to a conversation, as an editor would. Cline's own
command does that only in a terminal.
"""

import json
import os
import subprocess
import sys

from tests.live.agents import Agent
from tests.live.model import Turn
from tests.project import CHECKOUT

PROGRAM = CHECKOUT / ".hosts-more/node_modules/@cline/cli-linux-x64/bin/cline"
APPROVE = ["--auto-approve", "true"]


class Cline(Agent):
    name, title, transcripts = "cline", "Cline", ".cline/data/sessions/*/1*.messages.json"

    def configure(self):
        assert PROGRAM.exists(), "run `make test-more-hosts`"
        self.variables = {
            "CLINE_SESSION_BACKEND_MODE": "local",  # or a daemon would outlive the test
            "CLINE_PROVIDER": "openai-compatible",
            "CLINE_API_KEY": "made-up",
        }
        provider = ["-p", "openai-compatible", "-m", "script", "-b", f"{self.model.url}/v1"]
        self.project.run(PROGRAM, "auth", *provider, "-k", "made-up", env=self.variables)

    def command(self, prompt, again):
        if not again:  # one word would be taken for a command
            return [PROGRAM, "--act", *APPROVE, prompt if " " in prompt else f"{prompt} now"]
        latest = max(self.project.home.glob(self.transcripts)).parent.name
        return ["env", f"PYTHONPATH={CHECKOUT}", sys.executable, "-m", __name__, latest, prompt]

    def run(self, command, words=""):
        return Turn(words, "run_commands", {"commands": [command]})

    def edit(self, path, old, new):
        if any(self.project.home.glob(self.transcripts)):  # in an editor it has this tool instead
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
            return [Turn("", "apply_patch", {"input": patch})]
        change = {"path": str(self.project.root / path), "old_text": old, "new_text": new}
        return [Turn("", "editor", change)]

    def use(self, tool, arguments):
        return Turn("", f"onward__{tool}", arguments)


def go_on(id, prompt):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROGRAM, "--acp", *APPROVE], **pipes) as host:

        def call(method, **params):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=host.stdin, flush=True)
            answer = next(a for a in map(json.loads, host.stdout) if a.get("id") == method)
            assert "result" in answer, answer

        try:
            call("initialize", protocolVersion=1, clientCapabilities={})
            call("session/load", sessionId=id, cwd=os.getcwd(), mcpServers=[])
            call("session/prompt", sessionId=id, prompt=[{"type": "text", "text": prompt}])
        finally:
            host.terminate()


if __name__ == "__main__":
    go_on(*sys.argv[1:])
