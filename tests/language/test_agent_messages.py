"""What an agent's message offers, promises and claims."""

import pytest

from onward.language import agent_messages

ROW = "The monthly report reads every row of the orders table."  # 55 bytes
INDEX = "Shall I add an index on the date of orders?"
PORT = "I will port the nightly invoice importer."


def rows(number):
    return " ".join([ROW] * number)


def cases(*pairs):
    return pytest.mark.parametrize(
        ("message", "expected"), pairs, ids=lambda value: str(value)[:30]
    )


@cases(
    ("**Fixed** it in [db.py](/app/db.py).", ["Fixed it in db.py."]),
    ("Done.\n---\nBye.", ["Done.", "Bye."]),
    ("Run ```sh\nmake test\n``` now.", ["Run `make test` now."]),
    ("See:\n```py\na = 1\nb = 2\n```", ["See:"]),
    ("1. Read it. Port it.", ["1) Read it.", "Port it."]),
)
def test_statements(message, expected):
    assert agent_messages.statements(message) == expected


@cases(
    (ROW, ""),
    ("- a list alone", ""),
    (f"{ROW} {INDEX}", INDEX),
    (f"{ROW} Let me know if the totals differ.", "Let me know if the totals differ."),
    (f"{INDEX} It is cheap.", f"{INDEX} It is cheap."),
    (f"Why is it slow? {rows(3)}", ""),
    (f"{INDEX}\n- read\n- add\n- test", f"{INDEX} - read - add - test"),
)
def test_offer(message, expected):
    assert agent_messages.offer(message) == expected


@cases(
    (f"{ROW} {INDEX}", INDEX),
    (f"{ROW} Shall I go on?", f"{ROW} Shall I go on?"),
    (f"{ROW}\nThe details:\n- {PORT}\nShall I go on?", f"{ROW} Shall I go on?"),
    ("Shall I go on?", "Shall I go on?"),
    (f"{rows(9)} {PORT}", f"{rows(3)} {PORT}"),
)
def test_a_proposal_is_the_offer_after_what_it_points_to(message, expected):
    assert agent_messages.proposal(message) == expected


@cases(
    ("Here is the patch:", True),
    ("Fixed. Let me run the tests.", True),
    ("Let me look. It is fine.", False),
)
def test_announces(message, expected):
    assert agent_messages.announces(message) == expected


@cases(
    ("Fixed.", False),
    (f"{ROW} The next step is the importer.", True),
    (f"{ROW} The nightly import is still running.", True),
    ("Two of the comments are fixed so far.", True),
    (f"Next: port invoices. {rows(4)}", False),
)
def test_promises_more(message, expected):
    assert agent_messages.promises_more(message) == expected


@cases((f"{ROW} {PORT}", ROW), (f"Good catch. {ROW} {PORT}", f"Good catch. {ROW}"), ("On it.", ""))
def test_opening(message, expected):
    assert agent_messages.opening(message) == expected


@cases(
    ("1. Index\n  on date\n2. Cache\nWhich?", {"1": "1. Index", "2": "2. Cache"}),
    ("### 11) **Leak**\n### 12) Race", {"11": "11) Leak", "12": "12) Race"}),
    ("| 6 | Leak |\n| 7 | Race |", {"6": "6 | Leak", "7": "7 | Race"}),
    ("Either (a) index it, (b) cache it.", {"a": "(a) index it", "b": "(b) cache it."}),
    ("1. Index", {}),
    ("3.11 is fast\n3.12 is faster", {}),
)
def test_items(message, expected):
    assert agent_messages.items(message) == expected


@cases(
    ("Fixed it. All tests pass.", ("tests pass", "All tests pass.")),
    ("Fixed it.", ("success", "Fixed it.")),
    ("Do the tests pass?", ("", "")),
)
def test_claim(message, expected):
    assert agent_messages.claim(message) == expected


@cases(("- The shim is a dead end.", ["The shim is a dead end."]), ("## Dead end", []))
def test_dead_ends(message, expected):
    assert agent_messages.dead_ends(message) == expected


@cases(
    ("Here it is.\n\n\n\n# Plan: Move to **Redis**\n1. Add it", "Move to Redis"),
    ("Move to Redis\n1. Add it", "Move to Redis"),
)
def test_title(message, expected):
    assert agent_messages.title(message) == expected
