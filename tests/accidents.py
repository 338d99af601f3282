"""A model of what must survive a user's work and accidents, over real git and the real actions.

- Every confirmed entry that nobody ended is shown, and nothing ended comes back.
- Checkpointed work can be restored, by the command that the brief names, or was said not to be.

They are checked by rules and at the end, not after each step: a look repairs damage, and would keep
a second accident from landing on the first.
"""

import errno
import os
import re
import shlex
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from onward import api
from tests.project import Project, clean_environment

ANY = st.integers(0, 11)  # picks from whatever there is at that moment
FAILING = st.sampled_from([None] * 14 + list(range(10)))  # the number of writes that succeed
MEMORY = ""


def pick(things, number):
    return list(things)[number % len(things)]


class Place(Project):
    """A work tree, with what it should hold."""

    def __init__(self, root, home, memory):
        super().__init__(root, home)
        self.notes = {MEMORY: memory}  # by task and text: whether the entry stands
        self.last = None  # the last change, if it was to one entry: its task and text
        self.saved = None  # the last checkpoint: its task, its snapshot, and the work by path
        self.is_edited = False  # since then

    def tasks(self):
        return sorted(self.notes.keys() - {MEMORY})

    def work(self):
        paths = self.git("ls-files", "--modified", "--others", "--exclude-standard").split()
        return {path: self.read(path) for path in paths if not path.startswith(".onward")}

    def lacks(self, work):
        return [p for p in work if not (self.root / p).exists() or self.read(p) != work[p]]


