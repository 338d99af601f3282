"""A model of what must survive a user's work and accidents, over real git and the real actions.

- Every confirmed entry that nobody ended is shown, and nothing ended comes back.
- Checkpointed work can be restored, by the command that the brief names, or was said not to be.
  It comes back byte for byte, and no more readable than it was. So does what a hook saw.
- `restore` can be taken back exactly, and a project that takes another's path gets nothing of it.

They are checked by rules and at the end, not after each step: a look repairs damage, and would keep
a second accident from landing on the first.
"""

import errno
import json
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
from onward.hooks import snapshot
from onward.hooks.host_call import HostCall
from onward.vault import file_copies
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
        self.was_private = set()  # of that work

    def tasks(self):
        return sorted(self.notes.keys() - {MEMORY})

    def work(self):
        paths = self.git("ls-files", "--modified", "--others", "--exclude-standard").split()
        return {path: self.read(path) for path in paths if not path.startswith(".onward")}

    def lacks(self, work):
        return [p for p in work if not (self.root / p).exists() or self.read(p) != work[p]]

    def private(self, paths):
        return {p for p in paths if (self.root / p).exists() and not self.mode(p) & 0o077}

    def mode(self, path):
        return (self.root / path).stat().st_mode & 0o777

    def hook(self, event, **fields):
        payload = {"session_id": "one", "cwd": str(self.root), **fields}
        call, problems = HostCall("claude-code", event, payload), []
        call.log = problems.append
        snapshot.keep(call)
        assert problems == []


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
        # So that a small notebook is too large for an experiment's snapshot.
        self.stack.enter_context(mock.patch.object(file_copies, "MAX_DATA_BYTES", 2**16 + 2**15))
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
                place.was_private = place.private(work)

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

    @rule(where=ANY, which=ANY)
    def go_back_to_an_experiment_and_return(self, where, which):
        if (place := self.at(where)).tasks():
            given = {"task": pick(place.tasks(), which), "folder": place.root}
            tag = api.experiment_add(f"Try {next(self.numbers)}", **given).data["tag"]
            self.run_notebook(where, which % 2)
            self.edit(where, "new.py")
            work, place.last = place.work(), None
            api.restore(api.restore(tag, **given).data["previous"], folder=place.root)
            assert not place.lacks(work)
            for each in self.places:
                each.last = None

    # What the user does with files and git.

    @rule(where=ANY, is_new_code=st.booleans())
    def run_notebook(self, where, is_new_code):
        place, number = self.at(where), next(self.numbers)
        outputs = [{"output_type": "stream", "text": [f"{number:9}" * 12_000]}]
        cell = {"source": [f"fit({number if is_new_code else 0})"], "outputs": outputs}
        place.write("study.ipynb", json.dumps({"cells": [cell]}))
        place.is_edited = True

    @rule(where=ANY)
    def relabel(self, where):
        """The table keeps its size and its modification time."""
        place, rows = self.at(where), ["0"] * 40_000
        rows[next(self.numbers) * 997 % len(rows)] = "1"
        place.write("labels.csv", "\n".join(rows))
        os.utime(place.root / "labels.csv", (10**9, 10**9))
        place.is_edited = True

    @rule(where=ANY, which=ANY)
    def make_private(self, where, which):
        if work := (place := self.at(where)).work():
            (place.root / pick(work, which)).chmod(0o600)

    @rule(which=ANY, event=st.sampled_from(["PreToolUse", "StopFailure", "SessionEnd"]))
    def lose_work_with_no_task(self, which, event):
        self.at(0)
        place = Place(self.home / "no-task", self.home, {})
        if not (place.root / ".git").exists():
            place.init()
        path = pick(["app/db.py", "new.py", "more/labels.csv"], which)
        place.write(path, f"version {next(self.numbers)}\n")
        (place.root / path).chmod(mode := pick([0o600, 0o644, 0o755, 0o600], which))
        work = place.work()
        place.hook(event, tool_name="Bash", tool_input={"command": "git reset --hard"})
        place.git("reset", "--hard")
        place.git("clean", "-fdx")
        api.restore(folder=place.root)
        assert not place.lacks(work) and place.mode(path) == mode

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

    @rule(is_deleted=st.booleans(), is_clone=st.booleans())
    def replace_a_project_at_its_path(self, is_deleted, is_clone):
        self.at(0)
        number = next(self.numbers)
        path, aside = self.home / f"plain-{number}", self.home / f"aside-{number}"
        Project(path, self.home).write("bid.py", "margin = 1\n")
        api.start("Price the bid", folder=path)
        shutil.rmtree(path) if is_deleted else path.rename(aside)
        self.main.git("clone", self.home / "remote", path) if is_clone else path.mkdir()
        api.start("Fix a typo", name="typo", folder=path)
        assert [task["name"] for task in api.tasks(folder=path).data["tasks"]] == ["typo"]
        assert "bid.py" not in api.snapshots(folder=path).text
        assert is_deleted or "bid.py" in api.snapshots(folder=aside).text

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
        missing, has_used_git = place.lacks(work), False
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
                        has_used_git = True  # which keeps no modes
        assert not place.lacks(work)
        assert has_used_git or place.was_private & {*missing} <= place.private(missing)
        place.last = None

    def teardown(self):
        with self.stack:
            for place in self.places:
                self.check_notes(place)
                if place.saved:
                    self.check_work(place)
