"""A large file reads and writes the same with its cache as without."""

import random

import pytest

from onward.model import Anchor, Entry
from onward.notefiles.settled import Cache
from onward.notefiles.task_file import NotesFile

EDITS = [
    ("Fact 77", "Fact seventy-seven"),
    ("## Facts", "## Decisions"),
    ("## Facts", "## Musings"),
    ("- Fact 120", "## Rules\n- Fact 120"),
    ("- Fact 100", "  - Why: it was added by hand\n- Fact 100"),
    ("## Facts\n", '## Facts\n- A twin <!-- {"id":"id200"} -->\n'),
    ("## Facts\n", "## Facts\n- Typed 60\n"),
    ("## Lessons\n", "## Lessons\n```\n"),
    ("- Typed 150\n", "```\n- Typed 150\n"),
    ("- Typed 9\n", ""),
    ("\n", "\r\n"),
]


def opened(text, cache=None):
    return NotesFile(text, "big", "task.md", str, cache)


@pytest.fixture
def large(tmp_path):
    notes = opened("# big\n\n## Lessons\n" + "".join(f"- Typed {n}\n" for n in range(200)))
    for n in range(400):
        anchors = (Anchor("app.py", n, n + 1),) * (n % 3 == 0)
        entry = Entry(f"id{n}", "fact", f"Fact {n}", "one\ntwo", anchors=anchors, match=("x",))
        notes.task.entries.append(entry)
    text, path = notes.render(), str(tmp_path / "parsed/big.json")
    opened(text, Cache(path, ()))
    assert len(Cache(path, ()).fold(text)[0]) < len(text) / 4
    return text, path


def test_edits_by_hand_are_seen_and_changes_are_written_as_without_it(large):
    text, path = large
    noise = random.Random(1)
    for edits in [*([each] for each in EDITS), *(noise.sample(EDITS, 3) for _ in range(10))]:
        edited = text
        for old, new in edits:
            edited = edited.replace(old, new, -1 if old == "\n" else 1)
        opened(text, Cache(path, ()))
        plain, cached = opened(edited), opened(edited, Cache(path, ()))
        assert vars(cached.task) == vars(plain.task), edits
        at, gone = (noise.randrange(len(plain.task.entries) - 1) for _ in range(2))
        for task in (plain.task, cached.task):
            task.entries[at] = task.entries[at]._replace(resolved=True)
            del task.entries[gone]
            task.entries.append(Entry("new", "fact", "A new fact"))
        assert cached.render() == plain.render(), edits


def test_new_private_strings_make_the_cache_void(large):
    text, path = large
    assert Cache(path, ["Fact 7"]).fold(text) == (text, [])


def test_forget_reaches_it(task):
    texts = [f"Fact number {n} about the pool of connections" for n in range(300)]
    task.notes([{"kind": "fact", "text": text} for text in texts])
    entry = next(e for e in task.json("show")["entries"] if e["text"] == texts[7])
    assert texts[7] in task.read(".onward/local/parsed/migrate.json")
    task.onward("forget", entry["id"], "--yes")
    assert not any(texts[7] in str(text) for text in task.stored().values())
