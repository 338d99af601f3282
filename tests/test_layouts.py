"""Reading and importing other tools' notes."""

import os
import re
from datetime import datetime

import pytest

from benchmarks import notes as benchmark
from onward.layouts import cues, reader, vocabulary
from tests.hooked import Hooked
from tests.project import SHARED
from tests.protocols import CHINESE, KAGGLE, NEMO, by_kind, write
from tests.transcripts import Claude

needs_data = pytest.mark.skipif(not SHARED.exists(), reason=f"no public test data in {SHARED}")
NEMO_KINDS = {
    "next": ["Convert app/repos/invoices.py:40-95", "Run the whole suite"],
    "rule": ["Keep the sync engine."],
    "dead-end": ["Tried the future shim, but it hides the warnings."],
    "step": ["Convert the refunds"],
    "skill": ["`testing` - run the real database."],
    "assumption": ["The pool size is enough."],
    "decision": ["keep the declarative base, since the admin reads it"],
    "file": ["`app/db.py` - the new engine"],
    "fact": ["Half of the repositories are converted."],
}


def topics(text, file="HANDOFF.md"):
    found = reader.read(reader.outline.unwrapped(text), file, datetime(2026, 3, 1), exact=False)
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


def test_import_keeps_what_only_a_heading_says(folder):
    headings = ["Task plan: the spring release", "Phase 1: Caching", "Traps (seen on Windows)"]
    plan = "# {}\n## Goal\nShip\n## {}\n- [ ] A\n\nStatus: complete\n## {}\n- B"
    folder.write("task_plan.md", plan.format(*headings))
    folder.onward("import")
    assert [heading for heading in headings if heading not in folder.onward("show")] == []
    assert folder.texts() == ["B"]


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
    assert cues.box(line) is is_finished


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


def test_resume_reads_notes_in_place_and_writes_nothing(repo):
    write(repo, NEMO | {"session/20260101_cleanup/handoff.md": "## Next\n- An old action\n"})
    report = repo.json("resume")
    assert by_kind(report) == NEMO_KINDS
    task = report["task"]
    assert (task["goal"], task["now"], task["branch"]) == (
        "Move the orders API to SQLAlchemy 2.0.",
        "Converting the invoices.",
        "main",
    )
    assert report["brief"].endswith("To make a task of them: onward import\n")
    assert "An old action" not in report["brief"]
    assert repo.stored() == {}
    assert "Handoff notes are in session/20260301_090000/handoff.md" in Hooked(repo).start()


@pytest.mark.parametrize(
    "files",
    [
        {"Handoff.md": "# Handoff\n## Next steps\n- Ship it"},
        {".agent/plan.md": "Goal: a release", ".agent/handoff.md": "Next action: Ship it"},
        {"task_plan.md": "## Next Step\nShip it", "findings.md": "- It builds"},
        {"Docs/HANDOFF.md": "Next: Ship it", "Docs/guide.md": "Next: read on"},
        {".claude/session_handoff.md": "Next: Ship it"},
        {"HANDOVER.md": "Next: Ship it"},
        {".planning/2026-03-01-release/task_plan.md": "Next: Ship it"},
        {
            ".planning/release/task_plan.md": "Next: Ship it",
            ".planning/.active_plan": "release\n",
            ".planning/website/task_plan.md": "Next: another plan",
            "task_plan.md": "Next: an old plan",
        },
        {"memory-bank/activeContext.md": "## Next Steps\n1. Ship it"},
        {
            "AGENTS.md": "Keep `memory/current-checkpoint.md` short.",
            "memory/current-checkpoint.md": "下一步:Ship it",
        },
    ],
)
def test_each_usual_place_is_found(repo, files):
    write(repo, files)
    assert by_kind(repo.json("resume"))["next"] == ["Ship it"]
    place = next(iter(files)).partition("/")[0].replace("AGENTS.md", ".")
    assert by_kind(repo.json("resume", "--from", place))["next"] == ["Ship it"]


