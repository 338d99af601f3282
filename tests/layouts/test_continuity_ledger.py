"""CONTINUITY.md, in the forms in which agents write it."""

import pytest

from tests.protocols import by_kind

SECTIONS = {
    "Goal (incl. success criteria)": "Send parcels",
    "Constraints/Assumptions": "One carrier",
    "Key decisions": "Grams",
    "State": "",
    "Done": "Bought a scale",
    "Now": "Weighing",
    "Next": "Print a label",
    "Open questions (UNCONFIRMED if needed)": "Support letters?",
    "Working set (files/ids/commands)": "Ticket 12",
    "Receipts": "The depot rang",
}
UNDER_STATE = ("Done", "Now", "Next")


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("{}:\n- {}\n\n", None),
        ("{}:\n- {}\n", None),
        ("{}:\n{}\n", None),
        ("**{}**\n- {}\n", None),
        ("**{}:**\n\n1. {}\n\n", None),
        ("- {}:\n- {}\n", None),
        ("— {}:\n- {}\n", "- {}: {}\n"),
        ("- {}:\n  - {}\n", "  - {}:\n    - {}\n"),
        ("- **{}**:\n    - {}\n", "    - **{}**: {}\n"),
        ("{}:\n- {}\n", "  - {}:\n  - {}\n"),
        ("{}:\n  - {}\n", "  {}:\n    - {}\n"),
        ("## {}\n- {}\n", "### {}\n- {}\n"),
        ("## {}\n{}\n", "- {}:\n  - {}\n"),
    ],
)
def test_a_ledger_reads_the_same_in_any_form(folder, outer, inner):
    text = ""
    for label, said in SECTIONS.items():
        form = inner if inner and label in UNDER_STATE else outer
        text += form.format(label, said) if said else form.split("\n")[0].format(label) + "\n"
    folder.write("CONTINUITY.md", text)
    report = folder.json("resume")
    assert "Goal: Send parcels.\nNow: Weighing. 1 rule" in report["brief"]
    assert by_kind(report) == {
        "rule": ["One carrier"],
        "decision": ["Grams"],
        "next": ["Print a label"],
        "blocker": ["Support letters?"],
        "file": ["Ticket 12"],
    }
    assert '## Under "Done"\n- Bought a scale\n' in report["brief"]
    assert '## Under "Receipts"\n- The depot rang\n' in report["brief"]


def test_a_label_within_another_or_in_code_begins_no_section(folder):
    text = "```\nGoal: A sample\n```\nGoal: Send parcels\nNext:\n- Fix these:\n  - the scale\n- Pay"
    folder.write("CONTINUITY.md", f"{text}\n\nWritten at the depot.")
    report = folder.json("resume")
    assert "\n- Written at the depot." in report["brief"]
    assert report["task"]["goal"] == "Send parcels"
    assert by_kind(report) == {"next": ["Fix these: the scale", "Pay"]}


def test_the_newest_of_dated_lines_counts_and_a_log_gives_no_guesses(folder):
    lines = ["01 [USER] Goal: Send faxes", "02 [USER] Goal: Send parcels", "02 [CODE] Now: Pricing"]
    log = ["01 [TOOL] It is blocked by the depot. Do not ring them.", "02 [TOOL] The depot agreed."]
    snapshot, outcomes = ("".join(f"- 2026-03-{line}\n" for line in part) for part in (lines, log))
    folder.write(".agent/CONTINUITY.md", f"## Snapshot\n{snapshot}\n[OUTCOMES]\n{outcomes}")
    report = folder.json("resume")
    assert "Goal: Send parcels.\nNow: Pricing.\n" in report["brief"]
    assert '## Under "OUTCOMES"\n- 2026-03-02' in report["brief"]
    assert report["entries"] == []


def test_a_box_under_now_and_a_verdict_under_state_are_no_steps(folder):
    folder.write("CONTINUITY.md", "Goal: Send parcels\nState:\n- DONE\nNow:\n- [ ] Weighing")
    folder.onward("import")
    assert "Goal: Send parcels.\nNow: Weighing. DONE.\n" in folder.onward("resume")


def test_in_docs_only_a_file_with_a_ledger_s_labels_is_notes(folder):
    folder.write("docs/CONTINUITY.md", "# If the depot burns\n## Backups\nNever keep them there.")
    assert "No open task" in folder.onward("resume")
    folder.write("docs/CONTINUITY.md", "## Goal\nSend parcels")
    assert "Goal: Send parcels." in folder.onward("resume")


def test_a_long_section_crowds_out_no_other_and_what_is_left_out_is_counted(folder):
    done = "".join(f"- Weighed parcel {number} on the new scale\n" for number in range(500))
    folder.write("CONTINUITY.md", f"Goal: Send parcels\n## Done\n{done}## Odd\nThe depot rang")
    brief = folder.onward("resume")
    assert '## Under "Odd"\n- The depot rang\n' in brief
    assert f"Left out: {500 - brief.count('- Weighed')} entries" in brief
