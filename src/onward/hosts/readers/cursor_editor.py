"""Find and fetch the conversations of the Cursor editor, in `<User>/globalStorage/state.vscdb`.

That database also holds login tokens, so every query names the keys that it wants.
"""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from onward.base import dates
from onward.hosts.message_text import ODD_RECORD
from onward.hosts.read_sqlite import parsed, query, tables
from onward.hosts.readers import editor_storage
from onward.hosts.readers.transcript_format import Source, may_lie_under
from onward.model import Json

DATABASE = "state.vscdb"
_AMONG = "key IN (SELECT value FROM json_each(?))"
_EVERY_CHAT = "key GLOB 'composerData:*'"
# Of those with messages: the id, when it was saved, and when its last message began.
_TIMES = """
    WITH chat AS (
        SELECT replace(key, 'composerData:', '') AS id, CAST(value AS TEXT) AS data
        FROM cursorDiskKV WHERE {}
    )
    SELECT id, coalesce(json_extract(data, '$.lastUpdatedAt'), json_extract(data, '$.createdAt')),
        (SELECT json_extract(CAST(value AS TEXT), '$.createdAt') FROM cursorDiskKV
        WHERE json_valid(CAST(value AS TEXT)) AND key = 'bubbleId:' || id || ':'
            || json_extract(data, '$.fullConversationHeadersOnly[#-1].bubbleId'))
    FROM chat
    WHERE iif(json_valid(data), json_array_length(data, '$.fullConversationHeadersOnly'), 0)
"""


def find(database: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    if "cursorDiskKV" not in tables(database):
        return
    storage = os.path.join(os.path.dirname(os.path.dirname(database)), "workspaceStorage")
    windows, may_be_ours = editor_storage.windows(storage), may_lie_under(roots)
    folders = {id: windows[name] for id, name in _catalogue(database) if name in windows}
    for name, folder in windows.items():
        if may_be_ours(folder):  # older versions list them only in the window's own database
            with suppress(OSError):
                for header in _listed(os.path.join(storage, name, DATABASE), "composerData"):
                    folders.setdefault(header["composerId"], folder)
    wanted = {id for id, folder in folders.items() if may_be_ours(folder)}.union(ids)
    keys = json.dumps([f"composerData:{id}" for id in wanted])
    for modified, id in _times(database, _AMONG, keys):
        yield Source(database, id, folders.get(id, ""), modified)


def _catalogue(database: str) -> Iterator[tuple[str, str]]:
    """Yield the id of each conversation and of its window, as newer versions list them."""
    for header in _listed(database, "composerHeaders"):
        with suppress(*ODD_RECORD):
            yield header["composerId"], str(header["workspaceIdentifier"]["id"])
    with suppress(OSError):  # not all have this table
        yield from query(database, "SELECT composerId, workspaceId FROM composerHeaders")


def _listed(database: str, name: str) -> list[Json]:
    if "ItemTable" not in tables(database):
        return []
    rows = query(database, "SELECT value FROM ItemTable WHERE key = ?", f"composer.{name}")
    headers = parsed(rows[0][0]).get("allComposers") if rows else None
    if not isinstance(headers, list):
        return []
    return [h for h in headers if isinstance(h, dict) and isinstance(h.get("composerId"), str)]


def _times(database: str, where: str, *values: object) -> Iterator[tuple[float, str]]:
    for id, saved, last in query(database, _TIMES.format(where), *values):
        yield max(seconds(saved), seconds(last), 1), id  # 0 would mean a file of its own


def seconds(moment: object) -> float:
    """Read a time, which Cursor gives in milliseconds or as text. An unknown one is 0."""
    return moment / 1000 if isinstance(moment, int | float) else dates.seconds(str(moment))


def fetch(database: str, id: str) -> tuple[Json, Iterator[Json]]:
    """Return a conversation and its messages; with no id, the latest.

    Only those that it lists count: the database also keeps what a rewind has taken out.
    """
    if not id:
        _, id = max(_times(database, _EVERY_CHAT), default=(0, ""))
    rows = query(database, "SELECT value FROM cursorDiskKV WHERE key = ?", f"composerData:{id}")
    chat = (parsed(rows[0][0]) if rows else {}) | {"composerId": id}
    if not chat.get("subagentInfo") and _is_subagent(database, id):
        chat["subagentInfo"] = {"parentComposerId": "unknown"}
    headers = map(parsed, chat.get("fullConversationHeadersOnly") or ())
    keys = [f"bubbleId:{id}:{header.get('bubbleId')}" for header in headers]
    sql = f"SELECT key, value FROM cursorDiskKV WHERE {_AMONG}"
    messages = dict(query(database, sql, json.dumps(keys)))
    return chat, (parsed(messages.get(key)) for key in keys)


def _is_subagent(database: str, id: str) -> bool:
    with suppress(OSError):  # older versions have no such table
        sql = "SELECT 1 FROM composerHeaders WHERE composerId = ? AND isSubagent"
        return bool(query(database, sql, id))
    return False
