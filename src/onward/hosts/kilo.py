"""Kilo, a fork of OpenCode 1: the same database, plugin and settings, under its own names."""

from onward.hosts import opencode, spec
from onward.hosts.spec import ConfigPath

CONFIG = "{XDG_CONFIG_HOME:~/.config}/kilo"
DATA = "{XDG_DATA_HOME:~/.local/share}/kilo"

HOST = spec.Host(
    tried="7.7.9",
    marks=[".kilo", ".kilocode", "kilo.json", "kilo.jsonc", CONFIG],
    programs=["kilocode", "kilo"],  # the second is also an editor's name
    instructions=opencode.INSTRUCTIONS,
    server=opencode.server(ConfigPath("kilo.json", f"{CONFIG}/kilo.json")),
    # The plugin tells by its folder which host has loaded it.
    hooks=opencode.hooks(ConfigPath(".kilo/plugins/onward.js", f"{CONFIG}/plugins/onward.js")),
    transcripts=opencode.transcripts("kilo", lambda: opencode.databases(DATA, "KILO_DB")),
    launch=["--prompt"],
)
