import os
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onward.search import note_index, terms
from tests.conftest import OUTER
from tests.project import Project

INDEX = f".onward/local/recall/{note_index.FILE}"
NOTES = {
    "The bug is in src/a.py": ["src/a.py"],
    "Port it to C++ later": ["C++"],
    "The C# client": ["C#"],
    "Ran rm -rf on it": ["rm -rf"],
    "We don't retry": ["don't", "retrying"],
    "It is NOT cached": ["NOT"],
    "先验证用户身份再继续": ["用户", "用户身份", "续"],
    "このサンドボックスでは動かない": ["サンドボックス"],
    "사용자가 로그인을 실패함": ["로그인"],
    "改用LightGBM训练": ["lightgbm"],
    "Rename getUserName": ["user name", "getusername"],
    "Set max_pool_size": ["pool size"],
    "Chain with && only": ["&&"],
    "Never re-submit": ["resubmit"],
    "At the café": ["cafe"],
}


NEEDLES = {query: text for text, queries in NOTES.items() for query in queries}


def found(project, *arguments, **options):
    return [each["text"] for each in project.json("recall", *arguments, **options)["results"]]


def test_paths_identifiers_signs_and_cjk_are_found(task):
    decoys = ["Plain C is fine", "See src/b.py and a.txt", "A name for the pool"]
    task.notes([{"kind": "fact", "text": text} for text in (*NOTES, *decoys)])
    assert {query: found(task, *query.split())[0] for query in NEEDLES} == NEEDLES
    assert task.onward("recall", "zebra") == "Nothing found.\n"


@given(
    st.text(st.sampled_from([*"\"'*^:(){}-+ a用_\\.\0", "é"]) | st.characters(), max_size=12)
    | st.just("NEAR(a OR) AND")
)
def test_no_query_is_a_syntax_error(query):
    with sqlite3.connect(":memory:") as database:
        database.executescript(note_index.SCHEMA)
        assert note_index.Index(database).search(terms.indexed(query) and query) == {}


def test_everything_is_searched_and_says_where_it_is_from(task):
    task.note("fact", "Quokka lives in app/db.py:3-4", "--source", "user")
    task.note("event", "Saw a quokka")
    task.onward("experiment", "add", "Quokka features", "--metric", "oof=0.8")
    task.note("lesson", "Feed the quokka")
    task.note("rule", "No quokka in prod", "--project")
    task.onward("finish")
    task.edit("app/db.py", "db_3 = 3", "changed")
    results = task.json("recall", "quokka")["results"]
    assert sorted((r["kind"], r["task"]) for r in results) == [
        ("event", "migrate"),
        ("experiment", "migrate"),
        ("fact", "migrate"),
        ("lesson", "migrate"),
        ("rule", None),
    ]
    assert "[app/db.py changed] (fact, migrate, user, 20" in task.onward("recall", "lives")
    assert len(found(task, "quokka", "--limit", "2")) == 2


def test_the_index_is_only_a_cache(task):
    id = task.note("fact", "Quokka one")
    assert found(task, "quokka") == ["Quokka one"]
    task.edit(".onward/tasks/migrate/task.md", "Quokka one", "Quokka two")
    assert found(task, "quokka") == ["Quokka two"]
    task.write(INDEX, "damaged" * 1000)
    assert found(task, "quokka") == ["Quokka two"]
    assert (task.root / INDEX).read_bytes().startswith(b"SQLite")
    with sqlite3.connect(task.root / INDEX) as other:
        other.execute("drop table documents")
        other.execute("create table documents (x)")
    assert found(task, "quokka") == ["Quokka two"]
    task.onward("forget", id, "--yes")
    assert not any(b"uokka" in content for content in task.stored().values())
    (task.root / INDEX).mkdir(parents=True)  # so that none can be written
    assert found(task, "orders") == ["Move the orders API to SQLAlchemy 2.0"]


def test_other_projects_only_when_asked(task, home):
    other = Project(home / "other", home)
    other.onward("start", "Keep the quokka pool small")
    task.note("fact", "The pool is shared")
    assert found(task, "quokka pool") == ["The pool is shared"]
    assert found(task, "quokka pool", "--all-projects")[0] == "Keep the quokka pool small"
    assert f"in {other.root}" in task.onward("recall", "quokka", "--all-projects")


def test_a_superseded_entry_never_appears_without_its_correction(task):
    old = task.note("lesson", "Pseudo-labels help SQLAlchemy")
    task.onward("finish")
    task.onward("start", "More SQLAlchemy work", "--name", "more")
    middle = task.note("lesson", "They leak", "--supersedes", old[:5])
    task.notes([{"kind": "lesson", "text": "Only out of fold", "supersedes": middle}])
    assert "Pseudo" not in task.onward("resume")
    assert "[SUPERSEDED by: Only out of fold]" in task.onward("recall", "pseudo", "--limit", "1")
    assert "superseded by: They leak" in task.onward("show", "migrate")
    assert "id of no entry" in task.error("note", "lesson", "x", "--supersedes", "zzzzzz")
    shared = task.note("rule", "Use pip", "--project")
    assert task.json("note", "rule", "Use uv", "--supersedes", shared)["task"] is None


@pytest.mark.model
def test_search_by_meaning(task):
    hub = {
        k: v
        for k, v in OUTER.items()
        if k.startswith(("HF_", "SSL_", "REQUESTS_")) or "proxy" in k.lower()
    }
    env = hub | {"ONWARD_SEMANTIC": "on"}
    offline = env | {"HF_HUB_OFFLINE": "1"}
    task.notes(
        [{"kind": "fact", "text": t} for t in ("The GPU ran out of memory", "Invoices are PDF")]
    )
    assert "only words were matched" in task.call("recall", "invoices", env=offline).stderr
    assert found(task, "CUDA OOM crash") == []
    assert found(task, "CUDA OOM crash", env=env) == ["The GPU ran out of memory"]
    vectors = task.root / ".onward/local/recall/vectors.sqlite"
    before = os.stat(vectors).st_mtime_ns
    assert found(task, "billing documents", env=offline)[0] == "Invoices are PDF"
    assert os.stat(vectors).st_mtime_ns == before
