"""Three real agents at once: two in one checkout, and one in a work tree that it makes."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live.agents import ClaudeCode, Codex
from tests.live.model import Model, Turn

pytestmark = pytest.mark.host

# By task, what only its agent may be given: the user's order, its file, and its tests' result.
MARKS = {
    "add": r"add_zone|calc\.py|1,?101 passed",
    "docs": r"docs_zone|GUIDE\.md|1,?102 passed",
    "mul": r"mul_zone|mul\.py|1,?103 passed",
}


@pytest.fixture
def models():
    servers = [Model() for _ in range(3)]
    yield servers
    for server in servers:
        server.shutdown()
        server.server_close()


def meet(agent, name, step):
    """Wait for the two others, so that all three are in mid-turn at the same moment."""
    folder = agent.project.home / "tmp"
    count = f"$(ls '{folder}' | grep -c '^{step}-')"
    wait = f"for n in $(seq 600); do [ {count} = 3 ] && break; sleep 0.1; done"
    return agent.run(f"touch '{folder}/{step}-{name}'; {wait}")._replace(words="Waiting.")


def run_tests(agent, passed, folder="."):
    return agent.run(f"cd {folder} && sh run_tests.sh {passed}")


def write(agent, path, text):
    return Turn("", "Write", {"file_path": str(agent.project.root / path), "content": text})


def again(agent, id, prompt, *script, flags=()):
    agent.model.script[:], agent.model.requests[:] = script, []
    agent.project.run(agent.program, "-p", "--resume", id, *flags, prompt, env=agent.variables)
    return agent.model.requests[-1] if agent.model.requests else ""


def texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)


def last_brief(request, task):
    """Return the last brief of that task that the model was sent."""
    briefs = [text for text in texts(json.loads(request)) if f"# {task} · " in text]
    return briefs[-1].rpartition(f"# {task} · ")[2]


def assert_only_its_own(brief, task):
    own = re.sub(r"(?m)^## (?:Other tasks|Also here).*\n(?:- .*\n)*", "", brief)
    own = re.sub(r"(?m)^Tree: .*?(?:Uncommitted: (.*?) \(this task\).*)?$", r"\1", own)
    for name, marks in MARKS.items():
        found = [bool(re.search(mark, own)) for mark in marks.split("|")]
        assert found == [name == task] * 3, brief


def test_each_of_three_agents_is_told_only_its_own(calc, models):
    adder, maker = ClaudeCode(calc, models[0]), ClaudeCode(calc, models[1])
    writer = Codex(calc, models[2])
    adder.install("--user")
    writer.install()
    calc.write("run_tests.sh", 'echo "$1 passed in 0.10s"\n')
    calc.write("GUIDE.md", "Old\n")
    calc.write(".gitignore", ".trees/\n")
    calc.commit("Set up")

    def add():
        adder.ask(
            "Implement add. Never touch add_zone.",
            adder.run("onward start 'Implement add' --name add"),
            meet(adder, "add", "started"),
            *adder.edit("calc.py", "    return 0", "    return a + b"),
            run_tests(adder, 1101),
            meet(adder, "add", "edited"),
            adder.run("onward checkpoint --now 'add works' --next 'Implement sub'"),
        )

    def multiply():
        maker.ask(
            "Write a multiplier, in a new work tree. Never touch mul_zone.",
            maker.run("git worktree add -b mul .trees/mul"),
            maker.run("(cd .trees/mul && onward start 'Write a multiplier' --name mul)"),
            meet(maker, "mul", "started"),
            write(maker, ".trees/mul/mul.py", "def mul(a, b):\n    return a * b\n"),
            maker.run("(cd .trees/mul && sh run_tests.sh 1103)"),
            meet(maker, "mul", "edited"),
            maker.run("onward checkpoint --now 'mul works' --next 'Ask for a review'"),
        )

    def document():
        writer.kill_during(
            "Reword the guide. Never touch docs_zone.",
            writer.run("onward start 'Reword the guide' --name docs"),
            meet(writer, "docs", "started"),
            *writer.edit("GUIDE.md", "Old", "New"),
            run_tests(writer, 1102),
            meet(writer, "docs", "edited"),
        )

    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(work) for work in (add, multiply, document)]:
            job.result()
    rows = {row["task"]: row for row in calc.json("conversations")["conversations"]}
    assert {task: row["files"] for task, row in rows.items()} == {
        "add": ["calc.py"],
        "docs": ["GUIDE.md"],
        "mul": ["mul.py"],
    }
    assert rows["mul"]["folder"] == str(calc.root / ".trees/mul")

    for agent, task in ((adder, "add"), (maker, "mul")):
        again(agent, rows[task]["id"], "/compact", Turn("<summary>Nothing is kept.</summary>"))
        assert_only_its_own(last_brief(again(agent, rows[task]["id"], "What is left?"), task), task)

    script = adder.run("sleep 1"), adder.run("onward note fact Forked"), adder.run("onward resume")
    sent = again(adder, rows["add"]["id"], "Try another way", *script, flags=["--fork-session"])
    assert re.search(r"Noted fact \w+ in add\.", sent)
    assert_only_its_own(last_brief(sent, "add"), "add")

    brief = last_brief(adder.ask("Take over the guide", adder.run("onward resume docs")), "docs")
    assert "Codex, cut off" in brief
    assert_only_its_own(brief, "docs")

    calc.git("-C", ".trees/mul", "add", "mul.py")
    calc.git("-C", ".trees/mul", "commit", "-m", "Multiply")
    calc.git("merge", "--squash", "mul")
    calc.git("commit", "-m", "Write a multiplier (#41)")
    sent = again(maker, rows["mul"]["id"], "Is it merged?", maker.run("onward finish"))
    assert "mul has landed in main" in sent
    assert "Finished mul." in sent
    assert [task["name"] for task in calc.json("tasks")["tasks"]] == ["add", "docs"]


def test_claude_code_takes_its_task_into_the_work_tree_that_it_enters(calc, model):
    claude = ClaudeCode(calc, model)
    claude.allow("Bash", "EnterWorktree")
    claude.install("--user")
    tree = ".claude/worktrees/mul"
    claude.ask(
        "Write a multiplier",
        claude.run("onward start 'Write a multiplier' --name mul && onward note rule 'No floats'"),
        Turn("", "EnterWorktree", {"name": "mul"}),
        write(claude, f"{tree}/mul.py", "def mul(a, b):\n    return a * b\n"),
        claude.run("sleep 1; onward checkpoint --now Written"),
    )
    brief = calc.onward("resume", cwd=tree)
    assert "Now: Written" in brief
    assert "No floats" in brief
    assert "mul.py (this task)" in brief


def import_conversations(codex):
    """Do what the user's yes to Codex's offer does."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = codex.project.environment | codex.variables
    with subprocess.Popen([codex.program, "app-server"], env=env, **pipes) as server:
        messages = map(json.loads, server.stdout)

        def call(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            return next(message for message in messages if message.get("id") == method)["result"]

        call("initialize", clientInfo={"name": "test", "version": "0"})
        found = call("externalAgentConfig/detect", includeHome=True)["items"]
        sessions = [item for item in found if item["itemType"] == "SESSIONS"]
        call("externalAgentConfig/import", migrationItems=sessions)
        next(one for one in messages if one.get("method") == "externalAgentConfig/import/completed")


def test_codex_s_copy_of_a_conversation_is_the_same_open_work(calc, model):
    claude, codex = ClaudeCode(calc, model), Codex(calc, model)
    claude.kill_during(
        "Implement add and sub", *claude.edit("calc.py", "    return 0", "    return a + b")
    )
    import_conversations(codex)
    assert len(calc.json("conversations")["conversations"]) == 1
    assert "Goal: Implement add and sub" in calc.onward("resume")
    (original,) = calc.home.glob(claude.transcripts)
    original.unlink()
    brief = calc.onward("resume")
    assert "Codex conversation" in brief
    assert "Goal: Implement add and sub" in brief
    assert "The agent edited calc.py" in brief
