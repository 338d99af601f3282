import json
import os
import re
import subprocess
import tomllib
from contextlib import suppress

import pytest

from onward.base import jsonc
from onward.hosts.table import HOSTS
from tests.hooked import Hooked
from tests.project import BIN, ONWARD, Project

THEIR_HOOK = {"hooks": [{"type": "command", "command": "their-tool"}]}
THEIRS = {
    ".claude/settings.json": json.dumps(
        {
            "hooks": {"Stop": [THEIR_HOOK], "SessionStart": []},
            "permissions": {"allow": ["Bash(ls)"]},
        }
    ),
    ".codex/hooks.json": json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}, indent="\t"),
    ".codex/config.toml": '# mine\nmodel = "x"  # why\n\n[mcp_servers.theirs]\ncommand = "t"',
    ".gemini/settings.json": '\ufeff{\r\n    // mine\r\n    "theme": "dark" // why\r\n}\r\n',
    ".cursor/hooks.json": '{ "version": 1, "hooks": { } }',
    ".mcp.json": "",
    ".vibe/config.toml": '[[mcp_servers]]\nname = "theirs"\n',
    "opencode.jsonc": '{\n  /* mine */\n  "mcp": {\n    "theirs": {},\n  },\n}\n',
    "AGENTS.md": "# Ours",
}


@pytest.fixture
def repo(repo):
    repo.environment["PATH"] = f"{BIN}:/usr/bin:/bin"  # none of this machine's own agents
    return repo


def everything(home):
    paths = (path for path in home.rglob("*") if not {".git", ".local"} & set(path.parts))
    return {str(path.relative_to(home)): path.is_file() and path.read_bytes() for path in paths}


def with_their_files(project):
    for path, text in THEIRS.items():
        project.write(path, text)
    return project


@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_all_hosts_install_once_and_uninstall_byte_for_byte(repo, home, flags):
    with_their_files(Project(home, home) if flags else repo)
    before = everything(home)
    assert "create " in repo.onward("init", "--agent", "all", "--instructions", "--dry-run", *flags)
    assert everything(home) == before
    report = repo.json("init", "--agent", "all", "--instructions", "--yes", *flags)
    assert report["agents"] == list(HOSTS)
    assert len(HOSTS) == 22
    installed = everything(home)
    assert all(
        path.startswith("project/") != bool(flags) for path in installed.keys() - before.keys()
    )
    assert any(bytes(BIN) in text for text in installed.values() if text) == bool(flags)
    assert not any(str(home).encode() in text for text in installed.values() if text)
    for again in (["init", "--agent", "all", "--instructions", "--yes", *flags], ["update"]):
        assert "Nothing to change" in repo.onward(*again)
    assert everything(home) == installed
    repo.onward("uninstall", "--yes")
    assert everything(home) == before


def test_each_host_gets_what_it_supports_beside_what_was_there(repo):
    with_their_files(repo).onward("init", "--agent", "all", "--yes")
    claude = json.loads(repo.read(".claude/settings.json"))
    assert [len(claude["hooks"][event]) for event in ("Stop", "SessionStart")] == [2, 1]
    assert json.loads(repo.read(".codex/hooks.json"))["hooks"]["Stop"][0] == THEIR_HOOK
    allowed = " ".join(claude["permissions"]["allow"])
    assert "Bash(onward note *)" in allowed
    assert not re.search(r"onward (\*|check |verify|restore|continue|init)", allowed)
    assert not (repo.root / ".codex/rules").exists()
    assert set(tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]) == {
        "theirs",
        "onward",
    }
    assert [s["name"] for s in tomllib.loads(repo.read(".vibe/config.toml"))["mcp_servers"]] == [
        "theirs",
        "onward",
    ]
    assert '"theme": "dark", // why\r\n' in repo.read(".gemini/settings.json")
    assert jsonc.load(repo.read("opencode.jsonc"))["mcp"]["onward"]["command"] == ["onward", "mcp"]
    assert "onward" in json.loads(repo.read(".amp/settings.json"))["amp.mcpServers"]
    skills = {path.parts[-4] for path in repo.root.glob("*/skills/onward/SKILL.md")}
    assert skills == {".agents", ".claude", ".devin", ".factory", ".junie", ".kiro", ".roo"}
    assert repo.read("AGENTS.md") == "# Ours"
    assert not any(
        (repo.root / name).exists() for name in ("CLAUDE.md", "opencode.json", ".onward")
    )


