"""Work out the changes to the user's files, show them, and only then make them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from onward.base import fs
from onward.base.redact import scrub
from onward.base.text import changed_lines
from onward.errors import OnwardError
from onward.install import bundle
from onward.install.hosts import Scope
from onward.install.pieces import Piece
from onward.model import derived_id

_STAMPS = r'\s*\{(?:\s*"\$(?:schema|version)":[^,{}]*,?){1,2}\s*\}\s*'


class Change:
    def __init__(self, path: str) -> None:
        self.path, self.before = path, _read(path)
        self.after = self.before
        self.pieces: list[Piece] = []

    def verb(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "change"

    def difference(self) -> list[str]:
        """Nothing for a file that is wholly Onward's."""
        if any(piece.folder for piece in self.pieces) or self.after is None:
            return []
        before, after = (self.before or "").splitlines(), self.after.splitlines()
        return [scrub(line)[:200] for line in changed_lines(before, after)]


class InstallPlan:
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
        """Those that are installed. A broken file is a problem only if Onward may be in it."""
        found = []
        for piece in pieces:
            try:
                text = _read(_real_path(piece, scope))
                if piece.is_in(text if piece.folder or "onward" in (text or "") else None):
                    found.append(piece)
            except (ValueError, OSError) as error:
                if not os.path.islink(piece.path) and b"onward" in fs.read_bytes(piece.path):
                    self._refuse(piece.path, error)
        return found

    def edit(self, pieces: list[Piece], scope: Scope, *, remove: bool = False) -> None:
        for piece in pieces:
            with suppress(ValueError, OSError):
                if piece.folder and (text := _read(piece.path)) and not bundle.is_untouched(text):
                    self.kept.add(piece.folder)
        for piece in (piece for piece in pieces if piece.folder not in self.kept):
            path = piece.path
            try:
                path = _real_path(piece, scope)
                change = self._files.get(path) or self._files.setdefault(path, Change(path))
                change.pieces.append(piece)
                if not remove:
                    change.after = piece.add(change.after)
                elif change.after is not None:
                    change.after = piece.remove(change.after)
            except (ValueError, OSError) as error:
                self._refuse(path, error)

    def restore_originals(self) -> None:
        """A file that nobody has changed since Onward did goes back byte for byte."""
        for change in self.changes:
            receipt = fs.read_json(_receipt_path(change.path))
            if (
                receipt.get("written") == derived_id(change.before or "")
                and not change.pieces[0].folder
            ):
                change.after = receipt["original"]
            elif receipt.get("original", "") is None and re.fullmatch(_STAMPS, change.after or ""):
                change.after = None  # Onward made it, and the host has only stamped it since

    def apply(self, *, removing: bool = False) -> None:
        made = [
            str(fs.read_json(_receipt_path(change.path)).get("made", "")) for change in self.changes
        ]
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
        for change in self.changes if removing else ():
            _remove_empty_folders(change.path, [*made, *(piece.folder for piece in change.pieces)])
            with suppress(OSError):
                os.unlink(_receipt_path(change.path))

    def _refuse(self, path: str, error: Exception) -> None:
        cause = error.strerror if isinstance(error, OSError) else scrub(str(error))
        self._refused.setdefault(
            path, f"{path} was left alone ({cause}): correct it and run this again"
        )


def _real_path(piece: Piece, scope: Scope) -> str:
    """A user's link, as to their dotfiles, is followed; a project's only within the project."""
    if not scope.user and not fs.confined(scope.root, piece.path):
        raise ValueError("a link leads it out of the project")
    return os.path.realpath(piece.path)


def _read(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return (raw := file.read()).decode(fs.encoding(raw))
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8") from None


def _receipt_path(path: str) -> str:
    return os.path.join(fs.user_folder("data"), "installed", f"{derived_id(path)}.json")


def _write_receipt(change: Change) -> None:
    """What the file was without Onward, and the topmost folder that had to be made for it."""
    receipt, made = fs.read_json(_receipt_path(change.path)), change.path
    if receipt.get("written") != derived_id(change.before or ""):
        # If Onward was in it already, only taking the pieces out one by one can undo that.
        is_clean = not any(piece.is_in(change.before) for piece in change.pieces) and not receipt
        receipt = {"made": receipt.get("made")} | ({"original": change.before} if is_clean else {})
    while not os.path.exists(os.path.dirname(made)):
        made = os.path.dirname(made)
    receipt["made"] = receipt.get("made") or made
    if "original" in receipt:
        receipt["written"] = derived_id(change.after or "")
    with suppress(OnwardError):  # without one, uninstall still takes the pieces out
        fs.write_json(_receipt_path(change.path), receipt, flush=True)


def _remove_empty_folders(path: str, ours: list[str]) -> None:
    folder = os.path.dirname(path)
    with suppress(OSError):
        while any(top and fs.relative(folder, top) is not None for top in ours):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
