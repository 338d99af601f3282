"""Record a release. Run it with the Python of an environment that holds that release alone:

python -m tests.release.record tests/fixtures/released-0.1
"""

import json
import re
import shutil
import sys
from pathlib import Path

from benchmarks.common import scratch_project
from tests.release import offered, tour

PYTHON = {"api": "log_experiment update_experiment"}
READINGS = ("show migrate", "show tidy", "log --task migrate", "experiment list --task migrate")
READINGS += ("tasks --all", "history --task migrate --limit 99", "history --project", "snapshots")
CACHES = shutil.ignore_patterns(".gitignore", "root", "transcripts")  # they name this machine


def commands(project, above=""):
    text = project.onward(*above.split(), "--help")
    names = (
        re.findall(r"(?m)^    (\w+)", text) if "COMMAND ..." in text or above == "counter" else []
    )
    if above == "counter":
        names = [f"--state FILE {name}" for name in names]
    return [each for n in names for each in commands(project, f"{above} {n}".strip())] + [above]


def main(folder):
    names = [
        f"onward.{module}:{name}" for module, names in PYTHON.items() for name in names.split()
    ]
    with scratch_project() as project:
        interface = {
            "flags": {command: offered.flags(project, command) for command in commands(project)},
            "mcp": offered.tools(project),
            "python": {name: offered.signature(name) for name in names},
            "json": {line: tour.shape(out) for line, out in tour.everything(project).items()},
        }
    with scratch_project() as project:
        tour.work(project)[0].path.unlink()
        readings = {line: project.json(*line.split()) for line in READINGS}
        shutil.copytree(project.root / ".onward", folder / "notes", ignore=CACHES)
        (vault,) = (project.root / ".git/onward").iterdir()
        shutil.copytree(vault, folder / "vault", ignore=CACHES)
    for name, data in (("interface", interface), ("readings", readings)):
        text = json.dumps(data, ensure_ascii=False, indent=1)
        (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
