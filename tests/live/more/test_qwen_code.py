import pytest

from tests.live import test_crash, test_hooks
from tests.live.model import Turn
from tests.live.more.qwen_code import QwenCode
from tests.live.test_hooks import RULE

pytestmark = pytest.mark.more_hosts


def test_killed_in_its_third_request(calc, model):
    test_crash.test_a_host_killed_in_its_third_request_is_resumed_in_that_one(calc, model, QwenCode)


@pytest.mark.parametrize(
    "test",
    [
        test_crash.test_a_host_killed_mid_task_is_resumed_from_its_transcript_alone,
        test_crash.test_notes_written_from_the_host_s_shell_belong_to_its_conversation,
    ],
)
def test_recovery(calc, model, test):
    test(calc, model, QwenCode)


@pytest.mark.parametrize(
    "test",
    [
        test_hooks.test_the_brief_the_skill_the_reminders_and_the_mcp_tools_arrive,
        test_hooks.test_work_is_copied_just_before_the_agent_destroys_it,
        test_hooks.test_a_repeated_dead_end_is_warned_of_and_a_stop_does_not_run,
    ],
)
def test_after_init(calc, model, test):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    test(calc, model, QwenCode)


def test_a_rule_survives_a_compaction(calc, model):
    test_hooks.test_a_rule_survives_compactions_word_for_word(calc, model, QwenCode, 1)


def test_uninstall_leaves_nothing_after_a_run(calc, model):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    agent = QwenCode(calc, model)
    agent.install()
    assert agent.ask("Go").count(RULE) == 1
    calc.onward("uninstall", "--yes")
    left = calc.git("status", "--porcelain", "--untracked-files=all").splitlines()
    assert [line for line in left if ".onward/" not in line] == []
    assert RULE not in agent.ask("Go")


def test_what_is_rewound_is_taken_back(calc, model):
    with QwenCode(calc, model).as_in_an_editor() as call:
        for text in ("Add paging", "Drop the table"):
            call("session/prompt", prompt=[{"type": "text", "text": text}])
        call("rewindSession", targetTurnIndex=1)
        call("session/prompt", prompt=[{"type": "text", "text": "Keep the table"}])
    assert calc.json("resume")["recovered"]["requests"] == ["Add paging", "Keep the table"]
    assert not calc.json("doctor")["unknown_records"]


def test_a_subagent_s_edit_counts_and_its_errand_is_no_request(calc, model):
    agent = QwenCode(calc, model)
    errand = {"description": "Fix add", "prompt": "Repair add()", "run_in_background": False}
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    agent.ask("Fix calc.py", Turn("", "agent", errand), *fix, Turn("Repaired."), Turn("Done."))
    recovered = calc.json("resume")["recovered"]
    assert (recovered["requests"], recovered["files"]) == (["Fix calc.py"], ["calc.py"])
    assert not calc.json("doctor")["unknown_records"]
