import os
import time

import pytest

from onward.base import fs
from onward.language.git_commands import may_destroy
from tests.hooked import Hooked
from tests.project import Project


def before(hooked, command, tool="Bash", **more):
    call = {"tool_name": tool, "tool_input": {"command": command, **more}}
    assert hooked.fire("PreToolUse", **call) == ""


def copied(project):
    return [path for each in project.json("snapshots")["snapshots"] for path in each["files"]]


@pytest.fixture
def side(repo, home):
    """Another work tree, with work in it."""
    repo.git("worktree", "add", "-b", "side", home / "the side")
    side = Project(home / "the side", home)
    side.write("retry.py", "tries = 3\n")
    return side


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard",
        "cd a && git -C 'my repo' -c core.x=1 --no-pager clean -fdx",
        "git status; git.exe checkout .",
        '& "C:\\Program Files\\Git\\cmd\\git.exe" restore .',
        "git nuke",
        "git apply -R fix.patch",
        "git submodule update --force",
        "git $verb",
    ],
)
def test_a_git_command_may_destroy_unless_it_is_known_not_to(command):
    assert may_destroy(command)


@pytest.mark.parametrize(
    "command",
    ["git status", "git -C app log -3 && git add -A", "ls .git hooks", "open github now", "git"],
)
def test_the_usual_ones_do_not(command):
    assert not may_destroy(command)


@pytest.mark.parametrize(("command", "is_kept"), [("git checkout .", True), ("git diff", False)])
def test_a_task_s_work_is_copied_just_before_a_destructive_command(task, command, is_kept):
    task.write("app/db.py", "never checkpointed\n")
    before(Hooked(task), command)
    task.git("reset", "--hard")
    task.git("clean", "-fdx")
    assert ("`onward restore` brings it back" in task.onward("resume")) == is_kept


def test_with_no_task_restore_brings_back_what_two_commands_destroyed(repo):
    hooked = Hooked(repo)
    repo.write("scratch.py", "deleted on purpose, a turn ago\n")
    hooked.stop()
    (repo.root / "scratch.py").unlink()
    repo.write("app/db.py", "edited\n")
    hooked.stop()
    repo.write("new.py", "new\n")
    repo.write("checkpoint.md", "notes by hand\n")
    for command in ("git reset --hard", "git clean -fdx"):
        before(hooked, command)
        repo.run(*command.split())
    assert not (repo.root / ".onward").exists()
    assert repo.json("restore")["restored"] == ["app/db.py", "checkpoint.md", "new.py"]
    assert repo.read("app/db.py") == "edited\n"


def test_with_no_task_and_nothing_uncommitted_nothing_is_written(repo):
    hooked = Hooked(repo)
    hooked.start()
    before(hooked, "git reset --hard")
    hooked.stop()
    assert list(repo.root.glob(".git/onward*")) == []


@pytest.mark.parametrize(
    ("host", "event"),
    [
        ("claude-code", "StopFailure"),
        ("claude-code", "SessionEnd"),
        ("claude-code", "SessionStart"),
        ("codex", "Interrupt"),
        ("codex", "SessionEnd"),
    ],
)
@pytest.mark.parametrize("has_task", [True, False])
def test_work_is_kept_however_a_turn_ends(repo, host, event, has_task):
    if has_task:
        repo.onward("start", "Add retries")
    repo.write("retry.py", "tries = 3\n")
    said = Hooked(repo, host).fire(event)
    assert event == "SessionStart" or not said
    repo.git("clean", "-fd")
    assert repo.onward("restore") == "Restored: retry.py\n"


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("git -C '../the side' clean -fd", {}),
        ("cd ~ && cd the\\ side && git stash -u", {}),
        ('git --work-tree="$HOME/the side" checkout .', {}),
        ("for each in ../the*; do git -C $each clean -fd; done", {}),
        ("git worktree remove --force 'the side'", {}),
        ("git clean -fd", {"workdir": "../the side"}),
    ],
)
def test_the_tree_that_the_command_acts_on_is_copied(repo, side, command, more):
    before(Hooked(repo), command, "PowerShell", **more)
    assert copied(side) == ["retry.py"]


def test_a_tree_that_was_only_edited_is_copied_when_the_turn_ends(repo, side):
    hooked = Hooked(repo)
    hooked.tool("Write", tool_input={"file_path": str(side.root / "retry.py"), "content": "x"})
    hooked.stop()
    assert copied(side) == ["retry.py"]


def test_a_removed_tree_s_work_is_restored_from_another_for_a_month(repo, side):
    before(Hooked(repo), "git worktree remove --force '../the side'")
    repo.git("worktree", "remove", "--force", side.root)
    (snapshot,) = repo.json("snapshots")["snapshots"]
    repo.onward("restore", snapshot["id"], "--to", "../rescued")
    assert repo.read("../rescued/retry.py") == "tries = 3\n"
    Hooked(repo).stop()
    assert copied(repo) == ["retry.py"]
    (folder,) = repo.root.glob(".git/onward/*/snapshots")
    os.utime(folder, (0, time.time() - 31 * 86_400))
    Hooked(repo).stop()
    assert copied(repo) == []


@pytest.mark.parametrize("broken", ["config.toml", "tasks/migrate/task.md"])
def test_neither_the_lock_nor_a_broken_file_keeps_it_from_being_taken(task, broken):
    task.write("retry.py", "tries = 3\n")
    task.write(f".onward/{broken}", "<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    with fs.lock(str(task.root), ""):
        before(Hooked(task), "git clean -fd")
    (manifest,) = task.root.glob(".git/onward/*/snapshots/*")
    assert "retry.py" in manifest.read_text()


def test_hooks_that_are_turned_off_take_none(repo):
    repo.write("../.config/onward/config.toml", "[hooks]\nenabled = false\n")
    repo.write("retry.py", "tries = 3\n")
    Hooked(repo).stop()
    assert copied(repo) == []


@pytest.mark.parametrize("name", ["own", "with=sign", "lfs"])
@pytest.mark.parametrize("place", ["nested", "../beside"])
def test_a_repository_that_the_agent_made_runs_no_program_in_the_hook(repo, place, name):
    repo.git("config", "--global", "filter.lfs.clean", "cat")
    made = Project(repo.root / place, repo.home)
    made.init()
    made.write(".gitattributes", f"* filter={name}\n")
    made.edit("app/db.py", "db_1 = 1", "db_1 = 2")
    for key in ("core.fsmonitor", f"filter.{name}.clean"):
        made.git("config", key, f"touch {repo.home}/ran; cat")
    before(Hooked(repo), f"git -C {place} reset --hard")
    assert ("app/db.py" in copied(made)) == ("=" not in name)
    assert not (repo.home / "ran").exists()
