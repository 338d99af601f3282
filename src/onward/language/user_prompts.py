"""The user's own words in a prompt, apart from what they pasted."""

import re
from functools import lru_cache

from onward.base.text import sentences
from onward.language import meaning

LONG_PROMPT = 1_500  # characters; beyond it most is a document, whose "must" is not the user's
LONGEST_RULE = 600
LONGEST_SUBJECT = 200
# A quotation, a shell's prompt, a table, or a line of a log or a traceback.
_PASTED = (
    r"(?i)\s*(?:[>❯$|\[{}]|===|---|E  |at \S+ \(|File \"|\d{2,4}[-:/]\d|\S+\.\w+:\d"
    r"|\S*(?:error|warning|exception|fatal|panic|hint|remote)\S*:)|\t| {6}"
)


def own_lines(prompt: str) -> list[str]:
    lines = "\n".join(prompt.split("```")[::2]).split("\n")
    return [line for line in lines if line.strip() and not re.match(_PASTED, line)]


def own_sentences(prompt: str) -> list[str]:
    is_one_line = "\n" not in prompt and prompt[:1].isalpha()
    return sentences(prompt if is_one_line else "\n".join(own_lines(prompt)))


def has_paste(prompt: str) -> bool:
    lines = [line for line in prompt.split("\n") if line.strip()]
    return len(lines) > 2 and len(own_lines(prompt)) < len(lines)


def starts_with_paste(prompt: str) -> bool:
    return "\n" in prompt and not own_lines(prompt.partition("\n")[0])


@lru_cache(maxsize=1024)
def rules(prompt: str) -> tuple[str, ...]:
    """The sentences that read like standing instructions. A list goes with its lead."""
    found: list[str] = []
    lead, own = "", own_sentences(prompt)
    for before, sentence in zip(["", *own], own, strict=False):
        is_item = sentence[0] in "-*•"
        if lead and is_item:
            found[-1] += f" {sentence}"
            continue
        is_rule = len(sentence) < LONGEST_RULE and meaning.is_rule(sentence)
        # Not every line of a paste looks like one.
        if is_rule and (
            len(prompt) > LONG_PROMPT or (has_paste(prompt) and not prompt.startswith(sentence))
        ):
            is_rule = meaning.mentions(sentence, "plain rule")
        if is_rule and _needs(sentence, before):
            found.append(f"{found.pop() if before in ''.join(found[-1:]) else before} {sentence}")
        elif is_rule:
            found.append(sentence.lstrip("-*• "))
        lead = sentence if is_rule and sentence.endswith((":", "：")) else ""
    return tuple(found)


def _needs(rule: str, before: str) -> bool:
    """As "Never edit it." needs the sentence that says what."""
    is_bare = meaning.mentions(rule, "pointer back") and meaning.names_nothing(rule)
    return is_bare and 0 < len(before) < LONGEST_SUBJECT


def is_only_rules(prompt: str) -> bool:
    """Unlike "Do refunds first, and leave the table names alone", which asks for work too."""
    found = "".join(rules(prompt))
    return bool(found) and all(
        each.lstrip("-*• ") in found and not meaning.adds_rule(each)
        for each in own_sentences(prompt)
    )


def wishes(prompt: str) -> list[str]:
    if len(prompt) > LONG_PROMPT or has_paste(prompt):
        return []
    return [each.lstrip("-*• ") for each in own_sentences(prompt) if meaning.is_wish(each)]


def only_asks(prompt: str) -> bool:
    """A question, with no order beside it."""
    return any(map(meaning.is_question, _ends(prompt))) and not orders_change(prompt)


def orders_change(prompt: str) -> bool:
    return any(map(meaning.orders_change, _ends(prompt)))


def gives_order(prompt: str) -> bool:
    return any(
        meaning.mentions(s, "order") or meaning.mentions(s, "request") for s in _ends(prompt)
    )


def _ends(prompt: str) -> list[str]:
    """What is asked stands at the start or the end of a long prompt."""
    found = own_sentences(prompt)
    return found if len(found) <= 6 else [found[0], found[-1]]
