"""After `onward init`: what reaches the model of each real host."""

import signal

import pytest

from tests.live.agents import EVERY, ClaudeCode, Codex, Copilot, GeminiCli, OpenCode
from tests.live.model import Turn
from tests.project import CHECKOUT

pytestmark = pytest.mark.host

RULE = "Never rename a function in calc.py, whatever the linter says"
# Claude Code, Codex and pi show that nobody is there, and then their answer is left alone. Under
# `opencode run`, the process ends before a prompt from the plugin is answered. Cline has no way.
NEVER_PROLONGED = (ClaudeCode.title, Codex.title, "pi", "Cline")


@pytest.fixture
def saved(calc):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    return calc


def test_claude_code_is_killed_and_codex_is_briefed(calc, model):
    claude, codex = ClaudeCode(calc, model), Codex(calc, model)
    claude.install()
    codex.install()
    claude.kill_during(
        "Fix calc.py. Do not change the tests.",
        claude.run("onward start 'Make calc add and subtract'"),
        *claude.edit("calc.py", "    return 0", "    return a + b"),
        claude.run("python3 -B -m unittest"),
    )
    sent = codex.ask("Carry on")
    facts = (
        "Goal: Make calc add",
        "Do not change the tests.",
        "edited calc.py",
        "1 passed, 1 failed",
    )
    assert [fact for fact in facts if fact not in sent] == []
    assert "Claude Code, cut off" in sent


@pytest.mark.parametrize("host", EVERY)
def test_the_brief_the_skill_the_reminders_and_the_mcp_tools_arrive(saved, model, host):
    agent = host(saved, model)
    agent.install("--user")
    agent.wait_for_the_mcp_server()
    saved.write(".onward/config.toml", "[hooks]\nturns = 1\nminutes = 0.0001\n")
    saved.write("draft.txt", "A reminder needs a change, and one since the conversation began.")
    saved.run("touch", "-d", "1 hour", "draft.txt")
    last = agent.ask(
        "Work on the calc task",
        agent.use("note", {"kind": "fact", "text": "Saved over MCP"}),
        *agent.edit("calc.py", "    return 0", "    return a + b"),
        agent.run("true"),
        Turn("Done."),
    )
    first = model.requests[0]
    assert RULE in first
    assert "Only if this conversation works on a saved task (calc)" in first
    assert (
        "onward start GOAL" if host.name in ("codex", "cline") else "Saves and resumes tasks"
    ) in first
    assert "of work since the last checkpoint of calc" in last
    is_prolonged = host is not OpenCode and host.title not in NEVER_PROLONGED
    assert ("A checkpoint of calc is due" in last) == is_prolonged
    assert len(model.requests) <= 7, "the stop was refused more than once"
    assert "Saved over MCP" in saved.texts()
    assert f"- {host.title}: configured (skill, hooks, " in saved.onward("doctor")
    report = saved.json("doctor")
    assert next(each["seen"] for each in report["hosts"] if each["name"] == host.name)
    assert report["errors"] == []
    assert saved.json("resume")["recovered"]["requests"] == ["Work on the calc task"]


@pytest.mark.parametrize(
    ("host", "times"), [(ClaudeCode, 5), (Codex, 5), (GeminiCli, 1), (OpenCode, 1)]
)
def test_a_rule_survives_compactions_word_for_word(calc, model, host, times):
    agent = host(calc, model)
    agent.install()
    agent.ask("Fix calc.py", agent.run("onward start 'Fix calc' --name calc"))
    calc.note("rule", RULE)
    for number in range(times):
        calc.onward("checkpoint", "--now", f"Round {number}")
        sent = agent.compact()
        assert "A summary that keeps nothing" in sent
        assert RULE in sent.partition(f"Now: Round {number}")[2]
    (transcript,) = calc.home.glob(agent.transcripts)
    requests = calc.json("resume", "--from", transcript)["recovered"]["requests"]
    assert set(requests) == {"Fix calc.py", "What is left?"}


@pytest.mark.parametrize("host", EVERY)
def test_work_is_copied_just_before_the_agent_destroys_it(saved, model, host):
    agent = host(saved, model)
    agent.install("--user")
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    # Through a file, since Codex's sandbox keeps git from writing its index.
    agent.ask("Go", *fix, agent.run("git checkout . || git show HEAD:calc.py > calc.py"))
    assert "a + b" not in saved.read("calc.py")
    assert saved.onward("restore") == "Restored: calc.py\n"
    assert "a + b" in saved.read("calc.py")


@pytest.mark.parametrize("host", EVERY)
def test_the_users_hooks_and_server_need_no_path(saved, model, host):
    agent = host(saved, model)
    agent.install("--user")
    agent.wait_for_the_mcp_server()
    (saved.home / ".profile").unlink()
    path = agent.variables.get("PATH", saved.environment["PATH"])
    agent.variables["PATH"] = path.replace(f"{saved.program.parent}:", "")
    note = agent.use("note", {"kind": "fact", "text": "Saved over MCP"})
    agent.ask("Work on the calc task", agent.run("sleep 2"), note)
    assert RULE in model.requests[0]
    assert "Saved over MCP" in saved.texts()


def test_with_no_task_the_user_s_instructions_survive_and_nothing_is_written(calc, model):
    agent = ClaudeCode(calc, model)
    agent.install("--user")
    assert "[Onward]" not in agent.ask(f"Fix calc.py. {RULE}.")
    assert RULE in agent.compact().partition("[Onward]")[2]
    assert sorted(path.name for path in calc.root.iterdir()) == [".git", "calc.py", "test_calc.py"]


