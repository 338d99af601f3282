"""Write a task in another tool's layout, for teammates and scripts that expect those files."""

import os
import time
from collections.abc import Mapping, Sequence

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
    """`to` stands in for the project's root. Either every file is written or none is."""
    spec = load(layout) if layout in WRITABLE else None
    if not spec or not spec.write:
        raise UsageError(f"{layout!r} is not a layout to export: use one of {', '.join(WRITABLE)}")
    headers = _tasks(workspace, spec)
    subjects = [_subject(workspace, header) for header in headers]
    with workspace.store.lock():
        state = workspace.local.read("exports", workspace.conversation)
        folder = base = _base(workspace, spec, to)
        key = derived_id(base, "" if spec.every_task else headers[0].id)
        if spec.has_sessions:
            state[key] = fs.safe_name(str(state.get(key) or _new_session(base)))
            folder = os.path.join(base, state[key])
        files = spec.write(
            Export(subjects, workspace.root, os.path.basename(folder), workspace.store.profile())
        )
        written = _write(workspace, folder, files)
        workspace.local.write("exports", workspace.conversation, state)
    names = listing([header.name for header in headers], 8)
    place = fs.relative(folder, workspace.root) or folder
    text = f"Exported {names} to {place}: {', '.join(written)}."
    return Reply(
        text,
        {"layout": layout, "folder": folder, "files": written, "tasks": [h.name for h in headers]},
    )


def keep_up(workspace: Workspace) -> list[str]:
    """The layouts that the config chooses. Returns what went wrong, which must not fail a save."""
    problems = []
    config = workspace.store.config
    for layout in config.export:
        try:
            if layout in WRITABLE and load(layout).home and layout not in config.export_anywhere:
                raise OnwardError(
                    "it lies outside the project, so choose it in your own config.toml"
                )
            export(workspace, layout)
        except (OnwardError, OSError) as error:
            problems.append(f"the {layout} export was not brought up to date: {error}")
    return problems


def came_from_here(workspace: Workspace, paths: Sequence[str]) -> bool:
    """Whether these files are still as this work tree exported them."""
    sums = workspace.local.read("exported", derived_id(os.path.dirname(paths[0])))
    ours = [path for path in paths if os.path.basename(path) in sums]
    return bool(ours) and all(
        derived_id(fs.read_text(path)) == sums[os.path.basename(path)] for path in ours
    )


def _tasks(workspace: Workspace, spec: Layout) -> list[Header]:
    if not spec.every_task:
        return [task_choice.choose_to_read(workspace)]
    first = task_choice.candidates(workspace) or [task_choice.choose_to_read(workspace)]
    return list(dict.fromkeys([*first, *workspace.open_tasks()]))


def _subject(workspace: Workspace, header: Header) -> Subject:
    task = workspace.store.load(header.name)
    found = judge(gather.of_task(workspace, task))
    check = headline.check(found, Wording(found), with_freshness=False)  # which will not stay true
    entries = [
        e for e in task.entries if not e.resolved or (e.kind == "step" and not e.is_cancelled)
    ]
    entries += [entry for entry in found.entries if entry.id in found.shared]
    return Subject(
        task,
        entries,
        workspace.store.events(task),
        found.given.ledger,
        check,
        headline.tree(found),
        list(found.changes),
    )


def _base(workspace: Workspace, spec: Layout, to: str | None) -> str:
    if to is None and spec.home:
        return spec.home(workspace.root)
    root = workspace.root if to is None else user_input.real_path(workspace, to)
    is_named = not spec.folder or (to is not None and os.path.basename(root) == spec.folder)
    return root if is_named else os.path.join(root, spec.folder)


def _new_session(base: str) -> str:
    moments = (time.localtime(time.time() + later) for later in range(10_000))
    return next(
        name
        for at in moments
        if not os.path.lexists(os.path.join(base, name := time.strftime(STAMP, at)))
    )


def _write(workspace: Workspace, folder: str, files: Mapping[str, str]) -> list[str]:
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
        if not (
            export_pieces.is_untouched(text)
            or derived_id(text) == sums.get(name)
            or text == todo[name]
        ):
            how = (
                "was edited since Onward wrote it"
                if export_pieces.is_signed(text) or name in sums
                else "is not Onward's"
            )
            raise OnwardError(
                f"{path} {how}, so nothing was written: "
                "`onward import` it and move it away, or give another place with --to"
            )
    for name, text in todo.items():
        fs.replace_file(os.path.join(folder, name), fs.encode(text))
    workspace.local.write("exported", key, {name: derived_id(text) for name, text in todo.items()})
    return list(todo)
