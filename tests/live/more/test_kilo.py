import pytest

from tests.live import test_cut_off
from tests.live.model import Turn
from tests.live.more.kilo import Kilo
from tests.live.test_hooks import RULE

pytestmark = pytest.mark.more_hosts


def test_the_brief_the_skill_and_the_mcp_tools_arrive(calc, model):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    agent = Kilo(calc, model)
    agent.install("--user")
    note = agent.use("note", {"kind": "fact", "text": "Saved over MCP"})
    agent.ask("Go", note, agent.run("echo id=$ONWARD_KILO_SESSION"), Turn("Done."))
    assert RULE in model.requests[0]
    assert "Saves and resumes tasks" in model.requests[0]
    assert "id=ses_" in model.requests[-1]
    assert "Saved over MCP" in calc.texts()
    assert [each["name"] for each in calc.json("doctor")["hosts"] if each["seen"]] == ["kilo"]


@pytest.mark.parametrize("is_stopped", [True, False])
def test_a_stopped_agent_stays_stopped(calc, model, is_stopped):
    test = test_cut_off.test_only_an_agent_that_ended_by_itself_is_asked_for_a_checkpoint
    test(calc, model, is_stopped, Kilo)
