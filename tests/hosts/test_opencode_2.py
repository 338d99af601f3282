import json
import time

import pytest

from tests.hosts.killed_run import REQUESTS, check_is_found, plant_database, requests, sql
from tests.transcripts import OpenCode

DATABASE = ".local/share/opencode/opencode.db"


@pytest.fixture
def database(repo, home):
    return plant_database(repo, "opencode-2/killed.sql", home / DATABASE)


def session(database):
    return sql(database, "SELECT id FROM session_v2")[0][0]


def add(database, kind, **data):
    now, ((number,),) = (
        int(time.time() * 1000),
        sql(database, "SELECT max(seq) FROM session_message"),
    )
    row = f"msg_{number}", session(database), kind, number + 1, now, now
    text = json.dumps(data | {"time": {"created": now}})
    sql(database, "INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", *row, text)
    return row[0]


def test_a_killed_run_is_found(repo, database):
    check_is_found(repo, "OpenCode", session(database))


def test_what_was_undone_is_taken_back(repo, database):
    undone = {"messageID": add(database, "user", text="Drop the table")}
    sql(database, "UPDATE session_v2 SET revert = ?", json.dumps(undone))
    assert requests(repo) == REQUESTS
    assert "TAKEN BACK" in repo.onward("read", f"{session(database)}:4")


def test_machine_text_and_reasoning_are_left_out(repo, database):
    for kind in ("synthetic", "system", "skill"):
        add(database, kind, text="Never use NOISE")
    add(database, "assistant", content=[{"type": "reasoning", "text": "NOISE"}])
    add(database, "compaction", status="failed", error={"message": "NOISE"})
    add(database, "hologram")
    assert requests(repo) == REQUESTS
    assert "NOISE" not in repo.onward("resume") + repo.onward("read", session(database))
    assert "hologram" in str(repo.json("doctor")["unknown_records"])


def test_content_in_rows_of_its_own_and_a_limit_that_ends_the_turn(repo, database):
    id, part = add(database, "assistant", content=[]), '{"type": "text", "text": "Halfway there."}'
    statement = "INSERT INTO session_part VALUES (?, ?, 0, 'text', NULL, 0, 0, ?)"
    sql(database, statement, id, session(database), part)
    add(database, "idle", outcome="failed", error={"type": "provider.quota", "message": "No more"})
    brief = repo.onward("resume")
    assert "Halfway there." in brief
    assert "usage limit" in brief


def test_files_changed_from_a_subfolder_keep_their_path(repo, database):
    sql(database, "UPDATE session_v2 SET directory = directory || '/app', path = 'app'")
    add(database, "assistant", content=[], snapshot={"files": ["app/db.py"]})
    assert "app/db.py" in repo.json("resume")["recovered"]["files"]


def test_a_conversation_in_both_versions_is_read_from_the_one_that_went_on(repo, home):
    old = OpenCode(repo).user("Fix the typo").finish("Fixed.")
    database = plant_database(repo, "opencode-2/killed.sql", old.path)
    ((id,),) = sql(database, "SELECT id FROM session")
    sql(database, "UPDATE session_v2 SET id = ?", id)
    sql(database, "UPDATE session_message SET session_id = ?", id)
    assert requests(repo) == ["Fix the typo"]
    add(database, "user", text="Now divide")
    assert requests(repo) == [*REQUESTS, "Now divide"]
    assert repo.onward("conversations").count(id[:8]) == 1
