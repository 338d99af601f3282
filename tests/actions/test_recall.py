import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onward.search import ranking
from onward.search.index import Index
from onward.search.note_search import NOTES as NOTE_INDEX
from onward.store.notes_folder import Store
from tests.conftest import OUTER
from tests.project import Project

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


def record_file(project):
    (path,) = project.home.glob(".local/share/onward/records/*/record.sqlite")
    return path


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
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        index = Index(database, NOTE_INDEX, "")
        assert ranking.rank(index, ranking.Query(query, "", 10)).scores == {}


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
    assert not any(b"SQLite format" in content for content in task.stored().values())
    with closing(sqlite3.connect(record_file(task))) as other, other:
        other.execute("drop table search_notes_documents")
        other.execute("create table search_notes_documents (x)")
    assert found(task, "quokka") == ["Quokka two"]
    with closing(sqlite3.connect(record_file(task))) as other, other:
        other.execute("update search_notes_words_data set block = x'ffffffff' where id > 10")
    assert found(task, "quokka") == ["Quokka two"]
    assert not list(record_file(task).parent.glob("*.damaged"))
    task.onward("forget", id, "--yes")
    assert not any(b"uokka" in content for content in task.stored().values())
    assert b"uokka" not in record_file(task).read_bytes()
    record_file(task).write_text("damaged" * 1000)
    goal = ["Move the orders API to SQLAlchemy 2.0"]
    assert found(task, "orders") == goal
    assert record_file(task).read_bytes().startswith(b"SQLite")
    assert found(task, "orders", env={"XDG_DATA_HOME": str(task.root / "README.md")}) == goal


def test_a_newly_private_string_leaves_the_index(task):
    task.note("fact", "The client is Zebracorp")
    assert found(task, "zebracorp")
    task.write(".onward/config.toml", 'redact = ["Zebracorp"]\n')
    assert not found(task, "zebracorp")
    assert b"ebracorp" not in record_file(task).read_bytes()


def test_notes_are_found_where_no_record_may_be_kept(task):
    task.write(".onward/config.toml", "index_conversations = false\n")
    task.note("fact", "Quokka one")
    assert found(task, "quokka") == ["Quokka one"]
    assert not list(task.home.glob(".local/share/onward/records/*/record*"))


def test_a_search_of_nothing_stores_nothing(repo):
    assert repo.onward("recall", "quokka") == "Nothing found.\n"
    assert not list(repo.home.glob(".local/share/onward/records/*"))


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
    before = record_file(task).stat().st_mtime_ns
    assert found(task, "billing documents", env=offline)[0] == "Invoices are PDF"
    assert record_file(task).stat().st_mtime_ns == before


def test_a_forgotten_task_leaves_the_index(task):
    task.note("fact", "Quokka one")
    assert found(task, "quokka")
    id = Store(str(task.root)).load("migrate").header.id
    task.onward("forget", id, "--yes")
    assert b"uokka" not in record_file(task).read_bytes()


def test_a_purged_work_tree_s_notes_leave_the_index(task, home):
    task.git("worktree", "add", home / "side")
    side = Project(home / "side", home)
    side.onward("start", "Feed the quokka", "--name", "feed")
    assert found(task, "quokka")
    side.onward("purge", "--yes")
    assert b"uokka" not in record_file(task).read_bytes()


def test_the_index_of_an_earlier_release_leaves_the_work_tree(task):
    task.write(".onward/local/recall/index-1.sqlite", "old")
    assert found(task, "orders")
    assert not (task.root / ".onward/local/recall").exists()


def test_it_names_the_words_that_no_result_has(task):
    task.note("fact", "The config lies in settings.toml")
    assert task.onward("recall", "where is the ssh config").endswith("excerpts has: ssh\n")
    assert "excerpts" not in task.onward("recall", "the configs")
