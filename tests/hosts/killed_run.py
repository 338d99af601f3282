"""What a real host wrote when it was killed in its third request (tests/live/test_crash.py)."""

import re
import sqlite3
import time
from contextlib import closing

import pytest

from tests.project import CHECKOUT, SHARED

REQUESTS = [
    "What does test_calc.py cover? Never edit the tests.",
    "Add a gitignore for bytecode",
    "Implement the two functions of the calculator",
]


def recorded(project, name):
    text = (CHECKOUT / "tests/fixtures/hosts" / name).read_text(encoding="utf-8")
    return text.replace("/project", str(project.root))


def sample(name):
    """A real file of a host that cannot be run here."""
    path = SHARED / "hosts/samples" / name
    if not path.exists():
        pytest.skip(f"the public sample {name} is not distributed with the source")
    return path


def plant_database(project, name, path):
    """As if it had happened a minute ago."""
    script, milliseconds = recorded(project, name), r"\b1\d{12}\b"
    shift = int(time.time() - 60) * 1000 - max(map(int, re.findall(milliseconds, script)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(re.sub(milliseconds, lambda at: str(int(at[0]) + shift), script))
    return path


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def requests(project, *arguments, **options):
    return project.json("resume", *arguments, **options)["recovered"]["requests"]


def check_is_found(project, title, id):
    brief = project.onward("resume")
    assert f"Goal: {REQUESTS[2]}" in brief
    assert f"Now: {title}, cut off" in brief
    assert 'after saying: "Now sub()."' in brief
    assert "edited calc.py" in brief.partition("## The request in hand")[2]
    assert "ran `touch running; sleep 60`: its outcome is unknown" in brief
    assert requests(project) == REQUESTS
    assert project.onward("conversations").count(id[:8]) == 1
    second = project.onward("read", f"{id}:2")
    assert [
        part for part in (REQUESTS[1], "tee .gitignore", "Added it.") if part not in second
    ] == []
    assert not project.json("doctor")["unknown_records"]
