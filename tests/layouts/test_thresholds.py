"""Each limit of the reader at its boundary, and the exceptions to its rules."""

import pytest

from onward.errors import OnwardError
from onward.layouts import find_other_notes, load_other_notes


@pytest.fixture
def read(tmp_path):
    def read(text, file="HANDOFF.md"):
        (path := tmp_path / file).write_text(text, encoding="utf-8")
        (loaded,) = load_other_notes.load(find_other_notes.NoteSet(str(path), [str(path)]), str)
        return loaded

    return read


def open_entries(loaded):
    return [(entry.kind, entry.text) for entry in loaded.streams[0].task.open_entries()]


@pytest.mark.parametrize(("length", "is_cut"), [(160, False), (161, True)])
def test_a_long_rule_is_cut_into_the_rule_and_its_reason(read, length, is_cut):
    rule = "Never push. " + "It is slow".ljust(length - 13, "w") + "."
    (entry,) = read(f"## Rules\n- {rule}").streams[0].task.entries
    assert entry.text == ("Never push." if is_cut else rule)


@pytest.mark.parametrize(("length", "has_more"), [(300, True), (301, False)])
def test_a_field_takes_paragraphs_until_it_is_full(read, length, has_more):
    goal = read(f"## Goal\n{'a' * length}\n\nMore").streams[0].task.goal
    assert goal.endswith("More") is has_more


def test_a_log_s_last_two_lines_are_told(read):
    notes = read("## 2026-03-02\n- One\n- Two\n- Three", "progress.md").streams[0]
    assert notes.background == ["Lately in progress.md: Three", "Lately in progress.md: Two"]


@pytest.mark.parametrize(
    ("opening", "goal"),
    [
        ("The parser drops spaces", ""),
        ("The parser drops spaces.", "The parser drops spaces."),
        ("Paste this file into a new chat.", ""),
        ("Secrets are taken out before anything is stored, and you are told:", ""),
    ],
)
def test_an_opening_stands_for_the_goal_from_24_bytes_if_it_is_about_the_work(read, opening, goal):
    assert read(f"# Handoff\n{opening}").streams[0].task.goal == goal


def test_three_things_to_do_become_the_next_actions(read):
    kinds = [kind for kind, _ in open_entries(read("## To do\n- A\n- B\n- C\n- D"))]
    assert kinds == ["next", "next", "next", "step"]


