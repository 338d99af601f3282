"""What 10,000 experiments cost `experiment add` and `resume`, against an empty ledger.

python -m benchmarks.ledger
"""

import random
import statistics

from benchmarks.common import cost, scratch_project
from tests.project import ONWARD

ROWS, RUNS, TARGET = 10_000, 9, 5


def table():
    noise, lines = random.Random(1), ["date,change,oof,lb,lr,depth,verdict"]
    for n in range(ROWS):
        oof = 0.8 + noise.random() / 10
        lb = f"{oof + noise.gauss(0, 0.003):.5f}" if n % 3 else ""
        about = f"2026-03-{1 + n // 400:02},Feature set {n} with target encoding"
        lines.append(f"{about},{oof:.5f},{lb},{noise.random():.4f},{n % 9},keep")
    return "\n".join(lines)


def main():
    commands = {
        "add": ["experiment", "add", "One more", "--metric", "oof=0.81", "--param", "lr=0.1"],
        "resume": ["resume"],
    }
    with scratch_project() as empty, scratch_project() as full:
        for project in (empty, full):
            project.onward("start", "Win the competition")
        full.onward("experiment", "import", stdin=table())
        ratios = []
        for name, arguments in reversed(commands.items()):
            runs = [[cost(p, ONWARD, *arguments).cpu for p in (empty, full)] for _ in range(RUNS)]
            small, large = map(statistics.median, zip(*runs, strict=True))
            ratios.append(large / small)
            print(f"{name}: {small:.3f} s empty, {large:.3f} s full, {ratios[-1]:.1f}x")
        size = len(full.onward("resume").encode())
    print(f"the brief has {size} bytes")
    return max(ratios) > TARGET or size > 4000


if __name__ == "__main__":
    raise SystemExit(main())
