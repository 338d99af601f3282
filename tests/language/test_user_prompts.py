"""The rules, wishes, questions and orders in a prompt, apart from what was pasted."""

import pytest

from onward.language import user_prompts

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
        # A bare rule keeps the sentence that it points to, unless that is long.
        ("The lexer is generated. Never edit it.", ["The lexer is generated. Never edit it."]),
        ("Keep the lexer. Never edit it.", ["Keep the lexer. Never edit it."]),
        ("Never edit it.", ["Never edit it."]),
        (f"The {words(180)}. Never edit it.", [f"The {words(180)}. Never edit it."]),
        (f"The {words(220)}. Never edit it.", ["Never edit it."]),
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
    ("prompt", "is_only_rules"),
    [
        ("Never push. Always use UTC.", True),
        ("Never push. Port the parser.", False),
        ("Do refunds first, and leave the table names alone", False),
        ("> a quotation", False),
    ],
)
def test_which_prompts_ask_for_no_work(prompt, is_only_rules):
    assert user_prompts.is_only_rules(prompt) == is_only_rules


@pytest.mark.parametrize(
    ("prompt", "wishes"),
    [
        ("Add a button. It should be blue.", ["It should be blue."]),
        (f"{prose(1600)}It should be blue.", []),
        (f"{LOG}\nThe value should be positive.", []),
    ],
    ids=["a prompt", "a document", "a paste"],
)
def test_wishes(prompt, wishes):
    assert user_prompts.wishes(prompt) == wishes


@pytest.mark.parametrize(
    ("prompt", "has_paste", "starts_with_paste"),
    [
        (f"{LOG}\nWhy?", True, True),
        (f"Why?\n{LOG}", True, False),
        (f"Why?\n\nLook:\n\n{LOG}", True, False),
        ("Yes.\n\n> the second", False, False),
        ("[urgent] Port the parser", False, False),
    ],
)
def test_pastes(prompt, has_paste, starts_with_paste):
    assert user_prompts.has_paste(prompt) == has_paste
    assert user_prompts.starts_with_paste(prompt) == starts_with_paste


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("Why is the build slow?", "question"),
        ("Why is the build slow? Fix it.", "change"),
        ("Can you add a cache?", "change"),
        ("Could you have a think about caches?", "order"),
        ("Explain the cache.", "order"),
        ("The build is slow.", "remark"),
        ("It is slow. Add a cache. That is all.", "change"),
        (f"{prose(80)}Add a cache. {prose(80)}Is this guide right?", "question"),
    ],
)
def test_what_a_prompt_asks_for(prompt, kind):
    assert user_prompts.only_asks(prompt) == (kind == "question")
    assert user_prompts.orders_change(prompt) == (kind == "change")
    assert user_prompts.gives_order(prompt) == (kind in ("change", "order"))
