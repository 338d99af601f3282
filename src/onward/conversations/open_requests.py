"""The user's words: which ask for something, which still bind, and which a note quotes."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from onward.base.text import clip, plain, sentences
from onward.conversations.episodes import DONE, QUESTION, Episode, current
from onward.hosts.events import FINISHED
from onward.language import meaning, user_prompts
from onward.model import Entry, Said, Task

MOST_ONE_OFFS = 20
MOST_STANDING = 200


def requests(every: Iterable[Said]) -> list[Said]:
    """Return the prompts that ask for something: no small talk, and no option that was picked."""
    return [said for said in every if not said.choice and not meaning.is_small_talk(said.text)]


def is_lasting(said: Said) -> bool:
    """Return whether the words outlast the work at hand, as a rule or a picked option does."""
    return said.choice or bool(user_prompts.rules(said.text))


def of_episodes(episodes: Sequence[Episode]) -> Iterator[Said]:
    """Yield each prompt, with what it replies to and whether it has been dealt with."""
    in_hand = current(episodes)
    for episode in episodes:
        is_over = episode is not in_hand or episode.state == DONE
        for move in episode.moves:
            if move.text:
                is_answered = move.role == QUESTION and move.turn.ending == FINISHED
                asked = clip(move.chosen or move.asked, 400)
                yield move.turn.said._replace(answered=is_over or is_answered, asked=asked)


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
        if quote not in plain(said.text):
            continue
        if entry.kind != "permission" or meaning.grants(said.text, entry.quote):
            return said.id
    return ""


def unfiled(every: Iterable[Said], task: Task, entries: Iterable[Entry]) -> list[Said]:
    """Return the words that may still bind, and that no entry quotes and nobody dismissed."""
    quotes: dict[str, list[str]] = {}
    for entry in entries:
        if entry.heard:
            quotes.setdefault(entry.heard, []).append(entry.quote)
    left = []
    for said in every:
        is_goal = said.text.strip(".") == task.goal.strip(".")
        if is_goal or said.id in task.marks or not _may_bind(said):
            continue
        if said.id not in quotes:
            left.append(said)
        elif text := _unquoted(said, [*quotes[said.id], task.goal]):
            left.append(said._replace(text=text))
    return left


def _may_bind(said: Said) -> bool:
    return is_lasting(said) or (not said.answered and _says_something(said))


def _says_something(said: Said) -> bool:
    """Return whether it is more than small talk. A yes that replies to something is."""
    return bool(said.asked) or not meaning.is_small_talk(said.text)


def _unquoted(said: Said, quotes: list[str]) -> str:
    """Return what is left of a prompt: its other rules, and its request while that is open."""
    quotes = [plain(quote).strip() for quote in quotes]
    left = []
    for sentence in sentences(said.text):
        rest = whole = plain(sentence)
        for quote in quotes:
            rest = " " if whole.strip() in quote else rest.replace(quote, "")
        is_open = rest == whole and not said.answered and not meaning.is_small_talk(sentence)
        if is_open or (meaning.is_rule(sentence) and meaning.is_rule(rest)):
            left.append(sentence)
    return " ".join(left)


def worth_keeping(every: Sequence[Said]) -> list[Said]:
    """Return the latest prompts that say something. One-off requests age out before rules do."""
    kept = [said for said in every if _says_something(said)]
    if len(kept) <= MOST_ONE_OFFS:
        return kept  # without reading them for rules, which is slow
    lasting = [said for said in kept if is_lasting(said)]
    one_offs = [said for said in kept if not is_lasting(said)]
    return sorted(lasting[-MOST_STANDING:] + one_offs[-MOST_ONE_OFFS:], key=lambda said: said.date)
