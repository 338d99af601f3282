"""Describe the installed package as a program that uses it would see it."""

import asyncio
import importlib
import inspect
import re

from mcp import Client, StdioServerParameters

from tests.project import ONWARD


def flags(project, command):
    """From its help: each flag, and whether it takes a value."""
    lines = re.findall(r"(?m)^  (-\S+(?:,? \S+)*)", project.onward(*command.split(), "--help"))
    names = (re.findall(r"(?<!\S)(--?[\w-]+)( [A-Z])?", line)[:1] for line in lines)
    return {flag: bool(value) for found in names for flag, value in found}


def tools(project):
    """The MCP tools' schemas, and the names of the resources and prompts."""

    async def ask():
        place = {"cwd": project.root, "env": project.environment}
        async with Client(StdioServerParameters(command=ONWARD, args=["mcp"], **place)) as client:
            return (
                {tool.name: tool.input_schema for tool in (await client.list_tools()).tools},
                [str(each.uri) for each in (await client.list_resources()).resources],
                [each.name for each in (await client.list_prompts()).prompts],
            )

    return dict(zip(("tools", "resources", "prompts"), asyncio.run(ask()), strict=True))


def accepted(schema):
    """The JSON types that an argument takes, or its values where it lists them."""
    if "anyOf" in schema:
        return set().union(*map(accepted, schema["anyOf"]))
    kinds = schema.get("type", "any")
    return set(schema.get("enum") or ([kinds] if isinstance(kinds, str) else kinds))


def signature(name):
    """Return the name, kind and default of each parameter of "module:function"."""
    module, _, function = name.partition(":")
    parameters = inspect.signature(getattr(importlib.import_module(module), function)).parameters
    return [
        [p.name, p.kind.name, "" if p.default is p.empty else repr(p.default)]
        for p in parameters.values()
    ]
