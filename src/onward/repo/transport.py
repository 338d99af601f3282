"""Read and write files on a ref of a remote.

The objects live in a scratch folder and no local ref is made, so the repository stays as it was.
"""

import os
import subprocess
from collections.abc import Mapping

from onward.base import fs
from onward.base.text import clip
from onward.errors import OnwardError
from onward.repo import git, locate

TIMEOUT_SECONDS = 120
HEADS = "refs/heads/"


class RejectedError(OnwardError):
    """The remote refused a push: by a rule of its own, or because another clone was faster."""


class Transport:
    def __init__(self, root: str, remote: str, ref: str, scratch: str) -> None:
        folders = locate.git_folders(root)
        if not folders:
            raise OnwardError("sync needs a git repository with a remote: see `git remote -v`")
        if not ref.startswith("refs/") or git.run(root, "check-ref-format", ref) is None:
            raise OnwardError(f"{ref!r} cannot be a ref: give one such as refs/heads/onward-notes")
        if ref.startswith(HEADS) and git.run(root, "show-ref", "--verify", ref):
            raise OnwardError(f"{ref} is one of your branches: give sync a ref of its own")
        self._root, self._remote, self._ref = root, remote, ref
        # By address, not by name, or a push would move a tracking branch to these scratch objects.
        self.url = self._address()
        self._push_url = self._address("--push")
        os.mkdir(objects := os.path.join(scratch, "objects"))
        self._environment = git.environment() | {
            "GIT_OBJECT_DIRECTORY": objects,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.path.join(folders[1], "objects"),
            "GIT_INDEX_FILE": os.path.join(scratch, "index"),
        }
        if not os.isatty(0):
            self._environment["GIT_TERMINAL_PROMPT"] = "0"
        for role in ("AUTHOR", "COMMITTER"):
            # Git's own guess at an address would give away the machine's name.
            if not git.run(root, "-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT"):
                self._environment[f"GIT_{role}_NAME"] = "Onward"
                self._environment[f"GIT_{role}_EMAIL"] = "onward@localhost"
        self._scratch = scratch
        self.branches: list[str] = []  # of the remote, at the last fetch

    def _address(self, *flags: str) -> str:
        if url := git.run(self._root, "remote", "get-url", *flags, "--", self._remote):
            return url.strip()
        if any(sign in self._remote for sign in "/:\\") and not self._remote.startswith("-"):
            return self._remote
        raise OnwardError(f"there is no remote named {self._remote!r}: see `git remote -v`")

    def fetch(self) -> str:
        """The commit at the remote's ref; empty if there is none yet."""
        listed = self._git("ls-remote", "--", self.url, self._ref, f"{HEADS}*")
        lines = listed.decode("utf-8", "surrogateescape").splitlines()
        tips = {ref: commit for commit, _, ref in (line.partition("\t") for line in lines)}
        self.branches = [ref.removeprefix(HEADS) for ref in tips if ref.startswith(HEADS)]
        if tip := tips.get(self._ref, ""):
            flags = "--quiet --no-tags --no-write-fetch-head --no-auto-gc --recurse-submodules=no"
            self._git("fetch", *flags.split(), "--", self.url, self._ref)
        return tip

    def has(self, commit: str) -> bool:
        found = self._git("cat-file", "--batch-check", stdin=f"{commit}\n".encode())
        return git.is_object_id(commit) and b" commit " in found

    def files(self, commit: str) -> dict[str, bytes]:
        """Regular files only: a link in a stranger's ref is passed over."""
        blobs = {}
        for line in filter(None, self._git("ls-tree", "-rlz", "--full-tree", commit).split(b"\0")):
            about, _, path = line.decode("utf-8", "replace").partition("\t")
            mode, _, id, size = about.split()
            if mode == "100644":
                if int(size) > fs.MAX_NOTES_BYTES:
                    raise OnwardError(
                        f"{path} on the remote is too large: remove it from {self._ref}"
                    )
                blobs[path] = id, int(size)
        stream = self._git(
            "cat-file", "--batch", stdin="".join(f"{id}\n" for id, _ in blobs.values()).encode()
        )
        found, at = {}, 0
        for path, (_, length) in blobs.items():
            at = stream.index(b"\n", at) + 1
            found[path], at = stream[at : at + length], at + length + 1
        return found

    def push(self, files: Mapping[str, bytes], parent: str) -> str:
        """Never forced: it is refused unless the remote is still at `parent`."""
        drafts = [os.path.join(self._scratch, f"file-{number}") for number in range(len(files))]
        for draft, content in zip(drafts, files.values(), strict=True):
            fs.replace_file(draft, content, flush=False)
        ids = self._git(
            "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=fs.encode("\n".join(drafts))
        )
        entries = (
            f"100644 {id}\t{path}\0" for id, path in zip(ids.decode().split(), files, strict=True)
        )
        self._git("read-tree", "--empty")
        self._git("update-index", "-z", "--index-info", stdin=fs.encode("".join(entries)))
        tree, parents = self._git("write-tree").decode().strip(), ["-p", parent] if parent else []
        commit = (
            self._git("commit-tree", "--no-gpg-sign", "-m", "Sync notes", *parents, tree)
            .decode()
            .strip()
        )
        flags = "--quiet --no-verify --no-follow-tags --no-signed --recurse-submodules=no"
        self._git("push", *flags.split(), "--", self._push_url, f"{commit}:{self._ref}")
        return commit

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        quiet = (
            "core.splitIndex=false",
            "core.fsmonitor=false",
            "fetch.writeCommitGraph=false",
            f"core.hooksPath={os.devnull}",
        )
        argv = [
            "git",
            "-C",
            self._root,
            *(word for setting in quiet for word in ("-c", setting)),
            *arguments,
        ]
        try:
            done = subprocess.run(
                argv,
                input=stdin,
                env=self._environment,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise OnwardError(
                f"{self._remote} did not answer in {TIMEOUT_SECONDS} seconds: try again later"
            ) from None
        if not done.returncode:
            return done.stdout
        said = [line.strip() for line in done.stderr.decode("utf-8", "replace").splitlines()]
        if any("rejected]" in line for line in said):
            raise RejectedError(self._refusal(said))
        cause = _server_said(said) or "".join(said[:1])
        raise OnwardError(f"cannot sync with {self._remote} ({cause}): check it with `git fetch`")

    def _refusal(self, said: list[str]) -> str:
        cause = next(line for line in said if "rejected]" in line).partition("(")[2].rstrip(")")
        text = f"{self._remote} refused {self._ref} ({cause})"
        if reason := _server_said(said):
            text += f', and said: "{reason}"'
        if self._ref.startswith(HEADS) or (reason and "ref" not in reason.lower()):
            return f"{text}. Nothing was sent"
        return f"{text}. If it takes only branches, add --ref refs/heads/onward-notes"


def _server_said(lines: list[str]) -> str:
    words = (line.removeprefix("remote:").strip() for line in lines if line.startswith("remote:"))
    return clip(" ".join(word for word in words if any(map(str.isalnum, word))), 600)
