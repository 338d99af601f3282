"""What the headings, labels and sentences of other tools' notes mean."""

import re
from collections.abc import Iterable
from functools import cache

from onward.base.text import sentences as plain_sentences
from onward.language import chinese, meaning, registry

# A topic is a kind of entry, a field of a task, or one of those that English's headings explain.
SYNONYMS = registry.data("HEADINGS", (*registry.SPOKEN, *registry.HEADINGS_ONLY))
SIMPLIFIED = str.maketrans(chinese.SPELLINGS)
LASTING = ("rule", "dead-end", "decision", "lesson")
NOT_CURRENT = ("old", "past", "later")
HEAD = ("branch", "updated", "started", "place", "name")
_WORKSTREAM = rf"^\W*{registry.pattern('if resuming')}\s*(.{{1,60}}?)[\s:：*]*$"
_LABEL = r"[^\w`\"'(\[]{0,6}([^\W_][^:：`.。\n]{0,60}?)[*_ ]{0,4}[:：](?!//)(?:\*\*|__)?\s*"
NOTHING = rf"[\W_]*{registry.pattern('nothing')}?"
# What a template leaves behind: <this>, [this], _a remark in italics_ or an example.
PLACEHOLDER = (
    r"(?:`?<[^<>]*>`?[\s-]*)+|\[[^\[\]]*\]|_[^_].*[.。)]_"
    rf"|(?:\*\*.*\*\* )?[(（]{registry.pattern('example')}.*"
)
SENTENCE_TOPICS = ("goal", "next", "rule", "dead-end", "blocker", "todo")  # the first wins
# A line that says of itself that it is finished, or that it is not.
FINISHED = registry.pattern("finished")
UNFINISHED = r"(?i)\W{0,2}\[(?:pending|todo|in.progress|blocked)\]"
DEPENDENT = r"(?:It|They|This|That) |\W*(?:[\w'’]+ ){1,3}(?:it|them|that|this)\b[\w ]{0,20}\W*$"


def of_heading(title: str, *, remarks: bool = True) -> str:
    """Return a heading's topic, or "".

    A remark in brackets counts only where the rest says nothing, or to say it is not current.
    """
    topic = _first_in(title, NOT_CURRENT) or _first_in(without_remark(title), SYNONYMS)
    return topic or (_first_in(title, SYNONYMS) if remarks else "")


def lasting_topic(title: str) -> str:
    """Return the topic that lasts in a heading such as "Earlier decisions", or ""."""
    return _first_in(title, LASTING)


def of_label(label: str) -> str:
    """Return the topic that the whole label names, or ""."""
    bare = without_remark(label)
    plain = _plain(bare)
    for topic in SYNONYMS:
        if _pattern(topic, whole=True).fullmatch(plain):
            return topic
    # "Plan 1 失败原因" is a label; "Release decision" is the subject of a bullet.
    return lasting_topic(bare) if len(label) < 12 and not label.isascii() else ""


def labelled(text: str) -> tuple[str, str]:
    """Return the topic of a known label at the start and the rest, or else "" and the text."""
    match = re.match(_LABEL, text[:100])
    topic = of_label(match[1]) if match else ""
    return (topic, text[match.end() :]) if match and topic else ("", text)


def has_label(text: str) -> bool:
    return bool(re.match(_LABEL, text[:100]))


def workstream(title: str) -> str:
    """Return the X of "If Resuming X", or ""."""
    match = re.match(_WORKSTREAM, title)
    return match[1].strip(":： ") if match else ""


def without_remark(text: str) -> str:
    return re.sub(r"[(（].*", "", text)


def sentences(text: str) -> list[str]:
    """Split a text. A sentence such as "Leave it alone." stays with the one before."""
    joined: list[str] = []
    for part in plain_sentences(re.sub(r"(?<=[.!?]\*\*) ", "\n", text)):
        is_dependent = joined and len(joined[-1]) < 200 and re.match(DEPENDENT, part[:1000])
        if is_dependent and of_sentence(part) not in ("", "goal"):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    return joined


def of_sentence(sentence: str) -> str:
    """Return the topic that a sentence's own words show, or ""."""
    parts = plain_sentences(sentence[:1000].replace("**", ""))
    return next((topic for topic in SENTENCE_TOPICS if any(_is(topic, part) for part in parts)), "")


def _is(topic: str, sentence: str) -> bool:
    if topic == "rule":
        return meaning.is_rule(sentence)
    is_failure = topic == "dead-end" and meaning.is_failure(sentence)
    return is_failure or bool(re.search(registry.pattern(topic), sentence))


def box(text: str) -> bool | None:
    """Return True if a line says that it is finished, False if that it is open, or else None."""
    if re.match(FINISHED, text[:1000]):
        return True
    return False if re.match(UNFINISHED, text) else None


def _first_in(text: str, topics: Iterable[str]) -> str:
    """Return the first of these topics that has one of its phrases in the text, or ""."""
    plain = _plain(text)
    return next((topic for topic in topics if _pattern(topic, whole=False).search(plain)), "")


def _plain(text: str) -> str:
    """Return the lower-case words, without numbering, emoji, signs or code."""
    text = re.sub(r"`[^`]*`|['’]", "", text[:200].lower()).translate(SIMPLIFIED)
    return re.sub(r"^(?:\d+ )+", "", " ".join(re.findall(r"[^\W_]+", text)))


@cache
def _pattern(topic: str, *, whole: bool) -> re.Pattern[str]:
    listed = ",".join(SYNONYMS[topic])
    phrases = "|".join(" ".join(phrase.split()) for phrase in listed.split(","))
    phrases = phrases.translate(SIMPLIFIED)
    return re.compile(phrases if whole else rf"(?<![a-z])(?:{phrases})(?![a-z]|(?<=[a-z])\d)")
