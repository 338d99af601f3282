"""Proof that this user ran a command in a folder. The key lies outside every project."""

import hmac
import json
import os
from collections.abc import Sequence
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError

KEY_BYTES = 32


def seal(argv: Sequence[str], folder: str) -> str:
    """Sign a command. Return "" if there is no key and none can be made, as inside a sandbox."""
    return _sign(_read_key() or _make_key(), argv, folder)


def is_sealed(argv: Sequence[str], folder: str, claimed: str) -> bool:
    expected = _sign(_read_key(), argv, folder)
    return bool(expected) and hmac.compare_digest(fs.encode(expected), fs.encode(claimed))


def _sign(key: bytes, argv: Sequence[str], folder: str) -> str:
    message = json.dumps([list(argv), folder]).encode()
    return hmac.new(key, message, "sha256").hexdigest()[:32] if key else ""


def _key_path() -> str:
    return os.path.join(fs.user_folder("data"), "key")


def _read_key() -> bytes:
    key = fs.read_bytes(_key_path())
    return key if len(key) == KEY_BYTES else b""


def _make_key() -> bytes:
    path = _key_path()
    with suppress(OSError, OnwardError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with fs.lock(os.path.dirname(path), path + ".lock"):
            if not _read_key():
                fs.replace_file(path, os.urandom(KEY_BYTES), mode=0o600)
    return _read_key()
