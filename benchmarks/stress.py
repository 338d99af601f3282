"""Kills, concurrent writers and clones: is anything lost?

    python -m benchmarks.stress

Each trial returns what went wrong. The tests run small, seeded versions of them.
"""

import random
import subprocess
import time

from benchmarks.common import scratch_project
from onward.sync import bundle
from onward.sync.private_details import Privacy
from tests.project import ONWARD, Project


def spawn(project, *argv):
    options = {"cwd": project.root, "env": project.environment, "stdout": subprocess.DEVNULL}
    return subprocess.Popen(argv, **options)


def kills(project, times, seed):
    """Send SIGKILL to writing commands, mostly in the last part of their run, where they write."""
    chance, confirmed, killed, faults = random.Random(seed), [], 0, []
    project.onward("start", "Survive")
    usual = 0.05
    while killed < times:
        text = f"entry-{killed}-{len(confirmed)}."
        project.write("work.py", text)
        arguments = chance.choice([["note", "fact", text], ["checkpoint", "--now", text]])
        process = spawn(project, ONWARD, *arguments)
        time.sleep(usual * chance.uniform(0.6, 1.2))
        process.kill()
        if process.wait() == 0:
            confirmed.append((arguments[0], text))
            usual *= 0.9
        else:
            killed, usual = killed + 1, usual * 1.03
        if project.call("show", status=None).returncode:
            faults.append(f"unreadable after {text}")
    project.onward("checkpoint")
    for place in ("the notes", "the vault"):
        saved, timeline = project.texts(), project.onward("log")
        for command, text in confirmed:
            if timeline.count(text) != 1 or (command == "note" and text not in saved):
                faults.append(f"{text} is not in {place} exactly once")
        project.git("clean", "-fdx")
    print(f"{killed} kills, {len(confirmed)} writes confirmed meanwhile: {len(faults)} faults")
    return faults


def writers(project, processes, each):
    project.onward("start", "Share")
    loop = 'for n in $(seq "$1"); do onward note fact "$0-$n" || exit; done'
    running = [spawn(project, "sh", "-c", loop, f"w{n}", str(each)) for n in range(processes)]
    faults = [f"a writer exited with {p.returncode}" for p in running if p.wait()]
    expected = {f"w{writer}-{n}" for writer in range(processes) for n in range(1, each + 1)}
    faults += sorted(expected ^ set(project.texts()))
    print(f"{processes} processes, {len(expected)} entries: {len(faults)} faults")
    return faults


def shared_files(project):
    """Without what each clone keeps to itself."""
    stored = {path.removeprefix(".onward/"): raw for path, raw in project.stored().items()}
    texts = {path: raw.decode() for path, raw in stored.items() if path.endswith(".md")}
    return bundle.to_ref(Privacy((), (), ()).to_send(bundle.from_files(texts, "here")))


def clones(project, rounds, seed):
    chance, home = random.Random(seed), project.home
    project.git("clone", "--bare", ".", str(home / "hub.git"))
    for name in "abc":
        project.git("clone", str(home / "hub.git"), str(home / name))
    team = [Project(home / name, home / f"home-{name}") for name in "abc"]
    team[0].onward("start", "Together")
    for clone in team:
        clone.onward("sync")
    added, resolved = set(), set()
    for number in range(rounds):
        clone, action = (
            chance.choice(team),
            chance.choice(["note", "note", "resolve", "now", "sync"]),
        )
        entries = clone.json("show")["entries"]
        if action == "note":
            clone.note("fact", f"fact {number}", *["--project"] * (number % 4 == 0))
            added.add(f"fact {number}")
        elif action == "resolve" and entries:
            entry = chance.choice(entries)
            clone.onward("resolve", entry["id"])
            resolved.add(entry["text"])
        elif action == "now":
            clone.onward("checkpoint", "--now", f"subtask {number}")
        else:  # two at once, so that a push is sometimes rejected
            racing = [spawn(each, ONWARD, "sync") for each in chance.sample(team, 2)]
            if any([process.wait() for process in racing]):  # noqa: C419 (wait for both)
                return ["a sync failed"]
    for clone in team * 2:
        clone.onward("sync")
    faults = sorted(set(team[0].texts()) ^ (added - resolved))
    faults += [f"{c.root.name} differs" for c in team if shared_files(c) != shared_files(team[0])]
    print(f"3 clones, {rounds} random steps: {len(faults)} faults")
    return faults


def main():
    faults = []
    trials = (
        lambda project: kills(project, 1000, seed=0),
        lambda project: writers(project, 16, 100),
        lambda project: clones(project, 200, seed=0),
    )
    for trial in trials:
        with scratch_project() as project:
            faults += trial(project)
    print(*faults, sep="\n", end="")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
