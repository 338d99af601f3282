import re
from datetime import datetime

import pytest

from benchmarks import notes as benchmark
from onward.layouts import heading_meanings, markdown_outline, read_by_headings
from tests.project import SHARED
from tests.protocols import CHINESE, by_kind, write

needs_data = pytest.mark.skipif(not SHARED.exists(), reason=f"no public test data in {SHARED}")


def topics(text, file="HANDOFF.md"):
    found = read_by_headings.read(
        markdown_outline.unwrapped(text), file, datetime(2026, 3, 1), exact=False
    )
    return [(each.topic, each.block.text) for each in found if each.topic not in ("title", "prose")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## 📞 3.1 Next Steps (in order)\n1. A", [("next", "A")]),
        ("## 3. 次のステップ\n・A", [("next", "A")]),
        ("## Next Actor\nThe reviewer", []),
        ("**NEXT STEPS:**\n- A\n7-10. B", [("next", "A"), ("next", "B")]),
        (
            "Goal: A. Done when B. Out of scope: C",
            [("goal", "A."), ("done_when", "B."), ("out_of_scope", "C")],
        ),
        (
            "Next: A. Do not: push",
            [
                ("next", "A."),
                ("rule", "Do not: push"),
            ],
        ),
        ("- Next steps:\n  - A\n  - B", [("next", "A"), ("next", "B")]),
        ("## Rules\n### Style\n- A\n  wrapped", [("rule", "A wrapped")]),
        ("## Blockers\nNone — 15 pass", []),
        ("## Blockers\n- <Blocker or none>\n- (変更なし)", []),
        ("## Blockers\n- None of the GPUs start", [("blocker", "None of the GPUs start")]),
        ("```markdown\n## Goal\nA\n```", [("goal", "A")]),
        ("## Notes\n```sh\n# Goal\nmake\n```", []),
        ("# Now\n## Todo\n- A\n# Old (ARCHIVED)\n## Todo\n- B", [("todo", "A")]),
        ("## Goals (Sprint 1)\nA\n## Goals (Sprint 2)\nB", [("goal", "B")]),
        ("## Phase 1\n- A\n\nStatus: complete\n## Phase 2\n- B", [("done", "A"), ("step", "B")]),
        (
            "| # | Idea | Status |\n|-|-|-|\n| A1 | Smoothing | REJECTED |",
            [("dead-end", "Smoothing")],
        ),
        ("Plan1 失败原因：参数太少", [("dead-end", "Plan1 失败原因：参数太少")]),
        ("## Odd\nIt runs. Never edit the lock file.", [("rule", "Never edit the lock file.")]),
        ("## Pick up here\n### 1. Build\nWith make", [("todo", "Build: With make")]),
        ("## Launch\n1. Create it\n2. Push it", [("todo", "Create it"), ("todo", "Push it")]),
        ("[Open Questions]\n- Which port?", [("blocker", "Which port?")]),
        ("## The task: a port\n", [("goal", "a port")]),
        ("For you. The job is to port it.", [("goal", "The job is to port it.")]),
        (
            "## Done\n- A. The API must stay.",
            [("done", "A. The API must stay."), ("rule", "The API must stay.")],
        ),
        ("## Todo\n- A\n\n---\n\nThe end", [("todo", "A")]),
        ("## Next\n- Verify: it starts", [("next", "Verify: it starts")]),
        ("## Odd\nAll of `cargo test -q` passes.", [("command", "`cargo test -q`")]),
        (
            "## Odd\nIt is up. Do **not** restart it now.",
            [("rule", "Do **not** restart it now.")],
        ),
        ("## FIRST: make a key", [("next", "FIRST: make a key")]),
        ("## Paste\n```\nRead the notes first. Current goal: <one line>.\n```", []),
        ("## Current task\nNone in progress.\n## Blockers\n_None yet - it is new_", []),
        ("## Todo\n-[ ] A", [("todo", "A")]),
        (
            "## Known issues\n- Deploy it\n- It leaks",
            [("todo", "Deploy it"), ("blocker", "It leaks")],
        ),
        ("## Known issues\n- None identified yet, as it is new\n\nErrors: 0", []),
        ("## Completed\n### Trust boundaries\n- A", [("done", "A")]),
        ("## Completed\n### Gotchas\n- A", [("rule", "A")]),
        ("## Next steps\n### Short-term goals\n- A", [("next", "A")]),
        ("## Next steps\n### Build the parser", [("next", "Build the parser")]),
        ("## Approaches tried\n### 1. Polling\nToo slow", [("dead-end", "Polling: Too slow")]),
        ("## Phase 2 — port the stubs", [("step", "Phase 2 — port the stubs")]),
        ("## Key files\nStart here:\n- a.py", [("file", "a.py")]),
        ("## Goal\nIt can:\n1. parse\n2. print", [("goal", "It can: parse; print")]),
        ("## Odd\n```sh\nuv run pytest\n```", [("command", "uv run pytest")]),
        ("## Odd\nWork on it. Commit to dev, not main.", [("rule", "Commit to dev, not main.")]),
        (
            "## Odd\nIt is up. a.xlsx is mine. Leave it alone.",
            [("rule", "a.xlsx is mine. Leave it alone.")],
        ),
        ("## Odd\n**It is up.** Never restart the queue.", [("rule", "Never restart the queue.")]),
        ("## Odd\nThe cache still needs a limit.", [("todo", "The cache still needs a limit.")]),
        ("## Odd\nThe form must include:\n\n> x", []),
        ("## メモ\n本番のデータは変更しない。", [("rule", "本番のデータは変更しない。")]),
        (
            "| Knob | Note |\n|-|-|\n| rate | Fine. Do not tune again. |\n| size | never shown |",
            [("rule", "rate: Do not tune again.")],
        ),
        (
            "## Paste\n```\nYou have the whole repository.\nDo not rebuild the index.\n```",
            [("rule", "Do not rebuild the index.")],
        ),
    ],
)
def test_what_the_reader_makes_of(text, expected):
    assert list(dict.fromkeys(topics(text))) == expected


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("# Session handoff: move the queue to Redis (2026-03-01)", "move the queue to Redis"),
        ("# codex-tray handoff — start here", "codex-tray"),
        ("#\xa0Handoff\xa0—\xa0open\xa0the cafe\u0301", "open the cafe\u0301"),
        ("# SESSION_STATE.md — 17:05", ""),
        (
            "# Tray — Codex Handoff\n## Overview\nA menu that shows the quota left. It is small.",
            "Tray: A menu that shows the quota left.",
        ),
        (
            "# Handoff\nPaste this file into a new chat.\n\nTray is a menu that shows the quota.",
            "Tray is a menu that shows the quota.",
        ),
        ("# 交接文档\n## 项目概述\n显示剩余额度的菜单栏工具。", "显示剩余额度的菜单栏工具。"),
    ],
)
def test_notes_without_a_goal_get_one_from_what_they_say_of_the_work(folder, text, goal):
    folder.write("HANDOFF.md", f"{text}\n## Next\n- Ship it")
    assert folder.json("resume")["task"]["goal"] == goal


