import pytest

from tests.store.test_vault import every_byte
from tests.transcripts import Claude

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
