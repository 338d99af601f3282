"""What the user tells one vendor's agent reaches the other's."""

import json

import pytest

from tests.live.agents import ClaudeCode, Codex
from tests.live.model import Turn

pytestmark = pytest.mark.host

RULE = "Add a changelog line with each commit"
NOTES = [
    {
        "kind": "rule",
        "text": RULE,
        "quote": "update the changelog",
        "why": "the user's wish",
        "match": ["git commit"],
    }
]


def corrected_twice(calc, model):
    claude, codex = ClaudeCode(calc, model), Codex(calc, model)
    claude.allow()  # what `init` pre-approves must be enough
    claude.install("--user")
    codex.install()
    claude.ask("Implement add", *claude.edit("calc.py", "    return 0", "    return a + b"))
    claude.ask("did you update the changelog?", Turn("Not yet. Now I have."), again=True)
    claude.ask("Implement sub", *claude.edit("calc.py", "    return None", "    return a - b"))
    claude.ask("please update the changelog too", Turn("Updated."), again=True)
    return claude, codex


def test_claude_code_learns_a_rule_and_codex_gets_it_at_its_start_and_its_commit(calc, model):
    claude, codex = corrected_twice(calc, model)
    sent = codex.ask("Look around")
    assert "not confirmed as rules" in sent
    assert "Once the user's work is done" not in sent  # `codex exec` is headless

    data = json.dumps({"notes": NOTES}).replace("'", "\\u0027")
    filing = f"echo '{data}' | onward learn --input -"  # as `learn` says
    sent = claude.ask("Run onward learn", claude.run("onward learn"), claude.run(filing))
    assert "Once the user's work is done" not in sent  # and so is `claude -p`
    assert "In 2 conversations" in sent
    assert f"Saved: {RULE}" in sent

    codex.ask("Commit the work", codex.run("git status"), codex.run("git commit -am 'Calculate'"))
    at_start, after_status, after_commit = model.requests
    assert f"{RULE}. Why: the user's wish (learnt from the user's words" in at_start
    assert "not confirmed as rules" not in at_start
    assert "A rule bears on this" not in after_status
    assert f"A rule bears on this: {RULE}" in after_commit


def test_codex_reads_the_words_in_its_sandbox_and_files_by_mcp(calc, model):
    claude, codex = corrected_twice(calc, model)
    codex.wait_for_the_mcp_server()
    sent = codex.ask("Learn", codex.run("onward learn"), codex.use("learn", {"notes": NOTES}))
    assert "In 2 conversations" in sent
    assert "use Onward's MCP tool learn" in sent
    assert RULE in claude.ask("Hello")


def test_claude_code_is_working_while_it_lives_and_cut_off_once_it_is_killed(calc, model):
    claude = ClaudeCode(calc, model)
    claude.install()
    payload = {"hook_event_name": "SessionStart", "session_id": "other", "cwd": str(calc.root)}
    calc.write("../payload.json", json.dumps(payload))
    look = claude.run("onward hook claude-code < ../payload.json > ../opening.json")
    claude.kill_during("Implement add and sub", claude.run("sleep 1"), look)
    assert "Working now here: Claude Code" in calc.read("../opening.json")
    assert "Cut off here" in claude.ask("Hello")
