"""The rules in a prompt, apart from what was pasted, and what else a prompt does."""

import pytest

from onward.base.text import as_pasted
from onward.language import meaning, user_prompts

FIELDS = "Each field must be present."
LOG = "error: x is missing\nerror: y is missing"


def prose(characters):
    return "The file has rows. " * (characters // 19)


def words(characters):
    return " ".join(["table"] * (characters // 6))


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Port the parser. Never push.", ["Never push."]),
        ("Port the parser. Never push to main.", ["Never push to main."]),
        ("Port the parser:\n- never push\n- add a test", ["never push"]),
        # A list goes with its lead, and only a list does.
        ("Do not touch:\n- the lexer\n- the grammar", ["Do not touch: - the lexer - the grammar"]),
        ("Do not touch:\n- the lexer\nPort the parser.", ["Do not touch: - the lexer"]),
        ("Never push.\n- port the parser", ["Never push."]),
        (
            "Port it. Never rename billing columns, since reports read them.",
            ["Never rename billing columns, since reports read them."],
        ),
        # A sentence without end is no rule.
        (f"Never drop {words(550)}", [f"Never drop {words(550)}"]),
        (f"Never drop {words(650)}", []),
        # What was pasted gives no rules.
        (
            "Why?\n```\nx must be positive\n```\nDon't change the tests.",
            ["Don't change the tests."],
        ),
        ("Why?\nwarning: do not use this flag\n> Never call it twice.", []),
        ("> Never call it twice.", []),
        (f"Why? Never push.{as_pasted('Never run it twice.')}", ["Never push."]),
        ("Errors: never swallow one.", ["Errors: never swallow one."]),
        ("warning: do not use this flag\nWhy?", []),
        # In a document or beside a paste, only what addresses the reader is one.
        (f"{prose(1400)}{FIELDS}", [FIELDS]),
        (f"{prose(1600)}{FIELDS} Never log tokens.", ["Never log tokens."]),
        (f"Why?\n{LOG}\n{FIELDS}", []),
        (f"Why?\n{LOG}\nNever mind the rest.", []),
        (f"{FIELDS}\n{LOG}", [FIELDS]),
        (f"Port it.\nTest it.\n{FIELDS}", [FIELDS]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_rules(prompt, rules):
    assert list(user_prompts.rules(prompt)) == rules


@pytest.mark.parametrize(
    ("prompt", "has_paste"),
    [
        (f"{LOG}\nWhy?", True),
        (f"Why?\n\nLook:\n\n{LOG}", True),
        ("Yes.\n\n> the second", False),
        ("[urgent] Port the parser", False),
    ],
)
def test_pastes(prompt, has_paste):
    assert user_prompts.has_paste(prompt) == has_paste


@pytest.mark.parametrize(
    ("prompt", "labels", "only_picks"),
    [
        ("2", "2", True),
        ("yeah try 2", "2", True),
        ("B. And go ahead", "b", True),
        ("option a", "a", True),
        ("do 1 and 3", "1 3", True),
        ("fix 6, 7 and #12 please", "6 7 12", True),
        ("方案2", "2", True),
        ("retry 2 times before giving up", "2", False),
        ("A test is missing", "", False),
        ("move to Python 3.12, at 50% on port 8080, in C++", "", False),
    ],
)
def test_the_items_that_a_prompt_names(prompt, labels, only_picks):
    assert user_prompts.labels(prompt) == labels.split()
    assert user_prompts.only_picks(prompt) == only_picks


@pytest.mark.parametrize(
    "prompt",
    [
        "commit", "pr?", "/commit-push-pr", "Create a PR", "Commit and push all changes",
        "ok, push it to main", "did you commit?", "can you open a pull request", "提交并推送",
        "コミットして", "git add and commit", "Commit & push 🚀", "squash and force push",
        "can you open a draft PR against develop?", "write a commit message for this",
        "looks good, commit this with a sensible message", "update the PR description",
    ],
)  # fmt: skip
def test_these_only_wrap_up(prompt):
    assert meaning.wraps_up(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "Fix the commit hook",
        "Add push notifications",
        "Review PR 41",
        "update all",
        "",
        "Push the retry logic down into the storage adapter",
    ],
)
def test_these_ask_for_more_than_that(prompt):
    assert not meaning.wraps_up(prompt)
