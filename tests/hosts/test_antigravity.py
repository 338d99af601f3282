"""Antigravity CLI, on files in the shape of the sample that entireio/cli publishes."""

import json

from tests.hosts.killed_run import requests
from tests.whole_transcripts import Antigravity, put


def test_results_meet_their_calls_in_the_order_of_the_steps_not_of_the_lines(repo):
    agent = Antigravity(repo).user("Fix the export")
    calls = [
        {"name": "write_to_file", "args": {"TargetFile": '"denied.py"'}},
        {"name": "run_command", "args": {"CommandLine": '"grep \\"a b\\" c"'}},
    ]
    agent.step("PLANNER_RESPONSE", tool_calls=calls).step("CODE_ACTION", status="ERROR")
    agent.step("RUN_COMMAND", "The command exited with code 2.\nOutput:\n", exit_code=2)
    agent.path.write_text("".join(reversed(agent.path.read_text().splitlines(keepends=True))))
    recovered = repo.json("resume")["recovered"]
    assert recovered["commands"] == [{"command": 'grep "a b" c', "exit_code": 2}]
    assert recovered["files"] == []


def test_a_command_in_the_background_has_no_outcome_until_it_is_told(repo):
    agent = Antigravity(repo).user("Fix the export").begin("make")
    agent.step("RUN_COMMAND", f"with task id: {agent.id}/task-3\n", status="RUNNING")
    assert repo.json("resume")["recovered"]["commands"] == [{"command": "make", "exit_code": None}]
    told = f"[Message] sender={agent.id}/task-3 content=Command exited with code 1"
    agent.step("SYSTEM_MESSAGE", told, "SYSTEM")
    agent.step("ERROR_MESSAGE", "Individual quota reached", "SYSTEM")
    report = repo.json("resume")
    assert report["recovered"]["commands"] == [{"command": "make", "exit_code": 1}]
    assert "Now: Antigravity, cut off by a usage limit" in report["brief"]


def test_one_that_the_history_lacks_is_found_as_its_folders_latest(repo):
    agent = Antigravity(repo).user("Fix the export")
    (agent.path.parents[4] / "history.jsonl").unlink()
    assert "no conversation to recover" in repo.onward("resume")
    put(agent.path.parents[4] / "cache/last_conversations.json", {str(repo.root): agent.id})
    assert requests(repo) == requests(repo, "--from", agent.path) == ["Fix the export"]


def test_its_hooks_greet_once_and_always_answer_in_its_own_terms(task):
    task.onward("init", "--agent", "antigravity", "--yes")
    hooks = json.loads(task.read(".agents/hooks.json"))["onward"]
    sent = json.dumps({"conversationId": "c1", "workspacePaths": [str(task.root)]})

    def reply(event, **options):
        command = hooks[event][0]["command"]
        return json.loads(
            task.run("/bin/sh", "-c", command, stdin=sent, cwd="..", **options).stdout
        )

    (step,) = reply("PreInvocation")["injectSteps"]
    assert "Goal: Move the orders API" in step["ephemeralMessage"]
    assert reply("PreInvocation") == reply("Stop") == reply("Stop", env={"PATH": "/nowhere"}) == {}
    assert set(hooks) == {"PreInvocation", "Stop"}


def test_a_missing_or_failed_result_does_not_shift_the_next(repo):
    agent = Antigravity(repo).user("Fix the export")
    calls = [{"name": "run_command", "args": {"CommandLine": line}} for line in ("make", "ls")]
    edit = {"name": "write_to_file", "args": {"TargetFile": "a.py"}}
    agent.step("PLANNER_RESPONSE", tool_calls=[edit, *calls, {"name": "list_dir"}])
    agent.step("ERROR_MESSAGE", "invalid arguments", "SYSTEM").index += 1
    agent.step("RUN_COMMAND", "The command completed successfully.")
    recovered = repo.json("resume")["recovered"]
    assert [one["exit_code"] for one in recovered["commands"]] == [None, 0]
    assert recovered["files"] == []


def test_a_second_rewind_may_go_further_back(repo):
    agent = Antigravity(repo).user("Explain the export").finish("CSV.")
    agent.user("Add a header").finish("Added.").user("Quote it").finish("Quoted.")
    agent.rewind(1).user("Drop the table").finish("Dropped.")
    agent.rewind(3).user("Add a footer").finish("Added.").user("Sort it")
    assert requests(repo) == ["Explain the export", "Add a footer", "Sort it"]


def test_a_prompt_that_is_written_again_is_no_rewind(repo):
    agent = Antigravity(repo).user("Fix the export").edit("app/db.py")
    agent.append(json.loads(agent.path.read_text().splitlines()[0]) | {"status": "CLEARED"})
    assert repo.json("resume")["recovered"]["files"] == ["app/db.py"]
