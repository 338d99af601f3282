"""The earlier words that the opening gives until `learn` has seen them, and when to ask for it."""

from collections.abc import Collection, Iterable, Sequence

from onward.conversations import presence
from onward.errors import OnwardError
from onward.learning import repeats, standing_rules
from onward.learning.digest import Digest
from onward.learning.repeats import Wish
from onward.model import Entry
from onward.workspace.workspace import Workspace

MOST = 10  # more than ever fit
MOST_LASTING_FIRST = 3
EDITING = frozenset(["edit", "modifi", "touch"])  # as stems
# Enough for a review: so many prompts in so many conversations, or else a wish that was repeated.
LEAST_PROMPTS, LEAST_CONVERSATIONS = 10, 3


def choose(
    workspace: Workspace, digest: Digest, entries: Sequence[Entry], skipped: Collection[str]
) -> list[Wish]:
    """Return the likeliest wishes first. `skipped` are conversations whose words are at hand."""
    found = [
        wish
        for wish in _unreviewed(workspace, digest)
        if wish.latest.date > digest.whole_since
        and any(sentence.conversation not in skipped for sentence in wish.sentences)
        and not _is_for_another_agent(wish, digest)
    ]
    # The latest of the lasting ones lead, since one of them may replace an older wish unnoticed.
    lasting = [wish for wish in found if wish.is_lasting][:MOST_LASTING_FIRST]
    others = sorted((w for w in found if w not in lasting), key=lambda w: w.times, reverse=True)
    likeliest: list[Wish] = []
    for wish in [*lasting, *others][:MOST]:
        if not any(repeats.overlaps(wish.typical, other.typical) for other in likeliest):
            likeliest.append(wish)
    settled = _settled_in_tasks(workspace, likeliest) | {entry.heard for entry in entries}
    rules = [entry for entry in entries if entry.kind == "rule" or entry.learnt_from]
    return [w for w in likeliest if w.latest.prompt not in settled and not _is_saved(w, rules)]


def _is_for_another_agent(wish: Wish, digest: Digest) -> bool:
    """Return whether it keeps one live agent out of some files, which may be the reader's job."""
    if wish.times > 1 or wish.latest.unwanted.isdisjoint(EDITING):
        return False
    told = (one for one in digest.recent() if one.key == wish.latest.conversation)
    return any(presence.of(one).is_live for one in told)


def _unreviewed(workspace: Workspace, digest: Digest) -> list[Wish]:
    wishes = repeats.wishes(digest)
    reviewed = workspace.learnt.reviewed() if wishes else set()
    return [wish for wish in wishes if wish.latest.prompt not in reviewed]


def _settled_in_tasks(workspace: Workspace, wishes: Iterable[Wish]) -> set[str]:
    """Return the ids of the prompts that a task of their conversation has filed or dismissed."""
    conversations = {wish.latest.conversation for wish in wishes if wish.times == 1}
    settled: set[str] = set()
    taken = {take.task for key in conversations for take in workspace.takes.of(key)}
    for store in workspace.project.stores if taken else ():
        for header in store.headers():
            if header.id in taken and (task := store.try_load(header.name)):
                settled.update(task.marks, (entry.heard for entry in task.entries))
    return settled


def _is_saved(wish: Wish, rules: Iterable[Entry]) -> bool:
    """Return whether a rule says the same, and stands or was retired after the wish was said."""
    deciding = (r for r in rules if standing_rules.stands(r) or r.resolved_at > wish.latest.date)
    return any(repeats.says_same(wish.typical, standing_rules.as_sentence(r)) for r in deciding)


def is_on(workspace: Workspace) -> bool:
    return workspace.store.config.learn and workspace.project.is_recorded


def claim_review(workspace: Workspace, digest: Digest) -> bool:
    """Return whether to ask for `learn` now. If so, no other start will ask for a day."""
    if not is_on(workspace) or workspace.learnt.was_asked_today():
        return False
    try:
        return _has_enough(workspace, digest) and workspace.learnt.claim_asking()
    except OnwardError:  # where that cannot be noted, every start would ask
        return False


def _has_enough(workspace: Workspace, digest: Digest) -> bool:
    reviewed = workspace.learnt.reviewed()
    telling = (one for one in digest.latest_sentences if len(one.subject - repeats.WRAP_UP) > 1)
    new = {one.prompt: one.conversation for one in telling if one.prompt not in reviewed}
    if len(new) >= LEAST_PROMPTS and len(set(new.values())) >= LEAST_CONVERSATIONS:
        return True
    return any(wish.times > 1 for wish in _unreviewed(workspace, digest))
