"""Bring back uncommitted work from a snapshot."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from onward.actions.snapshots import snapshots  # noqa: F401 (released here)
from onward.base import fs
from onward.base.text import count, listing, one_line
from onward.errors import OnwardError, UsageError
from onward.model import Task
from onward.repo import files
from onward.repo.tree import Tree, open_tree
from onward.store.snapshots import FILE, LINK, PROGRAM, Snapshot
from onward.tasks import experimenting
from onward.tasks.code import Code
from onward.tasks.workspace import Reply, Workspace
from onward.verify import lost


class _Work(NamedTuple):
    files: Mapping[str, str]  # as a snapshot lists them
    committed: Mapping[str, bytes]  # the contents of those that only a commit has
    missed: list[str]  # changed since, with no copy kept


def restore(
    workspace: Workspace, snapshot: str | None = None, *, dry_run: bool = False, to: str = ""
) -> Reply:
    """With no `snapshot`, only the work that has been lost; with one, all that it holds. It may
    also be an experiment's number or tag, for the code that ran."""
    if to:
        return _copy_out(workspace, snapshot, to, dry_run)
    store = workspace.store
    with store.lock():
        task = None if snapshot else store.load(workspace.choose_to_read().name)
        tree = workspace.tree(task) if task else open_tree(workspace.root)
        wanted, committed, missed = (
            _lost(workspace, task, tree) if task else _asked_for(workspace, str(snapshot))
        )
        missed += [path for path in wanted if not _may_write(workspace.root, path)]
        contents, damaged = dict(committed), []
        for path, copy in wanted.items():
            try:
                if path not in committed:
                    contents[path] = workspace.snapshots.content(copy) if copy else b""
            except OnwardError:
                damaged.append(path)
        contents = {path: each for path, each in contents.items() if path not in missed}
        todo = [p for p in contents if _state(workspace.root, p) != wanted[p]]
        undo = Snapshot()
        if todo and not dry_run:
            undo = workspace.snapshots.take(
                tree, task.header.id if task else "", "before restore", todo
            )
            missed += [path for path in todo if path in undo.skipped]  # it would be gone for good
            todo = [path for path in todo if path not in missed]
            for path in todo:
                _put_back(os.path.join(workspace.root, path), wanted[path], contents[path])
    verbs = ("Would restore", "Would delete again") if dry_run else ("Restored", "Deleted again")
    lines = [f"{verbs[not wanted[path]]}: {one_line(path)}" for path in todo]
    if undo.id and (snapshot or any(path in tree.dirty and undo.files.get(path) for path in todo)):
        lines.append(f"That replaced what was there. `onward restore {undo.id}` takes this back.")
    data = {"restored": todo, "missed": [*missed, *damaged], "previous": undo.id or None}
    causes = (
        (missed, f"see `onward {'resume' if task else 'snapshots'}`"),
        (damaged, "the vault's copy is missing or damaged, so try an earlier snapshot"),
    )
    problems = [f"cannot restore {listing(paths, 5)}: {cause}" for paths, cause in causes if paths]
    nothing = "" if problems else "Nothing to restore. `onward snapshots` lists what is kept."
    return Reply("\n".join(lines) or nothing, data, int(bool(problems)), problems)


def _asked_for(workspace: Workspace, prefix: str) -> _Work:
    if _names_experiment(workspace, prefix):
        return _of_experiment(workspace, prefix)
    found = [each for each in workspace.snapshots.newest_first() if each.id.startswith(prefix)]
    if len(found) != 1:
        raise OnwardError(
            f"{prefix[:40]!r} does not name one snapshot: `onward snapshots` lists them"
        )
    return _Work(found[0].files, {}, [])


def _names_experiment(workspace: Workspace, name: str) -> bool:
    """A longer number may be the start of a snapshot's id."""
    ids = (each.id for each in workspace.snapshots.newest_first())
    is_number = name.isdigit() and (len(name) < 4 or not any(id.startswith(name) for id in ids))
    return is_number or name.startswith(("exp-", "#"))


