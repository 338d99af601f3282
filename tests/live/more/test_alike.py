"""The trials of the first five hosts, for those that work in the same way."""

import pytest

from tests.live import test_crash, test_hooks
from tests.live.agents import Codex
from tests.live.more.cline import Cline
from tests.live.more.kilo import Kilo
from tests.live.more.opencode_2 import OpenCode2
from tests.live.more.pi import Pi
from tests.live.more.qwen_code import QwenCode
from tests.live.test_hooks import RULE

HOSTS = [Cline, Kilo, OpenCode2, Pi, QwenCode]
pytestmark = [pytest.mark.more_hosts, pytest.mark.parametrize("host", HOSTS)]


def test_killed_in_its_third_request(calc, model, host):
    test_crash.test_a_host_killed_in_its_third_request_is_resumed_in_that_one(calc, model, host)


@pytest.mark.parametrize(
    "test",
    [
        test_crash.test_a_host_killed_mid_task_is_resumed_from_its_transcript_alone,
        test_crash.test_notes_written_from_the_host_s_shell_belong_to_its_conversation,
    ],
)
def test_recovery(calc, model, host, test):
    test(calc, model, host)


@pytest.mark.parametrize(
    "test",
    [
        test_hooks.test_the_brief_the_skill_the_reminders_and_the_mcp_tools_arrive,
        test_hooks.test_work_is_copied_just_before_the_agent_destroys_it,
        test_hooks.test_a_repeated_dead_end_is_warned_of_and_a_stop_does_not_run,
    ],
)
def test_after_init(calc, model, host, test):
    if host is Kilo and "reminders" in test.__name__:
        pytest.skip("test_kilo.py has its own")
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    test(calc, model, host)


def test_it_is_killed_and_codex_goes_on(calc, model, host):
    agent, codex = host(calc, model), Codex(calc, model)
    codex.install()
    fix = agent.edit("calc.py", "    return 0", "    return a + b")
    agent.kill_during("Fix calc.py. Do not change the tests.", *fix)
    codex.ask("Carry on", codex.run("onward resume"))
    opening, brief = model.requests
    assert host.title in opening.partition("[Onward]")[2]
    assert "The agent edited calc.py" in brief


def test_the_users_hooks_need_no_path(calc, model, host):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    test_hooks.test_the_users_hooks_and_server_need_no_path(calc, model, host)


def test_a_rule_survives_a_compaction(calc, model, host):
    if host is Cline:
        pytest.skip("it tells a plugin of no compaction")
    test_hooks.test_a_rule_survives_compactions_word_for_word(calc, model, host, 1)


def test_uninstall_leaves_nothing_after_a_run(calc, model, host):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    agent = host(calc, model)
    agent.install()
    assert agent.ask("Go").count(RULE) == 1
    calc.onward("uninstall", "--yes")
    left = calc.git("status", "--porcelain", "--untracked-files=all").splitlines()
    assert [line for line in left if ".onward/" not in line] == []
    assert RULE not in agent.ask("Go")
