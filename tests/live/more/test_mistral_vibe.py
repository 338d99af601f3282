import pytest

from tests.live import test_crash
from tests.live.model import Turn
from tests.live.more.mistral_vibe import MistralVibe

pytestmark = pytest.mark.more_hosts

RULE = "Never rename a function in calc.py, whatever the linter says"


@pytest.fixture
def agent(calc, model):
    return MistralVibe(calc, model)


@pytest.fixture
def saved(calc):
    calc.onward("start", "Make calc add and subtract", "--name", "calc")
    calc.note("rule", RULE)
    return calc


@pytest.mark.parametrize(
    "check",
    [
        test_crash.test_a_host_killed_mid_task_is_resumed_from_its_transcript_alone,
        test_crash.test_a_host_killed_in_its_third_request_is_resumed_in_that_one,
        test_crash.test_a_host_killed_in_its_first_command_leaves_the_request,
        test_crash.test_notes_written_from_the_host_s_shell_belong_to_its_conversation,
    ],
)
def test_what_holds_for_every_host(calc, model, check):
    check(calc, model, MistralVibe)


def test_the_brief_comes_once_with_the_first_tool_and_uninstall_leaves_nothing(saved, model, agent):
    agent.install()
    last = agent.ask("Go", agent.run("true"), agent.run("echo again"))
    assert "Saves and resumes tasks" in model.requests[0]
    assert [RULE in sent for sent in model.requests] == [False, True, True]
    assert last.count(RULE) == 1
    saved.onward("uninstall", "--yes")
    assert sorted(each.name for each in saved.root.glob(".*")) == [".git", ".onward"]
    assert RULE not in agent.ask("Go", agent.run("true"))


def test_the_reminders_and_the_mcp_tools_arrive(saved, model, agent):
    config = (saved.home / ".vibe/config.toml").read_text()
    agent.install("--user")
    saved.write(".onward/config.toml", "[hooks]\nminutes = 0.0001\n")
    last = agent.ask(
        "Work on the calc task",
        agent.run("onward note fact 'From the shell'"),
        agent.use("note", {"kind": "fact", "text": "Saved over MCP"}),
        *agent.edit("calc.py", "    return 0", "    return a + b"),
        agent.run("true"),
        Turn("Done."),
    )
    assert "Saved over MCP" in saved.texts()
    assert "of work since the last checkpoint of calc" in last
    assert last.count("A checkpoint of calc is due") == 1
    report = saved.json("doctor")
    assert (report["errors"], report["unknown_records"]) == ([], {})
    assert saved.json("resume")["recovered"]["requests"] == ["Work on the calc task"]
    saved.onward("uninstall", "--user", "--yes")
    assert (saved.home / ".vibe/config.toml").read_text().strip() == config.strip()
    assert not (saved.home / ".vibe/hooks.toml").exists()


def test_a_dead_end_is_warned_of_and_a_stop_waits_for_the_user(saved, agent):
    agent.install()
    saved.note("dead-end", "The cache", "--why", "it hid the fault", "--match", "touch cache")
    saved.note("rule", "Do not submit again", "--match", "touch submitted", "--stop")
    sent = agent.ask("Go", agent.run("touch cache"), *[agent.run("touch submitted")] * 2)
    assert "This was tried before" in sent
    assert "Not run. A rule bears on this" in sent
    assert not (saved.root / "submitted").exists()
    agent.ask("Yes, submit it", agent.run("touch submitted"), again=True)
    assert (saved.root / "submitted").exists()


@pytest.mark.parametrize("in_place", [True, False])
def test_a_request_that_was_rewound_is_not_resumed(calc, agent, in_place):
    agent.ask("Explain the calculator", Turn("It adds."))
    (transcript,) = calc.home.glob(agent.transcripts)
    id = transcript.parent.name
    with agent.server() as call:
        call("session/resume", sessionId=id)
        request = [{"type": "text", "text": "Rewrite it in Rust"}]  # one from -p cannot be rewound
        call("turn/start", "turn/completed", sessionId=id, message=request, clientUserMessageId="2")
        assert "Rust" in calc.onward("resume")
        call("session/rewind", sessionId=id, entryId="2", inplace=in_place)
    agent.kill_during("Implement the two functions of the calculator", again=True)
    brief = calc.onward("resume")
    assert "Goal: Implement the two functions of the calculator" in brief
    assert "Explain the calculator" in brief
    assert "Rust" not in brief


def test_a_compaction_and_the_user_s_own_command_are_no_requests(calc, agent):
    agent.ask("Explain the calculator", Turn("It adds."))
    (transcript,) = calc.home.glob(agent.transcripts)
    id = transcript.parent.name
    with agent.server() as call:
        call("session/resume", sessionId=id)
        call("session/shellCommand", sessionId=id, command="echo by hand")
        agent.model.script[:] = [Turn("<summary>It was explained.</summary>")]
        call("session/compact", sessionId=id)
    report = calc.json("resume")
    assert report["recovered"]["requests"] == ["Explain the calculator"]
    assert "finished its turn" in report["brief"]
    assert calc.json("doctor")["unknown_records"] == {}


def test_continue_hands_it_the_task(saved, model, agent):
    agent.install()
    model.script[:] = [agent.run("onward note fact 'By the successor'")]
    env = agent.variables | {"PATH": f"{saved.environment['PATH']}:{agent.program.parent}"}
    saved.onward("continue", "--in", agent.name, "--", "--yolo", "--trust", "-p", env=env)
    assert [sent.count(RULE) for sent in model.requests] == [1, 1]
    assert "By the successor" in saved.texts("calc")
    assert saved.json("resume")["recovered"]["requests"] == []
