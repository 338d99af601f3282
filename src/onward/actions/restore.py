"""Bring back uncommitted work from a snapshot."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base.text import count, listing, one_line
from onward.errors import OnwardError, UsageError
from onward.experiments import edit_row
from onward.experiments.saved_code import Code
from onward.model import Task
from onward.repo import file_kinds, locate
from onward.repo.tree_state import Tree, open_tree
from onward.tasks import snapshot_upkeep
from onward.vault import file_copies
from onward.vault.restore_file import is_in_place, may_write, put_back
from onward.vault.work_snapshots import Snapshot, Snapshots
from onward.verify import lost_work
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

NO_COPY = "no copy is kept, as `onward snapshots` shows"
DAMAGED = "the vault's copy is missing or damaged, so try an earlier snapshot"
OUTSIDE = "it would lie outside the project's own files"
IN_THE_WAY = "what is there now cannot be kept first, so move it away, or use --to"


class _Work(NamedTuple):
    """The files to restore, and where their contents are."""

    source: Snapshots
    files: Mapping[str, str]  # as a snapshot lists them
    modes: Mapping[str, int]
    committed: Mapping[str, bytes] = {}  # the contents of those that only a commit has
    uncopied: Sequence[str] = ()
    overtaken: Sequence[str] = ()  # a commit has changed them since


def restore(
    workspace: Workspace, snapshot: str | None = None, *, dry_run: bool = False, to: str = ""
) -> Reply:
    """Restore the work that has been lost, or all that `snapshot` holds.

    `snapshot` may also be an experiment's number or tag, for the code that ran.
    """
    if to:
        return _copy_out(workspace, snapshot, to, dry_run)
    root = workspace.root
    with workspace.store.lock():
        task = None if snapshot else _task_meant(workspace)
        tree = workspace.tree(task) if task and not locate.has_git(root) else open_tree(root)
        work = _asked_for(workspace, snapshot) if snapshot else _lost(workspace, task, tree)
        todo, missed = _differing(work, tree)
        undo = Snapshot()
        if todo and not dry_run:
            undo = _keep_first(workspace, tree, task, list(todo))
            missed |= dict.fromkeys(undo.skipped, IN_THE_WAY)
            missed |= _write(root, work, {path: todo[path] for path in todo if path not in missed})
    done = [path for path in todo if path not in missed]
    lines = [_describe(path, work, dry_run) for path in done]
    has_replaced = any(path in tree.dirty and undo.files.get(path) for path in done)
    if undo.id and done and (snapshot or has_replaced):
        lines.append(f"That replaced what was there. `onward restore {undo.id}` takes this back.")
    data = {"restored": done, "missed": list(missed), "previous": undo.id or None}
    problems = [
        f"cannot restore {listing([path for path in missed if missed[path] == cause], 5)}: {cause}"
        for cause in dict.fromkeys(missed.values())
    ]
    nothing = "" if problems else "Nothing to restore. `onward snapshots` lists what is kept."
    return Reply("\n".join(lines) or nothing, data, 1 if problems else 0, problems)


def _task_meant(workspace: Workspace) -> Task | None:
    header = task_choice.choose(workspace)
    with suppress(OnwardError):  # with none open, the one that this conversation has finished
        header = header or task_choice.choose_to_read(workspace)
    return workspace.store.load(header.name) if header else None


def _differing(work: _Work, tree: Tree) -> tuple[dict[str, bytes], dict[str, str]]:
    """Return what to write to each file that differs, and why others cannot be restored."""
    todo, missed = {}, dict.fromkeys(work.uncopied, NO_COPY)
    for path, copy in work.files.items():
        if not may_write(tree.root, path):
            missed[path] = OUTSIDE
            continue
        try:
            content = _content(work, path)
        except OnwardError:
            missed[path] = DAMAGED
            continue
        if not is_in_place(tree, path, copy, content, work.modes.get(path)):
            todo[path] = content
    return todo, missed


def _content(work: _Work, path: str) -> bytes:
    if path in work.committed:
        return work.committed[path]
    return work.source.content(work.files[path]) if work.files[path] else b""


def _keep_first(workspace: Workspace, tree: Tree, task: Task | None, paths: list[str]) -> Snapshot:
    """Take a snapshot of the files that are about to be overwritten."""
    vault = workspace.store.vault
    if vault.writable == vault.spare:
        workspace.store.prepare()
    return workspace.snapshots.take_before_restore(tree, task.header.id if task else "", paths)


def _write(root: str, work: _Work, todo: Mapping[str, bytes]) -> dict[str, str]:
    """Write the files, and return why any failed. Delete first: a folder may need the name."""
    failed = {}
    for path in sorted(todo, key=lambda path: bool(work.files[path])):
        try:
            is_public = path in work.committed
            put_back(root, path, work.files[path], todo[path], work.modes, is_public=is_public)
        except OnwardError as error:
            failed[path] = file_copies.cause(error)
    return failed


def _describe(path: str, work: _Work, dry_run: bool) -> str:
    if not (copy := work.files[path]):
        return f"{'Would delete' if dry_run else 'Deleted'} again: {one_line(path)}"
    line = f"{'Would restore' if dry_run else 'Restored'}: {one_line(path)}"
    if copy.startswith(file_copies.CELLS):
        line += " (its cells, without outputs)"
    if path in work.overtaken:
        line += " (without what commits have changed in it since: see `git diff`)"
    return line


def _lost(workspace: Workspace, task: Task | None, tree: Tree) -> _Work:
    """Gather the newest copy of each file whose uncommitted work has been lost."""
    lost = _lost_files(workspace, task, tree)
    holders = dict(sorted(workspace.snapshots.holding(lost).items()))
    files, modes, overtaken = {}, {}, []
    for path, snapshot in holders.items():
        files[path] = snapshot.files[path]
        names = [path, *(f"{folder}/" for folder in locate.upwards(os.path.dirname(path)))]
        modes.update({name: snapshot.modes[name] for name in names if name in snapshot.modes})
        if path in (tree.head_changes(snapshot.head) or ()):
            overtaken.append(path)
    uncopied = [path for path in lost if path not in holders]
    return _Work(workspace.snapshots, files, modes, uncopied=uncopied, overtaken=overtaken)


def _lost_files(workspace: Workspace, task: Task | None, tree: Tree) -> dict[str, str]:
    """Return the fingerprints of what the task has lost, or else of work outside any open task."""
    kept, local = workspace.snapshots, workspace.local
    if task:
        task_tree = workspace.tree(task) if task.header.dir else tree
        for state in (
            lost_work.last_seen(task, local),
            local.state("dropped", task.header.id).tree,
        ):
            if lost := lost_work.lost_files(task_tree, state, kept):
                return lost
    open_ids = {header.id for header in workspace.open_tasks()}
    others = (snapshot for snapshot in kept.newest_first() if snapshot.task not in open_ids)
    return lost_work.latest(tree, others, kept)


def _asked_for(workspace: Workspace, prefix: str) -> _Work:
    if _names_experiment(workspace, prefix):
        return _of_experiment(workspace, prefix)
    source, snapshot = snapshot_upkeep.snapshot_named(workspace, prefix)
    return _Work(source, snapshot.files, snapshot.modes)


def _names_experiment(workspace: Workspace, name: str) -> bool:
    """Tell an experiment's number or tag from a snapshot's id, which may start with digits."""
    if name.isdigit():
        return len(name) < 4 or not snapshot_upkeep.snapshots_like(workspace, name)
    return name.startswith(("exp-", "#"))


def _experiment(workspace: Workspace, name: str) -> tuple[Task, Code]:
    header, _, row = edit_row.located(workspace, name)
    return workspace.store.load(header.name), Code(workspace, row, header.dir)


def _of_experiment(workspace: Workspace, name: str) -> _Work:
    """Gather the code that an experiment ran. Files that were made since stay."""
    task, code = _experiment(workspace, name)
    tree, held = workspace.tree(task), code.held
    wanted, contents, uncopied = dict(held.files), {}, []
    for path, id in code.committed.items():
        if id[2:].startswith(tree.contents.get(path) or "gone"):
            continue
        if (content := code.content(path)) is None:
            uncopied.append(path)
        else:
            wanted[path], contents[path] = f"{id[0]}:{file_kinds.content_id(content)}", content
    uncopied += [
        path
        for path, then in held.dirty.items()
        if path not in held.files
        and not file_kinds.is_data(path)
        and then != tree.fingerprint(path)
    ]
    return _Work(workspace.snapshots, wanted, held.modes, contents, uncopied)


def _copy_out(workspace: Workspace, name: str | None, to: str, dry_run: bool) -> Reply:
    """Write a snapshot or an experiment's code into a new folder, and leave the work tree."""
    folder = user_input.real_path(workspace, to)
    if not name:
        raise UsageError("--to needs an experiment's number or a snapshot's id")
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise OnwardError(f"{to} is not an empty folder: name a new one")
    if _names_experiment(workspace, name):
        _, code = _experiment(workspace, name)
        source, held, ids = workspace.snapshots, code.held, code.ids
    else:
        code = None
        source, held = snapshot_upkeep.snapshot_named(workspace, name)
        ids = {path: id for path, id in held.files.items() if id}
    written, missed = [], [path for path in held.skipped if path not in held.files]
    for path, id in sorted(ids.items()):
        content = code.content(path) if code else source.content(id)
        if content is None or not may_write(folder, path):
            missed.append(path)
            continue
        written.append(path)
        if not dry_run:
            put_back(folder, path, id, content, held.modes, is_public=path not in held.files)
    text = f"{'Would write' if dry_run else 'Wrote'} {count(len(written), 'file')} to {to}."
    problems = [f"no copy is kept of {listing(missed, 5)}"] if missed else []
    if partial := [path for path in written if held.is_partial(path)]:
        problems.append(f"only the cells of {listing(partial, 5)} were kept, without outputs")
    return Reply(text, {"restored": written, "missed": missed, "previous": None}, 0, problems)
