"""Every command, in the order of the help. `arguments.py` explains the notation.

The command `x y` is carried out by `x_y` in `actions/x_y.py`, which takes its arguments by name.
"""

from onward.commands.arguments import Argument, Command
from onward.hosts.table import HOSTS
from onward.layout_table import WRITABLE
from onward.model import KINDS, SOURCES

FOLDER_OPTION = Argument("folder", "-C", "DIR", help="run as if started in DIR")
JSON_OPTION = Argument("json", "--json", kind=bool, help="print JSON")
USUAL_KINDS = ("step", "rule", "decision", "dead-end", "lesson")
OTHER_KINDS = [kind for kind in KINDS if kind not in USUAL_KINDS]
TASK = {"[--task NAME]": "the task, where several are open"}
WHICH = {"[TASK]": "the task, where several are open", **TASK}
MEMORY = {"[--project]": "the project's memory, rather than a task", **TASK}
CONSENT = {"[--yes]": "make the changes without asking", "[--dry-run]": "only show the changes"}
PARAMS = {"params: [--param NAME=VALUE...]": "a setting, such as lr=0.03"}
DIRECTIONS = {
    "[--lower NAME...]": "for this metric, lower is better",
    "[--higher NAME...]": "for this metric, higher is better",
}
LINEAGE = {
    "[--status S]": "keep, discard or invalid; by default, as the words of its verdict say",
    "outputs: [--output PATH...]": "a file or folder that it writes, such as its predictions",
    "parents: [--parent RUN...]": "the number or tag of a run that it is built on",
}
DETAILS = {
    "metrics: [--metric NAME=VALUE...]": "a score, such as oof=0.8123",
    **PARAMS,
    "folds: [--folds NAME=VALUE...]": "a score for each fold, such as oof=0.81,0.83,0.80",
    "[--verdict TEXT]": "such as keep, crash or 'discard: it leaks'",
    **LINEAGE,
    "[--submitted]": "it has just gone to the leaderboard",
    **DIRECTIONS,
    "[--date DATE]": "when it ran, if not now",
    **TASK,
}

