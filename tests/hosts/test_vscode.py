"""Copilot's chats in VS Code. The real files are those of git-ai-project/git-ai."""

import json
import os
import time

import pytest

from tests.hooked import Hooked
from tests.hosts.killed_run import requests, sample
from tests.project import Project
from tests.whole_transcripts import CursorEditor, Pi, VsCode, put, window

ASKED = ["Add a joke about 7sadfh32u23gdaWF to jokes.csv", "follow up message"]


def plant(repo, name, below, old_root):
    path = window(repo, "Code", repo.root) / below
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(sample(name).read_text().replace(old_root, str(repo.root)))
    return path


def test_a_real_chat_is_found_and_read(repo):
    old_root = "/Users/dev/projects/testing-git"
    plant(repo, "vscode-chat-session.jsonl", "chatSessions/7de89a80.jsonl", old_root)
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ASKED
    assert "Now: GitHub Copilot, finished its turn" in report["brief"]
    first = repo.onward("read", "7de89a80:1")
    assert "- Edit jokes.csv" in first
    assert 'about "7sadfh32u23gdaWF" to the jokes.csv file.' in first
    assert "```" not in first
    doctor = repo.json("doctor")
    assert (doctor["unknown_records"], doctor["unknown_tools"]) == ({}, {})


def test_the_real_copy_for_hooks_counts_only_until_the_chats_change(repo):
    below = "GitHub.copilot-chat/transcripts/5fcddc54.jsonl"
    copy = plant(repo, "vscode-transcript.jsonl", below, "/Users/test/project")
    (copy.parents[2] / "chatSessions").mkdir()
    assert "no conversation to recover" in repo.onward("resume")
    os.utime(copy, (time.time() + 1, time.time() + 1))
    assert repo.json("resume")["recovered"]["files"] == ["src/main.ts"]


def test_an_older_chat_is_one_document(repo):
    path = window(repo, "Code", repo.root) / "chatSessions/old.json"
    request = {"timestamp": 1e12, "message": {"text": "Fix the export"}, "isCanceled": True}
    put(path, {"responderUsername": "Copilot", "requests": [request]})
    assert "interrupted by the user" in repo.onward("resume")
    assert requests(repo, "--from", path) == ["Fix the export"]


def test_a_restored_checkpoint_takes_back_what_followed_before_any_prompt_is_sent(repo):
    chat = VsCode(repo).user("Fix the export").finish("Fixed.").user("Drop the table")
    chat.set("shouldBeRemovedOnSend", {"requestId": "r"})
    assert requests(repo) == ["Fix the export"]
    chat.log(kind=3, k=["requests", 1, "shouldBeRemovedOnSend"])
    assert requests(repo) == ["Fix the export", "Drop the table"]


def test_its_own_requests_and_a_refused_command_do_not_count(repo):
    chat = VsCode(repo).user("Fix the export").begin("rm -r app", answer=0).run("make", code=2)
    chat.ask("Which?", "The user is not available to respond.")
    chat.user("[Terminal 1 notification: command completed]", isSystemInitiated=True)
    chat.user('@agent Continue: "Continue to iterate?"', confirmation="Continue")
    chat.set("result", {"errorDetails": {"message": "Upgrade", "isQuotaExceeded": True}})
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["Fix the export"]
    assert report["recovered"]["commands"] == [{"command": "make", "exit_code": 2}]
    assert "cut off by a usage limit" in report["brief"]


def test_a_check_without_a_time_is_not_newer_than_the_edit_after_it(repo):
    chat = VsCode(repo).user("Fix the export")
    passed = {
        "terminalCommandState": {"exitCode": 0},
        "terminalCommandOutput": {"text": "3 passed"},
    }
    chat.begin("pytest", **passed).edit("app/db.py").finish("Fixed.")
    assert "Outdated" in repo.onward("resume")


