"""The exam's Claude Code cuts, for Onward and the peers that make a brief from a transcript.

    python -m benchmarks.peers_exam

Peers have their own headings, so a phrase counts wherever it stands: first within 4,000 bytes, and
then anywhere. A finished request counts against a tool only in its first 1,000 bytes.
"""

import json
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import scratch_project
from tests.project import BIN, SHARED
from tests.transcripts import Claude

TOOLS = {
    "onward": 'onward resume --from "$T"',
    "portable-resume==0.4.5": 'portable-resume claude show "$SID" --within-min 0',
    "claude-handoff==0.20.0": 'chf "$T" -o -',
    "session-recall==0.4.1": 'session-recall recall-after-compaction --session-id "$SID"'
    " --format md",
    "claimkeep==0.3.2": 'claimkeep precompact --transcript "$T" --out b.json >/dev/null'
    " && claimkeep postcompact --brief b.json",
}


def cuts():
    for case in json.loads((SHARED / "exam/cases.json").read_bytes()):
        lines = (SHARED / f"exam/transcripts/{case['slug']}.jsonl").read_bytes().split(b"\n")
        if b'"session_meta"' not in lines[0]:  # Codex's, which most of them do not read
            for cut in case["cuts"]:
                yield cut, list(map(json.loads, lines[: cut["line"]]))


def brief(command, tools, records):
    """With the transcript where Claude Code would have left it, and the seconds that it took."""
    with scratch_project() as project:
        agent = Claude(project)
        for record in records:
            own = {"cwd": str(project.root), "sessionId": agent.id}
            record.update({key: value for key, value in own.items() if key in record})
        agent.path.write_text("".join(json.dumps(record) + "\n" for record in records))
        env = {"T": str(agent.path), "SID": agent.id, "PATH": f"{tools}:{BIN}:/usr/bin:/bin"}
        began = time.monotonic()
        text = project.run("sh", "-c", command, env=env, status=None).stdout
        return text, time.monotonic() - began


def row(command, tools, found):
    marks, sizes, times, stale = {"goal": [], "next": [], "rules": []}, [], [], 0
    for cut, records in cuts():
        text, seconds = brief(command, tools, records)
        top, first = (text.encode()[:size].decode(errors="ignore") for size in (1000, 4000))
        asked = [
            ("goal", cut["goal"]),
            ("next", cut["next"]),
            *(("rules", r) for r in cut["rules"]),
        ]
        for mark, phrases in asked:
            marks[mark] += [[bool(found(phrases, part)) for part in (first, text)]] * bool(phrases)
        stale += bool(found(cut["stale"], top))
        sizes.append(len(text.encode()))
        times.append(seconds)
    counts = [
        "{} / {} of {}".format(*map(sum, zip(*each, strict=True)), len(each))
        for each in marks.values()
    ]
    return [*counts, stale, f"{statistics.median(sizes):,.0f}", f"{statistics.median(times):.2f}"]


if __name__ == "__main__":
    matches = runpy.run_path(str(SHARED / "exam/score.py"))["found"]
    print("| Tool | Goal | Next | Rules | Opens with a finished request | Bytes | Seconds |")
    with tempfile.TemporaryDirectory() as venv:
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([f"{venv}/bin/pip", "install", "-q", *list(TOOLS)[1:]], check=True)
        for name, line in TOOLS.items():
            cells = [name.replace("==", " "), *row(line, Path(venv, "bin"), matches)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
