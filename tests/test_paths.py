"""Paths as a Mac has them: reached through a link, and with accents as separate characters."""

import os
import unicodedata

import pytest

from tests.project import Project
from tests.transcripts import Claude


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.fixture
def linked(home):
    (home / "private").mkdir()
    (home / "tmp").symlink_to(home / "private")
    project = Project(home / "tmp" / decomposed("café"), home)
    project.init()
    return project


def test_a_project_behind_a_link_is_recovered_and_has_a_vault(linked):
    Claude(linked, unicodedata.normalize("NFC", str(linked.root.resolve()))).user("Widen the pool")
    assert "Widen the pool" in linked.onward("resume", "-C", linked.root)
    linked.onward("start", "Widen the pool")
    linked.onward("note", "fact", "It sets the pool", "--at", f"{linked.root}/app/db.py:1-3")
    linked.git("clean", "-qfdx")
    assert "It sets the pool [at app/db.py:1-3]" in linked.onward("resume")


def test_a_decomposed_name_is_anchored_restored_and_found_by_the_composed_one(linked):
    name = decomposed("app/résumé.py")
    linked.onward("start", "Parse them")
    linked.write(name, "x = 1\n")
    linked.onward("checkpoint", "--next", f"Finish {name}")
    assert linked.json("resume")["entries"][0]["anchors"][0]["path"] == name
    os.unlink(linked.root / name)
    linked.onward("restore")
    assert linked.read(name) == "x = 1\n"
    assert "Finish" in linked.onward("recall", "résumé")
