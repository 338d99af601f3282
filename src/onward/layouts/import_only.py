"""The layouts that are only read."""

from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.layouts.spec import Layout


def _plan_folders(root: str) -> list[str]:
    """Return where a plan may lie. A file in `.planning` may name the active one."""
    names = sorted(fs.names_in(fs.confined(root, ".planning") or ""), reverse=True)
    with suppress(OSError, OnwardError):
        active = fs.read_text(fs.confined(root, ".planning/.active_plan") or "").strip()
        if active in names:
            return [f".planning/{active}"]
    return [*(f".planning/{name}" for name in names), "", ".planning", "docs"]


PLANNING = Layout(["task_plan.md"], beside=["findings.md", "progress.md"], places=_plan_folders)
MEMORY_BANK = Layout(["activeContext.md", "progress.md", "projectbrief.md"], "memory-bank")
HANDOFF = Layout(
    ["HANDOFF.md", "HANDOVER.md", "SESSION_HANDOFF.md", "session-handoff.md", "SESSION_STATE.md"],
    places=lambda root: ["", "docs", ".claude"],
)
