"""Every layout. A new one is a module in `layouts/` and a line here.

The table lies below that room because `repo/` must tell exported notes from the code.
"""

_SESSION = ("session_state.md", "timeline.md", "handoff.md")

# Name: the module and the Layout in it; the folder that an export goes to, with * for a session's
# own; and the files that it writes there.
LAYOUTS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "nemo": ("nemo.LAYOUT", "session/*", (*_SESSION, "files.md", "experiments.tsv")),
    "kaggle": ("kaggle_protocol.LAYOUT", "sessions/*", (*_SESSION, "experiments.md")),
    "checkpoint": ("session_checkpoint.LAYOUT", "", ("checkpoint.md",)),
    "agent": (
        "handoff_memory.LAYOUT",
        ".agent",
        ("plan.md", "progress.md", "memory.md", "handoff.md", "profile.md"),
    ),
    "planning-with-files": ("import_only.PLANNING", "", ()),
    "memory-bank": ("import_only.MEMORY_BANK", "", ()),
    "handoff": ("import_only.HANDOFF", "", ()),
    "continuity": ("import_only.CONTINUITY", "", ()),
}
WRITABLE = [name for name, (_, _, files) in LAYOUTS.items() if files]
EXPORTED = {(folder, file) for _, folder, files in LAYOUTS.values() for file in files}
