"""The layouts that are only read."""

from onward.layouts.spec import Layout

PLANNING = Layout(["task_plan.md"], beside=["findings.md", "progress.md"])
MEMORY_BANK = Layout(["activeContext.md", "progress.md", "projectbrief.md"], "memory-bank")
HANDOFF = Layout(["HANDOFF.md"])
