import pytest

from tests.live import test_crash, test_hooks
from tests.live.model import Turn
from tests.live.more.kilo import Kilo
from tests.live.test_hooks import RULE

pytestmark = pytest.mark.more_hosts


def test_killed_in_its_third_request(calc, model):
    test_crash.test_a_host_killed_in_its_third_request_is_resumed_in_that_one(calc, model, Kilo)


@pytest.mark.parametrize(
    "test",
    [
        test_crash.test_a_host_killed_mid_task_is_resumed_from_its_transcript_alone,
        test_crash.test_notes_written_from_the_host_s_shell_belong_to_its_conversation,
    ],
)
def test_recovery(calc, model, test):
    test(calc, model, Kilo)


@pytest.mark.parametrize(
    "test",
    [
        test_hooks.test_work_is_copied_just_before_the_agent_destroys_it,
        test_hooks.test_a_repeated_dead_end_is_warned_of_and_a_stop_does_not_run,
    ],
)
def test_after_init(calc, model, test):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    test(calc, model, Kilo)


def test_a_rule_survives_a_compaction(calc, model):
    test_hooks.test_a_rule_survives_compactions_word_for_word(calc, model, Kilo, 1)


def test_uninstall_leaves_nothing_after_a_run(calc, model):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    agent = Kilo(calc, model)
    agent.install()
    assert agent.ask("Go").count(RULE) == 1
    calc.onward("uninstall", "--yes")
    left = calc.git("status", "--porcelain", "--untracked-files=all").splitlines()
    assert [line for line in left if ".onward/" not in line] == []
    assert RULE not in agent.ask("Go")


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
