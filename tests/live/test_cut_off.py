"""A turn that a usage limit or the user ends: its work is kept, and the agent stays stopped."""

import json
import signal
import subprocess
import time
from urllib.request import Request, urlopen

import pytest

from tests.live.agents import ClaudeCode, Codex, OpenCode
from tests.live.model import USAGE_LIMIT, Turn

pytestmark = pytest.mark.host

WORK = "def retry():\n    return 3\n"


def test_with_no_task_a_file_outlives_a_usage_limit_and_git_clean(calc, model):
    agent = ClaudeCode(calc, model)
    agent.install("--user")
    write = Turn("", "Write", {"file_path": str(calc.root / "retry.py"), "content": WORK})
    agent.ask("Write the retry helper", write, USAGE_LIMIT, status=1)
    (snapshot,) = calc.json("snapshots")["snapshots"]
    assert snapshot["files"] == ["retry.py"]
    assert "usage limit" in agent.ask("Tidy the repository", agent.run("git clean -fdx"))
    assert sorted(path.name for path in calc.root.iterdir()) == [".git", "calc.py", "test_calc.py"]
    assert "`onward restore` brings it back" in calc.onward("resume")
    assert calc.onward("restore") == "Restored: retry.py\n"
    assert calc.read("retry.py") == WORK


@pytest.mark.parametrize("host", [ClaudeCode, Codex])
def test_an_interrupted_turn_s_work_is_kept(calc, model, host):
    agent = host(calc, model)
    agent.install("--user")
    agent.kill_during("Write the helper", agent.run("echo 1 > retry.py"), first=signal.SIGINT)
    calc.git("clean", "-fd")
    assert calc.onward("restore") == "Restored: retry.py\n"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("is_stopped", [True, False])
def test_only_an_agent_that_ended_by_itself_is_asked_for_a_checkpoint(
    calc, model, is_stopped, host=OpenCode
):
    agent = host(calc, model)
    agent.install("--user")
    calc.write(".onward/config.toml", "[hooks]\nturns = 1\nminutes = 0.0001\n")
    last = "touch running; sleep 60" if is_stopped else "true"
    model.script[:] = [
        agent.run("onward start 'Fix calc'"),
        *agent.edit("calc.py", "    return 0", "    return a + b"),
        agent.run(last),
        Turn("Done."),
    ]
    place = {"cwd": calc.root, "env": calc.environment | agent.variables}
    serve = [agent.command("", again=False)[0], "serve", "--hostname", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True, **place) as server:
        try:
            url = next(line for line in server.stdout if "listening on" in line).split()[-1]

            def post(path, body):
                headers = {"Content-Type": "application/json"}
                with urlopen(Request(url + path, json.dumps(body).encode(), headers)) as reply:
                    return json.loads(reply.read() or "{}")

            session = f"/session/{post('/session', {})['id']}"
            post(f"{session}/prompt_async", {"parts": [{"type": "text", "text": "Fix calc.py"}]})
            if is_stopped:
                wait_for((calc.root / "running").exists)
                post(f"{session}/abort", {})
                wait_for(lambda: "running" in calc.onward("snapshots"))
                time.sleep(3)  # in which a prompt from the plugin would reach the model
                assert len(model.requests) == 3
            else:
                wait_for(lambda: any("is due. Save one" in sent for sent in model.requests))
        finally:
            server.kill()
