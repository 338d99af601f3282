"""Read Kilo's conversations. It is a fork of OpenCode 1, with the same database."""

from onward.hosts.readers import opencode

FORMAT = opencode.format_of("kilo")
