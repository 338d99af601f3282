"""start, note, resolve, checkpoint, show, finish and log."""

import json
from datetime import date, timedelta

import pytest

from onward.model import KINDS

TASK_FILE = ".onward/tasks/migrate/task.md"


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


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["note", "idea", "x"], 2, "not a kind of entry"),
        (["note", "fact", "  "], 2, "the text is empty"),
        (["note", "fact", "<private>x</private>"], 2, "private part"),
        (["note", "fact", "x", "--source", "tool"], 2, "needs --evidence"),
        (["note", "fact", "x", "--source", "rumour"], 2, "not a source"),
        (["note", "fact", "x", "--due", "01/02/2027"], 2, "cannot read the date"),
        (["note", "fact", "x", "--at", "nowhere.py"], 1, "no such file"),
        (["note", "fact", "x", "--at", "/etc/passwd"], 1, "no such file"),
        (["note", "fact", "x", "--at", "app/db.py:500-600"], 1, "no such lines"),
        (["note", "fact", "x", "--at", "app/db.py:9-3"], 1, "no such lines"),
        (["note", "fact", "x" * 20_001], 1, "over the limit of 20,000"),
        (["note", "event", "x", "--project"], 2, "leave out --project"),
        (["note", "fact", "x", "--task", "other"], 1, "the open ones are migrate"),
        (["checkpoint", *["--next=a", "--next=b", "--next=c", "--next=d"]], 2, "at most 3"),
        (["checkpoint", "--input", "absent.json"], 1, "No such file"),
        (["resolve", "zzzzzzzz"], 1, "`onward show` lists the ids"),
        (["start", "x", "--name", "../out"], 2, "cannot name a task"),
        (["start", "x", "--dir", ".."], 1, "not a folder in"),
        (["resume", "--budget", "10"], 2, "400 bytes or more"),
        (["resume", "-C", "absent"], 1, "not a folder"),
        (["frobnicate"], 2, "is not a command"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_input_is_refused_in_one_line_and_changes_nothing(task, arguments, status, message):
    before = task.stored()
    assert message in task.error(*arguments, status=status)
    assert task.stored() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "must be a JSON object"),
        ('{"nxet": []}', "unknown key 'nxet'"),
        ('{"now": 3}', '"now" must be a string'),
        ('{"notes": [{"kind": "fact", "text": "x", "reason": "y"}]}', "unknown key 'reason'"),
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


def test_an_overdue_action_is_marked_and_comes_first(task):
    task.onward("checkpoint", "--next", "Tune the model")
    task.note("next", "Submit", "--due", "2001-02-03")
    task.note("blocker", "Quota", "--due", "tomorrow")
    brief = task.onward("resume")
    assert "Next: Submit [OVERDUE since 2001-02-03]" in brief
    assert "Quota [due tomorrow]" in brief


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-01-31", "2027-01-31"),
        ("2027/1/31", "2027-01-31"),
        ("2027年1月31日", "2027-01-31"),
        ("Jan 31, 2027", "2027-01-31"),
        ("31st January 2027 14:00", "2027-01-31 14:00"),
        ("2027-01-31T14:00:00+02:00", "2027-01-31 12:00"),
    ],
)
def test_date_spellings(task, typed, meant):
    task.note("next", "Submit", "--due", typed)
    assert task.json("show")["entries"][0]["due"] == meant


def test_a_date_without_a_year_looks_ahead(task):
    ahead = date.today() + timedelta(200)
    task.note("next", "Submit", "--due", ahead.strftime("%b %d"))
    assert task.json("show")["entries"][0]["due"] == ahead.isoformat()


def test_resolving_leaves_the_entry_in_the_file_but_not_in_the_brief(task):
    rule, step = task.note("rule", "No new packages"), task.note("step", "Pin the version")
    task.onward("resolve", rule[:6], step, "--why", "agreed otherwise")
    report = task.json("resume")
    assert report["entries"] == []
    assert "No new packages" not in report["brief"]
    assert "- ~~No new packages~~" in task.read(TASK_FILE)
    assert "- [x] Pin the version" in task.read(TASK_FILE)
    assert "No new packages. Resolved: agreed otherwise" in task.onward("show")
    assert "already resolved" in task.onward("resolve", rule)


def test_an_ambiguous_prefix_is_refused(task):
    ids = task.notes([{"kind": "fact", "text": f"fact {n}"} for n in range(40)])
    letters = [id[0] for id in ids]
    shared = next(letter for letter in letters if letters.count(letter) > 1)
    assert "give more of the id" in task.error("resolve", shared)


def test_noting_the_same_words_again_renews_the_entry(task):
    first = task.note("rule", "Keep it sync", "--source", "user")
    assert task.note("rule", "Keep it sync", "--why", "separate PR") == first
    (entry,) = task.json("show")["entries"]
    assert (entry["source"], entry["why"]) == ("user", "separate PR")


