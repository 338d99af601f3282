"""What a brief lists from conversations: deeds outside the repository, dead ends, earlier ones."""

from collections.abc import Iterator, Sequence

from onward.base.text import inline, listing, quoted
from onward.brief import conversation_state
from onward.brief.budget import RankedLine
from onward.conversations import cites, work_in_hand
from onward.conversations.requests import Request
from onward.conversations.turn_lines import outside_action
from onward.conversations.turn_types import DEAD_END, OUTSIDE, Conversation, ToolCall, Turn
from onward.language import user_prompts
from onward.model import Rank

FIRST_OUTSIDE = 8  # the others share the room that is left with the talk,
OUTSIDE_COST = 400  # where each waits for so many more bytes of that
MOST_DEAD_ENDS, MOST_RULES = 4, 3
UNRELATED = "Also here, but not known to be on this task (`onward resume --from ID` picks one up)"
ABOUT = 110  # bytes


def outside_actions(conversation: Conversation) -> Iterator[RankedLine]:
    """List the pushes, pull requests and the like. Of a repeated push only the last counts."""
    latest: dict[object, tuple[Turn, ToolCall]] = {}
    for turn in conversation.turns:
        for call in turn.calls(OUTSIDE):
            same = call.text if call.text.startswith("git ") else (call.text, call.date)
            latest.pop(same, None)
            latest[same] = turn, call
    # A comment that is made twice does less harm than a pull request or a release.
    ranked = sorted(latest.values(), key=lambda pair: (not _is_comment(pair[1]), pair[1].date))
    places = {call: place for place, (_, call) in enumerate(reversed(ranked))}
    for turn, call in latest.values():
        line = f"{outside_action(call)} ({conversation_state.cite_of(turn)})"
        rank = Rank.STANDING if places[call] < FIRST_OUTSIDE else Rank.SPARE
        urgency = places[call] * OUTSIDE_COST
        yield RankedLine("Done outside the repository", "outside action", [(rank, line)], urgency)


def _is_comment(call: ToolCall) -> bool:
    return "comment" in call.text.partition(" -")[0]


def dead_ends(requests: Sequence[Request], since: str) -> Iterator[RankedLine]:
    """List what the agent reported as not working, in the work in hand and after that date."""
    turns = [turn for request in work_in_hand.thread(requests) for turn in request.turns]
    found = [(t, r.text) for t in turns for r in t.remarks if r.kind == DEAD_END and r.date > since]
    for at, (turn, text) in enumerate(found[-MOST_DEAD_ENDS:]):
        line = f"{quoted(text)} ({conversation_state.cite_of(turn)})"
        section = "Dead ends in the agent's words, unverified"
        yield RankedLine(section, "agent remark", [(Rank.DEAD_ENDS, line)], -at)


def earlier_conversations(earlier: Sequence[Conversation]) -> Iterator[RankedLine]:
    for age, conversation in enumerate(reversed(earlier)):
        about = quoted(work_in_hand.about(conversation, ABOUT))
        cite = cites.of(conversation.key)
        text = f"{conversation_state.ending(conversation)}, was last on {about} ({cite})"
        rules = [rule for said in conversation.prompts for rule in user_prompts.rules(said.text)]
        if said := [quoted(rule) for rule in rules[-MOST_RULES:] if rule not in text]:
            text += f" The user said there: {' '.join(said)}"
        section = "Earlier conversations here (`onward resume --from ID` picks one up)"
        yield RankedLine(section, "earlier conversation", [(Rank.CONTEXT, text)], age)


def unrelated_conversations(unrelated: Sequence[Conversation]) -> Iterator[RankedLine]:
    """Name each by its work and its files. Its orders were for that work, and are left out."""
    for age, conversation in enumerate(reversed(unrelated)):
        about = user_prompts.without_bans(work_in_hand.about(conversation, 2 * ABOUT))
        facts = [conversation_state.ending(conversation), about and quoted(about, ABOUT)]
        if edited := [edit.path for edit in reversed(conversation.edits)]:
            facts.append(f"edited {inline(listing(edited, 3), ABOUT)}")
        text = (
            f"{', '.join(filter(None, facts))} (other conversation, {cites.of(conversation.key)})"
        )
        is_open = conversation_state.state(conversation) != conversation_state.DONE
        rank = Rank.STANDING if edited or is_open else Rank.CONTEXT
        yield RankedLine(UNRELATED, "other conversation", [(rank, text)], age)
