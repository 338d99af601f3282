"""What the user has said since that may speak against a saved rule."""

from collections.abc import Iterable, Sequence

from onward.base import dates
from onward.base.text import quoted
from onward.conversations import cites
from onward.learning import reversals
from onward.learning.digest import Digest, TypedSentence
from onward.model import Entry
from onward.workspace.workspace import Workspace

READING_SECONDS = 2  # for what the record still lacks
LONGEST_LATER = 200  # bytes


def stands(entry: Entry) -> bool:
    return not (entry.resolved or dates.has_passed(entry.until))


def is_standing_rule(entry: Entry) -> bool:
    """A learnt fact or lesson is shown and retired as a rule is."""
    return stands(entry) and (entry.kind == "rule" or bool(entry.learnt_from))


def later_words(
    workspace: Workspace, entries: Iterable[Entry], digest: Digest | None = None
) -> dict[str, list[TypedSentence]]:
    """Return the sentences by the id of the rule, for each rule that has any."""
    rules = list(filter(is_standing_rule, entries))
    if not rules or workspace.is_foreign:
        return {}
    digest = digest or Digest(workspace.project, READING_SECONDS)
    latest = digest.latest_sentences[0].date if digest.latest_sentences else ""
    reviewed = workspace.learnt.reviewed()
    found = {
        r.id: reversals.find(digest, as_sentence(r), reviewed) for r in rules if r.date <= latest
    }
    return {id: sentences for id, sentences in found.items() if sentences}


def as_sentence(rule: Entry) -> TypedSentence:
    """Return the rule and its quote as if the user had typed them when it was dated."""
    from onward.language import wishes  # with the cues, which a start is otherwise spared

    text, quote = wishes.stance(rule.text), wishes.stance(rule.quote)
    # The quote may be a complaint or a question, so the rule's own wording decides the stance.
    wanted = text.wanted | (quote.wanted - text.unwanted)
    unwanted = text.unwanted | (quote.unwanted - text.wanted)
    return TypedSentence("", 0, rule.heard, rule.date, rule.text, wanted, unwanted)


def describe_later(sentences: Sequence[TypedSentence]) -> str:
    """Word them to follow a rule or a wish. With none, that is nothing."""
    said = [
        f"{quoted(one.text, LONGEST_LATER)} ({cites.of(one.conversation, one.turn)})"
        for one in sentences
    ]
    return f" The user said later: {', '.join(said)}" if said else ""
