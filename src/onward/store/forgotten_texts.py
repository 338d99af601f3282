"""Recognise a forgotten text when a transcript shows it again, without keeping the text."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from onward.base.redact import Scrub, scrub
from onward.model import derived_id

GONE = "[forgotten]"
_WORD = r"[0-9A-Za-z_]+|\w"  # each Chinese or Japanese sign counts as a word


def sieve(literals: Sequence[str], traces: Mapping[str, str]) -> Scrub:
    """Return what takes out secrets and forgotten texts. No closure: it goes to other processes."""
    return partial(_sifted, literals, traces)


def _sifted(literals: Sequence[str], traces: Mapping[str, str], text: str) -> str:
    text = scrub(text, literals)
    return without(text, traces) if traces else text


def traces_of(texts: Iterable[str]) -> dict[str, str]:
    """Return a hash of each text's words, with their number and a hint of the first."""
    traces = {}
    for text in texts:
        if words := [word.lower() for word in re.findall(_WORD, text)]:
            traces[derived_id(*words)] = f"{len(words)} {_hint(words[0])}"
    return traces


def without(text: str, traces: Mapping[str, str]) -> str:
    lengths: dict[str, set[int]] = {}
    for shape in traces.values():
        number, _, hint = str(shape).partition(" ")
        if number.isascii() and number.isdigit():
            lengths.setdefault(hint, set()).add(int(number[:6]))
    found = list(re.finditer(_WORD, text))
    words = [word[0].lower() for word in found]
    parts, done = [], 0
    for at, word in enumerate(words):
        for length in lengths.get(_hint(word), ()):
            fits = 0 < length <= len(words) - at and found[at].start() >= done
            if fits and derived_id(*words[at : at + length]) in traces:
                parts += [text[done : found[at].start()], GONE]
                done = found[at + length - 1].end()
    return "".join(parts) + text[done:]


def _hint(word: str) -> str:
    return str(zlib.crc32(word.encode("utf-8", "replace")) % 256)
