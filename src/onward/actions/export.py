"""Write a task in another tool's layout, for teammates and scripts that expect those files."""

import os
import time
from collections.abc import Mapping

from onward.base import fs
from onward.base.text import listing
from onward.brief import gather, headline
from onward.brief.wording import Wording
from onward.errors import OnwardError, UsageError
from onward.layout_table import WRITABLE
from onward.layouts import export_pieces
from onward.layouts.spec import Export, Layout, Subject, load
from onward.model import Header, derived_id
from onward.verify.review import judge
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

STAMP = "%Y%m%d_%H%M%S"
USERS_OWN = "profile.md"  # written only where there is none


def export(workspace: Workspace, layout: str, to: str | None = None) -> Reply:
    """Write every file of the layout, or none. `to` stands in for the project's root."""
    spec = load(layout) if layout in WRITABLE else None
    if not spec or not spec.write:
        raise UsageError(f"{layout!r} is not a layout to export: use one of {', '.join(WRITABLE)}")
    if spec.every_task:
        first = task_choice.candidates(workspace) or [task_choice.choose_to_read(workspace)]
        headers = list(dict.fromkeys([*first, *workspace.open_tasks()]))
    else:
        headers = [task_choice.choose_to_read(workspace)]
    subjects = [_subject(workspace, header) for header in headers]
    with workspace.store.lock():
        sessions = workspace.local.read("exports", workspace.conversation)
        folder = _layout_folder(workspace, spec, to)
        if spec.has_sessions:
            key = derived_id(folder, "" if spec.every_task else headers[0].id)
            sessions[key] = fs.safe_name(str(sessions.get(key) or _new_session(folder)))
            folder = os.path.join(folder, sessions[key])
        profile = workspace.store.profile()
        files = spec.write(Export(subjects, workspace.root, os.path.basename(folder), profile))
        written = _write(workspace, folder, files)
        workspace.local.write("exports", workspace.conversation, sessions)
    names = [header.name for header in headers]
    place = fs.relative(folder, workspace.root) or folder
    return Reply(
        f"Exported {listing(names, 8)} to {place}: {', '.join(written)}.",
        {"layout": layout, "folder": folder, "files": written, "tasks": names},
    )


def _subject(workspace: Workspace, header: Header) -> Subject:
    task = workspace.store.load(header.name)
    review = judge(gather.of_task(workspace, task))
    check = headline.check(review, Wording(review), with_freshness=False)  # it will not stay true
    entries = [
        entry
        for entry in task.entries
        if not entry.resolved or (entry.kind == "step" and not entry.is_cancelled)
    ]
    entries += [e for e in review.entries if e.id in review.shared and not e.learnt_from]
    events, ledger = workspace.store.events(task), review.given.ledger
    tree = headline.tree(review)
    return Subject(task, entries, events, ledger, check, tree, list(review.changes))


def _layout_folder(workspace: Workspace, spec: Layout, to: str | None) -> str:
    if to is None and spec.home:
        return spec.home(workspace.root)
    root = workspace.root if to is None else user_input.real_path(workspace, to)
    is_named = not spec.folder or (to is not None and os.path.basename(root) == spec.folder)
    return root if is_named else os.path.join(root, spec.folder)


def _new_session(folder: str) -> str:
    """Name a session by the time, or by the first second after it that is not taken."""
    moment = time.time()
    while True:
        name = time.strftime(STAMP, time.localtime(moment))
        if not os.path.lexists(os.path.join(folder, name)):
            return name
        moment += 1


def _write(workspace: Workspace, folder: str, files: Mapping[str, str]) -> list[str]:
    """Write the files and return their names, unless that would overwrite a person's work."""
    if fs.relative(folder, workspace.root) is not None and not fs.is_direct(folder):
        raise OnwardError(
            f"{folder} is, or lies under, a symbolic link: give another place with --to"
        )
    present = {name.lower(): name for name in fs.names_in(folder)}
    todo = {name: text for name, text in files.items() if name != USERS_OWN or name not in present}
    key = derived_id(folder)
    sums = workspace.local.read("exported", key)  # for a table, which has no room for a signature
    for name in todo.keys() & present.keys():
        path = os.path.join(folder, present[name])
        text = "" if os.path.islink(path) or present[name] != name else fs.read_text(path)
        is_as_exported = export_pieces.is_untouched(text) or derived_id(text) == sums.get(name)
        if is_as_exported or text == todo[name]:
            continue
        was_ours = export_pieces.is_signed(text) or name in sums
        cause = "was edited since Onward wrote it" if was_ours else "is not Onward's"
        raise OnwardError(
            f"{path} {cause}, so nothing was written: "
            "`onward import` it and move it away, or give another place with --to"
        )
    for name, text in todo.items():
        fs.replace_file(os.path.join(folder, name), fs.encode(text))
    workspace.local.write("exported", key, {name: derived_id(text) for name, text in todo.items()})
    return list(todo)
