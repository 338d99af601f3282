"""A made-up project with something in every part of the report.

python -m tests.showcase [FOLDER]    writes its screenshots; docs/report.png is first-screen.png
"""

import json
import random
import shutil
import sys
import tempfile
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.project import Project, pytest_like
from tests.transcripts import Claude, Codex

HOUR, DAY = 3_600, 86_400
CHANGES = """Five folds; Target encoding; Lag features; Deeper trees; Drop the zip code; CatBoost;
Log of the target; Rolling means; Stacked ridge; Pseudo-labels; Blend of three; Seed average"""
KILLS_ITS_SUPERVISOR = "echo 'epoch 3 of 40'; sleep 0.2; kill -9 $PPID"


def build(project):
    project.init()
    project.write("prices/train.py", "print('training')\n")
    project.commit("Add the training script")
    earlier_work(project)
    landed_task(project)
    migration(project)
    competition(project)
    Codex(project, age=3 * HOUR).user("Shorten the login errors").edit("web/login.py").run_out()
    return Path(project.json("report")["path"])


def earlier_work(project):
    for days, host, request in (
        (4, Claude, "Export orders as CSV. Did you update the changelog?"),
        (2, Codex, "Why is the nightly build slow?"),
    ):
        host(project, age=days * DAY).user(request).finish("Done.")
    project.onward("learn")
    rule = "Add a changelog line with each commit"
    wish = {"kind": "rule", "text": rule, "quote": "Did you update the changelog?"}
    project.onward("learn", "--note", json.dumps(wish))
    project.note("rule", "Never edit an applied migration", "--project", "--source", "user")
    project.note("lesson", "Fix the seed before comparing two runs", "--project")
    project.onward("start", "Export orders as CSV", "--name", "csv-export")
    project.note("decision", "Quote every field", "--why", "addresses hold commas")
    project.onward("finish", "--outcome", "Merged")


def landed_task(project):
    project.git("worktree", "add", "-b", "rounding", "../rounding")
    tree = Project(project.home / "rounding", project.home)
    tree.onward("start", "Round refunds to the cent", "--name", "rounding")
    tree.write("money.py", "CENT = 0.01\n")
    tree.commit("Round refunds", "money.py")
    tree.onward("checkpoint", "--now", "In review")
    project.git("merge", "--no-ff", "-m", "Merge rounding", "rounding")


def migration(project):
    claude = Claude(project).user("Move the orders API to SQLAlchemy 2.0").finish("Done.")

    def onward(*arguments, **options):
        return project.onward(*arguments, agent=claude, **options)

    goal = "Move the orders API to SQLAlchemy 2.0"
    onward("start", goal, "--name", "sqlalchemy-2", "--dir", "app")
    for name in ("orders", "invoices", "refunds"):
        onward("note", "step", f"Convert the {name} queries")
    onward("note", "rule", "Keep the sync engine", "--why", "async is a separate PR")
    onward("note", "dead-end", "The `sqlalchemy.future` shim", "--why", "it conflicts with Session")
    onward("note", "permission", "Push to the staging branch", "--until", "yesterday")
    action = "Convert app/repos/invoices.py:40-95"
    onward("checkpoint", "--done", "orders", "--now", "Invoices are half done", "--next", action)
    project.edit("app/repos/invoices.py", "invoices_1 = 1\n", "import select\ninvoices_1 = 1\n")
    for failed in (64, 52, 38, 2):
        project.write("test.sh", pytest_like(118 - failed, failed))
        onward("check", "--", "sh", "test.sh", status=1)


def competition(project):
    def onward(*arguments, **options):
        return project.onward(*arguments, cwd="prices", **options)

    onward("start", "Reach the top 5% in House Prices", "--name", "prices", "--dir", ".")
    onward("experiment", "import", "-", stdin=sixty_runs())
    onward("experiment", "objective", "oof", "--lower")
    onward("note", "next", "Pick the two final submissions", "--due", "yesterday")
    onward("checkpoint", "--now", "Tuning the blend", "--next", "Try a lower learning rate")
    onward("experiment", "run", "Wider net", "--", "sh", "-c", KILLS_ITS_SUPERVISOR, status=None)


def sixty_runs():
    """A poor baseline, and then small gains in two bursts with a pause between them."""
    noise, changes = random.Random(3), " ".join(CHANGES.split()).split("; ")
    start = datetime.now() - timedelta(days=21)
    rows = ["date,change,oof,lb,lr,depth,seed,verdict"]
    rows.append(f"{start:%Y-%m-%d %H:%M},Predict the mean,0.4076,0.4129,,,1,")
    for n in range(2, 61):
        date = start + timedelta(hours=5 * n + (150 if n > 30 else 0))
        oof = 0.138 - 0.0003 * n + noise.gauss(0, 0.002)
        lb = "" if n % 3 else round(oof + 0.004 + noise.gauss(0, 0.001), 4)
        settings = f"{noise.choice([0.1, 0.03, 0.005])},{noise.choice([4, 8, 12])}"
        verdict = "discard" if n % 11 == 0 else ""
        cells = f"{changes[n % 12]},{oof:.4f},{0.2127 if n == 42 else lb},{settings},1,{verdict}"
        rows.append(f"{date:%Y-%m-%d %H:%M},{cells}")
    return "\n".join(rows)


@contextmanager
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, browser() as chromium:
        address = build(Project(Path(home).resolve() / "orders", Path(home).resolve())).as_uri()
        for scheme, width in (("dark", 390), ("dark", 1280), ("light", 1280)):
            page = chromium.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
            page.goto(address)
            page.screenshot(path=Path(*sys.argv[1:], f"{scheme}-{width}.png"), full_page=True)
        page.screenshot(path=Path(*sys.argv[1:], "first-screen.png"))
