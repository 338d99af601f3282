"""A user's way through every command, with every flag."""

import json
import shlex

from tests.project import pytest_like
from tests.transcripts import Claude

NOTES = "# Handoff\n\n## Goal\nExport the orders\n\n## Next steps\n- Quote the fields\n"
# Leaves one of everything that can be stored.
WORK = """
start 'Move the orders API' --name migrate --done-when 'tests pass' --out-of-scope async
note rule 'Keep the <sync> engine' --why 'a separate PR' --quote 'keep the sync engine'
note rule 'No force push' --match 'push -f' --stop --until 2999-01-01 --project --source user
note fact '连接池有五个连接' --source tool --evidence 'the log' --at app/db.py:3-9
note step 'Pin the version' --done
note step 'Convert app/repos/invoices.py:40-95' --due 2999-01-01 --task migrate
note dead-end 'The future shim for orders'
note permission 'May delete the cache' --until 2999-01-01
note blocker 'No test database'
note event 'The staging server moved'
resolve 'No test database' --why 'it is up' --task migrate
check --keep --task migrate -- sh test.sh
experiment add Wider --metric oof=0.8 --param lr=0.1 --verdict keep --higher oof --lower loss
experiment add Deeper --metric oof=0.7 --date 2026-01-31 --task migrate
experiment set 1 --metric lb=0.79 --param seed=1 --verdict keep --change 'Wider net' --higher lb
experiment set 2 --lower loss --date 2026-01-30 --task migrate
checkpoint --now Invoices --status 'Half done' --next 'Edit app/db.py:1-3' --done 'Read the guide'
start 'Tidy the orders' --task tidy --dir app
note lesson 'Orders API tests need a warm cache'
finish --outcome Merged --task tidy
switch migrate
"""
CORRECTIONS = """
note decision 'Use select()' --supersedes {fact}
checkpoint --input input.json --goal 'Move the orders API to 2.0' --task migrate
"""
AFTER_MORE_WORK = """
resume migrate --budget 9000
resume --short --task migrate
resume --from {transcript}
resume --from HANDOFF.md
show migrate
show --task migrate
verify --task migrate
tasks --all
log --limit 5 --task migrate
recall orders --limit 5 --all-projects
experiment import results.csv --task migrate
experiment list --sort oof --filter 'oof>0.1' --limit 5 --all
experiment list --csv --task migrate
experiment plot --out scores.svg --metric oof --task migrate
report --out page.html --no-open --task migrate
history --limit 2 --task migrate
history --project
snapshots
restore --dry-run --task migrate
restore 1
sync origin --ref refs/onward/other
export --layout nemo --to exported --task migrate
undo --task migrate
undo --project
forget {fact} --yes --task migrate
continue --in codex --dry-run --task migrate -- --model any
import HANDOFF.md --task migrate
start 'Test the orders API with a warm cache'
counter --state state.json --interval 2 tick --turn-key one
counter --state state.json status
counter --state state.json complete --checkpoint HANDOFF.md
init --agent claude-code --instructions --yes
init --agent codex --user --dry-run
update --yes --dry-run
doctor
uninstall --project --yes
uninstall --user --dry-run
skill --zip skill.zip
completion bash
hook claude-code Stop
purge --yes -C .
"""
WITHOUT_JSON = ("check", "continue", "skill", "completion", "hook", "counter")


def prepare(project):
    project.write("test.sh", pytest_like(97, 21))
    project.commit("Add tests")
    project.write("new.py", "uncommitted = True\n")


def work(project):
    """Returns the conversation, and what each command printed."""
    prepare(project)
    agent = Claude(project).user("Move the API, and keep the sync engine. Never drop a column.")
    return agent, _play(project, WORK, agent)


def everything(project):
    """What each command line printed, as JSON where it can."""
    agent, printed = work(project)
    project.run("git", "init", "--bare", project.home / "remote")
    project.git("remote", "add", "origin", str(project.home / "remote"))
    project.write("input.json", json.dumps({"next": ["Go on"], "notes": [_NOTE]}))
    project.write("results.csv", "change,oof\nSmaller,0.6\n")
    project.write("HANDOFF.md", NOTES)
    fact = next(output["id"] for line, output in printed.items() if line.startswith("note fact"))
    names = {"fact": fact, "transcript": agent.path}
    printed |= _play(project, CORRECTIONS, agent, **names)
    agent.user("Always use UTC").plan({"Convert refunds": "in_progress"})
    agent.edit("app/repos/refunds.py").run("pytest", "3 passed in 1s").begin("make")
    (project.root / "new.py").unlink()
    return printed | _play(project, AFTER_MORE_WORK, agent, **names)


def shape(value, path=""):
    """Each place in a JSON value, with the type of what it holds unless that is null."""
    found = (
        {path: type(value).__name__.replace("float", "int")} if value is not None else {path: ""}
    )
    if isinstance(value, dict):
        inner = [(f"{path}.{key}", each) for key, each in value.items()]
    else:
        inner = [(f"{path}[]", each) for each in value] if isinstance(value, list) else []
    for place, each in inner:
        found |= {key: kind or found.get(key, "") for key, kind in shape(each, place).items()}
    return found


_NOTE = {"kind": "fact", "text": "Five tables", "why": "counted", "at": ["app/db.py"]}


def _play(project, lines, agent, **names):
    printed = {}
    for line in filter(None, lines.splitlines()):
        words = shlex.split(line.format(**names))
        as_json = words[0] not in WITHOUT_JSON
        status = int(words[0] == "check")  # its tests fail
        output = project.onward(*words, *["--json"] * as_json, agent=agent, status=status)
        printed[line] = json.loads(output) if as_json or words[0] == "counter" else output
    return printed
