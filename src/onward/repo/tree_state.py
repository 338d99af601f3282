"""The content of a work tree right now, and how it differs from an earlier state."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from onward.base import fs
from onward.base.text import count
from onward.model import FOLDER, UNBORN, TreeState
from onward.repo import branch_state, file_kinds, git, history, many_untracked, sparse
from onward.repo.fingerprints import Fingerprints
from onward.repo.locate import has_git, is_home, is_linked

MOST_NAMED = 100  # of the files that a check depends on besides the source
WIDENING_SECONDS = 2  # between the files that it writes and its settings

# Path to (fingerprint then, fingerprint now); an empty one means that there was no such file.
Changes = dict[str, tuple[str, str]]


class Tree:
    """A starting point (`head`), and the files under `scope` that differ from it (`dirty`).

    This base class is for a folder without git. It has a starting point only from `open_tree`.
    """

    def __init__(self, root: str, scope: str) -> None:
        self.root, self.scope = root, scope
        self.head = self.branch = ""
        self.dirty: dict[str, str] = {}
        self.base: dict[str, str] = {}
        self.conflicts: list[str] = []
        self._fingerprints = Fingerprints(root)

    @cached_property
    def _walked(self) -> file_kinds.Walked:
        return file_kinds.walk(self.root, self.scope)

    @cached_property
    def _beside_source(self) -> tuple[list[str], list[str]]:
        """Split the files outside the manifest into those to look at and those to pass over."""
        overflow = self._walked.source[file_kinds.MAX_MANIFEST_FILES :]
        return many_untracked.choose(self._walked.other + overflow)

    @cached_property
    def contents(self) -> dict[str, str]:
        """Return every source file with its fingerprint."""
        ids = self.fingerprints(self._walked.source[: file_kinds.MAX_MANIFEST_FILES])
        return {path: id for path, id in ids.items() if id}

    @cached_property
    def unlisted(self) -> list[str]:
        """Return the files that no commit holds, and that are no uncommitted work either."""
        return self._beside_source[0]

    @cached_property
    def passed_over(self) -> list[str]:
        """Return the files beyond the limit on their number, which are never read."""
        return self._beside_source[1]

    def left_out(self) -> dict[str, str]:
        """Return what is not looked at, each with the reason."""
        folders = (many_untracked.group(f"{folder}/") for folder in self._walked.unwalked)
        return dict.fromkeys(folders, "too large to search in full") | _crowds(self.passed_over)

    def fingerprint(self, path: str) -> str:
        return self.fingerprints([path])[path]

    def fingerprints(self, paths: Iterable[str]) -> dict[str, str]:
        ids = {path: self._fingerprint(path) for path in paths}
        self._fingerprints.save()
        return ids

    def _fingerprint(self, path: str) -> str:
        return self._fingerprints.of(path)

    def has(self, path: str, fingerprint: str) -> bool:
        """Tell whether the file is as it was when it had that fingerprint."""
        return self.fingerprint(path) == fingerprint

    def head_changes(self, head: str) -> Changes | None:
        """Return the changes from that starting point to this, or None if it is unknown."""
        return {} if head and head == self.head else None

    def digest(self) -> str:
        listing = "".join(f"{path}\0{id}\0" for path, id in sorted(self.contents.items()))
        return file_kinds.content_id(fs.encode(listing))

    def state(self) -> TreeState:
        """Return the state that a checkpoint keeps."""
        return TreeState(self.head, self.branch, self.dirty, self.base)

    def baseline(self) -> TreeState:
        """Return the state that `start` keeps."""
        return TreeState(FOLDER, base=self.contents)

    def content_state(self) -> TreeState:
        """Return the state that a check keeps."""
        return TreeState(self.head, dirty=self.dirty | self.hidden, digest=self.digest())

    @cached_property
    def hidden(self) -> dict[str, str]:
        """Fingerprint what a check depends on besides the source and the uncommitted work."""
        paths = [
            path
            for path in (*self.unlisted, *self.passed_over)
            if not (file_kinds.is_notes(path) or file_kinds.is_log(path))
        ]
        if len(paths) > MOST_NAMED:
            return many_untracked.digests(self.root, paths)
        return self.fingerprints(paths)

    def changes_since(self, state: TreeState) -> Changes | None:
        """Return the files whose content differs from `state`, or None if that is unknown."""
        moved = self.head_changes(state.head)
        if moved is None:
            return None
        changes = {}
        for path in sorted({*state.dirty, *self.dirty, *moved}):
            if many_untracked.is_group(path) and path in state.dirty and path in self.hidden:
                then, now = state.dirty[path], self.hidden[path]
            elif path in state.dirty:
                # Compare disk with disk: git's own id differs where it converts line ends.
                inside = fs.confined(self.root, os.path.dirname(path))
                then, now = state.dirty[path], self.fingerprint(path) if inside else ""
                if now and self.has(path, then):
                    continue
            else:
                then = moved[path][0] if path in moved else self.base.get(path, "")
                now = self.dirty[path] if path in self.dirty else moved[path][1]
            if then != now:
                changes[path] = then, now
        return changes

    @cached_property
    def last_touched(self) -> float:
        """Return the latest modification time of a source file.

        It is all there is to judge a run by that was seen only in a transcript.
        """
        latest = 0.0
        deleted = (os.path.dirname(path) for path, id in self.dirty.items() if not id)
        for path in (*self.contents, *deleted):
            with suppress(OSError):
                if file_kinds.suffix(path) not in file_kinds.DATA_SUFFIXES:
                    latest = max(latest, self._touched(path))
        return latest

    def _touched(self, path: str) -> float:
        return os.lstat(os.path.join(self.root, path)).st_mtime


class GitTree(Tree):
    """A git work tree, from the lines of `git status --porcelain=v2`."""

    def __init__(self, root: str, scope: str, status: list[str]) -> None:
        super().__init__(root, scope)
        self.operation = branch_state.operation(root)
        self.upstream = ""  # empty if there is none, or no more
        self.ahead = self.behind = 0
        self.nested: dict[str, GitTree] = {}  # submodules with changes, and clones
        self._clones: list[str] = []
        self._head_changes: dict[str, Changes | None] = {}
        self._left_out: dict[str, str] = {}
        self._deleted: set[str] = set()
        self._resized = sparse.changed_at(root)
        self._read_branch([line for line in status if line.startswith("# ")])
        changed = self._read_tracked([line for line in status if line.startswith(("1 ", "u "))])
        new = self._read_untracked([line[2:] for line in status if line.startswith("? ")])
        paths = sorted({*changed, *new})
        self._notes = [p for p in paths if file_kinds.is_notes(p) and not file_kinds.is_litter(p)]
        self.dirty = self.fingerprints(path for path in paths if not file_kinds.is_notes(path))
        for folder, inner in self.nested.items():
            self.dirty |= {f"{folder}/{path}": id for path, id in inner.dirty.items()}
            self.base |= {f"{folder}/{path}": id for path, id in inner.base.items()}
            self.passed_over += [f"{folder}/{path}" for path in inner.passed_over]

    def _read_branch(self, lines: list[str]) -> None:
        headers = dict(line[2:].split(" ", 1) for line in lines)
        self.head = headers["branch.oid"].replace("(initial)", UNBORN)
        self.branch = headers["branch.head"].replace("(detached)", self.operation.branch)
        if "branch.ab" in headers:
            self.ahead, self.behind = (abs(int(number)) for number in headers["branch.ab"].split())
            self.upstream = headers["branch.upstream"]

    def _read_tracked(self, lines: list[str]) -> list[str]:
        """Take in the lines about tracked files, and return the paths that have changed."""
        changed = []
        for line in lines:
            is_conflict = line.startswith("u")
            _, how, submodule, *_, head_id, index_id, path = line.split(
                " ", 10 if is_conflict else 8
            )
            if submodule.startswith("S"):
                self._add_nested(path, is_submodule=True)
            if path in self.nested and how == ".M" and not submodule.startswith("SC"):
                continue  # it is at the same commit, and only its own files have changed
            changed.append(path)
            committed = _blob(head_id)
            if committed:
                self.base[path] = committed
            if is_conflict:
                self.conflicts.append(path)
                continue
            in_index, on_disk = how[0], how[1]
            if on_disk == "D":
                self._deleted.add(path)
            if in_index in "AM" and self._fingerprint(path) in ("", committed):
                reason = f"only staged: `git show {index_id[:12]}` prints it"
                self._left_out[f"the changes to {path}"] = reason
        return changed

    def _read_untracked(self, paths: list[str]) -> list[str]:
        """Take in the untracked paths, and return the files among them that count as work."""
        files = []
        for path in paths:
            if file_kinds.is_litter(path):
                if tracker := _tracker_folder(path):
                    self._left_out[tracker] = "a tracker's own folder"
            elif path.endswith("/"):  # git names a folder only if it is a repository
                self._add_nested(path[:-1], is_submodule=False)
            else:
                files.append(path)
        chosen, self.passed_over = many_untracked.choose(files)
        return chosen

    def _add_nested(self, path: str, *, is_submodule: bool) -> None:
        folder = os.path.join(self.root, path)
        if not has_git(folder) or is_linked(folder):
            return  # a linked work tree has tasks and snapshots of its own
        is_trusted = is_submodule and not git.is_distrusted(self.root)
        inner = open_tree(folder) if is_trusted else open_nested(folder)
        if isinstance(inner, GitTree):
            self.nested[path] = inner
            if not is_submodule:
                self._clones.append(path)

    def _fingerprint(self, path: str) -> str:
        if path in self._deleted:  # a link in the place of its folder may lead to a namesake
            return ""
        id = super()._fingerprint(path)
        if id or not path:
            return id
        folder = os.path.join(self.root, path)
        return (self.nested.get(path) or open_nested(folder)).digest() if has_git(folder) else ""

    def has(self, path: str, fingerprint: str) -> bool:
        if super().has(path, fingerprint):
            return True
        if not (self._resized and fingerprint):
            return False
        # A file is known by git's id while it is outside the checkout, and git may convert it.
        if blob := sparse.blob(self.root, path):
            return history.may_check_out_as(self.root, path, blob, fingerprint)
        return self.contents.get(path) == fingerprint and path not in self.unlisted

    def _touched(self, path: str) -> float:
        time = super()._touched(path)
        if abs(time - self._resized) < WIDENING_SECONDS and path not in self.dirty:
            return min(time, self._last_move or time)  # widening only wrote what HEAD had
        return time

    @cached_property
    def _last_move(self) -> float:
        """Return the end of the second in which HEAD last moved, or 0."""
        return max((time + 1 for _, time, _ in history.reflog(self.root, "HEAD", 1)), default=0)

    def baseline(self) -> TreeState:
        return TreeState(self.head, self.branch, self.dirty)

    def left_out(self) -> dict[str, str]:
        reasons = dict(self._left_out)
        for folder in sorted(self._clones):
            if self.nested[folder].ahead or not self.nested[folder].upstream:
                reasons[f"{folder}/.git"] = "its unpushed commits"
        return reasons | _crowds(self.passed_over)

    @cached_property
    def unlisted(self) -> list[str]:
        """Return exported notes, and edits that git has been told not to look at."""
        blobs = _unwatched(self.root, self.scope)
        ids = self.fingerprints(p for p in blobs if os.path.lexists(os.path.join(self.root, p)))
        edited = [path for path, now in ids.items() if not blobs[path].startswith(now)]
        inner = [
            f"{folder}/{path}" for folder, tree in self.nested.items() for path in tree.unlisted
        ]
        return [*self._notes, *edited, *inner]

    @cached_property
    def hidden(self) -> dict[str, str]:
        return super().hidden | self.fingerprints(self.nested)

    @cached_property
    def committed(self) -> dict[str, str]:
        lines = git.fields(self.root, "ls-tree", "-rz", "HEAD", *git.pathspec(self.scope)) or []
        entries = (line.split("\t", 1) for line in lines)
        return {
            path: _blob(info.split()[2]) for info, path in entries if not file_kinds.is_notes(path)
        }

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
        changes = {}
        for info, path in zip(raw[::2], raw[1::2], strict=True):
            if not file_kinds.is_notes(path):
                _, _, then, now, _ = info.split()
                changes[path] = _blob(then), _blob(now)
        return changes


def open_tree(root: str, scope: str = "", baseline: TreeState | None = None) -> Tree:
    """Look at the files under `scope`. If git is missing or refuses, do as without it."""
    if has_git(root):
        flags = "--porcelain=v2 -z --branch --ahead-behind --no-renames"
        # To look into a submodule, git would go by that one's config.
        flags += f" --ignore-submodules={'dirty' if git.is_distrusted(root) else 'none'}"
        flags += f" --untracked-files={'no' if is_home(root) and not scope else 'all'}"
        status = git.fields(root, "status", *flags.split(), *git.pathspec(scope))
        if status is not None:
            return GitTree(root, scope, status)
    tree = Tree(root, scope)
    if baseline and baseline.head == FOLDER:  # the manifest taken at `start` stands in for a commit
        tree.head = FOLDER
        for path in sorted({*baseline.base, *tree.contents}):
            then, now = baseline.base.get(path, ""), tree.contents.get(path, "")
            if then != now:
                tree.base[path], tree.dirty[path] = then, now
    return tree


def open_nested(root: str) -> Tree:
    """Look at a repository that lies inside the project, without trusting its config."""
    git.distrust(root)
    return open_tree(root)


def files_named(root: str, scope: str, name: str) -> list[str]:
    """Return the files under `scope` whose path ends in `name`."""
    listed = None
    if has_git(root):
        listed = git.fields(root, "ls-files", "-zco", "--exclude-standard", "--", f"*/{name}")
    paths = file_kinds.walk(root, scope).source if listed is None else listed
    return [path for path in paths if path.endswith(f"/{name}") and fs.within(path, scope)]


def _unwatched(root: str, scope: str) -> dict[str, str]:
    """Return the files marked assume-unchanged or skip-worktree, each with git's id for it."""
    flags = git.run(root, "ls-files", "-zv", *git.pathspec(scope)) or ""
    if not re.search(r"\0[Sa-z]", f"\0{flags}"):  # as is usual, and quicker to learn without ids
        return {}
    lines = git.fields(root, "ls-files", "-zvs", *git.pathspec(scope)) or []
    marked = (line.split("\t", 1) for line in lines if line[0] == "S" or line[0].islower())
    return {path: info.split()[2] for info, path in marked}


def _crowds(paths: list[str]) -> dict[str, str]:
    """Return, for each group of files that were passed over, how many they are."""
    sizes = Counter(map(many_untracked.group, paths)).most_common()
    return {name: f"{count(size, 'file')} beyond the limit on their number" for name, size in sizes}


def _tracker_folder(path: str) -> str:
    """Return the folder of an experiment tracker that this file lies in, or ""."""
    folders = path.split("/")[:-1]
    for depth, name in enumerate(folders):
        if name in file_kinds.LITTER:
            return "/".join(folders[: depth + 1]) + "/" if name in file_kinds.TRACKERS else ""
    return ""


def _blob(object_id: str) -> str:
    return object_id[: file_kinds.FINGERPRINT_LENGTH] if object_id.strip("0") else ""
