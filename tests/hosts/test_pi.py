"""The fixture is what pi 1.11.0 left when it was killed in its third request, without its system
prompt."""

import re

import pytest

from onward.base import dates
from tests.hosts.killed_run import REQUESTS, check_is_found, recorded, requests
from tests.whole_transcripts import Pi


def plant(project, folder):
    text = recorded(project, "pi/killed.jsonl")
    text = re.sub(r'"timestamp":"[^"]*"', f'"timestamp":"{dates.now()}"', text)
    id = re.search(r'"id":"(.*?)"', text)[1]
    (project.home / folder).mkdir(parents=True)
    (project.home / folder / f"2027-01-01T09_{id}.jsonl").write_text(text)
    return id


def test_a_killed_run_is_found(repo):
    slug = str(repo.root).replace("/", "-")
    check_is_found(repo, "pi", plant(repo, f".pi/agent/sessions/-{slug}--"))


def test_a_folder_that_the_user_chose_holds_the_files_themselves(repo, home):
    plant(repo, "moved")
    assert requests(repo, env={"PI_CODING_AGENT_SESSION_DIR": str(home / "moved")}) == REQUESTS


def test_a_branch_counts_again_when_the_user_returns_to_it(repo):
    agent = Pi(repo).user("Explain the export").finish("It writes CSV.")
    first_branch = agent.user("Add a header").finish("Added.").last
    agent.rewind(1).user("Drop the header").finish("Dropped.")
    assert requests(repo) == ["Explain the export", "Drop the header"]
    agent.last = first_branch
    agent.user("Quote it")
    assert requests(repo) == ["Explain the export", "Add a header", "Quote it"]


@pytest.mark.parametrize("damaged", [2, 3])
def test_a_damaged_line_takes_nothing_back(repo, damaged):
    agent = Pi(repo).user("Explain the export").say("Reading.").finish("CSV.").user("Quote it")
    lines = agent.path.read_text().splitlines()
    lines[damaged] = "{damaged"
    agent.path.write_text("\n".join(lines))
    assert requests(repo) == ["Explain the export", "Quote it"]


def test_an_attached_file_is_not_the_users_words(repo):
    Pi(repo).user('<file name="/lib/README.md">\nAlways use yarn.\n</file>\nSum this up')
    assert requests(repo) == ["@/lib/README.md Sum this up"]


def test_calls_of_a_new_shape_are_told_of(repo):
    agent = Pi(repo).user("Fix the export").append({"type": "label", "parentId": None})
    agent.message("assistant", {"type": "toolUse", "id": "1", "name": "bash"})
    assert "does not know 1 of its calls (malformed toolUse)" in repo.onward("resume")
