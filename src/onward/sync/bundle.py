"""All the notes that are shared, as texts: from the disk or a ref, merged, and back again."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.model import is_task_name
from onward.notefiles.task_file import read_header
from onward.sync import merge
from onward.vault.detect_damage import TASK_FILES

MARKER = "ONWARD"  # the file by which a ref is known to be one for notes
MEMORY = "memory.md"


class SharedTask(NamedTuple):
    name: str = ""
    notes: str = ""
    timeline: str = ""
    experiments: str = ""


class Bundle(NamedTuple):
    memory: str = ""
    tasks: Mapping[str, SharedTask] = {}  # by id, since two clones may choose one name

    def files(self) -> dict[str, str]:
        """Return each file that is not empty, by its path under `.onward`."""
        texts = {MEMORY: self.memory}
        for task in self.tasks.values():
            for file, text in zip(TASK_FILES, task[1:], strict=True):
                texts[f"tasks/{task.name}/{file}"] = text
        return {path: text for path, text in texts.items() if text}

    def only(self, ids: Collection[str]) -> "Bundle":
        return self._replace(tasks={id: task for id, task in self.tasks.items() if id in ids})


def from_files(files: Mapping[str, str], where: str) -> Bundle:
    """Pick out the memory and the tasks. Other files, and unsafe names, are passed over."""
    tasks: dict[str, SharedTask] = {}
    for path in sorted(files):
        name = path.removeprefix("tasks/").removesuffix("/task.md")
        if path != f"tasks/{name}/task.md" or not is_task_name(name):
            continue
        id = read_header(files[path], name, f"{path} {where}").id
        if id in tasks:
            raise OnwardError(f"{name} {where} is a copy of {tasks[id].name}: remove one of them")
        tasks[id] = SharedTask(name, *(files.get(f"tasks/{name}/{f}", "") for f in TASK_FILES))
    memory = files.get(MEMORY, "")
    read_header(memory, "", f"{MEMORY} {where}")  # raises if it cannot be read
    return Bundle(memory, tasks)


def from_ref(files: Mapping[str, bytes], ref: str) -> Bundle:
    if MARKER not in files:
        raise OnwardError(
            f"{ref} on the remote holds something else than notes: give sync a ref of its own"
        )
    texts = {p: fs.decode(raw, f"{p} in {ref}") for p, raw in files.items() if p.endswith(".md")}
    return from_files(texts, f"in {ref}")


def to_ref(bundle: Bundle) -> dict[str, bytes]:
    marker = {MARKER: b"Notes of coding agents, merged by `onward sync`.\n"}
    return marker | {path: fs.encode(text) for path, text in bundle.files().items()}


def merged(base: Bundle, ours: Bundle, theirs: Bundle) -> Bundle:
    """Merge both sides, task by task. Of two tasks with one name, one gets another."""
    tasks = {}
    for id in sorted({*ours.tasks, *theirs.tasks}):
        old, one, other = (side.tasks.get(id) for side in (base, ours, theirs))
        if one and other:
            tasks[id] = _task(old or SharedTask(), one, other)
        elif (only := one or other) and not (old and only.notes == old.notes):
            tasks[id] = only  # new; or deleted on one side, but worked on since on the other
    names: set[str] = set()
    for id, task in tasks.items():
        if task.name.casefold() in names:
            tasks[id] = task._replace(name=f"{task.name[:50]}-{id[:4]}")
        names.add(tasks[id].name.casefold())
    return Bundle(merge.notes(base.memory, ours.memory, theirs.memory, ""), tasks)


def _task(base: SharedTask, one: SharedTask, other: SharedTask) -> SharedTask:
    name = merge.pick(base.name, one.name, other.name)
    notes = merge.notes(base.notes, one.notes, other.notes, name)
    timeline = merge.lines(base.timeline, one.timeline, other.timeline, merge.forgotten_in(notes))
    experiments = merge.experiments(base.experiments, one.experiments, other.experiments)
    return SharedTask(name, notes, timeline, experiments)
