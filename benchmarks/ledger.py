"""What a long ledger costs `experiment add` and `resume`, in units of `python -c pass`.

python -m benchmarks.ledger
"""

import random
import statistics
import sys

from benchmarks.common import cost, scratch_project
from onward.experiments import ledger_file, scores
from onward.model import Experiment, Ledger, derived_id
from tests.project import ONWARD

SIZES, RUNS = (0, 300, 3_000, 10_000), 7
TARGET_ROWS, TARGET_UNITS, MOST_BRIEF_BYTES = 3_000, 15, 4_000
IDEAS = ("target encoding", "lag features", "deeper trees", "pseudo labels", "a wider window")
VERDICTS = ("keep", "", "", "discard: gain < 0.001", "discard: it overfits", "crash: out of memory")


def ledger_text(rows):
    """Return a ledger of runs with their code, folds, settings and some leaderboard scores."""
    chance, ledger = random.Random(1), Ledger()
    ledger.metrics = {"oof": scores.HIGHER, "lb": "", "minutes": ""}
    for n in range(1, rows + 1):
        level = 0.8 + chance.random() / 10
        folds = [level + chance.gauss(0, 0.004) for _ in range(5)]
        metrics = {"oof": scores.with_folds(folds), "minutes": f"{chance.uniform(5, 50):.1f}"}
        if n % 3 == 0:
            metrics["lb"] = f"{level + chance.gauss(0, 0.003):.5f}"
        row = Experiment(
            id=derived_id("row", str(n)),
            n=n,
            date=f"2026-03-{1 + n // 400:02} {n % 24:02}:{n % 60:02}",
            change=f"Feature set {n} with {chance.choice(IDEAS)}",
            metrics=metrics,
            params={"lr": f"{chance.random():.4f}", "depth": str(n % 9), "seed": str(n % 3)},
            verdict=chance.choice(VERDICTS),
            commit=chance.randbytes(6).hex(),
            snapshot=derived_id("snapshot", str(n)),
        )
        ledger.rows.append(row)
    return ledger_file.render(ledger)


def commands(run):
    add = ["experiment", "add", f"Stacking, try {run}", "--folds", "oof=0.84,0.85,0.86,0.85,0.84"]
    add += ["--param", f"lr=0.{run + 1}", "--param", "depth=6", "--param", "seed=0"]
    return {"add": add, "add with lb": [*add, "--metric", "lb=0.85"], "resume": ["resume"]}


def measure(rows):
    """Return each command's median cost with this many rows, and the size of the brief."""
    with scratch_project() as project:
        project.onward("start", "Win the competition", "--name", "win")
        project.write(".onward/tasks/win/experiments.md", ledger_text(rows))
        seconds, units = {}, []
        for run in range(RUNS):
            for name, arguments in commands(run).items():
                units.append(cost(project, sys.executable, "-c", "pass").cpu)
                seconds.setdefault(name, []).append(cost(project, ONWARD, *arguments).cpu)
        unit = statistics.median(units)
        costs = {name: statistics.median(times) / unit for name, times in seconds.items()}
        return costs, len(project.onward("resume").encode())


def main():
    has_failed = False
    for rows in SIZES:
        costs, brief_bytes = measure(rows)
        figures = ", ".join(f"{name} {units:.1f}" for name, units in costs.items())
        print(f"{rows:>6,} rows: {figures}; the brief has {brief_bytes} bytes")
        is_slow = rows <= TARGET_ROWS and max(costs["add"], costs["add with lb"]) > TARGET_UNITS
        has_failed |= is_slow or brief_bytes > MOST_BRIEF_BYTES
    return has_failed


if __name__ == "__main__":
    raise SystemExit(main())
