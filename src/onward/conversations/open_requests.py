"""The user's words: which ask for something, which still bind, and which a note quotes."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from onward.base.text import clip, plain, sentences, without_pasted
from onward.conversations import work_in_hand
from onward.conversations.requests import DONE, Request
from onward.language import meaning, user_prompts
from onward.model import Entry, Said, Task

MOST_ONE_OFFS = 20
MOST_STANDING = 200
MOST_LIFTING = 2


def requests(every: Iterable[Said]) -> list[Said]:
    """Return the prompts that ask for something: no small talk, and no option that was picked."""
    return [said for said in every if not said.choice and not meaning.is_small_talk(said.text)]


def is_lasting(said: Said) -> bool:
    """Return whether the words outlast the work at hand, as a rule or a picked option does."""
    return said.choice or bool(user_prompts.rules(said.text))


def of_requests(every: Sequence[Request]) -> Iterator[Said]:
    """Yield each prompt, with what it replies to and whether it has been dealt with."""
    for at, request in enumerate(every):
        is_over = request is not every[-1] or request.state == DONE
        first = request.first
        for turn in request.turns:
            is_answered = is_over or (turn is not first and work_in_hand.is_answered_question(turn))
            said = turn.said._replace(answered=is_answered, turn=turn.number)
            if turn is first and request.is_reply:
                said = said._replace(asked=clip(work_in_hand.subject_of(every[: at + 1]), 400))
            if said.text:
                yield said


def standing(every: Sequence[Said], entries: Iterable[Entry] = ()) -> set[str]:
    """Return the ids of the lasting prompts, and of the later ones that may have lifted a rule.

    Those are the two that share most words with the rule. `entries` are the rules on file.
    """
    rules = [(entry.date, entry.text) for entry in entries]
    rules += [(said.date, rule) for said in every for rule in user_prompts.rules(said.text)]
    ids = {said.id for said in every if is_lasting(said)}
    others = [(said, meaning.terms(said.text)) for said in every if rules and said.id not in ids]
    for date, rule in rules:
        subject = meaning.terms(rule, "prohibition", "obligation")
        later = [(len(subject & terms), s.date, s.id) for s, terms in others if s.date > date]
        ids.update(id for shared, _, id in sorted(later)[-MOST_LIFTING:] if shared)
    return ids


def with_quote_found(
    entry: Entry, every: Sequence[Said], taken_back: Collection[str] = ()
) -> Entry:
    """Return the entry with the id of the prompt that it quotes, if that is to be found.

    Transcripts lag, so a quote that was not there when it was saved may be there now.
    """
    if not entry.quote or (entry.heard and entry.heard not in taken_back):
        return entry
    return entry._replace(heard=_find_quote(entry, every))


def _find_quote(entry: Entry, every: Sequence[Said]) -> str:
    """Return the id of the latest prompt with the entry's quote. A permission must be granted."""
    quote = plain(entry.quote)
    if not quote.isascii():
        quote = quote.strip()  # Chinese and Japanese mark no word boundaries
    for said in reversed(every):
        typed = without_pasted(said.text)
        if quote not in plain(typed):
            continue
        if entry.kind != "permission" or meaning.grants(typed, entry.quote):
            return said.id
    return ""


def unfiled(every: Iterable[Said], task: Task, entries: Iterable[Entry]) -> list[Said]:
    """Return the words that may still bind, and that no entry quotes and nobody dismissed."""
    return [said for said in not_on_file(every, task, entries) if may_bind(said)]


def not_on_file(every: Iterable[Said], task: Task, entries: Iterable[Entry]) -> list[Said]:
    """Return the prompts that nobody dismissed, less the sentences that the notes already hold."""
    quotes: dict[str, list[str]] = {}
    for entry in entries:
        if entry.heard:
            quotes.setdefault(entry.heard, []).append(entry.quote)
    left = []
    for said in every:
        if said.text.strip(".") == task.goal.strip(".") or said.id in task.marks:
            continue
        if said.id not in quotes:
            left.append(said)
        elif text := _unquoted(said, [*quotes[said.id], task.goal]):
            left.append(said._replace(text=text))
    return left


def may_bind(said: Said) -> bool:
    return is_lasting(said) or (not said.answered and _says_something(said))


def _says_something(said: Said) -> bool:
    """Return whether it is more than small talk. A yes that replies to something is."""
    return bool(said.asked) or not meaning.is_small_talk(said.text)


def _unquoted(said: Said, quotes: list[str]) -> str:
    """Return the sentences that no quote touches, and those that hold a further rule."""
    quotes = [plain(quote).strip() for quote in quotes]
    left = []
    for sentence in sentences(said.text):
        rest = whole = plain(sentence)
        for quote in quotes:
            rest = " " if whole.strip() in quote else rest.replace(quote, "")
        is_untouched = rest == whole and not meaning.is_small_talk(sentence)
        if is_untouched or (meaning.is_rule(sentence) and meaning.is_rule(rest)):
            left.append(sentence)
    return " ".join(left)


def worth_keeping(every: Sequence[Said]) -> list[Said]:
    """Return the latest prompts that say something. One-off requests age out before rules do."""
    kept = [said for said in every if _says_something(said)]
    if len(kept) <= MOST_ONE_OFFS:
        return kept  # without reading them for rules, which is slow
    lasting = [said for said in kept if is_lasting(said)][-MOST_STANDING:]
    one_offs = [said for said in kept if not is_lasting(said)]
    ids = standing([*lasting, *one_offs]) | {said.id for said in one_offs[-MOST_ONE_OFFS:]}
    return [said for said in kept if said.id in ids]