def test_hooks_are_recognised_after_a_host_has_dropped_their_unknown_keys(repo):
    repo.onward("init", "--agent", "gemini-cli", "--yes")
    stripped = re.sub(r'"name": "onward",\s*', "", repo.read(".gemini/settings.json"))
    repo.write(".gemini/settings.json", stripped)
    assert "Nothing to change" in repo.onward("init", "--agent", "gemini-cli", "--yes")
    repo.onward("uninstall", "--yes")
    assert not (repo.root / ".gemini").exists()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/settings.json", '{"hooks": '),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude/settings.json", '{"hooks": {"Stop": "x"}}'),
        (".claude/settings.json", "[]"),
        (".codex/config.toml", "model = "),
        (".codex/config.toml", "mcp_servers = 3"),
    ],
)
def test_a_config_that_does_not_parse_is_refused_by_name_and_left_alone(repo, path, text):
    repo.write(path, text)
    assert f"{path} was left alone" in repo.error("init", "--agent", "claude-code,codex", "--yes")
    repo.onward("uninstall", "--yes")
    assert repo.read(path) == text


def test_a_project_s_link_is_not_followed_out_but_a_user_s_is(repo, home):
    dotfiles = home / "dotfiles.json"
    dotfiles.write_text("{}")
    for folder in (repo.root, home):
        (folder / ".claude").mkdir()
        (folder / ".claude/settings.json").symlink_to(dotfiles)
    assert "a link leads it out" in repo.error("init", "--agent", "claude-code", "--yes")
    assert dotfiles.read_text() == "{}"
    repo.onward("init", "--agent", "claude-code", "--yes", "--user")
    assert "onward hook" in dotfiles.read_text()
    assert (home / ".claude/settings.json").is_symlink()


def test_agents_in_use_are_detected_and_nothing_changes_without_consent(repo, home):
    assert "name one with --agent" in repo.error("init", "--yes")
    assert "is not a host" in repo.error("init", "--agent", "clippy", status=2)
    (home / ".codex").mkdir()
    (repo.root / ".cursor").mkdir()
    before, done = everything(home), repo.call("init", status=1)
    assert done.stdout.startswith("Setting up Codex, Cursor.")
    assert "add --yes" in done.stderr
    assert everything(home) == before


@pytest.mark.parametrize(("answers", "written"), [("y\ny\n", True), ("n\ny\n", False)])
def test_a_line_of_instructions_needs_a_yes_of_its_own(repo, answers, written):
    repo.write("AGENTS.md", "# Ours\n")
    controller, terminal = os.openpty()
    os.write(controller, answers.encode())
    argv, output = [ONWARD, "init", "--agent", "claude-code"], b""
    with subprocess.Popen(argv, cwd=repo.root, stdin=terminal, stdout=terminal):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(controller, 4096):
                output += chunk
    os.close(controller)
    assert b"Add this line to AGENTS.md?" in output
    assert ("onward resume" in repo.read("AGENTS.md")) == written
    assert (repo.root / ".claude/settings.json").exists()
    assert not (repo.root / "CLAUDE.md").exists()  # it would hide AGENTS.md


def test_installed_hooks_run_through_a_shell_and_spare_a_teammate_without_onward(home):
    project = Project(home / "my 项目 & co", home)
    project.onward("start", "Goal with 用户")
    project.onward("init", "--agent", "all", "--yes")
    files = (
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".cursor/hooks.json",
    )
    texts = "".join(map(project.read, (*files, ".github/hooks/onward.json")))
    commands = set(map(json.loads, re.findall(r'(?m)("onward hook .+"),?$', texts)))
    assert len(commands) == 23
    for command in commands:
        done = project.run("/bin/sh", "-c", command, env={"PATH": "/nowhere"})
        assert (done.stderr, bool(done.stdout)) == ("", "cursor preToolUse" in command)
    for command in (c for c in commands if "tart" in c or len(c.split()) == 6):
        payload = json.dumps(Hooked(project).payload("SessionStart"))
        reply = json.loads(project.run("/bin/sh", "-c", command, stdin=payload).stdout)
        assert "Goal with 用户" in str(reply)


