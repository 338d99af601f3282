"""What holds for the module of every host."""

import json
import subprocess
import sys

import pytest

from onward.hooks.host_call import BORROWERS
from onward.hosts import spec, table
from tests.project import CHECKOUT

READERS = dict(table.readers())
HOOKED = [name for name in table.HOSTS if table.load(name).hooks]
ODD = [{}, {"type": "from-the-future"}, {"type": "user", "message": 7}, {"role": [], "data": None}]


@pytest.mark.parametrize("name", table.HOSTS)
@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["project", "user"])
def test_init_can_be_repeated_and_taken_back(folder, name, scope):
    def files():
        return {
            path
            for path in folder.home.rglob("*")
            if path.is_file() and "onward/installed" not in str(path)
        }

    before, init = files(), ["init", "--agent", name, "--instructions", "--yes", *scope]
    folder.onward(*init)
    assert not folder.json(*init)["applied"]
    folder.onward("uninstall", "--yes")
    assert files() == before


@pytest.mark.parametrize("name", HOOKED)
def test_its_first_hook_brings_the_brief_as_json(task, name):
    hooks = table.load(name).hooks
    event = next(
        e for e, meaning in hooks.events.items() if meaning == (hooks.greets_at or spec.START)
    )
    own = {new: old for old, new in hooks.renames.items()}
    sent = {
        own.get(key, key): value
        for key, value in {"session_id": "s1", "cwd": str(task.root)}.items()
    }
    reply = json.loads(task.onward("hook", name, event, stdin=json.dumps(sent)))
    assert "Goal: Move the orders API" in str(reply)


@pytest.mark.parametrize("name", READERS)
def test_it_can_be_continued_in_and_finds_nothing_in_an_empty_home(task, name):
    assert "Goal: Move the orders API" in task.onward("continue", "--in", name, "--dry-run")
    form = READERS[name]
    assert [s for place in form.places() for s in form.find(place, [str(task.root)], ["x"])] == []
    assert not any(map(form.recognises, ODD))
    assert json.dumps(vars(form.reader()))  # which is stored between readings


def test_each_host_that_runs_claude_codes_hooks_is_asked():
    assert {name for name in HOOKED if table.load(name).hooks.is_caller} == set(BORROWERS)


def test_no_two_hosts_claim_one_recorded_transcript():
    for path in (CHECKOUT / "tests/fixtures/hosts").rglob("*.jsonl"):
        records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        claims = ([name for name in READERS if READERS[name].recognises(r)] for r in records)
        assert len(next(filter(None, claims), [])) <= 1, path


def test_a_hook_can_load_any_of_them_without_a_costly_import():
    code = "import sys, onward.hosts.table as t; [*map(t.load, t.HOSTS)]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"typing", "sqlite3", "dataclasses", "subprocess", "datetime"} & set(loaded)
