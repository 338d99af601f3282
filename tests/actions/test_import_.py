import re

from tests.protocols import KAGGLE, NEMO, by_kind, write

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


def test_import_keeps_what_only_a_heading_says(folder):
    headings = ["Task plan: the spring release", "Phase 1: Caching", "Traps (seen on Windows)"]
    plan = "# {}\n## Goal\nShip\n## {}\n- [ ] A\n\nStatus: complete\n## {}\n- B"
    folder.write("task_plan.md", plan.format(*headings))
    folder.onward("import")
    assert [heading for heading in headings if heading not in folder.onward("show")] == []
    assert folder.texts() == ["B"]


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


def test_a_profile_is_adopted_only_in_place_of_the_template(repo):
    write(repo, {".agent/plan.md": "Goal: a release", ".agent/profile.md": "- Stack: uv\n"})
    repo.onward("import")
    assert repo.read(".onward/profile.md") == "- Stack: uv\n"
    repo.write(".onward/profile.md", "- Mine\n")
    assert "was not taken" in repo.onward("import", ".agent")
    assert repo.read(".onward/profile.md") == "- Mine\n"


def test_an_imported_title_is_kept_without_filling_the_brief(folder):
    folder.write("HANDOFF.md", "# Plan: the walrus release\n\n## Goal\nExport orders.\n")
    folder.onward("import")
    assert "walrus" in folder.onward("show")
    assert "walrus" not in folder.onward("resume")
