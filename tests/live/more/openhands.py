"""OpenHands against the scripted model."""

import shutil

from tests.live.agents import Agent
from tests.live.model import Turn
from tests.project import CHECKOUT

SAFE = {"security_risk": "LOW"}


class OpenHands(Agent):
    name, title = "openhands", "OpenHands"
    transcripts = ".openhands/conversations/*/base_state.json"

    def configure(self):
        self.program = CHECKOUT / ".hosts-more/openhands/bin/openhands"
        assert self.program.exists(), f"OpenHands is not installed: {__doc__}"
        self.variables = {
            "LLM_BASE_URL": f"{self.model.url}/v1",
            "LLM_API_KEY": "made-up",
            "LLM_MODEL": "openai/script",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "GIT_ALLOW_PROTOCOL": "file",  # or it clones its public skills
            "TMUX_TMPDIR": self.project.environment["TMPDIR"],  # or it shares the user's server
        }

    def command(self, prompt, again):
        resume = ["--resume", "--last"] * again
        return [self.program, "--headless", "--override-with-envs", *resume, "--task", prompt]

    def run(self, command, words=""):
        return Turn(words, "terminal", {"command": command, **SAFE})

    def edit(self, path, old, new):
        change = {"command": "str_replace", "old_str": old, "new_str": new}
        return [Turn("", "file_editor", {"path": str(self.project.root / path), **change, **SAFE})]

    def use(self, tool, arguments):
        renamed = {"type" if name == "kind" else name: value for name, value in arguments.items()}
        return Turn("", tool, renamed | SAFE)

    def clean_up(self):
        """Its shells live in a tmux server, which outlasts it."""
        if shutil.which("tmux"):
            self.project.run(
                "tmux", "-L", "openhands", "kill-server", env=self.variables, status=None
            )
