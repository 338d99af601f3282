"""What stays in a clone when its notes are sent, and how it is put back after a merge.

The hidden comments of a task name the clone's untracked files and its branches. A receiver needs
only commits, digests, and the names that the remote has anyway.
"""

import re
from collections import deque
from collections.abc import Callable, Collection, Sequence
from functools import cache

from onward.base.redact import MASK, without_literals
from onward.model import Check, Checkpoint, Entry, Outcome, Task, TreeState, derived_id
from onward.notefiles.task_file import NotesFile
from onward.sync.bundle import Bundle, SharedTask
from onward.sync.merge import date_of

UNPUSHED = "unpushed branch "  # and a short hash; no real branch has a space in its name
# Events that tell of the work tree, and so name its files and branches.
LOCAL_EVENT = re.compile(r'(?m)^.* <!-- \{".*"kind":"(?:resume|lost|edits|move|import)".*\n?')


class Privacy:
    """Takes a clone's own details out of its notes, and puts them back.

    `pushed` are the branches that the remote knows, `local` those of this clone, and `literals` the
    config's private strings.
    """

    def __init__(
        self, pushed: Collection[str], local: Collection[str], literals: Sequence[str]
    ) -> None:
        self._literals, self._local = literals, local
        self._pushed = {n for n in pushed if self._is_public(n) and not n.startswith(UNPUSHED)}
        self._notes_to_send = cache(self._without_private_parts)

    def to_send(self, bundle: Bundle) -> Bundle:
        """Return the notes without the private details. Applying it again changes nothing."""
        tasks = {
            id: task._replace(
                notes=self._notes_to_send(task.notes, task.name),
                timeline=LOCAL_EVENT.sub("", task.timeline),
            )
            for id, task in bundle.tasks.items()
        }
        return Bundle(self._notes_to_send(bundle.memory, ""), tasks)

    def to_keep(self, merged: Bundle, own: Bundle) -> Bundle:
        """Return the merged notes, with what `to_send` took out of this clone's own."""
        sent, tasks = self.to_send(own), {}
        for id, task in merged.tasks.items():
            mine, public = own.tasks.get(id, SharedTask()), sent.tasks.get(id, SharedTask())
            tasks[id] = task._replace(
                notes=self._notes_to_keep(task.notes, public.notes, mine.notes, task.name),
                timeline=_timeline_to_keep(task.timeline, public.timeline, mine.timeline),
            )
        return Bundle(self._notes_to_keep(merged.memory, sent.memory, own.memory, ""), tasks)

    def _without_private_parts(self, text: str, name: str) -> str:
        def change(task: Task) -> None:
            header = task.header
            task.header = header._replace(
                dir=header.dir if self._is_public(header.dir) else "",
                plan=header.plan if self._is_public(header.plan) else "",
            )
            task.baseline = TreeState(task.baseline.head, task.baseline.branch)
            task.checkpoint = self._checkpoint(task.checkpoint)
            task.checks = list(map(self._check, task.checks))
            task.entries = list(map(self._entry, task.entries))
            task.unlogged = []
            _rename_branches(task, lambda branch: self._branch_to_send(branch, header.id))

        return _rewritten(text, name, change)

    def _checkpoint(self, saved: Checkpoint) -> Checkpoint:
        tree = saved.tree
        tracked = [path for path in tree.dirty if tree.base.get(path) and self._is_public(path)]
        public = tree._replace(
            dirty={path: tree.dirty[path] for path in tracked},
            base={path: tree.base[path] for path in tracked},
            unnamed=tree.unnamed + len(tree.dirty) - len(tracked),
        )
        stale = {path: id for path, id in saved.stale.items() if self._is_public(path)}
        return saved._replace(tree=public, stale=stale)

    def _check(self, check: Check) -> Check:
        if check.tree.dirty:  # the digest alone tells whether another clone has the same content
            check = check._replace(tree=TreeState(digest=check.tree.digest))
        if not all(map(self._is_public, (check.command, check.folder, *check.argv))):
            check = check._replace(argv=(MASK,) if check.argv else (), seal="")
        return check._replace(
            command=self._masked(check.command),
            folder=self._masked(check.folder),
            outcome=self._outcome(check.outcome),
            expected=self._outcome(check.expected),
            before=self._outcome(check.before),
        )

    def _outcome(self, outcome: Outcome) -> Outcome:
        return outcome._replace(
            failing=tuple(map(self._masked, outcome.failing)),
            places=tuple(map(self._masked, outcome.places)),
            line=self._masked(outcome.line),
        )

    def _entry(self, entry: Entry) -> Entry:
        anchors = (a for a in entry.anchors if self._is_public(f"{a.path} {a.mention} {a.symbol}"))
        return entry._replace(
            anchors=tuple(anchors), author=self._masked(entry.author), log="", process=""
        )

    def _branch_to_send(self, branch: str, task: str) -> str:
        if not branch or branch in self._pushed:
            return branch
        if branch.startswith(UNPUSHED):
            return _named_among(self._pushed, branch, task)
        return _stand_in(branch, task)

    def _notes_to_keep(self, merged: str, sent: str, own: str, name: str) -> str:
        if merged == sent:
            return _rewritten(own, name, self._name_branches) if UNPUSHED in own else own
        mine, public = (NotesFile(text, name, name, str).task for text in (own, sent))

        def change(task: Task) -> None:
            if task.header.dir == public.header.dir:
                task.header = task.header._replace(dir=mine.header.dir)
            if task.header.plan == public.header.plan:
                task.header = task.header._replace(plan=mine.header.plan)
            if task.baseline == public.baseline:
                task.baseline = mine.baseline
            if task.checkpoint == public.checkpoint:
                task.checkpoint = mine.checkpoint
            runs = {(check.id, check.date): check for check in mine.checks}
            task.checks = [runs.get((c.id, c.date), c)._replace(keep=c.keep) for c in task.checks]
            task.entries = _with_own_details(task.entries, mine.entries, public.entries)
            task.unlogged = mine.unlogged
            # A branch that has gone here is still known by its name in this clone's notes.
            self._name_branches(task, mine.header.branch)

        return _rewritten(merged, name, change)

    def _name_branches(self, task: Task, *more: str) -> None:
        """Replace each stand-in by the name of its branch, where that is known here."""
        known = [*self._pushed, *self._local, *more]
        _rename_branches(task, lambda branch: _named_among(known, branch, task.header.id))

    def _masked(self, text: str) -> str:
        return without_literals(text, self._literals)

    def _is_public(self, text: str) -> bool:
        return self._masked(text) == text


