"""A made-up project with something in every part of the report.

python -m tests.showcase [FOLDER]    writes its screenshots; docs/report.png is the light top
"""

import random
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.project import Project, pytest_like
from tests.transcripts import Claude, Codex

CHANGES = """Baseline LightGBM; Five folds; Target encoding; Lag features; Deeper trees;
Drop the zip code; CatBoost; Log of the target; Rolling means; Stacked ridge; Pseudo-labels;
Blend of three; Seed average; Clip the predictions"""


def build(project):
    project.init()
    project.write("prices/train.py", "print('training')\n")
    claude, codex = Claude(project), Codex(project)
    project.onward("start", "Export orders as CSV", "--name", "csv-export")
    project.onward("finish", "--outcome", "Merged")
    project.onward(
        "start",
        "Move the orders API to SQLAlchemy 2.0",
        "--name",
        "sqlalchemy-2",
        "--dir",
        "app",
        agent=claude,
    )
    steps = [
        {"kind": "step", "text": f"Convert app/repos/{name}.py"}
        for name in ("orders", "invoices", "refunds")
    ]
    project.onward("resolve", project.notes(steps, agent=claude)[0], agent=claude)
    project.note(
        "rule",
        "Keep the sync engine",
        "--why",
        "async is a separate PR",
        "--source",
        "user",
        agent=claude,
    )
    project.note(
        "dead-end",
        "The `sqlalchemy.future` shim",
        "--why",
        "it conflicts with the 2.0 Session",
        agent=claude,
    )
    for failed, agent in ((64, claude), (52, claude), (38, codex), (21, codex)):
        project.write("test.sh", pytest_like(118 - failed, failed))
        project.call(
            "check", "--task", "sqlalchemy-2", "--", "sh", "test.sh", status=1, agent=agent
        )
    project.onward(
        "checkpoint",
        "--now",
        "Invoices are half converted",
        "--next",
        "Convert app/repos/invoices.py:40-95",
        agent=codex,
    )
    project.edit("app/repos/invoices.py", "invoices_1 = 1\n", "import select\ninvoices_1 = 1\n")
    project.onward(
        "start", "Reach the top 5% in House Prices", "--name", "prices", "--dir", "prices"
    )
    noise, rows = random.Random(3), ["date,change,OOF ↓,LB,verdict"]
    for n, change in enumerate(" ".join(CHANGES.split()).split("; ")):
        oof = 0.148 - 0.002 * n + noise.gauss(0, 0.003)
        lb = {10: 0.4127, 13: ""}.get(n, round(oof + 0.004 + noise.gauss(0, 0.0015), 4))
        rows.append(f"2026-03-{n + 2:02},{change},{oof:.4f},{lb},{'discard' * (n in (4, 10))}")
    project.onward("experiment", "import", "-", stdin="\n".join(rows))
    project.onward(
        "checkpoint",
        "--now",
        "Waiting for the last submission",
        "--next",
        "Tune the blend's weights",
    )
    project.note("lesson", "Fix the seed before comparing two runs", "--project")
    return Path(project.json("report")["path"])


@contextmanager
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, browser() as chromium:
        address = build(Project(Path(home).resolve() / "orders", Path(home).resolve())).as_uri()
        for scheme, width in (("light", 1280), ("dark", 1280), ("dark", 390)):
            page = chromium.new_page(color_scheme=scheme, viewport={"width": width, "height": 900})
            page.goto(address)
            page.screenshot(path=Path(*sys.argv[1:], f"{scheme}-{width}.png"), full_page=True)
