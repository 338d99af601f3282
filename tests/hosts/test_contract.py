"""What holds for the set-up and the reader of every host."""

import json
import sys

import pytest

from onward.hooks.host_call import BORROWERS
from onward.hosts import spec, table
from tests.project import CHECKOUT
from tests.transcripts import Claude

READERS = dict(table.readers())
HOOKED = [name for name in table.HOSTS if table.load(name).hooks]
ODD = [{}, {"type": "from-the-future"}, {"type": "user", "message": 7}, {"role": [], "data": None}]
RUN_COMMAND = "from onward.cli.main import main; main(sys.argv[1:])"


def payload(hooks, **fields):
    """Spell Claude Code's fields as the host does."""
    spelling = {new: old for old, new in hooks.renames.items()}
    return json.dumps({spelling.get(key, key): value for key, value in fields.items()})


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
    sent = payload(hooks, session_id="s1", cwd=str(task.root))
    reply = json.loads(task.onward("hook", name, event, stdin=sent))
    assert "Goal: Move the orders API" in str(reply)


@pytest.mark.parametrize("name", READERS)
def test_it_can_be_continued_in_and_finds_nothing_in_an_empty_home(task, name):
    assert "Goal: Move the orders API" in task.onward("continue", "--in", name, "--dry-run")
    form = READERS[name]
    for place in table.transcript_places(name):
        assert list(form.find(place, [str(task.root)], ["x"])) == []
    assert not any(map(form.recognises, ODD))
    assert json.dumps(vars(form.reader()))  # which is stored between readings


def test_each_host_that_runs_claude_codes_hooks_is_asked():
    assert {name for name in HOOKED if table.load(name).hooks.is_caller} == set(BORROWERS)


def test_no_two_hosts_claim_one_recorded_transcript():
    for path in (CHECKOUT / "tests/fixtures/hosts").rglob("*.jsonl"):
        records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        claims = ([name for name in READERS if READERS[name].recognises(r)] for r in records)
        assert len(next(filter(None, claims), [])) <= 1, path


def modules_loaded_by(project, code, *arguments, **options):
    script = f"import sys; {code}; print(*sys.modules, file=sys.stderr)"
    return set(project.run(sys.executable, "-c", script, *arguments, **options).stderr.split())


def within(package, modules):
    prefix = f"onward.hosts.{package}."
    return {name.removeprefix(prefix) for name in modules if name.startswith(prefix)}


def test_a_hook_can_load_any_set_up_without_a_costly_import(folder):
    loaded = modules_loaded_by(folder, "import onward.hosts.table as t; [*map(t.load, t.HOSTS)]")
    assert "cursor" in within("setup", loaded)
    assert not {"typing", "sqlite3", "dataclasses", "subprocess", "datetime"} & loaded


@pytest.mark.parametrize("name", HOOKED)
def test_a_silent_hook_loads_no_reader(task, name):
    hooks = table.load(name).hooks
    event = next(e for e, meaning in hooks.events.items() if meaning in (spec.BEFORE, spec.TOOL))
    sent = payload(hooks, session_id="s1", cwd=str(task.root), tool_name="Read")
    task.onward("hook", name, event, stdin=sent)  # the first may stand in for the start
    loaded = modules_loaded_by(task, RUN_COMMAND, "hook", name, event, stdin=sent)
    assert within("setup", loaded)
    assert "onward.hosts.readers" not in loaded


def test_resume_loads_only_the_readers_whose_places_exist(task):
    Claude(task).user("Never use tabs")
    loaded = modules_loaded_by(task, RUN_COMMAND, "resume")
    assert within("readers", loaded) == {"claude_code", "transcript_format"}
    assert within("setup", loaded) == {"claude_code"}  # which knows how to find its process


def test_no_reader_loads_a_set_up(folder):
    loaded = modules_loaded_by(folder, "import onward.hosts.table as t; [*t.readers()]")
    assert "cursor" in within("readers", loaded)
    assert within("setup", loaded) == set()
