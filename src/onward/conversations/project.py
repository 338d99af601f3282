"""The conversations of one project: of all its work trees, under every name that they have had."""

import os
from collections.abc import Sequence
from functools import cache, cached_property

from onward.base import fs
from onward.base.redact import Scrub
from onward.conversations import transcript_list
from onward.conversations.lookup import Transcripts
from onward.conversations.transcript_list import Listed
from onward.model import derived_id
from onward.repo import locate
from onward.store import forgotten_texts, known_projects
from onward.store.local_state import Local
from onward.store.notes_folder import Store
from onward.vault.location import tree_of


class Project:
    """`listed` is given where the caller has already sorted all conversations by project."""

    def __init__(self, store: Store, listed: Sequence[Listed] | None = None) -> None:
        self.store, self.root, self._listed = store, store.root, listed
        self.stores = [store, *map(Store, locate.other_work_trees(store.root))]
        self.transcripts = Transcripts(store, Local(store))

    @cached_property
    def roots(self) -> list[str]:
        identities = [store.vault.identity for store in self.stores]
        former = [root for identity in identities for root in identity.other_names()]
        removed = map(tree_of, identities[0].of_removed_trees())
        return list(filter(None, [*(store.root for store in self.stores), *former, *removed]))

    @cached_property
    def listed(self) -> list[Listed]:
        """The latest first."""
        found = self._listed
        if found is None:
            holds = cache(self.holds)
            found = transcript_list.listed(self.roots, (), self.transcripts.problems.append)
            found = [each for each in found if holds(each.folder())]
        latest = {each.key: each for each in reversed(found)}
        return [each for each in found if latest[each.key] is each]

    def holds(self, folder: str) -> bool:
        return any(locate.belongs_to(folder, root) for root in self.roots)

    def relative(self, path: str) -> str:
        """From the root of whichever work tree it is in."""
        inside = filter(None, (fs.relative(os.path.normpath(path), root) for root in self.roots))
        return min(inside, key=len, default=path)

    @cached_property
    def _private(self) -> tuple[list[str], dict[str, str]]:
        literals = {literal for store in self.stores for literal in store.config.redact}
        traces = {k: v for store in self.stores for k, v in Local(store).traces().items()}
        return sorted(literals), traces

    @property
    def scrub(self) -> Scrub:
        return forgotten_texts.sieve(*self._private)

    @property
    def privacy(self) -> str:
        """What changes whenever more must be kept out."""
        literals, traces = self._private
        token = self.store.config.automem_token  # which not every shell has
        return derived_id(*(each for each in literals if each != token), *sorted(traces))

    @property
    def is_indexed(self) -> bool:
        return all(store.config.index_conversations for store in self.stores)


def every(own: Project) -> list[Project]:
    """That one, and then each other folder in which the user has had a conversation."""
    groups: dict[str, list[Listed]] = {}
    mine = {each.key for each in own.listed}
    root_of = cache(lambda folder: locate.main_tree(locate.find_root(os.path.realpath(folder))))
    roots = [transcript_list.EVERYWHERE, *known_projects.roots()]
    for each in transcript_list.listed(roots, (), own.transcripts.problems.append):
        if each.key not in mine and os.path.isabs(folder := each.folder()):
            groups.setdefault(root_of(folder), []).append(each)
    return [own, *(Project(Store(root), listed) for root, listed in groups.items())]
