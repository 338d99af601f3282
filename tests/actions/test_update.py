import pytest

from onward.install import shipped_files
from tests.project import BIN


@pytest.fixture
def repo(repo):
    repo.environment["PATH"] = f"{BIN}:/usr/bin:/bin"  # none of this machine's own agents
    return repo


def test_update_renews_only_what_the_user_has_not_edited(repo):
    repo.onward("init", "--agent", "claude-code,codex", "--yes")
    repo.write(".onward/profile.md", "Mine\n")
    hooks, fresh = repo.read(".codex/hooks.json"), repo.read(".agents/skills/onward/SKILL.md")
    for folder in (".agents", ".claude"):
        repo.write(
            f"{folder}/skills/onward/SKILL.md", shipped_files.sealed("An old release\n", "SKILL.md")
        )
    repo.edit(".claude/skills/onward/references/commands.md", "More commands", "My commands")
    assert "keep .claude/skills/onward, which you have edited" in repo.onward("update")
    assert repo.read(".agents/skills/onward/SKILL.md") == fresh
    assert (repo.read(".codex/hooks.json"), repo.read(".onward/profile.md")) == (hooks, "Mine\n")
    repo.onward("uninstall", "--yes")
    assert "An old release" in repo.read(".claude/skills/onward/SKILL.md")
