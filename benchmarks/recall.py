"""How well `recall` ranks, and how fast it is among 100,000 entries.

    python -m benchmarks.recall [SET] [--semantic]

SET is a JSON list of projects, each with its tasks and its questions. Hit@5 is the share of
questions for which a right task is among the first five distinct ones of the first 50 results.
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks.common import cost, scratch_project
from onward.actions.recall import recall
from onward.notefiles.markdown import escape
from onward.workspace.workspace import Workspace
from tests.project import ONWARD, SHARED

LEAST_HITS, MOST_FLOORS = 0.92, 10
TASKS, ENTRIES, QUESTIONS = 1_000, 100, 60


def write_task(project, name, goal, entries):
    bullets = "".join("- " + "\n  ".join(escape(text.strip())) + "\n" for text in entries)
    project.write(
        f".onward/tasks/{name}/task.md", f"# {name}\n\n## Goal\n{goal}\n\n## Facts\n{bullets}"
    )


def hit_rate(projects):
    hits = []
    for sample in projects:
        with scratch_project() as project:
            for task in sample["tasks"]:
                write_task(project, task["name"], task["goal"], task["entries"])
            for question in sample["questions"]:
                reply = recall(Workspace(project.root), question["query"], limit=50).data
                tasks = list(dict.fromkeys(result["task"] for result in reply["results"]))
                hits.append(not set(tasks[:5]).isdisjoint(question["tasks"]))
                if reply["problems"]:
                    raise SystemExit(reply["problems"][0])
    print(f"Hit@5 over {len(hits):,} questions: {statistics.mean(hits):.1%}")
    return statistics.mean(hits)


def floors(projects):
    texts = itertools.cycle(
        text for sample in projects for task in sample["tasks"] for text in task["entries"]
    )
    questions = [question["query"] for sample in projects for question in sample["questions"]]
    with scratch_project() as project:
        for n in range(TASKS):
            write_task(project, f"task-{n}", f"Goal {n}", itertools.islice(texts, ENTRIES))
        first = cost(project, ONWARD, "recall", "anything")
        pairs = [
            (
                cost(project, sys.executable, "-c", "pass").cpu,
                cost(project, ONWARD, "recall", query).cpu,
            )
            for query in questions[:: len(questions) // QUESTIONS]
        ]
        project.note("fact", "One new note", "--task", "task-7")
        after = cost(project, ONWARD, "recall", "new note")
    floor, warm = map(statistics.median, zip(*pairs, strict=True))
    slowest = max(seconds for _, seconds in pairs)
    print(
        f"Building the index of {TASKS * ENTRIES:,} entries: {first.cpu:.1f} s, "
        f"{first.megabytes:.0f} MB"
    )
    print(
        f"Warm, against `python -c pass`: median {warm / floor:.1f}x, slowest "
        f"{slowest / floor:.1f}x"
    )
    print(f"After one new note: {after.cpu / floor:.1f}x")
    return warm / floor


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", type=Path, default=SHARED / "recall/locomo-half.json")
    parser.add_argument("--semantic", action="store_true", help="only Hit@5, with the extra")
    given = parser.parse_args()
    if not given.set.exists():
        raise SystemExit(f"there is no {given.set}: give a set")
    projects = json.loads(given.set.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as home:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("XDG_", "AUTOMEM_"))
        }
        environment |= {"HOME": home, "ONWARD_SEMANTIC": "on" if given.semantic else "off"}
        with mock.patch.dict(os.environ, environment, clear=True):
            is_short = hit_rate(projects) < LEAST_HITS
    return (not given.semantic and floors(projects) > MOST_FLOORS) or is_short


if __name__ == "__main__":
    raise SystemExit(main())
