"""Merge this work tree's notes with those on a ref of a remote."""

import os
import random
import shutil
import tempfile
import time

from onward.base import fs
from onward.base.redact import scrub
from onward.base.text import count
from onward.errors import OnwardError
from onward.model import Json, derived_id
from onward.remote import bundle
from onward.remote.bundle import Bundle
from onward.repo.transport import RejectedError, Transport
from onward.store import guards, markdown, projects
from onward.store.damage import TASK_FILES
from onward.store.notes import PROJECT, Store
from onward.tasks import handover
from onward.tasks.workspace import Reply, Workspace

TRIES = 6


def sync(workspace: Workspace, remote: str = "origin", ref: str | None = None) -> Reply:
    ref = ref or workspace.store.config.sync_ref
    try:
        with tempfile.TemporaryDirectory(prefix="onward-sync-") as scratch:
            data = _sync(workspace, Transport(workspace.root, remote, ref, scratch), ref)
    except OnwardError as error:  # git's message may quote an address with a password in it
        raise OnwardError(scrub(str(error))) from None
    sent, received = (count(len(data[key]), "file") for key in ("sent", "received"))
    behind = list(handover.left_behind(workspace))
    lines = [f"Synced with {scrub(remote)} ({ref}): sent {sent}, received {received}."]
    lines += [*handover.describe(data["changes"]), *behind]
    return Reply("\n".join(lines), data | {"left_behind": behind})


def _sync(workspace: Workspace, transport: Transport, ref: str) -> Json:
    store, key = workspace.store, derived_id(transport.url, ref)
    with store.lock():
        store.vault.catch_up()
        _gather_memory(workspace)
        ours, last = _on_disk(store), workspace.local.read("synced", key)
    # A task that another work tree here holds is that tree's to sync.
    elsewhere = {
        h.id for other in workspace.other_stores for h in other.headers()
    } - ours.tasks.keys()
    for attempt in range(1, TRIES + 1):
        tip, base = transport.fetch(), Bundle()
        theirs = bundle.from_ref(transport.files(tip), ref) if tip else Bundle()
        # The last synced state is read from the remote's history, so no copy of it lingers here.
        if transport.has(commit := str(last.get("commit"))):
            held = set(map(str, last.get("tasks", ()))) - elsewhere
            base = bundle.from_ref(transport.files(commit), ref).only(held)
        result = bundle.merged(base, ours, theirs)
        try:
            tip = tip if result == theirs else transport.push(bundle.to_ref(result), tip)
            break
        except RejectedError:
            if attempt == TRIES:
                raise
            time.sleep(random.uniform(0, 0.1 * attempt))
    mine = result.only(result.tasks.keys() - elsewhere)
    with store.lock():  # which was not held while waiting for the network, so merge once more
        store.vault.catch_up()
        now = _on_disk(store)
        final = bundle.merged(ours, now, mine)
        _write(store, now, final)
        if tip:
            workspace.local.write("synced", key, {"commit": tip, "tasks": sorted(mine.tasks)})
        store.vault.catch_up()
        guards.discard(store.root)  # a task may be open again
        projects.register(store.root)
    changes = [row | {"text": store.scrub(row["text"])} for row in handover.news(now, final)]
    sent, received = _differing(theirs, result), _differing(now, final)
    return {"sent": sent, "received": received, "changes": changes}


def _gather_memory(workspace: Workspace) -> None:
    """Take in other work trees' project memory, each entry once, so that it can be deleted here."""
    taken = workspace.local.read("synced", "gathered")
    own = {entry.id: entry.resolved for entry in workspace.store.load(PROJECT).entries}
    every = workspace.project_entries()
    if news := [
        e for e in every if e.resolved != own.get(e.id, e.resolved if e.id in taken else None)
    ]:
        with workspace.store.edit(PROJECT, why="Synced") as memory:
            for entry in news:
                memory.put(entry)
        workspace.local.write("synced", "gathered", taken | {entry.id: 1 for entry in news})


def _differing(one: Bundle, other: Bundle) -> list[str]:
    return sorted({path for path, _ in one.files().items() ^ other.files().items()})


def _on_disk(store: Store) -> Bundle:
    """Redacted, since a person may have typed a secret into a file."""
    names = [f"tasks/{task}/{file}" for task in store.task_names() for file in TASK_FILES]
    paths = {name: store.path(*name.split("/")) for name in (bundle.MEMORY, *names)}
    texts = {name: fs.read_text(path) for name, path in paths.items() if os.path.exists(path)}
    for name in (name for name in texts if name.endswith("task.md") and not texts[name].strip()):
        raise OnwardError(f"{paths[name]} is empty: put it back, or remove its whole folder")
    redacted = {name: markdown.change_visible(text, store.scrub) for name, text in texts.items()}
    return bundle.from_files(redacted, "here")


def _write(store: Store, before: Bundle, after: Bundle) -> None:
    if after.files():
        store.prepare()
    for id, task in before.tasks.items():
        if id not in after.tasks:
            shutil.rmtree(store.path("tasks", task.name))
    moves = {
        task.name: after.tasks[id].name for id, task in before.tasks.items() if id in after.tasks
    }
    for old, new in moves.items():
        if old != new:
            os.rename(store.path("tasks", old), store.path("tasks", new))
    existing = before.files()
    for name in existing.keys() - after.files().keys():
        store.vault.keep(name, "Synced")  # or their absence might be taken for damage
    # task.md last: a folder is a task only once it has one.
    for name, text in sorted(after.files().items(), key=lambda file: file[0].endswith("task.md")):
        if existing.get(name) != text or not os.path.exists(store.path(*name.split("/"))):
            fs.replace_file(store.path(*name.split("/")), fs.encode(text))
            store.vault.keep(name, "Synced")
