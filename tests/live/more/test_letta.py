import pytest

from tests.live import test_crash, test_hooks
from tests.live.model import Turn
from tests.live.more.letta import SLOW, Letta
from tests.live.test_hooks import RULE

pytestmark = pytest.mark.more_hosts
saved = test_hooks.saved


def test_killed_in_its_third_request(calc, model):
    test_crash.test_a_host_killed_in_its_third_request_is_resumed_in_that_one(calc, model, Letta)
    commands = calc.json("resume")["recovered"]["commands"]
    assert commands[-1] == {"command": f"touch running; {SLOW}", "exit_code": None}


def test_notes_from_its_shell_belong_to_its_conversation(calc, model):
    test_crash.test_notes_written_from_the_host_s_shell_belong_to_its_conversation(
        calc, model, Letta
    )


def test_the_brief_the_skill_and_the_reminders_arrive(saved, model):
    agent = Letta(saved, model)
    agent.install("--user")
    saved.write(".onward/config.toml", "[hooks]\nturns = 1\nminutes = 0.0001\n")
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    last = agent.ask("Work on the calc task", agent.run("onward note fact Mine"), *fix)
    assert model.requests[0].count(RULE) == 1
    assert "Saves and resumes tasks" in model.requests[0]
    assert "since the last checkpoint of calc" in last
    assert "- Letta: configured (skill, hooks); hooks seen running" in saved.onward("doctor")
    report = saved.json("doctor")
    assert (report["errors"], report["unknown_records"]) == ([], {})
    assert saved.json("resume")["recovered"]["requests"] == ["Work on the calc task"]


def test_a_dead_end_is_warned_of_and_a_stop_does_not_run(saved, model):
    agent = Letta(saved, model)
    agent.install("--user")
    saved.note("dead-end", "Adding with `operator.concat`", "--why", "it joins strings")
    saved.note("dead-end", "The cache", "--why", "it hid the fault", "--match", "touch cache")
    saved.note("rule", "Do not submit again", "--match", "touch submitted", "--stop")
    edit = agent.edit("calc.py", "    return 0", "    return operator.concat(a, b)")
    sent = agent.ask("Go", agent.run("touch cache"), *edit, agent.run("touch submitted"))
    assert sent.count("This was tried before") == 2
    assert "Not run. A rule bears on this" in sent
    assert not (saved.root / "submitted").exists()
    commands = saved.json("resume")["recovered"]["commands"]
    assert commands == [{"command": "touch cache", "exit_code": 0}]


def test_work_is_copied_just_before_it_is_destroyed(saved, model):
    test_hooks.test_work_is_copied_just_before_the_agent_destroys_it(saved, model, Letta)


def test_a_rule_survives_a_compaction(saved, model):
    agent = Letta(saved, model)
    agent.install("--user")
    bulk = agent.run("seq 5000")
    full = [bulk, bulk, bulk, bulk, bulk._replace(context=116_000)]
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    sent = agent.ask("Go", agent.run("onward note fact Mine"), *full, *fix)
    assert RULE in sent.partition("A summary that keeps nothing")[2].partition("it is now")[2]
    assert saved.json("resume")["recovered"]["requests"] == ["Go"]


def test_failed_edits_plans_skills_and_subagents_with_its_other_tools(calc, model):
    agent = Letta(calc, model)
    agent.flags += ["--toolset", "letta"]
    agent.ask(
        "Add a module for products",
        Turn("", "Skill", {"skill": "creating-mods"}),
        *agent.edit("calc.py", "not there", "anything"),
        Turn("", "Write", {"file_path": "mul.py", "content": "x = 1\n"}),
        Turn("", "exec_command", {"cmd": "exit 2", "description": "Run it"}),
        Turn("", "UpdatePlan", {"plan": [{"step": "Test the products", "status": "pending"}]}),
        Turn("", "Agent", {"description": "Review", "prompt": "Review mul.py"}),
    )
    assert len(list(calc.home.glob(agent.transcripts))) == 2
    assert len(calc.json("conversations")["conversations"]) == 1
    report = calc.json("resume")
    assert report["recovered"]["requests"] == ["Add a module for products"]
    assert report["recovered"]["files"] == ["mul.py"]
    assert report["recovered"]["commands"] == [{"command": "exit 2", "exit_code": 2}]
    assert "Test the products" in report["brief"]


def test_continue_hands_the_task_over(saved, model):
    agent = Letta(saved, model)
    agent.install("--user")
    model.script[:] = [agent.run("onward note fact 'By the successor'")]
    saved.onward("continue", "--in", "letta", "--", *agent.flags, env=agent.variables)
    assert model.requests[0].count(RULE) == 1
    assert "By the successor" in saved.texts("calc")
    assert saved.json("resume")["recovered"]["requests"] == []


def test_uninstall_leaves_nothing(saved, model):
    agent = Letta(saved, model)
    agent.install()
    agent.install("--user")
    assert RULE in agent.ask("Go")
    saved.onward("uninstall", "--yes")
    assert not (saved.root / ".agents").exists()
    assert not [*saved.home.glob(".letta/mods/onward*"), *saved.home.glob(".letta/skills/onward")]
    assert "[Onward]" not in agent.ask("Go")
