"""The Agent Skill is valid and small, and everything that it tells an agent to do works."""

import json
import re

from onward.commands.table import COMMANDS
from onward.install import shipped_files
from tests.project import blocks

SKILL = shipped_files.skill_files()["SKILL.md"]
DESCRIPTION = re.search(r'description: "(.*)"', SKILL)[1]


def test_the_installed_skill_is_valid_and_small(repo):
    repo.onward("init", "--agent", "codex", "--yes")
    assert "Valid skill" in repo.run("agentskills", "validate", ".agents/skills/onward").stdout
    assert len(DESCRIPTION) <= 200  # the limit of Claude apps
    assert len(SKILL.split()) < 700
    assert set(re.findall(r"\]\((.+?)\)", SKILL)) == shipped_files.skill_files().keys() - {
        "SKILL.md"
    }


def test_every_command_in_the_skill_runs(repo):
    repo.write("test_orders.py", "def test_orders():\n    assert True\n")
    for name, text in shipped_files.skill_files().items():
        repo.run("bash", "-ec", "".join(blocks(shipped_files.SKILL / name, "sh")))
        for command in dict.fromkeys(re.findall(r"`onward ([^`]+)`", text)):
            if command in ("resolve ID", "finish --keep ID"):
                repo.onward("switch", repo.json("tasks", "--all")["tasks"][0]["name"])
                repo.onward(*command.split()[:-1], repo.note("step", command))
            elif command in (
                "check",
                "check --accept",
                "read CITE",
                "start",
                "sync",
                "experiment run",
            ):
                word, _, flag = command.replace(" CITE", "").partition(" --")  # they need more
                assert not flag or flag in COMMANDS[word].arguments
                assert word in COMMANDS
            else:
                repo.onward(*command.split())


def test_notes_written_without_the_command_are_read(repo):
    (text,) = blocks(shipped_files.SKILL / "references/by-hand.md", "markdown")
    repo.write(".onward/tasks/orders-api/task.md", text)
    report = repo.json("resume")
    found = " ".join(f"{entry['kind']}:{entry['source']}" for entry in report["entries"])
    assert found == "next:agent step:agent rule:user dead-end:agent fact:tool"
    assert "Done when All tests pass" in report["brief"]


def test_the_skill_never_tells_an_agent_to_commit_or_push():
    assert not re.search(r"(?i)\bcommit|git push", "".join(shipped_files.skill_files().values()))


def test_each_trigger_of_the_description_has_an_activation_case():
    cases = json.loads((shipped_files.SKILL / "evals/activation.json").read_text(encoding="utf-8"))[
        "cases"
    ]
    positive = " ".join(case["prompt"].lower() for case in cases if case["load"])
    assert all(phrase.lower() in positive for phrase in re.findall(r"'(.+?)'", DESCRIPTION))
    assert sum(not case["load"] for case in cases) >= 5
