"""Is the brief true and current? Long, real conversations, each cut short as by a kill.

    python -m benchmarks.exam [EXAM] [--briefs FOLDER]

EXAM holds `cases.json`, `transcripts/` and the scorer, `score.py`. `--briefs` keeps each brief in
a file, to be given to a reader that has seen nothing else.
"""

import argparse
import json
import os
import runpy
import statistics
from pathlib import Path

from tests.project import BIN, SHARED

TARGETS = {"goal": 22, "next": 22, "rules": 17, "clean": 22, "clean at the top": 24}


def sit(exam):
    """The marks, each as (passed, asked), and the brief of each cut."""
    os.environ["ONWARD_BIN"] = str(BIN)
    scorer = runpy.run_path(str(exam / "score.py"))
    marks, briefs = {}, {}
    for case in json.loads((exam / "cases.json").read_bytes()):
        transcript = (exam / "transcripts" / f"{case['slug']}.jsonl").read_bytes()
        for cut in case["cuts"]:
            name = f"{case['slug']}-{cut['line']}"
            briefs[name] = scorer["resume"](transcript, cut["line"])
            for mark, is_right, detail in scorer["judge"](cut, briefs[name]):
                passed, asked = marks.get(mark, (0, 0))
                marks[mark] = passed + is_right, asked + 1
                if not is_right:
                    print(f"{name} {mark}: {detail}")
    return marks, briefs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exam", nargs="?", type=Path, default=SHARED / "exam")
    parser.add_argument("--briefs", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    if not (given.exam / "cases.json").exists():
        raise SystemExit(f"no exam in {given.exam}: give its folder")
    marks, briefs = sit(given.exam)
    for name, brief in briefs.items() if given.briefs else ():
        given.briefs.mkdir(parents=True, exist_ok=True)
        (given.briefs / f"{name}.md").write_text(brief, encoding="utf-8")
    sizes = [len(brief.encode()) for brief in briefs.values()]
    print(", ".join(f"{mark} {marks[mark][0]}/{marks[mark][1]}" for mark in TARGETS))
    print(f"median {statistics.median(sizes):,.0f} bytes, largest {max(sizes):,}")
    return any(marks[mark][0] < least for mark, least in TARGETS.items())


if __name__ == "__main__":
    raise SystemExit(main())