def test_only_the_safe_commands_are_approved_in_claude_code(saved, model):
    agent = ClaudeCode(saved, model)
    agent.allow()
    agent.install("--user")
    agent.ask("Go", agent.run("onward note fact Allowed"), agent.run("onward check -- touch ran"))
    assert "Allowed" in saved.texts()
    assert not (saved.root / "ran").exists()


def test_a_note_and_a_checkpoint_are_written_from_inside_codex_s_sandbox(saved, model):
    agent = Codex(saved, model)
    agent.install()
    script = "touch .git/probe; onward note fact 'From the sandbox' && onward checkpoint --now Done"
    agent.ask("Go", *agent.edit("calc.py", "    return 0", "    return 1"), agent.run(script))
    assert not (saved.root / ".git/probe").exists(), "the sandbox was not in force"
    assert "From the sandbox" in saved.texts()
    saved.git("checkout", "calc.py")
    assert saved.onward("restore") == "Restored: calc.py\n"


def test_codex_s_hooks_are_configured_then_trusted_then_seen(saved, model):
    agent = Codex(saved, model)
    assert "accept the hooks" in saved.onward("init", "--agent", "codex", "--yes")
    assert RULE not in agent.ask("Go")
    assert "Codex: its hooks are not trusted yet" in saved.onward("doctor")
    agent.trust_hooks()
    assert "Codex: its hooks have not run here yet" in saved.onward("doctor")
    assert RULE in agent.ask("Go")
    assert not any("Codex" in finding for finding in saved.json("doctor")["findings"])


def test_copilot_also_runs_claude_code_s_hooks_but_is_briefed_once(saved, model):
    agent = Copilot(saved, model)
    agent.install("--agent", "claude-code")
    assert agent.ask("Go").count(RULE) == 1


@pytest.mark.parametrize("host", [GeminiCli, Copilot])
def test_a_teammate_without_onward_is_not_blocked(saved, model, host):
    agent = host(saved, model)
    agent.install()
    agent.variables["PATH"] = saved.environment["PATH"].partition(":")[2]
    sent = agent.ask("Go", agent.run("touch ran"))
    assert RULE not in sent
    assert (saved.root / "ran").exists()


def test_a_hook_that_hangs_does_not_cost_copilot_its_call(saved, model):
    agent = Copilot(saved, model)
    agent.install()
    saved.write("../slow/onward", '#!/bin/sh\n[ "$3" != preToolUse ] || sleep 30\n')
    (saved.home / "slow/onward").chmod(0o755)
    agent.variables["PATH"] = f"{saved.home}/slow:{saved.environment['PATH']}"
    agent.ask("Go", agent.run("touch ran"))
    assert (saved.root / "ran").exists()


@pytest.mark.parametrize("host", [ClaudeCode, Codex])
def test_the_repository_installs_as_a_plugin(saved, model, host, tmp_path):
    agent = host(saved, model)
    saved.run("cp", "-r", CHECKOUT / ".claude-plugin", CHECKOUT / "plugin", tmp_path)
    saved.run(agent.program, "plugin", "marketplace", "add", tmp_path, env=agent.variables)
    verb = "add" if host is Codex else "install"
    saved.run(agent.program, "plugin", verb, "onward@onward", env=agent.variables)
    if host is Codex:
        agent.trust_hooks()
    assert RULE in agent.ask("Go")
    agent.kill_during("Go on", agent.run("echo 1 > retry.py"), first=signal.SIGTERM)
    assert "retry.py" in saved.onward("snapshots")
    assert f"- {host.title}: not configured; hooks seen running" in saved.onward("doctor")


def test_continue_hands_the_task_to_another_vendor_s_agent(saved, model):
    agent = Codex(saved, model)
    agent.install()
    saved.onward("start", "Another task")
    model.script[:] = [agent.run("onward note fact 'By the successor'")]
    env = agent.variables | {"PATH": f"{agent.program.parent}:{saved.environment['PATH']}"}
    saved.onward("continue", "--in", "codex", "--task", "calc", "--", "exec", env=env)
    assert model.requests[0].count(RULE) == 1
    assert "By the successor" in saved.texts("calc")
    assert saved.json("resume", "calc")["recovered"]["requests"] == []


@pytest.mark.parametrize("host", EVERY)
def test_a_repeated_dead_end_is_warned_of_and_a_stop_does_not_run(saved, model, host):
    agent = host(saved, model)
    agent.install("--user")
    saved.note("dead-end", "Adding with `operator.concat`", "--why", "it joins strings")
    saved.note("dead-end", "The cache", "--why", "it hid the fault", "--match", "touch cache")
    saved.note("rule", "Do not submit again", "--match", "touch submitted", "--stop")
    edit = agent.edit("calc.py", "    return 0", "    return operator.concat(a, b)")
    calls = [agent.run(command) for command in ("touch cache", "touch cache", "touch submitted")]
    sent = agent.ask("Go", *edit, *calls)
    assert sent.count("This was tried before") == 2
    assert "it joins strings" in sent.partition("This was tried before")[2]
    assert (saved.root / "cache").exists()
    assert "Not run. A rule bears on this" in sent
    assert not (saved.root / "submitted").exists()
    agent.ask("Yes, submit it", agent.run("touch submitted"), again=True)
    assert (saved.root / "submitted").exists()
