"""CPU time of the frequent commands, as multiples of `python -c pass`.

    python -m benchmarks.speed

Each figure is a median of runs that alternate with the others, so that a busy machine slows all
alike. Git's time counts.
"""

import json
import statistics
import sys

from benchmarks.common import cost, scratch_project
from tests.hooked import Hooked
from tests.project import ONWARD, pytest_like
from tests.transcripts import Claude

RUNS, WARM_UPS = 31, 2


def half_done_migration(project):
    project.write("test.sh", pytest_like(97, 21))
    project.commit("Add tests")
    agent = Claude(project).user("Move the orders API to SQLAlchemy 2.0. Keep the sync engine.")
    project.onward("start", "Move the orders API to SQLAlchemy 2.0", agent=agent)
    for _ in range(40):
        agent.tool("Read", {"file_path": "app/db.py"}, project.read("app/db.py"))
    agent.edit("app/db.py").edit("app/repos/orders.py")
    project.note("rule", "Keep the sync engine", "--quote", "Keep the sync engine")
    project.note("dead-end", "The `sqlalchemy.future` shim", "--why", "it hides the warnings")
    project.call("check", "--", "sh", "test.sh", status=1)
    project.onward("checkpoint", "--next", "Convert app/repos/invoices.py:40-95")
    agent.user("Leave the legacy table names alone").edit("app/repos/refunds.py").begin("make")


def main():
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "note": [ONWARD, "note", "fact", "The pool holds five connections"],
        "note with an anchor": [ONWARD, "note", "fact", "app/db.py:3-9 sets the pool"],
        "resume": [ONWARD, "resume"],
        "checkpoint": [ONWARD, "checkpoint", "--now", "Converting invoices"],
    }
    hooks = {
        "prompt hook, silent": ("UserPromptSubmit", {"prompt": "Rename the next helper"}),
        "tool hook, silent": (
            "PostToolUse",
            {"tool_name": "Edit", "tool_input": {"new_string": "x = 1"}},
        ),
        "stop hook, silent": ("Stop", {}),
        "start hook": ("SessionStart", {"source": "startup"}),
    }
    times = {name: [] for name in commands | hooks}
    # Checkpoints go to a project of their own, or resume would have no transcript left to tell of.
    with scratch_project() as project, scratch_project() as twin:
        half_done_migration(project)
        half_done_migration(twin)
        for _ in range(WARM_UPS + RUNS):
            for name, argv in commands.items():
                times[name].append(cost(twin if name == "checkpoint" else project, *argv).cpu)
            agent = Hooked(project)  # a new one each time, so that no reminder falls due
            for name, (event, fields) in hooks.items():
                payload = json.dumps(agent.payload(event, **fields))
                times[name].append(cost(project, ONWARD, "hook", agent.host, stdin=payload).cpu)
    medians = {name: statistics.median(runs[WARM_UPS:]) for name, runs in times.items()}
    for name, seconds in medians.items():
        print(f"{name:22}{seconds * 1000:6.1f} ms {seconds / medians['python -c pass']:5.1f}x")


if __name__ == "__main__":
    main()
