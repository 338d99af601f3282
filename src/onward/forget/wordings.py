"""Find every wording that a record has had, and cut those out of a text or of its versions."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from onward.base import fs
from onward.base.text import one_line
from onward.experiments import ledger_file
from onward.forget.find_target import Target, details_of
from onward.model import SOURCES
from onward.notefiles import bullets, markdown, table_cells, task_file
from onward.store import forgotten_texts
from onward.store.notes_folder import PROJECT, notes_file
from onward.vault.version_journal import Journal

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
    """What to erase, the longest first, with what the entry said before it was edited; and the
    details, such as a reason, that other records have too, and that are theirs to keep."""
    versions = target.store.vault.versions(notes_file(target.owner))
    earlier = [markdown.texts_of(each.text, target.id) for each in versions if target.texts]
    texts = {*target.texts, *(text for wording in earlier for text in wording[:1])}
    details = {*target.details, *(text for wording in earlier for text in wording[1:])}
    details = set(filter(_is_erasable, details)) - texts
    others = "\n".join(_said_by_others(target)) if details else ""
    shared = {text for text in details if text in others and text not in "\n".join(target.texts)}
    forms = {
        form
        for text in filter(_is_erasable, texts | details - shared)
        for form in (text, one_line(text), table_cells.to_cell(text))
    }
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
        for row in ledger_file.try_load(store, task.name).rows if task.name else ():
            if row.id != target.id:
                yield from (row.change, row.verdict)


def without(target: Target, texts: Sequence[str], text: str) -> str:
    """Return `text` without the target's own lines, and with a mark in place of these texts."""
    text = markdown.without(text, target.id, texts, forgotten_texts.GONE)
    for field in filter(None, target.details):  # a whole line, even if short or shared
        text = re.sub(rf"(?m)^{re.escape(field)}$", forgotten_texts.GONE, text)
    return text


def erase_versions(journal: Journal, target: Target, texts: Sequence[str]) -> None:
    """Cut the target out of every version of every file in this journal."""
    for name in journal.names():
        journal.rewrite(name, partial(without, target, texts))
