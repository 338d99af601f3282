"""Word some turns of a conversation within a budget, for `onward read`."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from onward.base import dates
from onward.base.text import capitalised, clip, count, ends, size
from onward.conversations.cites import Cite
from onward.conversations.turn_lines import AGENT, PLAN, TOOL, USER, Line, lines_of
from onward.conversations.turn_types import Turn

LEAST_TURN = 330  # bytes; rather than get less, a turn waits for the next call
LEAST_TEXT = 120
# Shares of the room. A turn's last message is its answer, and those before it are on the way.
ANSWER, PROMPT = 6, 3
TOOLS_FROM = 4 * LEAST_TEXT  # the share at which each call gets its line
WHOLE = 2**16


def fitted(
    title: str,
    asked: Cite,
    wanted: Sequence[Turn],
    last_number: int,
    roots: Sequence[str],
    budget: int,
) -> tuple[str, Sequence[Turn]]:
    """Return the text and the turns in it: the first of a range, or the last of a conversation."""

    def some(number: int) -> Sequence[Turn]:
        return wanted[-number:] if asked.first is None else wanted[:number]

    lines = {turn.number: lines_of(turn, roots) for turn in some(budget)}

    def text(number: int, share: int) -> str:
        shown = some(number)
        body = "".join(_turn(turn, lines[turn.number], share) for turn in shown)
        ways = _ways_on(asked, shown, wanted, last_number)
        if share < WHOLE:
            ways.insert(0, f"shortened; for more, add --budget {max(5 * budget, 20_000)}")
        return f"{title}\n{body}" + "".join(f"({way})\n" for way in ways)

    number = min(len(wanted), budget)
    if size(whole := text(number, WHOLE)) <= budget:
        return whole, wanted
    number = min(number, max(budget // LEAST_TURN, 1))
    while number > 1 and size(text(number, LEAST_TEXT // PROMPT)) > budget:
        number -= 1
    share = bisect_left(range(1, WHOLE - 1), True, key=lambda s: size(text(number, s)) > budget)
    fitting = text(number, max(share, 1)).encode()[:budget].decode(errors="ignore")
    return fitting, some(number)


def _ways_on(asked: Cite, shown: Sequence[Turn], wanted: Sequence[Turn], end: int) -> list[str]:
    def read(first: int, last: int) -> str:
        return f"`onward read {Cite(asked.id, first, last)}`"

    first, last = shown[0].number, shown[-1].number
    if first > wanted[0].number:
        return [f"earlier turns: {read(wanted[0].number, first - 1)}"]
    if last < wanted[-1].number:
        return [f"the rest: {read(last + 1, wanted[-1].number)}"]
    later = min(last + 3, end)
    return [f"what followed: {read(last + 1, later)}"] if later > last else []


def _turn(turn: Turn, lines: list[Line], share: int) -> str:
    head = f"## Turn {turn.number} · {dates.local(turn.date, '%Y-%m-%d %H:%M')}"
    if turn.taken_back_in:
        head += " · TAKEN BACK by the user"
    return "".join(f"{line}\n" for line in (head, *_worded(lines, share)))


def _worded(lines: list[Line], share: int) -> Iterator[str]:
    """Yield each line within its room. Those that get none are counted."""
    rooms = _rooms(lines, share)
    speaker = ""
    for is_shown, group in groupby(zip(lines, rooms, strict=True), key=lambda pair: pair[1] > 0):
        if not is_shown:
            speakers = [line.speaker for line, _ in group]
            calls = speakers.count(TOOL)
            left = {"tool call": calls, "message": len(speakers) - calls}
            yield f"- {', '.join(count(number, noun) for noun, number in left.items() if number)}"
            continue
        for line, room in group:
            if line.speaker == TOOL:
                yield f"- {clip(line.text, room)}"
                continue
            if line.speaker != speaker:
                speaker = line.speaker
                yield f"{capitalised(speaker)}:"
            # As a quotation, so that no text can pass for a heading or for another speaker.
            yield from (f"> {row}" for row in ends(line.text, room).splitlines() if row.strip())


def _rooms(lines: list[Line], share: int) -> list[int]:
    """Return the bytes that each line may take."""
    answer = max((index for index, line in enumerate(lines) if line.speaker == AGENT), default=-1)
    rooms = []
    for index, line in enumerate(lines):
        if line.speaker == USER:
            rooms.append(share * PROMPT)
        elif index == answer or line.speaker == PLAN:
            rooms.append(share * ANSWER)
        elif line.speaker == TOOL:
            rooms.append(share // 2 if share >= TOOLS_FROM else 0)
        else:
            rooms.append(share if share >= LEAST_TEXT else 0)
    return rooms