def test_starting_a_task_that_exists_loses_nothing(task):
    task.note("fact", "A day of notes")
    before = task.stored()
    for name in ("migrate", "MIGRATE"):
        assert "onward resume migrate" in task.error("start", "Something else", "--name", name)
    assert task.stored() == before


def test_names_are_made_from_the_goal(repo):
    assert repo.json("start", "Fix the CSV export of invoices")["name"] == "fix-csv-export-invoices"
    assert "exists already" in repo.error("start", "Fix the CSV export of invoices")
    assert repo.json("start", "Fix CSV export, invoices too")["name"] == "fix-csv-export-invoices-2"
    assert repo.json("start", "整理技能仓库")["name"] == "整理技能仓库"
    assert repo.json("start", "???")["name"] == "task"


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


def test_project_memory_reaches_every_task_and_needs_none(repo):
    rule = repo.note("rule", "Never push to main", "--project")
    assert "Never push to main" in repo.onward("resume")
    repo.onward("start", "One", "--name", "one")
    repo.note("dead-end", "Only for one")
    repo.onward("start", "Two", "--name", "two")
    assert repo.texts("two") == ["Never push to main"]
    repo.onward("resolve", rule)
    assert repo.texts("one") == ["Only for one"]


def test_the_profile_is_created_once_read_and_never_rewritten(task):
    assert "profile" not in task.onward("resume")
    task.write(".onward/profile.md", "# Me\r\n* Stack: Python, uv\r\n<!-- hidden -->\r\n")
    task.onward("start", "Another")
    assert task.read(".onward/profile.md") == "# Me\r\n* Stack: Python, uv\r\n<!-- hidden -->\r\n"
    assert "## The user's profile\n- Stack: Python, uv\n##" in task.onward("resume")
    (task.root / ".onward/profile.md").unlink()
    task.onward("start", "A third")
    assert not (task.root / ".onward/profile.md").exists()


def test_every_write_names_its_task(task):
    id = task.note("step", "x")
    for arguments in (["note", "fact", "y"], ["resolve", id], ["checkpoint"], ["finish"]):
        assert "migrate" in task.onward(*arguments)


def test_notes_never_show_in_git(task):
    task.note("fact", "x")
    assert task.git("status", "--porcelain", "--untracked-files=all") == ""


def test_the_config_sets_the_budget(task):
    task.notes([{"kind": "fact", "text": f"fact number {n}"} for n in range(100)])
    task.write(".onward/config.toml", "budget = 900\n")
    assert 700 < len(task.onward("resume").encode()) <= 900
    task.write(".onward/config.toml", "budget = = 1\n")
    assert "config.toml is not valid TOML" in task.error("resume")


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "cp932"])
def test_text_survives_any_stream_encoding(task, encoding):
    text, env = "用户 → é", {"PYTHONIOENCODING": encoding, "LANG": "C", "PYTHONUTF8": "0"}
    update = json.dumps({"now": text}, ensure_ascii=False)
    task.onward("checkpoint", "--input", "-", stdin=update, env=env)
    task.write(f"{text}.py", "x = 1\n")
    task.git("commit", "--allow-empty", "-m", text)
    brief = task.onward("resume", env=env)
    assert text in task.read(TASK_FILE)
    assert brief.count(text) == 3  # the subtask, the file and the commit


def test_one_checkpoint_ticks_steps_by_id_or_text_and_records_new_ones(task):
    first, *_ = task.notes([{"kind": "step", "text": text} for text in ("A", "B", "The last one")])
    task.onward("checkpoint", "--done", first, "--done", "b", "--done", "Pinned the version")
    task.note("step", "Read the guide", "--done")
    assert "4 of 5 steps done" in task.onward("resume")
    task.onward("resolve", "the last one")
    assert task.texts() == []


def test_many_finished_tasks_are_listed_from_a_cache_that_follows_them(task):
    task.onward("finish")
    text = task.read(".onward/tasks/migrate/task.md")
    for number in range(40):
        task.write(f".onward/tasks/old-{number}/task.md", text)
    assert task.json("tasks")["tasks"] == []
    assert ".onward/local/headers.json" in task.stored()
    task.edit(".onward/tasks/old-7/task.md", '"finished"', '"reopened"')
    assert [each["name"] for each in task.json("tasks")["tasks"]] == ["old-7"]


def test_a_finished_step_that_is_noted_twice_is_one_step(task):
    assert task.note("step", "Write it", "--done") == task.note("step", "Write it", "--done")


@pytest.mark.parametrize(
    ("command", "status"), [("checkpoint --input", 2), ("experiment import", 1)]
)
def test_oversized_input_is_refused(task, command, status):
    with open(task.root / "large", "wb") as file:
        file.truncate(33 * 2**20)
    assert "over the limit" in task.error(*command.split(), "large", status=status)
