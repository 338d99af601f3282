import os
import shutil
import subprocess

import pytest

from onward.base import fs, places
from tests.hooked import Hooked
from tests.project import ONWARD, Project
from tests.transcripts import Claude, Codex, Copilot, Cursor, Gemini, OpenCode
from tests.whole_transcripts import WHOLE


@pytest.mark.parametrize(
    ("spelled", "path"),
    [
        ("file:///c%3A/Users/My%20shop", "c:/Users/My shop"),
        ("file:///C:/Users", "C:/Users"),
        ("/c:/Users", "c:/Users"),
        ("\\\\?\\C:\\Users", "C:\\Users"),
        ("\\\\?\\UNC\\server\\share", "\\\\server\\share"),
        ("file://server/share/shop", "//server/share/shop"),
        ("file://localhost/srv/%E9%A1%B9%E7%9B%AE", "/srv/项目"),
        ("/srv/100%25", "/srv/100%25"),
        ("/a:b/c", "/a:b/c"),
    ],
)
def test_what_a_host_means(spelled, path):
    assert places.from_host(spelled) == path


def test_two_folders_that_differ_only_in_case_stay_apart(repo, home):
    other = Project(home / "PROJECT", home)
    Codex(other).user("Add retries")
    assert fs.relative(str(other.root / "a.py"), str(repo.root)) is None
    assert "retries" not in repo.onward("resume")


def test_a_hook_takes_its_folder_as_a_uri(task):
    assert "Goal: Move" in Hooked(task, "cursor").start(workspace_roots=[task.root.as_uri()])


@pytest.mark.parametrize("host", [Claude, Codex, Copilot, Cursor, Gemini, OpenCode, *WHOLE])
def test_a_conversation_under_another_letter_case_of_the_folder_is_found(repo, home, host):
    """A mount stands in for a disk that takes any case."""
    isolated = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], check=False).returncode:
        pytest.skip("there are no mount namespaces here")
    host(Project(home / "PROJECT", home)).user("Add retries").edit("app/mail.py")
    script = 'mount --bind . ../PROJECT && "$0" resume'
    brief = repo.run(*isolated, "sh", "-c", script, ONWARD).stdout
    assert "Goal: Add retries" in brief
    assert "edited app/mail.py" in brief


def test_a_root_is_spelled_as_the_disk_has_it(repo, monkeypatch):
    exists = os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: exists(path) or "project" in path.lower())
    assert places.real(str(repo.root.with_name("Project") / "app")) == str(repo.root / "app")
