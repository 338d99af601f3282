"""Merge this work tree's notes with those on a ref of a remote."""

import os
import random
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

from onward.base import fs
from onward.base.redact import printable, scrub, without_literals
from onward.base.text import changed_lines, count
from onward.errors import OnwardError
from onward.model import Entry, Json, derived_id
from onward.notefiles import markdown
from onward.notefiles.task_file import NotesFile, read_header
from onward.repo import branch_state
from onward.repo.remote_ref import RejectedError, Transport
from onward.store import guard_digest, known_places
from onward.store.notes_folder import PROJECT, Store
from onward.sync import bundle, change_summary
from onward.sync.bundle import Bundle
from onward.sync.private_details import Privacy
from onward.vault.detect_damage import TASK_FILES
from onward.workspace.workspace import Reply, Workspace

TRIES = 6


class _Merge(NamedTuple):
    """The sides of a merge and its result, all in the form in which they are sent."""

    privacy: Privacy
    ours: Bundle
    theirs: Bundle
    result: Bundle
    for_here: Bundle  # without the tasks that another work tree here holds


def sync(
    workspace: Workspace, remote: str = "origin", ref: str | None = None, *, dry_run: bool = False
) -> Reply:
    """Fetch the remote's notes, merge them with those here, and push the result."""
    ref = ref or workspace.store.config.sync_ref
    try:
        with tempfile.TemporaryDirectory(prefix="onward-sync-") as scratch:
            transport = Transport(workspace.root, remote, ref, scratch)
            data = (_preview if dry_run else _sync)(workspace, transport, ref)
    except OnwardError as error:  # git's message may quote an address with a password in it
        raise OnwardError(scrub(str(error))) from None
    sent, received = (count(len(data[key]), "file") for key in ("sent", "received"))
    behind = list(change_summary.left_behind(workspace))
    if dry_run:
        lines = [f"A sync with {scrub(remote)} ({ref}) would send {sent}, and receive {received}."]
    else:
        lines = [f"Synced with {scrub(remote)} ({ref}): sent {sent}, received {received}."]
    lines += [*change_summary.describe(data["changes"]), *behind]
    for path, changed in data.get("lines", {}).items():
        lines += ["", f"To be sent in {path}:", *(f"    {printable(line)}" for line in changed)]
    return Reply("\n".join(lines), data | {"left_behind": behind})


def _preview(workspace: Workspace, transport: Transport, ref: str) -> Json:
    """Work out a sync without writing, and add the lines that it would send."""
    own = _on_disk(workspace.store)
    if entries := _memory_of_other_trees(workspace):
        memory = NotesFile(own.memory or "# Project memory\n", PROJECT, bundle.MEMORY, str)
        for entry in entries:
            memory.task.put(entry)
        own = own._replace(memory=memory.render())
    merged = _merge(workspace, transport, ref, own, transport.fetch())
    data = _outcome(workspace.store, merged, own, merged.privacy.to_keep(merged.for_here, own))
    before, after = merged.theirs.files(), merged.result.files()
    lines = {
        path: changed_lines(before.get(path, "").splitlines(), after.get(path, "").splitlines())
        for path in data["sent"]
    }
    return data | {"lines": lines}


def _sync(workspace: Workspace, transport: Transport, ref: str) -> Json:
    store = workspace.store
    with store.lock():
        store.vault.catch_up()
        _gather_memory(workspace)
        own = _on_disk(store)
    merged, tip = _merge_and_push(workspace, transport, ref, own)
    with store.lock():  # which was not held while waiting for the network, so merge once more
        store.vault.catch_up()
        now, privacy = _on_disk(store), merged.privacy
        public = bundle.merged(merged.ours, privacy.to_send(now), merged.for_here)
        final = privacy.to_keep(public, now)
        _write(store, now, final)
        if tip:
            synced = {"commit": tip, "tasks": sorted(merged.for_here.tasks)}
            workspace.local.write("synced", derived_id(transport.url, ref), synced)
        store.vault.catch_up()
        guard_digest.discard(store.root)  # a task may be open again
        known_places.add_project(store.root)
    return _outcome(store, merged, now, final)


def _merge_and_push(
    workspace: Workspace, transport: Transport, ref: str, own: Bundle
) -> tuple[_Merge, str]:
    """Return the merge and the remote's new commit. Retry if another clone was faster."""
    tip, attempt = transport.fetch(), 0
    while True:
        attempt += 1
        merged = _merge(workspace, transport, ref, own, tip)
        if merged.result == merged.theirs:
            return merged, tip
        try:
            return merged, transport.push(bundle.to_ref(merged.result), tip)
        except RejectedError:
            time.sleep(random.uniform(0.05, 0.1 * attempt))
            refused_at, tip = tip, transport.fetch()
            if tip == refused_at or attempt == TRIES:
                raise


