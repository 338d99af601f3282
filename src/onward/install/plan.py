"""Work out the changes to the user's files, and make them so that they can be taken back."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from onward.base import fs
from onward.base.redact import scrub
from onward.base.text import changed_lines
from onward.errors import OnwardError
from onward.install import shipped_files
from onward.install.config_entries import Piece
from onward.install.host_setup import Scope
from onward.model import Json, derived_id

# A file with nothing but the keys that a host adds by itself, such as Qwen Code 0.24's `$version`.
_STAMPS = r'\s*\{(?:\s*"\$(?:schema|version)":[^,{}]*,?){1,2}\s*\}\s*'


class Change:
    """A file's text before and after. None stands for a file that does not exist."""

    def __init__(self, path: str) -> None:
        self.path, self.before = path, _read(path)
        self.after = self.before
        self.pieces: list[Piece] = []

    def verb(self) -> str:
        if self.before is None:
            return "create"
        return "delete" if self.after is None else "change"

    def difference(self) -> list[str]:
        """Return the changed lines, redacted; none for a file that is wholly Onward's."""
        if any(piece.folder for piece in self.pieces) or self.after is None:
            return []
        before, after = (self.before or "").splitlines(), self.after.splitlines()
        return [scrub(line)[:200] for line in changed_lines(before, after)]


class InstallPlan:
    """The changes that `init`, `update` or `uninstall` would make, and the files left alone."""

    def __init__(self) -> None:
        self._files: dict[str, Change] = {}
        self._refused: dict[str, str] = {}
        self.kept: set[str] = set()  # skills and plugins that the user has edited

    @property
    def changes(self) -> list[Change]:
        usable = (change for path, change in self._files.items() if path not in self._refused)
        return [change for change in usable if change.after != change.before]

    @property
    def refusals(self) -> list[str]:
        return list(self._refused.values())

    def present(self, pieces: Iterable[Piece], scope: Scope) -> list[Piece]:
        """Return the installed pieces. A broken file is a problem only if Onward may be in it."""
        installed = []
        for piece in pieces:
            try:
                text = _read(_real_path(piece, scope))
                may_hold_it = piece.folder or "onward" in (text or "")
                if may_hold_it and piece.is_in(text):
                    installed.append(piece)
            except (ValueError, OSError) as error:
                if not os.path.islink(piece.path) and b"onward" in fs.read_bytes(piece.path):
                    self._refuse(piece.path, error)
        return installed

    def edit(self, pieces: list[Piece], scope: Scope, *, remove: bool = False) -> None:
        """Plan to add these pieces, or to remove them. What the user has edited is kept."""
        self.kept.update(piece.folder for piece in pieces if _was_edited(piece))
        for piece in pieces:
            if piece.folder in self.kept:
                continue
            path = piece.path
            try:
                path = _real_path(piece, scope)
                if path not in self._files:
                    self._files[path] = Change(path)
                change = self._files[path]
                change.pieces.append(piece)
                if not remove:
                    change.after = piece.add(change.after)
                elif change.after is not None:
                    change.after = piece.remove(change.after)
            except (ValueError, OSError) as error:
                self._refuse(path, error)

    def restore_originals(self) -> None:
        """Plan to put back, byte for byte, each file that nobody has changed since Onward did."""
        for change in self.changes:
            receipt = _read_receipt(change.path)
            is_as_written = receipt.get("written") == derived_id(change.before or "")
            if is_as_written and not change.pieces[0].folder:
                change.after = receipt["original"]
            elif receipt.get("original", "") is None and re.fullmatch(_STAMPS, change.after or ""):
                change.after = None  # Onward made it, and the host has only stamped it since

    def apply(self, *, removing: bool = False) -> None:
        """Write the files. Installing leaves a receipt for each, and removing uses those up."""
        for change in self.changes:
            if _read(change.path) != change.before:
                raise OnwardError(f"{change.path} has changed in the meantime: run this again")
            if not removing:
                _write_receipt(change)
            if change.after is not None:
                encoding = fs.encoding(fs.read_bytes(change.path, 4))
                fs.replace_file(change.path, change.after.encode(encoding))
            else:
                with fs.writing(change.path):
                    os.unlink(change.path)
        if removing:
            self._clean_up()

    def _clean_up(self) -> None:
        """Remove the receipts, and the folders that were made for Onward and are empty now."""
        made = [str(_read_receipt(change.path).get("made", "")) for change in self.changes]
        for change in self.changes:
            _remove_empty_folders(change.path, [*made, *(piece.folder for piece in change.pieces)])
            with suppress(OSError):
                os.unlink(_receipt_path(change.path))

    def _refuse(self, path: str, error: Exception) -> None:
        cause = error.strerror if isinstance(error, OSError) else scrub(str(error))
        self._refused.setdefault(
            path, f"{path} was left alone ({cause}): correct it and run this again"
        )


def is_as_written(path: str) -> bool:
    """Tell whether nobody has changed a file since Onward did."""
    with suppress(ValueError, OSError):
        written = _read_receipt(os.path.realpath(path)).get("written")
        return written == derived_id(_read(path) or "")
    return False


def _was_edited(piece: Piece) -> bool:
    """Tell whether this is a whole file of Onward's that the user has changed."""
    if not piece.folder:
        return False
    with suppress(ValueError, OSError):
        if text := _read(piece.path):
            return not shipped_files.is_untouched(text)
    return False


def _real_path(piece: Piece, scope: Scope) -> str:
    """Follow links: a user's anywhere, as to their dotfiles, but a project's only within it."""
    if not scope.user and not fs.confined(scope.root, piece.path):
        raise ValueError("a link leads it out of the project")
    return os.path.realpath(piece.path)


def _read(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            raw = file.read()
        return raw.decode(fs.encoding(raw))
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8") from None


def _receipt_path(path: str) -> str:
    return os.path.join(fs.user_folder("data"), "installed", f"{derived_id(path)}.json")


def _read_receipt(path: str) -> Json:
    return fs.read_json(_receipt_path(path))


def _write_receipt(change: Change) -> None:
    """Record what the file was without Onward, and the topmost folder that is made for it."""
    earlier = _read_receipt(change.path)
    if earlier.get("written") == derived_id(change.before or ""):
        receipt = earlier
    elif earlier or any(piece.is_in(change.before) for piece in change.pieces):
        receipt = {}  # Onward was in it already, so only taking the pieces out can undo that
    else:
        receipt = {"original": change.before}
    receipt["made"] = earlier.get("made") or _topmost_missing(change.path)
    if "original" in receipt:
        receipt["written"] = derived_id(change.after or "")
    with suppress(OnwardError):  # without one, uninstall still takes the pieces out
        fs.write_json(_receipt_path(change.path), receipt, flush=True)


def _topmost_missing(path: str) -> str:
    """Return the highest folder above a file that does not exist yet, or else the file."""
    while not os.path.exists(os.path.dirname(path)):
        path = os.path.dirname(path)
    return path


def _remove_empty_folders(path: str, ours: list[str]) -> None:
    """Remove the empty folders above a file, as long as they lie within one of `ours`."""
    folder = os.path.dirname(path)
    with suppress(OSError):
        while any(top and fs.relative(folder, top) is not None for top in ours):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
