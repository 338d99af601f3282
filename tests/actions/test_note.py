from onward.model import KINDS


def test_every_kind_is_kept_with_its_reason(task):
    ids = {kind: task.note(kind, f"a {kind} entry", "--why", f"{kind} reason") for kind in KINDS}
    entries = {entry["kind"]: entry for entry in task.json("resume")["entries"]}
    assert set(entries) == set(KINDS) - {"event"}
    shown = task.onward("show")
    for kind, entry in entries.items():
        expected = (ids[kind], f"a {kind} entry", f"{kind} reason", "agent")
        assert (entry["id"], entry["text"], entry["why"], entry["source"]) == expected
        assert f"{kind} reason" in shown
    assert "a event entry" in task.onward("log")
    assert all(len(id) >= 8 for id in ids.values())


def test_sources_stay_apart(task):
    task.note("fact", "said so", "--source", "user")
    task.note("fact", "measured", "--source", "tool", "--evidence", "wc -l gave 12")
    task.note("fact", "proposed", "--source", "suggestion")
    task.note("fact", "believed")
    brief = task.onward("resume")
    for line in (
        "said so (user,",
        "wc -l gave 12 (tool,",
        "proposed (suggestion,",
        "believed (agent,",
    ):
        assert line in brief


def test_noting_the_same_words_again_renews_the_entry(task):
    first = task.note("rule", "Keep it sync", "--source", "user")
    assert task.note("rule", "Keep it sync", "--why", "separate PR") == first
    (entry,) = task.json("show")["entries"]
    assert (entry["source"], entry["why"]) == ("user", "separate PR")


def test_project_memory_reaches_every_task_and_needs_none(repo):
    rule = repo.note("rule", "Never push to main", "--project")
    assert "Never push to main" in repo.onward("resume")
    repo.onward("start", "One", "--name", "one")
    repo.note("dead-end", "Only for one")
    repo.onward("start", "Two", "--name", "two")
    assert repo.texts("two") == ["Never push to main"]
    repo.onward("resolve", rule)
    assert repo.texts("one") == ["Only for one"]


def test_a_finished_step_that_is_noted_twice_is_one_step(task):
    assert task.note("step", "Write it", "--done") == task.note("step", "Write it", "--done")


def test_a_new_rule_is_shown_the_standing_ones_on_its_subject(task):
    task.note("rule", "Amounts are in cents")
    words = task.note("rule", "Install with pip", "--project")
    place = task.note("rule", "No globals", "--at", "app/db.py")
    told = task.onward("note", "rule", "Never use pip", "--at", "app/db.py:1-2").splitlines()
    assert told[2:] == [f"- No globals ({place})", f"- Install with pip ({words})"]
    assert "onward resolve ID" in told[1]
