"""A stand-in for an AutoMem server, on loopback. A test holds it to recorded exchanges."""

import json
import threading
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "test-token"


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.memories, self.links, self.requests = [], [], []
        self.setup = "graph-only"  # or with-vectors, database-lost, database-never-up, slow-store
        self.expiries = {}  # in the vector store, which hears of one only from an update
        self.refused = []  # contents that it fails on
        self.closing = threading.Event()
        url = f"http://127.0.0.1:{self.server_port}"
        self.variables = {"AUTOMEM_API_URL": url, "AUTOMEM_API_TOKEN": TOKEN}

    def answer(self, method, address, headers, body):
        path, query = urlsplit(address).path, parse_qs(urlsplit(address).query)
        outage = {"database-lost": 500, "database-never-up": 503}.get(self.setup)
        if path == "/health":
            return 200, {
                "status": "degraded",
                "memory_count": None if outage else len(self.memories),
            }
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return error(401)
        if (method, path, self.setup) == ("GET", "/recall", "with-vectors"):
            results = self.nearest("".join(query.get("query", ())))
            return 200, {"status": "success", "count": len(results), "results": results}
        if (method, path) == ("GET", "/recall"):
            words = [word for word in "".join(query.get("query", ())).lower().split() if word[2:]]
            hits = [
                m
                for m in self.memories
                if any(w in m["content"].lower() for w in words)
                and not outage
                and self.is_current(m)
            ]
            results = [{"id": m["id"], "score": 0.5, "memory": m} for m in hits]
            return 200, {"status": "success", "count": len(results), "results": results}
        if outage:
            return error(outage)
        if (method, path) == ("GET", "/memory/by-tag"):
            hits = [m for m in self.memories if set(query.get("tags", ())) & set(m.get("tags", ()))]
            return (
                (200, {"status": "success", "count": len(hits), "memories": hits})
                if query
                else error(400)
            )
        if (method, path) == ("POST", "/associate"):
            if body["memory1_id"] == body["memory2_id"]:
                return error(400)
            self.links.append(body)
            return 201, {"status": "success"}
        if (method, path) == ("POST", "/memory"):
            return self.store(body)
        memory = next((m for m in self.memories if path == f"/memory/{m['id']}"), None)
        if not memory:
            return error(404)
        if method == "GET":
            return 200, {"status": "success", "memory": memory}
        if method == "PATCH":  # which cannot change the summary
            memory.update(body | {"summary": memory.get("summary")})
            self.expiries[memory["id"]] = memory.get("t_invalid")
        else:
            self.memories.remove(memory)
        return 200, {"status": "success", "memory_id": memory["id"]}

    def nearest(self, query):
        """Every memory, however far. Unrelated ones are as alike as one that was recorded."""
        results = []
        for memory in self.memories:
            shown = {key: value for key, value in memory.items() if key not in ("id", "t_invalid")}
            known = {"t_invalid": at} if (at := self.expiries.get(memory["id"])) else {}
            if self.is_current({"id": memory["id"], **known}):
                likeness = 0.9 if query in memory.get("paraphrases", ()) else 0.75
                match = {"match_type": "vector", "match_score": likeness}
                results.append({"id": memory["id"], "score": 0.39, "memory": shown, **match})
        return results

    def is_current(self, memory):
        has_expired = datetime.fromisoformat(
            memory.get("t_invalid", "9999-01-01T00:00Z")
        ) <= datetime.now(UTC)
        return not has_expired and all(link["memory1_id"] != memory["id"] for link in self.links)

    def current(self):
        return sorted(memory["content"] for memory in self.memories if self.is_current(memory))

    def store(self, body):
        content = body.get("content")
        if not isinstance(content, str) or "\0" in content or content in self.refused:
            return error(500)
        if (
            not content.strip()
            or len(content) > 2000
            or not isinstance(body.get("metadata", {}), dict)
        ):
            return error(400)
        self.memories.append(body | {"id": str(uuid.uuid4()), "summary": content.partition(".")[0]})
        if self.setup == "slow-store":
            self.closing.wait(10)
        return 201, {"status": "success", "memory_id": self.memories[-1]["id"]}


def error(status):
    return status, {"status": "error", "code": status, "message": "refused"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.path + raw.decode())
        status, reply = self.server.answer(
            self.command, self.path, self.headers, json.loads(raw or "{}")
        )
        if not self.server.closing.is_set():
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    do_POST = do_PATCH = do_DELETE = do_GET

    def log_message(self, *arguments):
        pass
