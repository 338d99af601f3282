"""What an agent's message offers, announces and claims, and what it comes to in short."""

import pytest

from onward.base.text import size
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
    ("**Fixed** `a**b` in [db.py](/app/db.py).", "Fixed `a**b` in db.py."),
    ("Done.\n---\n| file | state |\n|---|---|", "Done.\n- file: state"),
    ("Run ```sh\nmake test\n``` now.", "Run `make test` now."),
    ("See:\n```py\na = 1\nb = 2\n```", "See:"),
    (f"See:\n```json\n{'[1, 2], ' * 20}\n```", "See:"),
    ("See:\n```\n```", "See:"),
)
def test_prose(message, expected):
    assert agent_messages.prose(message) == expected


def test_the_number_of_an_item_is_no_sentence():
    assert agent_messages.statements("1. Read it. Port it.") == ["1. Read it.", "Port it."]


@cases(
    (ROW, ""),
    ("- a list alone", ""),
    (f"{ROW} {INDEX}", INDEX),
    (
        f"{ROW} Let me know if the monthly totals differ.",
        "Let me know if the monthly totals differ.",
    ),
    (f"{INDEX} It is cheap.", f"{INDEX} It is cheap."),
    (f"Why is it slow? {rows(3)}", ""),
    (f"{INDEX}\n- read\n- add\n- test", f"{INDEX} - read - add - test"),
    (f"{ROW}\n- {INDEX}", f"- {INDEX}"),
    # An offer that names nothing, or points back, comes after what it speaks of.
    (f"{ROW} Shall I go on?", f"{ROW} Shall I go on?"),
    (
        f"{ROW} Shall I rewrite the billing summary that way?",
        f"{ROW} Shall I rewrite the billing summary that way?",
    ),
    (
        f"{ROW}\nThe monthly billing details follow:\n- {ROW}\nOh well.\nShall I go on?",
        f"{ROW} … Shall I go on?",
    ),
    (f"{ROW}\nShall I go on?", f"{ROW} Shall I go on?"),
    ("Shall I go on?", "Shall I go on?"),
)
def test_offer(message, expected):
    assert agent_messages.offer(message) == expected


def test_what_an_offer_points_to_is_shortened_with_one_ellipsis():
    offer = agent_messages.offer(f"{rows(9)}\n- a detail\nShall I go on?")
    assert offer.endswith("… Shall I go on?")
    assert offer.count("…") == 1


def test_a_long_offer_leaves_no_room_for_what_it_points_to():
    offer = f"Shall I do both, {'and the rest, ' * 22}today?"
    assert agent_messages.offer(f"{ROW}\n{offer}") == offer


@cases(
    (f"{rows(3)} {PORT}", f"{rows(3)} {PORT}"),
    (f"{rows(4)} {PORT}", PORT),
    (f"{PORT} {rows(6)}", rows(5)),
)
def test_intent(message, expected):
    assert agent_messages.intent(message) == expected


@cases(
    ("Here is the patch:", True),
    ("Fixed. Let me run the tests.", True),
    ("Let me look. It is fine.", False),
)
def test_announces(message, expected):
    assert agent_messages.announces(message) == expected


@cases(
    ("Fixed.", ""),
    (
        f"{ROW} The next step is the nightly invoice importer.",
        "The next step is the nightly invoice importer.",
    ),
    (
        f"{ROW} The nightly invoice import is still running.",
        "The nightly invoice import is still running.",
    ),
    (f"{ROW} Rerun it.", f"{ROW} Rerun it."),
    (f"Next: port invoices.{' Yes.' * 7}", f"Next: port invoices.{' Yes.' * 7}"),
    (f"Next: port invoices.{' Yes.' * 8}", ""),
)
def test_next_step(message, expected):
    assert agent_messages.next_step(message) == expected


def test_a_next_step_alone_comes_without_what_it_points_to():
    assert agent_messages.next_step(f"{ROW} Rerun it.", alone=True) == "Rerun it."


