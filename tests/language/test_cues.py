"""The notation of cues, and negation."""

import pytest

from onward.language.cues import Sentence


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't push, OK?", "do not push , ok ,"),
        ("- _Never_ edit max_size", "never edit max_size"),
        ("Tests pass ✅ pushing", "tests pass , pushing"),
        ("不要push", "不 要 push"),
        ("Café _ open", "café , open"),
    ],
)
def test_words(text, words):
    assert Sentence(text).words == words.split()


@pytest.mark.parametrize(
    ("text", "kind", "occurs"),
    [
        # ^ is the start of a clause: after a sign, a joining word, or a lead-in.
        ("Fix it", "change order", True),
        ("The fix is in", "change order", False),
        ("It is slow, fix it", "change order", True),
        ("Read it and fix it", "change order", True),
        ("Please can you just fix it", "change order", True),
        ("They now support it", "change order", False),
        # $ is its end.
        ("Go, the other", "nudge", True),
        ("Go through the tests", "nudge", False),
        # * is any word with that ending.
        ("Running the tests", "intent", True),
        ("Ping the host", "intent", False),
        # … is up to eight words.
        ("Tests of the parser and of the lexer all pass", "tests pass", True),
        ("Tests of the parser are slow because of the second compiler pass", "tests pass", False),
        # ! is a look-alike, which takes only its own words.
        ("Make sure of it", "change order", False),
        ("Make sure of it, and fix it", "change order", True),
    ],
)
def test_notation(text, kind, occurs):
    assert Sentence(text).has(kind) == occurs


@pytest.mark.parametrize(
    ("text", "is_claimed"),
    [
        ("The tests pass.", True),
        ("Not all the tests pass.", False),
        ("The tests do not pass.", False),
        ("With no flag set the tests pass.", True),
        ("No, tests pass.", True),
        ("Not fast but tests pass.", True),
        ("Not all tests pass but it builds.", False),
        ("Tests pass with no warnings.", True),
        ("Tests, lint not included, pass.", True),
        ("I will push if all of the tests pass.", False),
        ("If you wondered, the tests pass.", True),
        ("Tests pass if you ask me.", True),
    ],
)
def test_a_cue_that_is_denied_or_supposed_in_its_own_clause_says_nothing(text, is_claimed):
    assert Sentence(text).has("tests pass")
    assert Sentence(text).says("tests pass") == is_claimed


@pytest.mark.parametrize(("text", "opens"), [("Hey, yes", True), ("The answer is yes", False)])
def test_only_a_greeting_or_a_filler_may_precede_an_opening(text, opens):
    assert Sentence(text).opens_with("approval") == opens
