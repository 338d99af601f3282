"""pi against the scripted model. It needs Node 22."""

import json
import os

from tests.live.agents import Agent
from tests.live.model import Turn
from tests.project import CHECKOUT

MORE = CHECKOUT / ".hosts-more"


class Pi(Agent):
    name, title, transcripts = "pi", "pi", ".pi/agent/sessions/*/*.jsonl"

    def configure(self):
        self.program = MORE / "node_modules/.bin/pi"
        assert self.program.exists(), "run `make test-more-hosts`"
        path = f"{MORE / 'node/bin'}{os.pathsep}{self.project.environment['PATH']}"
        self.variables = {"PATH": path, "PI_OFFLINE": "1"}
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "made-up",
            "models": [{"id": "script", "contextWindow": 100_000}],
        }
        settings = {
            "defaultProvider": "script",
            "defaultModel": "script",
            "defaultProjectTrust": "always",
            "compaction": {"keepRecentTokens": 1},
            "retry": {"enabled": False},
        }
        self.setting(".pi/agent/models.json", json.dumps({"providers": {"script": provider}}))
        self.setting(".pi/agent/settings.json", json.dumps(settings))

    def command(self, prompt, again):
        return [self.program, *self.flags, *["-c"] * again, "-p", prompt]

    def run(self, command, words=""):
        return Turn(words, "bash", {"command": command})

    def edit(self, path, old, new):
        return [Turn("", "edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})]

    def use(self, tool, arguments):
        return Turn("", f"mcp__onward__{tool}", arguments)

    def compact(self):
        script = [self.run("true")._replace(context=99_000), self.run("echo after")]
        return self.ask("What is left?", *script, again=True)
