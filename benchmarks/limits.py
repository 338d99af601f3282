"""Each stated limit, just under and just over, with a gigabyte of memory and a minute of CPU.

python -m benchmarks.limits
"""

import json

from benchmarks.common import CAP, cost, scratch_project
from onward.base import fs
from onward.hooks.host_call import MAX_PAYLOAD_BYTES
from onward.hosts.read_jsonl import MAX_LINE_BYTES
from onward.layouts import load_other_notes
from onward.repo.file_kinds import MAX_MANIFEST_FILES
from onward.repo.many_untracked import MOST_UNTRACKED
from onward.vault.file_copies import MAX_SNAPSHOT_BYTES
from onward.workspace.user_input import MAX_TEXT
from tests.hooked import Hooked
from tests.project import ONWARD
from tests.transcripts import Claude

LINE = "The pool holds five connections, which was too few for the nightly export of all orders"


def filled(size, form):
    """Repeat a numbered line until the text has this size."""
    return "".join(form.format(n, LINE) for n in range(size // len(form.format(10**5, LINE)) + 1))


def text(project, share):
    """A text; refused"""
    return ["note", "fact", (LINE * 300)[: int(MAX_TEXT * share)]]


def task_file(project, share):
    """A notes file; refused"""
    project.write(
        ".onward/tasks/t/task.md",
        "## Facts\n" + filled(int(fs.MAX_NOTES_BYTES * share), "- {:06} {}\n"),
    )
    return ["resume"]


def other_notes(project, share):
    """Another tool's notes; refused"""
    project.write(
        "HANDOFF.md", "## Next\n" + filled(int(load_other_notes.MAX_BYTES * share), "- {:06} {}\n")
    )
    return ["import", "HANDOFF.md"]


def table(project, share):
    """A table to import; refused"""
    project.write(
        "runs.csv", "name,auc\n" + filled(int(fs.MAX_TABLE_BYTES * share), '"{1}",0.{0:06}\n')
    )
    return ["experiment", "import", "runs.csv"]


def transcript_line(project, share):
    """A transcript's record; skipped"""
    Claude(project).user("Go on").say(LINE * int(MAX_LINE_BYTES * share / len(LINE)))
    return ["resume"]


def payload(project, share):
    """A hook's payload; ignored"""
    given = {"content": LINE * int(MAX_PAYLOAD_BYTES * share / len(LINE))}
    project.write(
        "../stdin",
        json.dumps(Hooked(project).payload("PreToolUse", tool_name="Write", tool_input=given)),
    )
    return ["hook", "claude-code"]


def snapshot(project, share):
    """A snapshot; the rest is named"""
    for number in range(int(MAX_SNAPSHOT_BYTES * share) >> 20):
        project.write(f"part{number}.py", str(number).ljust(2**20))
    return ["checkpoint"]


def untracked(project, share):
    """Untracked files; left out"""
    for number in range(int(MOST_UNTRACKED * share)):
        project.write(f"new/{number}.py", str(number))
    return ["checkpoint"]


def manifest(project, share):
    """Files without git; left out"""
    project.run("rm", "-rf", ".git", ".onward")
    for number in range(int(MAX_MANIFEST_FILES * share)):
        project.write(f"new/{number}.py", str(number))
    return ["start", "Without git"]


def measure(case, share):
    with scratch_project() as project:
        project.onward("start", "A task", "--name", "t")
        project.write("../stdin", "")
        status = 1 if share > 1 and case.__doc__.endswith("refused") else 0
        line = f"exec <../stdin 2>/dev/null; {CAP}"
        spent = cost(project, "sh", "-c", line, "-", ONWARD, *case(project, share), status=status)
    return f"{spent.cpu:.1f} s"


CASES = [
    text, task_file, other_notes, table, transcript_line, payload, snapshot, untracked, manifest,
]  # fmt: skip

if __name__ == "__main__":
    print("| Limit; beyond it | At 95% | At 105% |\n|---|---|---|")
    for case in CASES:
        print(f"| {case.__doc__} | {measure(case, 0.95)} | {measure(case, 1.05)} |", flush=True)
