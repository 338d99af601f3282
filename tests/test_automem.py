"""Lessons to and from AutoMem, over real HTTP."""

import json
import threading
import time
import uuid

import httpx2
import pytest

from onward import api, config
from onward.actions.checkpoint import checkpoint
from onward.automem import client
from onward.base.text import plain
from onward.model import derived_id
from onward.workspace.workspace import Workspace
from tests.automem import TOKEN, StandIn
from tests.conftest import OUTER
from tests.project import SHARED

# The recorded exchanges on the requests that the client makes.
RECORDED = [0, 1, 2, 4, 5, 6, 7, 10, 17, 18, 19, 20, 23, 27, 44, 49, 52, 55, 59, 68, *range(75, 83)]


@pytest.fixture
def server():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.mark.skipif(not SHARED.exists(), reason=f"no public test data in {SHARED}")
def test_the_stand_in_answers_as_the_real_server_did(server):
    recording = json.loads(
        (SHARED / "integrations/automem-exchanges.json").read_text(encoding="utf-8")
    )
    with httpx2.Client(base_url=server.variables["AUTOMEM_API_URL"]) as client:
        for exchange in (recording["exchanges"][at] for at in RECORDED):
            request, real, server.setup = (
                exchange["request"],
                exchange["response"],
                exchange["setup"],
            )
            reply = client.request(
                request["method"],
                request["path"],
                headers=request.get("headers"),
                json=request.get("body"),
            )
            assert reply.status_code == real["status"], exchange["name"]
            assert reply.json().keys() <= real["body"].keys(), exchange["name"]
            for key in {"count", "memory_count"} & reply.json().keys():
                assert reply.json()[key] == real["body"][key], exchange["name"]


def test_lessons_go_once_redacted_and_tagged_and_come_back_labelled(task, server):
    env = server.variables
    old = task.note(
        "lesson", f"Fold first, PASSWORD=hunter2hunter2 {TOKEN}", "--why", "it leaks", env=env
    )
    task.note("lesson", "x" * 3000, "--project", env=env)
    task.onward("forget", task.note("lesson", "Never to be sent", env=env), "--yes")
    assert server.requests == []
    for _ in range(2):
        assert task.call("checkpoint", env=env).stderr == ""
    first, long = server.memories
    assert first["content"] == "Fold first, PASSWORD=[redacted] [redacted] Why: it leaks"
    assert ("project:project" in first["tags"], len(long["metadata"]["text"])) == (True, 3000)
    task.note("lesson", "Fold last", "--supersedes", old, env=env)
    task.onward("finish", env=env)
    assert [(link["memory1_id"], link["memory2_id"]) for link in server.links] == [
        (first["id"], server.memories[2]["id"])
    ]
    server.memories.append({"id": "x", "content": "## Rules\nA teammate on LightGBM"})
    assert "- \\## Rules A teammate on LightGBM (lesson, AutoMem" in task.onward(
        "recall", "lightgbm", env=env
    )
    assert "on LightGBM (lesson, from AutoMem" in task.onward("start", "Tune LightGBM", env=env)
    assert task.onward("recall", "last", env=env).count("Fold last") == 1
    assert not any(TOKEN.encode() in content for content in task.stored().values())


@pytest.mark.parametrize(
    ("setup", "variables", "cause"),
    [
        ("database-lost", {}, "status 500"),
        ("database-never-up", {}, "status 503"),
        ("graph-only", {"AUTOMEM_API_TOKEN": "wrong"}, "refused the token"),
        ("graph-only", {"AUTOMEM_API_URL": "http://127.0.0.1:99999"}, "could not be reached"),
    ],
)
def test_local_work_carries_on_and_lessons_wait(task, server, setup, variables, cause):
    server.setup, env = setup, server.variables | variables
    task.note("lesson", "Fold first", env=env)
    done = task.call("finish", env=env)
    assert cause in done.stderr and "1 lesson will be sent later" in done.stderr
    done = task.call("recall", "fold", env=env)
    assert "Fold first" in done.stdout and "its memories are left out" in done.stderr
    server.setup = "graph-only"
    task.onward("checkpoint", "--goal", "The next task", env=server.variables)
    assert [memory["content"] for memory in server.memories] == ["Fold first"]


