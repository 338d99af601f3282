"""What an agent's message offers, announces and claims, and what it comes to in short."""

import re
from collections.abc import Iterator

from onward.base.text import clip, ends, one_line, sentences, size
from onward.language import meaning

TAIL = 8  # sentences, in which a message says how things go on
SHORT_MESSAGE = 220  # bytes
SHORTEST_LINE = 100  # bytes, in a digest
CLAIMS = ("tests pass", "build passes", "success")  # the most exact first
_ITEM = r"\s*(?:[-*•|#>]|\(?\w[.)] |\*\*(?:Option )?\w\b)"
_OPTION = (
    r"(?m)(?:^[\s#*-]*(?:Option |方案)?|\(|\bOption )([1-9A-Ha-h])(?:[.):：]|(?<=[A-H]) [—–-])"
)
_SECTION = r"(?m)^ {0,4}(?:#+ (.+)|(?:\d+\. )?\**([A-Z][\w ]{3,40}):?\**:?|<([a-z_]+)>)[ \t]*$"


def tidy(text: str) -> str:
    """Without what only costs bytes in a quotation: emphasis, rules and the targets of links."""
    if "](/" in text:
        text = re.sub(r"\[([^\[\]]{1,200})\]\(/[^()]{1,400}\)", r"\1", text)
    parts = text.split("`")
    parts[::2] = (part.replace("**", "") for part in parts[::2])
    lines = "`".join(parts).split("\n")
    kept = (line for line in lines if line.strip("-|: ─━═"))
    return "\n".join(f"- {t.strip('| ').replace(' | ', ': ')}" if t[0] == "|" else t for t in kept)


def prose(message: str) -> str:
    """Without its blocks of code, unless they are short enough to be a command."""
    parts = message.split("```")
    for at in range(1, len(parts), 2):
        code = parts[at].partition("\n")[2].strip()
        parts[at] = f"`{code}`" if code and "\n" not in code and len(code) < 120 else ""
    return tidy("".join(parts))


def statements(message: str) -> list[str]:
    return [sentence for line in _lines(message) for sentence in line]


def _lines(message: str) -> list[list[str]]:
    """The sentences of each line, where the number of an item stays with the item."""
    lines = filter(None, map(sentences, prose(message).split("\n")))
    return [
        [" ".join(line[:2]), *line[2:]] if line[0].rstrip(".").isdigit() else line for line in lines
    ]


def offer(message: str, limit: int = 400) -> str:
    """The question or the offer that the message ends with."""
    every = statements(message)
    last = len(every) - 1
    while last > 0 and re.match(_ITEM, every[last]) and not _is_offer(every[last]):
        last -= 1  # "Shall I go on? I would:" and a list
    hits = [at for at in range(max(last - 2, 0), last + 1) if _is_offer(every[at])]
    return _from(message, hits[0], limit) if hits else ""


