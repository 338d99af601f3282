"""The set-up and hooks of Letta Code.

In 0.34, its command hooks do not run at the start under `letta -p`, and those around a tool name no
conversation. So a mod calls Onward, and mods exist only for a user, not for a project.
"""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{LETTA_CONFIG_DIR:~/.letta}"
MEANINGS = (spec.START, spec.PROMPT, spec.BEFORE, spec.TOOL, spec.COMPACT, spec.STOP)


HOST = spec.Host(
    tried="0.34.98",
    marks=[".letta", HOME],
    programs=["letta"],
    skills=ConfigPath(spec.SHARED_SKILLS, f"{HOME}/skills"),
    hooks=spec.Hooks(
        file=ConfigPath(user=f"{HOME}/mods/onward.js"),
        events={meaning: meaning for meaning in MEANINGS},
        reply=spec.plugin_reply,
        warns_before=True,
        plugin="letta.js",
    ),
    afterwards="the brief comes by a mod, which only `onward init --agent letta --user` installs",
    launch=["-p"],  # its interactive mode takes no first message
)