class Accidents(RuleBasedStateMachine):
    steps = 0  # over all runs

    def __init__(self):
        super().__init__()
        self.home, self.numbers, self.shift = Path(tempfile.mkdtemp()).resolve(), count(), 0
        self.stack, real_time = ExitStack(), time.time
        self.stack.callback(shutil.rmtree, self.home)
        self.stack.enter_context(
            mock.patch.dict(os.environ, clean_environment(self.home), clear=True)
        )
        self.stack.enter_context(mock.patch("time.time", lambda: real_time() + self.shift))
        self.main = Place(self.home / "main", self.home, {})
        self.places, self.tree, self.remote, self.ids = [self.main], None, {}, {}
        self.unsure = set()  # entries whose last change failed, or was said to have no copy
        self.main.init()
        self.main.git("clone", "--bare", ".", self.home / "remote")
        self.main.git("remote", "add", "origin", self.home / "remote")
        self.start(self.main, "first")

    def start(self, place, name):
        api.start(f"The {name} task", name=name, folder=place.root)
        place.notes[name] = {}

    def at(self, number):
        Accidents.steps += 1
        return pick(self.places, number)

    @contextmanager
    def disk_full_after(self, writes):
        real, done = os.replace, count()

        def replace(*paths):
            if writes is not None and next(done) >= writes:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            real(*paths)

        with mock.patch("os.replace", replace):
            yield

    def attempt(self, place, writes, action, *values, **given):
        """The reply, unless the user was told of a failure."""
        place.last = None
        try:
            with self.disk_full_after(writes):
                reply = action(*values, folder=place.root, **given)
        except api.OnwardError as error:
            assert writes is not None, error
            return None
        return None if any("no copy" in warning for warning in reply.warnings) else reply

    # What the user does with Onward.

    @rule(where=ANY, which=ANY, writes=FAILING)
    def note(self, where, which, writes):
        place, text = self.at(where), f"Entry number {next(self.numbers)}"
        task = pick([*place.tasks(), *place.tasks(), MEMORY], which)
        given = {"task": task} if task else {"project": True}
        if reply := self.attempt(place, writes, api.note, "fact", text, **given):
            place.notes[task][text], place.last, self.ids[text] = (
                True,
                (task, text),
                reply.data["id"],
            )

    @rule(where=ANY, which=ANY, writes=FAILING)
    def resolve(self, where, which, writes):
        place = self.at(where)
        standing = [
            (t, text)
            for t in place.tasks()
            for text, stands in place.notes[t].items()
            if stands and text not in self.unsure
        ]
        if standing:
            task, text = pick(standing, which)
            if self.attempt(place, writes, api.resolve, [self.ids[text]], task=task):
                place.notes[task][text], place.last = False, (task, text)
            else:
                self.unsure.add(text)

    @precondition(lambda self: any(place.last for place in self.places))
    @rule(where=ANY)
    def undo(self, where):
        self.at(where)
        place = pick([place for place in self.places if place.last], where)
        (task, text), place.last = place.last, None
        if api.undo(folder=place.root).text.startswith("Damage"):
            api.undo(folder=place.root)
        place.notes[task][text] = not place.notes[task][text]
        self.check_notes(place)

    @rule(where=ANY, which=ANY, writes=FAILING)
    def checkpoint(self, where, which, writes):
        if (place := self.at(where)).tasks():
            task, place.saved = pick(place.tasks(), which), None
            reply = self.attempt(
                place, writes, api.checkpoint, task=task, now=f"At {next(self.numbers)}"
            )
            if reply and "Not copied" not in reply.text and (work := place.work()):
                place.saved, place.is_edited = (task, reply.data["snapshot"], work), False

    @rule(where=ANY, writes=FAILING)
    def sync(self, where, writes):
        place = self.at(where)
        if not self.attempt(place, writes, api.sync):
            api.sync(folder=place.root)
        beside = {self.main: self.tree, self.tree: self.main}.get(place)
        for task in (place.notes.keys() | self.remote.keys()) - {
            *(beside.tasks() if beside else ())
        }:
            ours, theirs = place.notes.setdefault(task, {}), self.remote.setdefault(task, {})
            for text in sorted(ours.keys() | theirs.keys()):
                ours[text] = theirs[text] = ours.get(text, True) and theirs.get(text, True)
        for each in self.places:
            each.last = None if each.notes[MEMORY] is place.notes[MEMORY] else each.last

    @precondition(lambda self: self.tree)
    @rule(where=ANY, which=ANY)
    def switch(self, where, which):
        self.at(where)
        source, target = (self.main, self.tree)[:: 1 if where % 2 else -1]
        if source.tasks():
            task = pick(source.tasks(), which)
            api.switch(task, folder=target.root)
            target.notes[task] = source.notes.pop(task)
            source.last = target.last = source.saved = None

    @rule(where=ANY)
    def look(self, where):
        self.check_notes(self.at(where))

    @precondition(lambda self: any(place.saved for place in self.places))
    @rule(where=ANY)
    def restore(self, where):
        self.at(where)
        self.check_work(pick([place for place in self.places if place.saved], where))

    # What the user does with git.

    @rule(where=ANY, path=st.sampled_from(["app/db.py", "README.md", "new.py", "more/new.py"]))
    def edit(self, where, path):
        place, number = self.at(where), next(self.numbers)
        old = place.read(path) if (place.root / path).exists() else ""
        place.write(path, old + "".join(f"{name}_{number} = 1\n" for name in ("one", "two", "six")))
        place.is_edited = True

    @rule(
        where=ANY,
        how=st.sampled_from(
            ["stash", "stash -u", "stash --all", "reset --hard", "clean -fd", "clean -fdx"]
        ),
    )
    def discard(self, where, how):
        self.at(where).git(*how.split())

    @rule(where=ANY)
    def rename(self, where):
        place, path = self.at(where), self.home / f"moved-{next(self.numbers)}"
        if place is self.tree:
            self.main.git("worktree", "move", place.root, path)
        else:
            place.root.rename(path)
        place.root = path
        place.git("worktree", "repair")

    @precondition(lambda self: not self.tree)
    @rule()
    def second_work_tree(self):
        self.at(0).git("worktree", "add", "-b", "side", self.home / "side")
        self.tree = Place(self.home / "side", self.home, self.main.notes[MEMORY])
        self.places.append(self.tree)
        self.start(self.tree, "second")

    @precondition(lambda self: len(self.places) - bool(self.tree) < 2)
    @rule()
    def second_clone(self):
        self.at(0).git("clone", self.home / "remote", self.home / "clone")
        self.places.append(Place(self.home / "clone", self.home, {}))

    # Accidents.

    @rule(where=ANY, which=ANY, left=st.sampled_from([None, 0, 0.3, 0.6, 0.95]))
    def damage(self, where, which, left):
        notes = self.at(where).root / ".onward"
        if files := sorted([*notes.glob("tasks/*/*.md"), *notes.glob("memory.md")]):
            path = pick(files, which)
            path.unlink() if left is None else os.truncate(path, int(path.stat().st_size * left))

    @rule(hours=st.sampled_from([-500, -1, 1, 500]))
    def clock_jump(self, hours):
        self.at(0)
        self.shift += hours * 3600

    # The invariants.

    def check_notes(self, place):
        for task in place.tasks():
            entries = api.show(task=task, folder=place.root).data["entries"]
            shown = {entry["text"] for entry in entries}
            wanted = place.notes[task] | place.notes[MEMORY]
            wrong = {text: stands for text, stands in wanted.items() if stands != (text in shown)}
            assert wrong.keys() <= self.unsure, f"in {task}, these should (not) stand: {wrong}"

    def check_work(self, place):
        task, snapshot, work = place.saved
        if place.lacks(work) and place.is_edited:
            api.restore(snapshot, folder=place.root)
        elif place.lacks(work):
            for _ in work:  # as an agent would: one command, and then another look
                drift = api.resume(task=task, folder=place.root).data["drift"]
                told = " ".join(each["detail"] for each in drift if each["kind"] == "lost-work")
                if command := re.search(r"`((?:onward|git) [^`]+)`", told):
                    if command[1] == "onward restore":
                        api.restore(task=task, folder=place.root)
                    else:
                        place.run(*shlex.split(command[1]))
        assert not place.lacks(work)
        place.last = None

    def teardown(self):
        with self.stack:
            for place in self.places:
                self.check_notes(place)
                if place.saved:
                    self.check_work(place)
