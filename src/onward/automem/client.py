"""A client of AutoMem's HTTP API. It is imported only where the user has named a server."""

import json
import queue
import threading
import time
from typing import Any
from urllib.parse import quote

import httpx2

from onward.errors import OnwardError
from onward.model import Json
from onward.search.terms import stems

SECONDS = 4.0  # for all the requests of one command
MAX_REPLY_BYTES = 8 * 2**20
CLOSE = 0.8  # the likeness from which a memory needs no word in common with the query
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ServerError(OnwardError):
    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(f"AutoMem {cause}")
        self.status = status


class RefusalError(ServerError):
    """The server refused one memory, and may take others."""


class AutoMem:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url.rstrip("/"), token
        self._deadline = time.monotonic() + SECONDS

    def recall(self, query: str, limit: int) -> list[Json]:
        """Return each memory that bears on the query, with its id."""
        reply = self._call("GET", "/recall", params={"query": query, "limit": min(limit, 100)})
        results = [r for r in _objects(reply, "results") if isinstance(r.get("memory"), dict)]
        # With its database down, the server answers as if nothing matched.
        if not results and self._call("GET", "/health").get("memory_count") is None:
            raise ServerError("has lost its database")
        return [r["memory"] | {"id": r.get("id")} for r in results if _bears_on(query, r)]

    def get(self, id: str) -> Json | None:
        try:
            memory = self._call("GET", _address({"id": id})).get("memory")
        except ServerError as error:
            if error.status in (400, 404):
                return None
            raise
        return memory | {"id": id} if isinstance(memory, dict) else None

    def find(self, *tags: str) -> list[Json]:
        """Return the memories with any of these tags, ended ones too."""
        reply = self._call("GET", "/memory/by-tag", params={"tags": tags, "limit": 200})
        return _objects(reply, "memories")

    def store(self, memory: Json) -> None:
        """Add a memory. Ask `find` first: the server ignores a client's id, so it would repeat."""
        if not self._call("POST", "/memory", json=memory).get("memory_id"):
            raise ServerError("did not confirm the lesson")

    def update(self, memory: Json, fields: Json) -> None:
        """Change a memory's fields. `tags` and `metadata` are replaced whole."""
        self._call("PATCH", _address(memory), json=fields)

    def delete(self, memory: Json) -> None:
        self._call("DELETE", _address(memory))

    def invalidate(self, old: Json, new: Json) -> None:
        link = {"memory1_id": old.get("id"), "memory2_id": new.get("id"), "type": "INVALIDATED_BY"}
        self._call("POST", "/associate", json=link)

    def _call(self, method: str, path: str, **given: Any) -> Json:
        """Send a request, and return the JSON of its answer before the deadline.

        It runs in a thread, because a timeout of httpx2 begins anew with every byte that trickles
        in.
        """
        replies: queue.Queue[tuple[int, bytes] | Exception] = queue.Queue()
        seconds = max(self._deadline - time.monotonic(), 0)

        def request() -> None:
            try:
                replies.put(self._request(method, path, seconds, given))
            except Exception as error:
                replies.put(error)

        if seconds:
            threading.Thread(target=request, daemon=True).start()
        try:
            reply = replies.get(timeout=seconds)
        except queue.Empty:
            raise ServerError(f"did not answer within {SECONDS:g} seconds") from None
        if isinstance(reply, Exception):  # its message could quote the address or the token
            raise ServerError(f"could not be reached ({type(reply).__name__})")
        return _parsed(method, *reply)

    def _request(self, method: str, path: str, seconds: float, given: Json) -> tuple[int, bytes]:
        url, body = httpx2.URL(self._url + path), b""
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        options: Json = {"timeout": seconds, "trust_env": url.host not in LOOPBACK}  # no proxy
        with httpx2.stream(method, url, headers=headers, **options, **given) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    break
            return response.status_code, body


def _bears_on(query: str, result: Json) -> bool:
    """Tell whether a result is near enough: the server returns its nearest, however far.

    Likeness alone says little. Unrelated texts get from 0.05 to 0.75, depending on the model.
    """
    if result.get("match_type") not in ("vector", "trending"):
        return True
    likeness = result.get("match_score") if result["match_type"] == "vector" else 0
    is_close = isinstance(likeness, int | float) and likeness >= CLOSE
    return is_close or bool(stems(query) & stems(str(result["memory"].get("content"))))


def _address(memory: Json) -> str:
    return f"/memory/{quote(str(memory.get('id')), safe='')}"


def _parsed(method: str, status: int, body: bytes) -> Json:
    if status in (401, 403):
        raise ServerError("refused the token: check AUTOMEM_API_TOKEN", status)
    if status >= 300:
        # Some bad input gives 500, and the read before a write has shown that the server works.
        is_refusal = method != "GET" and 400 <= status <= 500 and status != 429
        error = RefusalError if is_refusal else ServerError
        raise error(f"answered with the status {status}", status)
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise ServerError("answered with something that is not its JSON: check the address")
    return reply


def _objects(reply: Json, key: str) -> list[Json]:
    items = reply.get(key)
    if not isinstance(items, list):
        raise ServerError(f"answered without {key}: check the address")
    return [item for item in items if isinstance(item, dict)]
