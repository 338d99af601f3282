import json
import re

import pytest

from onward.install import shipped_files
from tests.hooked import Hooked
from tests.project import BIN, Project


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


def hook_of(path, event="SessionStart"):
    return json.loads(path.read_text())["hooks"][event][0]["hooks"][0]["command"]


def without_spaces(path):
    return "".join(path.read_text().split())


def as_an_earlier_release_wrote(*paths):
    for path in paths:
        bare = re.sub(r'PATH=\\"\$PATH\\":\S+ ', "", path.read_text())
        path.write_text(bare.replace(f"{BIN}/", ""))


def test_the_users_hooks_and_servers_come_to_need_no_path(task, home):
    task.onward("init", "--agent", "claude-code,codex,opencode", "--user", "--yes")
    task.onward("init", "--agent", "codex", "--yes")
    names = ".claude/settings.json .claude.json .codex/hooks.json .codex/config.toml"
    files = [home / name for name in [*names.split(), ".config/opencode/opencode.json"]]
    fresh, shared = list(map(without_spaces, files)), task.read(".codex/hooks.json")
    as_an_earlier_release_wrote(*files)
    assert hook_of(files[0]) == "onward hook claude-code 2>/dev/null || true"
    assert "do nothing with the PATH of a desktop icon: run `onward update`" in task.onward(
        "doctor"
    )
    said = task.onward("update")
    assert said.partition("Left to you:\n")[2].startswith("- Codex: start `codex` here")
    assert list(map(without_spaces, files)) == fresh
    assert task.read(".codex/hooks.json") == shared
    assert "desktop icon" not in task.onward("doctor")
    sent = json.dumps(Hooked(task).payload("SessionStart"))
    done = task.run("/bin/sh", "-c", hook_of(files[0]), stdin=sent, env={"PATH": "/usr/bin:/bin"})
    assert "Goal: Move the orders API" in done.stdout


def test_a_hook_is_changed_only_once_it_fails(repo, home):
    other = home / "it's 我的 bin"
    other.mkdir()
    (other / "onward").symlink_to(BIN / "onward")
    path = {"PATH": f"{other}:/usr/bin:/bin"}
    repo.onward("init", "--agent", "codex", "--user", "--yes", env=path)
    assert "Nothing to change" in repo.onward("update")
    assert "desktop icon" not in repo.onward("doctor")
    (other / "onward").unlink()
    repo.onward("update")
    assert str(BIN) in hook_of(home / ".codex/hooks.json")
    repo.onward("uninstall", "--yes")
    assert not (home / ".codex").exists()


def test_what_the_user_has_adapted_or_removed_stays_so(repo, home):
    repo.onward("init", "--agent", "codex,claude-code", "--user", "--yes")
    hooks, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    as_an_earlier_release_wrote(hooks, config)
    hooks.write_text(hooks.read_text().replace('"onward hook', '"nice onward hook'))
    config.write_text(re.sub("default_tools.*", "", config.read_text()))
    (home / ".claude.json").unlink()
    repo.onward("update")
    assert hook_of(hooks).startswith("nice onward hook")
    assert "approve" not in config.read_text()
    assert not (home / ".claude.json").exists()


def test_the_entries_of_the_first_release_are_mended_and_completed(repo, home):
    (home / ".openhands").mkdir()
    servers = {"onward": {"command": "onward", "args": ["mcp"]}, "theirs": {"command": "t"}}
    (home / ".openhands/mcp.json").write_text(json.dumps({"mcpServers": servers}))
    old = {"command": "onward hook cursor preToolUse 2>/dev/null || true", "timeout": 99}
    repo.write(".cursor/hooks.json", json.dumps({"version": 1, "hooks": {"preToolUse": [old]}}))
    repo.onward("update")
    servers = json.loads((home / ".openhands/mcp.json").read_text())["mcpServers"]
    assert (servers["theirs"], "finish" in servers["onward"]["tools"]) == ({"command": "t"}, True)
    hooks = json.loads(repo.read(".cursor/hooks.json"))["hooks"]
    assert hooks["preToolUse"] == [old | {"command": old["command"].replace("true", "echo '{}'")}]
    assert "postToolUseFailure" in hooks