def test_a_tick_or_a_title_hides_nothing_and_the_brief_says_nothing_twice(folder):
    plan = "## Decisions\n- ✅ Use SQLite\n## Plan\n- [ ] Load test (skipped for now)\n- [ ] Tag"
    folder.write("HANDOFF.md", f"## Current focus\nThe importer\n{plan}")
    report = folder.json("resume")
    assert by_kind(report) == {"decision": ["Use SQLite"], "step": ["Tag"]}
    assert report["brief"].count("The importer") == 1
    folder.write("HANDOFF.md", "# Handoff: try the reminder on a real address\nGoal: Confirm it")
    assert "- try the reminder on a real address" in folder.onward("resume")


def test_a_plan_s_brief_has_the_box_left_open_and_the_log_s_last_line(folder):
    folder.write("task_plan.md", "## Phase 1\n- [x] Build\n- [ ] Deploy\n\nStatus: complete")
    folder.write("progress.md", "## 2026-03-01\n- Began\n## 2026-03-02\n- The key came")
    report = folder.json("resume")
    assert by_kind(report) == {"step": ["Deploy"]}
    assert "Lately in progress.md: The key came" in report["brief"]
    assert "Began" not in report["brief"]


@pytest.mark.parametrize(
    ("line", "is_finished"),
    [
        ("The leak (fixed in 2.1)", True),
        ("内存泄漏（已修复）", True),
        ("Train it again (fixed seed)", None),
        ("确认泄漏已修复", None),
    ],
)
def test_only_a_line_that_says_so_of_itself_is_finished(line, is_finished):
    assert heading_meanings.box(line) is is_finished


