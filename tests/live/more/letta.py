"""Letta Code with its local backend, which needs no account."""

import os

from tests.live.agents import Agent
from tests.live.model import Turn
from tests.project import CHECKOUT

BIN = CHECKOUT / ".hosts-more/node_modules/.bin"
NODE = CHECKOUT / ".hosts-more/node/bin"  # it needs version 22
SLOW = "timeout 60 tail -f calc.py"


class Letta(Agent):
    name, title = "letta", "Letta"
    transcripts = ".letta/lc-local-backend/conversations/*/messages.jsonl"

    def configure(self):
        assert (BIN / "letta").exists(), "run `make test-more-hosts`"
        self.variables = {
            "PATH": os.pathsep.join(map(str, [NODE, BIN, self.project.environment["PATH"]])),
            "DISABLE_AUTOUPDATER": "1",
        }
        self.flags = ["--backend", "local", "-m", "openai-compatible/script", "--yolo"]
        self.project.write(".git/info/exclude", ".letta\n")
        connect = ["connect", "openai-compatible", "--base-url", f"{self.model.url}/v1"]
        self.project.run(BIN / "letta", "--backend", "local", *connect, env=self.variables)

    def command(self, prompt, again):
        first = ["--conversation", "local-conv-1"]  # they are numbered in each new home
        return [BIN / "letta", *self.flags, *first * again, "-p", prompt]

    def run(self, command, words=""):
        # It does not let a model `sleep`, so the kill comes during another slow command.
        given = {"command": command.replace("sleep 60", SLOW), "description": "Run it"}
        return Turn(words, "Bash", given)

    def edit(self, path, old, new):
        file = {"file_path": str(self.project.root / path)}
        change = {"old_string": old, "new_string": new}
        return [Turn("", "Read", file), Turn("", "Edit", file | change)]

    def has_recorded(self):
        return any(SLOW in path.read_text() for path in self.project.home.glob(self.transcripts))
