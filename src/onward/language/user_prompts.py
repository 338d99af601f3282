"""What a prompt does: which of its words are rules, and whether it leans on what came before."""

import re
from functools import lru_cache

from onward.base.text import clip, one_line, sentences, size, without_pasted
from onward.language import agent_messages, meaning

LONG_PROMPT = 1_500  # characters; beyond it most is a document, whose "must" is not the user's
LONGEST_RULE = 600
SHORT_PROMPT = 80
LONGEST_PICK = 500  # of a prompt that names its work at once, or items by their numbers
# A quotation, a shell's prompt, a table, or a line of a log or a traceback.
_PASTED = (
    r"(?i)\s*(?:[>❯$|\[{}]|===|---|E  |at \S+ \(|File \"|\d{2,4}[-:/]\d|\S+\.\w+:\d"
    r"|\S*(?:error|warning|exception|fatal|panic|hint|remote)\S*:)|\t| {6}"
)


def own_lines(prompt: str) -> list[str]:
    """Return the lines that look typed rather than pasted."""
    lines = "\n".join(prompt.split("```")[::2]).split("\n")
    return [line for line in lines if line.strip() and not re.match(_PASTED, line)]


def own_sentences(prompt: str) -> list[str]:
    is_one_line = "\n" not in prompt and prompt[:1].isalpha()
    return sentences(prompt if is_one_line else "\n".join(own_lines(prompt)))


def has_paste(prompt: str) -> bool:
    lines = [line for line in prompt.split("\n") if line.strip()]
    return len(lines) > 2 and len(own_lines(prompt)) < len(lines)


def typed(prompt: str) -> str:
    """Return the prompt less the lines that look pasted, unless nothing else is there."""
    own = own_lines(prompt) if has_paste(prompt) else []
    return "\n".join(own) or prompt


def shortened(prompt: str, limit: int) -> str:
    """Return the start of what was typed. A last line that may be the request stays too."""
    if size(prompt) <= limit:
        return one_line(prompt)
    *before, last = typed(prompt).strip().split("\n")
    said = sentences(last)
    is_request = any(meaning.is_order(s) or s.endswith(("?", "？")) for s in said)
    if not before or not (is_request or has_paste(prompt)):
        return clip(typed(prompt), limit)
    last = clip(last, 2 * limit // 3)
    start = clip("\n".join(before), limit - size(last) - 1)
    return f"{start} {last}"


@lru_cache(maxsize=1024)
def rules(prompt: str) -> tuple[str, ...]:
    """Return the sentences that read like standing instructions. A list goes with its lead."""
    prompt = without_pasted(prompt)
    found: list[str] = []
    has_lead = False
    for sentence in own_sentences(prompt):
        if has_lead and sentence[0] in "-*•":
            found[-1] += f" {sentence}"
            continue
        is_rule = len(sentence) < LONGEST_RULE and meaning.is_rule(sentence)
        # Not every line of a paste looks like one.
        if is_rule and (
            len(prompt) > LONG_PROMPT or (has_paste(prompt) and not prompt.startswith(sentence))
        ):
            is_rule = meaning.mentions(sentence, "plain rule")
        if is_rule:
            found.append(sentence.lstrip("-*• "))
        has_lead = is_rule and sentence.endswith((":", "："))
    return tuple(found)


def without_bans(prompt: str) -> str:
    """Return the prompt less its sentences that forbid something, as "Never touch src/" does."""
    for at, sentence in enumerate(own_sentences(prompt)):
        # The first most often names the work, and may quote an error's "you cannot".
        if meaning.forbids(sentence) if at else meaning.opens_with_ban(sentence):
            prompt = prompt.replace(sentence, "")
    return prompt.strip()


def asks(prompt: str) -> bool:
    return any(map(meaning.is_question, own_sentences(prompt)[-1:]))


def orders_change(prompt: str) -> bool:
    """Return whether the prompt opens with an order to change something."""
    first = "".join(own_sentences(prompt)[:1])
    return meaning.is_order(first) and meaning.orders_change(first)


def leans_on(prompt: str, message: str) -> bool:
    """Return whether the prompt means little without the agent's message before it."""
    if not prompt or has_paste(prompt) or prompt.startswith("/"):
        return False
    offer = agent_messages.offer(message)
    if offer and meaning.is_approval(prompt, firmly=True):
        return True
    if len(prompt) > SHORT_PROMPT:
        return False
    terms = meaning.terms(prompt)
    if not terms or meaning.is_small_talk(prompt) or only_picks(prompt):
        return True
    if meaning.mentions(prompt, "pointer"):
        return True
    # A short order of something else, such as "Ok, now write the docs", is no answer.
    return bool(offer) and (not meaning.is_order(prompt) or terms <= meaning.terms(offer))


def changes_subject(prompt: str, *earlier: str) -> bool:
    """Return whether it orders work that neither shares a word with those texts nor points back."""
    if not orders_change(prompt) or meaning.mentions(prompt, "pointer"):
        return False
    terms = meaning.terms(prompt, "order")
    return bool(terms) and all(terms.isdisjoint(meaning.terms(text)) for text in earlier)


def is_vague(prompt: str) -> bool:
    """Return whether the agent's first words are likely to name the work better."""
    is_long = len(prompt) > LONGEST_PICK
    if meaning.is_small_talk(prompt) or has_paste(prompt) or asks(prompt) or is_long:
        return True
    is_plain_order = meaning.is_order(prompt) and not meaning.mentions(prompt, "pointer")
    return meaning.is_slight(prompt) and not is_plain_order


def accepts_plan(prompt: str) -> bool:
    is_order = meaning.is_nudge(prompt) or meaning.orders_change(prompt)
    return meaning.is_approval(prompt) or (is_order and len(prompt) <= SHORT_PROMPT)


def repeats(prompt: str, earlier: str) -> bool:
    """Return whether a short prompt asks again for a part of the earlier one."""
    if len(prompt) > SHORT_PROMPT or asks(prompt):
        return False
    terms = meaning.terms(prompt)
    return len(terms) > 1 and terms < meaning.terms(earlier)


def labels(prompt: str) -> list[str]:
    """Return the numbers and letters by which a prompt may name items, as in "fix 6 and 7"."""
    if len(prompt) > LONGEST_PICK:
        return []
    number = r"(?<![\w.:/-])([1-9]\d?)(?![\w%/:]|\.\w)"
    letter = r"(?<![\w'-])([B-H]|A(?! [a-z]{4}))(?![\w'+#-])|(?:^|(?i:option ))([a-h])(?:[.,)]|$)"
    found = re.findall(f"(?a){number}|{letter}", without_pasted(prompt))
    return list(dict.fromkeys("".join(groups).lower() for groups in found))


def only_picks(prompt: str) -> bool:
    """Return whether its first sentence says little besides such labels, unlike "retry 3 times"."""
    first = "".join(sentences(prompt)[:1])
    rest = meaning.terms(first, "order", "picking")
    return bool(labels(first)) and not any(len(term.strip("#.").encode()) > 2 for term in rest)
