"""A conversation keeps its task through work trees, forks, copies and a return."""

import json
import shutil
import time

import pytest

from tests.parallel.agents import (
    PASSED,
    compacted,
    enter,
    exporter,
    fork,
    hooks,
    line,
    notes,
    on_task,
    work_tree,
)
from tests.project import Project
from tests.transcripts import Claude, Codex, CodexScripts


@pytest.fixture
def away(repo):
    """An agent in the main checkout, whose task is in a work tree that it made."""
    exporter(repo)
    agent = Claude(repo).user("Shorten the login errors, in a new worktree")
    agent.tree = work_tree(repo, "login")
    repo.onward("start", "Shorten the login errors", "--name", "login", cwd=agent.tree, agent=agent)
    return agent.edit(agent.tree / "app/login.py")


def test_writes_from_the_main_checkout_reach_its_own_task(repo, away):
    before = notes(repo.root, "export")
    done = repo.call("checkpoint", "--next", "Cap the list", agent=away)
    assert str(away.tree) in done.stderr
    repo.note("fact", "Errors are capped", "--at", "app/login.py", agent=away)
    assert "Cap the list" in notes(away.tree, "login")
    assert notes(repo.root, "export") == before
    assert "run this there" in repo.error("check", "--", "true", agent=away)


def test_a_compaction_there_gives_its_own_task_and_tree(repo, away):
    brief = compacted(away)
    assert "Goal: Shorten the login errors" in brief
    assert line(brief, "Tree") == (
        f"Tree: in {away.tree}, on login. Uncommitted: app/login.py (this task)."
    )


def test_its_guards_follow_it(repo, away):
    repo.note("rule", "No deploys", "--match", "deploy", agent=away)
    call = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}
    assert "No deploys" in hooks(away).fire("PreToolUse", **call)


@pytest.mark.parametrize(
    "command",
    [
        "pwd; cd ../login && pytest -q",
        "cd ..; cd login; pytest -q",
        "make -C ../login test",
        "pytest ../login/tests",
    ],
)
def test_a_run_counts_for_the_tree_that_it_ran_in(repo, away, command):
    away.run(command, PASSED.format(44))
    assert "44 passed" in line(repo.onward("status", agent=away), "Check")
    own = Claude(repo).user("Go on with the export")
    repo.onward("resume", "export", agent=own)
    own.run(command, PASSED.format(55)).run('cd "$TREE" && pytest', PASSED.format(66))
    assert line(repo.onward("status", agent=own), "Check") == "Check: none recorded."


def test_a_run_in_the_main_checkout_does_not_count_for_the_other_tree(repo, away):
    away.run("pytest -q", PASSED.format(44))
    assert line(repo.onward("status", agent=away), "Check") == "Check: none recorded."


def test_subagents_that_share_an_id_each_write_to_their_own_tree(repo):
    parent = Claude(repo).user("Do both at once")
    trees = {name: work_tree(repo, name) for name in ("one", "two")}
    for name, tree in trees.items():
        repo.onward("start", f"Part {name}", "--name", name, cwd=tree, agent=parent)
    for name, tree in trees.items():
        assert f"saved in {name}" in repo.onward("checkpoint", cwd=tree, agent=parent)


def test_after_its_tree_is_removed_the_task_comes_to_it(repo, away):
    repo.onward("checkpoint", agent=away)
    repo.git("worktree", "remove", "--force", away.tree)
    assert "saved in login" in repo.onward("checkpoint", "--next", "Tidy up", agent=away)
    assert "Tidy up" not in notes(repo.root, "export")


def begun(repo):
    agent = Claude(repo).user("Add retries")
    repo.onward("start", "Add retries to the client", "--name", "retries", agent=agent)
    repo.note("rule", "Keep the public API", agent=agent)
    time.sleep(0.02)  # a file's time is coarser than the clock
    return agent


@pytest.mark.parametrize("by", ["checkpoint", "compaction", "end of the turn"])
def test_entering_a_work_tree_takes_the_task_along(repo, by):
    agent = begun(repo)
    tree = work_tree(repo, "retry", ".claude/worktrees/retry")
    enter(agent, tree).edit("retry.py")
    if by == "checkpoint":
        repo.onward("checkpoint", cwd=tree, agent=agent)
    elif by == "compaction":
        assert "Keep the public API" in compacted(agent)
    else:
        hooks(agent).stop(cwd=str(tree))
    brief = repo.onward("resume", cwd=tree)
    assert "Keep the public API" in brief
    assert "Uncommitted: retry.py (this task)." in brief
    assert "GONE" not in brief
    assert repo.json("tasks")["tasks"] == []


def test_so_does_editing_in_a_work_tree_that_it_made(repo):
    agent = begun(repo)
    tree = work_tree(repo, "retry")
    repo.onward("checkpoint", "--now", "Written", agent=agent.edit(tree / "retry.py"))
    assert "Now: Written" in repo.onward("status", cwd=tree)


