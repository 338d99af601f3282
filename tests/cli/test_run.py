"""Help, completion, the terminal, the demo, and what each command may import."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from onward import __version__
from onward.commands.table import COMMANDS
from tests.project import ONWARD
from tests.transcripts import Claude

# Each costs a tenth or more of Python's own start-up.
COSTLY = {
    "argparse",
    "dataclasses",
    "pathlib",
    "tempfile",
    "tomllib",
    "subprocess",
    "shutil",
    "logging",
    "uuid",
}
IMPORTS = """
import sys
before = set(sys.modules)
from onward.cli.main import main
main(sys.argv[1:])
print(*{name.partition(".")[0] for name in set(sys.modules) - before}, file=sys.stderr)
"""


@pytest.mark.parametrize(
    "arguments",
    [["note", "fact", "Plain words"], ["checkpoint", "--next", "Edit app/db.py:3-9"], ["resume"]],
)
def test_frequent_commands_load_only_the_cheap_standard_library(task, arguments):
    Claude(task).user("Never use tabs").edit("app/db.py").run("pytest", "1 passed in 1s")
    loaded = set(task.run(sys.executable, "-c", IMPORTS, *arguments).stderr.split())
    assert loaded - sys.stdlib_module_names == {"onward"}
    assert loaded & COSTLY == set()


def test_version_and_help(folder):
    assert folder.onward("--version") == f"onward {__version__}\n"
    assert folder.run(ONWARD).stdout == folder.onward("--help")
    assert folder.onward("help", "note") == folder.onward("note", "--help")
    assert "examples:\n  onward note rule" in folder.onward("note", "--help")


def test_bash_completes_commands_and_options(folder):
    folder.write("completion.sh", folder.onward("completion", "bash"))
    for line, expected in (("onward chec", "check checkpoint"), ("onward resume --sh", "--short")):
        words = line.split()
        script = (
            f". ./completion.sh; COMP_WORDS=({line}); COMP_CWORD={len(words) - 1};"
            '$(complete -p onward | sed "s/.*-F //; s/ .*//"); echo "${COMPREPLY[@]}"'
        )
        assert sorted(folder.run("bash", "-c", script).stdout.split()) == expected.split()


@pytest.mark.parametrize("shell", ["zsh", "fish", "tcsh"])
def test_other_shells_get_a_script(folder, shell):
    assert "checkpoint" in folder.onward("completion", shell)


def in_terminal(project, *arguments, **variables):
    reader, writer = os.openpty()
    env = project.environment | {"TERM": "xterm-256color", "COLUMNS": "60"} | variables
    with subprocess.Popen([ONWARD, *arguments], cwd=project.root, env=env, stdout=writer):
        os.close(writer)
        output = b""
        with suppress(OSError):
            while chunk := os.read(reader, 4096):
                output += chunk
    os.close(reader)
    return output.decode()


def test_a_terminal_gets_colour_and_a_pipe_gets_markdown(task):
    task.note("rule", "Keep __init__.py and [red]<T>[/red] as they are")
    colour = r"\x1b\[(?:\d+;)*3\dm"
    assert re.search(colour, in_terminal(task, "resume"))
    plain = in_terminal(task, "resume", NO_COLOR="1")
    assert not re.search(colour, plain)
    assert "Keep __init__.py and [red]<T>[/red] as they are" in plain
    assert "\x1b" not in task.onward("resume", env={"FORCE_COLOR": "1"})


def test_a_checked_command_still_sees_a_terminal(task):
    assert in_terminal(task, "check", "--", "sh", "-c", "test -t 1 && echo yes") == "yes\r\n"


def test_a_reader_that_leaves_early_causes_no_error(task):
    task.notes([{"kind": "fact", "text": f"{n} " + "x" * 1000} for n in range(200)])
    assert task.run("sh", "-c", "onward show | head -1").stderr == ""


def test_the_demo_passes_a_rule_and_the_work_to_another_agent_and_leaves_nothing(folder, home):
    output = folder.run(ONWARD, "demo", env={"TMPDIR": str(folder.root)}).stdout
    opening, _, brief = output.partition("\n# 2. ")[2].partition("\n# 3. ")
    assert "- Add a changelog line with each commit (learnt from the user's words" in opening
    assert "Cut off by a usage limit" in opening
    assert "Goal: Add partial refunds" in brief
    assert "gave 1 passed, 1 failed" in brief
    assert "Next I will round to whole cents" in brief
    assert list(home.rglob("*")) == [folder.root]


def test_the_command_that_a_kept_demo_suggests_works(folder):
    output = folder.run(ONWARD, "demo", "--keep", env={"TMPDIR": str(folder.root)}).stdout
    assert "From now on" in folder.run("sh", "-c", output.rpartition("Try: ")[2]).stdout


def test_the_help_has_a_dozen_commands_and_says_how_to_list_the_rest(folder):
    def listed(*arguments):
        return re.findall(r"(?m)^    (\w+(?: \w+)?)  ", folder.onward(*arguments))

    assert len(listed("--help")) == 12
    assert "onward help --all" in folder.onward("--help")
    assert listed("help", "--all") == listed("--help", "--all") == list(COMMANDS)
    assert listed("experiment", "--help") == [name for name in COMMANDS if " " in name]


def test_bare_onward_says_where_a_project_stands(repo):
    assert repo.run(ONWARD).stdout.startswith("No open task here")
    Claude(repo).user("Fix the rounding of refunds").edit("app/db.py").run_out()
    assert repo.run(ONWARD).stdout.startswith("Goal: Fix the rounding of refunds")
    repo.onward("start", "Export orders")
    assert repo.onward("status") in repo.run(ONWARD, "-C", repo.root, cwd="..").stdout


def test_bare_onward_knows_a_project_without_git(folder):
    Claude(folder).user("Fix the rounding of refunds").edit("db.py").run_out()
    assert folder.run(ONWARD).stdout.startswith("Goal: Fix the rounding of refunds")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("resum", "resume"), ("chekpoint", "checkpoint"), ("experiment lst", "experiment list")],
)
def test_an_unknown_command_suggests_the_nearest(folder, typed, meant):
    assert f"try `onward {meant}`" in folder.error(*typed.split(), status=2)


@pytest.mark.parametrize("output", [">/dev/full", ">&-", "| true"])
def test_output_that_cannot_be_written_gives_no_traceback(task, output):
    errors = task.run("sh", "-c", f"onward resume {output}", status=None).stderr.splitlines()
    assert len(errors) <= 1
    assert ("space" in "".join(errors)) == ("full" in output)
