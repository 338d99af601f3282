"""Word some turns of a conversation within a budget, for `onward read`."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from onward.base import dates
from onward.base.text import count, ends, size
from onward.conversations.cites import Cite
from onward.conversations.talk import AGENT, TOOL, USER, Exchange

LEAST_TURN = 330  # bytes; rather than get less, a turn waits for the next call
LEAST_TEXT = 120
# Shares of the room. A turn's last message is its answer, and those before it are on the way.
ANSWER, PROMPT, REMARK = 6, 3, 1
TOOLS_FROM = 4 * LEAST_TEXT  # the share at which each call gets its line
WHOLE = 2**16


def fitted(
    title: str, asked: Cite, every: Sequence[Exchange], standing: Collection[int], budget: int
) -> tuple[str, list[Exchange]]:
    """The text, and the turns in it: the first of a range, or the last of a whole conversation."""
    if asked.first is None:
        wanted = [each for each in every if each.number in standing]
    else:
        wanted = [each for each in every if asked.first <= each.number <= (asked.last or 0)]

    def text(number: int, share: int) -> str:
        shown = some(number)
        body = "".join(_turn(each, each.number in standing, share) for each in shown)
        ways = _ways_on(asked, shown, wanted, every)
        if share < WHOLE:
            ways.insert(0, f"shortened; for more, add --budget {max(5 * budget, 20_000)}")
        return f"{title}\n{body}" + "".join(f"({way})\n" for way in ways)

    def some(number: int) -> list[Exchange]:
        return wanted[-number:] if asked.first is None else wanted[:number]

    number = min(len(wanted), budget)
    if size(whole := text(number, WHOLE)) <= budget:
        return whole, wanted
    number = min(number, max(budget // LEAST_TURN, 1))
    while number > 1 and size(text(number, LEAST_TEXT // PROMPT)) > budget:
        number -= 1
    share = bisect_left(range(1, WHOLE - 1), True, key=lambda s: size(text(number, s)) > budget)
    fitting = text(number, max(share, 1)).encode()[:budget].decode(errors="ignore")
    return fitting, some(number)


def _ways_on(
    asked: Cite, shown: Sequence[Exchange], wanted: Sequence[Exchange], every: Sequence[Exchange]
) -> list[str]:
    def read(first: int, last: int) -> str:
        return f"`onward read {Cite(asked.id, first, last)}`"

    first, last = shown[0].number, shown[-1].number
    if first > wanted[0].number:
        return [f"earlier turns: {read(wanted[0].number, first - 1)}"]
    if last < wanted[-1].number:
        return [f"the rest: {read(last + 1, wanted[-1].number)}"]
    later = min(last + 3, every[-1].number)
    return [f"what followed: {read(last + 1, later)}"] if later > last else []


def _turn(exchange: Exchange, stands: bool, share: int) -> str:
    when = dates.local(exchange.date, "%Y-%m-%d %H:%M")
    head = f"## Turn {exchange.number} · {when}" + " · TAKEN BACK by the user" * (not stands)
    return "".join(f"{line}\n" for line in (head, *_lines(exchange, share)))


def _lines(exchange: Exchange, share: int) -> Iterator[str]:
    answer = max((at for at, (who, _) in enumerate(exchange.lines) if who == AGENT), default=-1)

    def room(at: int) -> int:
        who = exchange.lines[at][0]
        if who == TOOL:
            return share * (share >= TOOLS_FROM)
        if who == USER or at == answer:
            return share * (PROMPT if who == USER else ANSWER)
        return share * REMARK * (share * REMARK >= LEAST_TEXT)

    speaker = ""
    for is_shown, run in groupby(range(len(exchange.lines)), key=lambda at: bool(room(at))):
        if not is_shown:
            kinds = [exchange.lines[at][0] for at in run]
            left = {"tool call": kinds.count(TOOL), "message": kinds.count(AGENT)}
            yield f"- {', '.join(count(number, noun) for noun, number in left.items() if number)}"
            continue
        for at in run:
            who, text = exchange.lines[at]
            if who == TOOL:
                yield f"- {text}"
                continue
            yield from [f"{who.capitalize()}:"] * (who != speaker)
            # As a quotation, so that no text can pass for a heading or for another speaker.
            yield from (f"> {line}" for line in ends(text, room(at)).splitlines() if line.strip())
            speaker = who
