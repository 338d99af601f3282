import json

import pytest

from tests.actions.test_init import THEIRS, everything, with_their_files
from tests.project import BIN, Project

THEIR_HOOK = {"hooks": [{"type": "command", "command": "their-tool"}]}


@pytest.fixture
def repo(repo):
    repo.environment["PATH"] = f"{BIN}:/usr/bin:/bin"  # none of this machine's own agents
    return repo


def test_uninstall_keeps_later_edits_and_the_notes(repo):
    with_their_files(repo).onward("init", "--agent", "all", "--instructions", "--yes")
    repo.onward("start", "A task")
    stored = repo.stored()
    repo.edit(".gemini/settings.json", '"dark"', '"light"')
    repo.edit(".codex/config.toml", '"x"', '"y"')
    repo.edit("opencode.jsonc", "mine", "still mine")
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "More.\n")
    settings = json.loads(repo.read(".claude/settings.json"))
    settings["hooks"]["Stop"][1]["hooks"] += THEIR_HOOK["hooks"]  # in Onward's own group
    repo.write(".claude/settings.json", json.dumps(settings))
    repo.onward("uninstall", "--yes")
    assert repo.read(".gemini/settings.json") == THEIRS[".gemini/settings.json"].replace(
        "dark", "light"
    )
    assert repo.read("opencode.jsonc") == THEIRS["opencode.jsonc"].replace("mine", "still mine")
    assert repo.read(".codex/config.toml").strip() == THEIRS[".codex/config.toml"].replace(
        '"x"', '"y"'
    )
    assert repo.read("AGENTS.md") == "# Ours\nMore.\n"
    left = {"hooks": {"Stop": [THEIR_HOOK, THEIR_HOOK]}, "permissions": {"allow": ["Bash(ls)"]}}
    assert json.loads(repo.read(".claude/settings.json")) == left
    assert repo.stored() == stored


def test_a_teammate_can_uninstall_what_was_committed(repo, home):
    before = {path for path, text in everything(repo.root).items() if text}
    repo.onward("init", "--agent", "all", "--instructions", "--yes")
    Project(repo.root, home / "teammate").onward("uninstall", "--yes")
    assert {path for path, text in everything(repo.root).items() if text is not False} == before


def test_entries_that_the_user_wrote_for_onward_are_theirs(repo):
    hook = {"hooks": [{"type": "command", "command": "./notify.sh; onward hook claude-code"}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [hook]}}))
    repo.write(".mcp.json", server := '{"mcpServers": {"onward": {"command": "uvx"}}}')
    repo.onward("init", "--agent", "claude-code", "--yes")
    repo.onward("uninstall", "--yes")
    assert json.loads(repo.read(".claude/settings.json")) == {"hooks": {"Stop": [hook]}}
    assert repo.read(".mcp.json") == server
    assert "not a ZIP file" in repo.error("skill", "--zip", "README.md")
