"""The layouts that are only read."""

import re
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.layouts.spec import Layout

LEDGER_LABELS = (
    r"goals?|constraints(?: ?/ ?assumptions)?|(?:key )?decisions|(?:current )?state|done|now|next"
    r"|open questions|working set"
)


def _plan_folders(root: str) -> list[str]:
    """Return where a plan may lie. A file in `.planning` may name the active one."""
    names = sorted(fs.names_in(fs.confined(root, ".planning") or ""), reverse=True)
    with suppress(OSError, OnwardError):
        active = fs.read_text(fs.confined(root, ".planning/.active_plan") or "").strip()
        if active in names:
            return [f".planning/{active}"]
    return [*(f".planning/{name}" for name in names), "", ".planning", "docs"]


def _ledger_folders(root: str) -> list[str]:
    """Return where a ledger may lie. In `docs`, that name is as often a policy for disasters."""
    with suppress(OSError, OnwardError):
        text = fs.read_text(fs.confined(root, "docs/CONTINUITY.md") or "")
        if re.search(rf"(?im)^[-#* ]{{0,12}}(?:{LEDGER_LABELS})\b", text):
            return ["", ".agent", "docs"]
    return ["", ".agent"]


CONTINUITY = Layout(["CONTINUITY.md"], places=_ledger_folders)
PLANNING = Layout(["task_plan.md"], beside=["findings.md", "progress.md"], places=_plan_folders)
MEMORY_BANK = Layout(["activeContext.md", "progress.md", "projectbrief.md"], "memory-bank")
HANDOFF = Layout(
    ["HANDOFF.md", "HANDOVER.md", "SESSION_HANDOFF.md", "session-handoff.md", "SESSION_STATE.md"],
    places=lambda root: ["", "docs", ".claude"],
)
