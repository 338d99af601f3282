from tests.project import pytest_like


def test_finish_closes_and_switch_reopens(task):
    task.note("step", "Left undone")
    assert "1 step left open" in task.onward("finish", "--outcome", "Merged")
    assert task.json("tasks")["tasks"] == []
    assert [(t["name"], t["open"]) for t in task.json("tasks", "--all")["tasks"]] == [
        ("migrate", False)
    ]
    assert "onward switch migrate" in task.error("note", "fact", "x", "--task", "migrate")
    assert "Merged" in task.onward("resume", "migrate")
    assert task.json("resume")["task"] is None
    assert "Finished. Merged" in task.onward("log")
    task.onward("switch", "migrate")
    assert task.json("resume")["task"]["open"]


def test_finish_says_what_is_unmet_and_carries_what_lasts_once(task):
    task.write("test.sh", pytest_like(3, 1))
    task.call("check", "--", "sh", "test.sh", status=1)
    task.notes(
        [
            {"kind": "step", "text": "Convert refunds"},
            {"kind": "dead-end", "text": "The SQLAlchemy future shim", "why": "it hides warnings"},
            {"kind": "decision", "text": "Keep the base"},
            {"kind": "decision", "text": "Freeze merges", "until": "tomorrow"},
            {"kind": "rule", "text": "Only here"},
        ]
    )
    text = task.onward("finish")
    assert (
        "- Open step: Convert refunds\n- Unmet check: `sh test.sh` gave 3 passed, 1 failed\n"
        in text
    )
    assert "Carried into project memory: 1 dead end, 1 decision." in text
    assert "  - Why: it hides warnings\n  - From: migrate" in task.read(".onward/memory.md")
    task.onward("switch", "migrate")
    assert task.texts().count("Keep the base") == 1
    assert task.json("finish")["carried"] == []
    assert "shim" not in task.onward("start", "Restyle the login page") + task.onward("resume")
    task.note("decision", "keep the base!")
    assert task.json("finish")["carried"] == []
    line = "The SQLAlchemy future shim. Why: it hides warnings (dead end, from migrate, 20"
    assert line in task.onward("start", "Upgrade billing to SQLAlchemy 2.1")
    assert line in task.onward("resume")


def test_rules_and_facts_are_named_and_can_be_kept_also_afterwards(task):
    rule, fact = task.note("rule", "No new dependencies"), task.note("fact", "CI is slow")
    told = task.onward("finish", "--keep", rule)
    assert f"- fact: CI is slow ({fact})" in told
    assert "- rule" not in told
    task.onward("start", "Export the orders")
    assert task.texts() == ["No new dependencies"]
    task.onward("finish", "--keep", fact)
    assert task.texts() == ["No new dependencies", "CI is slow"]
    assert len(task.json("tasks")["tasks"]) == 1


def test_a_finished_task_has_no_next_action_and_no_job(task):
    task.note("waiting", "Training run 12")
    task.onward("checkpoint", "--next", "Merge it")
    task.onward("finish")
    brief = task.onward("resume", "migrate")
    assert "Next: nothing" in brief
    assert "Merge it" not in brief
    assert "job" not in brief
