"""Does any pattern of the redaction take more than linear time on hostile text?

    python -m benchmarks.redaction

Each keyword is repeated with each kind of filler, at two sizes. Linear time gives a ratio near 8,
and quadratic time one near 64.
"""

import time

from onward.base.redact import NAMES, SHAPES, scrub

FILLERS = ("", " ", "a", "A1", "=", ":", '"', "-", ".", "/", "_", "\n", "\x1b]")
SIZES = (5_000, 40_000)


def seconds(text):
    times = []
    for _ in range(2):
        began = time.process_time()
        scrub(text)
        times.append(time.process_time() - began)
    return min(times)


def main():
    keywords = {keyword for found, _ in SHAPES for keyword in found} | set(NAMES)
    keywords |= {"password", "<private>", "-----BEGIN PRIVATE KEY-----", "eyJ", "AKIA", "://a:"}
    results = []
    for keyword in sorted(keywords):
        for filler in FILLERS:
            for shape in (lambda n, k, f: (k + f) * n, lambda n, k, f: k + f * n):
                small, large = (seconds(shape(n, keyword, filler)[:n]) for n in SIZES)
                results.append((large, large / max(small, 1e-4), keyword + filler))
    slowest, steepest = max(results), max(r[1] for r in results if r[0] > 0.005)
    print(f"{len(results)} hostile texts. The slowest 40 KB: {slowest[0]:.2f} s ({slowest[2]!r})")
    print(f"The steepest growth for 8 times the text: {steepest:.0f} times")
    return steepest > 24


if __name__ == "__main__":
    raise SystemExit(main())
