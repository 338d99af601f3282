import pytest

from tests.live import test_hooks
from tests.live.model import USAGE_LIMIT, Turn
from tests.live.more.cline import Cline
from tests.live.test_hooks import RULE

pytestmark = pytest.mark.more_hosts
saved = test_hooks.saved


def test_several_commands_a_subagent_and_a_question_that_nobody_answered(calc, model):
    agent = Cline(calc, model)
    agent.ask(
        "Review the calculator",
        Turn("", "run_commands", {"commands": ["true", "exit 3"]}),
        *agent.edit("calc.py", "not there", "anything"),
        Turn("", "spawn_agent", {"systemPrompt": "You review.", "task": "Write mul.py"}),
        Turn("", "editor", {"path": str(calc.root / "mul.py"), "new_text": "x = 1\n"}),
        Turn("It is written."),
        Turn("", "ask_question", {"question": "Delete it?", "options": ["Delete it", "Keep it"]}),
        *[USAGE_LIMIT] * 9,
        status=1,
    )
    report = calc.json("resume")
    assert "Now: Cline, cut off by a usage limit" in report["brief"]
    assert 'Subagent "Write mul.py", finished' in report["brief"]
    assert report["recovered"]["requests"] == ["Review the calculator"]
    assert report["recovered"]["files"] == ["mul.py"]
    assert [command["exit_code"] for command in report["recovered"]["commands"]] == [0, 3]


def test_an_opening_that_takes_too_long_for_cline_comes_with_a_later_result(saved, model):
    agent = Cline(saved, model)
    agent.install()
    saved.write("../slow/onward", f'#!/bin/sh\n[ $3 != start ] || sleep 4\n{saved.program} "$@"\n')
    (saved.home / "slow/onward").chmod(0o755)
    agent.variables["PATH"] = f"{saved.home}/slow:{saved.environment['PATH']}"
    sent = agent.ask("Go", agent.run("sleep 5"))
    assert (RULE in model.requests[0], sent.count(RULE)) == (False, 1)
