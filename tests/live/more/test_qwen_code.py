import pytest

from tests.live.model import Turn
from tests.live.more.qwen_code import QwenCode

pytestmark = pytest.mark.more_hosts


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
