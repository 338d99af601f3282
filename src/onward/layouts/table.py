"""Every layout. A new one is a module and a line here."""

from importlib import import_module

from onward.layouts.spec import Layout

# Name: the module, and the name of the Layout in it.
LAYOUTS = {
    "nemo": "nemo.LAYOUT",
    "kaggle": "kaggle.LAYOUT",
    "checkpoint": "checkpoint.LAYOUT",
    "agent": "agent.LAYOUT",
    "planning-with-files": "others.PLANNING",
    "memory-bank": "others.MEMORY_BANK",
    "handoff": "others.HANDOFF",
}


def load(name: str) -> Layout:
    module, _, attribute = LAYOUTS[name].partition(".")
    layout: Layout = getattr(import_module(f"onward.layouts.{module}"), attribute)
    return layout


def writable() -> list[str]:
    return [name for name in LAYOUTS if load(name).write]
