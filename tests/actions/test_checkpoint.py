import json

import pytest

TASK_FILE = ".onward/tasks/migrate/task.md"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "must be a JSON object"),
        ('{"nxet": []}', "the input takes no 'nxet': use goal"),
        ('{"now": 3}', "now must be a text"),
        ('{"notes": [{"kind": "fact", "text": "x", "reason": "y"}]}', "note 1 takes no 'reason'"),
        ('{"notes": [{"kind": "fact", "text": "x"}, {"kind": "fact", "text": 3}]}', "in note 2"),
        ('{"now": "x", "notes": [{"kind": "fact", "text": "x"}], "resolve": ["zzzzzzzz"]}', "zzzz"),
    ],
)
def test_a_checkpoint_is_saved_whole_or_not_at_all(task, text, message):
    before = task.stored()
    done = task.call("checkpoint", "--input", "-", stdin=text, status=None)
    assert done.returncode in (1, 2)
    assert message in done.stderr
    assert task.stored() == before


def test_one_checkpoint_takes_everything(task):
    step = task.note("step", "Convert orders")
    update = {
        "goal": "Move to SQLAlchemy 2.1",
        "now": "invoices",
        "status": "orders are done",
        "next": ["Convert invoices"],
        "resolve": [step[:5]],
        "notes": [
            {"kind": "fact", "text": "Sessions live here", "at": "app/db.py:3-5", "why": None},
            {"kind": "rule", "text": "Use uv", "project": True, "match": ["pip"], "stop": True},
        ],
    }
    (task.root / "in.json").write_bytes(json.dumps(update).encode("utf-16"))
    assert "migrate" in task.onward("checkpoint", "--input", "in.json")
    report = task.json("resume")
    expected = {key: update[key] for key in ("goal", "now", "status")} | {"branch": "main"}
    assert report["task"].items() >= expected.items()
    action, fact, rule = report["entries"]
    assert action["text"] == "Convert invoices"
    assert fact["anchors"] == [{"path": "app/db.py", "lines": [3, 5], "state": "same"}]
    assert (rule["project"], rule["match"], rule["stop"]) == (True, ["pip"], True)
    assert "1 of 1 step done" in report["brief"]
    assert "It was: Move the orders API to SQLAlchemy 2.0" in task.onward("log")


def test_next_replaces_undated_actions_and_says_what_it_dropped(task):
    task.note("next", "Check the leaderboard", "--due", "+7d")
    task.onward("checkpoint", "--next", "first", "--next", "second")
    task.onward("checkpoint", "--now", "no new action")
    assert task.texts() == ["Check the leaderboard", "first", "second"]
    dropped = task.json("show")["entries"][1]["id"]
    reply = task.onward("checkpoint", "--next", "third", "--next", "second")
    assert reply.splitlines()[1:] == ["No longer next: first"]
    assert task.texts() == ["Check the leaderboard", "third", "second"]
    assert dropped in task.read(TASK_FILE).partition('"marks"')[2]
    assert "first" in task.onward("log")
    assert "Next: third. Then: second. Then: Check the leaderboard [due" in task.onward("resume")


def test_one_checkpoint_ticks_steps_by_id_or_text_and_records_new_ones(task):
    first, *_ = task.notes([{"kind": "step", "text": text} for text in ("A", "B", "The last one")])
    task.onward("checkpoint", "--done", first, "--done", "b", "--done", "Pinned the version")
    task.note("step", "Read the guide", "--done")
    assert "4 of 5 steps done" in task.onward("resume")
    task.onward("resolve", "the last one")
    assert task.texts() == []


def test_the_goal_and_its_limits_change_together(repo):
    repo.onward("start", "Export as CSV", "--done-when", "it opens", "--out-of-scope", "JSON")
    told = repo.onward("checkpoint", "--goal", "Export as JSON", "--done-when", "it validates")
    assert "The old --out-of-scope still stands" in told
    repo.onward("checkpoint", "--input", "-", stdin='{"out_of_scope": ""}')
    assert "Goal: Export as JSON. Done when it validates.\n" in repo.onward("status")
