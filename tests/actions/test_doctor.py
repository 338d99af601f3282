import pytest

from tests.hooked import Hooked
from tests.project import BIN


@pytest.fixture
def repo(repo):
    repo.environment["PATH"] = f"{BIN}:/usr/bin:/bin"  # none of this machine's own agents
    return repo


def test_doctor_tells_configured_from_seen_running(repo, home):
    (home / ".claude").mkdir()
    assert "run `onward init --agent claude-code`" in repo.onward("doctor")
    repo.onward("init", "--yes")
    assert "hooks never seen running here" in repo.onward("doctor")
    Hooked(repo).start()
    assert "hooks seen running moments ago\nAll is well." in repo.onward("doctor")


def test_doctor_names_the_fix_for_each_finding(repo, home):
    repo.onward("init", "--agent", "codex", "--yes")
    repo.git("worktree", "add", str(home / "side"))
    repo.call("hook", "codex", stdin="{")
    (home / ".profile").write_text("PATH=/usr/bin:/bin\n")
    findings = "\n".join(repo.json("doctor", env={"SHELL": "/bin/bash"})["findings"])
    assert f"add {BIN} to PATH in ~/.profile" in findings
    assert f"{home / 'side'} has no hooks for Codex: run `onward init` there" in findings
    assert "Codex: its hooks are not trusted yet: start `codex` here" in findings
    report = repo.onward("doctor", env={"PATH": "/usr/bin:/bin"})
    assert "`onward` is not on PATH" in report
    assert "no JSON object arrived" in report.partition("## Recent hook errors")[2]


@pytest.mark.parametrize(
    ("path", "old", "new", "finding"),
    [
        ("settings.json", "onward hook", "other hook", "not set up here"),
        ("settings.json", "SessionStart", "Other", "some of its hooks are missing"),
        (
            "settings.json",
            '{\n  "hooks"',
            '{"disableAllHooks": true, "hooks"',
            "turns all hooks off",
        ),
        ("settings.json", '"hooks": {', '"hooks": ', "settings.json was left alone"),
    ],
)
def test_doctor_notices_hooks_that_ran_once_but_no_longer_can(repo, path, old, new, finding):
    repo.onward("init", "--agent", "claude-code", "--yes")
    Hooked(repo).start()
    repo.edit(f".claude/{path}", old, new)
    assert finding in repo.onward("doctor")


def test_a_host_that_was_never_set_up_is_nothing_to_fix(repo, home):
    (home / ".kiro").mkdir()
    repo.onward("init", "--agent", "amp", "--yes")
    hosts, _, findings = repo.onward("doctor").partition("## To fix")
    assert ("Kiro" in hosts, "Kiro" in findings) == (True, False)


@pytest.mark.parametrize(
    ("host", "file", "setting"),
    [
        ("gemini-cli", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}} // why'),
        ("copilot", ".copilot/settings.json", '{"disableAllHooks": true}'),
        ("claude-code", ".claude/settings.json", '{"disableAllHooks" : true}'),
    ],
)
def test_doctor_sees_hooks_that_the_user_turned_off(repo, host, file, setting):
    repo.onward("init", "--agent", host, "--yes")
    (repo.home / file).parent.mkdir(exist_ok=True)
    (repo.home / file).write_text(setting)
    assert f"{file} turns all hooks off" in repo.onward("doctor")


def test_doctor_tries_the_hooks_but_runs_no_command_of_a_projects_own(repo, home):
    repo.onward("init", "--agent", "claude-code,gemini-cli,cursor", "--yes")
    assert (
        "Gemini CLI, Claude Code, Cursor: An agent that is started from a desktop icon"
        in repo.onward("doctor")
    )
    repo.write("bin/onward", f"#!/bin/sh\ntouch {home}/ran\n")
    (repo.root / "bin/onward").chmod(0o755)
    repo.edit(".cursor/hooks.json", '"onward hook', f'"touch {home}/ran; onward hook')
    repo.edit(
        ".gemini/settings.json", '"onward hook', f'"PATH=\\"$PATH\\":{repo.root}/bin onward hook'
    )
    report = repo.json("doctor", env={"PATH": "/usr/bin:/bin"})
    silent = [finding for finding in report["findings"] if "does not answer" in finding]
    assert [finding.partition(":")[0] for finding in silent] == ["Claude Code"]
    assert not (home / "ran").exists()
    assert [host["seen"] for host in report["hosts"]] == [None] * 3
