import shlex

import pytest

from onward.cli.parser import parse
from onward.commands.table import COMMANDS
from onward.errors import UsageError


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_examples_that_parse(name):
    assert COMMANDS[name].examples
    for example in COMMANDS[name].examples:
        assert parse(shlex.split(example))[0] == name


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("note fact --why w x --stop", {"kind": "fact", "text": "x", "why": "w", "stop": True}),
        ("note fact -- --force", {"kind": "fact", "text": "--force"}),
        ("note fact '--force is bad'", {"kind": "fact", "text": "--force is bad"}),
        ("checkpoint --now=-x=1 --status -0.5", {"now": "-x=1", "status": "-0.5"}),
        ("checkpoint --now a --now '' --input -", {"now": "", "input": "-"}),
        ("checkpoint --next a --next=b --note {}", {"next": ["a", "b"], "notes": [{}]}),
        ("-C a --task t log --limit 3", {"folder": "a", "task": "t", "limit": 3}),
        ("log -Ca=b --json", {"folder": "a=b", "json": True}),
        ("show a --task a", {"task": "a"}),
        ("resolve a --cancel b", {"ids": ["a", "b"], "cancel": True}),
        ("recall rm -rf build --limit 2", {"query": "rm -rf build", "limit": 2}),
        ("check --keep pytest -h --keep", {"keep": True, "argv": ["pytest", "-h", "--keep"]}),
        ("check -- git log -- a", {"argv": ["git", "log", "--", "a"]}),
        ("continue --in codex -- -m x", {"host": "codex", "options": ["-m", "x"]}),
        ("experiment add A --metric 'b =1=2'", {"change": "A", "metrics": {"b": "1=2"}}),
        ("experiment run A -- a -h", {"change": "A", "argv": ["a", "-h"]}),
        ("counter --st s --int 2 status", {"state": "s", "interval": 2, "step": "status"}),
    ],
)
def test_a_line_is_read(line, given):
    assert parse(shlex.split(line))[1] == given


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("note fact", "TEXT is missing from `onward note KIND TEXT` (see `onward note --help`)"),
        ("export", "--layout is missing"),
        ("note fact two words", "too many arguments: words"),
        ("note fact x --wh y", "there is no option --wh"),
        ("check --json ls", "there is no option --json"),
        ("recall x --al", "there is no option --al"),
        ("note fact x --why", "--why needs a value"),
        ("note fact x --match -rf", "write --match=TEXT"),
        ("note fact x --stop=no", "--stop takes no value"),
        ("log --limit 0", "--limit needs a whole number above 0"),
        ("log --limit ²", "--limit needs a whole number above 0"),
        ("checkpoint --note {", "--note is not valid JSON"),
        ("experiment add A --param =1", "as NAME=VALUE"),
        ("experiment run A python train.py", "put -- before the command"),
        ("experiment run -- python train.py", "CHANGE is missing"),
        ("show a --task b", "two tasks are named"),
        ("--json show", "put options after the command"),
        ("experiment", "try `onward experiment --help`"),
        ("experiment best", "try `onward experiment --help`"),
        ("experiment lst", "try `onward experiment list`"),
    ],
)
def test_a_wrong_line_is_refused_with_the_way_out(line, message):
    with pytest.raises(UsageError) as refusal:
        parse(shlex.split(line))
    assert message in str(refusal.value)


def test_a_refusal_repeats_no_secret():
    with pytest.raises(UsageError) as refusal:
        parse(["note", "fact", "x", "password=hunter2hunter2"])
    assert "hunter2" not in str(refusal.value)