def test_finished_lines_and_like_rows_are_kept_but_not_shown_as_open(folder):
    tables = (
        "| Metric | Run |\n|-|-|\n| speed | first |\n\n| Metric | Run |\n|-|-|\n| speed | second |"
    )
    folder.write("HANDOFF.md", f"## Next\n- [completed] A\n- ~~B~~ done\n- C\n## Facts\n{tables}")
    folder.onward("import")
    assert [(e["text"], e["why"]) for e in folder.json("show")["entries"]] == [
        ("C", None),
        ("speed", "first"),
        ("speed", "second"),
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("：", ": ").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("# My notes\n\n" + text.replace("2026-05-02", "2026年5月2日")).encode(
            "utf-16"
        ),
    ],
)
def test_a_checkpoint_reads_the_same_however_it_is_saved(folder, save):
    (folder.root / "CHECKPOINT.MD").write_bytes(save(CHINESE))
    report = folder.json("resume")
    assert report["task"]["goal"] == "整理测试目录"
    assert by_kind(report) == {
        "blocker": ["是否保留夹具"],
        "next": ["补充说明"],
        "fact": ["git log 1a2b3c4"],
    }
    assert report["entries"][0]["date"][:10] == "2026-05-02"


@needs_data
def test_the_protocols_own_examples(folder):
    text = (SHARED / "protocols/kaggle-session-protocol.txt").read_text(encoding="utf-8")
    write(folder, dict(re.findall(r"(?s)File \d: `(\S+)`\s+```markdown\n(.*?)```", text)), "old/")
    assert [t["name"] for t in folder.json("import", "old")["tasks"]] == [
        "PTCG",
        "ROGII",
        "NeuroGolf",
    ]
    assert by_kind(folder.json("resume", "PTCG"))["rule"][0].startswith("DO NOT re-submit")
    assert re.search(r"Outlier.*10\.38.*19545", folder.onward("resume", "ROGII"))
    text = (SHARED / "protocols/session-checkpoint.txt").read_text(encoding="utf-8")
    folder.write("cp.md", text[text.index("# checkpoint") : text.index("No chat history")])
    report = folder.json("resume", "--from", "cp.md")
    assert "README" in report["task"]["goal"]
    assert set(by_kind(report)) == {"blocker", "next", "fact"}


@needs_data
@pytest.mark.parametrize("name", ["embedded-agent-bridge", "parameter-golf-zh", "sentinel-cleanup"])
def test_real_notes_keep_their_facts(name):
    _, results = benchmark.measure(SHARED / "corpus/notes" / name)
    assert [fact for facts in results.values() for fact, is_found in facts if not is_found] == []


@pytest.mark.parametrize(
    ("heading", "topic"),
    [
        ("Next 5 most useful tasks", "next"),
        ("Next session", "todo"),
        ("當前狀態", "status"),
        ("未決問題", "blocker"),
        ("決定事項", "decision"),
        ("Próximos pasos", "next"),
        ("Nächste Schritte", "next"),
        ("Следующие шаги", "next"),
        ("Règles", "rule"),
        ("목표", "goal"),
    ],
)
def test_headings_in_other_words_and_languages(heading, topic):
    assert heading_meanings.of_heading(heading) == topic
