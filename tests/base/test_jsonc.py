import json

from hypothesis import given
from hypothesis import strategies as st

from onward.base import jsonc

VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"/\\*,}', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=6,
)


@given(
    st.dictionaries(st.sampled_from("abc"), VALUES, min_size=1),
    VALUES,
    st.sampled_from([None, 2, "\t"]),
    st.booleans(),
)
def test_adding_and_removing_a_json_value_restores_the_text(data, value, indent, comments):
    text = json.dumps(data, indent=indent)
    text = text.replace("\n", " // a, b\n") if comments else text
    added = jsonc.put(text, ["onward"], value)
    assert jsonc.load(added) == data | {"onward": value}
    assert jsonc.delete(added, ["onward"]) == text
    for key in data:
        assert jsonc.load(jsonc.delete(added, [key])) == {
            k: v for k, v in jsonc.load(added).items() if k != key
        }


def test_a_lone_carriage_return_in_a_comment_does_not_end_it():
    text = '{"a": 1 // one\r two\n}'
    assert jsonc.load(jsonc.put(text, ["b"], 2)) == {"a": 1, "b": 2}
