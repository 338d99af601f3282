import json
import shutil
import sys

import pytest

from tests.actions.test_resume import migration
from tests.project import SHARED
from tests.transcripts import (
    FORMATS,
    Claude,
    Codex,
    Copilot,
    Gemini,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GOAL = "Move the orders API to SQLAlchemy 2.0: all 118 tests pass. Keep the sync engine."


@pytest.mark.parametrize("host", [Claude, Codex])
def test_odd_records_are_skipped_and_a_torn_line_is_read_once_whole(repo, host):
    agent = host(repo).user("First")
    odd = [b"\xff\x00", b"[1]", b'{"type": "from-the-future"}', b'{"type": "user", "message": 3}']
    odd += [
        b'{"type": "event_msg", "payload": {"type": "user_message", "message": {}}}',
        b"[" * 9999,
    ]
    with agent.path.open("ab") as file:
        file.write(b"\n".join(odd) + b"\n")
    whole = agent.user("Second").path.read_bytes()
    agent.path.write_bytes(whole[:-20])
    assert repo.json("resume")["recovered"]["requests"] == ["First"]
    agent.path.write_bytes(whole)
    assert repo.json("resume")["recovered"]["requests"] == ["First", "Second"]


@pytest.mark.parametrize("host", [Claude, Codex, Gemini, Copilot])
def test_a_transcript_that_is_not_written_yet_is_read_once_it_is(task, host):
    agent = host(task).user("First")
    whole = agent.path.read_bytes()
    agent.path.unlink()
    assert task.json("resume")["recovered"]["requests"] == []
    for written, requests in ((b"", []), (whole[:30], []), (whole, ["First"])):
        agent.path.write_bytes(written)
        assert task.json("resume")["recovered"]["requests"] == requests


@pytest.mark.parametrize("host", FORMATS)
def test_reading_in_pieces_gives_what_reading_at_once_does(repo, host):
    agent = migration(host(repo))
    lines = agent.path.read_bytes().splitlines(keepends=True)
    at_once = repo.json("resume")
    shutil.rmtree(repo.home / ".local/share/onward/records")
    for end in range(0, len(lines) + 3, 3):
        agent.path.write_bytes(b"".join(lines[:end]))
        in_pieces = repo.json("resume")
    assert in_pieces == at_once


def test_a_later_resume_reads_only_what_was_added(repo):
    agent = Claude(repo).user("x" * 600).user("Read once").user("y" * 600)
    repo.onward("resume")
    agent.path.write_bytes(agent.path.read_bytes().replace(b"Read once", b"Not again"))
    agent.user("Added")
    assert repo.json("resume")["recovered"]["requests"][1::2] == ["Read once", "Added"]
    (record,) = repo.home.glob(".local/share/onward/records/*/record.sqlite")
    record.write_text("damaged" * 100)
    assert repo.json("resume")["recovered"]["requests"][1] == "Not again"


def test_a_transcript_that_yields_nothing_is_reported(repo):
    agent = Codex(repo).event("a_new_kind_of_message", text="Fix it")
    assert f"unrecognised or empty, so not used: {agent.path}" in repo.onward("resume")
    assert "is unrecognised" in repo.error("resume", "--from", agent.path)
    for content in (b"", b"\x00\x01\xff", b'{"role": "user"}\n'):
        agent.path.write_bytes(content)
        assert "unrecognised" in repo.error("resume", "--from", agent.path)


def test_an_oversized_record_is_skipped_and_reported(repo):
    Claude(repo).user("First").user("x" * 13 * 2**20).user("Last")
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["First", "Last"]
    assert "1 record(s) over 12 MB" in report["brief"]


def test_a_compressed_transcript_is_read_or_reported(repo):
    agent = migration(Codex(repo))
    packed = agent.path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(agent.path.read_bytes()))
    agent.path.unlink()
    assert GOAL in repo.onward("resume")
    packed.write_bytes(packed.read_bytes()[:40])
    assert "compression is damaged" in repo.onward("resume")


@pytest.mark.skipif(not (SHARED / "hosts/recorded").is_dir(), reason="no recorded transcripts here")
@pytest.mark.parametrize(
    ("name", "ending", "exit_codes", "requests"),
    [
        ("claude-code/session", "finished", [1, 0], 3),
        ("claude-code/killed", "cut off", [0, None], 1),
        ("claude-code/corrections", "usage limit", [0], 6),
        ("claude-code/tasks-and-subagent", "finished", [], 1),
        ("gemini-cli/transcript-killed", "cut off", [None], 1),
        ("copilot/events-killed", "cut off", [None], 1),
        ("codex/session", "finished", [1, 0], 3),
        ("codex/legacy-0.144", "finished", [1, 0], 1),
        ("codex/killed", "cut off", [0, None], 1),
        ("codex/interrupted", "interrupted", [0, None], 1),
        ("codex/quota", "usage limit", [], 1),
        ("codex/plan-and-subagent", "finished", [3, 0], 1),
    ],
)
def test_recorded_transcripts(folder, name, ending, exit_codes, requests):
    found = folder.json("resume", "--from", SHARED / f"hosts/recorded/{name}.jsonl")["recovered"]
    assert found["ending"] == ending
    assert [command["exit_code"] for command in found["commands"]] == exit_codes
    assert len(found["requests"]) == requests


def test_a_transcript_that_is_one_json_document(repo):
    agent = migration(Gemini(repo))
    header, *records = map(json.loads, agent.path.read_text().splitlines())
    expected = repo.json("resume")["recovered"]
    messages = [
        r
        for r in records
        if "type" in r and "NOISE" not in str(r).replace("<hook_context>NOISE", "")
    ]
    messages = [message for message in messages if "Got it" not in str(message)]
    agent.path.write_text(json.dumps(header | {"messages": messages}, indent=2))
    assert repo.json("resume")["recovered"] == expected
