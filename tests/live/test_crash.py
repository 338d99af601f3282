import pytest

from tests.live.agents import EVERY
from tests.live.model import Turn

pytestmark = [pytest.mark.host, pytest.mark.parametrize("host", EVERY)]

PROMPT = "Make the tests in test_calc.py pass. Do not change the tests."


def test_a_host_killed_mid_task_is_resumed_from_its_transcript_alone(calc, model, host):
    agent = host(calc, model)
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    agent.kill_during(PROMPT, *fix, agent.run("python3 -B -m unittest"))
    report = calc.json("resume")
    _, goal, now, action, check, tree, *rest = report["brief"].splitlines()
    assert goal.startswith(f"Goal: {PROMPT}")
    assert now.startswith(f"Now: {host.title}, cut off at")
    assert action.startswith("Next: Go on where the agent stopped.")
    assert action.endswith('after saying: "Now sub()."')
    assert "`python3 -B -m unittest` gave 1 passed, 1 failed (test_calc.Test.test_sub)" in check
    assert check.endswith("Current.")
    assert tree == "Tree: on main. Uncommitted: calc.py."
    assert any("edited calc.py" in line for line in rest)
    assert any(line.endswith("sleep 60`: its outcome is unknown") for line in rest)
    assert report["recovered"]["requests"] == [PROMPT]


def test_a_host_killed_in_its_third_request_is_resumed_in_that_one(calc, model, host):
    agent = host(calc, model)
    agent.ask(
        "What does test_calc.py cover? Never edit the tests.", Turn("Addition and subtraction.")
    )
    ignore = agent.run("echo '*.pyc' | tee .gitignore")
    agent.ask("Add a gitignore for bytecode", ignore, Turn("Added it."), again=True)
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    agent.kill_during("Implement the two functions of the calculator", *fix, again=True)
    lines, _, talk = calc.onward("resume").partition("## Earlier")
    history, _, in_hand = talk.partition("## The request in hand")
    _, goal, now, action, *_ = lines.splitlines()
    assert goal == "Goal: Implement the two functions of the calculator"
    assert now.endswith("The agent edited calc.py.")
    assert "Now sub()." in action
    assert "Never edit the tests." in history
    for finished in ("What does test_calc.py cover?", "gitignore for bytecode"):
        assert (finished in lines + in_hand, finished in history) == (False, True)


def test_notes_written_from_the_host_s_shell_belong_to_its_conversation(calc, model, host):
    calc.onward("start", "Another task", "--name", "other")
    agent = host(calc, model)
    agent.ask(
        PROMPT,
        agent.run("onward start 'Fix calc' --name calc"),
        agent.run("onward note rule 'Leave the tests' --quote 'Do not change the tests'"),
        agent.run("onward checkpoint --next 'Fix calc.py:1-2'"),
        *agent.edit("calc.py", "    return 0", "    return a + b"),
        Turn("add() is fixed."),
    )
    brief = calc.onward("resume", "calc")
    assert "(user, quote found, " in brief
    assert "calc.py:1-2 changed" in brief
    assert f"since the notes were saved · {host.title}, finished its turn" in brief
    assert calc.json("resume", "other")["recovered"]["files"] == []


def test_a_host_killed_in_its_first_command_leaves_the_request(calc, model, host):
    host(calc, model).kill_during(PROMPT)
    recovered = calc.json("resume")["recovered"]
    assert recovered["requests"] == [PROMPT]
    assert recovered["commands"] == [{"command": "touch running; sleep 60", "exit_code": None}]
