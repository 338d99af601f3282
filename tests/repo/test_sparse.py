"""A file that is only outside a sparse checkout is neither gone nor changed."""

import os
import time

import pytest

from tests.project import numbered
from tests.transcripts import Claude

FILE = "billing/tax.py"
CODE = numbered("rate", 30) + "def total():\n    return 1\n"
PLACES = f"{FILE}, {FILE}:10-20 and {FILE}::total"
NARROWINGS = {
    "cone": "--cone app",
    "sparse index": "--cone --sparse-index app",
    "patterns": "--no-cone /* !/billing/",
    "converted line ends": "--cone app",
}


@pytest.fixture(params=NARROWINGS)
def project(repo, request):
    """A task, and `narrow`, which takes FILE off the disk."""
    repo.needs_git("2.35", "for the options of `sparse-checkout set`")
    is_converted = request.param == "converted line ends"
    repo.git("config", "core.autocrlf", str(is_converted))
    repo.save = lambda text: repo.write(FILE, text.replace("\n", "\r\n") if is_converted else text)
    repo.save(CODE)
    repo.commit("Tax")
    repo.onward("start", "Round the tax")

    def narrow():
        repo.git("sparse-checkout", "set", *NARROWINGS[request.param].split())
        assert not (repo.root / FILE).exists()

    repo.narrow = narrow
    return repo


def verdict(project):
    """The kinds of drift, and the states of the anchors and of the checks."""
    report = project.json("resume")
    anchors = [anchor["state"] for entry in report["entries"] for anchor in entry["anchors"]]
    kinds = {drift["kind"] for drift in report["drift"]}
    return kinds, anchors, [check["state"] for check in report["checks"]]


@pytest.mark.parametrize("is_outside", [False, True])
def test_narrowing_and_widening_change_nothing(project, is_outside):
    if is_outside:
        project.narrow()
    noted = project.call("note", "fact", f"It rounds in {PLACES}")
    assert "Not there" not in noted.stdout + noted.stderr
    project.onward("check", "--", "true")
    project.onward("checkpoint")
    project.narrow()
    assert verdict(project) == (set(), ["same"] * 3, ["current"])
    project.git("sparse-checkout", "disable")
    assert verdict(project) == (set(), ["same"] * 3, ["current"])


@pytest.mark.parametrize("step", ["commit -am Round", "add -u"])
def test_work_that_git_has_and_the_disk_has_not_is_not_lost(project, step):
    project.save(CODE + numbered("cent", 5))
    project.onward("check", "--", "true")
    project.onward("checkpoint")
    project.git(*step.split())
    project.narrow()
    kinds, _, checks = verdict(project)
    assert (kinds - {"commits"}, checks) == (set(), ["current"])
    assert "has gone" not in project.onward("checkpoint")
    assert project.onward("restore").startswith("Nothing to restore")
    for snapshot in project.json("snapshots")["snapshots"]:
        assert project.onward("restore", snapshot["id"]).startswith("Nothing to restore")


def test_work_that_was_reset_is_lost_outside_too(project):
    project.save(CODE + numbered("cent", 5))
    project.onward("checkpoint")
    project.git("reset", "--hard")
    project.narrow()
    assert verdict(project)[0] == {"lost-work"}
    project.onward("restore")
    assert "cent_5" in project.read(FILE)


def test_a_commit_that_changes_a_file_outside_is_seen(project):
    project.git("switch", "-c", "theirs")
    project.save("import decimal\n" + CODE.replace("return 1", "return 2"))
    project.commit("Use decimals")
    project.git("switch", "main")
    project.note("fact", f"It rounds in {PLACES}")
    project.onward("check", "--", "true")
    project.narrow()
    project.git("merge", "theirs")
    assert verdict(project)[1:] == (["changed", "moved", "changed"], ["outdated"])
    project.git("rm", "--sparse", FILE)
    assert verdict(project)[1] == ["missing"] * 3


@pytest.mark.parametrize("has_moved", [False, True])
def test_widening_outdates_a_transcript_s_run_only_after_head_has_moved(project, has_moved):
    project.narrow()
    hour_ago = int(time.time()) - 3600
    for path in project.root.rglob("*"):
        os.utime(path, (hour_ago, hour_ago))
    moved = {"GIT_COMMITTER_DATE": f"{hour_ago + 3500 if has_moved else hour_ago} +0000"}
    project.run("git", "commit", "--allow-empty", "-m", "Move", env=moved)
    project.onward("finish")
    Claude(project, age=600).user("Export the orders").run("pytest", "9 passed in 1s")
    assert verdict(project)[2] == ["current"]
    project.git("sparse-checkout", "disable")
    assert verdict(project)[2] == ["outdated" if has_moved else "current"]
