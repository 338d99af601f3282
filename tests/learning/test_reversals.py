"""Which of the user's later words are shown with a rule."""

import pytest

from tests.learning.talks import DAY, HOUR, learn, opening, rule, talk

LINTER = "Run eslint after each edit", "always run eslint after your edits"
PORT = "The dev server is on port 4100", "the dev server runs on port 4100"
BAN = "Never add a dependency", "never add a dependency"


def later_words(repo, wish, later):
    text, said = wish
    talk(repo, "Add courts", said, age=DAY)
    learn(repo, rule(text, said))
    talk(repo, "Add prices", later, age=HOUR)
    return repo.json("rules")["rules"][0]["said_later"]


@pytest.mark.parametrize(
    ("wish", "later", "is_shown"),
    [
        (LINTER, "no need to run eslint", True),
        (LINTER, "biome has replaced eslint", True),
        (LINTER, "why does eslint flag line 40", False),
        (LINTER, "you forgot to run eslint", False),
        (LINTER, "don't run the migrations", False),
        (PORT, "dev server is on 5173 since the vite switch", True),
        (PORT, "the dev server crashes on upload", False),
        (BAN, "you can add dependencies now", True),
        (BAN, "I told you, never add a dependency", False),
        (("每次提交都更新日志", "每次提交都更新日志"), "以后不用更新日志了", True),
    ],
)
def test_later_words(repo, wish, later, is_shown):
    assert later_words(repo, wish, later) == ([later] if is_shown else [])


@pytest.mark.parametrize(
    ("later", "stays"), [("eslint is at version 9", False), ("stop running eslint", True)]
)
def test_a_review_that_keeps_the_rule_clears_all_but_plain_words_against_it(repo, later, stays):
    assert later_words(repo, LINTER, later) == [later]
    repo.onward("learn")
    learn(repo)
    assert bool(repo.json("rules")["rules"][0]["said_later"]) == stays


@pytest.mark.parametrize(
    ("said", "later"),
    [
        ("Always write commit messages in German.", "Write commit messages in English."),
        ("Always add a changelog entry.", "Why do you keep adding changelog entries?"),
        ("Always target the develop branch for PRs.", "Target main for PRs."),
        ("Always squash commits before merging.", "Do not squash."),
    ],
)
def test_a_reversal_in_much_the_same_words_is_no_repeat(repo, said, later):
    assert later_words(repo, (said, said), later) == [later]


def test_an_unconfirmed_wish_comes_with_the_same_order_for_something_else(repo):
    talk(repo, "Add courts", "Always write commit messages in German.", age=DAY)
    talk(repo, "Add prices", "Write commit messages in English.", age=HOUR)
    (line,) = (line for line in opening(repo).splitlines() if "German" in line)
    assert 'later: "Write commit messages in English."' in line
