"""A command on one conversation must not slow down as the project's record grows."""

import re
import sqlite3
from contextlib import closing

from onward import api
from tests.hooked import Hooked
from tests.transcripts import Claude


def test_no_query_reads_every_turn_or_part_of_the_record(task, monkeypatch):
    first = Claude(task).user("Convert the refunds").edit("app/db.py").run("pytest -q", "1 passed")
    first.finish("Done.")
    second = Claude(task).user("Convert the invoices").edit("app/repos/invoices.py")
    Hooked(task).start()
    statements, connect = set(), sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.add)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", second.id)
    api.resume(folder=task.root)
    api.read(first.id, folder=task.root)
    api.report(folder=task.root)

    queries = [text for text in statements if re.match(r"(?s)select.*\b(?:parts|turns)\b", text)]
    (record,) = task.home.glob(".local/share/onward/records/*/record.sqlite")
    with closing(connect(record)) as database:
        plans = {q: str(database.execute(f"explain query plan {q}").fetchall()) for q in queries}
    assert len(plans) > 10
    assert [q for q, plan in plans.items() if re.search("SCAN (TABLE )?(parts|turns)", plan)] == []
