"""The record of conversations, fed by real hosts and read from a real sandbox."""

import os
import time

import pytest

from tests.conversations.recorded import files_holding, stored
from tests.live.agents import ClaudeCode, Codex
from tests.live.model import Turn

pytestmark = pytest.mark.host


def test_talk_that_claude_code_cleared_away_is_found_from_codex_s_sandbox(calc, model):
    claude, codex = ClaudeCode(calc, model), Codex(calc, model)
    claude.install()
    codex.install()
    claude.ask("Why is there no marzipan cache?", Turn("It doubled the memory of each worker."))
    (transcript,) = calc.home.glob(claude.transcripts)
    month_ago = time.time() - 30 * 86_400
    os.utime(transcript, (month_ago, month_ago))
    claude.ask("Hello")
    transcript.unlink()

    script = (
        "touch ~/.local/share/onward/probe; onward recall marzipan; onward start 'Tune calc'; "
        "onward experiment run Smoke -- sh -c 'echo Quill\"\"fern'"
    )
    sent = codex.ask("Never use nougat", codex.run(script))
    assert not (calc.home / ".local/share/onward/probe").exists(), "the sandbox was not in force"
    assert "It doubled the memory of each worker." in sent
    # The hook at the turn's end has written what the sandbox could not.
    assert "record.sqlite" in stored(calc, "nougat")
    assert [name.rpartition(".")[2] for name in stored(calc, "Quillfern")].count("out") == 1
    assert files_holding(calc.root, "nougat") == files_holding(calc.root, "Quillfern") == []
