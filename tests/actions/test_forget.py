import pytest

from tests.project import Project
from tests.transcripts import Claude
from tests.vault.test_notes_backup import every_byte

FILE = ".onward/tasks/migrate/task.md"


def test_forget_leaves_the_text_nowhere_and_transcripts_do_not_bring_it_back(task):
    secret = 'The client is "Bluebird" <Ltd> of 東京'
    agent = Claude(task).user(f"Remember: {secret}. Never use tabs.")
    id = task.note("fact", "A first Bluebird wording", "--why", "Bluebird asked for it")
    task.edit(FILE, "A first Bluebird wording", secret.replace("<", "&lt;"))
    task.onward("checkpoint", "--status", f"We know that {secret}", "--next", "Go on")
    task.onward("resolve", id)
    task.note("fact", "Stays")
    before = task.stored()
    assert "add --yes" in task.error("forget", id)
    assert task.stored() == before
    assert "cannot reach the agents' own transcripts" in task.onward("forget", id[:5], "--yes")
    agent.user("Carry on with it")
    shown = "".join(
        task.onward(*c.split())
        for c in ("resume --json", "checkpoint", "log", "history --limit 99")
    )
    assert "Bluebird" not in shown
    assert b"Bluebird" not in every_byte(task)
    assert "Never use tabs" in shown
    assert task.texts() == ["Go on", "Stays"]
    task.onward("undo")
    task.git("clean", "-fdx")
    assert "Bluebird" not in task.onward("show")


def test_forget_leaves_what_is_another_entry_s_or_the_file_s_own(task):
    task.onward("experiment", "add", "First", "--param", "lr=1")
    task.note("decision", "Keep it")
    task.note("rule", "Ship nothing that is too slow")
    (task.root / ".onward/tasks/migrate/scratch.md").write_bytes(b"caf\xe9")
    id = task.note("dead-end", "Redis as the cache", "--why", "too slow")
    assert "Other entries also say 'too slow'" in task.onward("forget", id, "--yes")
    for heading in ("Decisions", "Parameters"):
        task.onward("forget", task.note("fact", heading), "--yes")
    assert sorted(task.texts()) == ["Keep it", "Ship nothing that is too slow"]
    assert "## Decisions" in task.read(FILE)
    assert task.json("experiment", "list")["experiments"][0]["params"] == {"lr": "1"}


@pytest.mark.parametrize(
    "text", ["某某银行", "某某 margin < 3 | deal", "某某 " + "and on " * 30 + "ends"]
)
def test_forget_reaches_the_ledger_and_a_later_import(task, text):
    id = task.note("fact", text)
    task.onward("experiment", "add", text, "--metric", "lb=1")
    task.onward("forget", id, "--yes")
    task.onward("experiment", "import", "-", stdin=f"change,lb\n{text},2\n")
    assert "某某".encode() not in every_byte(task)


def test_forget_does_not_claim_to_have_cleaned_a_file_that_it_cannot_read(task):
    id = task.note("fact", "The client is Bluebird")
    (task.root / ".onward/tasks/migrate/experiments.md").write_bytes(b"The client is Bluebird \xe9")
    assert "experiments.md" in task.error("forget", id, "--yes")


def test_forget_names_a_file_of_the_user_s_that_it_cannot_read(task):
    id = task.note("fact", "The client is Bluebird")
    (task.root / ".onward/scratch.md").write_bytes(b"The client is Bluebird \xe9")
    assert "scratch.md could not be read" in task.call("forget", id, "--yes").stderr
    assert task.texts() == []


def is_anywhere(project, text):
    files = (path for path in project.home.rglob("*") if path.is_file())
    return [str(path) for path in files if text.encode() in path.read_bytes()]


@pytest.mark.parametrize("flag", ["--now", "--status", "--goal"])
def test_a_checkpoint_s_words_go_by_its_event_s_id(task, flag):
    task.onward("checkpoint", flag, "Got in with marmalade-sunrise")
    task.onward("checkpoint", flag, "Deployed to staging")
    id = next(e["id"] for e in task.json("log")["events"] if "marmalade" in e["text"])
    task.onward("forget", id, "--yes")
    assert is_anywhere(task, "marmalade") == []
    assert "Deployed to staging" in task.onward("show")


