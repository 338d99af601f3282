"""Kilo against the scripted model. Its tools are OpenCode's."""

import json
import subprocess

from tests.live.agents import OpenCode
from tests.project import CHECKOUT


class Kilo(OpenCode):
    name, title, transcripts = "kilo", "Kilo", ".local/share/kilo/kilo.db"

    def configure(self):
        found = sorted(CHECKOUT.glob(".hosts-more/node_modules/@kilocode/cli-*/bin/kilo"))
        assert found, "@kilocode/cli is not installed in .hosts-more"
        self.program = found[0]
        off = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SESSION_INGEST")
        self.variables = {f"KILO_DISABLE_{name}": "1" for name in off}
        self.variables |= {"KILO_NO_DAEMON": "1", "KILO_TELEMETRY_LEVEL": "off"}
        self.variables |= {"npm_config_offline": "true", "PWD": str(self.project.root)}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "made-up"},
            "models": {"m": {"limit": {"context": 100_000, "output": 4000}}},
        }
        config = {"model": "script/m", "share": "disabled", "provider": {"script": provider}}
        self.setting(".config/kilo/kilo.json", json.dumps(config))

    def ask(self, prompt, *script, again=False):
        """It takes 20 seconds of processor time to start, so a busy machine needs longer."""
        self.model.script[:], self.model.requests[:] = script, []
        place = {"cwd": self.project.root, "env": self.project.environment | self.variables}
        command = self.command(prompt, again)
        subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=300, **place)
        return self.model.requests[-1] if self.model.requests else ""

    def command(self, prompt, again):
        return [self.program, "run", "--auto", *["-c"] * again, prompt]
