import shutil

import pytest

from tests.project import Project
from tests.transcripts import Claude


@pytest.fixture
def personnel(repo, home):
    """Another project with a conversation, and an agent that was started in this one."""
    (other := Project(home / "personnel", home)).init()
    other.talk = Claude(other).user("Draft the severance terms. Never name Northfield.")
    other.talk.edit("README.md")
    other.visitor = Claude(repo).user("Fix the flaky test")
    return other


@pytest.mark.parametrize("command", ["resume", "status", "show", "checkpoint"])
def test_no_command_gives_an_agent_another_project_s_words(personnel, command):
    personnel.onward("start", "Paperwork", agent=personnel.talk)
    personnel.onward("checkpoint", agent=personnel.talk)
    arguments = command, "--task", "paperwork", "--json"
    assert "Northfield" not in personnel.onward(*arguments, agent=personnel.visitor)
    personnel.talk.path.unlink()  # so only the kept words are left
    assert "Northfield" not in personnel.onward(*arguments, agent=personnel.visitor)
    assert "Northfield" in personnel.onward("resume")


def test_with_no_task_it_says_why_and_the_user_can_allow_it(repo, personnel):
    def resume():
        return repo.onward("resume", "-C", personnel.root, agent=personnel.visitor)

    assert "severance" not in resume()
    assert "all_conversations" in resume()
    repo.write("../.config/onward/config.toml", "all_conversations = true\n")
    assert "severance" in resume()


def test_another_project_s_transcript_is_read_only_once_the_user_brings_it(repo, personnel):
    path = personnel.talk.path
    assert "another project" in repo.error("resume", "--from", path, agent=personnel.visitor)
    assert "is a transcript" in repo.error("import", path, agent=personnel.visitor)
    shutil.copy(path, repo.root / "handed-over.jsonl")
    assert "severance" in repo.onward(
        "resume", "--from", "handed-over.jsonl", agent=personnel.visitor
    )
