import json
import time

import pytest

from onward.conversations.transcript_reader import identify
from tests.hosts.killed_run import REQUESTS, check_is_found, plant_database, requests, sql
from tests.transcripts import OpenCode


@pytest.fixture
def database(repo, home):
    return plant_database(repo, "kilo/killed.sql", home / ".local/share/kilo/kilo.db")


def session(database):
    return sql(database, "SELECT id FROM session")[0][0]


def add_user_message(database, **part):
    now, id = int(time.time() * 1000), session(database)
    about, part = {"role": "user", "time": {"created": now}}, {"type": "text", **part}
    sql(database, "INSERT INTO message VALUES ('msg', ?, ?, ?, ?)", id, now, now, json.dumps(about))
    sql(database, "INSERT INTO part VALUES ('prt', 'msg', ?, 0, 0, ?)", id, json.dumps(part))


def test_a_killed_run_is_found(repo, database):
    check_is_found(repo, "Kilo", session(database))


def test_what_was_undone_is_taken_back(repo, database):
    add_user_message(database, text="Drop the table")
    assert requests(repo) == [*REQUESTS, "Drop the table"]
    sql(database, "UPDATE session SET revert = ?", '{"messageID": "msg"}')
    assert requests(repo) == REQUESTS


def test_a_wakeup_is_no_request(repo, database):
    add_user_message(database, text="Check NOISE", synthetic=True, metadata={"wakeup": True})
    assert requests(repo) == REQUESTS
    assert "NOISE" not in repo.onward("resume")


@pytest.mark.parametrize(
    ("variable", "path"), [("KILO_DB", "mine.sqlite"), ("XDG_DATA_HOME", "data/kilo/kilo-dev.db")]
)
def test_its_database_can_be_moved(repo, home, variable, path):
    plant_database(repo, "kilo/killed.sql", home / path)
    assert requests(repo, env={variable: str(home / path.partition("/")[0])}) == REQUESTS


def test_its_files_are_told_from_opencode_s(repo, home, database):
    assert identify(str(database.rename(home / "copy.db"))) == "kilo"
    assert identify(str(OpenCode(repo).user("Go").path)) == "opencode"
    sql(home / "other.db", "CREATE TABLE orders (id)")
    assert identify(str(home / "other.db")) is None
    for version, host in (("7.7.9", "kilo"), ("1.19.5", "opencode")):
        (home / "export.json").write_text(
            json.dumps({"info": {"version": version}, "messages": []})
        )
        assert identify(str(home / "export.json")) == host


@pytest.mark.parametrize("host", ["kilo", "opencode"])
def test_no_new_agents_md_hides_the_team_s_claude_md(repo, host):
    repo.write("CLAUDE.md", "Never push to main.\n")
    repo.onward("init", "--agent", host, "--instructions", "--yes")
    assert "onward resume" in repo.read("CLAUDE.md")
    assert not (repo.root / "AGENTS.md").exists()