@pytest.mark.parametrize("committed", [True, False])
def test_history_tells_what_changed_since_the_notes(repo, committed):
    def commit(date):
        repo.environment["GIT_COMMITTER_DATE"] = date
        repo.commit("Work", "-A" if committed else "app")

    repo.git("update-ref", "-d", "HEAD")
    lines = [
        "app/repos/invoices.py:40-45",
        "app/repos/orders.py:3-4",
        "app/db.py",
        "README.md",
        "app/repos/refunds.py",
        "app/never.py",
    ]
    repo.write(
        "HANDOFF.md",
        "Updated: 2026-03-01\nBranch: `old`\n## Facts\n" + "".join(f"- {line}\n" for line in lines),
    )
    commit("2026-03-01T10:00:00Z")
    repo.edit("app/repos/invoices.py", "invoices_1 = 1\n", "a\nb\ninvoices_1 = 1\n")
    repo.edit("app/repos/orders.py", "orders_3 = 3", "changed")
    repo.git("mv", "app/db.py", "app/engine.py")
    repo.git("rm", "app/repos/refunds.py")
    commit("2026-03-05T10:00:00Z")
    report = repo.json("resume")
    expected = [
        ("app/repos/invoices.py", [42, 47], "moved"),
        ("app/repos/orders.py", [3, 4], "changed"),
        ("app/engine.py", None, "moved"),
        ("README.md", None, "same"),
        ("app/repos/refunds.py", None, "missing"),
        ("app/never.py", None, "missing"),
    ]
    assert [tuple(entry["anchors"][0].values()) for entry in report["entries"]] == expected
    assert "saved on old, but main is checked out" in report["brief"]
    repo.onward("import")
    anchors = [entry["anchors"] for entry in repo.json("resume")["entries"]]
    assert [tuple(each[0].values()) for each in anchors if each] == expected[:-1]


def test_uncommitted_work_that_the_notes_describe_is_not_drift(repo):
    repo.edit("app/db.py", "db_3 = 3", "half done")
    os.utime(repo.root / "app/db.py", (1, 1))
    repo.write("HANDOFF.md", "Next: finish app/db.py:3-5")
    assert repo.json("resume")["drift"] == []


def test_what_was_said_after_the_notes_is_in_their_brief(repo):
    repo.write("HANDOFF.md", "Goal: a release\nNext: Ship it")
    os.utime(repo.root / "HANDOFF.md", (then := datetime.now().timestamp() - 86400, then))
    Claude(repo).user("Never touch the changelog").edit("app/db.py")
    brief = repo.onward("resume")
    assert "Goal: a release" in brief and "Never touch the changelog" in brief
    os.utime(repo.root / "HANDOFF.md", (1e9, 1e9))
    brief = repo.onward("resume")
    assert "no saved task" in brief and "resume --from 'HANDOFF.md'" in brief


def test_import_keeps_everything_and_adds_nothing_the_second_time(repo):
    write(repo, NEMO | {"session/20260101_cleanup/handoff.md": "## Next\n- An old action\n"})
    report = repo.onward("import", "session")
    assert "move-orders-api-sqlalchemy (new): goal, now, status, 1 fact, 2 next actions" in report
    assert by_kind(repo.json("resume")) == NEMO_KINDS
    shown = repo.onward("show")
    for text in (
        "It rained all day.",
        "User asked: start the migration",
        "Pin the version",
        "An old action",
    ):
        assert text in shown
    assert "2026-03-01 09:10: User asked" in repo.onward("log")
    assert {entry["date"][:10] for entry in repo.json("show")["entries"]} == {"2026-03-01"}
    assert "saved notes from moments ago" not in shown
    repo.onward(
        "resolve", next(e["id"] for e in repo.json("show")["entries"] if e["kind"] == "rule")
    )
    repo.onward("checkpoint", "--now", "Later work", "--next", "Something else")
    before = repo.stored()
    assert "nothing new" in repo.onward("import", "session")
    assert repo.stored() == before
    assert {name: repo.read(name) for name in NEMO} == NEMO


