"""Cutting one record out of a file, for `forget`."""

import pytest

from onward.notefiles import markdown

BULLET = '- Gone <!-- {"id":"abcd2345"} -->'


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"## Facts\n{BULLET}\n  - Why: so\n\tand so\n- Stays\n", "## Facts\n- Stays\n"),
        (f"## Facts\n{BULLET}\n  - Why: so", "## Facts"),
        (BULLET, ""),
        ("| 1 | abcd2345 |\n| 2 | abcd2345 |\n| 3 | other |\n", "| 3 | other |\n"),
        ("# Timeline\n- 10:00 UTC: Noted abcd2345\n- 10:01 UTC: On", "# Timeline\n- 10:01 UTC: On"),
        ("- See abcd2345 and abcd2345\n", "- See abcd2345 and abcd2345\n"),
    ],
)
def test_a_record_goes_with_its_details_rows_and_events(text, left):
    assert markdown.without_record(text, "abcd2345") == left


def test_a_bullets_texts_come_without_labels_and_bookkeeping():
    text = f"- Other\n{BULLET}\n  - Why: a &lt; b\n  - Source: user\n- Next\n"
    assert markdown.texts_of(text, "abcd2345") == ["Gone", "a < b"]
    assert markdown.texts_of(text, "missing2") == []


@pytest.mark.parametrize(
    ("spelling", "left"),
    [
        ("branch", '- X <!-- {"branch":"a name"} -->'),
        ("a name", '- branch <!-- {"branch":"X"} -->'),
    ],
)
def test_a_single_word_is_not_cut_out_of_machine_data(spelling, left):
    assert markdown.replace_spelling('- branch <!-- {"branch":"a name"} -->', spelling, "X") == left
