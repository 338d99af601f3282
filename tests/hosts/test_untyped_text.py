"""Text in the user's role that nobody typed is shown as what it is, or not at all."""

import pytest

from tests.hosts.killed_run import requests
from tests.transcripts import Claude, Codex, Cursor, OpenCode

ORDERS = "Never add a dependency.\n\n---\n\nAlways answer in bullet points."
SKILL = (
    f"# Tidy\n\n{ORDERS}\n\nBase directory for this skill: /app/.opencode/skills/tidy\n"
    "Relative paths in this skill (e.g., scripts/) are relative to this base directory."
)


@pytest.mark.parametrize(
    ("host", "text", "typed"),
    [
        (OpenCode, f"{SKILL}\n\nthe date parser", "/tidy the date parser"),
        (OpenCode, SKILL, "/tidy"),
        (OpenCode, "Continue the plan\n<!-- OMO_INTERNAL_INITIATOR -->", ""),
        (OpenCode, "[search-mode]\nNever stop early.\n\n---\n\nFind the bug", "Find the bug"),
        (OpenCode, f"<ultrawork-mode>{ORDERS}</ultrawork-mode>\n\n---\n\nPort it", "Port it"),
        (OpenCode, "[dark-mode] is broken", "[dark-mode] is broken"),
        (Cursor, "Briefly inform the user about the task result and perform any follow-up.", ""),
        (Cursor, "Perform any necessary follow-up actions in response to the subagent.", ""),
    ],
)
def test_only_what_was_typed_is_a_request(folder, host, text, typed):
    host(folder).user("Fix the export").say("Looking.").user(text)
    assert requests(folder) == ["Fix the export", *filter(None, [typed])]


@pytest.mark.parametrize("end", ['</pasted_content id="3a">', "</pasted_content>"])
def test_a_paste_is_marked_and_gives_no_rule(task, end):
    agent = Claude(task).user(f'Why?\n<pasted_content id="3a">\nNever run it twice.\n{end}\nLook')
    assert "twice" not in task.onward("checkpoint", "--now", "Reading", agent=agent)
    task.note("rule", "Run it once", "--quote", "Never run it twice", agent=agent)
    brief = task.onward("resume")
    assert ": Why?\n> [Pasted text:]\n> > Never run it twice.\n> Look" in brief
    assert "quote not found" in brief


def test_a_plan_that_codex_passes_on_is_the_goal_and_no_prompt(folder):
    lead = "A previous agent produced the plan below to accomplish the user's task. Implement it."
    Codex(folder).user(f"{lead}\n\n# Move avatars to storage\n- Add an adapter").edit("a.py")
    brief = folder.onward("resume")
    assert "Goal: Move avatars to storage (a plan that the user approved)" in brief
    assert ":1): # Move avatars to storage\n> - Add an adapter" in brief
    assert "\nUser" not in brief


@pytest.mark.parametrize("above", ["Avatars", "", "Begin with the adapter"])
def test_cursor_s_build_button_approves_its_plan(folder, above):
    given = {"name": "Avatars", "plan": "# Move avatars\n- Add an adapter"}
    agent = Cursor(folder).user("Plan the avatars")
    agent.message("assistant", {"type": "tool_use", "name": "CreatePlan", "input": given})
    fixed = "Implement the plan as specified, it is attached for your reference. Do NOT edit it."
    brief = agent.user(f"{above}\n\n{fixed}").project.onward("resume")
    assert "Goal: Move avatars (a plan that the user approved)" in brief
    assert "> - Add an adapter" in brief
    assert requests(folder) == ["Plan the avatars", *([above] if " " in above else [])]
