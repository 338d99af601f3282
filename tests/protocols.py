"""Notes in each layout, made up for the tests."""

NEMO = {
    "session/20260301_090000/session_state.md": """\
# Session State
- Session: 20260301_090000
- Branch: main
- Started: 2026-03-01 09:00
- Updated: 2026-03-01 17:30

## Goal
Move the orders API to SQLAlchemy 2.0.

## Current Subtask
Converting the invoices.

## Loaded Skills
- `testing` - run the real database.

## Current Status
The models are converted.

## Plan
- [x] Pin the version
- [ ] Convert the refunds

## Assumptions
- The pool size is enough.

## Blockers
- None known.

## Weather
It rained all day.
""",
    "session/20260301_090000/timeline.md": """\
# Timeline

## 2026-03-01 09:10
- User asked: start the migration
- Decision: keep the declarative base, since the admin reads it
""",
    "session/20260301_090000/files.md": "# Files\n\n## Changed\n- `app/db.py` - the new engine\n",
    "session/20260301_090000/handoff.md": """\
# Handoff

## Resume From Here
Half of the repositories are converted.

## Next Actions
- Convert app/repos/invoices.py:40-95
- Run the whole suite

## Watch Outs
- Keep the sync engine.
- Tried the future shim, but it hides the warnings.
""",
}
KAGGLE = {
    "session_state.md": """\
# Session State
- Session: 20260410_080000
- Updated: 2026-04-10 18:00

## Goal
Reach the top 50 in Birds.

## Blockers
- The GPU quota is used up

## Next Actions
- [ ] Apr 14: Look at the Birds board
""",
    "timeline.md": """\
# Timeline (append-only)

## 2026-04-10 08:00 — Start
- Read the forum

## 09:15 — Wells score
- Decision: drop the stacker
""",
    "experiments.md": """\
# Experiment Log

| # | Timestamp | Competition | Change | OOF | LB | Verdict |
|---|---|---|---|---|---|---|
| 1 | 04-02 09:30 | Birds | Small CNN | — | 500→640 | converging |
| 2 | 04-09 00:51 | Wells | Stacker | 9.12 | 21040 | broken |
""",
    "handoff.md": """\
# Handoff — Resume Instructions

## TL;DR
Birds is converging. Wells has a bug in the stacker.

## If Resuming Birds
- DO NOT submit again (it resets the rating)
- Next action: wait for the rating

## If Resuming Wells
- Quantising failed (the kernel has no int8)
- Consider: clip the predictions
""",
}
CHINESE = "# checkpoint 2026-05-02\n当前任务：整理测试目录\n已完成：删除旧脚本\n未决：是否保留夹具\n下一步：补充说明\n证据：git log 1a2b3c4\n"  # noqa: E501


def write(project, files, under=""):
    for name, text in files.items():
        project.write(under + name, text)


def by_kind(report):
    kinds = {}
    for entry in report["entries"]:
        kinds.setdefault(entry["kind"], []).append(entry["text"])
    return kinds
