"""Factory Droid with a model of the user's own, for which `droid exec` asks for no account."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

from tests.live.agents import Agent
from tests.live.model import Turn
from tests.project import CHECKOUT


class FactoryDroid(Agent):
    name, title, transcripts = "factory-droid", "Factory Droid", ".factory/sessions/*/*.jsonl"

    def configure(self):
        found = sorted(CHECKOUT.glob(".hosts-more/node_modules/@factory/cli-*/bin/droid"))
        assert found, "install droid in .hosts-more"
        self.program = found[0]
        self.flags = ["exec", "--auto", "high", "-m", "custom:script"]
        model = {
            "model": "script",
            "baseUrl": f"{self.model.url}/v1",
            "apiKey": "made-up",
            "provider": "generic-chat-completion-api",
        }
        self.setting(".factory/settings.json", json.dumps({"customModels": [model]}))

    def latest(self):
        return max(self.project.home.glob(self.transcripts), key=os.path.getmtime).stem

    def command(self, prompt, again):
        assert not again, "`droid exec -s` asks Factory's server: use OpenDroid"
        return [self.program, *self.flags, prompt]

    def run(self, command, words=""):
        risk = {"riskLevel": "low", "riskLevelReason": "A test"}
        return Turn(words, "Execute", {"command": command, "summary": "Run it", **risk})

    def edit(self, path, old, new):
        file = {"file_path": str(self.project.root / path)}
        return [Turn("", "Read", file), Turn("", "Edit", file | {"old_str": old, "new_str": new})]

    def use(self, tool, arguments):
        return Turn("", f"onward___{tool}", arguments)


class OpenDroid(FactoryDroid):
    """One process for many requests, over the JSON-RPC that `droid exec --help` describes."""

    def __enter__(self):
        formats = ["--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
        self.host = subprocess.Popen(
            ["timeout", "200", self.program, "exec", *formats],
            cwd=self.project.root,
            env=self.project.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        settings = {"modelId": "custom:script-0", "autonomyLevel": "high"}
        self.call("initialize_session", machineId="test", cwd=str(self.project.root), **settings)
        return self

    def __exit__(self, *error):
        with self.host, suppress(ProcessLookupError):
            os.killpg(self.host.pid, signal.SIGKILL)

    def call(self, method, **params):
        envelope = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request", "id": method}
        request = envelope | {"method": f"droid.{method}", "params": params}
        print(json.dumps(request), file=self.host.stdin, flush=True)
        answer = next(
            each for each in map(json.loads, self.host.stdout) if each.get("id") == method
        )
        assert "result" in answer, answer
        return answer["result"]

    def ask(self, prompt, *script, again=False):
        self.model.script[:], self.model.requests[:] = script, []
        self.call("add_user_message", text=prompt)
        next(line for line in self.host.stdout if '"agent_turn_completed"' in line)
        return self.model.requests[-1]

    def kill_during(self, prompt, *script, again=False):
        self.project.write(".git/info/exclude", "running\n")
        self.model.script[:] = [*script, self.run("touch running; sleep 60", "Now sub().")]
        self.call("add_user_message", text=prompt)
        next(line for line in self.host.stdout if "touch running" in line)
        deadline = time.monotonic() + 90
        while not ((self.project.root / "running").exists() and self.has_recorded()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        os.killpg(self.host.pid, signal.SIGKILL)
        assert self.host.wait() == -signal.SIGKILL

    def rewind(self, prompt):
        """To just before that prompt."""
        (path,) = self.project.home.glob(self.transcripts)
        line = next(line for line in path.read_text().splitlines() if f'"text":"{prompt}"' in line)
        place = {"sessionId": path.stem, "messageId": json.loads(line)["id"]}
        files = {"filesToRestore": [], "filesToDelete": []}
        fork = self.call("execute_rewind", **place, **files, forkTitle="Rewound")
        self.call("load_session", sessionId=fork["newSessionId"])
