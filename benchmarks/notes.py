"""How many labelled facts of real notes reach the default brief, and survive an import.

    python -m benchmarks.notes [CORPUS] [--briefs]

CORPUS holds a folder per set of notes, with an `expected.json` that lists the texts that a
successor `must` be told and those that `must_not` be shown as that kind.
"""

import argparse
import json
import shutil
from collections import Counter
from pathlib import Path

from benchmarks.common import scratch_project
from benchmarks.recovery import squashed
from tests.project import SHARED

TARGETS = {"in the brief": 0.9, "under the right kind": 0.8, "in show after import": 1}
# A label's kind, and the fields and kinds of entry that count as it.
KINDS = {
    "goal": ("goal", "now"),
    "next": ("next", "step"),
    "constraint": ("rule",),
    "blocker": ("blocker",),
    "dead_end": ("dead-end",),
}


def shown_as(report, fact):
    kinds = KINDS.get(fact["kind"], ())
    texts = [report["task"][kind] for kind in kinds if kind in report["task"]]
    texts += [f"{e['text']} {e['why']}" for e in report["entries"] if e["kind"] in kinds]
    return squashed(fact["text"]) in squashed(" ".join(texts))


def measure(folder):
    """The brief, and for each measure the facts that it covers and whether each was found."""
    labels = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    with scratch_project() as project:
        notes = shutil.copytree(folder, project.home / "notes", ignore=lambda *_: ["expected.json"])
        report = project.json("resume", "--from", notes)
        tasks = project.json("import", notes)["tasks"]
        shown = squashed("".join(project.onward("show", task["name"]) for task in tasks))
    facts, brief = labels["must"], squashed(report["brief"])
    kinded = [fact for fact in facts if fact["kind"] in ("goal", "next", "constraint")]
    return report["brief"], {
        "in the brief": [(fact, squashed(fact["text"]) in brief) for fact in facts],
        "under the right kind": [(fact, shown_as(report, fact)) for fact in kinded],
        "in show after import": [(fact, squashed(fact["text"]) in shown) for fact in facts],
        "kept from the wrong kind": [(f, not shown_as(report, f)) for f in labels["must_not"]],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=SHARED / "corpus/notes")
    parser.add_argument("--briefs", action="store_true", help="print each brief too")
    given = parser.parse_args()
    folders = sorted(path.parent for path in given.corpus.glob("*/expected.json"))
    if not folders:
        raise SystemExit(f"no notes in {given.corpus}: give a corpus")
    found, total = Counter(), Counter()
    for folder in folders:
        brief, results = measure(folder)
        print(f"{folder.name}: {len(brief.encode())} bytes", *[brief] * given.briefs, sep="\n")
        for name, facts in results.items():
            found[name] += sum(is_found for _, is_found in facts)
            total[name] += len(facts)
            for fact in (fact for fact, is_found in facts if not is_found):
                print(f"  not {name}: {fact['kind']}: {fact['text']}")
    for name in total:
        print(f"{name}: {found[name]} of {total[name]} ({found[name] / (total[name] or 1):.0%})")
    return any(found[name] < share * total[name] for name, share in TARGETS.items())


if __name__ == "__main__":
    raise SystemExit(main())
