"""`rules` shows what stands."""

from tests.learning.talks import changelog_rule


def test_with_no_rule_it_says_how_to_get_one(repo):
    assert "`onward learn`" in repo.onward("rules")
    assert repo.json("rules") == {"rules": []}


def test_each_rule_has_its_source_and_scope_and_can_be_retired(task):
    learnt = changelog_rule(task, match=["git commit"])
    shared = task.note("rule", "Use uv, never pip", "--project", "--source", "user")
    own = task.note("rule", "Keep the sync engine")
    task.note("rule", "Freeze the schema", "--until", "2020-01-01")
    rows = task.json("rules")["rules"]
    assert [(row["id"], row["source"], row["scope"]) for row in rows] == [
        (learnt, "user", "project"),
        (shared, "user", "project"),
        (own, "agent", "task"),
    ]
    text = task.onward("rules")
    assert 'Quote: "update the changelog" · From conversation ' in text
    assert 'Shown again at a command or edit with "git commit"' in text
    assert "`onward resolve ID`" in text
    task.onward("resolve", learnt[:4], shared[:4], own[:4])
    assert task.json("rules") == {"rules": []}


def test_a_learnt_rule_is_retired_with_no_task_open(repo):
    repo.onward("resolve", changelog_rule(repo))
    assert repo.json("rules") == {"rules": []}
    assert not (repo.root / ".onward/tasks").exists()