EVERY_DAY = {
    "resume": Command(
        "print the brief: where the work stands, checked against the repository",
        {
            **WHICH,
            "[--short]": "only the five lines",
            "[--budget BYTES]": "the most to print (default: 12000 with unsaved work, else 4000)",
            "source: [--from PATH|CITE]": "this conversation, transcript or notes; changes no task",
        },
        ["resume", "resume sqlalchemy-2 --short", "resume --from 3f9c1a2e:14"],
        access="writes",
        advice="It recovers a crashed conversation too. folder: the project, if not the server's "
        "own; later calls keep it. from: a cite.",
    ),
    "start": Command(
        "begin a task, adopting what this conversation has done so far",
        {
            "GOAL": "what the task is for",
            "[--name TASK]": "its name; made from the goal if left out",
            "[--dir DIR]": "look only at the files under DIR",
            "[--done-when TEXT]": "how to tell that it is done",
            "[--out-of-scope TEXT]": "what is not part of it",
            "[--task NAME]": "the same as --name",
        },
        ["start 'Move to SQLAlchemy 2.0' --name sqlalchemy-2 --done-when '118 tests pass'"],
        access="writes",
    ),
    "note": Command(
        "save a step, rule, decision, dead end or lesson",
        {
            "KIND": f"{', '.join(USUAL_KINDS)}; less often {', '.join(OTHER_KINDS)}",
            "TEXT": "a path, path:40-95 or path::function in it is checked at every resume",
            "[--why TEXT]": "the reason",
            "[--source S]": f"one of {', '.join(SOURCES)}; agent, or user with --quote",
            "[--quote WORDS]": "the user's own words, looked up in the transcripts",
            "[--evidence TEXT]": "what showed it; needed with --source tool",
            "[--project]": "save it for every task of the project",
            "[--at PLACE...]": "a further place that it speaks of: PATH, PATH:A-B or PATH::NAME",
            "[--due DATE]": "when it is due: 2027-01-31, 'Jan 31', tomorrow, +3d",
            "[--until DATE]": "when a rule or permission ends",
            "[--match TEXT...]": "warn of a command or edit that has every such text",
            "[--stop]": "decline such a call until the user has spoken",
            "[--done]": "a step that is finished already",
            "[--pid N]": "of a waiting job, to tell whether it still runs",
            "[--job HANDLE]": "or else its slurm:ID, kaggle:OWNER/KERNEL or ray:ID",
            "[--log PATH]": "its log, whose last line the brief shows",
            "[--supersedes ID]": "the older entry that this one corrects",
            **TASK,
        },
        [
            "note rule 'Keep the sync engine' --why 'async is a separate PR' --quote 'stay sync'",
            "note dead-end 'The sqlalchemy.future shim' --why 'conflicts with the 2.0 Session'",
            "note rule 'Do not re-submit' --match 'competitions submit' --match ptcg --stop",
            "note next 'Check the leaderboard' --due +7d",
        ],
        access="writes",
        advice="path:40-95 in text is checked at resume. quote: the user's exact words. source "
        "tool needs evidence. match: texts of a command to warn of; stop: decline it. No secrets.",
    ),
    "check": Command(
        "run a command, pass on its output and exit status, and record the result",
        {
            "[--keep]": "let `onward verify` run it again",
            "[--accept]": "a worse result is the new baseline; alone, the last one is",
            **TASK,
            "argv: [COMMAND...]": "the command, after --",
        },
        ["check -- pytest -q", "check --keep -- ruff check ."],
        has_json=False,
    ),
    "checkpoint": Command(
        "save where the task stands, with the state of the repository",
        {
            "[--now TEXT]": "the current subtask",
            "[--status TEXT]": "what is true now",
            "[--next TEXT...]": "up to three; they replace the undated ones",
            "[--done STEP...]": "tick a step, by some of its words or its id; a new one is added",
            "[--resolve ID...]": "an entry that no longer holds",
            "notes: [--note JSON...]": "an entry to add, as an object with the arguments of note",
            "[--goal TEXT]": "a new goal; the old one goes to the timeline",
            "[--done-when TEXT]": "a new way to tell that it is done",
            "[--out-of-scope TEXT]": "anew, what is not part of it",
            "[--input FILE]": "all of these as JSON, with notes for --note; - for stdin",
            **TASK,
        },
        ["checkpoint --now 'Invoices half converted' --next 'Convert app/invoices.py:40-95'"],
        access="writes",
        advice="now: the current subtask. next: up to 3 actions. done: finished steps. resolve: "
        "ids. notes: objects with note's fields. goal: only if the user changed it.",
    ),
    "finish": Command(
        "close a task, and carry what it has learnt into project memory",
        {
            "[--outcome TEXT]": "how it ended",
            "[--keep ID...]": "a rule or fact to keep for every task; also works afterwards",
            **TASK,
        },
        ["finish --outcome 'Merged'", "finish --keep k7f2"],
        access="writes",
    ),
}
LEARNING = {
    "learn": Command(
        "for an agent: find the user's lasting wishes in their words, and save them",
        {
            "[--budget BYTES]": "the most to print (default: 16000)",
            "notes: [--note JSON...]": "a rule, fact or lesson to save, with its quote",
            "[--resolve ID...]": "a rule that was reversed",
            "[--input FILE]": "both as JSON, with notes for --note; - for stdin",
        },
        ["learn", "learn --input wishes.json"],
        access="writes",
    ),
    "rules": Command(
        "list the standing rules and their sources",
        {},
        ["rules"],
        access="reads",
    ),
}
TASKS = {
    "status": Command("print the five lines of the brief", WHICH, ["status"]),
    "show": Command("print everything about a task", WHICH, ["show"], access="reads"),
    "summary": Command(
        "print what a task changed and why, for `gh pr create --body-file -`",
        WHICH,
        ["summary", "summary sqlalchemy-2"],
        access="reads",
    ),
    "verify": Command("run the kept checks again, and compare the results", TASK, ["verify"]),
    "resolve": Command(
        "retire an entry or a check, or dismiss a job or words",
        {
            "ids: ID...": "an id from the brief, the start of one, or an entry's text",
            "[--why TEXT]": "the reason",
            "[--cancel]": "it will not be done, and does not count as done",
            **TASK,
        },
        ["resolve c2mn h5tq", "resolve k7f2 --why 'the owner changed their mind'"],
        access="writes",
    ),
    "tasks": Command(
        "list the open tasks",
        {"[--all]": "finished ones too, and those of other work trees"},
        ["tasks --all"],
        access="reads",
    ),
    "switch": Command(
        "take up a task, reopening it or moving it here from another work tree",
        {"TASK": "its name"},
        ["switch sqlalchemy-2"],
        access="writes",
    ),
    "continue": Command(
        "start another agent here, with the brief as its first message",
        {
            "host: --in HOST": "an agent, such as claude-code, codex, gemini-cli or opencode",
            "source: [--from CITE]": "hand over this conversation, as it stood at that turn",
            "[--dry-run]": "only print the command and the message",
            **TASK,
            "options: [OPTION...]": "for the host, after --",
        },
        ["continue --in codex", "continue --in claude-code -- --model opus"],
        has_json=False,
    ),
}
LOOKING_BACK = {
    "recall": Command(
        "search every task's notes, and past conversations",
        {
            "[QUERY]": "words, a path or an identifier",
            "[--at PATH]": "the notes about this file or folder, and the turns that edited it",
            "[--limit N]": "how many notes, and how many turns (default: 10 and 5)",
            "[--all-projects]": "your other projects too",
        },
        ["recall 'target encoding leak'", "recall --at src/db.py", "recall pandas --all-projects"],
        access="reads",
        advice="at: a path, for its reasons.",
    ),
    "conversations": Command(
        "list every agent's conversations, and how each stands",
        {
            "[--all-projects]": "your other projects too",
            "[--host HOST]": "only this agent's",
            "[--since DATE]": "only those that went on after that: 2027-01-31, yesterday",
            "[--limit N]": "how many (default: 20)",
        },
        ["conversations", "conversations --all-projects --since yesterday"],
        access="reads",
    ),
    "read": Command(
        "print turns of a past conversation",
        {
            "CITE": "ID, ID:N or ID:A-B, from a brief, `recall` or `conversations`",
            "[--budget BYTES]": "the most to print (default: 4000)",
        },
        ["read 3f9c1a2e:14", "read 3f9c1a2e:12-16 --budget 20000"],
        access="reads",
        advice="cite: ID, ID:N, ID:A-B.",
    ),
    "log": Command(
        "print a task's timeline",
        {"[--limit N]": "only the latest N events", **TASK},
        ["log --limit 20"],
        access="reads",
    ),
    "report": Command(
        "write one HTML page on the project, and open it",
        {
            "[--out FILE]": "the file to write (default: one in your data folder)",
            "[--no-open]": "do not open the browser",
            "[--task NAME]": "this task alone",
        },
        ["report", "report --out tasks.html --no-open"],
    ),
}
EXPERIMENTS = {
    "experiment add": Command(
        "log an experiment, with the code as it is now",
        {"CHANGE": "what is different about it", **DETAILS},
        ["experiment add 'Target encoding' --metric oof=0.412 --lower oof --param lr=0.03"],
        access="writes",
        advice="With n, give that one a later score. lower, higher: for which that is better.",
    ),
    "experiment run": Command(
        "run a command as an experiment, keeping its code, log, scores and exit status",
        {
            "CHANGE": "what is different about it",
            **PARAMS,
            **DIRECTIONS,
            "scores: [--score NAME...]": "take this NAME=VALUE or NAME: VALUE from its output",
            **LINEAGE,
            "job_log: [--log PATH]": "the log of the job that it launches, if a script hides that",
            "[--again]": "launch it even if the same job is still live",
            "[--detach]": "return at once; the run outlives you, and records its own end",
            **TASK,
            "argv: [PROGRAM...]": "the command, after --",
        },
        [
            "experiment run 'Deeper trees' --param depth=8 --score oof --detach -- python train.py",
            "experiment run 'Two nodes' --score reward -- sbatch train.sbatch",
        ],
        has_json=False,
    ),
    "jobs": Command(
        "ask the schedulers how every task's jobs stand, and take their scores",
        {},
        ["jobs"],
    ),
    "experiment submit": Command(
        "send a file to the task's Kaggle competition",
        {
            "which: N|TAG": "the experiment that made it",
            "--file FILE": "the file to submit",
            "[--message TEXT]": "what to call it, if not as the experiment",
            "[--again]": "send it even if the same file was submitted before",
            **TASK,
        },
        ["experiment submit 17 --file submission.csv"],
    ),
    "experiment pull": Command(
        "fetch the leaderboard's scores, for every task that names a competition",
        {"[--task NAME]": "only for this task"},
        ["experiment pull"],
    ),
    "experiment objective": Command(
        "set the metric that ranks the experiments",
        {
            "[NAME]": "the metric; with none, print the present one",
            "[--lower]": "lower is better",
            "[--higher]": "higher is better",
            "[--quota N]": "the submissions that a day allows",
            "[--competition NAME]": "its name on Kaggle, for `submit` and `pull`",
            **TASK,
        },
        ["experiment objective oof --lower --quota 5"],
        access="writes",
    ),
    "experiment show": Command(
        "print one experiment, and how its run stands",
        {"which: N|TAG": "its number or its tag", **TASK},
        ["experiment show 17"],
        access="reads",
    ),
    "experiment diff": Command(
        "compare two experiments: settings, code, and whether the gain is more than noise",
        {
            "first: A": "a number or a tag",
            "second: B": "the one to judge against A",
            "[--metric NAME]": "by this score, rather than the objective",
            **TASK,
        },
        ["experiment diff 12 17"],
        access="reads",
    ),
    "experiment remove": Command(
        "take an experiment out of the ledger",
        {"which: N|TAG": "its number or its tag", **TASK},
        ["experiment remove 17"],
    ),
    "experiment set": Command(
        "give an experiment a score or a verdict; earlier scores are kept",
        {"which: N|TAG": "its number or its tag", "[--change TEXT]": "a new text", **DETAILS},
        ["experiment set 17 --metric lb=0.409 --verdict keep"],
        access="writes",
    ),
    "experiment list": Command(
        "list the experiments, and what their numbers say",
        {
            "[--sort NAME]": "a metric, with the best first; or n, date or change",
            "[--filter TEXT...]": "a text to find, or a test such as 'lb>0.8' or verdict=keep",
            "[--limit N]": "only the latest N, or the first N once sorted",
            "[--all]": "of every task, finished ones too",
            "[--csv]": "print CSV that is safe to open in a spreadsheet",
            **TASK,
        },
        ["experiment list --sort lb --limit 10", "experiment list --all --csv"],
        access="reads",
    ),
    "experiment import": Command(
        "take experiments from Kaggle, MLflow, Optuna, Weights & Biases or any table",
        {
            "[FILE]": "a table, mlflow.db, mlruns, an Optuna database, trainer_state.json, or -",
            "scores: [--score NAME...]": "take this column for a score, and for the best step",
            "settings: [--setting NAME...]": "take this column for a setting",
            **TASK,
        },
        ["experiment import mlflow.db", "experiment import results.tsv --setting width"],
    ),
    "experiment plot": Command(
        "plot the scores over time, and local scores against the leaderboard",
        {
            "[--out FILE]": "a .png or .svg file (default: one in .onward/local)",
            "[--metric NAME]": "the metric to plot over time",
            **TASK,
        },
        ["experiment plot --out scores.svg"],
    ),
}
GOING_BACK = {
    "history": Command(
        "show the versions of a task's notes, and what changed in each",
        {"[--limit N]": "how many (default: 10)", **MEMORY},
        ["history --limit 3"],
    ),
    "undo": Command(
        "take back the last change to the notes; again, the one before", MEMORY, ["undo"]
    ),
    "snapshots": Command("list the snapshots of uncommitted work", {}, ["snapshots"]),
    "restore": Command(
        "bring back uncommitted work that has gone",
        {
            "[SNAPSHOT]": "all of this snapshot, or the code of the experiment with this number",
            "[--dry-run]": "only say what would be written",
            "[--to DIR]": "write it all into this new folder, and leave the work tree alone",
            **TASK,
        },
        ["restore --dry-run", "restore k7f2", "restore 17 --to ../run-17"],
    ),
    "forget": Command(
        "remove an entry, event, experiment, snapshot, task or conversation for good",
        {"ID": "its id, or any unique start of it", "[--yes]": "do it without asking", **TASK},
        ["forget k7f2 --yes"],
    ),
    "purge": Command(
        "delete this work tree's notes, versions, snapshots and recorded talk for good",
        {"[--yes]": "do it without asking; needed where there is no terminal"},
        ["purge --yes"],
    ),
}
SHARING = {
    "sync": Command(
        "merge tasks and project memory with other clones, through a ref on a remote",
        {
            "[REMOTE]": "a remote's name or address (default: origin)",
            "[--ref REF]": "the ref to use (default: refs/onward/notes)",
            "[--dry-run]": "only show every line that would be sent, and what would come",
        },
        ["sync", "sync --dry-run", "sync origin --ref refs/heads/onward-notes"],
    ),
    "import": Command(
        "turn another tool's notes into tasks; the originals stay as they are",
        {
            "[PATH]": "a file or folder; by default, the notes that `resume` finds",
            "[--task NAME]": "add them to this task, rather than to one of their own",
        },
        ["import", "import session/20260708_140000", "import HANDOFF.md"],
    ),
    "export": Command(
        "write a task in another tool's layout",
        {
            "--layout LAYOUT": f"one of {', '.join(WRITABLE)}",
            "[--to DIR]": "write under DIR, rather than in the layout's usual place",
            **TASK,
        },
        ["export --layout nemo", "export --layout agent --to ../handover"],
    ),
    "counter": Command(
        "count turns as session-checkpoint's script does",
        {
            "STEP": "tick, status or complete",
            "--state FILE": "the counter's state",
            "[--interval TURNS]": "between checkpoints (default: 5)",
            "[--turn-key KEY]": "for tick: the same for every replay of the turn",
            "[--checkpoint FILE]": "for complete: the file that was just written",
        },
        [
            "counter --state state.json tick --turn-key turn-17",
            "counter --state state.json status",
            "counter --state state.json complete --checkpoint checkpoint.md",
        ],
        has_json=False,
    ),
}
SETTING_UP = {
    "demo": Command(
        "see a rule and unfinished work pass to another agent, in a throw-away project",
        {"[--keep]": "leave the project on disk, to try other commands in"},
        ["demo"],
        has_json=False,
    ),
    "init": Command(
        "set up the skill, hooks and MCP server in your agents",
        {
            "agents: [--agent NAME...]": f"by default those in use; all, or {', '.join(HOSTS)}",
            "[--user]": "for all your projects, rather than in this one's files",
            "[--instructions]": "also add a line to CLAUDE.md, AGENTS.md or the like",
            **CONSENT,
        },
        ["init", "init --user --agent claude-code --agent codex --yes"],
    ),
    "doctor": Command("show what is set up, what has run, and what to fix", {}, ["doctor"]),
    "update": Command(
        "after an upgrade, mend all that Onward has installed in your agents", CONSENT, ["update"]
    ),
    "uninstall": Command(
        "take Onward out of your agents, here and for the user; the notes stay",
        {"[--project]": "only from this project", "[--user]": "only the user's set-up", **CONSENT},
        ["uninstall --project"],
    ),
    "skill": Command(
        "pack the skill for upload to Claude apps",
        {"target: --zip FILE": "the file to write"},
        ["skill --zip onward.zip"],
        has_json=False,
    ),
}
# These open a door, or serve the shell, and so have no action.
PLUMBING = {
    "completion": Command(
        "print a script for your shell's tab completion",
        {"SHELL": "bash, zsh, fish or tcsh"},
        ["completion bash"],
        has_json=False,
    ),
    "hook": Command(
        "answer a host's hook, whose payload is on stdin; `init` registers it",
        {"HOST": "the host's name", "[EVENT]": "the event, if the payload lacks it"},
        ["hook claude-code"],
        has_json=False,
    ),
    "mcp": Command(
        "serve the MCP tools on stdio; `init` registers it", {}, ["mcp"], has_json=False
    ),
}
GROUPS = {
    "every day": EVERY_DAY,
    "say it once": LEARNING,
    "see and steer tasks": TASKS,
    "look back": LOOKING_BACK,
    "keep a ledger of experiments": EXPERIMENTS,
    "get things back, or delete them": GOING_BACK,
    "share with other clones and tools": SHARING,
    "set up": SETTING_UP | PLUMBING,
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}
FAMILIES = {name.partition(" ")[0] for name in COMMANDS if " " in name}