def test_a_subagent_s_work_tree_and_a_side_job_leave_the_task_where_it_is(repo):
    agent = begun(repo)
    tree = work_tree(repo, "side")
    agent.edit(tree / "helper.py", isSidechain=True)
    repo.note("fact", "From the subagent", cwd=tree, agent=agent)
    agent.edit("retry.py").edit(tree / "hotfix.py")
    repo.onward("checkpoint", agent=agent)
    assert "From the subagent" in notes(repo.root, "retries")


def test_unsaved_work_is_found_in_the_tree_that_it_moved_to(repo):
    agent = Claude(repo).user("Add retries to the client")
    tree = work_tree(repo, "retry", ".claude/worktrees/retry")
    enter(agent, tree).edit("retry.py").run_out()
    assert "The agent edited retry.py" in repo.onward("resume", cwd=tree)
    assert f"went on in another work tree: {tree}" in repo.onward("resume")
    assert "Cut off by a usage limit here" in hooks(Claude(repo, tree)).start(cwd=str(tree))


def test_a_fork_has_the_task_that_its_original_had_when_they_parted(repo):
    on_task(repo, "login", "Shorten the login errors", "app/login.py")
    original = exporter(repo)
    copy = fork(original)
    assert hooks(copy).start("fork") == ""
    repo.onward("switch", "login", agent=original.user("Now the login"))
    assert "Goal: Export orders" in compacted(copy.user("Try semicolons"))
    assert "in export" in repo.onward("note", "fact", "Semicolons", agent=copy)


def test_an_original_does_not_get_the_task_that_its_fork_began(repo):
    original = Claude(repo).user("Look around").finish("Done.")
    copy = fork(original).user("Export orders as CSV")
    repo.onward("start", "Export orders as CSV", "--name", "export", agent=copy)
    original.user("Reword the intro").edit("README.md")
    assert "has not taken up export" in repo.error("checkpoint", agent=original)


@pytest.fixture
def shop(home):
    """Two repositories, and work that was begun in the folder above them."""
    shop = Project(home / "shop", home)
    shop.api, shop.web, shop.docs = (Project(shop.root / name, home) for name in "abc")
    for project in (shop.api, shop.web, shop.docs):
        project.init()
    shop.agent = Claude(shop).user("Add a discount").edit("a/app/db.py").edit("b/README.md")
    shop.agent.run_out()
    return shop


def test_work_begun_in_the_folder_above_is_found_where_it_edited(shop):
    inside = Codex(shop.api).user("resume")
    assert "Now: Claude Code, cut off" in shop.api.onward("resume", agent=inside)
    assert "The agent edited app/db.py" not in shop.web.onward("resume")
    assert "The agent edited README.md" in shop.web.onward("resume")
    assert "Add a discount" in shop.api.onward("read", shop.agent.id, agent=inside)
    assert "Add a discount" in shop.api.onward("conversations", agent=inside)
    assert "Add a discount" in hooks(Claude(shop.web)).start()
    assert "discount" not in shop.docs.onward("resume")
    assert "names no" in shop.docs.error("read", shop.agent.id, agent=Codex(shop.docs).user("Hi"))


def test_so_is_a_task_of_the_folder_above(shop):
    shop.onward("start", "Add a discount", "--name", "discount", agent=shop.agent)
    assert "`onward -C .. resume discount`" in shop.api.onward("resume")
    assert "`onward -C .. resume discount`" in shop.api.error("checkpoint")


def imported(project, original, *messages):
    """Write the copy that Codex makes of a Claude Code conversation."""
    time.sleep(1 - time.time() % 1)  # Codex notes only whole seconds
    copy, now = CodexScripts(project), int(time.time())
    copy.event("task_started", turn_id="external-import-turn-1", started_at=now - 1)
    copy.event("user_message", message="Export orders as CSV")
    for text in (*messages, "<EXTERNAL SESSION IMPORTED>"):
        copy.event("agent_message", message=text).message("assistant", text)
    copy.event("task_complete", turn_id="external-import-turn-1")
    entry = {"source_path": str(original.path), "imported_thread_id": copy.id, "imported_at": now}
    ledger = project.home / ".codex/external_agent_session_imports.json"
    ledger.write_text(json.dumps({"records": [entry]}))
    return copy


CALLS = (
    "[external_agent_tool_call: Bash]\ncommand: pytest\n[/external_agent_tool_call]",
    "[external_agent_tool_result: error]\nExit code 1\n2 failed\n[/external_agent_tool_result]",
    "Next the quotes.",
    "[external_agent_tool_call: Edit]\nfile: app/db.py\n[/external_agent_tool_call]",
)


def test_a_copy_is_found_once_and_stands_in_when_its_original_has_gone(repo):
    original = Claude(repo).user("Export orders as CSV").say("Next the quotes.")
    copy = imported(repo, original, *CALLS)
    assert [row["id"] for row in repo.json("conversations")["conversations"]] == [original.id]
    assert hooks(Claude(repo)).start().count("Export orders") == 1
    assert "Claude Code conversation" in repo.onward("resume")
    shutil.rmtree(repo.home / ".claude")
    brief = repo.onward("resume")
    assert copy.id[:8] in brief
    assert "Goal: Export orders as CSV" in brief
    assert "began to edit app/db.py" in brief
    assert "2 failed" in line(brief, "Check")
    assert "external" not in brief.lower()