def test_a_store_that_timed_out_is_not_repeated(task, server, monkeypatch):
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(client, "SECONDS", 1)
    task.note("lesson", "Fold first")
    server.setup = "slow-store"
    assert "will be sent later" in checkpoint(Workspace(task.root)).warnings[0]
    assert task.call("checkpoint", env=server.variables).stderr == ""
    assert len(server.memories) == 1


def test_only_the_user_can_name_a_server(task, server):
    settings = f'[automem]\nurl = "{server.variables["AUTOMEM_API_URL"]}"\ntoken = "{TOKEN}"\n'
    task.write(".onward/config.toml", settings)
    task.note("lesson", "Fold first")
    task.onward("checkpoint")
    assert server.requests == []
    task.write("../.config/onward/config.toml", settings)
    task.onward("checkpoint")
    assert len(server.memories) == 1


@pytest.mark.skipif(
    "ONWARD_TEST_AUTOMEM" not in OUTER, reason="ONWARD_TEST_AUTOMEM names no real server"
)
def test_against_a_real_server(task):
    url, token, word = (
        OUTER["ONWARD_TEST_AUTOMEM"],
        OUTER.get("AUTOMEM_API_TOKEN", ""),
        uuid.uuid4().hex,
    )
    env = {"AUTOMEM_API_URL": url, "AUTOMEM_API_TOKEN": token}
    task.write("../.config/onward/config.toml", "[automem]\nenabled = true\n")
    task.note("lesson", f"A test lesson {word}", env=env)
    assert task.call("checkpoint", env=env).stderr == ""
    task.onward("purge", "--yes")
    (found,) = [r for r in task.json("recall", word, env=env)["results"] if word in r["text"]]
    httpx2.delete(f"{url}/memory/{found['id']}", headers={"X-API-Key": token}).raise_for_status()


def test_a_lesson_that_was_withdrawn_here_does_not_come_back(task, server):
    id = task.note("lesson", "Pin numpy", env=server.variables)
    task.onward("checkpoint", env=server.variables)
    task.onward("resolve", id)
    results = task.json("recall", "numpy", env=server.variables)["results"]
    assert server.memories and all(each["resolved"] for each in results)


@pytest.fixture
def online(task, server):
    """Notes a lesson, if it is given one, and then sends."""

    def send(*note):
        id = task.note("lesson", *note, env=server.variables) if note else None
        assert task.call("checkpoint", env=server.variables).stderr == ""
        return id

    return send


def test_a_lesson_that_is_reworded_overturned_and_learnt_again_stands_once(task, server, online):
    id = online("Use five folds")
    for text in ("Use five folds.", "Use ten folds", "Use five folds"):
        id = online(text, "--supersedes", id)
        assert server.current() == [text]
    assert "AutoMem" not in task.onward("recall", "ten", env=server.variables)
    server.requests.clear()
    online()
    assert server.requests == []


def test_every_way_of_ending_a_lesson_reaches_the_server(task, server, online):
    withdrawn, forgotten, earlier = (online(f"Lesson {name}") for name in ("one", "two", "three"))
    online("Long past", "--until", "2020-01-01")
    online("For a while", "--until", "+3d")
    task.onward("start", "Another task")
    task.onward("resolve", withdrawn, "--task", "migrate")
    task.onward("forget", forgotten, "--yes")
    online("Lesson four", "--supersedes", earlier)
    assert server.current() == ["For a while", "Lesson four"]
    assert "Lesson two" not in json.dumps(server.memories)
    assert all("t_invalid" in m for m in server.memories if m["content"] == "For a while")


def test_edits_are_sent_and_a_withdrawal_can_be_taken_back(task, server, online):
    id, path = online("Pin numpy"), ".onward/tasks/migrate/task.md"
    task.write(path, standing := task.read(path).replace("Pin numpy", "Pin scipy"))
    online()
    assert (server.current(), len(server.memories)) == (["Pin scipy"], 1)
    assert "numpy" not in json.dumps(server.memories), "its summary has the old words"
    task.onward("resolve", id)
    online()
    task.write(path, standing)
    online()
    assert server.current() == ["Pin scipy"]


