import os
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from onward.actions.checkpoint import checkpoint
from onward.actions.export import export
from onward.actions.import_ import import_
from onward.actions.show import show
from onward.layout_table import WRITABLE
from onward.workspace.workspace import Workspace
from tests.protocols import by_kind
from tests.transcripts import Claude

KINDS = ("next", "rule", "decision", "dead-end", "blocker")
PIECES = [
    *"ab 中|`*_#<>&\\[]-:：.\n", "Do not ", "None known.", "Goal: ", "Why: ", "<br>", "1. ", "[x] ",
    "<!--", "tried, but ", "&lt;", "```", "If Resuming b", "_ _ _", "  ",
]  # fmt: skip


texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)


def essence(folder):
    report = show(Workspace(folder)).data
    entries = [(e["kind"], e["text"], e["why"]) for e in report["entries"] if e["kind"] in KINDS]
    return [report["task"][f] for f in ("goal", "now", "status")], sorted(
        entries, key=lambda e: e[0]
    )


@settings(max_examples=int(os.environ.get("ONWARD_FUZZ", "25")))
@example("Goal: x", "Next: y", [(kind, "None known.", "Rule: z") for kind in KINDS])
@given(
    texts,
    texts,
    st.lists(st.tuples(st.sampled_from(KINDS), texts, texts | st.just("")), max_size=8),
)
def test_export_then_import_gives_the_same_task(goal, now, notes):
    with tempfile.TemporaryDirectory() as source:
        objects = [{"kind": kind, "text": text, "why": why} for kind, text, why in notes]
        checkpoint(Workspace(source), goal=goal, now=now, notes=objects)
        for layout in WRITABLE:
            with tempfile.TemporaryDirectory() as target:
                export(Workspace(source), layout, target)
                import_(Workspace(target), ".")
                assert essence(target) == essence(source), layout


def headings(path):
    return re.findall(r"(?m)^#+ (.*)", Path(path).read_text())


def test_nemo_has_the_templates_files_and_one_folder_per_conversation(task):
    agent = Claude(task).user("Go on")
    task.note("rule", "Keep the sync engine", "--why", "async is apart")
    first = task.json("export", "--layout", "nemo", agent=agent, env={"TZ": "Asia/Tokyo"})["folder"]
    assert re.fullmatch(r"\d{8}_\d{6}", os.path.relpath(first, task.root / "session"))
    assert {
        name: headings(f"{first}/{name}")[:9] for name in os.listdir(first) if "time" not in name
    } == {
        "session_state.md": [
            "Session State",
            "Goal",
            "Current Subtask",
            "Loaded Skills",
            "Current Status",
            "Plan",
            "Assumptions",
            "Blockers",
        ],
        "files.md": ["Files", "Inspected", "Changed", "Generated"],
        "handoff.md": ["Handoff", "Resume From Here", "Next Actions", "Watch Outs"],
    }
    assert (
        "- Keep the sync engine\n  - Why: async is apart" in Path(first, "handoff.md").read_text()
    )
    assert task.json("export", "--layout", "nemo", agent=agent)["folder"] == first
    assert task.json("export", "--layout", "nemo")["folder"] != first
    before = task.stored()
    assert "nothing new" in task.onward("import", "session")
    assert task.stored()[".onward/tasks/migrate/task.md"] == before[".onward/tasks/migrate/task.md"]


def test_kaggle_hands_off_every_workstream(folder, home):
    for name in ("birds", "wells"):
        folder.onward("start", f"Win {name}", "--name", name)
        folder.note("rule", f"Never resubmit {name}")
        folder.write(
            f".onward/tasks/{name}/experiments.md",
            f"| Change | OOF | auc |\n|-|-|-|\n| {name} a\\|b | 1.5 | 2 |",
        )
    place = Path(folder.json("export", "--layout", "kaggle")["folder"])
    assert place.parents[2] == home / ".claude/projects"
    assert headings(place / "handoff.md")[1:] == ["TL;DR", "If Resuming wells", "If Resuming birds"]
    assert (
        "| Competition | Change | OOF | LB | Verdict | auc |"
        in (place / "experiments.md").read_text()
    )
    (home / "other").mkdir()
    folder.onward("import", place, cwd="../other")
    report = folder.json("show", "birds", cwd="../other")
    assert (report["task"]["goal"], by_kind(report)) == (
        "Win birds",
        {"rule": ["Never resubmit birds"]},
    )
    assert "birds a|b · OOF 1.5, auc 2" in report["brief"]


def test_no_file_of_someone_elses_is_overwritten(task, home):
    task.write(".agent/profile.md", "mine")
    task.write(".agent/plan.md", "mine")
    assert "is not Onward's" in task.error("export", "--layout", "agent")
    assert sorted(os.listdir(task.root / ".agent")) == ["plan.md", "profile.md"]
    os.unlink(task.root / ".agent/plan.md")
    task.onward("export", "--layout", "agent")
    task.edit(".agent/handoff.md", "## Next action\n", "## Next action\n- Typed by a teammate\n")
    assert "was edited since" in task.error("export", "--layout", "agent")
    task.onward("import", ".agent")
    assert task.texts() == ["Typed by a teammate"]
    assert task.read(".agent/profile.md") == "mine"
    (task.root / "session").symlink_to(home)
    assert "symbolic link" in task.error("export", "--layout", "nemo")


def test_the_config_keeps_layouts_up_to_date_without_causing_drift(task, home):
    task.write(".onward/config.toml", 'export = ["checkpoint", "nemo", "kaggle"]')
    task.onward("check", "--", "true")
    for action in ("First", "Second"):
        assert "outside the project" in task.call("checkpoint", "--next", action).stderr
    assert "## Next actions\n- Second\n" in task.read("checkpoint.md")
    assert not (home / ".claude").exists()
    report = task.json("resume")
    assert (report["drift"], report["changes"], report["checks"][0]["state"]) == ([], [], "current")


@pytest.mark.parametrize("layout", WRITABLE)
def test_exported_files_are_no_change_but_their_neighbours_are(task, layout):
    task.onward("experiment", "add", "Baseline", "--metric", "oof=0.8")
    folder = Path(task.json("export", "--layout", layout, "--to", ".")["folder"])
    (folder / "mine.md").write_text("Not exported\n")
    changed = [change["path"] for change in task.json("resume")["changes"]]
    assert changed == [(folder / "mine.md").relative_to(task.root).as_posix()]


def test_a_teammate_s_newer_export_brings_its_news_and_one_s_own_brings_nothing(task, tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    other = Workspace(theirs)
    task.note("event", "Met the vendor")
    for rule in ("First rule", "Second rule"):
        task.note("rule", rule)
        task.onward("export", "--layout", "nemo", "--to", theirs)
        import_(other, "session")
    assert [text for _, text, _ in essence(theirs)[1]] == ["First rule", "Second rule"]
    export(other, "nemo", str(back := tmp_path / "back"))
    task.onward("import", back / "session")
    for root in (theirs, task.root):
        assert (root / ".onward/tasks/migrate/timeline.md").read_text().count("the vendor") == 1
    task.onward("export", "--layout", "agent")
    task.edit(".onward/tasks/migrate/task.md", "Second rule", "Reworded")
    assert task.json("import", ".agent")["tasks"][0]["added"] == {}
