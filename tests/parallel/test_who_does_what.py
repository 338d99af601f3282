"""The list of conversations, and what an agent is told of the others."""

from onward.cli import terminal
from onward.entrance import enter as call
from tests.parallel.agents import exporter, fork, hooks, work_tree
from tests.transcripts import Claude, Codex


def three(repo):
    own = exporter(repo).user("Export it [bold]all[/]").edit("app/db.py")
    beside = Codex(repo).user("Tune the pool").edit("app/db.py").finish("Which size?")
    own.say("Now the header.")
    away = Claude(repo).user("Reword the intro")
    away.tree = work_tree(repo, "intro")
    return own, beside, away.edit(away.tree / "README.md").run_out()


def test_each_has_its_place_its_task_and_its_files(repo):
    own, beside, away = three(repo)
    keys = "folder", "branch", "task", "files", "shared_files"
    rows = repo.json("conversations", cwd=away.tree)["conversations"]
    assert {row["id"]: [row[key] for key in keys] for row in rows} == {
        own.id: [str(repo.root), "main", "export", ["app/export.py", "app/db.py"], ["app/db.py"]],
        beside.id: [str(repo.root), None, None, ["app/db.py"], ["app/db.py"]],
        away.id: [str(away.tree), "intro", None, ["README.md"], []],
    }
    text = repo.onward("conversations")
    assert "in ../intro)" in text
    assert "task export)" in text
    assert "more than one live conversation" in text


def test_a_terminal_gets_a_table(repo, capsys, monkeypatch):
    three(repo)
    monkeypatch.setenv("COLUMNS", "80")
    terminal.show_table(call("conversations", {}, folder=repo.root, tell=print).table)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].split() == ["Agent", "State", "Place", "Task", "About"]
    assert any(one.split()[2:5] == ["working", "here", "export"] for one in lines)
    assert "[bold]" in "".join(lines)


def about_to_edit(agent, path):
    given = {"file_path": str(agent.project.root / path)}
    return hooks(agent).fire("PreToolUse", tool_name="Edit", tool_input=given)


def test_an_agent_is_told_once_that_a_live_one_has_changed_the_file(repo):
    own = Claude(repo).user("Export orders")
    assert about_to_edit(own, "app/db.py") == ""
    other = Codex(repo).user("Tune the pool").say("On it.").say("Now.").edit("app/db.py")
    (repo.root / "app/db.py").touch()
    assert f"(Codex, {other.id[:8]}) changed app/db.py moments ago" in about_to_edit(
        own, "app/db.py"
    )
    other.edit("app/db.py")
    assert about_to_edit(own, "app/db.py") == ""
    assert about_to_edit(own, "README.md") == ""


def test_but_not_of_one_that_has_ended_nor_of_its_own_past(repo):
    ended = Codex(repo).user("Tune the pool").edit("app/db.py").finish("Done.")
    hooks(ended).fire("SessionEnd")
    original = Claude(repo).user("Export orders").edit("README.md").finish("Done.")
    own = fork(original).user("Try another way")
    assert about_to_edit(own, "app/db.py") == about_to_edit(own, "README.md") == ""


def test_the_same_file_in_another_work_tree_may_conflict(repo):
    Codex(repo, work_tree(repo, "pool")).user("Tune the pool").edit("app/db.py")
    assert "may conflict" in about_to_edit(Claude(repo).user("Export orders"), "app/db.py")


def test_a_conversation_that_has_ended_its_turn_is_no_rival_until_it_acts_again(repo):
    first, second = exporter(repo), Codex(repo).user("Go on")
    hooks(first).stop()
    assert "may still be" not in hooks(second).start() + repo.onward("resume", agent=second)
    first.user("And the header").finish("Done.")
    assert "may still be" in repo.onward("resume", agent=second)
