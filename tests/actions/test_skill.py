import zipfile

import pytest

from onward.install import shipped_files
from tests.project import BIN


@pytest.fixture
def repo(repo):
    repo.environment["PATH"] = f"{BIN}:/usr/bin:/bin"  # none of this machine's own agents
    return repo


def test_the_zip_holds_one_folder_named_as_the_skill(repo):
    repo.onward("skill", "--zip", "onward.zip")
    with zipfile.ZipFile(repo.root / "onward.zip") as archive:
        assert archive.namelist() == [f"onward/{name}" for name in shipped_files.skill_files()]
        assert archive.read("onward/SKILL.md").startswith(b"---\nname: onward\n")
