"""The files that a run wrote, and whether they still hold what it wrote."""

import os
from collections.abc import Iterable

from onward.base import fs
from onward.errors import UsageError
from onward.model import Experiment, derived_id
from onward.repo.fingerprints import Fingerprints
from onward.workspace import user_input
from onward.workspace.workspace import Workspace

MOST_FILES = 1_000  # of a folder, that are looked at
UNCHANGED, GONE, CHANGED, UNCHECKED = "unchanged", "gone", "changed", "not checked"


def named(workspace: Workspace, typed: str) -> str:
    """Return a typed path as the ledger keeps it: from the root, if it lies in the project."""
    full = os.path.abspath(os.path.join(workspace.folder, os.path.expanduser(typed)))
    path = fs.relative(user_input.real_path(workspace, typed), workspace.root)
    if path == "" or ";" in typed:
        raise UsageError("--output needs a file or a folder of its own, with no ; in its name")
    return user_input.required(
        workspace, path or fs.relative(full, workspace.root) or full, "--output"
    )


def fingerprint(root: str, path: str) -> str:
    """Return a file's or a folder's fingerprint; none if it is missing or outside the project."""
    real = fs.confined(root, path)
    if not real or not os.path.exists(real):
        return ""
    names = sorted(fs.files_under(real))[:MOST_FILES] if os.path.isdir(real) else [""]
    fingerprints = Fingerprints(root)
    ids = [fingerprints.of(f"{path}/{name}" if name else path) for name in names]
    fingerprints.save()
    return derived_id(*names, *ids)


def as_written(root: str, row: Experiment) -> Experiment:
    """Return the row with its outputs' fingerprints, now that its run has ended."""
    return row._replace(outputs={path: fingerprint(root, path) for path in row.outputs})


def state(root: str, row: Experiment, path: str, others: Iterable[Experiment]) -> tuple[str, str]:
    """Return how one of its outputs stands, and the tag of the later run that overwrote it."""
    then, now = row.outputs[path], fingerprint(root, path)
    if then and then == now:
        return UNCHANGED, ""
    if then and not now:
        return GONE, ""
    later = [
        other
        for other in others
        if path in other.outputs and (other.date, other.n) > (row.date, row.n)
    ]
    # If the file was changed after them all, the last one that wrote it is still the one to name.
    culprits = [other for other in later if other.outputs[path] == now] or later
    if culprits:
        return CHANGED, culprits[-1].tag
    return CHANGED if then else UNCHECKED, ""
