import json
import os

import pytest

from tests.live import test_crash, test_hooks
from tests.live.model import Turn
from tests.live.more.factory_droid import FactoryDroid, OpenDroid
from tests.live.test_hooks import RULE

pytestmark = pytest.mark.more_hosts
saved = test_hooks.saved


def test_killed_in_its_third_request(calc, model):
    with OpenDroid(calc, model) as agent:
        test_crash.test_a_host_killed_in_its_third_request_is_resumed_in_that_one(
            calc, model, lambda *_: agent
        )


def test_a_request_that_was_rewound_is_gone(calc, model):
    with OpenDroid(calc, model) as agent:
        agent.ask("Implement add", *agent.edit("calc.py", "    return 0", "    return a + b"))
        agent.ask("Rewrite it all in Rust", agent.run("touch calc.rs"))
        agent.rewind("Rewrite it all in Rust")
        todos = Turn("", "TodoWrite", {"todos": "1. [completed] Read\n2. [pending] Write sub"})
        agent.kill_during("Implement sub too", todos)
    brief = calc.onward("resume")
    assert ("Implement sub too" in brief, "Write sub" in brief, "Rust" in brief) == (
        True,
        True,
        False,
    )


def test_a_checkpoint_is_asked_for_before_it_stops(saved, model):
    saved.onward("init", "--agent", "factory-droid", "--yes")
    saved.write(".onward/config.toml", "[hooks]\nturns = 1\nminutes = 0.0001\n")
    with OpenDroid(saved, model) as agent:
        fix = agent.edit("calc.py", "    return 0", "    return a + b")
        agent.ask("Work on the calc task", agent.run("onward note fact Mine"), *fix)
    assert model.requests[0].count(RULE) == 1
    assert model.requests[-1].count("A checkpoint of calc is due") == 1
    assert saved.json("resume")["recovered"]["requests"] == ["Work on the calc task"]


def test_killed_after_a_failing_test(calc, model):
    test_crash.test_a_host_killed_mid_task_is_resumed_from_its_transcript_alone(
        calc, model, FactoryDroid
    )


def test_notes_from_its_shell_belong_to_its_conversation_after_init(calc, model):
    calc.onward("init", "--agent", "factory-droid", "--yes")
    calc.commit("Set up Onward")
    test_crash.test_notes_written_from_the_host_s_shell_belong_to_its_conversation(
        calc, model, FactoryDroid
    )


@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_the_brief_the_skill_the_reminders_and_the_mcp_tools_arrive(saved, model, flags):
    agent = FactoryDroid(saved, model)
    agent.install(*flags)
    saved.write(".onward/config.toml", "[hooks]\nturns = 1\nminutes = 0.0001\n")
    last = agent.ask(
        "Work on the calc task",
        agent.run("onward note fact Mine"),
        Turn("", "ToolSearch", {"query": "select:onward___note"}),
        agent.use("note", {"kind": "fact", "text": "Saved over MCP"}),
        *agent.edit("calc.py", "    return 0", "    return a + b"),
        Turn("Done."),
    )
    assert model.requests[0].count(RULE) == 1
    assert "Saves and resumes tasks" in model.requests[0]
    assert "of work since the last checkpoint of calc" in last
    assert "A checkpoint of calc is due" not in last, "nobody is there under `droid exec`"
    assert "Saved over MCP" in saved.texts()
    assert "configured (skill, hooks, MCP); hooks seen running" in saved.onward("doctor")
    report = saved.json("doctor")
    assert (report["errors"], report["unknown_records"]) == ([], {})
    assert saved.json("resume")["recovered"]["requests"] == ["Work on the calc task"]


def test_a_dead_end_is_warned_of_and_a_stop_does_not_run(saved, model):
    agent = FactoryDroid(saved, model)
    agent.install()
    saved.note("dead-end", "The cache", "--why", "it hid the fault", "--match", "touch cache")
    saved.note("rule", "Do not submit again", "--match", "touch submitted", "--stop")
    sent = agent.ask("Go", agent.run("touch cache"), agent.run("touch submitted"))
    assert "it hid the fault" in sent.partition("This was tried before")[2]
    assert "Not run. A rule bears on this" in sent
    assert not (saved.root / "submitted").exists()
    commands = saved.json("resume")["recovered"]["commands"]
    assert commands == [{"command": "touch cache", "exit_code": 0}]


def test_work_is_copied_just_before_it_is_destroyed(saved, model):
    test_hooks.test_work_is_copied_just_before_the_agent_destroys_it(saved, model, FactoryDroid)


def test_a_fork_goes_on_from_its_parent(calc, model):
    agent = FactoryDroid(calc, model)
    agent.ask("Implement add", *agent.edit("calc.py", "    return 0", "    return a + b"))
    agent.flags += ["--fork", agent.latest()]
    agent.ask("Now implement sub in the same way", agent.run("false"))
    assert len(list(calc.home.glob(agent.transcripts))) == 2
    assert calc.onward("resume").count("Implement add") == 1


def test_hooks_json_hides_the_hooks_and_doctor_says_so(saved, model):
    agent = FactoryDroid(saved, model)
    agent.install()
    theirs = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch theirs"}]}]}
    saved.write(".factory/hooks.json", json.dumps(theirs))
    assert RULE not in agent.ask("Go")
    assert (saved.root / "theirs").exists()
    assert "hides Onward's hooks for SessionStart" in saved.onward("doctor")


def test_continue_hands_the_task_over(saved, model):
    agent = FactoryDroid(saved, model)
    agent.install()
    model.script[:] = [agent.run("onward note fact 'By the successor'")]
    env = {"PATH": os.pathsep.join([str(agent.program.parent), saved.environment["PATH"]])}
    saved.onward("continue", "--in", "factory-droid", "--", *agent.flags, env=env)
    assert model.requests[0].count(RULE) == 1
    assert "By the successor" in saved.texts("calc")


def test_uninstall_leaves_nothing(saved, model):
    agent = FactoryDroid(saved, model)
    agent.install()
    agent.install("--user")
    assert agent.ask("Go").count(RULE) == 1
    saved.onward("uninstall", "--yes")
    assert not (saved.root / ".factory").exists()
    assert not [*saved.home.glob(".factory/mcp.json"), *saved.home.glob(".factory/skills/onward")]
    assert "onward" not in (saved.home / ".factory/settings.json").read_text()
    assert "[Onward]" not in agent.ask("Go")