def _merge(workspace: Workspace, transport: Transport, ref: str, own: Bundle, tip: str) -> _Merge:
    theirs = bundle.from_ref(transport.files(tip), ref) if tip else Bundle()
    # A task that another work tree here holds is that tree's to sync.
    elsewhere = {header.id for other in workspace.other_stores for header in other.headers()}
    elsewhere -= own.tasks.keys()
    base = _last_synced(workspace, transport, ref, own, elsewhere)
    literals = workspace.store.config.redact
    _refuse_private_names(own, theirs, literals)
    # A branch that was merged and deleted has been seen there all the same.
    named = [read_header(task.notes, task.name, task.name).branch for task in theirs.tasks.values()]
    privacy = Privacy(
        [*transport.branches, *named], branch_state.branches(workspace.root), literals
    )
    base, ours, theirs = map(privacy.to_send, (base, own, theirs))
    result = bundle.merged(base, ours, theirs)
    return _Merge(privacy, ours, theirs, result, result.only(result.tasks.keys() - elsewhere))


def _last_synced(
    workspace: Workspace, transport: Transport, ref: str, own: Bundle, elsewhere: set[str]
) -> Bundle:
    """Read the base of the merge from the remote's history, so that no copy of it lingers here."""
    base = Bundle()
    last = workspace.local.read("synced", derived_id(transport.url, ref))
    if transport.has(commit := str(last.get("commit"))):
        held = set(map(str, last.get("tasks", ()))) - elsewhere
        base = bundle.from_ref(transport.files(commit), ref).only(held)
    for id, commit in last.get("moved", {}).items():  # last synced by another work tree
        if id in own.tasks and transport.has(commit):
            theirs_then = bundle.from_ref(transport.files(commit), ref).only([id])
            base = base._replace(tasks={**base.tasks, **theirs_then.tasks})
    return base


def _refuse_private_names(own: Bundle, theirs: Bundle, literals: tuple[str, ...]) -> None:
    known = {task.name for task in theirs.tasks.values()}
    for task in own.tasks.values():
        if task.name not in known and without_literals(task.name, literals) != task.name:
            raise OnwardError(
                f"the name of the task {task.name} has a string that is listed under `redact`: "
                "rename its folder in .onward/tasks"
            )


def _outcome(store: Store, merged: _Merge, before: Bundle, after: Bundle) -> Json:
    changes = [
        row | {"text": store.scrub(row["text"])} for row in change_summary.news(before, after)
    ]
    sent, received = _differing(merged.theirs, merged.result), _differing(before, after)
    return {"sent": sent, "received": received, "changes": changes}


def _gather_memory(workspace: Workspace) -> None:
    """Take in other work trees' project memory, each entry once, so that it can be deleted here."""
    if entries := _memory_of_other_trees(workspace):
        with workspace.store.edit(PROJECT, why="Synced") as memory:
            for entry in entries:
                memory.put(entry)
        taken = workspace.local.read("synced", "gathered")
        workspace.local.write("synced", "gathered", taken | {entry.id: 1 for entry in entries})


def _memory_of_other_trees(workspace: Workspace) -> list[Entry]:
    """Return their entries that were never taken in, or were resolved or reopened there."""
    taken = workspace.local.read("synced", "gathered")
    here = {entry.id: entry for entry in workspace.store.load(PROJECT).entries}

    def is_news(entry: Entry) -> bool:
        if entry.id in here:
            return entry.resolved != here[entry.id].resolved
        return entry.id not in taken

    return list(filter(is_news, workspace.project_entries()))


def _differing(one: Bundle, other: Bundle) -> list[str]:
    return sorted({path for path, _ in one.files().items() ^ other.files().items()})


def _on_disk(store: Store) -> Bundle:
    """Read the notes here, redacted, since a person may have typed a secret into a file."""
    names = [f"tasks/{task}/{file}" for task in store.task_names() for file in TASK_FILES]
    paths = {name: store.path(*name.split("/")) for name in (bundle.MEMORY, *names)}
    texts = {name: fs.read_text(path) for name, path in paths.items() if os.path.exists(path)}
    for name, text in texts.items():
        if name.endswith("task.md") and not text.strip():
            raise OnwardError(f"{paths[name]} is empty: put it back, or remove its whole folder")
    redacted = {name: markdown.change_visible(text, store.scrub) for name, text in texts.items()}
    return bundle.from_files(redacted, "here")


def _write(store: Store, before: Bundle, after: Bundle) -> None:
    """Change the files here from `before` to `after`."""
    if after.files():
        store.prepare()
    for id, task in before.tasks.items():
        if id not in after.tasks:
            _remove_task(store.path("tasks", task.name))
    for id, task in before.tasks.items():
        if id in after.tasks and after.tasks[id].name != task.name:
            os.rename(store.path("tasks", task.name), store.path("tasks", after.tasks[id].name))
    existing = before.files()
    for name in existing.keys() - after.files().keys():
        store.vault.keep(name, "Synced")  # or their absence might be taken for damage
    # task.md last: a folder is a task only once it has one.
    for name, text in sorted(after.files().items(), key=lambda file: file[0].endswith("task.md")):
        if existing.get(name) != text or not os.path.exists(store.path(*name.split("/"))):
            fs.replace_file(store.path(*name.split("/")), fs.encode(text))
            store.vault.keep(name, "Synced")


def _remove_task(folder: str) -> None:
    """Remove a task's files. Others in its folder were never sent, and so stay."""
    for name in TASK_FILES:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, name))
    with suppress(OSError):
        os.rmdir(folder)