def test_hooks_that_were_written_on_windows_are_left_for_the_whole_team(repo):
    repo.onward("init", "--agent", "codex", "--yes")
    repo.edit(".codex/hooks.json", " 2>/dev/null || true", " ; exit 0")
    assert "Nothing to change" in repo.onward("update")


def test_a_file_that_holds_only_onwards_line_no_longer_hides_the_users_rules(repo):
    repo.onward("init", "--agent", "roo-code", "--instructions", "--yes")
    repo.write(".roorules", "Never push to main.\n")
    assert "`onward update` would mend .roorules, .roo/rules/onward.md" in repo.onward("doctor")
    repo.onward("update")
    assert list((repo.root / ".roo/rules").iterdir()) == []
    assert repo.read(".roorules").startswith("Never push to main.\n\nIf asked to resume")
    repo.onward("uninstall", "--yes")
    assert repo.read(".roorules") == "Never push to main.\n"


def test_codexs_hooks_stay_if_its_login_shell_finds_onward(repo, home):
    repo.onward("init", "--agent", "codex", "--user", "--yes")
    as_an_earlier_release_wrote(home / ".codex/hooks.json")
    (home / ".profile").write_text(f'PATH="{BIN}:$PATH"\n')
    repo.environment["SHELL"] = "/bin/bash"
    assert "Nothing to change" in repo.onward("update")
    assert "desktop icon" not in repo.onward("doctor")


def test_a_lasting_place_is_preferred_to_a_virtual_environment_and_stays_onwards(repo, home):
    (home / "R&D").mkdir()
    (home / "R&D/onward").symlink_to(BIN / "onward")
    path = {"PATH": f"{BIN}:{home}/R&D:/usr/bin:/bin"}
    repo.onward("init", "--agent", "claude-code", "--user", "--yes", env=path)
    servers = home / ".claude.json"
    assert f"{home}/R&D/onward" in servers.read_text()
    servers.write_text(servers.read_text() + "\n")
    repo.onward("uninstall", "--yes")
    assert not servers.exists()


def test_a_portable_path_and_a_withdrawn_permission_stay_so(repo, home):
    repo.onward("init", "--agent", "claude-code", "--user", "--yes")
    servers, settings = home / ".claude.json", home / ".claude/settings.json"
    servers.write_text(servers.read_text().replace(str(BIN), "${HOME}/bin"))
    fewer = json.loads(settings.read_text())
    fewer["permissions"]["allow"].remove("mcp__onward")
    settings.write_text(json.dumps(fewer))
    assert "Nothing to change" in repo.onward("update")


def test_in_the_home_folder_a_projects_settings_are_the_users(repo, home):
    Project(home, home).onward("init", "--agent", "claude-code", "--yes")
    assert hook_of(home / ".claude/settings.json").startswith("PATH=")


def test_words_that_were_added_to_onwards_line_are_the_users(repo, home):
    repo.onward("init", "--agent", "codex", "--instructions", "--yes")
    repo.edit("AGENTS.md", "<!--", "Never push to main. <!--")
    repo.write("CLAUDE.md", "Use tabs.\n")
    (home / ".config/opencode").mkdir(parents=True)
    assert "Nothing to change" in repo.onward("update")
    repo.onward("uninstall", "--yes")
    assert repo.read("AGENTS.md") == "Never push to main.\n"


def test_the_line_is_moved_whole_or_not_at_all(repo, home):
    repo.onward("init", "--agent", "codex", "--instructions", "--yes")
    (home / ".config/opencode").mkdir(parents=True)
    (home / "rules.md").write_text("Use tabs.\n")
    (repo.root / "CLAUDE.md").symlink_to(home / "rules.md")
    assert "CLAUDE.md was left alone" in repo.call("update", status=1).stderr
    assert "onward resume" in repo.read("AGENTS.md")
    (home / "rules.md").rename(repo.root / "CLAUDE.md")
    assert "hides CLAUDE.md from OpenCode" in repo.onward("update")