def test_an_action_that_was_replaced_goes_by_its_old_id(task):
    id = task.note("next", "Call the Quillfern office")
    task.onward("checkpoint", "--next", "Write the report")
    task.onward("forget", id, "--yes")
    assert is_anywhere(task, "Quillfern") == []


def test_an_entry_of_another_work_tree_goes(task, home):
    task.git("worktree", "add", "-b", "side", home / "side")
    side = Project(home / "side", home)
    side.onward("start", "On the side")
    task.onward("forget", side.note("fact", "The customer is Quillfern"), "--yes")
    assert is_anywhere(task, "Quillfern") == []


def test_a_text_goes_from_the_log_of_a_run(task):
    id = task.note("fact", "The gateway takes walnut-lantern")
    script = "printf 'before\\377\\nThe gateway takes walnut-%s\\nafter\\n' lantern"
    task.run("sh", "-c", 'onward experiment run Smoke -- sh -c "$0" >/dev/null', script)
    task.onward("forget", id, "--yes")
    assert is_anywhere(task, "walnut-lantern") == []
    (log,) = task.home.glob(".local/share/onward/records/*/logs/*.out")
    assert log.read_bytes().split() == [b"before\xff", b"[forgotten]", b"after"]


def test_an_experiment_goes_with_its_log_and_its_code(task):
    task.onward("experiment", "add", "The baseline", "--metric", "cv=0.5")
    task.write("train.py", "print('Quill' + 'fern')  # Quillfern\n")
    task.onward("experiment", "run", "With Quillfern's data", "--", "python3", "train.py")
    (task.root / "train.py").unlink()
    task.onward("forget", task.json("experiment", "show", "2")["tag"], "--yes")
    assert is_anywhere(task, "Quillfern") == []
    assert "The baseline" in task.onward("experiment", "list")


def test_a_snapshot_goes_but_for_the_copies_that_another_has(task):
    task.write("keys.py", "marmalade\n")
    task.write("new.py", "x = 1\n")
    id = task.json("checkpoint")["snapshot"]
    (task.root / "keys.py").unlink()
    later = task.json("checkpoint")["snapshot"]
    assert "add --yes" in task.error("forget", id)
    task.onward("forget", id, "--yes")
    assert is_anywhere(task, "marmalade") == []
    task.git("clean", "-f")
    assert task.json("restore", later)["restored"] == ["new.py"]


def test_a_task_goes_whole_and_the_others_stay(task):
    task.write("new.py", "# Quillfern\n")
    id = task.json("start", "Bid for Quillfern", "--name", "bid")["id"]
    task.note("fact", "Quillfern pays late")
    task.onward("checkpoint")
    (task.root / "new.py").unlink()
    task.onward("forget", id, "--yes")
    assert [each["name"] for each in task.json("tasks")["tasks"]] == ["migrate"]
    assert is_anywhere(task, "Quillfern") == []


def event_of(project, words):
    return next(e["id"] for e in project.json("log")["events"] if words in e["text"])


def test_an_event_stands_for_the_record_that_it_tells_of(task):
    task.note("fact", "The door code is zebra-one")
    task.onward("check", "--", "echo", "zebra-two")
    task.onward("experiment", "add", "Try zebra-three")
    task.onward("checkpoint", "--now", "zebra4")
    for words in ("zebra-one", "zebra-two", "zebra-three", "zebra4"):
        task.onward("forget", event_of(task, words), "--yes")
        assert is_anywhere(task, words) == []


def test_a_rule_keeps_the_words_that_it_shares_with_a_checkpoint_or_a_check(task):
    rules = ["Never run the migration on production", "Run python3 -V before a commit"]
    for rule in rules:
        task.note("rule", rule)
    task.onward("check", "--", "python3", "-V")
    check = task.json("show")["checks"][0]["id"]
    task.onward("checkpoint", "--now", "the migration")
    for id in (check, event_of(task, "Now: the migration")):
        assert "Other entries also say" in task.onward("forget", id, "--yes")
    assert (task.texts(), task.json("show")["checks"]) == (rules, [])
