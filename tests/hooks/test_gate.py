"""What each hook says, and that it never gets in the way."""

import json
import os
import subprocess
import sys
import time

import pytest

from onward.config import Config
from onward.hooks import gate
from tests.hooked import EVENTS, Hooked
from tests.project import ONWARD, SHARED
from tests.transcripts import Claude, Codex, Gemini

FILE = ".onward/tasks/migrate/task.md"
REPLIES = {
    "claude-code": ({"hookSpecificOutput"}, {"decision": "block"}),
    "codex": ({"hookSpecificOutput"}, {"decision": "block"}),
    "gemini-cli": ({"hookSpecificOutput"}, {"decision": "deny"}),
    "copilot": ({"additionalContext", "hookSpecificOutput"}, {"decision": "block"}),
    "cursor": ({"additional_context"}, {}),
    "opencode": ({"text"}, {}),
}


def configure(project, **settings):
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    project.write(".onward/config.toml", f"[hooks]\n{lines}")


def working(project, host="claude-code", **settings):
    """A conversation that has taken the task up."""
    configure(project, **settings)
    agent = Hooked(project, host, Gemini(project).user("Go") if host == "gemini-cli" else None)
    project.onward("switch", "migrate", agent=agent)
    return agent


def notes(project):
    return {path: text for path, text in project.stored().items() if "/local/" not in path}


def errors(project):
    return project.json("doctor")["errors"]


@pytest.mark.parametrize("host", EVENTS)
def test_each_host_is_briefed_reminded_and_asked_in_its_own_terms(task, host):
    context, stop = REPLIES[host]
    agent = working(task, host, turns=1)
    assert "Goal: Move the orders API" in agent.start()
    assert set(agent.reply) == context
    assert agent.prompt() == ""
    assert "1 turn since the last checkpoint of migrate" in agent.tool()
    assert agent.tool() == ""
    assert "A checkpoint of migrate is due" in agent.stop()
    assert agent.reply.items() >= stop.items()
    assert agent.stop() == ""


def test_the_brief_is_background_and_showing_it_takes_nothing_up(task):
    configure(task, turns=1)
    before, agent = notes(task), Hooked(task)
    assert "For anything else, ignore them." in agent.start()
    agent.prompt()
    assert agent.tool().startswith("[Onward] Only if this conversation works on a saved task")
    assert agent.stop() == ""
    assert notes(task) == before
    task.onward("start", "Another")
    assert "several tasks" in task.error("note", "fact", "x", agent=agent)
    assert "Several tasks are open" in Hooked(task).start()


@pytest.mark.parametrize("has_predecessor", [False, True])
def test_a_host_that_hides_its_id_is_known_by_its_prompt_before_its_transcript(
    task, has_predecessor
):
    configure(task, turns=1)
    if has_predecessor:
        Gemini(task).user("Something else")
    agent = Hooked(task, "gemini-cli", Gemini(task))
    agent.transcript.path.unlink(missing_ok=True)
    agent.prompt()
    Hooked(task, "gemini-cli").start()  # opened later, but idle
    Hooked(task, "copilot").prompt()
    task.note("fact", "x", agent=agent)
    task.write("new.py", "")
    assert "A checkpoint of migrate is due" in agent.stop()


def test_the_brief_stays_within_the_hosts_limit(task):
    task.notes([{"kind": "fact", "text": f"用户 {n}"} for n in range(900)])
    task.write(".onward/config.toml", "budget = 50000\n")
    assert 8000 < len(Hooked(task, "codex").start().encode()) < 10_000


def test_compaction_restores_the_conversation_s_own_task_every_time(repo):
    ours, theirs = Hooked(repo), Hooked(repo)
    for agent, name in ((ours, "a"), (theirs, "b")):
        repo.onward("start", name, "--name", name, agent=agent)
        repo.note("rule", f"The rule of {name}", agent=agent)
    for _ in range(2):
        brief = ours.start("compact")
        assert "The rule of a" in brief
        assert "The rule of b" not in brief


def test_compaction_without_a_task_restores_the_user_s_words_and_writes_nothing(repo):
    Claude(repo).user("Another conversation's request")
    own = Claude(repo).user("Fix the export. Never use tabs.").finish("Done.").user("Now the docs")
    brief = Hooked(repo, transcript=own).start("compact")
    assert ":1): Fix the export. Never use tabs.\n" in brief
    assert "\nGoal: Now the docs\n" in brief
    assert "Another conversation" not in brief
    assert not (repo.root / ".onward").exists()