def _is_offer(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or meaning.mentions(sentence, "offer")


def intent(message: str, limit: int = 300) -> str:
    """What the agent says that it is about to do; failing that, how the message ends."""
    every = statements(message)
    if size(whole := " ".join(every)) <= SHORT_MESSAGE:
        return whole
    hits = [
        at
        for at in range(max(len(every) - TAIL, 0), len(every))
        if meaning.mentions(every[at], "intent") and size(" ".join(every[at:])) <= limit
    ]
    return _from(message, hits[0], limit) if hits else closing(message, limit)


def announces(message: str) -> bool:
    """Whether it ends by leading in to something that would follow at once."""
    last = "".join(statements(message[-1000:])[-1:])
    return last.endswith((":", "：")) or meaning.mentions(last, "announcement")


def next_step(message: str, limit: int = 300, *, alone: bool = False) -> str:
    """What a finished message says is still to come; `alone`, with nothing that it points to."""
    every = statements(message)
    for at in range(max(len(every) - TAIL, 0), len(every)):
        if meaning.says(every[at], "next step") or meaning.says(every[at], "waiting"):
            return " ".join(every[at:]) if alone else _from(message, at, limit)
    return ""


def opening(message: str, limit: int = 250) -> str:
    """Its first sentences, as far as it takes to name something."""
    every = statements(message)[:3]
    every = every[:1] + [each for each in every[1:] if not each.endswith(":")]
    starts = (" ".join(every[:end]) for end in range(1, len(every) + 1))
    return clip(next((s for s in starts if not meaning.names_nothing(s)), " ".join(every)), limit)


def closing(message: str, limit: int = 330) -> str:
    """Its last sentences, as many as fit."""
    lines = [" ".join(line) for line in _lines(message)]
    every = lines if lines and size(lines[-1]) <= limit else statements(message)
    fitting = [at for at in range(len(every)) if size(" ".join(every[at:])) <= limit]
    return " ".join(every[fitting[0] :]) if fitting else ends("".join(every[-1:]), limit)


def _from(message: str, start: int, limit: int) -> str:
    """From that sentence on. If it names nothing or points back, after what it speaks of."""
    before: list[list[str]] = []
    own: list[str] = []
    for line in _lines(message):
        before.append(line[: max(start, 0)])
        own += line[max(start, 0) :]
        start -= len(line)
    text = ends(" ".join(own), limit)
    if not (meaning.names_nothing(text) or meaning.mentions(own[0], "pointer back")):
        return text
    lines = [" ".join(line) for line in before if line]
    # The details of a list, and the line that leads in to it, are not what "that" means.
    told = [line for line in lines if not (re.match(_ITEM, line) or line.endswith((":", "：")))]
    subject = next((t for t in reversed(told) if not meaning.names_nothing(t)), "")
    if not subject or size(text) > limit - SHORTEST_LINE:
        return text
    kept = clip(subject, limit - size(text))
    return f"{kept}{' ' if subject is lines[-1] or kept != subject else ' … '}{text}"


def options(message: str) -> dict[str, str]:
    """By their labels, in lower case. Of two lists with the same labels, the later counts."""
    text = prose(message)
    marks = list(re.finditer(_OPTION, text))
    found = {}
    for mark, after in zip(marks, [*marks[1:], None], strict=False):
        option = text[mark.start() : after.start() if after else None].strip(" \n#*-,;")
        is_inline = mark[0].startswith("(")
        lines = option.split("\n")
        details = [line for line in lines[1:] if line[:1] in (" ", "-")]
        found[mark[1].lower()] = (
            sentences(option)[0] if is_inline else " ".join([lines[0], *details])
        )
    return found if len(found) > 1 else {}


def claim(message: str) -> tuple[str, str]:
    """Which success the message claims, if any, and in what words."""
    said = [s for s in statements(message) if not s.endswith(("?", "？", ":", "："))]
    found = ((kind, s) for kind in CLAIMS for s in said if meaning.says(s, kind))
    return next(found, ("", ""))


def findings(message: str) -> Iterator[tuple[str, str]]:
    """The sentences that report a dead end or a decision."""
    for sentence in statements(message):
        if sentence[0] != "#" and sentence[-1] not in "?:？：":
            if meaning.is_failure(sentence):
                yield "dead-end", sentence.removeprefix("- ")
            elif meaning.says(sentence, "decision"):
                yield "decision", sentence.removeprefix("- ")


def is_list(message: str) -> bool:
    """Whether it sets out several numbered points, as a review does."""
    return len(re.findall(r"(?m)^[#* ]{0,6}\d\d?[.)] ", message)) >= 3


def is_named_in(message: str, prompt: str) -> bool:
    """Whether the prompt speaks of the message's points by their numbers."""
    return is_list(message) and bool(re.search(r"(?<![\w.])[1-9](?![\w]|\.\d)", prompt))


def title(plan: str) -> str:
    lines = [line for line in plan.split("\n") if line.strip()]
    first = next((line for line in lines[:3] if line.startswith("#")), "".join(lines[:1]))
    return re.sub(r"(?i)^[#\s]*(?:plan\s*[:：—-]\s*)?", "", tidy(first))


def part_of_summary(summary: str, kind: str) -> str:
    """The last section of a host's summary whose heading has such a cue."""
    marks = list(re.finditer(_SECTION, summary))
    for mark, after in reversed(list(zip(marks, [*marks[1:], None], strict=False))):
        text = summary[mark.end() : after.start() if after else None].partition("</")[0].strip()
        if text and meaning.mentions(mark[mark.lastindex or 0], kind):
            return text.partition("\n\nIf you need specific details")[0]
    return ""


def beginning(message: str, limit: int) -> str:
    return clip(" ".join(line.strip("# ") for line in prose(message).split("\n")), limit)


def digest(message: str, limit: int) -> str:
    """One line of about `limit` bytes: its last lines whole, and the start of earlier points."""
    lines = [line.strip("# ") for line in prose(message).split("\n") if line.strip("# ")]
    if size(whole := one_line("\n".join(lines))) <= limit:
        return whole
    tail = [ends(lines.pop(), limit // 2 if lines else limit)]
    while lines and size(" ".join([lines[-1], *tail])) <= limit // 2:
        tail.insert(0, lines.pop())
    room = limit - size(" ".join(tail))
    # The first line and numbered points outlast the prose, which outlasts the bullets.
    order = sorted(range(len(lines)), key=lambda at: (_weight(lines[at], at), -at))
    while order and sum(min(size(lines[at]), SHORTEST_LINE) + 1 for at in order) > room:
        order.pop()
    width = SHORTEST_LINE
    while width < room and sum(min(size(lines[at]), width + 10) + 1 for at in order) <= room:
        width += 10
    kept = [clip(line, width) if at in order else "…" for at, line in enumerate(lines)]
    return re.sub(r"(?:… ?){2,}", "… ", " ".join([*kept, *tail]))


def _weight(line: str, at: int) -> int:
    return 0 if re.match(r"\d\d?[.)] ", line) or not at else 2 if re.match(_ITEM, line) else 1
