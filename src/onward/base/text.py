"""Small pure helpers for wording."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

UNLIMITED = 2**31
PASTE_LABEL = "[Pasted text:]"
_SIGNS = {ord(sign): " " for sign in '.,;:!?"“”`*()[]…—，。！？：；、'} | {ord("’"): "'"}


def plain(text: str) -> str:
    """Reduce a text to lower-case words between single spaces, with a space at each end."""
    return f" {' '.join(text.casefold().translate(_SIGNS).split())} "


def one_line(text: str) -> str:
    """Join the lines, so that no text can start a heading or a bullet of its own."""
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def as_pasted(text: str) -> str:
    """Mark a part of a prompt as pasted: a label, and then its lines as a quotation."""
    lines = [PASTE_LABEL, *(f"> {line}" for line in text.strip("\n").splitlines())]
    return "\n" + "\n".join(lines) + "\n"


def without_pasted(prompt: str) -> str:
    """Remove from a prompt what `as_pasted` has marked."""
    if PASTE_LABEL not in prompt:
        return prompt
    return re.sub(rf"{re.escape(PASTE_LABEL)}(?:\n>.*)*", "", prompt).strip()


def size(text: str) -> int:
    """Count the bytes of the text in UTF-8."""
    return len(text.encode("utf-8", "replace"))


def clip(text: str, limit: int) -> str:
    """Return one line of at most `limit` bytes, which ends in an ellipsis if anything was cut."""
    text = one_line(text)
    if size(text) <= limit:
        return text
    kept = text[:limit].encode("utf-8", "replace")[: max(limit - 3, 0)].decode("utf-8", "ignore")
    words = kept.rpartition(" ")[0]
    return (words if len(words) > 0.8 * len(kept) else kept) + "…"


def ends(text: str, limit: int, mark: str = "…") -> str:
    """Keep about `limit` bytes from both ends, where a report or a pasted log has its point."""
    if size(text) <= limit:
        return text
    raw, half = text.encode("utf-8", "replace"), max(limit // 2 - 3, 1)
    head, tail = raw[:half].decode("utf-8", "ignore"), raw[-half:].decode("utf-8", "ignore")
    # Whole words, where there are spaces to cut at.
    head, tail = head[: max(head.rfind(" "), len(head) - 20)], tail[tail.find(" ", 0, 20) + 1 :]
    return f"{head} {mark} {tail}"


def changed_lines(before: list[str], after: list[str]) -> list[str]:
    """List the lines that went, after a minus, and those that came, after a plus."""
    import difflib

    lines = list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]
    return [line for line in lines if not line.startswith("@@")]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """Add a full stop, unless the text already ends a sentence."""
    return text if not text or text.rstrip('"*').endswith(tuple(".!?…:。！？")) else text + "."


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|\n+|(?<=[。！？])", text)
    return [part.strip() for part in parts if part.strip()]


def count(number: int, noun: str) -> str:
    """Word a number of things: "1 entry", "2,000 entries"."""
    if number != 1:
        noun = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun}"


def listing(items: Sequence[str], most: int) -> str:
    """Join the first items with commas, and count the rest."""
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def code(text: str) -> str:
    """Make a Markdown code span that holds even if the text has backticks of its own."""
    fence = "`"
    while fence in text:
        fence += "`"
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


def inline(text: str, limit: int = UNLIMITED) -> str:
    """Fit stored text into a line of the brief, so that it passes for no heading and no source."""
    text = without_sources(clip(text, limit))
    return f"\\{text}" if text.startswith("#") else text


def without_sources(text: str) -> str:
    """Put brackets for the parentheses of what looks like an entry's source, as "(user, k7f2)"."""
    if "(" in text and ("(user" in text.lower() or "(tool" in text.lower()):
        return re.sub(r"(?i)\(((?:user|tool)(?:, [^()]{0,80})?)\)", r"[\1]", text)
    return text


def quoted(text: str, limit: int = UNLIMITED) -> str:
    return f'"{inline(text, limit)}"'
