import json
import stat

import pytest

from onward import api
from onward.vault import file_copies, work_snapshots
from tests.actions.test_experiment_add import add


@pytest.mark.parametrize("has_git", [True, False])
def test_restore_brings_back_the_code_that_ran(folder, has_git, monkeypatch):
    folder.init() if has_git else folder.write("app/db.py", "first\n")
    original = folder.read("app/db.py")
    folder.write("train.py", "lr = 1\n")
    add(folder, "With no task yet")
    for number in range(2, 5):
        folder.write("train.py", f"lr = {number}\n")
        folder.write("app/db.py", f"version {number}\n")
        folder.commit("More") if has_git else folder.onward("checkpoint")
        folder.write("notes.txt", str(number))
        folder.onward("checkpoint")
    from onward.tasks.snapshot_upkeep import tidy
    from onward.workspace.workspace import Workspace

    monkeypatch.setattr(work_snapshots, "MOST_SNAPSHOTS", 1)
    tidy(Workspace(folder.root))
    undo = folder.json("restore", "1")["previous"]
    assert (folder.read("train.py"), folder.read("app/db.py")) == ("lr = 1\n", original)
    folder.onward("restore", undo)
    assert folder.read("app/db.py") == "version 4\n"


def test_code_that_was_too_large_to_keep_is_named(task):
    task.write("big.ipynb", "x" * 3_000_000)
    assert "Not copied: big.ipynb" in task.onward("experiment", "add", "A")
    task.write("big.ipynb", "changed")
    assert "cannot restore big.ipynb" in task.error("restore", "1")


def notebook(source, output_bytes, letter="x"):
    output = {"output_type": "stream", "name": "stdout", "text": [letter * output_bytes]}
    cell = {"cell_type": "code", "source": [source], "execution_count": 1, "outputs": [output]}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})


def mode(project, path):
    return stat.S_IMODE((project.root / path).stat().st_mode)


@pytest.mark.parametrize("has_git", [True, False])
def test_a_notebook_loses_no_outputs_to_an_experiment_s_copy(folder, has_git):
    if has_git:
        folder.init()
    folder.write("study.ipynb", notebook("fit(4)", 3_000_000))
    assert "only its cells are kept" in folder.onward("experiment", "add", "First")
    folder.write("study.ipynb", rerun := notebook("fit(4)", 3_000_000, "y"))
    assert folder.json("restore", "1")["restored"] == []
    assert folder.read("study.ipynb") == rerun
    folder.write("study.ipynb", later := notebook("fit(8)", 3_000_000))
    reply = folder.json("restore", "1")
    assert "fit(4)" in folder.read("study.ipynb")
    folder.onward("restore", reply["previous"])
    assert folder.read("study.ipynb") == later


def test_a_lost_notebook_comes_back_whole_or_is_said_not_to(task, monkeypatch):
    task.write("small.ipynb", small := notebook("fit()", 3_000_000))
    task.write("large.ipynb", notebook("fit()", 5_000_000))
    monkeypatch.setattr(file_copies, "MAX_FILE_BYTES", 4 * 2**20)
    api.checkpoint(folder=task.root)
    assert task.json("snapshots")["snapshots"][0]["files"] == ["small.ipynb"]
    task.git("clean", "-f")
    assert "of large.ipynb, only the cells" in task.onward("resume")
    assert "Restored: large.ipynb (its cells, without outputs)" in task.onward("restore")
    assert task.read("small.ipynb") == small


def test_what_cannot_be_kept_first_is_not_overwritten(task, monkeypatch):
    task.write("table.txt", "first\n")
    id = task.json("checkpoint")["snapshot"]
    task.write("table.txt", large := "x" * 2 * 2**20)
    monkeypatch.setattr(file_copies, "MAX_SNAPSHOT_BYTES", 2**20)
    reply = api.restore(id, folder=task.root)
    assert (reply.status, reply.data["missed"]) == (1, ["table.txt"])
    assert "cannot be kept first" in reply.warnings[0]
    assert task.read("table.txt") == large


def test_files_and_folders_come_back_no_more_open_than_they_were(task):
    modes = {"token.json": 0o600, "run.sh": 0o750, "keys/plain.txt": 0o644, "keys": 0o700}
    for path in list(modes)[:3]:
        task.write(path, f"{path}\n")
    for path, bits in modes.items():
        (task.root / path).chmod(bits)
    id = task.json("checkpoint")["snapshot"]
    task.git("clean", "-fd")
    task.onward("restore")
    assert {path: mode(task, path) for path in modes} == modes
    task.onward("restore", id, "--to", "../out")
    assert {path: mode(task, f"../out/{path}") for path in modes} == modes
    task.write("keys/plain.txt", "now with a key\n")
    (task.root / "keys/plain.txt").chmod(0o600)
    task.onward("restore", id)
    assert (task.read("keys/plain.txt"), mode(task, "keys/plain.txt")) == (
        "keys/plain.txt\n",
        0o600,
    )


def test_a_snapshot_without_modes_comes_back_private_and_its_stripped_notebook_is_known(task):
    task.write("token.json", "{}\n")
    task.write("study.ipynb", whole := notebook("fit()", 3_000_000))
    task.onward("experiment", "add", "First")
    (manifest,) = task.root.glob(".git/onward/*/snapshots/*.json")
    data = json.loads(manifest.read_text().replace('"c:', '"f:'))
    kept = ("id", "date", "why", "task", "dirty", "files")  # all that release 0.2 wrote
    manifest.write_text(json.dumps({key: data[key] for key in kept}))
    (task.root / "token.json").unlink()
    assert task.json("restore", "1")["restored"] == ["token.json"]
    assert (mode(task, "token.json"), task.read("study.ipynb")) == (0o600, whole)


def test_a_pointer_of_git_lfs_is_not_written_in_the_place_of_its_file(task):
    task.write("weights.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    task.commit("Weights")
    task.onward("experiment", "add", "First")
    task.write("weights.bin", "retrained")
    assert "cannot restore weights.bin" in task.error("restore", "1")
    assert task.read("weights.bin") == "retrained"


def test_a_file_and_a_folder_that_swapped_places_come_back(task):
    task.run("sh", "-c", "rm -r README.md app/repos; echo file >app/repos")
    task.write("README.md/index.md", "folder\n")
    id = task.json("checkpoint")["snapshot"]
    task.git("reset", "--hard")
    task.git("clean", "-fd")
    task.onward("restore", id)
    assert (task.read("app/repos"), task.read("README.md/index.md")) == ("file\n", "folder\n")


def test_a_file_is_private_if_its_private_folder_has_been_made_again_for_all(task):
    task.write("keys/plain.txt", "key\n")
    (task.root / "keys").chmod(0o700)
    task.onward("checkpoint")
    task.git("clean", "-fd")
    (task.root / "keys").mkdir(0o755)
    task.onward("restore")
    assert mode(task, "keys/plain.txt") == 0o600