def test_gemini_s_compaction_is_noticed_in_its_transcript(task):
    agent = working(task, "gemini-cli")
    agent.start()
    agent.transcript.run("cat log", '{"$patch":{"removeIds":[]}}')
    assert agent.fire("PreCompress") == agent.tool() == ""
    agent.transcript.noise()
    assert "Goal: Move" in agent.tool()
    assert agent.prompt() == ""


@pytest.mark.parametrize("host", ["copilot", "cursor"])
def test_the_hook_after_a_compaction_brings_the_brief_again(task, host):
    agent = working(task, host)
    assert agent.fire("preCompact") == ""
    assert "Goal: Move" in agent.prompt()
    assert agent.tool() == ""


def test_the_fifth_substantive_turn_brings_one_line(task):
    agent = working(task)
    agent.tool()
    replayed = agent.payload("UserPromptSubmit", prompt="The first request")
    not_turns = [
        "sounds good", "👍", "/compact",
        "continue", "Go on!", "继续", "", "<task-notification>done</task-notification>",
        "[Onward] A checkpoint is due", "<hook_context>[Onward] notes</hook_context>\n\nok",
    ]  # fmt: skip
    said = [agent.deliver(replayed, "claude-code") for _ in range(2)]
    said += [agent.prompt(text) for text in not_turns]
    said += [agent.prompt("From a subagent", agent_id="a1")]
    said += [agent.prompt("The same words, typed again") for _ in range(3)]
    assert set(said) == {""}
    (line,) = agent.prompt().splitlines()
    assert line.startswith("[Onward] 5 turns since the last checkpoint of migrate")
    assert agent.prompt() == ""


def test_a_checkpoint_clears_only_earlier_turns_and_only_if_it_has_news(task):
    agent = working(task, turns=2)
    agent.prompt("One")
    task.onward("checkpoint", "--now", "Invoices", "--next", "Refunds")
    assert agent.prompt("Two") == agent.tool() == ""
    task.onward("checkpoint", "--now", "Invoices", "--next", "Refunds")
    assert "2 turns" in agent.prompt("Three")
    task.onward("checkpoint")
    agent.tool()
    assert "is due" in agent.stop()
    agent.prompt("Four")
    assert "2 turns" in agent.prompt("Five")
    task.note("fact", "Something new")
    task.onward("checkpoint")
    assert agent.stop() == ""


def test_turns_that_changed_nothing_bring_no_reminder(task):
    agent = working(task, turns=2)
    for number in range(5):
        assert agent.prompt(f"Question {number}") == agent.tool("Bash") == agent.stop() == ""
    task.write("app/db.py", "changed through the shell\n")
    assert "is due" in agent.stop()
    for number in range(5):
        assert agent.prompt(f"Another question {number}") == agent.stop() == ""


def test_the_answer_of_a_run_without_a_person_is_never_replaced(task):
    configure(task, turns=1)
    agent = Hooked(task, "codex", Codex(task, source="exec").user("Fix the export"))
    task.onward("switch", "migrate", agent=agent)
    claude = working(task, turns=1)
    for each in (agent, claude):
        each.prompt()
        assert "1 turn" in each.tool()
    assert agent.stop() == claude.stop(env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}) == ""


def test_project_rules_reach_every_conversation_once(task):
    task.note("rule", "Use uv, never pip", "--project")
    for command in (["tasks"], ["start", "Another"], ["finish"], ["finish"]):
        task.onward(*command)
        assert Hooked(task).start().count("Use uv, never pip") == 1


def test_time_brings_a_reminder_only_with_changes(task):
    agent = working(task, minutes=0.0001)
    assert agent.tool("Bash") == agent.tool("Bash") == ""
    task.write("app/db.py", "changed through the shell\n")
    assert agent.tool("Bash", agent_id="a1") == ""
    assert "of work since the last checkpoint" in agent.tool("Bash")
    configure(task, minutes=30)
    assert agent.tool() == agent.tool() == ""


