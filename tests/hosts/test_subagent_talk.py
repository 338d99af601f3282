"""A subagent's task and words are read as its own, wherever the host writes them."""

import json

import pytest

from onward.hosts import events, table
from tests.transcripts import Gemini

TASK, FINDING = "Find the rounding bug", "It is `cents < 0` & nothing else"
BOTH = [("task", TASK), ("subagent", FINDING)]


def claude(role, text, **fields):
    return {"type": role, "isSidechain": True, "message": {"content": text}, **fields}


def copilot(role, text, **data):
    return {"type": f"{role}.message", "agentId": "a1", "data": {"content": text, **data}}


def qwen(role, text, is_subagent=True):
    place = {"sessionId": "s1", "parentUuid": None, "isSidechain": is_subagent}
    return {"type": role, "message": {"parts": [{"text": text}]}, **place}


def gemini(kind):
    return [
        {"sessionId": "s2", "projectHash": "0", "kind": kind},
        {"id": "1", "type": "user", "content": [{"text": TASK}]},
        {"id": "2", "type": "gemini", "content": ""},
        {"id": "3", "type": "gemini", "content": FINDING},
    ]


def letta(role, block):
    return {"type": "message", "message": {"id": role, "role": role, "content": [block]}}


def letta_notification(result):
    text = f"<task-notification>\n<result>{result}</result>\n</task-notification>"
    return letta("user", {"type": "text", "text": text})


LETTA_CALL = {"type": "toolCall", "id": "c1", "name": "Agent", "arguments": {"prompt": TASK}}
LETTA_REPORT = (
    "subagent_type=general-purpose subagent_id=1 subagent_status=success\n\n"
    "It is `cents &lt; 0` &amp; nothing else"
)
DIALOGUES = {
    "Claude Code": ("claude-code", [claude("user", TASK), claude("assistant", FINDING)], BOTH),
    "Claude Code's own text": ("claude-code", [claude("user", "A skill", isMeta=True)], []),
    "Copilot": (
        "copilot",
        [copilot("user", TASK), copilot("assistant", ""), copilot("assistant", FINDING)],
        BOTH,
    ),
    "Copilot's own text": ("copilot", [copilot("user", "A skill", source="skill-pdf")], []),
    "Qwen Code": ("qwen-code", [qwen("user", TASK), qwen("assistant", FINDING)], BOTH),
    "Qwen Code's main agent": ("qwen-code", [qwen("user", TASK, False)], [("user", TASK)]),
    "Gemini CLI": ("gemini-cli", gemini("subagent"), BOTH),
    "Gemini CLI's main agent": ("gemini-cli", gemini("main"), [("user", TASK), ("agent", FINDING)]),
    "Letta": ("letta", [letta("assistant", LETTA_CALL), letta_notification(LETTA_REPORT)], BOTH),
    "Letta's background command": ("letta", [letta_notification("$ make\n\nDone")], []),
}


def speaker(event):
    if isinstance(event, events.SubagentMessage):
        return "task" if event.is_task else "subagent"
    return {events.Prompt: "user", events.AgentMessage: "agent"}.get(type(event))


@pytest.mark.parametrize(("host", "records", "expected"), DIALOGUES.values(), ids=DIALOGUES)
def test_who_said_what(host, records, expected):
    talk, state = [], {}
    for record in records:  # a new reader each time, as when a transcript grows between readings
        reader = table.transcript_format(host).reader()
        vars(reader).update(state)
        talk += [(speaker(e), e.text) for e in reader.events(record) if speaker(e) and e.text]
        state = json.loads(json.dumps(vars(reader)))
    assert talk == expected


def test_the_files_of_gemini_s_subagents_belong_to_their_conversation(repo):
    agent = Gemini(repo).user("Fix the rounding of refunds")
    main = agent.path
    agent.path = main.with_name(agent.id) / "s2.jsonl"
    agent.path.parent.mkdir()
    agent.append(gemini("subagent")[0]).user(TASK).edit("app/db.py")
    form = table.transcript_format("gemini-cli")
    assert form.helpers(str(main)) == [str(agent.path)]
    assert [place.folder for place in form.beside(str(agent.path))] == [str(repo.root)]
    recovered = repo.json("resume")["recovered"]
    assert recovered["requests"] == ["Fix the rounding of refunds"]
    assert recovered["files"] == ["app/db.py"]
