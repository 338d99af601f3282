"""Find every wording that a record has had, and cut those out of a text or of its versions."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from onward.base import fs
from onward.base.text import one_line
from onward.experiments import ledger_file
from onward.forget.find_target import Target, details_of
from onward.model import SOURCES
from onward.notefiles import bullets, markdown, table_cells, task_file
from onward.store import forgotten_texts
from onward.store.notes_folder import PROJECT, notes_file

SHORTEST_TEXT = 8  # bytes; a shorter one would also be cut out of other words
# The files could no longer be read without these.
OWN_WORDS = " ".join(
    [
        *task_file.HEADINGS.values(),
        *bullets.DETAILS,
        *SOURCES,
        *ledger_file.FIELDS,
        ledger_file.TITLE,
    ]
).casefold()


def every_wording(target: Target) -> tuple[list[str], list[str]]:
    """Return the texts to erase, the longest first, and the details that must stay.

    The texts include what the entry said before it was edited. A detail, such as a reason, stays
    if another record has it too.
    """
    texts, details = set(target.texts), set(target.details)
    if target.texts:
        for version in target.store.vault.versions(notes_file(target.owner)):
            lines = markdown.texts_of(version.text, target.id)
            texts.update(lines[:1])
            details.update(lines[1:])
    details = set(filter(_is_erasable, details)) - texts
    others = "\n".join(_said_by_others(target)) if details else ""
    own = "\n".join(target.texts)
    shared = {detail for detail in details if detail in others and detail not in own}
    forms: set[str] = set()
    for text in filter(_is_erasable, texts | (details - shared)):
        forms |= {text, one_line(text), table_cells.to_cell(text)}
    return sorted(forms, key=len, reverse=True), sorted(shared)


def _is_erasable(text: str) -> bool:
    return len(fs.encode(text)) >= SHORTEST_TEXT and text.casefold() not in OWN_WORDS


def _said_by_others(target: Target) -> Iterator[str]:
    store = target.store
    for task in filter(None, map(store.try_load, [*store.task_names(), PROJECT])):
        yield from (check.command for check in task.checks if check.id != target.id)
        for entry in task.entries:
            if entry.id != target.id:
                yield from (entry.text, *details_of(entry), *entry.match)
        if task.name != PROJECT:
            for row in ledger_file.try_load(store, task.name).rows:
                if row.id != target.id:
                    yield from (row.change, row.verdict)


def eraser(target: Target, texts: Sequence[str]) -> Callable[[str], str]:
    """Return what removes the target's own lines from a text, and puts a mark for these texts."""
    spellings = [spelling for text in texts for spelling in markdown.spellings(text)]
    return partial(_without, target, spellings)


def _without(target: Target, spellings: Sequence[str], original: str) -> str:
    """Erase one text. This runs for each version, so it searches before it uses a pattern."""
    unix_text = original.replace("\r\n", "\n") if "\r" in original else original
    text = markdown.without_record(unix_text, target.id)
    for spelling in spellings:
        text = markdown.replace_spelling(text, spelling, forgotten_texts.GONE)
    for detail in filter(None, target.details):  # a whole line goes, even if short or shared
        if detail not in spellings and f"\n{detail}\n" in f"\n{text}\n":
            text = re.sub(rf"(?m)^{re.escape(detail)}$", forgotten_texts.GONE, text)
    return original if text == unix_text else text
