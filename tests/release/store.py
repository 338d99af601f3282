"""Record all that a release stores, and lay it out again for a test.

python -m tests.release.store BIN tests/fixtures/released-0.2

BIN is the bin folder of an environment that holds that release.
"""

import json
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from onward.model import derived_id
from tests.project import Project, pytest_like
from tests.transcripts import Claude

CONVERSATION = "3f9c1a2e-0000-4000-8000-000000000001"
SETTINGS = "keep_conversations = true\n"
WORK = """
start 'Predict the demand' --name demand --done-when 'oof is below 0.5'
note rule 'Never touch the test set' --quote 'never touch the test set'
note rule 'No force push' --match 'push -f' --stop --project --source user
note fact 'labels.csv has one row for each order'
note lesson 'Lag features need a warm cache' --why 'the first fold is empty'
check --keep -- sh test.sh
experiment objective oof --lower
experiment run Baseline --param lr=0.1 --score oof -- sh -c 'echo epoch 1; echo oof=0.61'
experiment add Wider --metric oof=0.58 --folds oof=0.57,0.59 --verdict keep
checkpoint --now 'Two runs are in' --next 'Edit app/db.py:1-3'
start 'Tidy the orders' --name tidy --dir app
finish --outcome Merged --task tidy
switch demand
sync
recall 'ssh config'
"""
WORK_WITHOUT_GIT = """
start 'Price the bid' --name bid
note fact 'The floor price is 41000'
checkpoint --now 'The margin is set'
"""
READINGS = (
    "show demand",
    "show tidy",
    "log --task demand",
    "experiment list --task demand",
    "experiment show 1 --task demand",
    "tasks --all",
    "history --task demand --limit 99",
    "history --project",
    f"read {CONVERSATION[:8]}",
)
# The first would hide the fixture from git, and the others are caches or name the machine.
LEFT_OUT = shutil.ignore_patterns(".gitignore", "root", "transcripts", "recall")


def notebook(lines):
    output = {"output_type": "stream", "text": [f"fold result {n}\n" for n in range(lines)]}
    cell = {"cell_type": "code", "source": ["fit()"], "execution_count": 1, "outputs": [output]}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})


def uncommitted_work():
    """The release sampled the table, and kept the notebook without its outputs."""
    return {
        "train.py": "rate = 0.1\n",
        "labels.csv": "id,label\n" + "".join(f"{number},0\n" for number in range(14_000)),
        "study.ipynb": notebook(120_000),
    }


def _prepare(project):
    (project.home / ".config/onward").mkdir(parents=True, exist_ok=True)
    (project.home / ".config/onward/config.toml").write_text(SETTINGS)
    for path, text in uncommitted_work().items():
        project.write(path, text)


def _record_repository(project, folder):
    project.init()
    project.write("test.sh", pytest_like(97))
    project.commit("Add tests")
    project.git("clone", "--bare", ".", project.home / "remote")
    project.git("remote", "add", "origin", project.home / "remote")
    _prepare(project)
    earlier = Claude(project)
    earlier.id = CONVERSATION
    earlier.path = earlier.locate()
    earlier.user("Fix the deploy test. Leave my ssh config alone.")
    earlier.finish("The test now passes its own config file.")
    agent = Claude(project).user("Predict the demand, and never touch the test set.")
    for line in WORK.strip().splitlines():
        project.onward(*shlex.split(line), agent=agent)
    earlier.path.unlink()
    agent.path.unlink()
    readings = {line: project.json(*line.split()) for line in (*READINGS, "snapshots")}
    text = json.dumps(readings, ensure_ascii=False, indent=1).replace(str(project.root), "ROOT")
    (folder / "readings.json").write_text(text + "\n", encoding="utf-8")
    project.git("-C", project.home / "remote", "bundle", "create", folder / "remote", "--all")
    shutil.copytree(project.root / ".onward", folder / "notes", ignore=LEFT_OUT)
    (vault,) = (project.root / ".git/onward").iterdir()
    shutil.copytree(vault, folder / "vault", ignore=LEFT_OUT)
    (index,) = (project.home / ".cache/onward/conversations").iterdir()
    shutil.copytree(index, folder / "conversations")


def _record_folder(project, folder):
    project.write("bid.py", "margin = 2\n")
    for line in WORK_WITHOUT_GIT.strip().splitlines():
        project.onward(*shlex.split(line))
    shutil.copytree(project.root / ".onward", folder / "notes", ignore=LEFT_OUT)
    (vault,) = (project.home / ".local/share/onward/vaults").iterdir()
    shutil.copytree(vault, folder / "vault", ignore=LEFT_OUT)


def lay_out_repository(project, folder):
    """Make an empty project what the recorded one was, with its remote and its conversations."""
    project.git("clone", "--mirror", folder / "remote", project.home / "remote")
    project.git("clone", "--branch", "main", project.home / "remote", ".")
    _prepare(project)
    _lay_out_notes(project, folder, project.root / ".git/onward/released")
    project.write(".git/onward-id", "released")
    index = project.home / ".cache/onward/conversations" / derived_id(str(project.root))
    shutil.copytree(folder / "conversations", index)


def lay_out_folder(project, folder):
    project.write("bid.py", "margin = 2\n")
    vault = project.home / ".local/share/onward/vaults" / derived_id(str(project.root))
    _lay_out_notes(project, folder / "without-git", vault)


def _lay_out_notes(project, folder, vault):
    shutil.copytree(folder / "notes", project.root / ".onward")
    project.write(".onward/.gitignore", "*\n")
    shutil.copytree(folder / "vault", vault)
    (vault / "root").write_text(str(project.root))


def main(bin, folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory(prefix="onward-") as scratch:
        home = Path(scratch).resolve()
        _record_repository(Project(home / "project", home, bin), folder)
        _record_folder(Project(home / "plain", home, bin), folder / "without-git")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
