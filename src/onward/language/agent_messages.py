"""What an agent's message offers, promises and claims."""

import re

from onward.base.text import clip, ends, sentences, size
from onward.language import meaning

TAIL = 4  # sentences, in which a message says how things go on
PROPOSAL = 250  # bytes
CLAIMS = ("tests pass", "build passes", "success")  # the most exact first
_BULLET = r"\s*(?:[-*•|#>]|\(?\w[.)] )"
# The label of an item: "2.", "### B)", "| 7 |" or "Option C:" at a line's start; or "(A)" anywhere.
_LABEL = r"(?m)^[\s#*|(-]*(?:Option |方案)?(\d\d?|[A-Ha-h])(?:[.):：](?!\d)| \||(?<=[A-H]) [—–-])"
_INLINE_LABEL = r"\(([1-9A-Ha-h])\) "


def statements(message: str) -> list[str]:
    """Split a message into sentences, without emphasis, links' targets and blocks of code."""
    parts = message.split("```")
    for at in range(1, len(parts), 2):
        code = parts[at].partition("\n")[2].strip()
        parts[at] = f"`{code}`" if code and "\n" not in code and len(code) < 120 else ""
    text = re.sub(r"\[([^\[\]]{1,200})\]\(/[^()]{1,400}\)", r"\1", "".join(parts))
    text = re.sub(r"(?m)^(\W*\d\d?)\. ", r"\1) ", text.replace("**", ""))  # ends no sentence
    text = re.sub(r"(?m)^#+ (.*)", r"\1:", text)
    return [sentence for sentence in sentences(text) if sentence.strip("-|: ─━═")]


def offer(message: str) -> str:
    """Return the question or the offer that the message ends with, and what follows that."""
    every = statements(message)
    last = len(every) - 1
    while last > 0 and re.match(_BULLET, every[last]) and not _is_offer(every[last]):
        last -= 1  # "Shall I go on? I would:" and a list
    hits = [at for at in range(max(last - 2, 0), last + 1) if _is_offer(every[at])]
    return " ".join(every[hits[0] :]) if hits else ""


def _is_offer(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or meaning.mentions(sentence, "offer")


def proposal(message: str) -> str:
    """Return what a yes to the message agrees to: its offer, after its subject if need be."""
    offered = offer(message)
    if not offered:
        return closing(message, PROPOSAL)
    if not meaning.is_slight(sentences(offered)[0]):
        return offered
    lines = "\n".join(message.split("```")[::2]).split("\n")
    paragraphs = [" ".join(statements(line)) for line in lines]
    before = [text.partition(offered[:30])[0].strip() for text in paragraphs]
    # An item of a list, and the line that leads in to one, are not what "that" means.
    told = [
        t for t in before if t not in offered and not re.match(_BULLET, t) and t[-1] not in ":："
    ]
    return f"{clip(told[-1], PROPOSAL)} {offered}" if told else offered


def offered_work(proposal: str) -> str:
    """Return the part of a proposal that says what would be done, without a "Shall I"."""
    offered = offer(proposal)
    if meaning.is_slight("".join(sentences(offered)[:1])):
        return proposal
    return re.sub(r"(?i)^[\w ,']{0,30}?\b(?:me to|shall I|should I|I can) ", "", offered)


def opening(message: str) -> str:
    """Return its first sentences, as far as it takes to name something."""
    every = statements(message)[:3]
    starts = (" ".join(every[:end]) for end in range(1, len(every) + 1))
    return next((start for start in starts if not meaning.is_slight(start)), "")


def closing(message: str, limit: int) -> str:
    """Return its last sentences, as many as fit."""
    every = statements(message)
    kept = every[-1:]
    for sentence in reversed(every[:-1]):
        if size(" ".join([sentence, *kept])) > limit:
            break
        kept.insert(0, sentence)
    return ends(" ".join(kept), limit)


def announces(message: str) -> bool:
    """Return whether it ends by leading in to something that would follow at once."""
    last = "".join(statements(message[-1000:])[-1:])
    return last.endswith((":", "：")) or meaning.mentions(last, "announcement")


def promises_more(message: str) -> bool:
    """Return whether a message that ended a turn says that work is still to come."""
    tail = statements(message)[-TAIL:]
    return any(meaning.says(sentence, "more to come") for sentence in tail)


def items(message: str) -> dict[str, str]:
    """Return the first line of each numbered or lettered item, by its label in lower case."""
    marks = list(re.finditer(_LABEL, message))
    if len(marks) < 2:
        marks = list(re.finditer(_INLINE_LABEL, message))
    found = {}
    for mark, after in zip(marks, [*marks[1:], None], strict=False):
        item = message[mark.start() : after.start() if after else None].strip(" \n#*|-,;")
        found[mark[1].lower()] = item.partition("\n")[0].replace("**", "")
    return found if len(found) > 1 else {}


def claim(message: str) -> tuple[str, str]:
    """Return which success the message claims, if any, and in what words."""
    said = [s for s in statements(message) if not s.endswith(("?", "？", ":", "："))]
    found = ((kind, s) for kind in CLAIMS for s in said if meaning.says(s, kind))
    return next(found, ("", ""))


def dead_ends(message: str) -> list[str]:
    """Return the sentences that report an approach which did not work."""
    said = [s for s in statements(message) if s[-1] not in ":："]
    return [sentence.removeprefix("- ") for sentence in said if meaning.is_failure(sentence)]


def title(plan: str) -> str:
    """Return a plan's first heading, or else its first line."""
    lines = [line for line in plan.split("\n") if line.strip()]
    first = next((line for line in lines[:3] if line.startswith("#")), "".join(lines[:1]))
    return re.sub(r"(?i)^[#\s]*(?:plan\s*[:：—-]\s*)?", "", first.replace("**", ""))