def test_a_copy_goes_on_with_the_task_of_its_original(repo):
    on_task(repo, "login", "Shorten the login errors", "app/login.py")
    copy = imported(repo, exporter(repo), "Saved.").user("Use semicolons").edit("app/new.py")
    assert "in export" in repo.onward("note", "fact", "Semicolons", agent=copy)
    assert repo.onward("resume", agent=copy).count("Export orders as CSV") == 1


@pytest.mark.parametrize("has_task", [True, False])
def test_a_resumed_conversation_hears_only_of_what_happened_meanwhile(repo, has_task):
    repo.note("rule", "An old rule", "--project")
    Codex(repo).user("Older work").edit("app/db.py").finish("Done.")
    own = exporter(repo) if has_task else Claude(repo).user("Export orders").finish("Done.")
    hooks(own).start()
    assert hooks(own).start("resume") == ""
    own.user("And the header").finish("Done.")
    other = Codex(repo).user("Reword the intro").edit("README.md").finish("Done.")
    repo.note("rule", "A new rule", "--project")
    told = hooks(own).start("resume")
    assert f'"Reword the intro", finished, edited README.md (`onward read {other.id[:8]}' in told
    assert "A new rule" in told
    assert [text for text in ("An old rule", "Older work", "Goal:") if text in told] == []


def test_it_gets_its_task_s_brief_again_once_another_has_changed_that(repo):
    own = exporter(repo)
    other = Codex(repo).user("Go on with the export").edit("app/export.py")
    repo.onward("checkpoint", "--next", "Quote the fields", agent=other)
    told = hooks(own).start("resume")
    assert "was changed meanwhile" in told
    assert "Next: Quote the fields" in told


def test_a_fork_that_is_sent_elsewhere_stays_out_of_its_original_s_brief(repo):
    original = exporter(repo)
    copy = fork(original).user("Fix the login. Never touch the export.").edit("app/login.py")
    copy.run("pytest", PASSED.format(44))
    brief = compacted(original.user("Now the header"))
    assert "Never touch" not in brief
    assert "44 passed" not in brief
    assert "Never touch the export" in compacted(copy)


def test_a_side_job_in_another_tree_does_not_take_committed_work_away(repo):
    agent = begun(repo).edit("retry.py")
    repo.commit("Retry")
    hooks(agent.edit(work_tree(repo, "hotfix") / "README.md")).stop()
    assert "Add retries" in notes(repo.root, "retries")


def test_a_task_with_work_goes_where_the_host_goes_and_comes_back(repo):
    agent = begun(repo).edit("retry.py")
    tree = work_tree(repo, "more", ".claude/worktrees/more")
    enter(agent, tree).edit("more.py").run("pytest", PASSED.format(44))
    assert "44 passed" in line(compacted(agent), "Check")
    agent.cwd, agent.branch = repo.root, "main"
    repo.onward("checkpoint", "--now", "Back", agent=agent.edit("retry.py"))
    assert "Back" in notes(repo.root, "retries")


def test_one_that_is_killed_in_its_new_tree_is_recovered_there(repo):
    agent = begun(repo)
    tree = work_tree(repo, "more", ".claude/worktrees/more")
    enter(agent, tree).edit("more.py").say("Next the backoff.")
    brief = repo.onward("resume", cwd=tree)
    assert "Next the backoff." in brief
    assert "`onward switch retries`" in repo.error("checkpoint", cwd=tree)


def test_a_task_that_cannot_leave_its_tree_is_not_copied(repo):
    agent = begun(repo)
    tree = work_tree(repo, "more")
    repo.write(".onward/tasks/retries/moving", "")  # which fails the trial as a sandbox would
    repo.onward("checkpoint", "--now", "Stays", agent=agent.edit(tree / "more.py"))
    assert "Stays" in notes(repo.root, "retries")
    assert not (tree / ".onward/tasks/retries").exists()


def test_a_write_from_inside_reaches_the_task_of_the_folder_above(shop):
    shop.onward("start", "Add a discount", "--name", "discount", agent=shop.agent)
    assert "in discount" in shop.api.onward("note", "fact", "In cents", agent=shop.agent)
    assert "recorded in discount" in shop.api.call("check", "--", "true", agent=shop.agent).stderr


def test_talk_from_above_keeps_this_project_s_secrets_and_is_not_stored(shop):
    shop.api.write(".onward/config.toml", 'redact = ["discount"]\n')
    for command in (["resume"], ["conversations"], ["read", shop.agent.id]):
        said = shop.api.onward(*command, agent=Codex(shop.api).user("resume"))
        assert "Add a" in said
        assert "discount" not in said
    assert not any(b"discount" in file.read_bytes() for file in shop.home.rglob("record.sqlite*"))


def test_a_conversation_in_a_folder_beside_it_is_not_this_project_s(shop):
    Claude(shop, "taxes").user("My salary").edit("../c/README.md").finish("Done.")
    assert "salary" not in shop.docs.onward("conversations")
