"""Made-up agents that work side by side."""

import shutil
import uuid

from tests.hooked import Hooked
from tests.transcripts import Claude

PASSED = "{} passed in 0.10s"


def on_task(project, name, goal, file, host=Claude):
    """An agent that has begun a task, edited a file for it and saved a checkpoint."""
    agent = host(project).user(goal)
    project.onward("start", goal, "--name", name, agent=agent)
    agent.edit(file)
    project.onward("checkpoint", "--now", f"Began {name}", "--next", f"End {name}", agent=agent)
    return agent.finish("Saved.")


def exporter(project, host=Claude):
    return on_task(project, "export", "Export orders as CSV", "app/export.py", host)


def work_tree(project, name, place=None):
    folder = project.root / (place or f"../{name}")
    project.git("worktree", "add", "-b", name, folder)
    return folder.resolve()


def enter(agent, tree):
    """Do as Claude Code's EnterWorktree, which also moves the transcript."""
    agent.tool("EnterWorktree", {"name": tree.name}, "Created.")
    agent.cwd, agent.branch, old = tree, tree.name, agent.path
    agent.path = agent.locate()
    agent.path.parent.mkdir(parents=True, exist_ok=True)
    old.rename(agent.path)
    return agent.say("I am in the work tree.")


def fork(agent):
    """Do as Claude Code's --fork-session."""
    new = Claude(agent.project, agent.cwd)
    new.id, new.last, new.branch = str(uuid.uuid4()), agent.last, agent.branch
    new.path = new.locate()
    shutil.copy(agent.path, new.path)
    new.path.write_text(new.path.read_text().replace(agent.id, new.id))
    return new


def hooks(agent):
    return Hooked(agent.project, "claude-code" if isinstance(agent, Claude) else "codex", agent)


def compacted(agent):
    return hooks(agent).start("compact", cwd=str(agent.cwd))


def line(text, start):
    return next(line for line in text.splitlines() if line.startswith(start))


def notes(folder, name):
    return (folder / ".onward/tasks" / name / "task.md").read_text()
