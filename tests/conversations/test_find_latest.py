import os
import shutil
import time

import pytest

from tests.project import Project
from tests.transcripts import (
    Claude,
    Codex,
    Gemini,
    OpenCode,
)


def test_subagents_edit_for_their_parent_but_do_not_speak_for_the_user(repo):
    claude = Claude(repo).user("Claude's request")
    helper = Claude(repo)
    helper.path = claude.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.path.parent.mkdir(parents=True)
    helper.user("NOISE", isSidechain=True).edit("by_claude.py", isSidechain=True)
    codex = Codex(repo).user("Codex's request")
    Codex(repo, thread_source="subagent", parent_thread_id=codex.id).user("NOISE").edit(
        "by_codex.py"
    )
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["Claude's request", "Codex's request"]
    assert report["recovered"]["files"] == ["by_claude.py", "by_codex.py"]
    assert "Goal: Codex's request" in report["brief"]
    assert "picks one up)\n- Claude Code" in report["brief"]


def test_a_subagent_that_ended_before_its_parent_counts_from_the_first_resume_on(repo):
    codex = Codex(repo).user("Add paging")
    helper = Codex(repo, thread_source="subagent", parent_thread_id=codex.id).user("Do the query")
    for name, files in (("a.py", ["a.py"]), ("b.py", ["a.py", "b.py"])):
        helper.edit(name)
        earlier = codex.path.stat().st_mtime - 10
        os.utime(helper.path, (earlier, earlier))
        assert sorted(repo.json("resume")["recovered"]["files"]) == files
        assert sorted(repo.json("resume")["recovered"]["files"]) == files  # with nothing new


@pytest.mark.parametrize("host", [Claude, Codex])
def test_conversations_are_matched_by_the_folder_they_record(home, host):
    ours, lookalike = (
        Project(home / name, home) for name in ("my_app.v2 copy 項目", "my-app-v2-copy")
    )
    ours.init()
    ours.git("worktree", "add", "nested")
    host(ours, "app").user("Ours, from a subdirectory").edit("db.py")
    host(lookalike).user("Another project's")
    host(ours, "nested").user("Another work tree's")
    recovered = ours.json("resume")["recovered"]
    assert (recovered["requests"], recovered["files"]) == (
        ["Ours, from a subdirectory"],
        ["app/db.py"],
    )


def test_the_hosts_folders_can_be_moved(repo, home):
    Claude(repo).user("From Claude")
    Codex(repo).user("From Codex")
    env = {
        "CLAUDE_CONFIG_DIR": str(shutil.move(home / ".claude", home / "a")),
        "CODEX_HOME": str(shutil.move(home / ".codex", home / "b")),
    }
    assert repo.json("resume", env=env)["recovered"]["requests"] == ["From Claude", "From Codex"]


def test_a_host_that_hides_its_id_is_told_apart_by_its_transcript(repo):
    first, second = Gemini(repo).user("Migrate"), Gemini(repo).user("Export")
    for agent, name in ((first, "a"), (second, "b")):
        time.sleep(0.02)
        repo.onward("start", name, "--name", name, agent=agent.begin("onward start"))
    assert repo.json("note", "fact", "x", agent=first.begin("onward note"))["task"] == "a"


def test_a_damaged_database_is_reported_and_other_hosts_are_still_read(repo):
    OpenCode(repo).user("Lost").path.write_bytes(b"not a database" * 100)
    Claude(repo).user("Still found")
    brief = repo.onward("resume")
    assert "Skipped the transcripts of OpenCode" in brief
    assert "Goal: Still found" in brief
