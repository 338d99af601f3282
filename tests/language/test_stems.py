from concurrent.futures import ThreadPoolExecutor

import pytest

from onward.language.stems import stem_each, stems


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("retries", "retry", True),
        ("caching", "caches", True),
        ("migration", "migrated", True),
        ("миграции", "миграцию", True),
        ("contract", "control", False),
        ("interface", "internal", False),
        ("resnet50", "resnet18", False),
        ("src/a.py", "src/b.py", False),
    ],
)
def test_forms_of_one_word_share_a_stem(one, other, is_same):
    assert (stems([one]) == stems([other])) == is_same


def test_stop_words_are_left_out_but_not_those_that_turn_a_meaning():
    assert stems("do not push to the branch".split()) == {"not", "push", "branch"}


def test_each_word_keeps_its_own_stem_whatever_stands_beside_it():
    words = ["", "don't", "x" * 500, "walked", "a", "数", "running"]
    stem_of = stem_each(words)
    assert stem_of.keys() == set(words)
    assert (stem_of["walked"], stem_of["running"], stem_of["don't"]) == ("walk", "run", "don't")


def test_threads_can_stem_at_once():
    roots = [f"{a}{b}ark" for a in "bcdfghklm" for b in "lrnwmptvz"]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(stems, ([f"{root}ing"] for root in roots))) == [{r} for r in roots]
