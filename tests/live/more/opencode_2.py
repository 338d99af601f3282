"""OpenCode 2 against the scripted model. It reads the settings of version 1."""

import json

from tests.live.agents import OpenCode
from tests.live.model import Turn
from tests.project import CHECKOUT


class OpenCode2(OpenCode):
    def configure(self):
        super().configure()
        found = sorted(CHECKOUT.glob(".hosts-more/node_modules/@opencode/cli-*/bin/opencode"))
        assert found, "@opencode/cli is not installed in .hosts-more"
        self.program = found[0]

    def wait_for_the_mcp_server(self):
        """It begins without the server, and tells the model of its tools once they are there."""
        ask = self.ask
        self.ask = lambda prompt, *script: ask(prompt, self.run("sleep 15"), *script)

    def command(self, prompt, again):
        """Without --standalone, a service in the background does the work and outlives the test."""
        return [self.program, "run", "--standalone", "--auto", *["-c"] * again, prompt]

    def run(self, command, words=""):
        return Turn(words, "shell", {"command": command})

    def edit(self, path, old, new):
        return [Turn("", "edit", {"path": path, "oldString": old, "newString": new})]

    def use(self, tool, arguments):
        code = f"return await tools.onward.{tool}({json.dumps(arguments)})"
        return Turn("", "execute", {"code": code})

    def compact(self):
        """It asks for the summary with its tools on offer, and insists on its own headings."""
        summary = Turn("## Objective\n- A summary that keeps nothing.")
        script = [self.run("true")._replace(context=99_000), summary]
        return self.ask("What is left?", *script, again=True)
