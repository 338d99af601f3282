"""Read and write files on a ref of a remote.

The objects live in a scratch folder and no local ref is made, so the repository stays as it was.
"""

import io
import os
import subprocess
from collections.abc import Mapping

from onward.base import fs
from onward.base.text import clip
from onward.errors import OnwardError
from onward.repo import git, locate

TIMEOUT_SECONDS = 120
HEADS = "refs/heads/"
# So that git runs no hook, and writes nothing into the repository.
SETTINGS = [
    *("-c", "core.splitIndex=false"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "fetch.writeCommitGraph=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
]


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
        self.url = self._address()
        self._push_url = self._address("--push")
        objects = os.path.join(scratch, "objects")
        os.mkdir(objects)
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
        """Fetch the remote's ref and return its commit, or "" if there is none yet."""
        listed = self._git("ls-remote", "--", self.url, self._ref, f"{HEADS}*")
        lines = listed.decode("utf-8", "surrogateescape").splitlines()
        tips = {ref: commit for commit, _, ref in (line.partition("\t") for line in lines)}
        self.branches = [ref.removeprefix(HEADS) for ref in tips if ref.startswith(HEADS)]
        if tip := tips.get(self._ref, ""):
            # A dry run brings the objects too, and leaves FETCH_HEAD alone.
            flags = "--quiet --no-tags --dry-run --no-auto-gc --recurse-submodules=no"
            self._git("fetch", *flags.split(), "--", self.url, self._ref)
        return tip

    def has(self, commit: str) -> bool:
        answer = self._git("cat-file", "--batch-check", stdin=f"{commit}\n")
        return git.is_object_id(commit) and b" commit " in answer

    def files(self, commit: str) -> dict[str, bytes]:
        """Return the commit's regular files. A link in a stranger's ref is passed over."""
        blobs = {}
        for line in filter(None, self._git("ls-tree", "-rlz", "--full-tree", commit).split(b"\0")):
            about, _, path = line.decode("utf-8", "replace").partition("\t")
            mode, _, id, size = about.split()
            if mode != "100644":
                continue
            if int(size) > fs.MAX_NOTES_BYTES:
                raise OnwardError(f"{path} on the remote is too large: remove it from {self._ref}")
            blobs[path] = id, int(size)
        ids = "".join(f"{id}\n" for id, _ in blobs.values())
        stream = io.BytesIO(self._git("cat-file", "--batch", stdin=ids))
        contents = {}
        for path, (_, length) in blobs.items():
            stream.readline()  # the blob's header
            contents[path] = stream.read(length)
            stream.readline()
        return contents

    def push(self, files: Mapping[str, bytes], parent: str) -> str:
        """Push a commit of these files and return its id. The remote must still be at `parent`."""
        tree = self._write_tree(files)
        parents = ["-p", parent] if parent else []
        output = self._git("commit-tree", "--no-gpg-sign", "-m", "Sync notes", *parents, tree)
        commit = output.decode().strip()
        flags = "--quiet --no-verify --no-follow-tags --no-signed --recurse-submodules=no"
        # A push to the user's remote, or since git 2.56 to its address, would point a tracking
        # branch at these scratch objects. A remote that exists only for this command has none.
        name = f"onward-{commit}"
        setting = f"remote.{name}.url={self._push_url}"
        self._git("-c", setting, "push", *flags.split(), "--", name, f"{commit}:{self._ref}")
        return commit

    def _write_tree(self, files: Mapping[str, bytes]) -> str:
        drafts = [os.path.join(self._scratch, f"file-{number}") for number in range(len(files))]
        for draft, content in zip(drafts, files.values(), strict=True):
            fs.replace_file(draft, content, flush=False)
        output = self._git(
            "hash-object", "-w", "--no-filters", "--stdin-paths", stdin="\n".join(drafts)
        )
        ids = output.decode().split()
        entries = (f"100644 {id}\t{path}\0" for id, path in zip(ids, files, strict=True))
        self._git("read-tree", "--empty")
        self._git("update-index", "-z", "--index-info", stdin="".join(entries))
        return self._git("write-tree").decode().strip()

    def _git(self, *arguments: str, stdin: str = "") -> bytes:
        """Run git on the scratch objects, and return its output. Raise if it fails."""
        try:
            done = subprocess.run(
                ["git", "-C", self._root, *SETTINGS, *arguments],
                input=fs.encode(stdin),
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
        errors = [line.strip() for line in done.stderr.decode("utf-8", "replace").splitlines()]
        reason = _server_said(errors)
        for line in errors:
            if "rejected]" in line:
                raise RejectedError(self._refusal(line.partition("(")[2].rstrip(")"), reason))
        cause = reason or (errors[0] if errors else "")
        raise OnwardError(f"cannot sync with {self._remote} ({cause}): check it with `git fetch`")

    def _refusal(self, cause: str, reason: str) -> str:
        text = f"{self._remote} refused {self._ref} ({cause})"
        if reason:
            text += f', and said: "{reason}"'
        if self._ref.startswith(HEADS) or (reason and "ref" not in reason.lower()):
            return f"{text}. Nothing was sent"
        return f"{text}. If it takes only branches, add --ref refs/heads/onward-notes"


def _server_said(lines: list[str]) -> str:
    words = (line.removeprefix("remote:").strip() for line in lines if line.startswith("remote:"))
    return clip(" ".join(word for word in words if any(map(str.isalnum, word))), 600)
