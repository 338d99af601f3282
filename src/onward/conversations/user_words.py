"""The user's words: which ask for something, which stand, and which have been filed."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from onward.base.text import clip, plain, sentences
from onward.conversations.episodes import DONE, QUESTION, Episode, current
from onward.hosts.events import FINISHED
from onward.language import meaning, prompts
from onward.model import Entry, Said, Task

MOST_ONE_OFFS = 20
MOST_STANDING = 200


def is_request(said: Said) -> bool:
    return not said.choice and not meaning.is_small_talk(said.text)


def requests(every: Iterable[Said]) -> list[Said]:
    return list(filter(is_request, every))


def is_lasting(said: Said) -> bool:
    return said.choice or bool(prompts.rules(said.text))


def of_episodes(found: Sequence[Episode]) -> Iterator[Said]:
    """Each prompt, with what it replies to and whether it has been dealt with."""
    live = current(found)
    live = live if live and live.state != DONE else None
    for episode in found:
        for move in episode.moves:
            is_answered = move.role == QUESTION and move.turn.ending == FINISHED
            asked = clip(move.chosen or move.asked, 400)
            if move.text:
                yield move.turn.said._replace(
                    answered=is_answered or episode is not live, asked=asked
                )


def find_quote(entry: Entry, every: Sequence[Said]) -> str:
    """The id of the latest prompt with the entry's quote."""
    wanted = plain(entry.quote)
    if not wanted.strip().isascii():
        wanted = wanted.strip()  # Chinese and Japanese mark no word boundaries
    for said in reversed(every) if wanted.strip() else ():
        if wanted in plain(said.text) and (
            entry.kind != "permission" or meaning.grants(said.text, entry.quote)
        ):
            return said.id
    return ""


def with_quote_found(
    entry: Entry, every: Sequence[Said], taken_back: Collection[str] = ()
) -> Entry:
    """Transcripts lag, so a quote that was not there when it was saved may be there now."""
    if not entry.quote or (entry.heard and entry.heard not in taken_back):
        return entry
    return entry._replace(heard=find_quote(entry, every))


def unfiled(every: Iterable[Said], task: Task, entries: Iterable[Entry]) -> list[Said]:
    """The words that may still bind, and that no entry quotes and nobody dismissed."""
    quotes: dict[str, list[str]] = {}
    for entry in entries:
        if entry.heard:
            quotes.setdefault(entry.heard, []).append(plain(entry.quote).strip())
    left, goal = [], [plain(task.goal).strip()] if task.goal else []
    for said in every:
        is_goal = said.text.strip(".") == task.goal.strip(".")
        if not (is_goal or said.id in task.marks) and _may_bind(said):
            left.append(_unquoted(said, [*quotes[said.id], *goal]) if said.id in quotes else said)
    return [said for said in left if said.text]


def _may_bind(said: Said) -> bool:
    is_open = not said.answered and (said.asked or not meaning.is_small_talk(said.text))
    return bool(is_open) or is_lasting(said)


def _unquoted(said: Said, quotes: list[str]) -> Said:
    """What is left of a prompt: its other instructions, and its request while that is open."""
    left = []
    for sentence in sentences(said.text):
        rest = whole = plain(sentence)
        for quote in quotes:
            rest = " " if whole.strip() in quote else rest.replace(quote, "")
        is_open = rest == whole and not said.answered and not meaning.is_small_talk(sentence)
        if is_open or (meaning.is_rule(sentence) and meaning.is_rule(rest)):
            left.append(sentence)
    return said._replace(text=" ".join(left))


def worth_keeping(every: Sequence[Said]) -> list[Said]:
    """One-off requests age out first."""
    said = [each for each in every if each.asked or not meaning.is_small_talk(each.text)]
    if len(said) <= MOST_ONE_OFFS:
        return said
    lasting = {each.id for each in said if is_lasting(each)}
    kept = [each for each in said if each.id in lasting][-MOST_STANDING:]
    kept += [each for each in said if each.id not in lasting][-MOST_ONE_OFFS:]
    return sorted(kept, key=lambda each: each.date)
