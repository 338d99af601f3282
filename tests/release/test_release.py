"""What the manual promises of a release keeps working, and what it stored opens whole."""

import inspect
import json
import re
import shlex
import shutil
from operator import attrgetter

import pytest

from onward import api
from tests.project import CHECKOUT
from tests.release import offered, tour

RELEASE = CHECKOUT / "tests/fixtures/released-0.1"
INTERFACE, READINGS = (
    json.loads((RELEASE / f"{name}.json").read_text(encoding="utf-8"))
    for name in ("interface", "readings")
)
# Worked out at each reading, from the repository or the clock, and so not stored.
JUDGED = ("brief", "changes", "drift", "git", "recovered", "related", "state", "current")


def test_every_command_and_flag_is_still_offered(folder):
    for command, flags in INTERFACE["flags"].items():
        assert flags.items() <= offered.flags(folder, command).items(), command


def test_the_manual_shows_every_pinned_flag():
    manual = (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"(?m)^- `([a-z]+(?: [a-z]+)?)(.*)`", manual))
    (without_json,) = re.findall("all but (.*) take `--json`", manual)
    for command, flags in INTERFACE["flags"].items():
        name = command.partition(" --")[0]
        for flag in flags.keys() - {"-h", "-C", "--version"}:  # which are of no one command
            if flag == "--json":
                assert f"`{name}`" not in without_json, command
            else:
                assert re.search(rf"{flag}[ \]]", sections[name]), (command, flag)


def test_the_tour_uses_every_released_flag():
    lines = [shlex.split(line) for line in INTERFACE["json"]]
    for command, flags in INTERFACE["flags"].items():
        name = [word for word in command.split() if word not in ("--state", "FILE")]
        used = {w for line in lines if line[:1] == name[:1] and {*name} <= {*line} for w in line}
        if command not in ("", "mcp", "demo"):  # which have tests of their own
            assert flags.keys() - used <= {"-h", "-C", "--json"}, command


def test_every_command_line_still_runs_and_prints_its_json_keys(repo):
    printed = tour.everything(repo)
    for line, then in INTERFACE["json"].items():
        now = tour.shape(printed[line])
        changed = [
            key for key, kind in then.items() if key not in now or kind not in ("", now[key])
        ]
        assert changed == [], line


def test_every_mcp_tool_still_takes_its_arguments(repo):
    then, now = INTERFACE["mcp"], offered.tools(repo)
    assert all({*then[kind]} <= {*now[kind]} for kind in then)
    for name, old in then["tools"].items():
        new = now["tools"][name]
        assert {*new.get("required", ())} <= {*old.get("required", ())}, name
        for argument, schema in old["properties"].items():
            takes = offered.accepted(new["properties"][argument])
            lost = offered.accepted(schema) - takes
            assert not lost or ("enum" in schema and "string" in takes), (name, argument)


@pytest.mark.parametrize("name", ["log_experiment", "update_experiment", "run", "Run.log"])
def test_a_function_takes_the_arguments_that_the_manual_shows(name):
    manual = (CHECKOUT / "docs/python.md").read_text(encoding="utf-8")
    shown = re.search(rf"`{name.rpartition('.')[2]}\((.*?)\)`", manual)[1]
    parameters = inspect.signature(attrgetter(name)(api)).parameters.values()
    positional = [p.name for p in parameters if p.kind != p.KEYWORD_ONLY and p.name != "self"]
    keywords = [p.name for p in parameters if p.kind == p.KEYWORD_ONLY]
    assert shown.split(", ") == [*positional, "*", *keywords]


@pytest.mark.parametrize("name", ["log_experiment", "update_experiment"])
def test_a_function_of_the_manual_still_takes_its_arguments(name):
    then, now = INTERFACE["python"][f"onward.api:{name}"], offered.signature(f"onward.api:{name}")
    positional = [[name, kind] for name, kind, _ in then if kind != "KEYWORD_ONLY"]
    assert [[name, kind] for name, kind, _ in now[: len(positional)]] == positional
    defaults = {name: default for name, _, default in now}
    assert all(name in defaults and old in ("", defaults[name]) for name, _, old in then)
    assert all(default for name, default in defaults.items() if name not in {n for n, *_ in then})


def missing(then, now, path=""):
    """The places where `now` lacks what `then` held."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [(key, old, now.get(key)) for key, old in then.items() if key not in JUDGED]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = [(at, *pair) for at, pair in enumerate(zip(then, now, strict=True))]
    else:
        return [] if then == now else [f"{path}: {then!r} is now {now!r}"]
    return [each for key, old, new in pairs for each in missing(old, new, f"{path}.{key}")]


@pytest.fixture
def stored(repo):
    tour.prepare(repo)
    shutil.copytree(RELEASE / "notes", repo.root / ".onward")
    shutil.copytree(RELEASE / "vault", repo.root / ".git/onward/released")
    repo.write(".onward/.gitignore", "*\n")
    repo.write(".git/onward-id", "released")
    return repo


def test_a_released_store_opens_whole_and_stays_whole(stored):
    for line, then in READINGS.items():
        assert missing(then, stored.json(*line.split())) == [], line
    stored.onward("checkpoint")
    assert missing(READINGS["show migrate"], stored.json("show", "migrate")) == []


def test_a_released_vault_gives_back_its_notes_and_snapshots(stored):
    stored.git("clean", "-fdx")
    assert missing(READINGS["show migrate"], stored.json("show", "migrate")) == []
    stored.onward("restore", READINGS["snapshots"]["snapshots"][-1]["id"])
    assert stored.read("new.py") == "uncommitted = True\n"
