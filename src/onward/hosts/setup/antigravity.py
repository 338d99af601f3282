"""The set-up and hooks of Antigravity CLI, which is known only from other people's reports.

It gets no hook before a tool: no answer there is known to leave the decision to the user.
"""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

CONFIG = "~/.gemini/config"
# The first comes before each request to the model, and is the only one that can speak to it.
EVENTS = {"PreInvocation": spec.TOOL, "Stop": spec.STOP}


def _reply(event: str, meaning: str, text: str) -> dict[str, object]:
    return {} if meaning == spec.STOP else {"injectSteps": [{"ephemeralMessage": text}]}


def _entry(event: str, meaning: str) -> dict[str, object]:
    command = spec.hook_command("antigravity", event, spec.ANSWER_NOTHING)
    return {"type": "command", "command": command, "timeout": 10}


HOST = spec.Host(
    sampled="files in the shape of a published sample",
    marks=["~/.gemini/antigravity-cli"],
    programs=["agy"],
    skills=ConfigPath(spec.SHARED_SKILLS, f"{CONFIG}/skills"),
    server=spec.McpConfig(file=ConfigPath(user=f"{CONFIG}/mcp_config.json")),
    hooks=spec.Hooks(
        file=ConfigPath(".agents/hooks.json", f"{CONFIG}/hooks.json"),
        events=EVENTS,
        reply=_reply,
        entry=_entry,
        keys=lambda path, event: ["onward", event],
        renames={
            "conversationId": "session_id",
            "transcriptPath": "transcript_path",
            "workspacePaths": "workspace_roots",
        },
        must_answer=EVENTS,
        greets_at=spec.TOOL,
    ),
    launch=["-i"],
)
