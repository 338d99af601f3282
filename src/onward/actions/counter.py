"""The turn counter of the session-checkpoint skill, with its state file and its answers.

Its callers expect the name of a Python exception, so a broken rule is a plain ValueError.
"""

import hashlib
import json
import os
import re
import time
from contextlib import ExitStack

from onward.base import fs
from onward.errors import OnwardError, UsageError
from onward.model import Json
from onward.workspace.workspace import Reply, Workspace

DEFAULT_INTERVAL, MOST_INTERVAL = 5, 100
REMEMBERED = 128  # turns, so that one that is delivered again counts once
NEEDS_KEY_AND_FILE = {"tick": (True, False), "status": (False, False), "complete": (False, True)}


def counter(
    workspace: Workspace,
    step: str,
    state: str,
    *,
    interval: str = "",
    turn_key: str | None = None,
    checkpoint: str | None = None,
) -> Reply:
    """Count a turn, start again from a checkpoint, or report the count."""
    if (turn_key is not None, checkpoint is not None) != NEEDS_KEY_AND_FILE.get(step):
        raise UsageError("give status, tick with turn_key, or complete with checkpoint")
    if checkpoint is not None:
        checkpoint = os.path.join(workspace.folder, checkpoint)
    path = os.path.join(workspace.folder, state)
    try:
        return Reply("", _update(path, int(interval) if interval else None, turn_key, checkpoint))
    except OnwardError as error:  # from a failed write, or else from waiting for the lock
        return _failure(error.__cause__ or TimeoutError())
    except (OSError, ValueError, RecursionError) as error:
        return _failure(error)


def _failure(error: BaseException) -> Reply:
    return Reply("", {"error": type(error).__name__, "state_preserved": True}, 1)


def _update(path: str, interval: int | None, key: str | None, checkpoint: str | None) -> Json:
    _require(interval is None or _is_interval(interval), "the interval is not from 1 to 100")
    path, counted = os.path.abspath(path), False
    with ExitStack() as stack:
        if os.path.isdir(folder := os.path.dirname(path)):
            stack.enter_context(fs.lock(folder, f"{path}.lock"))
        state = _read(path, interval)
        if key is not None:
            changed = counted = _tick(state, key)
        else:
            changed = checkpoint is not None and _complete(state, checkpoint)
        if changed:
            text = json.dumps(state | {"updated_at": _now()}, ensure_ascii=False, indent=2)
            fs.replace_file(path, fs.encode(text + "\n"), mode=0o600)
    return {
        "count": state["count"],
        "interval": state["interval"],
        "due": state["count"] >= state["interval"],
        "counted": counted,
        "last_checkpoint": state["last_checkpoint"],
    }


def _read(path: str, interval: int | None) -> Json:
    if not os.path.exists(path):
        return {
            "schema_version": 1, "interval": interval or DEFAULT_INTERVAL, "count": 0,
            "recent_key_hashes": [], "last_checkpoint": None,
        }  # fmt: skip
    state: Json = json.loads(_content(path).decode("utf-8"))
    _require(isinstance(state, dict) and _is_state(state), "the state file breaks the format")
    _require(interval in (None, state["interval"]), "the state file has another interval")
    return state


def _is_state(state: Json) -> bool:
    number, keys = state.get("count"), state.get("recent_key_hashes")
    return (
        state.get("schema_version") == 1
        and _is_interval(state.get("interval"))
        and (type(number) is int and number >= 0)
        and (isinstance(keys, list) and len(keys) <= REMEMBERED)
        and all(isinstance(key, str) and re.fullmatch("[0-9a-f]{64}", key) for key in keys)
        and isinstance(state.get("last_checkpoint", False), dict | None)
    )


def _is_interval(value: object) -> bool:
    return type(value) is int and 1 <= value <= MOST_INTERVAL


def _tick(state: Json, key: str) -> bool:
    _require(key.strip(), "the key is empty")
    digest = hashlib.sha256(key.encode()).hexdigest()
    if digest in state["recent_key_hashes"]:
        return False
    state["recent_key_hashes"] = [*state["recent_key_hashes"], digest][-REMEMBERED:]
    state["count"] += 1
    return True


def _complete(state: Json, checkpoint: str) -> bool:
    _require(os.path.isfile(checkpoint), "the checkpoint is not a file")
    content = _content(checkpoint)
    _require(content.decode("utf-8-sig").strip(), "the checkpoint is empty")
    digest = hashlib.sha256(content).hexdigest()
    if digest == (state["last_checkpoint"] or {}).get("sha256"):
        _require(state["count"] == 0, "a checkpoint with nothing new clears no turn")
        return False
    state["last_checkpoint"] = {
        "path": os.path.realpath(checkpoint), "sha256": digest, "bytes": len(content),
        "completed_at": _now(), "covered_turns": state["count"],
    }  # fmt: skip
    state["count"] = 0
    return True


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        content = file.read(fs.MAX_NOTES_BYTES + 1)
    _require(len(content) <= fs.MAX_NOTES_BYTES, "the file is too large")
    return content


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise ValueError(reason)
