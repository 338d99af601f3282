"""What a sentence asks for and against, and whether it is meant to last."""

import pytest

from onward.language import wishes


@pytest.mark.parametrize(
    ("text", "is_lasting"),
    [
        ("Always regenerate the client stubs.", True),
        ("By the way, never add a dependency to this project.", True),
        ("we are prerelease, we only do patch", True),
        ("use pnpm not npm in this repo", True),
        ("以后都用 uv 安装依赖", True),
        ("必ずテストを実行してください", True),
        ("don't commit yet", False),
        ("Never touch src/, another agent is there.", False),
        ("always log the rows while we chase this", False),
        ("it always fails on Windows", False),
        ("never mind", False),
        ("might option B be helpful in the future?", False),
    ],
)
def test_lasting_words(text, is_lasting):
    assert wishes.stance(text).is_lasting == is_lasting


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("Use uv, never pip", {"us", "uv"}, {"pip"}),
        ("run pytest instead of tox", {"run", "pytest"}, {"tox"}),
        ("don't forget the changelog", {"changelog"}, set()),
        ("commit and update @docs/CHANGELOG.md", {"commit", "updat", "changelog"}, set()),
        ("read https://example.org/a/b", {"read"}, set()),
    ],
)
def test_the_stems_for_and_against(text, wanted, unwanted):
    stance = wishes.stance(text)
    assert (stance.wanted, stance.unwanted) == (wanted, unwanted)
