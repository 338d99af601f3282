"""Features as Spec Kit, Kiro, OpenSpec, GSD and Ralph keep them."""

import json
import os
import time

import pytest

from onward.layouts.planning_checklists import of_boxes

STORIES = [
    {"id": "S3", "title": "Print a label", "priority": 10, "passes": False},
    {"id": "S1", "title": "Weigh a parcel", "priority": 1, "passes": True},
    {"id": "S2", "title": "Price a parcel", "priority": 2, "passes": False},
]
BOXES = "## Phase 1\n\n**Goal**: A scale\n\n- [x] Weigh a parcel\n- [ ] Price a parcel\n"
BOXES += "  - _Requirements: 1.2_\n- [ ] Print a label\n\n## Notes\n\n- Commit after each task\n"
TOOLS = {
    "Spec Kit": {
        "specs/004-post/tasks.md": BOXES,
        "specs/004-post/spec.md": "# Feature Specification: Post\n\n**Status**: Draft\n"
        '**Input**: User description: "Let shops send parcels"\n',
    },
    "Kiro": {
        ".kiro/specs/post/tasks.md": BOXES,
        ".kiro/specs/post/requirements.md": "# Needs\n## Introduction\nLet shops send parcels\n",
    },
    "OpenSpec": {
        "openspec/changes/post/tasks.md": BOXES,
        "openspec/changes/post/proposal.md": "## Why\nLet shops send parcels\n## Impact\nSmall\n",
        "openspec/changes/archive/2026-01-01-fax/tasks.md": "- [ ] Send a fax\n",
    },
    "GSD": {
        ".planning/ROADMAP.md": "- [ ] **Phase 1: Parcels**\n- [ ] **Phase 2: Print a label**\n"
        "### Phase 1\nPlans:\n- [x] 01-01: Weigh a parcel\n- [ ] 01-02: Price a parcel\n",
        ".planning/PROJECT.md": "# Post\n## What This Is\nLet shops send parcels\n",
        ".planning/STATE.md": "## Current Position\nPhase: 1 of 2\nPlan: 2 of 2 in current phase\n",
    },
    "Ralph": {
        "scripts/ralph/prd.json": json.dumps(
            {"description": "Let shops send parcels", "userStories": STORIES}
        ),
        "scripts/ralph/progress.txt": "## S1\n- Next: S1 again\n",
    },
}


def write(repo, files):
    for path, text in files.items():
        repo.write(path, text)


def line(repo, name, *arguments):
    lines = repo.onward("resume", *arguments).split("\n")
    return next(line for line in lines if line.startswith(f"{name}:"))


def tick(repo, path):
    text = repo.read(path).replace("[ ] Price", "[x] Price").replace("[ ] 01-02", "[x] 01-02")
    repo.write(path, text.replace('2, "passes": false', '2, "passes": true'))
    os.utime(repo.root / path, (time.time() + 5, time.time() + 5))


@pytest.mark.parametrize("tool", TOOLS)
def test_the_feature_is_found_and_followed_also_after_an_import(repo, tool):
    write(repo, TOOLS[tool])
    brief = repo.onward("resume")
    assert "Goal: Let shops send parcels." in brief
    assert "1 of 3 steps" in brief
    assert "Price a parcel" in line(repo, "Next")
    repo.onward("import")
    repo.onward("checkpoint", "--now", "Pricing")
    assert {path: repo.read(path) for path in TOOLS[tool]} == TOOLS[tool]
    tick(repo, next(iter(TOOLS[tool])))
    assert "2 of 3 steps" in repo.onward("resume")
    assert "Print a label" in line(repo, "Next")


