"""The talk that ends a brief: which of its pieces are kept first, and the lines that they make."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from onward.base.text import UNLIMITED, count, size
from onward.brief import conversation_state, talk_pieces, talk_wording
from onward.brief.budget import RankedLine
from onward.brief.choose import Choice
from onward.brief.conversation_state import cite_of
from onward.brief.talk_pieces import Need, Piece
from onward.model import Rank

# The request and the latest pieces each get their start. Then they grow by these steps, in bytes.
STEPS = (200, 600, 1_200, 2_500, 4_000, 6_000, 8_000, 10_000, UNLIMITED)
SAVED_BYTES = 1_400  # of a request that was answered, beyond which a task's notes come first
# Of any other piece: its bytes at first; the bytes of such pieces that come before a task's other
# notes; and what a byte counts for when they share the room that is left after those.
ALLOWANCES = {
    Need.LASTING: (800, 2_000, 0.2),
    Need.PROMPT: (400, 1_000, 0.7),
    Need.AGENT: (1_200, 2_000, 0.7),
    Need.FILES: (0, 0, 3.0),
}


class Talk:
    def __init__(self, choice: Choice, short_ids: Mapping[str, str]) -> None:
        self._choice, self._pieces = choice, talk_pieces.pieces(choice, short_ids)

    def ranked(self) -> list[RankedLine]:
        """Return a line for each piece. Of each kind the newest are kept first."""
        lines, used = [], dict.fromkeys(ALLOWANCES, 0)
        for age, piece in enumerate(reversed(self._pieces)):
            if piece.need not in ALLOWANCES:
                lines.append(self._growing(piece, age))
                continue
            first_bytes, share, weight = ALLOWANCES[piece.need]
            first, whole = piece.word(first_bytes), piece.word(UNLIMITED)
            # A message comes whole before an older one begins. A long prompt is mostly pasted.
            is_message = piece.need == Need.AGENT
            used[piece.need] += size(whole if is_message else first)
            rank = Rank.SPARE
            if used[piece.need] <= share and piece.need == Need.LASTING:
                rank = Rank.RECENT
            elif used[piece.need] <= share and not self._is_saved(piece):
                rank = Rank.TALK
            wordings = [(rank, first)]
            if whole != first:
                wordings.append((rank if is_message else Rank.LAST, whole))
            lines.append(RankedLine("", piece.need.name, wordings, int(used[piece.need] * weight)))
        return lines[::-1]

    def _growing(self, piece: Piece, age: int) -> RankedLine:
        first, *longer = dict.fromkeys(map(piece.word, STEPS))
        wordings = [(Rank.INSTRUCTIONS if piece.need == Need.REQUEST else Rank.RECENT, first)]
        is_history = self._choice.is_done and self._is_saved(piece)
        for text in longer:
            is_spare = is_history and size(text) > SAVED_BYTES
            wordings.append((Rank.SPARE if is_spare else Rank.REQUESTS, text))
        urgency = age if piece.need == Need.LATEST else age - len(self._pieces)
        return RankedLine("", f"piece {age}", wordings, urgency)

    def _is_saved(self, piece: Piece) -> bool:
        """Return whether it was asked for before the notes were last saved."""
        is_asked = piece.is_prompt or piece.need == Need.REQUEST
        return is_asked and piece.turn.date < self._choice.review.task.checkpoint.date

    def lines(self, chosen: Sequence[str]) -> Iterator[str]:
        """Yield the sections, given the text that was chosen for each piece, or none."""
        folder = self._choice.review.given.activity.whole.cwd
        pairs = _without_repeats(self._pieces, chosen)
        for is_in_hand, group in groupby(pairs, key=lambda pair: pair[0].is_in_hand):
            section = list(group)
            if not any(text for _, text in section):
                continue
            yield f"## {self._heading() if is_in_hand else 'Earlier in the conversation'}"
            if not is_in_hand:  # where only a prompt that is left out is worth a line
                section = [(piece, text) for piece, text in section if text or piece.is_prompt]
            for is_shown, run in groupby(section, key=lambda pair: bool(pair[1])):
                pieces, texts = zip(*run, strict=True)
                yield from texts if is_shown else [_gap(pieces, folder)]

    def _heading(self) -> str:
        given = self._choice.review.given
        heading = "The last request" if self._choice.is_done else "The request in hand"
        if not given.task.name:
            return heading
        ending = conversation_state.ending(given.activity.recent, given.reader)
        return f"{heading}, with the work since the notes were saved · {ending}"


def _without_repeats(pieces: Sequence[Piece], chosen: Sequence[str]) -> Iterator[tuple[Piece, str]]:
    """Pair the pieces with their texts. A reply loses its question where the message is there."""
    follows_message = False
    for piece, text in zip(pieces, chosen, strict=True):
        yield piece, text.replace(piece.question, "", 1) if follows_message else text
        if not piece.calls:
            follows_message = bool(text) and not piece.is_prompt


def _gap(pieces: Sequence[Piece], folder: str) -> str:
    """Say what is left out here, where it is, and which files it touched."""
    first, last = pieces[0].turn, pieces[-1].turn
    cite = cite_of(first)
    if first.said.conversation != last.said.conversation:
        cite += f" to {cite_of(last)}"
    elif first.number and last.number > first.number:
        cite += f"-{last.number}"
    prompts = sum(piece.is_prompt for piece in pieces)
    what = count(prompts, "prompt") if prompts == len(pieces) else "some of the talk"
    files = talk_wording.files([call for piece in pieces for call in piece.calls], folder)
    return f"[Left out: {what}, in {cite}]" + (f"\n{files}" if files else "")
