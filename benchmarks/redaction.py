"""Does the redaction catch secrets, leave talk alone, and take linear time on hostile text?

    python -m benchmarks.redaction

`secrets.jsonl` has made-up secrets, written by a model that had not seen the patterns. Each is kept
backwards and apart from its text, so that scanners do not raise an alarm.

For the time, each keyword is repeated with each kind of filler, at two sizes. Linear time gives a
ratio near 8, and quadratic time one near 64.
"""

import json
import time
from pathlib import Path

from onward.base.redact import NAMES, printable, scrub
from onward.base.secret_patterns import SHAPES
from onward.conversations.transcript_reader import identify
from onward.hosts import events, table
from tests.project import SHARED

FILLERS = ("", " ", "a", "A1", "=", ":", '"', "-", ".", "/", "_", "\n", "\x1b]")
SIZES = (1_000, 8_000)
LEAST_CAUGHT = 0.94  # what is caught today, so that a change cannot make it worse unseen


def seconds(text):
    times = []
    for _ in range(2):
        began = time.process_time()
        scrub(text)
        times.append(time.process_time() - began)
    return min(times)


def caught():
    lines = Path(__file__).with_name("secrets.jsonl").read_text(encoding="utf-8").splitlines()
    samples = [(row["text"], row["reversed"][::-1]) for row in map(json.loads, lines)]
    found = sum(secret not in scrub(text.replace("‹›", secret)) for text, secret in samples)
    print(f"Caught {found} of {len(samples)} secrets")
    return found / len(samples)


def spoilt():
    lines = set()
    for path in (SHARED / "exam" / "transcripts").glob("*"):
        reader = table.transcript_format(identify(str(path))).reader()
        for record in map(json.loads, path.read_bytes().splitlines()):
            for event in reader.events(record):
                if isinstance(event, events.Prompt | events.AgentMessage):
                    lines.update(printable(event.text).split("\n"))
    changed = sum(scrub(line) != line for line in lines)
    print(f"Changed {changed} of {len(lines):,} different lines of the exam's talk")
    return changed / max(len(lines), 1)


def steepest_growth():
    keywords = {keyword for found, _ in SHAPES for keyword in found} | set(NAMES)
    keywords |= {"password", "<private>", "-----BEGIN PRIVATE KEY-----", "eyJ", "AKIA", "://a:"}
    results = []
    for keyword in sorted(keywords):
        for filler in FILLERS:
            for shape in (lambda n, k, f: (k + f) * n, lambda n, k, f: k + f * n):
                small, large = (seconds(shape(n, keyword, filler)[:n]) for n in SIZES)
                results.append((large, large / max(small, 1e-4), keyword + filler))
    slowest, steepest = max(results), max(r[1] for r in results if r[0] > 0.005)
    print(f"{len(results)} hostile texts. The slowest 8 KB: {slowest[0]:.2f} s ({slowest[2]!r})")
    print(f"The steepest growth for 8 times the text: {steepest:.0f} times")
    return steepest


def main():
    return any([caught() < LEAST_CAUGHT, spoilt() >= 0.001, steepest_growth() > 24])


if __name__ == "__main__":
    raise SystemExit(main())
