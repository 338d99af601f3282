"""The conversations of one project: of all its work trees, under every name that they have had."""

import math
import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from onward import __version__, config
from onward.base import dates
from onward.base.redact import Scrub, printable
from onward.conversations import transcript_list
from onward.conversations.record_store import OutOfTime, Record, Recorded
from onward.conversations.transcript_list import Listed
from onward.errors import OnwardError
from onward.hosts.readers.transcript_format import Source
from onward.model import derived_id
from onward.repo import locate
from onward.store import forgotten_texts, known_places
from onward.store.local_state import Local
from onward.store.notes_folder import Store
from onward.store.project_data import RECORD, ProjectData, is_forgotten, mark_forgotten
from onward.vault.location import VaultLocation, tree_of

# Claude Code clears a transcript away after 30 days of rest. One that goes sooner was deleted.
EXPIRY_SECONDS = 28 * dates.DAY
SUBAGENT_LAG_SECONDS = 3_600  # by which a subagent may outlast its conversation's last record
FEW_ELSEWHERE = 20  # transcripts of other projects, which are as quickly opened again


class Project:
    """`listing` is given where the caller has already sorted all transcripts by project."""

    def __init__(self, store: Store, listing: Sequence[Listed] | None = None) -> None:
        self.store, self.root, self._listing = store, store.root, listing
        self.stores = [store, *map(Store, store.other_roots)]
        self.problems: list[str] = []
        self._trees: dict[str, str] = {}  # by folder, since a project may have dozens of trees
        self._is_stored = True
        self.deadline = math.inf  # by time.monotonic, for a hook: no reading is begun after it

    def report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    @cached_property
    def roots(self) -> list[str]:
        """Return where its work trees are, and where they were before a rename or a removal."""
        locations = [store.vault.identity for store in self.stores]
        former = [root for location in locations for root in location.other_names()]
        removed = [tree_of(vault) for vault in locations[0].of_removed_trees()]
        removed = [root for root in removed if not locate.has_git(root)]  # or another has its place
        return list(filter(None, [*(store.root for store in self.stores), *former, *removed]))

    @cached_property
    def recorded_roots(self) -> list[str]:
        """Return those and every other work tree in the record, the deepest first."""
        recorded = {one.root for one in self.record.transcripts().values() if one.root}
        return sorted(recorded.union(self.roots), key=len, reverse=True)

    def holds(self, folder: str) -> bool:
        return bool(self.tree_holding(folder))

    def place_of(self, key: str) -> str:
        """Return the work tree in which a conversation last worked.

        That is where its host has moved it, or else where its agent last edited, or began.
        """
        about = self.record.about(key)
        began, now = self.tree_holding(about.cwd), self.tree_holding(about.last_cwd)
        if len(self.roots) == 1 or now not in ("", began):
            return now or began
        edits = (edit for edit in reversed(self.record.edits(key)) if not edit.subagent)
        trees = (self.tree_holding(os.path.dirname(edit.text)) for edit in edits)
        return next(filter(None, trees), began)

    def tree_holding(self, folder: str) -> str:
        if folder not in self._trees:
            self._trees[folder] = locate.tree_holding(folder, self.roots)
        return self._trees[folder]

    @cached_property
    def data(self) -> ProjectData:
        return ProjectData(self.root)

    @cached_property
    def _configs(self) -> list[config.Config]:
        configs = [self.store.config]
        for store in self.stores[1:]:
            with suppress(OnwardError):  # which a command in that work tree reports
                configs.append(store.config)
        return configs

    @cached_property
    def _private(self) -> tuple[list[str], dict[str, str]]:
        """Return the private strings of every work tree, and the traces of forgotten texts."""
        literals = {literal for settings in self._configs for literal in settings.redact}
        traces = self.data.traces()
        for store in self.stores:
            traces |= Local(store).traces()
        return sorted(literals), traces

    @property
    def scrub(self) -> Scrub:
        return forgotten_texts.sieve(*self._private)

    @property
    def made_with(self) -> str:
        """Return what changes with the release, and whenever other text must be kept out."""
        literals, traces = self._private
        token = self.store.config.automem_token  # which not every shell has
        lasting = (literal for literal in literals if literal != token)
        return f"{__version__} {derived_id(*lasting, *sorted(traces))}"

    @property
    def is_recorded(self) -> bool:
        return self._is_stored and all(settings.index_conversations for settings in self._configs)

    @cached_property
    def record(self) -> Record:
        """Open the record. Where the settings allow none, it is in memory."""
        if not self.is_recorded:
            self._stop_recording()
            return self.record_in_memory()
        return self._record_on_disk()

    def _record_on_disk(self) -> Record:
        opened = Record(self.data.path(RECORD), self.scrub, self.made_with, self.report)
        if old_indexes := self.data.old_indexes():
            from onward.conversations import migrate_old_index

            self.data.create()
            for folder in old_indexes:
                migrate_old_index.bring_across(
                    folder, opened, self.tree_holding, locate.main_tree(self.root)
                )
        return opened

    def _stop_recording(self) -> None:
        """Delete the record. A project's config may be a stranger's, so it spares an only copy."""
        if config.load(project_file="").index_conversations:
            record = self._record_on_disk()
            recorded = record.transcripts().values()
            if any(not os.path.exists(one.path) for one in recorded):
                if copies := [one.key for one in recorded if os.path.exists(one.path)]:
                    record.delete(copies)
                return
            record.database.close()
        self.data.delete_record()

    def close(self) -> None:
        """Close the record if it is open, since Windows cannot delete an open file."""
        if "record" in vars(self):
            self.record.database.close()

    def read_for(self, guest: "Project") -> None:
        """Keep out what the guest keeps private too, and store nothing on its account."""
        literals, traces = guest._private
        has_record = os.path.exists(self.data.path(RECORD))
        if literals or traces or not (guest.is_recorded and self.is_recorded and has_record):
            self._private = sorted({*literals, *self._private[0]}), traces | self._private[1]
            self.record, self._is_stored = self.record_in_memory(), False
        self.deadline = guest.deadline

    def record_in_memory(self) -> Record:
        return Record("", self.scrub, self.made_with, self.report)

    def read(self, listed: Listed) -> Recorded | None:
        """Read what is new in a transcript, and return its row unless it is to be forgotten."""
        if self.is_recorded and self.record.database.is_unmade:
            self._create_folder()
        self.record.refresh(listed._replace(root=self.tree_holding(listed.cwd)), self.deadline)
        recorded = self.record.get(listed.key)
        if recorded and recorded.parent and is_forgotten(recorded.parent):
            with suppress(OnwardError):  # in a sandbox
                mark_forgotten(recorded.key)
            self.record.delete([recorded.key])
            return None
        return recorded

    def _create_folder(self) -> None:
        self.data.create()
        # The vault notices a rename. A project that is only being looked at is not written to.
        if self._listing is None and locate.has_git(main_tree := locate.main_tree(self.root)):
            with suppress(OnwardError, OSError):
                VaultLocation(main_tree).claim()

    def refresh(self, listed: Listed) -> Recorded | None:
        """Do as `read`, but report a failure, and then make do with what the record has."""
        try:
            return self.read_or_report(listed)
        except OutOfTime as error:
            self.report(str(error))
            return None  # half a conversation would give a wrong brief

    def read_or_report(self, listed: Listed) -> Recorded | None:
        """Do as `refresh`, but leave it to the caller if time runs out."""
        try:
            return self.read(listed)
        except OutOfTime:
            raise
        except (OSError, OnwardError) as error:
            self.report(f"Skipped a transcript: {error}")
            recorded = self.record.get(listed.key)
            return recorded if recorded and recorded.made_with == self.made_with else None

    def refresh_recorded(self, key: str) -> None:
        """Read what is new in a conversation that the record has, without a search for it."""
        recorded = self.record.get(key)
        if recorded and (listed := self._unlisted(recorded)):
            self.refresh(listed._replace(cwd=recorded.cwd))

    def refresh_subagents(self, listed: Listed) -> None:
        """Read the transcripts of its time, since Codex, for one, gives each subagent its own."""
        first_turns = self.record.turns(listed.key, 0, 1)
        began = dates.seconds(first_turns[0].date) if first_turns else listed.modified
        for other in self.listed:
            is_of_its_time = began <= other.modified <= listed.modified + SUBAGENT_LAG_SECONDS
            if other.host == listed.host and other.key != listed.key and is_of_its_time:
                self.refresh(other)

    def unread(self) -> list[Listed]:
        """Return the transcripts that have something that the record lacks, the oldest first."""
        known = self.record.transcripts()
        return [one for one in self.listed[::-1] if not self._is_current(one, known)]

    def _is_current(self, listed: Listed, known: dict[str, Recorded]) -> bool:
        files = transcript_list.with_subagent_files(listed)
        return all(self.record.is_current(file, known.get(file.key)) for file in files)

    @cached_property
    def listed(self) -> list[Listed]:
        """Return all its conversations, the latest first, those that only the record has too."""
        for key, recorded in self.record.transcripts().items():
            if not recorded.root and "/" not in key:
                self._unlisted(recorded)  # another project's is not kept once it has gone
        return [one for one in self.transcripts(self.roots, whole_project=True) if one.cwd]

    def transcripts(
        self,
        roots: Sequence[str],
        named: Collection[str] = (),
        *,
        is_wanted: Callable[[Listed], bool] = lambda listed: True,
        only: str = "",
        whole_project: bool = False,
    ) -> Iterator[Listed]:
        """Yield the conversations that began under these roots or are named, the latest first.

        One whose beginning cannot be read comes too, without a `cwd`. `only` names one host.
        """

        @cache
        def is_here(folder: str) -> bool:
            return bool(locate.tree_holding(folder, roots))

        known = {
            key: recorded
            for key, recorded in self.record.transcripts().items()
            if "/" not in key and only in ("", key.partition(":")[0])
            if key in named or (recorded.root if whole_project else is_here(recorded.cwd))
        }
        elsewhere = {p for p, cwd in self.record.starting_folders().items() if not is_here(cwd)}
        found = self._listing
        if found is None:
            found = transcript_list.listed(roots, named, self.report, only, elsewhere)
        by_key = {listed.key: listed for listed in reversed(found)}
        unlisted = (self._unlisted(known[key]) for key in known.keys() - by_key.keys())
        every = [*by_key.values(), *filter(None, unlisted)]

        newly_elsewhere: dict[str, str] = {}
        try:
            for listed in sorted(every, key=lambda listed: listed.modified, reverse=True):
                if not is_wanted(listed) or is_forgotten(listed.key):
                    continue
                recorded_cwd = known[listed.key].cwd if listed.key in known else ""
                cwd = (
                    printable(listed.source.cwd) or recorded_cwd or listed.cwd or listed.read_cwd()
                )
                if not cwd or listed.key in known or listed.key in named or is_here(cwd):
                    yield listed._replace(cwd=cwd)
                elif not listed.source.cwd:
                    newly_elsewhere[listed.source.path] = cwd
        finally:
            if len(newly_elsewhere) > FEW_ELSEWHERE:
                self.data.create()
                self.record.add_starting_folders(newly_elsewhere)

    def _unlisted(self, recorded: Recorded) -> Listed | None:
        """Find a conversation that no host has listed. If it has gone, keep it or delete it."""
        host, _, id = recorded.key.partition(":")
        source = Source(recorded.path, id, recorded.cwd)
        gone = Listed(host, source, recorded.modified, 0, recorded.cwd, is_gone=True)
        try:
            if listed := transcript_list.look_up(host, source):
                return listed
        except OSError:  # a database that cannot be read says nothing of what it holds
            return gone
        keeps = self.store.config.keep_conversations
        if keeps is None:
            keeps = recorded.is_kept or time.time() - recorded.modified >= EXPIRY_SECONDS
        if not keeps or not recorded.root:
            self.record.delete([recorded.key])
            return None
        if not recorded.is_kept:
            self.record.keep(recorded.key)
        return gone


def every(own: Project) -> list[Project]:
    """Return that project, and then each other folder in which the user has had a conversation."""
    root_of = cache(lambda folder: locate.main_tree(locate.find_root(folder)))
    groups: dict[str, list[Listed]] = {root: [] for root in ProjectData.roots()}
    # Only a record knows whose a removed work tree's conversations are.
    owners: dict[str, str] = {}
    for root in groups:
        with suppress(OnwardError):  # which its own reading reports
            recorded = Project(Store(root)).record.transcripts().values()
            owners |= {one.key: root for one in recorded if one.root}
    mine = {listed.key for listed in own.listed}
    roots = [transcript_list.EVERYWHERE, *known_places.projects()]
    for listed in transcript_list.listed(roots, (), own.report):
        if listed.key not in mine and os.path.isabs(cwd := listed.read_cwd()):
            root = owners.get(listed.key) or root_of(cwd)
            groups.setdefault(root, []).append(listed._replace(cwd=cwd))
    groups.pop(locate.main_tree(own.root), None)
    return [own, *(Project(Store(root), listing) for root, listing in groups.items())]