def test_a_line_that_holds_a_long_chat_is_read(repo):
    VsCode(repo).user("Fix the export", result={"metadata": "x" * 13 * 2**20})
    assert requests(repo) == ["Fix the export"]


@pytest.mark.parametrize("edits", ["api", "web"])
def test_a_window_with_two_projects_counts_for_the_one_that_it_edited(home, edits):
    api, web = (Project(home / "shop" / name, home) for name in ("api", "web"))
    api.init()
    web.init()
    chat = VsCode(Project(home / "shop", home)).user("Rename the field").edit(f"{edits}/a.py")
    put(home / "shop.code-workspace", {"folders": [{"path": "shop/api"}, {"path": "shop/web"}]})
    put(
        chat.path.parents[1] / "workspace.json", {"workspace": f"file://{home}/shop.code-workspace"}
    )
    assert ("Rename the field" in api.onward("resume")) == (edits == "api")


def test_claude_codes_hook_knows_when_vs_code_calls_it(task):
    copy = window(task, "Code", task.root) / "GitHub.copilot-chat/transcripts/v1.jsonl"
    agent = Hooked(task)
    assert agent.deliver(agent.payload("SessionStart", transcript_path=str(copy)), "claude-code")
    assert [host["name"] for host in task.json("doctor")["hosts"] if host["seen"]] == ["copilot"]


def test_the_users_server_goes_only_to_an_editor_that_is_installed(repo, home):
    (home / ".config/VSCodium/User").mkdir(parents=True)
    repo.onward("init", "--agent", "copilot", "--user", "--yes")
    assert "onward" in json.loads((home / ".config/VSCodium/User/mcp.json").read_text())["servers"]
    assert not (home / ".config/Code").exists()


def test_a_window_with_projects_far_apart_does_not_count_for_its_first(home):
    api = Project(home / "api", home)
    api.init()
    chat = VsCode(Project(home, home)).user("Rename the field").edit("web/a.py")
    put(home / "all.code-workspace", {"folders": [{"path": "api"}, {"path": "web"}]})
    put(chat.path.parents[1] / "workspace.json", {"workspace": f"file://{home}/all.code-workspace"})
    assert "Rename the field" not in api.onward("resume")
    assert "Rename the field" in api.onward("conversations", "--all-projects")


@pytest.mark.parametrize("editor", [VsCode, CursorEditor])
def test_a_project_that_was_opened_through_a_link_is_found(repo, home, editor):
    (home / "link").symlink_to(repo.root)
    editor(Project(home / "link", home)).user("Fix the export").edit("app/db.py")
    assert repo.json("resume")["recovered"]["files"] == ["app/db.py"]


@pytest.mark.parametrize("key", ["modelState", "inputState"])
def test_an_old_chat_that_is_only_opened_does_not_become_the_latest(repo, key):
    old = VsCode(repo).user("Drop the table", timestamp=(time.time() - 20 * 86400) * 1000)
    old.say("Looking.")
    Pi(repo).user("Fix the export").begin("pytest")
    old.set(key, {"value": 2, "completedAt": time.time() * 1000 + 10})
    assert "Now: pi, cut off" in repo.onward("resume")


def test_damage_loses_no_more_than_itself(repo):
    chat = VsCode(repo).user("Explain the export", timestamp=1e30).log(kind=1, v=3)
    chat.part(kind="inlineReference").log(kind=2, k=["requests", 0, "response"], v=[None])
    chat.finish("CSV.").user("Torn")
    chat.path.write_text(chat.path.read_text()[:-20] + "\n")
    chat.finish("Lost.").user("Quote it").finish("Quoted.")
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["Explain the export", "Quote it"]
    assert "finished its turn" in report["brief"]


def test_an_extensions_tool_is_no_sign_of_a_changed_host(repo):
    chat = VsCode(repo).user("Why does it fail?").tool("runTests")
    chat.part(kind="toolInvocationSerialized", toolId="conjure", source={"type": "extension"})
    assert repo.json("doctor")["unknown_tools"] == {}