def _experiment(workspace: Workspace, name: str) -> tuple[Task, Code]:
    header, _, row = experimenting.located(workspace, name)
    return workspace.store.load(header.name), Code(workspace, row, header.dir)


def _of_experiment(workspace: Workspace, name: str) -> _Work:
    """Files made since stay."""
    task, code = _experiment(workspace, name)
    tree, held = workspace.tree(task), code.held
    wanted, contents = dict(held.files), {}
    for path, id in code.committed.items():
        is_same = id[2:].startswith(tree.contents.get(path) or "gone")
        if not is_same and (content := code.content(path)) is not None:
            wanted[path], contents[path] = f"{id[0]}:{files.content_id(content)}", content
    changed = [path for path in held.skipped if held.dirty.get(path) != tree.fingerprint(path)]
    missed = [path for path in changed if path in held.dirty and not files.is_data(path)]
    return _Work(wanted, contents, missed)


def _copy_out(workspace: Workspace, name: str | None, to: str, dry_run: bool) -> Reply:
    """The work tree stays as it is."""
    folder = workspace.real_path(to)
    if not name:
        raise UsageError("--to needs an experiment's number or a snapshot's id")
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise OnwardError(f"{to} is not an empty folder: name a new one")
    code = _experiment(workspace, name)[1] if _names_experiment(workspace, name) else None
    ids = code.ids if code else {p: id for p, id in _asked_for(workspace, name).files.items() if id}
    written, missed = [], list(code.held.skipped if code else ())
    for path, id in sorted(ids.items()):
        content = code.content(path) if code else workspace.snapshots.content(id)
        if content is None or not _may_write(folder, path):
            missed.append(path)
            continue
        written.append(path)
        if not dry_run:
            _put_back(os.path.join(folder, path), id, content)
    text = f"{'Would write' if dry_run else 'Wrote'} {count(len(written), 'file')} to {to}."
    problems = [f"no copy is kept of {listing(missed, 5)}"] * bool(missed)
    return Reply(text, {"restored": written, "missed": missed, "previous": None}, 0, problems)


def _lost(workspace: Workspace, task: Task, tree: Tree) -> _Work:
    saved, kept = lost.last_seen(task, workspace.local), workspace.snapshots
    if not (gone := lost.lost_files(tree, saved, kept)):  # then what checkpoints passed over
        saved = workspace.local.state("dropped", task.header.id).tree
        gone = lost.lost_files(tree, saved, kept)
    holders = kept.holding(lost.only_lost(tree, saved, kept).dirty)
    missed = [path for path in gone if path not in holders]
    return _Work({path: holders[path].files[path] for path in sorted(holders)}, {}, missed)


def _may_write(root: str, path: str) -> bool:
    """A snapshot may have come with a stranger's notes."""
    folder = fs.confined(root, os.path.dirname(path))
    inside = fs.relative(os.path.join(folder, os.path.basename(path)), root) if folder else None
    return inside == path and {".git", ".onward", ".."}.isdisjoint(path.lower().split("/"))


def _state(root: str, path: str) -> str:
    """As a snapshot would record it."""
    full, id = os.path.join(root, path), files.fingerprint(root, path)
    kind = (
        LINK if os.path.islink(full) else PROGRAM if id and os.stat(full).st_mode & 0o100 else FILE
    )
    return id and f"{kind}:{id}"


def _put_back(path: str, copy: str, content: bytes) -> None:
    with fs.writing(path):
        for name in filter(fs.is_draft, fs.names_in(folder := os.path.dirname(path))):
            os.unlink(os.path.join(folder, name))  # of a restore that was killed
        if not copy:  # the work was a deletion
            os.unlink(path)
        elif copy.startswith(LINK):
            os.makedirs(folder, exist_ok=True)
            os.symlink(os.fsdecode(content), draft := fs.draft_beside(path))
            os.replace(draft, path)
        else:
            fs.replace_file(path, content, mode=0o777 if copy.startswith(PROGRAM) else 0o666)
            mode = os.stat(path).st_mode & 0o666
            os.chmod(path, mode | (mode & 0o444) >> 2 if copy.startswith(PROGRAM) else mode)
