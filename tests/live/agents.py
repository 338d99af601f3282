"""How to start each host against the scripted model, and what its tools are called."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

from tests.live.model import Turn
from tests.project import CHECKOUT

MODULES = CHECKOUT / ".hosts/node_modules"


def program(pattern):
    """The native program; the npm command is only a launcher for it."""
    found = sorted(MODULES.glob(pattern))
    assert found, "the hosts are not installed: run `make test-hosts`"
    return found[0]


class Agent:
    def __init__(self, project, model):
        self.project, self.model = project, model
        self.variables, self.flags = {}, []
        self.configure()

    def setting(self, path, text):
        (self.project.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project.home / path).write_text(text)

    def install(self, *flags):
        self.project.onward("init", "--agent", self.name, "--yes", *flags)

    def wait_for_the_mcp_server(self):
        """Most hosts do so unasked."""

    def ask(self, prompt, *script, again=False, status=0):
        """Returns what the model was sent last. `again` goes on with the latest conversation."""
        self.model.script[:], self.model.requests[:] = script, []
        self.project.run(*self.command(prompt, again), env=self.variables, status=status)
        return self.model.requests[-1] if self.model.requests else ""

    def kill_during(self, prompt, *script, again=False, first=None):
        """Play the script, begin one more command, and send SIGKILL while that runs. With a `first`
        signal, the host gets the time to answer that."""
        marker = self.project.root / "running"
        self.project.write(".git/info/exclude", "running\n")
        self.model.script[:] = [*script, self.run("touch running; sleep 60", "Now sub().")]
        with subprocess.Popen(
            self.command(prompt, again),
            cwd=self.project.root,
            env=self.project.environment | self.variables,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        ) as host:
            try:
                deadline = time.monotonic() + 90
                while not (marker.exists() and self.has_recorded()):
                    assert host.poll() is None, "the host ended before the command began"
                    assert time.monotonic() < deadline
                    time.sleep(0.1)
                if first:
                    host.send_signal(first)
                    host.wait(30)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(host.pid, signal.SIGKILL)
        assert first or host.returncode == -signal.SIGKILL

    def has_recorded(self):
        """A host may start a command before it has written the call down, or any transcript."""
        latest = sorted(self.project.home.glob(self.transcripts), key=os.path.getmtime)[-1:]
        return any(
            "ran `touch running; sleep 60`"
            in self.project.onward("resume", "--from", transcript, status=None)
            for transcript in latest
        )


class ClaudeCode(Agent):
    name, title, transcripts = "claude-code", "Claude Code", ".claude/projects/*/*.jsonl"

    def configure(self):
        self.program = program("@anthropic-ai/claude-code-*/claude")
        self.variables = {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self.allow("Bash")

    def allow(self, *rules):
        permissions = {"defaultMode": "acceptEdits", "allow": rules}
        self.setting(".claude/settings.json", json.dumps({"permissions": permissions}))

    def command(self, prompt, again):
        return [self.program, "-p", *["-c"] * again, prompt]

    def run(self, command, words=""):
        return Turn(words, "Bash", {"command": command})

    def edit(self, path, old, new):
        file = {"file_path": str(self.project.root / path)}
        change = {"old_string": old, "new_string": new}
        return [Turn("", "Read", file), Turn("", "Edit", file | change)]

    def use(self, tool, arguments):
        return Turn("", f"mcp__onward__{tool}", arguments)

    def compact(self):
        self.ask("/compact", Turn("<summary>A summary that keeps nothing.</summary>"), again=True)
        return self.ask("What is left?", again=True)


class Codex(Agent):
    name, title, transcripts = "codex", "Codex", ".codex/sessions/*/*/*/*.jsonl"

    def configure(self):
        self.program = program("@openai/codex-*/vendor/*/bin/codex")
        self.variables = {"MODEL_KEY": "made-up"}
        provider = f'name = "script", base_url = "{self.model.url}/v1", env_key = "MODEL_KEY"'
        self.setting(
            ".codex/config.toml",
            'model_provider = "script"\nsandbox_mode = "workspace-write"\n'
            f'model_providers.script = {{ {provider}, wire_api = "responses" }}\n'
            f'[projects."{self.project.root}"]\ntrust_level = "trusted"\n',
        )

    def install(self, *flags):
        super().install(*flags)
        self.trust_hooks()

    def trust_hooks(self):
        """What the user's review does, which the product itself must leave to them."""
        client = {"clientInfo": {"name": "test", "version": "0"}}
        calls = [
            {"id": 0, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 1, "method": "hooks/list", "params": {"cwds": [str(self.project.root)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        env = self.project.environment | self.variables
        with subprocess.Popen([self.program, "app-server"], env=env, **pipes) as server:
            server.stdin.write("".join(json.dumps(call) + "\n" for call in calls))
            server.stdin.flush()
            answer = next(line for line in server.stdout if json.loads(line).get("id") == 1)
        with (self.project.home / ".codex/config.toml").open("a") as config:
            for hook in json.loads(answer)["result"]["data"][0]["hooks"]:
                own, _, content = hook["currentHash"].partition("/")
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{own}"\n')
                config.write(f'trusted_content_hash = "{content}"\n' if content else "")

    def wait_for_the_mcp_server(self):
        # Not a setting of the product's: Codex would then not start for a teammate without Onward.
        self.flags = ["-c", "mcp_servers.onward.required=true"]

    def command(self, prompt, again):
        return [self.program, *self.flags, "exec", *["resume", "--last"] * again, prompt]

    def run(self, command, words=""):
        return Turn(words, "exec_command", {"cmd": command})

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return [Turn("", "apply_patch", patch)]

    def use(self, tool, arguments):
        return Turn("", f"mcp__onward__{tool}", arguments)

    def compact(self):
        script = [self.run("true")._replace(context=900_000), Turn("A summary that keeps nothing.")]
        return self.ask("What is left?", *script, again=True)


class GeminiCli(Agent):
    name, title, transcripts = "gemini-cli", "Gemini CLI", ".gemini/tmp/*/chats/*.jsonl"

    def configure(self):
        self.variables = {
            "GEMINI_API_KEY": "made-up",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_MODEL": "gemini-2.5-pro",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.setting(".gemini/settings.json", json.dumps(settings))
        trusted = {str(self.project.root): "TRUST_FOLDER"}
        self.setting(".gemini/trustedFolders.json", json.dumps(trusted))

    def command(self, prompt, again):
        resume = ["--resume", "latest"] * again
        return [program(".bin/gemini"), "--yolo", *resume, "-p", prompt]

    def run(self, command, words=""):
        return Turn(words, "run_shell_command", {"command": command})

    def edit(self, path, old, new):
        change = {"file_path": path, "old_string": old, "new_string": new, "instruction": "Fix"}
        return [Turn("", "replace", change)]

    def use(self, tool, arguments):
        return Turn("", f"mcp_onward_{tool}", arguments)

    def compact(self):
        bulk = self.run("seq 5000")
        script = [bulk, bulk._replace(context=700_000), self.run("true"), self.run("echo after")]
        return self.ask("What is left?", *script, again=True)


class OpenCode(Agent):
    name, title, transcripts = "opencode", "OpenCode", ".local/share/opencode/opencode.db"

    def configure(self):
        off = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.variables = {f"OPENCODE_DISABLE_{name}": "1" for name in off}
        self.variables |= {"npm_config_offline": "true", "PWD": str(self.project.root)}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "made-up"},
            "models": {"m": {"limit": {"context": 100_000, "output": 4000}}},
        }
        config = {"model": "script/m", "share": "disabled", "provider": {"script": provider}}
        self.setting(".config/opencode/opencode.json", json.dumps(config))

    def command(self, prompt, again):
        return [program("opencode-*-*/bin/opencode"), "run", *["-c"] * again, prompt]

    def run(self, command, words=""):
        return Turn(words, "bash", {"command": command, "description": "Run it"})

    def edit(self, path, old, new):
        return [Turn("", "edit", {"filePath": path, "oldString": old, "newString": new})]

    def use(self, tool, arguments):
        return Turn("", f"onward_{tool}", arguments)

    def compact(self):
        return self.ask("What is left?", self.run("true")._replace(context=99_000), again=True)


class Copilot(Agent):
    name, title, transcripts = "copilot", "GitHub Copilot", ".copilot/session-state/*/events.jsonl"

    def configure(self):
        self.variables = {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "made-up",
            "COPILOT_MODEL": "script",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def command(self, prompt, again):
        flags = ["--allow-all-tools", "--continue" if again else "--trust-folder"]
        return [program("@github/copilot-*/copilot"), *flags, "-p", prompt]

    def run(self, command, words=""):
        return Turn(words, "bash", {"command": command, "description": "Run it"})

    def edit(self, path, old, new):
        change = {"path": str(self.project.root / path), "old_str": old, "new_str": new}
        return [Turn("", "edit", change)]

    def use(self, tool, arguments):
        return Turn("", f"onward-{tool}", arguments)


EVERY = [ClaudeCode, Codex, GeminiCli, OpenCode, Copilot]