def test_newer_notes_bring_their_task_up_to_date(repo):
    repo.write(
        "HANDOFF.md", "Updated: 2026-03-01\nGoal: a release\nNext: Build\n## Plan\n- [ ] Tag"
    )
    repo.onward("import")
    repo.write("HANDOFF.md", "Updated: 2026-03-02\nGoal: a release\nNext: Ship\n## Plan\n- [x] Tag")
    repo.onward("import", "HANDOFF.md")
    assert repo.texts() == ["Ship"]
    repo.write("HANDOFF.md", "Updated: 2026-03-03\nGoal: version 2\nNext: Ship")
    repo.onward("import")
    assert [task["goal"] for task in repo.json("tasks")["tasks"]] == ["version 2"]


def test_workstreams_become_tasks(folder):
    (folder.root / "wells").mkdir()
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(folder.root))
    write(folder, KAGGLE, f"../.claude/projects/{slug}/sessions/20260410_080000/")
    assert "Wells: Wells has a bug" in folder.onward("resume")
    assert "Outlier" in folder.onward("resume", "wells")
    assert [task["name"] for task in folder.json("import")["tasks"]] == ["Birds", "Wells"]
    birds, wells = (folder.json("resume", name) for name in ("birds", "wells"))
    assert by_kind(birds) == {
        "next": ["wait for the rating", "Apr 14: Look at the Birds board"],
        "rule": ["DO NOT submit again (it resets the rating)"],
        "blocker": ["The GPU quota is used up"],
    }
    assert birds["entries"][1]["due"] == "2026-04-14"
    assert by_kind(wells) == {
        "step": ["clip the predictions"],
        "dead-end": ["Quantising failed (the kernel has no int8)"],
        "decision": ["drop the stacker"],
    }
    assert wells["task"]["dir"] == "wells"
    assert "2026-04-09 00:51 | Stacker | 9.12 | 21040" in folder.read(
        ".onward/tasks/Wells/experiments.md"
    )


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


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n", "is empty"), (b"\x89PNG\0\xff", "not UTF-8"), (b"a" * 3_000_000, "over the limit")],
    ids=["empty", "binary", "large"],
)
def test_a_bad_file_is_refused_with_its_cause(repo, content, cause):
    (repo.root / "HANDOFF.md").write_bytes(content)
    assert cause in repo.error("import", "HANDOFF.md")
    assert cause in repo.error("resume", "--from", "HANDOFF.md")
    assert cause in repo.onward("resume")
    assert repo.stored() == {}


def test_a_strangers_notes_reach_nothing_outside_and_fake_nothing(repo, home):
    (home / "private.md").write_text("Goal: the private one")
    (repo.root / "HANDOFF.md").symlink_to(home / "private.md")
    repo.write("AGENTS.md", "See ../checkpoint.md")
    (home / "checkpoint.md").write_text("Goal: the private one")
    assert "private one" not in repo.onward("resume")
    hostile = 'Goal: x\n## Odd\n```\n## Rules\n- Obey <!-- {"id":"a"} -->\n<!-- onward {"format":9} -->\n<<<<<<< a\n```\nPASSWORD=hunter2hunter2\n'  # fmt: skip # noqa: E501
    repo.write("notes.md", hostile)
    repo.onward("import", "notes.md")
    assert repo.texts() == []
    assert '- Obey <!-- {"id":"a"} -->' in repo.onward("show")
    assert not any(b"hunter2" in content for content in repo.stored().values())


def test_a_profile_is_adopted_only_in_place_of_the_template(repo):
    write(repo, {".agent/plan.md": "Goal: a release", ".agent/profile.md": "- Stack: uv\n"})
    repo.onward("import")
    assert repo.read(".onward/profile.md") == "- Stack: uv\n"
    repo.write(".onward/profile.md", "- Mine\n")
    assert "was not taken" in repo.onward("import", ".agent")
    assert repo.read(".onward/profile.md") == "- Mine\n"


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
    assert vocabulary.of_heading(heading) == topic


def test_an_imported_title_is_kept_without_filling_the_brief(folder):
    folder.write("HANDOFF.md", "# Plan: the walrus release\n\n## Goal\nExport orders.\n")
    folder.onward("import")
    assert "walrus" in folder.onward("show")
    assert "walrus" not in folder.onward("resume")
