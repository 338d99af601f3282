from collections.abc import Mapping

import pytest

from onward import validate
from onward.errors import UsageError
from onward.model import Anchor, Check, Entry, Outcome, TreeState, from_json, to_json


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        (float, 2, 2),
        (bool, 1, True),
        (int | None, None, None),
        (int | None, 3, 3),
        (tuple[str, ...], ["a"], ("a",)),
        (list[str], ("a",), ["a"]),
        (Mapping[str, str], {"a": "b"}, {"a": "b"}),
        (Anchor, {"path": "a.py", "of a later version": 1}, Anchor("a.py")),
    ],
)
def test_a_value_that_fits_is_converted(kind, value, expected):
    converted = validate.convert(kind, value, "x")
    assert (converted, type(converted)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        (str, 3, "x must be a text"),
        (str, None, "x must be a text"),
        (int, True, "x must be a whole number"),
        (int | None, 1.5, "x must be a whole number"),
        (bool, 2, "x must be true or false"),
        (tuple[str, ...], "ab", "x must be a list"),
        (tuple[str, ...], ["a", 1], "every item of x must be a text"),
        (Mapping[str, str], {"a": 1}, "every value of x must be a text"),
        (Anchor, [], "x must be an object"),
        (tuple[Anchor, ...], [{"start": "1"}], "start must be a whole number"),
    ],
)
def test_a_value_that_does_not_fit_is_named(kind, value, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        validate.convert(kind, value, "x")


@pytest.mark.parametrize(
    "record",
    [
        Entry("id", anchors=(Anchor("a.py", 1, 2),), match=("rm",), stop=True),
        Check(seconds=1.5, outcome=Outcome(0, 3, 0), tree=TreeState(dirty={"a.py": "f"})),
    ],
)
def test_a_record_survives_its_json_form(record):
    assert from_json(type(record), to_json(record)) == record


KINDS = {"now": str, "next": list[str]}


def test_a_request_may_leave_out_a_value_or_give_one_text_for_a_list():
    assert validate.request(KINDS, {"now": None, "next": "a"}, "the input") == {"next": ["a"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "the input must be a JSON object with the keys now, next"),
        ({"nxet": None}, "the input takes no 'nxet': use now, next"),
        ({"now": ["a"]}, "in the input, now must be a text"),
    ],
)
def test_a_wrong_request_is_refused(data, message):
    with pytest.raises(UsageError, match=f"^{message}$"):
        validate.request(KINDS, data, "the input")
