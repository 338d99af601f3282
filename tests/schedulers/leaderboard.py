"""Kaggle's side of things, kept in the home folder's leaderboard.json.

    leaderboard.py stand-in kaggle ARGUMENT...    prints what the client 2.2.5 prints
    leaderboard.py real kaggle ARGUMENT...        runs that client against a server on loopback

The real client ignores KAGGLE_API_ENVIRONMENT, so all its endpoints are replaced before it loads.
Even so it runs only where there is no network but loopback.
"""

import csv
import json
import os
import socket
import sys
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

QUOTA, FIRST_REF = 5, 5_000_001
KERNEL_URL = "https://www.kaggle.com/code/me/networks"
FIELDS = ("ref", "fileName", "date", "description", "status", "publicScore", "privateScore")


class Leaderboard:
    def __init__(self, home):
        self.path = Path(home) / "leaderboard.json"

    def load(self):
        return json.loads(self.path.read_text()) if self.path.exists() else []

    def of(self, competition):
        return [one for one in reversed(self.load()) if one["competition"] == competition]

    def add(self, competition, file, message):
        """Return the new submission's ref, or None if the competition takes no more."""
        if competition == "closed" or len(self.of(competition)) >= QUOTA:
            return None
        ref = FIRST_REF + len(self.load())
        date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.250Z")
        new = dict(zip(FIELDS, (ref, file, date, message, "PENDING", "", ""), strict=True))
        self.path.write_text(json.dumps([*self.load(), new | {"competition": competition}]))
        return ref

    def change(self, file, **fields):
        """Change the latest submission of this file."""
        every = self.load()
        next(one for one in reversed(every) if one["fileName"] == file).update(fields)
        self.path.write_text(json.dumps(every))

    def score(self, file, score):
        self.change(file, status="COMPLETE", publicScore=score)


def stand_in(board, arguments):
    match arguments:
        case ["competitions", "submit", competition, "-f", file, "-m", message]:
            if not (ref := board.add(competition, os.path.basename(file), message)):
                return "400 Client Error: Bad Request"
            left = QUOTA - len(board.of(competition))
            print(f"Submission ref: {ref}\n{left} submissions remaining today.")
            print(f"Successfully submitted to {competition}", end="")
        case ["competitions", "submissions", "closed", *_]:
            return "403 Client Error: Forbidden"
        case ["competitions", "submissions", competition, "-v", "--page-size", "200"]:
            print_table(board.of(competition))
        case ["kernels", "push", "-p", _]:
            print(f"Kernel version 1 successfully pushed.  Please check progress at {KERNEL_URL}")
        case ["kernels", "status", kernel]:
            print(f'{kernel} has status "KernelWorkerStatus.RUNNING"')
        case _:
            return f"error: the stand-in does not know {arguments}"
    return 0


def print_table(submissions):
    if not submissions:
        print("No submissions found")
        return
    writer = csv.DictWriter(sys.stdout, FIELDS, extrasaction="ignore")
    writer.writeheader()
    for one in submissions:
        date = one["date"].replace("T", " ").replace("Z", "000")
        writer.writerow(one | {"date": date, "status": f"SubmissionStatus.{one['status']}"})


def answer(board, address, call, asked):
    """Return the status and the JSON with which Kaggle's API answers a call."""
    competition = asked.get("competitionName")
    match call:
        case "StartSubmissionUpload":
            return 200, {"token": asked["fileName"], "createUrl": f"{address}/upload"}
        case "CreateSubmission":
            ref = board.add(competition, asked["blobFileTokens"], asked["submissionDescription"])
            created = {"ref": ref, "message": f"Successfully submitted to {competition}"}
            return (200, created) if ref else (400, {})
        case "GetSubmissionLimits":
            return 200, {"numAllowedNow": QUOTA - len(board.of(competition))}
        case "ListSubmissions":
            listed = [{key: one[key] for key in FIELDS} for one in board.of(competition)]
            return (403, {}) if competition == "closed" else (200, {"submissions": listed})
        case "SaveKernel":
            return 200, {"url": KERNEL_URL, "versionNumber": 1}
        case "GetKernelSessionStatus":
            return 200, {"status": "RUNNING"}
    return (200, {}) if call == "upload" else (404, {})


def real(board, arguments):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            asked = json.loads(body) if self.command == "POST" else {}
            status, data = answer(board, address, self.path.rpartition("/")[2], asked)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(data).encode())

        def do_PUT(self):
            self.do_POST()

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    address = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(KAGGLE_USERNAME="me", KAGGLE_KEY="none")
    from kagglesdk import kaggle_env

    kaggle_env._env_to_endpoint.update(dict.fromkeys(kaggle_env.KaggleEnv, address))
    from kaggle.cli import main

    sys.argv = ["kaggle", *arguments]
    return main()


if __name__ == "__main__":
    client = real if sys.argv[1] == "real" else stand_in
    sys.exit(client(Leaderboard(Path.home()), sys.argv[3:]))
