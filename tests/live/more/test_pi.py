import pytest

from tests.live.model import USAGE_LIMIT, Turn
from tests.live.more.pi import Pi

pytestmark = pytest.mark.more_hosts

# What /tree does, which has no flag: go back to where the message with these words was the last.
GO_BACK = """
export default (pi) => pi.registerCommand("back", {
  async handler(words, context) {
    const entries = context.sessionManager.getEntries()
    await context.navigateTree(entries.find((entry) => JSON.stringify(entry).includes(words)).id)
    pi.appendEntry("moved")
  },
})
"""


def test_a_branch_that_was_left_is_in_no_brief_until_the_user_returns_to_it(calc, model):
    agent = Pi(calc, model)
    agent.setting(".pi/agent/extensions/back.js", GO_BACK)
    agent.ask("Explain the calculator", Turn("It adds and subtracts."))
    agent.ask("Rewrite it with classes", Turn("Classes are in place."), again=True)
    agent.ask("/back It adds and subtracts.", again=True)
    agent.ask("Keep the plain functions", Turn("They stay."), again=True)
    assert "classes" not in calc.onward("resume").lower()
    agent.ask("/back Classes are in place.", again=True)
    brief = calc.onward("resume")
    assert ("Rewrite it with classes" in brief, "plain functions" in brief) == (True, False)


def test_a_fork_a_skill_and_a_usage_limit(calc, model):
    agent = Pi(calc, model)
    agent.install()
    agent.ask("Explain the calculator", Turn("It adds and subtracts."))
    (first,) = calc.home.glob(agent.transcripts)
    agent.flags = ["--fork", first]
    agent.ask("/skill:onward Add a product", agent.run("exit 3"), USAGE_LIMIT, status=None)
    report = calc.json("resume")
    assert "Now: pi, cut off by a usage limit" in report["brief"]
    assert report["recovered"]["requests"] == [
        "Explain the calculator",
        "/skill:onward Add a product",
    ]
    assert report["recovered"]["commands"] == [{"command": "exit 3", "exit_code": 3}]


def test_the_calls_of_a_script_count(calc, model):
    agent = Pi(calc, model)
    agent.flags = ["--tools", "bash,write,codemode"]
    code = 'await tools.write({path: "mul.py", content: "x"}); await tools.bash({command: "ls"})'
    agent.ask("Add a module for products", Turn("", "codemode", {"code": code}))
    recovered = calc.json("resume")["recovered"]
    assert recovered["files"] == ["mul.py"]
    assert recovered["commands"] == [{"command": "ls", "exit_code": 0}]
