"""The manual's `console` blocks: commands after `$`, and what they print. `…` is any text."""

import os
import re
import textwrap
import time

from tests.learning.talks import DAY, learn, rule, talk
from tests.project import blocks
from tests.transcripts import Claude

CRASHED = ("README.md", "recovery.md", "conversations.md")


def crash(repo):
    """An hour ago, Claude Code ran out of quota in its second request."""
    agent = Claude(repo, age=3600)
    agent.id = "3f9c1a2e" + agent.id[8:]
    agent.path = agent.locate()
    agent.user("Fix the flaky deploy test. Leave my ssh config alone.").edit("test_deploy.py")
    agent.finish("The test now passes its own config file with -F.")
    repo.commit("Fix the deploy test")
    agent.user("Add partial refunds to the billing service. Never change the public API.")
    agent.edit("app/refunds.py")
    os.utime(repo.root / "app/refunds.py", (time.time() - 3700,) * 2)
    agent.run("pytest -q", "FAILED test_refunds.py::test_rounding\n1 failed, 23 passed in 1.2s", 1)
    agent.say("The refund model is written. Next I will fix the rounding.").run_out()


def run(repo, page):
    """Each command, with the lines that the page shows and what was printed."""
    repo.git("init", "-q", "--bare", repo.home / "origin.git")
    repo.git("remote", "add", "origin", repo.home / "origin.git")
    repo.git("push", "-qu", "origin", "main")
    if page.name in ("README.md", "learning.md"):
        talk(repo, "Add guest bookings", "did you update the changelog?", age=9 * DAY, edits="")
        talk(repo, "Add a waiting list", "commit and update the changelog", age=8 * DAY, edits="")
    if page.name == "README.md":
        text, quote = "Add a changelog line with each commit", "did you update the changelog?"
        learn(repo, rule(text, quote, match=["git commit"]))
    if page.name in CRASHED:
        crash(repo)
    folder = repo.root
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            said = repo.run("bash", "-ec", f"exec 2>&1; {command}; pwd", cwd=folder).stdout
            printed, _, folder = said.rstrip("\n").rpartition("\n")
            yield command, textwrap.dedent(shown).splitlines(), printed


def missing(shown, printed):
    """The first line that was not printed, or not in that order."""
    lines = iter(printed.splitlines())
    for line in filter(None, shown):
        pattern = ".*".join(map(re.escape, line.split("…")))
        if line != "…" and not any(re.fullmatch(pattern, each) for each in lines):
            return line
    return None