@pytest.mark.parametrize(
    ("path", "text", "later"),
    [
        (".codex/config.toml", 'mcp_servers.a.command = "x"\nmodel = "y"\n', "# Mine\n[tui]\n"),
        (".codex/config.toml", 'mcp_servers = { a = { command = "x" } }\n', "# Mine\n"),
        (".codex/config.toml", '[mcp_servers.a]\ncommand = "x"\n', "# Mine\n"),
        ("opencode.jsonc", '{\n  "mcp": {\n    // "old": {}\n  }\n}\n', "// Mine\n"),
    ],
)
def test_awkward_configs_keep_their_meaning_and_comments(repo, path, text, later):
    load = tomllib.loads if path.endswith("toml") else jsonc.load
    repo.write(path, text)
    repo.onward("init", "--agent", "codex,opencode", "--yes")
    assert load(repo.read(path)).keys() == load(text).keys()
    repo.write(path, repo.read(path) + later)
    repo.onward("uninstall", "--yes")
    assert "".join(repo.read(path).split()) == "".join((text + later).split())


def test_only_a_dry_run_shows_every_changed_line(repo):
    repo.write(".mcp.json", "{}")
    assert '+    "onward": {' in repo.onward("init", "--agent", "claude-code", "--dry-run")
    _, *files, total, _, _, _ = repo.onward("init", "--agent", "claude-code", "--yes").splitlines()
    assert ({line[0] for line in files}, total) == ({"-"}, f"Changed {len(files)} files.")


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        ("opencode", "CLAUDE.md"),
        ("all", "CLAUDE.md"),
        ("codex,junie", ".junie/guidelines.md"),
        ("codex,amp", "AGENT.md"),
        ("codex,pi", "CLAUDE.md"),
    ],
)
def test_no_new_file_hides_the_users_rules(repo, agents, rules):
    repo.write(rules, "Never push to main.\n")
    done = repo.call("init", "--agent", agents, "--instructions", "--yes")
    assert "onward resume" in repo.read(rules)
    assert not (repo.root / "AGENTS.md").exists()
    assert ("AGENTS.md was not created" in done.stderr) == (agents != "opencode")


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ([], ".roo/rules/onward.md"),
        ([".roorules"], ".roorules"),
        ([".clinerules"], ".clinerules"),
        ([".clinerules/team.md"], ".roo/rules/onward.md"),
        ([".roorules", ".roo/rules/team.md"], ".roo/rules/onward.md"),
    ],
)
def test_the_line_goes_where_roo_code_reads_its_rules(repo, files, chosen):
    for file in files:
        repo.write(file, "Never push to main.\n")
    changes = repo.json("init", "--agent", "roo-code", "--instructions", "--yes")["changes"]
    assert changes[-1]["path"] == str(repo.root / chosen)


def test_a_file_that_codex_was_set_to_fall_back_on_is_not_hidden(repo):
    repo.write("../.codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]\n')
    repo.write("TEAM.md", "Never push to main.\n")
    repo.onward("init", "--agent", "codex", "--instructions", "--yes")
    assert "onward resume" in repo.read("TEAM.md")
    assert not (repo.root / "AGENTS.md").exists()


def test_init_adds_the_hooks_that_an_earlier_release_lacked_and_changes_no_other(repo):
    repo.onward("init", "--agent", "claude-code", "--yes")
    now = json.loads(repo.read(".claude/settings.json"))
    hooks = {event: groups[:1] for event, groups in now["hooks"].items() if event != "StopFailure"}
    repo.write(".claude/settings.json", json.dumps(now | {"hooks": hooks}))
    assert "some of its hooks are missing" in repo.onward("doctor")
    repo.onward("init", "--agent", "claude-code", "--yes")
    assert json.loads(repo.read(".claude/settings.json")) == now
    assert "PowerShell" in now["hooks"]["PreToolUse"][1]["matcher"]
    repo.onward("uninstall", "--yes")
    assert not (repo.root / ".claude/settings.json").exists()


def test_init_names_only_the_steps_that_are_left_and_no_path_in_full(repo):
    def init(*options):
        return repo.onward("init", "--agent", "codex,letta", "--yes", *options)

    for_user = init("--user")
    assert "Left to you:\n- Codex: start `codex`" in for_user
    assert "- Letta:" not in for_user
    assert str(repo.home) not in for_user
    assert "- Letta:" in init()
