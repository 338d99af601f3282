"""What a `resume` costs as one transcript grows from 40 to 400 MB.

    python -m benchmarks.large_transcript

The first resume is set against `json.loads` over the lines. A warm one follows one more prompt, and
is given in units of `python -c pass`. The public corpus, where present, is repeated to that size.
The made-up transcripts hold commands, edits, test runs and prompts.
"""

import statistics
import sys

from benchmarks.common import cost, scratch_project
from tests.project import ONWARD, SHARED, numbered
from tests.transcripts import Claude, Codex

MEGABYTES = 40, 400
RUNS = 7
MOST_GROWTH = 1.5
LOADS = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def made_up(agent):
    start = agent.path.stat().st_size if agent.path.exists() else 0
    agent.user("Convert the next module, and never drop a column")
    for number in range(12):
        agent.say(f"Looking at module {number}.")
        agent.run(f"sed -n 1,200p app/module_{number}.py", numbered("column", 200))
        agent.edit(f"app/module_{number}.py")
    agent.run("pytest -q", "." * 80 + "\n118 passed in 14.0s").finish("Converted.")
    return agent.path.read_bytes()[start:]


def real(host):
    paths = sorted((SHARED / "corpus/transcripts" / host).glob("*.jsonl"))
    return b"".join(path.read_bytes().rstrip() + b"\n" for path in paths)


def measure(name, host, megabytes, corpus=None):
    with scratch_project() as project:
        agent = host(project).user("Move the orders API to SQLAlchemy 2.0")
        block = real(corpus) if corpus else made_up(agent)
        with agent.path.open("ab") as file:
            while file.tell() < megabytes * 10**6:
                file.write(block)
        del block
        floor = cost(project, sys.executable, "-c", LOADS, agent.path)
        first = cost(project, ONWARD, "resume")
        units, warm = [], []
        for number in range(RUNS):
            agent.user(f"Request {number}")
            units.append(cost(project, sys.executable, "-c", "pass").cpu)
            warm.append(cost(project, ONWARD, "resume").cpu)
        assert f"Request {RUNS - 1}" in project.onward("resume")
    later = statistics.median(warm) / statistics.median(units)
    print(
        f"{name:21} {megabytes:3} MB: first {first.cpu:.1f} s ({first.cpu / floor.cpu:.1f}x "
        f"json.loads), {first.megabytes:.0f} MB; warm {later:.1f} units"
    )
    return later


def main():
    growths = []
    for title, host, folder in (("Claude Code", Claude, "claude-code"), ("Codex", Codex, "codex")):
        kinds = {"real": folder, "made up": None} if real(folder) else {"made up": None}
        for kind, corpus in kinds.items():
            small, large = (measure(f"{title}, {kind}", host, size, corpus) for size in MEGABYTES)
            growths.append(large / small)
    return max(growths) > MOST_GROWTH


if __name__ == "__main__":
    raise SystemExit(main())