def test_start_is_suggested_once_and_only_if_files_are_edited(repo, home):
    (home / ".config/onward").mkdir(parents=True)
    (home / ".config/onward/config.toml").write_text("[hooks]\nturns = 1\n")
    agent = Hooked(repo)
    assert agent.prompt("What does this do?") == agent.tool("Bash") == ""
    assert agent.prompt("Go further") == ""
    assert "`onward start GOAL`" in agent.tool()
    assert agent.tool() == agent.prompt("And further") == agent.stop() == ""
    assert not (repo.root / ".onward").exists()


@pytest.mark.parametrize(
    ("host", "fields"),
    [
        ("codex", {"stop_hook_active": True}),
        ("cursor", {"loop_count": 1}),
        ("cursor", {"status": "aborted"}),
    ],
)
def test_a_stop_that_a_hook_or_the_user_caused_asks_nothing(task, host, fields):
    agent = working(task, host, turns=1)
    agent.prompt()
    agent.tool()
    assert agent.stop(**fields) == ""
    assert "is due" in agent.stop()


def test_the_end_of_a_turn_silently_keeps_work_and_words(task):
    transcript = Codex(task).user("Never drop a column").edit("app/db.py")
    agent, before, work = Hooked(task, "codex", transcript), notes(task), task.read("app/db.py")
    index = (task.root / ".git/index").read_bytes()
    assert agent.stop() == ""
    assert (notes(task), (task.root / ".git/index").read_bytes()) == (before, index)
    task.git("reset", "--hard")
    assert agent.stop() == ""
    transcript.path.unlink()
    brief = task.onward("resume")
    assert "Never drop a column" in brief
    assert "gone from app/db.py" in brief
    task.onward("restore")
    assert task.read("app/db.py") == work
    assert task.git("add", "--dry-run", "-A") == "add 'app/db.py'\n"


@pytest.mark.parametrize(
    ("host", "env"), [("copilot", {"COPILOT_CLI": "1"}), ("cursor", {"CURSOR_VERSION": "3"})]
)
def test_an_event_delivered_under_two_names_acts_once(task, host, env):
    native, twin = working(task, host, turns=2), Hooked(task)
    twin.id = native.id
    assert "Goal: Move" in twin.start(env=env)
    assert set(twin.reply) == REPLIES[host][0]
    assert native.start(env=env) == ""
    assert native.prompt("One", env=env) == twin.prompt("One", env=env) == ""
    native.tool(env=env)
    assert "2 turns" in twin.prompt("Two", env=env)
    assert native.prompt("Two", env=env) == native.tool(env=env) == ""
    assert "is due" in native.stop(env=env)
    assert twin.stop(env=env) == ""


def test_a_second_start_is_a_repeat_though_the_brief_has_changed_since(task):
    native, twin, env = Hooked(task, "copilot"), Hooked(task), {"COPILOT_CLI": "1"}
    twin.id = native.id
    assert "Goal: Move" in native.start(env=env)
    task.note("rule", "Keep the old tables")
    assert twin.start(env=env) == ""


def test_hooks_can_be_turned_off(task):
    assert Hooked(task).start(env={"ONWARD": "off"}) == ""
    configure(task, enabled=False)
    assert Hooked(task).start() == ""
    assert "turned off in config.toml" in task.onward("doctor")


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["claude-code"], ""),
        (["claude-code"], "{broken"),
        (["claude-code"], "[1, 2]"),
        (["claude-code"], '{"hook_event_name": "Teleport", "session_id": "s"}'),
        (["codex"], '{"hook_event_name": "Stop"}'),
        (["cursor", "stop"], '{"conversation_id": "s", "workspace_roots": 7}'),
        (["kiro", "start"], '{"session_id": "s"}'),
        (["--bogus"], "{}"),
        ([], "{}"),
    ],
)
def test_a_bad_call_exits_0_in_silence_and_is_logged(task, arguments, stdin):
    done = task.call("hook", *arguments, stdin=stdin)
    assert (done.stdout, done.stderr) == ("", "")
    assert len(task.read("../.local/share/onward/hooks.log").splitlines()) == 1


@pytest.mark.parametrize("fault", ["conflict markers", "not valid TOML", "git is missing"])
def test_a_broken_project_is_logged_for_doctor(task, home, fault):
    env = {"PATH": str(home)} if "git" in fault else {}
    if "markers" in fault:
        task.write(FILE, "<<<<<<< ours\n")
    elif "TOML" in fault:
        task.write(".onward/config.toml", "= =")
    agent = Hooked(task)
    assert ("Goal: Move" in agent.start(env=env)) == ("git" in fault)
    assert agent.stop(env=env) == ""
    assert fault in errors(task)[0]


