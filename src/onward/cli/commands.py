"""The table of commands: their arguments, help and examples."""

from collections.abc import Callable
from typing import Any, NamedTuple

from onward.actions.workspace import Reply
from onward.cli import handlers
from onward.hosts.table import HOSTS
from onward.layout_table import WRITABLE
from onward.model import KINDS, SOURCES

Options = dict[str, dict[str, Any]]


class Command(NamedTuple):
    summary: str
    run: Callable[[Any], Reply]
    arguments: Options
    examples: list[str]
    # For a command that keeps another program's manners: it adds what the table cannot say.
    fill: Callable[[Any], None] | None = None


def _refusal(message: str) -> Exception:
    from argparse import ArgumentTypeError

    return ArgumentTypeError(message)


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text[:12]) > 0):
        raise _refusal(f"{text!r} is not a whole number above 0")
    return int(text[:12])


def _value(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **more}


def _text(help: str, metavar: str = "TEXT") -> dict[str, Any]:
    return _value(metavar, help, default="")


def _flag(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


JSON: Options = {"--json": _flag("print JSON")}
TASK: Options = {"--task": _value("NAME", "the task, where several are open")}
WHICH: Options = {"which": _value("TASK", "the task, where several are open", nargs="?")}

MEMORY: Options = {"--project": _flag("the project's memory, rather than a task")}
CONSENT: Options = {
    "--yes": _flag("make the changes without asking"),
    "--dry-run": _flag("only show the changes"),
    **JSON,
}


def _pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (sign and name.strip()):
        raise _refusal(f"write {text!r} as NAME=VALUE")
    return name.strip(), value


def _many(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return _value(metavar, help, action="append", default=[], **more)


DETAILS: Options = {
    "--metric": _many("NAME=VALUE", "a score, such as oof=0.8123", type=_pair),
    "--param": _many("NAME=VALUE", "a setting, such as lr=0.03", type=_pair),
    "--verdict": _value("TEXT", "such as keep, discard or crash"),
    "--lower": _many("NAME", "for this metric, lower is better"),
    "--higher": _many("NAME", "for this metric, higher is better"),
    "--date": _text("when it ran, if not now", "DATE"),
    **TASK,
    **JSON,
}

GROUPS = {"experiment": "keep a ledger of experiments: add, set, list, import or plot"}
COMMANDS = {
    "start": Command(
        "begin a task, adopting what this conversation has done so far",
        handlers.start,
        {
            "goal": _value("GOAL", "what the task is for"),
            "--name": _value("TASK", "its name; made from the goal if left out"),
            "--dir": _value("DIR", "look only at the files under DIR"),
            "--done-when": _text("how to tell that it is done"),
            "--out-of-scope": _text("what is not part of it"),
            **TASK,
            **JSON,
        },
        ["start 'Move to SQLAlchemy 2.0' --name sqlalchemy-2 --done-when '118 tests pass'"],
    ),
    "note": Command(
        "save one entry: a rule, a dead end, a step, a fact…",
        handlers.note,
        {
            "kind": _value("KIND", f"one of {', '.join(KINDS)}"),
            "text": _value("TEXT", "a path or path:40-95 in it is checked at every resume"),
            "--why": _text("the reason"),
            "--source": _text(f"one of {', '.join(SOURCES)}; agent, or user with --quote", "S"),
            "--quote": _text("the user's own words, looked up in the transcripts", "WORDS"),
            "--evidence": _text("what showed it; needed with --source tool"),
            "--project": _flag("save it for every task of the project"),
            "--at": _many("PATH[:A-B]", "a further place that it speaks of"),
            "--due": _text("when it is due: 2027-01-31, 'Jan 31', tomorrow, +3d", "DATE"),
            "--until": _text("when a rule or permission ends", "DATE"),
            "--match": _many(
                "TEXT", "warn of a command or edit that has this text; of several, all must occur"
            ),
            "--stop": _flag("decline such a call until the user has spoken"),
            "--done": _flag("a step that is finished already"),
            "--supersedes": _text("the older entry that this one corrects", "ID"),
            **TASK,
            **JSON,
        },
        [
            "note rule 'Keep the sync engine' --why 'async is a separate PR' --quote 'stay sync'",
            "note dead-end 'The sqlalchemy.future shim' --why 'conflicts with the 2.0 Session'",
            "note rule 'Do not re-submit' --match 'competitions submit' --match ptcg --stop",
            "note next 'Check the leaderboard' --due +7d",
        ],
    ),
    "resolve": Command(
        "tick a step, clear a blocker, retire a rule or a check, or dismiss the user's words",
        handlers.resolve,
        {
            "ids": _value(
                "ID", "an id from the brief, the start of one, or an entry's text", nargs="+"
            ),
            "--why": _text("the reason"),
            **TASK,
            **JSON,
        },
        ["resolve c2mn h5tq", "resolve k7f2 --why 'the owner changed their mind'"],
    ),
    "checkpoint": Command(
        "save where the task stands, with the state of the repository",
        handlers.checkpoint,
        {
            "--now": _value("TEXT", "the current subtask"),
            "--status": _value("TEXT", "what is true now"),
            "--next": _value("TEXT", "up to three; they replace the undated ones", action="append"),
            "--done": _value(
                "STEP", "a finished step: its id, its text, or a new one", action="append"
            ),
            "--goal": _value("TEXT", "a new goal; the old one goes to the timeline"),
            "--input": _value(
                "FILE", "JSON with goal, now, status, next, done, resolve and notes; - for stdin"
            ),
            **TASK,
            **JSON,
        },
        ["checkpoint --now 'Invoices half converted' --next 'Convert app/invoices.py:40-95'"],
    ),
    "check": Command(
        "run a command, pass on its output and exit status, and record the result",
        handlers.check,
        {
            "--keep": _flag("let `onward verify` run it again"),
            **TASK,
            "command": _value("COMMAND", "the command, after --", nargs="..."),
        },
        ["check -- pytest -q", "check --keep -- ruff check ."],
    ),
    "resume": Command(
        "print the brief: where the work stands, checked against the repository",
        handlers.resume,
        {
            **WHICH,
            "--short": _flag("only the five lines"),
            "--budget": _value("BYTES", "the most to print (default: 4000)", type=_positive),
            "--from": _value(
                "PATH",
                "read this transcript or these notes instead, and write nothing",
                dest="source",
            ),
            **TASK,
            **JSON,
        },
        ["resume", "resume sqlalchemy-2 --short"],
    ),
    "verify": Command(
        "run the kept checks again and compare with what was recorded",
        handlers.verify,
        TASK | JSON,
        ["verify"],
    ),
    "show": Command(
        "print everything about a task, with no budget",
        handlers.show,
        WHICH | TASK | JSON,
        ["show"],
    ),
    "tasks": Command(
        "list the open tasks",
        handlers.tasks,
        {"--all": _flag("finished ones too"), **JSON},
        ["tasks --all"],
    ),
    "switch": Command(
        "take up a task, reopening it or moving it here from another work tree",
        handlers.switch,
        {"which": _value("TASK", "its name"), **JSON},
        ["switch sqlalchemy-2"],
    ),
    "finish": Command(
        "close a task, and carry its lessons, dead ends and decisions into project memory",
        handlers.finish,
        {"--outcome": _text("how it ended"), **TASK, **JSON},
        ["finish --outcome 'Merged'"],
    ),
    "log": Command(
        "print a task's timeline",
        handlers.log,
        {"--limit": _value("N", "only the latest N events", type=_positive), **TASK, **JSON},
        ["log --limit 20"],
    ),
    "recall": Command(
        "search every task, with its timeline and experiments, and the project's memory",
        handlers.recall,
        {
            "query": _value("QUERY", "words, a path or an identifier", nargs="*"),
            "--limit": _value("N", "how many results (default: 10)", type=_positive, default=10),
            "--all-projects": _flag("your other projects too"),
            **JSON,
        },
        ["recall 'target encoding leak'", "recall src/db.py --all-projects --limit 5"],
    ),
    "experiment add": Command(
        "log an experiment, with the code as it is now",
        handlers.add_experiment,
        {"change": _value("CHANGE", "what is different about it"), **DETAILS},
        ["experiment add 'Target encoding' --metric oof=0.412 --lower oof --param lr=0.03"],
    ),
    "experiment set": Command(
        "give an experiment a score or a verdict; earlier scores are kept",
        handlers.set_experiment,
        {
            "n": _value("N", "its number or its tag"),
            "--change": _value("TEXT", "a new description"),
            **DETAILS,
        },
        ["experiment set 17 --metric lb=0.409 --verdict keep"],
    ),
    "experiment list": Command(
        "list the experiments, and what their numbers say",
        handlers.list_experiments,
        {
            "--sort": _text("a metric, with the best first; or n, date or change", "NAME"),
            "--filter": _many("TEXT", "a text to find, or a test such as 'lb>0.8' or verdict=keep"),
            "--limit": _value("N", "only the latest N, or the first N once sorted", type=_positive),
            "--all": _flag("of every task, finished ones too"),
            "--csv": _flag("print CSV that is safe to open in a spreadsheet"),
            **TASK,
            **JSON,
        },
        ["experiment list --sort lb --limit 10", "experiment list --all --csv"],
    ),
    "experiment import": Command(
        "take experiments from Kaggle, MLflow, Weights & Biases or any table",
        handlers.import_experiments,
        {
            "file": _value("FILE", "CSV, TSV or Markdown; - for stdin", nargs="?", default="-"),
            **TASK,
            **JSON,
        },
        ["experiment import results.tsv", "experiment import -"],
    ),
    "experiment plot": Command(
        "plot the scores over time, and local scores against the leaderboard",
        handlers.plot,
        {
            "--out": _value("FILE", "a .png or .svg file (default: one in .onward/local)"),
            "--metric": _text("the metric to plot over time", "NAME"),
            **TASK,
            **JSON,
        },
        ["experiment plot --out scores.svg"],
    ),
    "report": Command(
        "write one HTML page on every task, and open it if run in a terminal",
        handlers.report,
        {
            "--out": _value("FILE", "the file to write (default: one in .onward/local)"),
            "--no-open": _flag("do not open the browser"),
            "--task": _value("NAME", "only this task"),
            **JSON,
        },
        ["report", "report --out tasks.html --no-open"],
    ),
    "history": Command(
        "show the versions of a task's notes, and what changed in each",
        handlers.history,
        {
            "--limit": _value("N", "how many (default: 10)", type=_positive, default=10),
            **MEMORY,
            **TASK,
            **JSON,
        },
        ["history --limit 3"],
    ),
    "undo": Command(
        "take back the last change to the notes; run it again to go further back",
        handlers.undo,
        MEMORY | TASK | JSON,
        ["undo"],
    ),
    "snapshots": Command(
        "list the snapshots of uncommitted work", handlers.snapshots, JSON, ["snapshots"]
    ),
    "restore": Command(
        "bring back uncommitted work that has gone",
        handlers.restore,
        {
            "snapshot": _value(
                "SNAPSHOT",
                "all of this snapshot, or the code of the experiment with this number or tag",
                nargs="?",
            ),
            "--dry-run": _flag("only say what would be written"),
            **TASK,
            **JSON,
        },
        ["restore --dry-run", "restore k7f2", "restore 17"],
    ),
    "forget": Command(
        "remove an entry's text from every file and version on this machine",
        handlers.forget,
        {
            "id": _value("ID", "its id, or any unique start of it"),
            "--yes": _flag("do it without asking"),
            **TASK,
            **JSON,
        },
        ["forget k7f2 --yes"],
    ),
    "purge": Command(
        "delete this work tree's notes, versions and snapshots for good",
        handlers.purge,
        {"--yes": _flag("do not ask, even in a terminal"), **JSON},
        ["purge"],
    ),
    "sync": Command(
        "merge tasks and project memory with other clones, through a ref on a remote",
        handlers.sync,
        {
            "remote": _value(
                "REMOTE",
                "a remote's name or address (default: origin)",
                nargs="?",
                default="origin",
            ),
            "--ref": _value("REF", "the ref to use (default: refs/onward/notes)"),
            **JSON,
        },
        ["sync", "sync origin --ref refs/heads/onward-notes"],
    ),
    "import": Command(
        "turn another tool's notes into tasks; the originals stay as they are",
        handlers.import_notes,
        {
            "path": _value(
                "PATH", "a file or folder; by default, the notes that `resume` finds", nargs="?"
            ),
            "--task": _value("NAME", "add them to this task, rather than to one of their own"),
            **JSON,
        },
        ["import", "import session/20260708_140000", "import HANDOFF.md"],
    ),
    "export": Command(
        "write a task in another tool's layout",
        handlers.export,
        {
            "--layout": _value("LAYOUT", f"one of {', '.join(WRITABLE)}", required=True),
            "--to": _value("DIR", "write under DIR, rather than in the layout's usual place"),
            **TASK,
            **JSON,
        },
        ["export --layout nemo", "export --layout agent --to ../handover"],
    ),
    "counter": Command(
        "count turns as session-checkpoint's script does: tick, status or complete",
        handlers.counter,
        {
            "--state": _value("FILE", "the counter's state", required=True),
            "--interval": _value("N", "turns between checkpoints (default: 5)", type=int),
        },
        [
            "counter --state state.json tick --turn-key turn-17",
            "counter --state state.json status",
            "counter --state state.json complete --checkpoint checkpoint.md",
        ],
        handlers.fill_counter,
    ),
    "init": Command(
        "set up the skill, hooks and MCP server in your agents",
        handlers.init,
        {
            "--agent": _many(
                "NAME", f"all, or one of {', '.join(HOSTS)}; by default, those in use"
            ),
            "--user": _flag("for all your projects, rather than in this one's files"),
            "--instructions": _flag("also add a line to CLAUDE.md, AGENTS.md or the like"),
            **CONSENT,
        },
        ["init", "init --user --agent claude-code --agent codex --yes"],
    ),
    "update": Command(
        "renew the installed skill after an upgrade; what you edited stays",
        handlers.update,
        CONSENT,
        ["update"],
    ),
    "uninstall": Command(
        "take Onward out of your agents, here and for the user; the notes stay",
        handlers.uninstall,
        {
            "--project": _flag("only from this project"),
            "--user": _flag("only what `init --user` added"),
            **CONSENT,
        },
        ["uninstall --project"],
    ),
    "doctor": Command(
        "show what is set up, what has been seen running, and what to fix",
        handlers.doctor,
        JSON,
        ["doctor"],
    ),
    "continue": Command(
        "start another agent here, with the brief as its first message",
        handlers.continue_in,
        {
            "--in": _value(
                "HOST",
                "claude-code, codex, gemini-cli, opencode, copilot or cursor",
                dest="host",
                required=True,
            ),
            "--dry-run": _flag("only print the command and the message"),
            **TASK,
            "options": _value("OPTION", "for the host, after --", nargs="*"),
        },
        ["continue --in codex", "continue --in claude-code -- --model opus"],
    ),
    "skill": Command(
        "pack the skill for upload to Claude apps",
        handlers.skill,
        {"--zip": _value("FILE", "the file to write", required=True)},
        ["skill --zip onward.zip"],
    ),
    "hook": Command(
        "answer a host's hook, whose payload is on stdin; `init` registers it",
        handlers.hook,
        {
            "host": _value("HOST", "the host's name"),
            "event": _value("EVENT", "the event, if the payload lacks it", nargs="?"),
        },
        ["hook claude-code"],
    ),
    "mcp": Command("serve the MCP tools on stdio; `init` registers it", handlers.mcp, {}, ["mcp"]),
    "demo": Command(
        "resume a task whose agent was killed, in a throw-away project",
        handlers.demo,
        {"--keep": _flag("leave the project on disk, to try other commands in")},
        ["demo"],
    ),
    "completion": Command(
        "print a script for your shell's tab completion",
        handlers.completion,
        {"shell": {"choices": ["bash", "zsh", "fish", "tcsh"], "help": "the shell"}},
        ["completion bash"],
    ),
}
