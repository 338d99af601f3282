"""Is what was said found again, and how fast?

    python -m benchmarks.conversations [--questions FILE] [--semantic]
    python -m benchmarks.conversations --speed MEGABYTES [--peers]

A question counts if its answer is in what `read` prints for one of the first five hits, with all
conversations in one project. A second figure also counts the hits' own excerpts.
FILE is a JSON list of {"file", "question", "answer": [phrases]}; by default the exam's are asked.
For the speed, the public transcripts are copied into ten projects.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
import uuid
from itertools import cycle
from pathlib import Path
from unittest import mock

from benchmarks.common import cost, scratch_project
from onward import api
from onward.conversations import transcript_reader
from tests.project import ONWARD, SHARED

LEAST_FOUND = 22
QUERY = "ssh config"
PEERS = {
    "fast-resume==2.14.0": ("fr --rebuild --list --limit 1", "fr --json --limit 10"),
    "agrep==0.4.6": ("agrep index", "agrep"),
}
QUIET = "DO_NOT_TRACK AGREP_NO_DAEMON AGREP_NO_FETCH AGREP_NO_SEM_WORKER HF_HUB_OFFLINE".split()


def plant(path, home, root):
    """Copy a transcript under a new id, as if it had been held in `root`. Return its size."""
    host, id, raw = transcript_reader.identify(str(path)), str(uuid.uuid4()), path.read_bytes()
    raw = raw.replace(
        json.dumps(transcript_reader.starting_folder(str(path)))[1:-1].encode(), bytes(root)
    )
    if old := re.search(rb'"(?:sessionId|payload":\s?\{"id|session_id)":\s?"([\w-]{36})"', raw):
        raw = raw.replace(old[1], id.encode())
    target = home / {
        "claude-code": f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(root))}/{id}.jsonl",
        "codex": f".codex/sessions/2026/01/31/rollout-2026-01-31T09-00-00-{id}.jsonl",
        "copilot": f".copilot/session-state/{id}/events.jsonl",
    }[host]  # fmt: skip
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.write_bytes(raw)


def exam_questions():
    return [
        question | {"file": SHARED / "exam/transcripts" / f"{case['slug']}.jsonl"}
        for case in json.loads((SHARED / "exam/cases.json").read_bytes())
        for question in case["questions"]
    ]


def quality(questions, is_semantic):
    def plain(text):
        return re.sub(r"[\s*`\\>]", "", text.lower())

    with scratch_project() as project:
        for path in sorted({Path(question["file"]) for question in questions}):
            plant(path, project.home, project.root)
        outer = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        environment = project.environment | {"ONWARD_SEMANTIC": "on" if is_semantic else "off"}
        if is_semantic:  # the model's download needs the real network settings
            environment = outer | environment
        answered = answered_with_excerpts = 0
        with mock.patch.dict(os.environ, environment, clear=True):
            for question in questions:
                hits = api.recall(question["question"], folder=project.root).data["conversations"]
                read = plain("".join(api.read(h["cite"], folder=project.root).text for h in hits))
                excerpts = plain("".join(hit["text"] for hit in hits))
                phrases = [plain(phrase) for phrase in question["answer"]]
                if any(phrase in read for phrase in phrases):
                    answered += 1
                if any(phrase in read or phrase in excerpts for phrase in phrases):
                    answered_with_excerpts += 1
    print(f"Found {answered} of {len(questions)}; with the excerpts, {answered_with_excerpts}")
    return answered


def timed(project, *argv):
    began = time.monotonic()
    spent = cost(project, *argv)
    return time.monotonic() - began, spent


def report(project, name, build, ask):
    wall, first = timed(project, *build)
    asked = statistics.median(cost(project, *ask).cpu for _ in range(11))
    print(
        f"{name}: first index {wall:.1f} s ({first.cpu:.1f} s of CPU, {first.megabytes:.0f} MB); "
        f"a query {asked * 1000:.0f} ms of CPU"
    )


def speed(megabytes, with_peers):
    paths = [p for h in ("claude-code", "codex") for p in SHARED.glob(f"corpus/*/{h}/*.jsonl")]
    with scratch_project() as project:
        roots = [project.root, *(project.home / f"other-{number}" for number in range(9))]
        total, places = 0, zip(cycle(sorted(paths)), cycle(roots))
        while total < megabytes * 10**6:
            path, root = next(places)
            root.mkdir(exist_ok=True)
            total += plant(path, project.home, root)
        ask = ONWARD, "recall", QUERY
        report(project, "Onward", (*ask, "--all-projects"), ask)
        every = statistics.median(cost(project, *ask, "--all-projects").cpu for _ in range(5))
        records = project.home.glob(".local/share/onward/records/*/*.sqlite")
        share = sum(path.stat().st_size for path in records) / total
        print(f"  {every * 1000:.0f} ms over all ten; the record is {share:.1%} of the source")
        project.environment |= dict.fromkeys(QUIET, "1")
        if with_peers:
            report_peers(project)


def report_peers(project):
    for peer, (build, ask) in PEERS.items():
        bin = project.home / "peers" / peer / "bin"
        subprocess.run([sys.executable, "-m", "venv", bin.parent], check=True)
        subprocess.run([bin / "pip", "install", "-qq", peer], check=True)
        report(project, peer, f"{bin}/{build}".split(), (*f"{bin}/{ask}".split(), QUERY))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--speed", type=int, metavar="MEGABYTES")
    parser.add_argument("--peers", action="store_true")
    given = parser.parse_args()
    if not (SHARED / "exam").exists():
        raise SystemExit(f"the public transcripts are not in {SHARED}")
    if given.speed:
        return speed(given.speed, given.peers)
    questions = json.loads(given.questions.read_bytes()) if given.questions else exam_questions()
    return quality(questions, given.semantic) < LEAST_FOUND


if __name__ == "__main__":
    raise SystemExit(main())
