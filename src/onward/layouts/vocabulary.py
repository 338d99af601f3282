"""What the headings, labels and sentences of other tools' notes mean."""

import re
from functools import cache

from onward.language import chinese, table

# A topic is a kind of entry, a field of a task, or one of those that English's headings explain.
SYNONYMS = table.data("HEADINGS", (*table.SPOKEN, *table.HEADINGS_ONLY))
SIMPLIFIED = str.maketrans(chinese.SPELLINGS)
LASTING = ("rule", "dead-end", "decision", "lesson")
NOT_CURRENT = ("old", "past", "later")
HEAD = ("branch", "updated", "started", "place", "name")
_WORKSTREAM = rf"^\W*{table.pattern('if resuming')}\s*(.{{1,60}}?)[\s:：*]*$"
_LABEL = r"[^\w`\"'(\[]{0,6}([^\W_][^:：`.。\n]{0,60}?)[*_ ]{0,4}[:：](?!//)(?:\*\*|__)?\s*"
NOTHING = rf"[\W_]*{table.pattern('nothing')}?"
# What a template leaves behind: <this>, [this], _a remark in italics_ or an example.
PLACEHOLDER = (
    r"(?:`?<[^<>]*>`?[\s-]*)+|\[[^\[\]]*\]|_[^_].*[.。)]_"
    rf"|(?:\*\*.*\*\* )?[(（]{table.pattern('example')}.*"
)


def of_heading(title: str, *, remarks: bool = True) -> str:
    """A remark in brackets counts only where the rest says nothing, or to say it is not current."""
    if timed := next(
        (t for t in NOT_CURRENT if _pattern(t, whole=False).search(_plain(title))), ""
    ):
        return timed
    texts = map(_plain, (re.sub(r"[(（].*", "", title), title if remarks else ""))
    return next(
        (t for text in texts for t in SYNONYMS if _pattern(t, whole=False).search(text)), ""
    )


def beneath_time(title: str) -> str:
    """The topic that lasts in a heading such as "Earlier decisions"."""
    return next((t for t in LASTING if _pattern(t, whole=False).search(_plain(title))), "")


def of_label(label: str) -> str:
    plain = _plain(re.sub(r"[(（].*", "", label))
    for topic in SYNONYMS:
        if _pattern(topic, whole=True).fullmatch(plain):
            return topic
    # "Plan 1 失败原因" and "KEY LESSON" are labels; "Release decision" is the subject of a bullet.
    is_marked = label.isupper() or (len(label) < 12 and not label.isascii())
    return next((t for t in LASTING if is_marked and _pattern(t, whole=False).search(plain)), "")


def labelled(text: str) -> tuple[str, str]:
    """The topic of the label that the text begins with, if it is known, and the rest."""
    found = re.match(_LABEL, text[:100])
    topic = of_label(found[1]) if found else ""
    return (topic, text[found.end() :]) if found and topic else ("", text)


def has_label(text: str) -> bool:
    return bool(re.match(_LABEL, text[:100]))


def workstream(title: str) -> str:
    found = re.match(_WORKSTREAM, title)
    return found[1].strip(":： ") if found else ""


def _plain(text: str) -> str:
    """Lower-case words, without numbering, emoji, signs or code."""
    text = re.sub(r"`[^`]*`|['’]", "", text[:200].lower()).translate(SIMPLIFIED)
    return re.sub(r"^(?:\d+ )+", "", " ".join(re.findall(r"[^\W_]+", text)))


@cache
def _pattern(topic: str, *, whole: bool) -> re.Pattern[str]:
    listed = ",".join(SYNONYMS[topic])
    phrases = "|".join(" ".join(each.split()) for each in listed.split(","))
    phrases = phrases.translate(SIMPLIFIED)
    return re.compile(phrases if whole else rf"(?<![a-z])(?:{phrases})(?![a-z]|(?<=[a-z])\d)")
