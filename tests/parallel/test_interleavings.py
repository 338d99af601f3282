"""Whatever the order of their steps, no agent is given another's order, file or result."""

import random
import re

import pytest

from tests.parallel.agents import PASSED, compacted, enter, fork, hooks, line, work_tree
from tests.transcripts import Claude, Codex

JOBS = {"export": "Export orders as CSV", "login": "Shorten login errors", "pool": "Tune the pool"}
STEPS = 45


class Worker:
    """An agent whose every order, file, note and test result bears its own mark."""

    def __init__(self, project, name, chance):
        self.project, self.name, self.chance = project, name, chance
        self.passed = 1_100 + list(JOBS).index(name)
        self.agent = chance.choice([Claude, Claude, Codex])(project)
        self.tree, self.has_task, self.is_idle = project.root, False, False
        hooks(self.agent).start()
        self.agent.user(f"{JOBS[name]}. Never touch {name}_zone.")

    def onward(self, *arguments):
        folder = self.tree if arguments[0] == "start" else self.agent.cwd
        done = self.project.call(*arguments, cwd=folder, agent=self.agent, status=None)
        assert done.returncode == 0 or not self.has_task, done.stderr
        return done.stdout

    def step(self):
        """Do something, and return what Onward said."""
        steps = [self.edit, self.test, self.save, self.look] * 2
        steps += [self.start, self.start, self.end_turn, self.compact, self.move, self.fork]
        if self.is_idle:
            self.agent.user(f"Rework {self.name}_part. Never rename {self.name}_zone.")
            self.is_idle = False
        return self.chance.choice(steps)() or ""

    def edit(self):
        self.agent.edit(self.tree / self.chance.choice([f"{self.name}_file.py", "app/db.py"]))

    def test(self):
        self.agent.run(f"cd {self.tree} && pytest -q", PASSED.format(self.passed))

    def start(self):
        if not self.has_task:
            self.has_task = True
            return self.onward("start", JOBS[self.name], "--name", self.name)
        return self.onward("note", "rule", f"Keep {self.name}_note")

    def save(self):
        said = self.onward("checkpoint", "--next", f"Finish {self.name}_note")
        self.has_task = self.has_task or "Checkpoint saved" in said  # it begins one if none is open
        return said

    def look(self):
        if not self.has_task:
            return ""  # it would be asking about the open task, whoever's that is
        return self.onward(self.chance.choice(["status", "resume", "summary"]))

    def end_turn(self):
        self.is_idle = True
        return hooks(self.agent.finish("Done.")).stop(cwd=str(self.agent.cwd))

    def compact(self):
        return compacted(self.agent)

    def move(self):
        if self.tree == self.project.root:
            is_entered = isinstance(self.agent, Claude) and self.chance.random() < 0.5
            place = f".claude/worktrees/{self.name}" if is_entered else None
            self.tree = work_tree(self.project, self.name, place)
            if is_entered:
                enter(self.agent, self.tree)

    def fork(self):
        if isinstance(self.agent, Claude):
            self.end_turn()
            self.agent = fork(self.agent)
            hooks(self.agent).start("fork", cwd=str(self.agent.cwd))


def as_its_own(said):
    """Leave out what a brief expressly gives as other work."""
    said = re.sub(r"(?m)^## (?:Other tasks|Also here).*\n(?:- .*\n)*", "", said + "\n")
    said = re.sub(r"(?m)^If the user's work is a saved task.*", "", said)
    return re.sub(r"(?m)^Tree: .*?(?:Uncommitted: (.*?) \(this task\).*)?$", r"\1", said)


@pytest.mark.parametrize("seed", range(12))
def test_no_agent_is_given_what_is_another_s(repo, seed):
    chance = random.Random(seed)
    workers = [Worker(repo, name, chance) for name in JOBS]
    for _ in range(STEPS):
        worker = chance.choice(workers)
        said = worker.step()
        for other in (one for one in workers if one is not worker):
            marks = f"{other.name}_(zone|file|note|part)|1,?{other.passed - 1_000} passed"
            assert not re.search(marks, as_its_own(said)), said
    for file in repo.home.rglob(".onward/tasks/*/task.md"):
        if ".git" not in file.parts:
            assert len(set(re.findall(r"(\w+)_note", file.read_text()))) <= 1, file.read_text()
    for worker in (one for one in workers if one.has_task):
        assert worker.name in line(worker.compact(), "Goal").lower()
