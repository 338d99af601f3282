import os

import pytest

from onward.repo import git, history
from tests.project import Project


@pytest.mark.parametrize(
    ("version", "is_too_old"),
    [("1.8.3.1", True), ("2.9.5", True), ("2.23.0", False), ("2.39.3 (Apple Git-146)", False)],
)
def test_a_brief_says_that_git_is_too_old(task, home, version, is_too_old):
    old = Project(home / "old", home)
    old.write("git", f'#!/bin/sh\n[ "$3" = version ] && echo "git version {version}"\n')
    (old.root / "git").chmod(0o755)
    brief = task.onward("resume", env={"PATH": f"{old.root}{os.pathsep}{os.environ['PATH']}"})
    assert (f"git {version} is too old: install git {git.OLDEST} or newer" in brief) == is_too_old
    assert ("refuses this repository" in brief) != is_too_old


def test_a_partial_clone_is_read_without_fetching(repo, home):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    repo.git("clone", "--filter=blob:none", "--no-checkout", repo.root.as_uri(), home / "clone")
    clone = Project(home / "clone", home)
    assert history.content(str(clone.root), "HEAD:README.md") is None
    assert clone.git("show", "HEAD:README.md") == "# Orders\n"
