"""Damaged notes, ledgers, transcripts, settings and output give a result or a clear error.

Set ONWARD_FUZZ to a number of examples for a longer, unseeded run. `benchmarks/fuzz.py` does that.
"""

import json
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from onward import api
from onward.actions.resume import resume
from onward.actions.show import show
from onward.base import jsonc
from onward.base.redact import scrub
from onward.errors import OnwardError
from onward.experiments import ledger_file
from onward.language import command_outcomes
from onward.notefiles.task_file import NotesFile
from onward.workspace.workspace import Workspace
from tests.actions.test_resume import migration
from tests.project import CHECKOUT
from tests.transcripts import FORMATS, Copilot, Gemini
from tests.whole_transcripts import Antigravity, Pi, VsCode

LONG = int(os.environ.get("ONWARD_FUZZ", "0"))
fuzz = settings(
    max_examples=LONG or 40,
    derandomize=not LONG,
    deadline=5_000 if LONG else None,
    phases=[Phase.explicit, Phase.generate] if LONG else list(Phase),
    suppress_health_check=list(HealthCheck),
)
NOTES = (CHECKOUT / "tests/fixtures/format-1/notes/tasks/migrate/task.md").read_text(
    encoding="utf-8"
)
ODD_VALUES = st.sampled_from(
    [None, True, -1, 10**30, 1.5, "", "\ud800\0", "../x", [], [None], [[]], {}, {"text": 3}]
)
SPLICES = st.sampled_from(
    ["", "\n", "- ", "## ", "```", "<!--", "-->", '"', "9", "-", "\\", "~~", "  - Due: x\n"]
)


SIGNS = st.sampled_from(
    [
        *'|\\"{}[],:=;#*`/ \n\r\t\0²٣',
        "//",
        "/*",
        "*/",
        "---",
        "1e999",
        "nan",
        "-0",
        "↑",
        "\x1b[",
        "\ud800",
        "passed",
        "FAILED ",
    ]
)
LEDGER = (CHECKOUT / "tests/fixtures/released-0.1/notes/tasks").glob("*/experiments.md")
LEDGERS = [path.read_text(encoding="utf-8") for path in sorted(LEDGER)]
OUTPUTS = [
    *(
        path.read_text(encoding="utf-8")
        for path in sorted(CHECKOUT.glob("tests/fixtures/runners/*"))
    ),
    "FAILED a.py::test_b - assert 0\n=== 1 failed, 2 passed in 0.10s ===\n",
    "FAIL: test_b (a.B.test_b)\nRan 3 tests in 0.1s\n\nFAILED (failures=1, skipped=1)\n",
]
SETTINGS = (
    '// mine\n{"a": [1, 2.5, {"b": "c\\"//"},], /* x */\n  "hooks": {"Stop": []}, "d": null\n}\n'
)


@st.composite
def mangled(draw, *texts):
    """One of them, with a few stretches removed, replaced or repeated many times."""
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 12))
        new = draw(st.one_of(st.just(text[start:end]), SIGNS, st.text(max_size=3)))
        text = text[:start] + new * draw(st.sampled_from([0, 1, 1, 1, 2, 5_000])) + text[end:]
    return text


def with_odd_value(data, draw):
    """The same JSON, with one value at any depth replaced."""
    if not isinstance(data, dict | list) or not data or draw(st.integers(0, 5)) == 0:
        return draw(ODD_VALUES)
    key = draw(st.sampled_from(list(data) if isinstance(data, dict) else range(len(data))))
    data[key] = with_odd_value(data[key], draw)
    return data


@fuzz
@given(st.data())
def test_the_notes_reader(repo, data):
    lines = NOTES.split("\n")
    for at in data.draw(st.lists(st.integers(0, len(lines) - 1), max_size=4)):
        line, start = lines[at], lines[at].find('{"')
        if start >= 0 and data.draw(st.booleans()):
            with suppress(ValueError):
                odd = with_odd_value(json.loads(line[start:].removesuffix("-->")), data.draw)
                lines[at] = f"{line[:start]}{json.dumps(odd)} -->"
        else:
            cut = data.draw(st.integers(0, len(line)))
            lines[at] = line[:cut] + data.draw(SPLICES) + line[cut + data.draw(st.integers(0, 3)) :]
    repo.write(".onward/tasks/migrate/task.md", text := "\n".join(lines))
    try:
        show(Workspace(repo.root))
        notes = NotesFile(text, "migrate", "task.md", str)
    except OnwardError as error:
        assert "task.md" in str(error)
    else:
        again = NotesFile(notes.render(), "migrate", "task.md", str)
        assert again.task.entries == notes.task.entries


@pytest.mark.parametrize("host", [*FORMATS, Gemini, Copilot, VsCode, Antigravity, Pi])
def test_the_transcript_readers(repo, host):
    agent = migration(host(repo))
    original = agent.path.read_text(encoding="utf-8").splitlines()

    @fuzz
    @given(st.data())
    def read(data):
        lines = list(original)
        for at in data.draw(st.sets(st.integers(0, len(lines) - 1), max_size=6)):
            lines[at] = json.dumps(with_odd_value(json.loads(lines[at]), data.draw))
        agent.path.write_text("\n".join(lines) + "\n")
        with suppress(OnwardError):
            assert len(resume(Workspace(repo.root), source=str(agent.path)).text.encode()) <= 12_000

    read()


@fuzz
@given(mangled(*LEDGERS))
def test_the_ledger_reader(task, text):
    path = task.root / ".onward/tasks/migrate/experiments.md"
    path.write_text(text, encoding="utf-8", errors="replace")
    try:
        ledger = ledger_file.parse(text, path.name)
        api.experiment_list(folder=task.root)
    except OnwardError as error:
        assert path.name in str(error)
    else:
        assert len(ledger_file.parse(ledger_file.render(ledger), path.name).rows) == len(
            ledger.rows
        )


@fuzz
@given(mangled(SETTINGS))
def test_the_settings_editor(text):
    try:
        before = jsonc.load(text)
    except ValueError:
        return
    if isinstance(before, dict) and "new" not in before:
        added = jsonc.put(text, ("new",), [1])
        assert jsonc.load(added) == before | {"new": [1]}
        assert jsonc.load(jsonc.delete(added, ("new",))) == before


@fuzz
@given(mangled(*OUTPUTS), st.sampled_from([None, 0, 1]))
def test_the_output_reader(text, status):
    assert command_outcomes.describe(command_outcomes.read_outcome(text, status, scrub)).encode()


def test_stray_fences_hide_no_saved_entry(task):
    task.note("rule", "Keep the sync engine")
    path = ".onward/tasks/migrate/task.md"
    task.write(path, f"```\n{task.read(path)}```\n")  # a rewrite moves the second one up
    task.note("fact", "It is slow")
    assert task.texts() == ["Keep the sync engine", "It is slow"]


def test_a_transcript_s_folder_reaches_the_brief_as_plain_text(repo):
    agent = migration(FORMATS[0](repo))
    odd = json.dumps("/else\ud800\0\x1b[2Jwhere")
    agent.path.write_text(agent.path.read_text().replace(json.dumps(str(repo.root)), odd))
    assert "ran in /elsewhere" in resume(Workspace(repo.root), source=str(agent.path)).text
    assert repo.json("resume")["problems"] == []
