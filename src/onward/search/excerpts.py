"""Choose the few words of a turn that show why it was found."""

import re
from collections import Counter
from collections.abc import Sequence

from onward.base.text import clip, one_line, sentences, size
from onward.conversations.turn_lines import AGENT, TOOL, USER, Line, without_briefs
from onward.search import terms

EXCERPT = 360  # bytes of talk
CALL_SHARE = 0.6  # of the best sentence's weight, from which a call is shown too
_PIECE = rf"\S.{{0,{EXCERPT // 2}}}(?!\S)|\S{{1,{EXCERPT // 6}}}"
# A line that the index holds the words of, and what `lines_of` puts before those.
_INDEXED_CALL = r"(?:\(subagent\) )?(?:\(exit -?\d+\) )?(?:Run|Edit|Subagent:) "


def excerpt(lines: Sequence[Line], wanted: set[str]) -> list[Line]:
    """Return the talk from the sentence with most of these stems, and any call that matches well.

    Where no sentence matches, the talk is the request and the answer.
    """
    talk = [Line(who, without_briefs(text)) for who, text in lines if who != TOOL]
    pieces = [
        Line(who, piece)
        for who, text in talk
        for sentence in sentences(text)
        for piece in re.findall(_PIECE, sentence)
    ]
    calls = _call_pieces(lines)
    weights = _weights([*(piece.text for piece in pieces), *calls], wanted)
    best = max((weights[piece.text] for piece in pieces), default=0)
    if best:
        start = next(number for number, piece in enumerate(pieces) if weights[piece.text] == best)
        chosen = _joined(pieces[start:])
    else:
        last_words = {who: text for who, text in talk if who in (USER, AGENT)}
        chosen = [Line(who, clip(text, EXCERPT // 2)) for who, text in last_words.items()]
    call = max(calls, key=weights.__getitem__, default="")
    if call and weights[call] > CALL_SHARE * best:
        chosen.append(Line(TOOL, calls[call]))
    return chosen


def _call_pieces(lines: Sequence[Line]) -> dict[str, str]:
    """Map each piece of a command, an edited path or an errand to how it is shown."""
    pieces = {}
    for who, text in lines:
        if who == TOOL and (verb := re.match(_INDEXED_CALL, text)):
            parts = re.findall(_PIECE, one_line(text[verb.end() :]))
            for number, part in enumerate(parts):
                before = "… " if number else ""
                after = " …" if number < len(parts) - 1 else ""
                pieces[part] = f"{verb[0]}{before}{part}{after}"
    return pieces


def _weights(texts: Sequence[str], wanted: set[str]) -> dict[str, float]:
    """Weigh each text by the wanted stems in it. One that few of the texts have counts more."""
    # Stemming is slow, so a text must first hold the start of a stem, or a sign as in C++ or C#.
    starts = [stem[: max(len(stem) - 1, 2)] for stem in wanted]
    may_match = re.compile("|".join([*map(re.escape, starts), r"\w[+#]"])).search
    held: dict[str, set[str]] = {text: set() for text in texts}
    for text in held:
        if may_match(text.lower().replace("-", "")):
            held[text] = terms.stems(text) & wanted
    holders = Counter(stem for stems in held.values() for stem in stems)
    return {text: sum(1 + 1 / holders[stem] for stem in sorted(held[text])) for text in held}


def _joined(pieces: Sequence[Line]) -> list[Line]:
    """Join as many pieces as there is room for, into one line for each change of speaker."""
    lines: list[Line] = []
    room = EXCERPT
    for who, text in pieces:
        shown = clip(text, room)
        if lines and lines[-1].speaker == who:
            lines[-1] = Line(who, f"{lines[-1].text} {shown}")
        else:
            lines.append(Line(who, shown))
        room -= size(text) + 1
        if room < EXCERPT // 10:
            break
    return lines