@pytest.mark.parametrize(
    ("most", "cause"),
    [("a" * 2**20, "1 MB"), ("a" + "\n" * 20_000, "20,000")],
    ids=["size", "lines"],
)
def test_a_file_above_the_limits_is_refused(read, most, cause):
    assert read(most, "profile.md").profile == most
    with pytest.raises(OnwardError, match=cause):
        read(most + "\n", "profile.md")


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("## Odd\n- [ ] Tag it", [("step", "Tag it")]),
        ("## Next\n<!-- List them here -->\n- A", [("next", "A")]),
        ("## Next\nRun this:\n```\nls\n```", [("next", "Run this:")]),
        ("## Next\n- Next: do it", [("next", "do it")]),
        ("## Next\n### Refactor\n- A", [("next", "A")]),
        ("## Next\n- A\n  - [ ] B", [("next", "A"), ("next", "B")]),
        ("## Next\n### 1. Sum the rows (old)\n", []),
        ("## Next\n### Ideas for future work\n- A", []),
        ("## Done\n### Next steps for the team\n- A", [("next", "A")]),
        ("## Future work\n### Next steps\n- A", []),
        ("# Goal\nShip\n# Blockers\n- No key", [("blocker", "No key")]),
        ("## Plan\n### Setup ✅\n- A\n### Import\n- B", [("step", "B")]),
        ("## Phase 1\n- A\n\nStatus: in progress", [("step", "A")]),
        ("## Phase 2 — port the stubs\n- [ ] A", [("step", "A")]),
        ("## Decisions — DONE\n- Use CSV", [("decision", "Use CSV")]),
        ("## Phase 1 COMPLETE\n- A", []),
        ("## Done\n### Phase 2 — port the stubs", []),
        ("# Handoff — FIXED the parser\nNext: A\n- [ ] B", [("next", "A"), ("step", "B")]),
        ("## Odd\n- Done: A", []),
        ("## Odd\nRules:\n1. Use tabs", [("rule", "Use tabs")]),
        ("## Odd\nThese remain here:\n- [ ] A", [("step", "A")]),
        ("## Odd\nIt goes like so:\n1. Create it", [("next", "Create it")]),
        ("## Next\n- A\n\nBlockers:\n- B", [("next", "A"), ("blocker", "B")]),
        ("## Completed\nRules:\n- A", [("rule", "A")]),
        ("## Next\n- Blockers:\n  - A\n- B:\n  - C", [("blocker", "A"), ("next", "B: C")]),
        ("## Future work\n### 1. Build it", []),
        ("## Odd\nThe runner is `pytest`.", []),
        ("## Odd\n```\n$ make test\n```", [("fact", "`$ make test`")]),
        ("## Odd\n```\npip install pytest\n```", []),
        ("## Odd\n```py\nNever call this twice in a row.\n```", []),
        ("## To do\n- Sum the rows\n## Plan\n- [x] Sum the rows", []),
        (
            "## Session 1\nNext: A\n## Session 2, 2026-03-01\nNext: B\n## Session 3\nNext: C",
            [("next", "C")],
        ),
        ("## 2026-03-02\nNext: A\n## 2026-03-02\nNext: B\n## 2026-03-01\nNext: C", [("next", "A")]),
    ],
)
def test_what_a_handoff_leaves_open(read, text, entries):
    assert open_entries(read(text)) == entries


@pytest.mark.parametrize(
    ("file", "text", "entries"),
    [
        ("progress.md", "## 2026-03-01\nNext: A\n## 2026-03-02\nNext: B", [("next", "B")]),
        ("progress.md", "## Next\n- A\n## 2026-03-02\nNext: B", [("next", "A")]),
        (
            "progress.md",
            "## 2026-03-01\n- Tried polling, but it failed\n## 2026-03-02\n- Slept",
            [("dead-end", "Tried polling, but it failed")],
        ),
        ("memory.md", "## 2026-03-01\n- A\n## 2026-03-02\n- B", [("fact", "A"), ("fact", "B")]),
    ],
)
def test_what_still_counts_of_dated_parts(read, file, text, entries):
    assert open_entries(read(text, file)) == entries


def test_a_time_under_a_date_is_of_that_day(read):
    notes = read("## 2026-03-09\n- A\n## 2026-03-01\n### 10:30\n- B", "timeline.md").streams[0]
    assert [event.date[:10] for event in notes.events] == ["2026-03-09", "2026-03-01"]


def test_the_workstream_that_the_goal_names_comes_first(read):
    loaded = read("Goal: Win at Golf\n## If Resuming Chess\n- A\n## If Resuming Golf\n- B")
    assert [notes.task.name for notes in loaded.streams] == ["Golf", "Chess"]


@pytest.mark.parametrize(("stated", "branch"), [("`fix/a`, pushed", "fix/a"), ("none", "")])
def test_the_branch_that_notes_state(read, stated, branch):
    assert read(f"Branch: {stated}").branch == branch


def test_nested_bullets_fill_the_fields_that_they_fit(read):
    details = "Match: git push", "Stop: yes", "Source: user", "Until: 2999-01-01", "Due: soon"
    text = "## Rules\n- A\n" + "".join(f"  - {detail}\n" for detail in details)
    (rule,) = read(text).streams[0].task.entries
    assert (rule.match, rule.stop, rule.source) == (("git push",), True, "user")
    assert (rule.until, rule.due, rule.why) == ("2999-01-01", "", "Due: soon")