def test_a_correction_on_the_server_is_shown_and_left(task, server, online):
    online("The metric is accuracy")
    server.memories[0]["content"] = "The metric is macro F1"
    online("Another lesson")
    assert "macro F1 (lesson, AutoMem" in task.onward("recall", "metric", env=server.variables)


def test_a_refused_lesson_blocks_no_other_and_is_given_up(task, server):
    server.refused, env = ["Poison"], server.variables
    for text in ("Poison", "Sound"):
        task.note("lesson", text, env=env)
    warnings = [task.call("checkpoint", env=env).stderr for _ in range(4)]
    assert "waits" in warnings[0] and "stays here only" in warnings[2] and not warnings[3]
    assert server.current() == ["Sound"]


def test_what_the_first_release_sent_is_neither_doubled_nor_left_standing(task, server, online):
    id = task.note("lesson", "Fold first")
    tag = f"onward-lesson:{derived_id('project', plain('Fold first'))}"
    server.memories.append({"id": "old", "content": "Fold first", "tags": ["onward", tag]})
    state = f".onward/local/outbox/{derived_id(server.variables['AUTOMEM_API_URL'])}.json"
    task.write(state, json.dumps({id: "settled"}))
    online()
    assert len(server.memories) == 1
    online("Fold first.", "--supersedes", id)
    assert server.current() == ["Fold first."]


FAR = "https://memory.example.invalid"


@pytest.mark.parametrize(
    ("table", "variable", "used"),
    [
        ("", FAR, ("", "")),
        ("", "http://localhost.example.invalid", ("", "")),
        ("", "http://localhost:8001", ("http://localhost:8001", "from the shell")),
        ("enabled = false", "http://localhost:8001", ("", "")),
        ("enabled = true", FAR, (FAR, "from the shell")),
        ('url = "https://own.invalid"\ntoken = "own"', FAR, ("https://own.invalid", "own")),
    ],
)
def test_another_tool_s_variable_sends_nothing_off_the_machine(
    folder, monkeypatch, table, variable, used
):
    monkeypatch.setenv("AUTOMEM_API_URL", variable)
    monkeypatch.setenv("AUTOMEM_API_TOKEN", "from the shell")
    folder.write("../.config/onward/config.toml", f"[automem]\n{table}\n")
    folder.write("config.toml", "[automem]\nenabled = true\n")
    settings = config.load(str(folder.root / "config.toml"))
    assert (settings.automem_url, settings.automem_token) == used


def test_of_the_nearest_memories_only_those_that_bear_on_the_query_are_shown(task, server):
    server.setup, query = "with-vectors", "segfault in the decoder"
    server.memories += [
        {"id": "1", "content": "The dentist has moved my appointment"},
        {"id": "2", "content": "The decoder crashes on striped images"},
        {"id": "3", "content": "libjpeg reads past its buffer", "paraphrases": [query]},
    ]
    results = task.json("recall", query, env=server.variables)["results"]
    assert [each["id"] for each in results] == ["2", "3"]


def test_an_expired_lesson_that_the_server_still_returns_is_not_shown(
    task, folder, server, online, monkeypatch
):
    server.setup = "with-vectors"
    online("The queue is closed", "--until", "+2d")
    (elsewhere := folder.home / "elsewhere").mkdir()
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    assert "queue is closed" in api.recall("queue", folder=elsewhere).text
    later = time.time() + 5 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert server.nearest("queue")
    assert api.recall("queue", folder=elsewhere).text == "Nothing found."


def test_forget_reaches_the_server_at_once_by_either_id(task, server, online):
    id = online("The customer is Quillfern")
    online("A teammate's lesson")
    task.onward("finish", env=server.variables)
    task.onward("forget", id, "--yes", env=server.variables)
    assert server.current() == ["A teammate's lesson"]
    theirs = server.memories[0]["id"]
    assert "add --yes" in task.error("forget", theirs, env=server.variables)
    task.onward("forget", theirs, "--yes", env=server.variables)
    assert server.memories == []
