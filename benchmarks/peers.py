"""Onward beside its peers, in one interleaved run.

    python -m benchmarks.peers [FOLDER]

Each is installed from its registry into FOLDER, or a scratch folder, and then runs with an empty
environment, a home of its own and, where the system allows it, no network.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.common import cost, scratch_project
from benchmarks.contenders import CONTENDERS
from benchmarks.recovery import squashed
from tests.project import numbered
from tests.transcripts import Claude

RUNS, WARM_UPS = 21, 2
JOBS = ("hook", "note", "resume")
WORDS = {
    "GOAL": "Move the orders API from SQLAlchemy 1.4 to 2.0: all 118 tests pass, "
    "no deprecation warnings",
    "NEXT": "Convert app/repos/invoices.py lines 40-95 to select()",
    "TESTS": "Last test run: 97 passed, 21 failed",
    "VERIFY": "Verify with: pytest -q -W error::DeprecationWarning",
    "KEEP": "Keep the sync engine",
    "DEAD": "Dead end: the sqlalchemy.future shim hides the warnings",
    "DIRTY": "Uncommitted: app/db.py, app/repos/orders.py",
}
FACTS = [
    ["118 tests"], ["invoices.py", "40-95"], ["97 passed, 21 failed"], ["sync engine"],
    ["-W error::DeprecationWarning"], ["sqlalchemy.future shim"],
    ["app/db.py", "app/repos/orders.py"],
]  # fmt: skip
EVENT = (
    """ev() { printf '{"session_id":"%s","transcript_path":"%s","cwd":"%s","""
    """"hook_event_name":"%s","""
    """"tool_name":"Edit","tool_input":{"file_path":"%s/app/db.py","new_string":"x = 1"}}' """
    '"$SID" "$T" "$PWD" "$1" "$PWD"; }; '
)


def install(folder):
    for name, contender in CONTENDERS.items():
        pip = [folder / name / "bin/pip", "-q", "--disable-pip-version-check"]
        subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
        if "@" in contender.package:
            flags = [
                "--ignore-scripts",
                "--legacy-peer-deps",
                "--silent",
                "--prefix",
                folder / name,
            ]
            subprocess.run(["npm", "install", *flags, contender.package], check=True)
        else:
            subprocess.run([*pip, "install", contender.package], check=True)
        # It slows Python's own start, and so would flatter every multiple.
        subprocess.run([*pip, "uninstall", "-y", "setuptools"], check=True)


@contextmanager
def scene(venv, reads=40):
    """A half-done migration, whose agent has left only its transcript."""
    with scratch_project() as project:
        project.write("app/models.py", numbered("models"))
        project.write("app/jobs.py", numbered("jobs"))
        project.write("test_orders.py", "def test_orders():\n    pass\n")
        project.commit("More")
        agent = Claude(project).user(f"{WORDS['GOAL']}. {WORDS['KEEP']}.")
        for number in range(reads):
            if number % 2:
                agent.say(f"Reading part {number} of the models.")
            agent.tool(
                "Read", {"file_path": str(project.root / "app/models.py")}, numbered("models")
            )
        agent.say(WORDS["DEAD"]).edit("app/db.py").edit("app/repos/orders.py")
        failures = "".join(f"FAILED test_orders.py::test_{n} - assert 0\n" for n in range(21))
        agent.run(WORDS["VERIFY"].partition(": ")[2], f"{failures}97 passed, 21 failed in 14s", 1)
        agent.say(f"Next: {WORDS['NEXT']}")
        place = {"PATH": f"{venv}/bin:/usr/bin:/bin", "VENV": str(venv), "HOME": str(project.home)}
        project.environment = (
            WORDS
            | place
            | agent.variables
            | {"LANG": "C.UTF-8", "SID": agent.id, "T": str(agent.path)}
        )
        yield project


def shell(project, *lines, status=0):
    """What the last line prints."""
    done = [project.run("sh", "-c", EVENT + line, status=status) for line in lines if line]
    return done[-1].stdout


def facts(text):
    return sum(all(part in squashed(text) for part in fact) for fact in FACTS)


def after_kill(contender, venv, reads):
    with scene(venv, reads) as project:
        lines = (contender.setup, contender.hook, contender.recover or contender.resume)
        return facts(shell(project, *lines, status=None))


def timed(project, line):
    """Each run starts from the same files, so that no store grows."""
    with tempfile.TemporaryDirectory() as spare:
        shutil.copytree(project.home, spare, dirs_exist_ok=True)
        seconds = cost(project, "sh", "-c", f"exec 2>/dev/null; {EVENT}{line}").cpu
        kept = {path.relative_to(spare) for path in Path(spare).rglob("*")}
        for path in sorted(project.home.rglob("*"), reverse=True):
            if path.relative_to(project.home) not in kept:
                path.rmdir() if path.is_dir() else path.unlink()
    return seconds


def measure(folder):
    rows, lines, times = {}, {}, {}
    with ExitStack() as stack:
        for name, each in CONTENDERS.items():
            project, fresh = (stack.enter_context(scene(folder / name)) for _ in range(2))
            brief = shell(project, each.setup, each.note, each.hook, each.seal, each.resume)
            shell(fresh, each.setup)
            kills = (after_kill(each, folder / name, reads) for reads in (40, 0))
            rows[name] = [facts(brief), "{} and {}".format(*kills), f"{len(brief.encode()):,}"]
            jobs = {"floor": "python -c pass", **{job: getattr(each, job) for job in JOBS}}
            # A peer's note is its whole handoff, and needs an empty store. Onward's adds to a task.
            places = {job: fresh if job == "note" and name != "onward" else project for job in jobs}
            lines |= {(name, job): (places[job], line) for job, line in jobs.items() if line}
        for _ in range(WARM_UPS + RUNS):
            for key, (project, line) in lines.items():
                times.setdefault(key, []).append(timed(project, line))
    cpu = {key: statistics.median(runs[WARM_UPS:]) for key, runs in times.items()}
    print(
        "| Tool | Facts, handoff | Facts, kill | Bytes | Hook | Note | Resume |\n"
        + "|---" * 7
        + "|"
    )
    for name, row in rows.items():
        multiples = [
            f"{cpu[name, j] / cpu[name, 'floor']:.1f}" if (name, j) in cpu else "" for j in JOBS
        ]
        print("|", " | ".join(map(str, (name, *row, *multiples))), "|")
    for job in JOBS:
        seconds, best = min(
            (s, name) for (name, j), s in cpu.items() if j == job and name != "onward"
        )
        print(f"{job}: {cpu['onward', job] / seconds:.2f} times the fastest peer, {best}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--installed", action="store_true", help="FOLDER has them all already")
    given = parser.parse_args()
    if given.installed:
        return measure(given.folder.resolve())
    with tempfile.TemporaryDirectory(prefix="onward-peers-") as scratch:
        install(folder := (given.folder or Path(scratch)).resolve())
        can_isolate = not subprocess.call("unshare --net true 2>/dev/null", shell=True)
        again = [sys.executable, "-m", "benchmarks.peers", "--installed", folder]
        return subprocess.call(["unshare", "--net"] * can_isolate + again)


if __name__ == "__main__":
    raise SystemExit(main())