def _timeline_to_keep(merged: str, sent: str, own: str) -> str:
    """Put each local event back, before the first line that is later."""
    if merged == sent:
        return own
    waiting = deque(line.rstrip("\n") for line in LOCAL_EVENT.findall(own))
    lines = []
    for line in merged.removesuffix("\n").split("\n"):
        while waiting and date_of(waiting[0]) < date_of(line):
            lines.append(waiting.popleft())
        lines.append(line)
    return "".join(f"{line}\n" for line in (*lines, *waiting))


def _with_own_details(merged: list[Entry], own: list[Entry], sent: list[Entry]) -> list[Entry]:
    pairs = {mine.id: (mine, public) for mine, public in zip(own, sent, strict=True)}
    entries = []
    for entry in merged:
        mine, public = pairs.get(entry.id, (entry, entry))
        entries.append(
            entry._replace(
                anchors=mine.anchors if entry.anchors == public.anchors else entry.anchors,
                author=mine.author if entry.author == public.author else entry.author,
                log=mine.log,
                process=mine.process,
            )
        )
    return entries


def _rewritten(text: str, name: str, change: Callable[[Task], None]) -> str:
    """Apply a change to a file of notes. If nothing changes, return the very same text."""
    if not text:
        return text
    notes = NotesFile(text, name, name or "memory.md", str)
    before = dict(vars(notes.task))
    change(notes.task)
    return text if vars(notes.task) == before else notes.render()


def _rename_branches(task: Task, rename: Callable[[str], str]) -> None:
    saved = task.checkpoint.tree
    task.header = task.header._replace(branch=rename(task.header.branch))
    task.baseline = task.baseline._replace(branch=rename(task.baseline.branch))
    task.checkpoint = task.checkpoint._replace(tree=saved._replace(branch=rename(saved.branch)))
    task.checks = [check._replace(branch=rename(check.branch)) for check in task.checks]


def _stand_in(branch: str, task: str) -> str:
    return UNPUSHED + derived_id(task, branch)[:6]


def _named_among(branches: Collection[str], branch: str, task: str) -> str:
    """Return the branch that a stand-in stands for, if it is one of these."""
    if not branch.startswith(UNPUSHED):
        return branch
    return next((name for name in branches if _stand_in(name, task) == branch), branch)