@cases(
    (f"{ROW} {PORT}", ROW),
    (f"Good catch. {ROW} {PORT}", f"Good catch. {ROW}"),
    (f"Good catch. The monthly billing details follow:\n{ROW}", f"Good catch. {ROW}"),
)
def test_opening(message, expected):
    assert agent_messages.opening(message) == expected


@cases(
    (f"{rows(6)}\n{PORT}", PORT),
    (f"{rows(6)} {PORT}", f"{rows(5)} {PORT}"),
    ("", ""),
)
def test_closing(message, expected):
    assert agent_messages.closing(message) == expected


@cases(
    ("1. Index\n  on date\n2. Cache\nWhich?", {"1": "1. Index   on date", "2": "2. Cache"}),
    ("Either (a) index it, (b) cache it. Which?", {"a": "(a) index it", "b": "(b) cache it."}),
    ("1. Index", {}),
)
def test_options(message, expected):
    assert agent_messages.options(message) == expected


@cases(
    ("Fixed it. All tests pass.", ("tests pass", "All tests pass.")),
    ("Fixed it.", ("success", "Fixed it.")),
    ("Do the tests pass?", ("", "")),
)
def test_claim(message, expected):
    assert agent_messages.claim(message) == expected


@cases(
    ("- The shim is a dead end.", [("dead-end", "The shim is a dead end.")]),
    ("It is slow. I decided to cache it.", [("decision", "I decided to cache it.")]),
    ("## Dead end", []),
    ("The root cause is this:", []),
)
def test_findings(message, expected):
    assert list(agent_messages.findings(message)) == expected


@pytest.mark.parametrize(
    ("message", "prompt", "is_named"),
    [
        ("1. a\n2. b\n3. c", "fix 2 and 3", True),
        ("1. a\n2. b\n3. c", "move to Python 3.12", False),
        ("1. a\n2. b", "fix 2", False),
    ],
)
def test_a_prompt_names_the_points_of_a_list(message, prompt, is_named):
    assert agent_messages.is_named_in(message, prompt) == is_named


@cases(
    ("Here it is.\n\n\n\n# Plan: Move to **Redis**\n1. Add it", "Move to Redis"),
    ("Move to Redis\n1. Add it", "Move to Redis"),
)
def test_title(message, expected):
    assert agent_messages.title(message) == expected


@cases(
    ("## Next steps\nPort it.\n## Files\na.py", "Port it."),
    ("<next>\nPort it.\n</next>", "Port it."),
    ("## Remaining\nPort it.\n## Next\n", "Port it."),
    ("## Files\na.py", ""),
)
def test_the_next_steps_of_a_summary(message, expected):
    assert agent_messages.part_of_summary(message, "about next") == expected


def test_a_digest_keeps_the_first_line_the_numbered_points_and_the_end():
    points = [
        f"{n}. Point {n}: {rows(3)}\nProse {n}: {rows(3)}\n- Detail {n}: {ROW}" for n in (1, 2)
    ]
    message = "\n".join([f"## Review: {rows(3)}", *points, rows(9), "Thanks.", "", INDEX])

    def kept(limit):
        digest = agent_messages.digest(message, limit)
        assert digest.endswith(f"Thanks. {INDEX}")
        assert 0.8 * limit < size(digest) < limit + 20
        return [
            word for word in ("Review", "Point 1", "Point 2", "Prose 1", "Detail") if word in digest
        ]

    assert kept(370) == ["Review", "Point 1", "Point 2"]
    assert kept(670) == ["Review", "Point 1", "Point 2", "Prose 1"]
    assert kept(1000) == ["Review", "Point 1", "Point 2", "Prose 1", "Detail"]


def test_a_digest_cuts_no_more_than_it_must():
    assert agent_messages.digest(f"# Review\n#\n{rows(4)}", 240) == f"Review {rows(4)}"
    assert agent_messages.digest(f"{rows(20)}\n{PORT}\n#", 300).endswith(PORT)
    assert 280 < size(agent_messages.digest(rows(20), 300)) <= 300
    assert agent_messages.digest(f"{ROW}\n{rows(20)}", 300).startswith(f"{ROW} The monthly")