def test_a_hostile_id_or_a_damaged_state_does_no_harm(task, home):
    agent = Hooked(task)
    agent.id = "../../../planted"
    agent.prompt()
    (state,) = (home / ".local/share/onward/sessions").glob("*.json")
    state.write_text('{"turns": "many", "recent": 3')
    assert "Goal: Move" in agent.start()
    assert not list(home.glob("**/planted*"))


@pytest.mark.parametrize("sends", [True, False])
def test_a_hook_never_waits_for_stdin_to_close(task, sends):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([ONWARD, "hook", "claude-code"], cwd=task.root, **pipes) as hook:
        payload = json.dumps({"a": {}} | Hooked(task).payload("SessionStart")).encode()
        for piece in (payload[:8], payload[8:]) if sends else ():
            os.write(hook.stdin.fileno(), piece)
            time.sleep(0.2)
        assert hook.wait(60) == 0
        assert (b"Goal: Move" in hook.stdout.read()) == sends


@pytest.mark.parametrize("host", EVENTS)
def test_a_hook_with_nothing_to_say_imports_next_to_nothing(task, host):
    agent = working(task, host)
    agent.start()  # which digests the config
    script = (
        "import sys, os, json, re; before = set(sys.modules); from onward.cli.main import main;"
        "main(sys.argv[1:]); print(*{m for m in set(sys.modules) - before if 'onward' not in m})"
    )
    for event in EVENTS[host][1:3]:
        stdin = json.dumps(agent.payload(event, prompt="Rename it", tool_name="Edit"))
        loaded = task.run(sys.executable, "-c", script, "hook", host, event, stdin=stdin).stdout
        assert set(loaded.split()) <= {
            "__future__",
            "collections.abc",
            "contextlib",
            "errno",
            "fcntl",
            "gc",
            "zlib",
        }


def test_the_gate_s_defaults_are_the_config_s():
    assert [Config().hooks, Config().turns, Config().minutes] == gate.DEFAULTS


@pytest.mark.skipif(not (SHARED / "hosts/recorded").is_dir(), reason="no recorded payloads here")
@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_recorded_conversation_s_hooks(task, host):
    lines = (SHARED / f"hosts/recorded/{host}/session.hooks.jsonl").read_text().splitlines()
    payloads = [json.loads(line) | {"cwd": str(task.root)} for line in lines]
    answered = [p["hook_event_name"] for p in payloads if Hooked(task).deliver(p, host)]
    assert set(answered) == {"SessionStart"}
    assert errors(task) == []


def test_the_task_follows_the_agent_into_a_submodule_or_a_second_root(task, home):
    agent = working(task)
    agent.start()
    task.git("init", "vendored")
    assert "Goal: Move" in agent.start("compact", cwd=str(task.root / "vendored"))
    assert "Goal: Move" in Hooked(task, "cursor").start(workspace_roots=[str(home), str(task.root)])


def test_copilot_in_vs_code_finds_the_brief_under_its_own_name_for_the_event(task):
    agent, sent = Hooked(task, "copilot"), {"session_id": "v1", "cwd": str(task.root)}
    agent.deliver(sent | {"hook_event_name": "SessionStart"}, "copilot", "sessionStart")
    nested = agent.reply["hookSpecificOutput"]
    assert nested["hookEventName"] == "SessionStart"
    assert "Goal: Move the orders API" in nested["additionalContext"]


@pytest.mark.parametrize("trouble", [{}, {"ONWARD": "off"}, {"PATH": "/nowhere"}, {"BAD": "{"}])
def test_cursors_gate_always_gets_an_answer(repo, trouble):
    repo.onward("init", "--agent", "cursor", "--yes")
    [hook] = json.loads(repo.read(".cursor/hooks.json"))["hooks"]["preToolUse"]
    sent = trouble.get("BAD") or json.dumps(Hooked(repo, "cursor").payload("preToolUse"))
    env = repo.environment | trouble
    said = subprocess.check_output(hook["command"], shell=True, input=sent, text=True, env=env)
    assert json.loads(said) == {}