PARKED = "- [ ] Phase 1: Fax\n- [ ] Phase 2: Weigh\n- [ ] Phase 3: Price\n"


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ("Stopped at: the scale\nNext: Ask the shops", "Ask the shops"),
        ("Phase: 2 of 3\n## Next Steps\n1. Ask the shops", "Ask the shops"),
        ("**Next phase:** 3 (Price)", "phase 3 (Price)"),
        ("**Phase:** 02 (Weigh)\n**Status:** Ready to plan\n\nNext: None", "Phase 2: Weigh"),
        ("Phase: 2 of 3\nPlan: 1 of 1\nStatus: Phase complete", "Phase 3: Price"),
        ("### Pending Todos\n- Ask the shops", "Phase 1: Fax"),
    ],
)
def test_what_gsd_s_state_says_beats_the_first_open_box(repo, state, expected):
    write(repo, {".planning/ROADMAP.md": PARKED, ".planning/STATE.md": state})
    assert line(repo, "Next").endswith(f": {expected}.")
    repo.onward("import")
    assert line(repo, "Next").endswith(f": {expected}.")


def test_an_imported_task_follows_gsd_s_state_until_a_later_action_is_saved(repo):
    write(repo, {".planning/ROADMAP.md": PARKED, ".planning/STATE.md": "Next: Buy a scale"})
    repo.onward("import")
    repo.write(".planning/STATE.md", "Next: Ask the shops")
    assert line(repo, "Next") == "Next: Ask the shops."
    repo.onward("checkpoint", "--next", "Ring the depot")
    assert line(repo, "Next") == "Next: Ring the depot."


def test_the_branch_chooses_and_else_what_is_begun_and_unfinished(repo):
    for name, boxes in {"1-done": "xx", "2-begun": "x ", "3-new": "  "}.items():
        steps = (f"- [{box}] Step {at} of {name}\n" for at, box in enumerate(boxes))
        repo.write(f"specs/{name}/tasks.md", f"# Tasks: Feature {name}\n{''.join(steps)}")
    assert line(repo, "Goal") == "Goal: Feature 2-begun."
    assert "--from 'specs/1-done" not in repo.onward("resume")
    repo.git("switch", "-qc", "feature/3-new")
    assert line(repo, "Goal") == "Goal: Feature 3-new."
    for name in ("3-new", "2-begun"):
        repo.onward("import", f"specs/{name}")
    assert {task["name"] for task in repo.json("tasks")["tasks"]} == {"2-begun", "3-new"}


def test_steps_come_and_go_with_the_checklist_and_a_ticked_next_action_is_over(repo):
    repo.write(path := ".kiro/specs/post/tasks.md", "- [ ] T1 Weigh\n- [ ] T2 Fax\n")
    repo.onward("import")
    repo.onward("checkpoint", "--next", "T1 with the new scale")
    repo.note("step", "Tell the shops")
    repo.write(path, "- [x] T1 Weigh\n- [ ] T3 Price\n")
    os.utime(repo.root / path, (time.time() + 5, time.time() + 5))
    steps = [entry["text"] for entry in repo.json("resume")["entries"]]
    assert steps == ["T3 Price", "Tell the shops"]


def test_only_the_boxes_that_are_work_are_steps():
    text = """<!-- - [ ] A sample -->
```
- [ ] A format
```
- [-] 1. Parent
  - [x] 1.1 Child, wrapped
    over two lines
  - [ ]* 1.2 Optional
\t- [ ] 1.3 Tabbed
- [x] 2. Closed parent
  - [ ] 2.1 Forgotten
- [a](link.md)
"""
    assert of_boxes(text.replace("\t", "  ")).steps == [
        ("1.1 Child, wrapped over two lines", True),
        ("1.3 Tabbed", False),
        ("2.1 Forgotten", True),
    ]


@pytest.mark.parametrize(("text", "cause"), [("{\n,", "not JSON on line 2"), ("{}", "userStories")])
def test_a_broken_list_of_stories_names_its_fault(repo, text, cause):
    repo.write("prd.json", text)
    assert cause in repo.error("resume", "--from", "prd.json")


def test_a_file_that_a_step_is_to_create_is_no_drift(repo):
    repo.write("specs/post/tasks.md", "- [ ] T1 Add the scale in app/scale.py\n")
    assert repo.json("resume")["drift"] == []
