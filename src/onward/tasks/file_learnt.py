"""Check what an agent has learnt against the user's words, and file it, all or none."""

from collections.abc import Sequence

from onward import validate
from onward.base import dates
from onward.base.text import clip, listing, plain
from onward.conversations import cites
from onward.errors import OnwardError, UsageError
from onward.language import wishes
from onward.learning import host_memory, unreviewed
from onward.learning.digest import Prompt
from onward.model import Entry, Task
from onward.store.learnt_notes import HOST_MEMORY
from onward.store.notes_folder import PROJECT
from onward.tasks import add_entry
from onward.tasks.add_entry import Note
from onward.workspace.workspace import Workspace

KINDS = ("rule", "fact", "lesson")
MOST_NOTES = 100  # in one call
LONGEST = 400  # characters of a text; the opening has room for few such


def checked(
    workspace: Workspace, prompts: Sequence[Prompt], objects: Sequence[object]
) -> tuple[list[Entry], list[str]]:
    """Return the entries that were asked for, and the ids of those that they supersede."""
    if len(objects) > MOST_NOTES:
        raise UsageError(f"that is over {MOST_NOTES} notes: keep a dozen at most")
    entries, superseded = [], []
    for number, data in enumerate(objects, 1):
        request = Note(**validate.request(Note.__annotations__, data, f"note {number}"))
        try:
            entries.append(_entry(workspace, prompts, request))
        except OnwardError as error:
            raise type(error)(f"in note {number}, {error}. Nothing was saved") from None
        superseded += [request.supersedes] if request.supersedes else []
    return entries, superseded


def _entry(workspace: Workspace, prompts: Sequence[Prompt], request: Note) -> Entry:
    if request.kind.lower() not in KINDS:
        raise UsageError(f"the kind must be {', '.join(KINDS[:-1])} or {KINDS[-1]}")
    entry = add_entry.validated(workspace, request)
    if len(entry.text) > LONGEST:
        raise UsageError(f"the text is over {LONGEST} characters: make it one line")
    if wishes.grants_release(entry.text) or wishes.grants_release(entry.why):
        raise UsageError(
            "the text has an agent push, merge or deploy, and nothing learnt is a permission: "
            "put that to the user, or say only what to do when they ask for it"
        )
    if entry.stop and not entry.match:
        raise UsageError('"stop" needs a "match": the text of the command to decline')
    if len({text.split()[0] for text in entry.match}) < len(entry.match):
        raise UsageError('a call must hold every "match": give each command a note of its own')
    if entry.match and entry.kind != "rule":
        raise UsageError('only a rule takes a "match"')
    if not unreviewed.is_long_enough(entry.quote):
        raise UsageError('"quote" needs three or more of the user\'s exact words')
    return _with_source(workspace, prompts, entry)


def _with_source(workspace: Workspace, prompts: Sequence[Prompt], entry: Entry) -> Entry:
    """Date the entry by its quote, so that what the user has said since may speak against it."""
    if prompt := unreviewed.prompt_with(workspace.project, prompts, entry.quote):
        place = (
            f"conversation {cites.of(prompt.conversation, prompt.turn)}, {dates.local(prompt.date)}"
        )
        return entry._replace(source="user", heard=prompt.id, date=prompt.date, evidence=place)
    for memory in host_memory.read(workspace.project):
        if unreviewed.holds(memory.text, entry.quote):
            place = f"{HOST_MEMORY}, {memory.name}"
            return entry._replace(source="agent", date=memory.date, evidence=place)
    raise OnwardError(
        f"the quote {clip(entry.quote, 60)!r} is not among the words that the user typed: "
        "copy it from `onward learn`"
    )


def named(workspace: Workspace, ids: Sequence[str]) -> list[Entry]:
    """Return the learnt entry, or the project's, whose id begins with each of these."""
    entries = workspace.shared_and_learnt()
    found = {}
    for id in ids:
        prefix = id.strip().lower()
        matches = [entry for entry in entries if prefix and entry.id.startswith(prefix)]
        if len(matches) != 1:
            others = listing([entry.id for entry in matches], 5)
            cause = f"could mean {others}" if matches else "is the id of no rule of the project"
            raise OnwardError(f"{clip(id, 40)!r} {cause}: see `onward rules`. Nothing was saved")
        found[matches[0].id] = matches[0]
    return list(found.values())


def file(workspace: Workspace, entries: Sequence[Entry], retired: Sequence[Entry]) -> list[Entry]:
    """Retire those, and add these. Return them as they were stored."""
    now = dates.now()
    ended = [e._replace(resolved=True, resolved_at=now) for e in retired if not e.resolved]
    with workspace.learnt.edit() as learnt:
        for entry in ended:
            if entry.learnt_from:
                learnt.put(entry)
        stored = [_add(learnt, entry) for entry in entries]
    if shared := [entry for entry in ended if not entry.learnt_from]:
        with workspace.store.lock(), workspace.store.edit(PROJECT) as memory:
            for entry in shared:
                memory.put(entry)
    return stored


def _add(learnt: Task, entry: Entry) -> Entry:
    """Add an entry. The same text again confirms the old one, whatever has been said since."""
    for old in learnt.open_entries():
        if plain(old.text) == plain(entry.text):
            entry = entry._replace(id=old.id, date=dates.now())
            if not entry.match:
                entry = entry._replace(match=old.match, stop=old.stop)
    learnt.put(entry)
    return entry
