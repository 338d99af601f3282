"""The content of a work tree right now, and how it differs from an earlier state."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from onward.base import fs
from onward.model import FOLDER, UNBORN, TreeState
from onward.repo import files, git, underway
from onward.repo.locate import has_git, is_home

MOST_UNTRACKED = 1_000

# Path to (fingerprint then, fingerprint now); an empty one means that there was no such file.
Changes = dict[str, tuple[str, str]]


class Tree:
    """A starting point (`head`), and the files under `scope` that differ from it (`dirty`).

    This base class has no starting point, and knows only what the files hold now.
    """

    def __init__(self, root: str, scope: str) -> None:
        self.root, self.scope = root, scope
        self.head = self.branch = ""
        self.dirty: dict[str, str] = {}
        self.base: dict[str, str] = {}
        self.passed_over: list[str] = []  # files beyond the limit, which are not looked at
        self._fingerprints: dict[str, str] = {}

    @cached_property
    def contents(self) -> dict[str, str]:
        """Every file and its fingerprint."""
        paths = list(files.source_files(self.root, self.scope))
        self.passed_over = paths[files.MAX_MANIFEST_FILES :]
        found = {path: self.fingerprint(path) for path in paths[: files.MAX_MANIFEST_FILES]}
        return {path: id for path, id in found.items() if id}

    def fingerprint(self, path: str) -> str:
        if path not in self._fingerprints:
            self._fingerprints[path] = files.fingerprint(self.root, path)
        return self._fingerprints[path]

    def head_changes(self, head: str) -> Changes | None:
        """From an earlier starting point to this one; None if that one is not known here."""
        return {} if head and head == self.head else None

    def digest(self) -> str:
        listing = "".join(f"{path}\0{id}\0" for path, id in sorted(self.contents.items()))
        return files.content_id(fs.encode(listing))

    def state(self) -> TreeState:
        """What a checkpoint keeps."""
        return TreeState(self.head, self.branch, self.dirty, self.base)

    def baseline(self) -> TreeState:
        """What `start` keeps."""
        return TreeState(FOLDER, base=self.contents)

    def content_state(self) -> TreeState:
        """What a check keeps."""
        return TreeState(self.head, dirty=self.dirty | self.hidden, digest=self.digest())

    @cached_property
    def hidden(self) -> dict[str, str]:
        """The files that differ although git has been told not to look at them."""
        return {}

    def changes_since(self, state: TreeState) -> Changes | None:
        """The files whose content differs from `state`; None if that cannot be worked out."""
        moved = self.head_changes(state.head)
        if moved is None:
            return None
        changes = {}
        for path in sorted({*state.dirty, *self.dirty, *moved}):
            if path in state.dirty:
                # Compare disk with disk: git's own id differs where it converts line ends.
                inside = fs.confined(self.root, os.path.dirname(path))
                then, now = state.dirty[path], self.fingerprint(path) if inside else ""
            else:
                then = moved[path][0] if path in moved else self.base.get(path, "")
                now = self.dirty[path] if path in self.dirty else moved[path][1]
            if then != now:
                changes[path] = then, now
        return changes

    @cached_property
    def last_touched(self) -> float:
        """The latest modification time of a source file: all there is to judge a run by, if it
        was seen only in a transcript."""
        latest = 0.0
        deleted = (os.path.dirname(path) for path, id in self.dirty.items() if not id)
        for path in (*self.contents, *deleted):
            with suppress(OSError):
                if files.suffix(path) not in files.DATA_SUFFIXES:
                    latest = max(latest, os.lstat(os.path.join(self.root, path)).st_mtime)
        return latest


class Folder(Tree):
    """Without git, the manifest taken at `start` stands in for the last commit."""

    def __init__(self, root: str, scope: str, manifest: Mapping[str, str]) -> None:
        super().__init__(root, scope)
        self.head = FOLDER
        for path in sorted({*manifest, *self.contents}):
            if manifest.get(path) != self.contents.get(path):
                self.dirty[path] = self.contents.get(path, "")
                self.base[path] = manifest.get(path, "")


class GitTree(Tree):
    def __init__(self, root: str, scope: str, status: list[str]) -> None:
        super().__init__(root, scope)
        self._head_changes: dict[str, Changes | None] = {}
        self.operation, self.conflicts = underway.operation(root), list[str]()
        self.upstream, self.ahead, self.behind = "", 0, 0  # empty if there is none, or no more
        untracked = []
        for line in status:
            if line.startswith("# branch.oid "):
                self.head = line.split(" ", 2)[2].replace("(initial)", UNBORN)
            elif line.startswith("# branch.head "):
                self.branch = line.split(" ", 2)[2].replace("(detached)", self.operation.branch)
            elif line.startswith("# branch.upstream "):
                upstream = line.split(" ", 2)[2]
            elif line.startswith("# branch.ab "):
                self.ahead, self.behind = (abs(int(number)) for number in line.split()[2:])
                self.upstream = upstream
            elif line.startswith("? ") and not line.endswith("/"):
                untracked.append(line[2:])
            elif line.startswith(("1 ", "u ")):
                parts = line.split(" ", 8 if line[0] == "1" else 10)
                self.base[parts[-1]] = _blob(parts[-3])
                self.conflicts += parts[-1:] * (line[0] == "u")
        untracked = [path for path in untracked if not files.is_litter(path)]
        if len(untracked) > MOST_UNTRACKED:  # data or a build that nobody told git to ignore
            untracked = _by_worth([path for path in untracked if not files.is_data(path)])
            self.passed_over = untracked[MOST_UNTRACKED:]
        self.base = dict.fromkeys(untracked[:MOST_UNTRACKED], "") | self.base
        self.dirty = {p: self.fingerprint(p) for p in sorted(self.base) if not files.is_notes(p)}
        self.base = {path: id for path, id in self.base.items() if id}

    def fingerprint(self, path: str) -> str:
        found = super().fingerprint(path)
        if path and not found and has_git(submodule := os.path.join(self.root, path)):
            return open_tree(submodule).digest()
        return found

    def baseline(self) -> TreeState:
        return TreeState(self.head, self.branch, self.dirty)

    @cached_property
    def hidden(self) -> dict[str, str]:
        lines = git.fields(self.root, "ls-files", "-zvs", *git.pathspec(self.scope)) or []
        unwatched = (line.split("\t", 1) for line in lines if line[0] == "S" or line[0].islower())
        found = ((path, info.split()[2], self.fingerprint(path)) for info, path in unwatched)
        return {path: now for path, blob, now in found if not blob.startswith(now)}

    @cached_property
    def committed(self) -> dict[str, str]:
        lines = git.fields(self.root, "ls-tree", "-rz", "HEAD", *git.pathspec(self.scope)) or []
        entries = (line.split("\t", 1) for line in lines)
        return {path: _blob(info.split()[2]) for info, path in entries if not files.is_notes(path)}

    @cached_property
    def contents(self) -> dict[str, str]:
        return {path: id for path, id in (self.committed | self.dirty).items() if id}

    def head_changes(self, head: str) -> Changes | None:
        if head == self.head:
            return {}
        if head == UNBORN:
            return {path: ("", id) for path, id in self.committed.items()}
        if head not in self._head_changes:
            self._head_changes[head] = self._diff(head) if git.is_object_id(head) else None
        return self._head_changes[head]

    def _diff(self, head: str) -> Changes | None:
        scope = git.pathspec(self.scope)
        raw = git.fields(self.root, "diff-tree", "-r", "-z", "--no-renames", head, "HEAD", *scope)
        if raw is None:
            return None
        pairs = zip(map(str.split, raw[::2]), raw[1::2], strict=True)
        return {path: (_blob(i[2]), _blob(i[3])) for i, path in pairs if not files.is_notes(path)}


def open_tree(root: str, scope: str = "", baseline: TreeState | None = None) -> Tree:
    """Look at the files under `scope`. If git is missing or refuses, do as without it."""
    if has_git(root):
        flags = "--porcelain=v2 -z --branch --ahead-behind --no-renames --ignore-submodules=none"
        flags += f" --untracked-files={'no' if is_home(root) and not scope else 'all'}"
        status = git.fields(root, "status", *flags.split(), *git.pathspec(scope))
        if status is not None:
            return GitTree(root, scope, status)
    if baseline and baseline.head == FOLDER:
        return Folder(root, scope, baseline.base)
    return Tree(root, scope)


def files_named(root: str, scope: str, name: str) -> list[str]:
    """The files under `scope` whose path ends in `name`."""
    listed = None
    if has_git(root):
        listed = git.fields(root, "ls-files", "-zco", "--exclude-standard", "--", f"*/{name}")
    paths = files.source_files(root, scope) if listed is None else listed
    return [path for path in paths if path.endswith(f"/{name}") and fs.within(path, scope)]


def _by_worth(paths: list[str]) -> list[str]:
    """Code first, and of that what lies in no crowd: tools write hundreds of files, people few."""
    crowds = Counter(each for path in paths for each in _places(path))

    def crowding(path: str) -> tuple[bool, list[int]]:
        return files.suffix(path) not in files.CODE_SUFFIXES, [crowds[p] for p in _places(path)]

    return sorted(paths, key=crowding)


def _places(path: str) -> list[str]:
    """Its top folder, its own folder, and its kind there."""
    folder = os.path.dirname(path)
    return [f"{folder.partition('/')[0]}//", f"{folder}/", f"{folder}/*.{files.suffix(path)}"]


def _blob(object_id: str) -> str:
    return object_id[: files.FINGERPRINT_LENGTH] if object_id.strip("0") else ""
