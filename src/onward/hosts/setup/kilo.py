"""The set-up and hooks of Kilo, a fork of OpenCode 1: the same, under its own names."""

from onward.hosts import spec
from onward.hosts.setup import opencode
from onward.hosts.spec import ConfigPath

CONFIG = "{XDG_CONFIG_HOME:~/.config}/kilo"

HOST = spec.Host(
    tried="7.7.9",
    marks=[".kilo", ".kilocode", "kilo.json", "kilo.jsonc", CONFIG],
    programs=["kilocode", "kilo"],  # the second is also an editor's name
    instructions=opencode.INSTRUCTIONS,
    server=opencode.server(ConfigPath("kilo.json", f"{CONFIG}/kilo.json")),
    # The plugin tells by its folder which host has loaded it.
    hooks=spec.by_plugin("opencode.js", ConfigPath(".kilo/plugins", f"{CONFIG}/plugins")),
    launch=["--prompt"],
)
