"""Does the brief hold the work in hand whole? Real conversations, cut at random in mid-turn.

    python -m benchmarks.whole [TRANSCRIPT...]

It needs no labels, so any transcript of Claude Code or Codex will do. The scorer is the exam's.
"""

import os
import subprocess
import sys

from tests.project import BIN, SHARED

if __name__ == "__main__":
    scorer = SHARED / "exam/whole.py"
    if not scorer.exists():
        raise SystemExit(f"no exam in {scorer.parent}")
    transcripts = sys.argv[1:] or sorted(scorer.with_name("transcripts").glob("*.jsonl"))
    done = subprocess.run(
        [sys.executable, scorer, *transcripts],
        env=os.environ | {"ONWARD_BIN": str(BIN)},
        check=False,
    )
    raise SystemExit(done.returncode)
