"""The set-up and hooks of Letta Code.

In 0.34, its command hooks do not run at the start under `letta -p`, and those around a tool name no
conversation. So a mod calls Onward, and mods exist only for a user, not for a project.
"""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{LETTA_CONFIG_DIR:~/.letta}"

HOST = spec.Host(
    tried="0.34.98",
    marks=[".letta", HOME],
    programs=["letta"],
    skills=ConfigPath(spec.SHARED_SKILLS, f"{HOME}/skills"),
    hooks=spec.by_plugin("letta.js", ConfigPath(user=f"{HOME}/mods")),
    beyond_project="the brief comes by a mod: `onward init --agent letta --user` installs it",
    launch=["-p"],  # its interactive mode takes no first message
)
