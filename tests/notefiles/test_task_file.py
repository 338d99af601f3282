"""task.md as people edit it, and as merges and other versions leave it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from onward.base.redact import printable
from onward.model import KINDS, Entry
from onward.notefiles.task_file import NotesFile

FILE = ".onward/tasks/migrate/task.md"


@pytest.fixture
def noted(task):
    task.note("rule", "Keep it sync", "--why", "separate PR", "--source", "user")
    task.note("dead-end", "The shim")
    task.note("step", "Convert orders", "--due", "2999-01-01")
    task.onward("resolve", task.note("step", "Pin the version"))
    task.onward("checkpoint", "--now", "Invoices", "--next", "Convert invoices")
    return task


def meaning(project):
    report = project.json("show")
    fields = ("kind", "text", "why", "source", "due")
    entries = sorted(str([entry[field] for field in fields]) for entry in report["entries"])
    return report["task"]["goal"], report["task"]["now"], entries


def reordered(text):
    title, *sections = text.split("\n## ")
    return "\n## ".join([title, *reversed(sections)])


SAVED_ANOTHER_WAY = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "upper case": lambda text: re.sub(
        r"(?m)^## .*|  - \w+:|\[x\]", lambda m: m[0].upper(), text
    ).encode(),
    "lower case": lambda text: re.sub(r"(?m)^## .*", lambda m: m[0].lower() + ":", text).encode(),
    "reordered": lambda text: reordered(text).encode(),
    "stars": lambda text: re.sub(r"(?m)^( *)- ", r"\1* ", text).encode(),
    "numbers": lambda text: re.sub(r"(?m)^- ", "1. ", text).encode(),
    "no comments": lambda text: re.sub(r"<!--.*?-->", "", text).encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text).strip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "deeper headings": lambda text: text.replace("\n## ", "\n### ").encode(),
}


@pytest.mark.parametrize("way", SAVED_ANOTHER_WAY)
def test_a_file_saved_another_way_reads_the_same_before_and_after_a_rewrite(noted, way):
    expected = meaning(noted)
    (noted.root / FILE).write_bytes(SAVED_ANOTHER_WAY[way](noted.read(FILE)))
    assert meaning(noted) == expected
    noted.onward("checkpoint")
    assert meaning(noted) == expected
    assert way != "crlf" or "\n" not in noted.read(FILE).replace("\r\n", "")


def test_what_a_person_typed_survives_every_rewrite(noted):
    typed = [
        "Some prose under the title.",
        "* A rule typed by hand in app/db.py,\nand wrapped",
        "A remark under the subtask.",
        "## My ideas\n- not an entry\n\n```\n## Rules\n- nor this\n```\n\n| a | b |\n<!-- mine -->",
    ]
    noted.edit(FILE, "# migrate\n", f"# migrate\n\n{typed[0]}\n")
    noted.edit(FILE, "## Rules\n", f"## Rules\n{typed[1]}\n")
    noted.edit(FILE, "## Now\nInvoices\n", f"## Now\nInvoices\n\n{typed[2]}\n")
    noted.write(FILE, noted.read(FILE) + typed[3])
    (rule,) = [entry for entry in noted.json("resume")["entries"] if "typed" in entry["text"]]
    assert (rule["kind"], rule["source"]) == ("rule", "agent")
    noted.note("fact", "A new section")
    noted.onward("checkpoint", "--now", "Refunds", "--next", "Another")
    rewritten = re.sub(r" <!-- \{.*?-->", "", noted.read(FILE))
    assert [text for text in typed if text not in rewritten] == []
    (later,) = [entry for entry in noted.json("resume")["entries"] if entry["id"] == rule["id"]]
    assert later["anchors"][0]["path"] == "app/db.py"
    assert not any("nor this" in text or "not an entry" in text for text in noted.texts())
    assert "> ## My ideas\n> - not an entry" in noted.onward("show")


def test_edits_by_hand_take_effect(noted):
    before = {entry["text"]: entry["id"] for entry in noted.json("show")["entries"]}
    noted.edit(FILE, "Keep it sync", "Keep the engine sync")
    noted.edit(FILE, "[ ] Convert orders", "[x] Convert orders")
    noted.edit(FILE, "[x] Pin the version", "[ ] Pin the version")
    noted.write(
        FILE, re.sub(r"- The shim.*\n", "", noted.read(FILE)) + "## Blockers\n- None known.\n"
    )
    noted.onward("checkpoint")
    after = {entry["text"]: entry["id"] for entry in noted.json("show")["entries"]}
    assert set(after) == {"Convert invoices", "Keep the engine sync", "Pin the version"}
    assert after["Keep the engine sync"] == before["Keep it sync"]


def test_a_copied_bullet_becomes_an_entry_of_its_own(noted):
    line = re.search(r"- The shim.*\n", noted.read(FILE))[0]
    noted.edit(FILE, line, line + line.replace("The shim", "The proxy"))
    noted.onward("checkpoint")
    ids = [entry["id"] for entry in noted.json("show")["entries"] if entry["kind"] == "dead-end"]
    assert len(set(ids)) == 2


def test_a_task_written_wholly_by_hand(repo):
    repo.write(".onward/tasks/mine/task.md", "## Goal\nShip it\n## Next\n1. Write app/db.py\n")
    repo.write("app/db.py", "changed\n")
    report = repo.json("resume")
    assert "Goal: Ship it.\n" in report["brief"]
    assert report["changes"] == [{"path": "app/db.py", "by": "unknown"}]
    repo.onward("checkpoint")
    assert repo.json("resume")["task"]["id"] == report["task"]["id"]


DAMAGE = {
    "conflict markers on line": lambda t: t.replace(
        "## Now", "<<<<<<< ours\n=======\n>>>>>>> theirs\n## Now"
    ),
    "newer format 2": lambda t: t.replace('"format":1', '"format":2'),
    "is broken": lambda t: t.replace('{"task":{', '{"task":{{'),
    "the comment on line": lambda t: t.replace('<!-- {"id"', '<!-- {"id', 1),
    "stale must be an object": lambda t: t.replace('"checkpoint":{', '"checkpoint":{"stale":3,'),
    "not UTF-8": lambda t: t + "\0",
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_file_is_named_and_left_alone_and_others_still_load(noted, message):
    noted.onward("start", "Another", "--name", "other")
    noted.write(FILE, DAMAGE[message](noted.read(FILE)))
    before = noted.read(FILE)
    for arguments in (["resume"], ["note", "fact", "x"], ["checkpoint"], ["finish"]):
        error = noted.error(*arguments, "--task", "migrate")
        assert FILE in error
        assert message in error
    listed = noted.call("tasks")
    assert "other" in listed.stdout
    assert FILE in listed.stderr
    noted.note("fact", "Still works")
    brief = noted.onward("resume", "other")
    assert "Still works" in brief
    assert FILE in brief
    assert noted.read(FILE) == before


def test_machine_data_that_a_later_version_added_is_kept(noted):
    noted.edit(FILE, '<!-- {"id"', '<!-- {"later":1,"id"')
    noted.write(FILE, noted.read(FILE) + '<!-- onward {"later":2} -->\n')
    noted.onward("resolve", *(entry["id"] for entry in noted.json("show")["entries"]))
    assert noted.read(FILE).count('"later":1') == 5
    assert '{"later":2}' in noted.read(FILE)


PIECES = [
    *"ab 1.)-*+#>=_~`\\[]x<&;:\n\n\t•用",
    "<!--", "-->", '<!-- {"id":"a"} -->', "<!-- onward ", "```", "~~", "[x] ", "&lt;", "&amp;",
    "- Why: ", "## Rules", "<<<<<<< ", "<script>", "None",
]  # fmt: skip
TEXTS = (
    (st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20))
    .map(lambda text: "\n".join(map(str.rstrip, printable(text).strip().split("\n"))))
    .filter(bool)
)


def reopened(notes):
    return NotesFile(notes.render(), "t", "task.md", str)


@given(TEXTS, TEXTS, TEXTS, st.sampled_from(KINDS[:-1]), st.booleans())
def test_any_text_survives_write_and_read(goal, text, why, kind, resolved):
    notes = NotesFile("# t\n", "t", "task.md", str)
    entry = Entry("abcdefgh", kind, text, why, match=(why, text), resolved=resolved)
    notes.task.goal, notes.task.entries = goal, [entry, entry._replace(id="bcdefghj")]
    again = reopened(notes)
    assert (again.task.goal, again.task.entries) == (goal, notes.task.entries)
    assert again.render() == notes.render()


@given(TEXTS)
def test_text_adds_no_heading_or_bullet_when_rendered(text):
    notes = NotesFile("# t\n", "t", "task.md", str)
    notes.task.goal, notes.task.entries = text, [Entry("abcdefgh", "fact", text)]
    html = MarkdownIt().render(notes.render())
    assert (len(re.findall(r"<h\d>", html)), html.count("<li>")) == (3, 1)
    assert "<script>" not in html


def test_nothing_typed_by_hand_is_silently_missing_from_the_brief(noted):
    noted.edit(FILE, "## Rules\n", "## Constraints (hard)\nNever push to main.\n\n")
    noted.write(FILE, noted.read(FILE) + "## Plan\n- [x] Models\n  - [ ] One is left\n")
    brief = noted.onward("resume")
    assert "## Rules\n- Keep it sync" in brief
    assert "- Constraints (hard): Never push to main." in brief
    assert "- One is left (agent" in brief
