"""The frequent calls in very large projects: CPU time against `python -c pass`, and peak memory.

    python -m benchmarks.scale [SCENE]...

The scene `history` is apart: `undo` and `forget` as the notes and their versions grow.
Every call runs under a cap on its memory and its time.
"""

import json
import random
import shutil
import statistics
import sys

from benchmarks.common import CAP, cost, scratch_project
from tests.hooked import Hooked
from tests.project import ONWARD, Project
from tests.transcripts import Claude, Codex

RUNS = 7
HISTORY_SIZES = (150, 1_500)
WORDS = "cache pool retry schema index queue batch fold seed token route parser layout".split()


def small(project):
    """A small project"""


def many_files(project):
    """50,000 files, 500 changed"""
    paths = [f"src/part{n // 100}/file{n}.py" for n in range(50_000)]
    for path in paths:
        project.write(path, f"# {path}\n" * 20)
    project.commit("Grow")
    for path in paths[::100]:
        project.write(path, f"# {path}, changed\n" * 20)
    project.git("status")


def data_folder(project):
    """5 GB of untracked data"""
    for number in range(5_000):
        project.write(f"data/train/{number}.jpg", str(number) * 1_000)
    for number in range(5):
        with open(project.root / f"data/part{number}.parquet", "wb") as file:
            file.truncate(2**30)  # sparse, which costs as much to read


def finished_tasks(project):
    """1,000 finished tasks"""
    project.onward("start", "An old task", "--name", "old")
    project.notes([{"kind": "fact", "text": f"Fact {n} of an old task"} for n in range(20)])
    project.onward("finish")
    id, text = project.json("show", "old")["task"]["id"], project.read(".onward/tasks/old/task.md")
    noise, lessons = random.Random(1), []
    for number in range(999):
        project.write(f".onward/tasks/old-{number}/task.md", text.replace(id, f"t{number:07}"))
        project.write(
            f".onward/tasks/old-{number}/timeline.md", project.read(".onward/tasks/old/timeline.md")
        )
        about = " ".join(noise.sample(WORDS, 4))
        lessons.append(
            f"- The {about} with `step_{number}`\n  - Why: it was slow\n  - From: old-{number}\n"
        )
    project.write(".onward/memory.md", "## Dead ends\n" + "".join(lessons))


def many_entries(project):
    """10,000 entries in the task"""


def other_transcripts(project):
    """2,000 transcripts of other projects"""
    for number in range(2_000):
        (Claude, Codex)[number % 2](project, f"../other{number // 10}").user("Something else")


SCENES = [small, many_files, data_folder, finished_tasks, many_entries, other_transcripts]


def measure(scene):
    with scratch_project() as project:
        agent = Claude(project).user("Move the orders API to SQLAlchemy 2.0")
        project.onward(
            "start", "Move the orders API to SQLAlchemy 2.0", "--name", "migrate", agent=agent
        )
        project.environment |= agent.variables
        scene(project)
        project.onward("switch", "migrate")
        kinds = ["dead-end", "fact", "decision", "step"]
        if scene is many_entries:
            kinds *= 2_500
        project.notes(
            [
                {"kind": k, "text": f"Entry {n} on the pool", "why": "it matters"}
                for n, k in enumerate(kinds)
            ]
        )
        edit = {"tool_name": "Edit", "tool_input": {"file_path": "app/db.py", "new_string": "x"}}
        payloads = {
            "hook": json.dumps(Hooked(project).payload("PreToolUse", **edit)),
            "stop": json.dumps(Hooked(project, "claude-code", agent).payload("Stop")),
        }
        calls = {
            "floor": [sys.executable, "-c", "pass"],
            "git status": ["git", "--no-optional-locks", "status", "--untracked-files=all"],
            "hook": [ONWARD, "hook", "claude-code"],
            "stop": [ONWARD, "hook", "claude-code"],
            "note": [ONWARD, "note", "fact", "The pool holds five connections"],
            "resume": [ONWARD, "resume"],
            "checkpoint": [ONWARD, "checkpoint", "--now", "Converting"],
        }
        runs = [
            [
                cost(project, "sh", "-c", CAP, "-", *argv, stdin=payloads.get(name, ""))
                for name, argv in calls.items()
            ]
            for _ in range(RUNS + 1)
        ][1:]
    floor, *cpu = (statistics.median(run.cpu for run in call) for call in zip(*runs, strict=True))
    peak = max(spent.megabytes for run in runs for spent in run[2:])
    print(
        "|",
        " | ".join([scene.__doc__, *(f"{s / floor:.1f}" for s in cpu), f"{peak:.0f}"]),
        "|",
        flush=True,
    )


def history():
    """Print the cost of `undo`, and of forgetting the oldest note, which is in every version."""
    print("| Notes, each added alone | `undo` | `forget` | MB |\n|---|---|---|---|")
    with scratch_project() as project:
        project.onward("start", "Move the orders API to SQLAlchemy 2.0", "--name", "migrate")
        ids = []
        for size in HISTORY_SIZES:
            while len(ids) < size:
                ids.append(project.note("fact", f"Entry {len(ids)} on the pool of connections"))
            runs = [undo_and_forget(project, ids[0]) for _ in range(RUNS)]
            floor, undo, forget = (
                statistics.median(run.cpu for run in call) for call in zip(*runs, strict=True)
            )
            peak = max(spent.megabytes for run in runs for spent in run[1:])
            print(f"| {size:,} | {undo / floor:.1f} | {forget / floor:.1f} | {peak:.0f} |")


def undo_and_forget(original, id):
    """Return the cost of the floor and of both commands, on a copy of the project."""
    project = Project(original.home / "copy", original.home)
    shutil.copytree(original.root, project.root, dirs_exist_ok=True)
    project.onward("history")  # which lets the vault settle in its new place
    calls = ([sys.executable, "-c", "pass"], [ONWARD, "undo"], [ONWARD, "forget", id, "--yes"])
    costs = [cost(project, "sh", "-c", CAP, "-", *argv) for argv in calls]
    shutil.rmtree(project.root)
    return costs


if __name__ == "__main__":
    wanted = sys.argv[1:]
    if scenes := [scene for scene in SCENES if scene.__name__ in wanted or not wanted]:
        columns = ["`git status`", "Tool hook", "Turn's end", "`note`", "`resume`", "`checkpoint`"]
        print("| Project |", " | ".join(columns), "| MB |")
        print("|---" * 8 + "|")
        for scene in scenes:
            measure(scene)
    if "history" in wanted or not wanted:
        history()
