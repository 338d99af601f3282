"""A rule of the project as one line, with its source and the user's later words against it."""

from collections.abc import Sequence

from onward.base.text import inline, sentence
from onward.learning import standing_rules
from onward.learning.digest import TypedSentence
from onward.model import Entry, source_of

LONGEST = 400  # bytes of a text


def line(
    rule: Entry, id: str, later: Sequence[TypedSentence], user: str = "", *, with_why: bool = True
) -> str:
    """`user` is git's name for the user, whose own rules name no author."""
    text = inline(rule.text, LONGEST)
    if rule.until:
        text += f" [until {inline(rule.until, 40)}]"
    if rule.why and with_why:
        text = f"{sentence(text)} Why: {inline(rule.why, LONGEST)}"
    facts = [source_of(rule)]
    if rule.quote and not (rule.heard or rule.learnt_from):
        facts.append("quote not found")
    if rule.author not in ("", user):
        facts.append(f"noted by {inline(rule.author, 60)}")
    return f"{text} ({', '.join([*facts, id])}){standing_rules.describe_later(later)}"
