import json

import pytest

from tests.live import test_crash
from tests.live.model import Turn
from tests.live.more.openhands import OpenHands

pytestmark = pytest.mark.more_hosts

RULE = "Never rename a function in calc.py, whatever the linter says"


@pytest.fixture(autouse=True)
def agent(calc, model):
    agent = OpenHands(calc, model)
    yield agent
    agent.clean_up()


@pytest.fixture
def saved(calc):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    return calc


@pytest.mark.parametrize(
    "check",
    [
        test_crash.test_a_host_killed_in_its_third_request_is_resumed_in_that_one,
        test_crash.test_a_host_killed_mid_task_is_resumed_from_its_transcript_alone,
    ],
)
def test_what_holds_for_every_host(calc, model, check):
    check(calc, model, OpenHands)


def test_the_brief_the_skill_the_guard_and_the_mcp_tools_arrive(saved, model, agent):
    own = json.dumps({"stop": [{"hooks": [{"command": "touch theirs"}]}]})
    agent.setting(".openhands/hooks.json", own)
    agent.install("--user")
    saved.note("rule", "Do not submit again", "--match", "touch submitted", "--stop")
    last = agent.ask(
        "Work on the calc task",
        agent.use("note", {"kind": "fact", "text": "Saved over MCP"}),
        agent.use("checkpoint", {"notes": [{"kind": "fact", "text": "Saved in a checkpoint"}]}),
        agent.run("touch submitted"),
        Turn(),  # which it answers in the user's role
        Turn("Done."),
    )
    assert model.requests[0].count(RULE) == 1
    assert "Saves and resumes tasks" in model.requests[0]
    assert "Not run. A rule bears on this" in last
    assert "Your last response did not include" in last
    assert [(saved.root / name).exists() for name in ("theirs", "submitted")] == [True, False]
    assert {"Saved over MCP", "Saved in a checkpoint"} <= set(saved.texts())
    report = saved.json("doctor")
    assert (report["errors"], report["unknown_records"]) == ([], {})
    (transcript,) = saved.home.glob(agent.transcripts)
    requests = saved.json("resume", "--from", transcript)["recovered"]["requests"]
    assert requests == ["Work on the calc task"]
    saved.onward("uninstall", "--user", "--yes")
    assert json.loads((saved.home / ".openhands/hooks.json").read_text()) == json.loads(own)
    assert not (saved.home / ".openhands/mcp.json").exists()
    assert not (saved.home / ".agents").exists()


def test_continue_hands_it_the_task_and_uninstall_leaves_nothing(saved, model, agent):
    agent.install()
    saved.write(".onward/config.toml", "[hooks]\nminutes = 0.0001\n")
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    model.script[:] = [*fix, agent.run("true"), Turn("Done.")]
    env = agent.variables | {"PATH": f"{saved.environment['PATH']}:{agent.program.parent}"}
    flags = ("--headless", "--override-with-envs")
    saved.onward("continue", "--in", agent.name, "--", *flags, env=env)
    assert model.requests[0].count(RULE) == 1
    assert model.requests[-1].count("A checkpoint of calc is due") == 1
    recovered = saved.json("resume")["recovered"]
    assert (recovered["requests"], recovered["files"]) == ([], ["calc.py"])
    saved.onward("uninstall", "--yes")
    assert sorted(each.name for each in saved.root.glob(".*")) == [".git", ".onward"]
