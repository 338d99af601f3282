"""What a shell command and its output show of jobs: launches, states and cancellations."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from onward.base.job_states import CANCELLED, ENDED, FAILED, QUEUED, UNKNOWN
from onward.base.text import clip
from onward.language import scheduler_answers, shell
from onward.language.scheduler_answers import GONE, MOST_JOBS, SLURM, SUBMISSION, Sign

# The kinds of handle of what no scheduler runs. `pkill` names a part of a command.
TMUX, PROCESS, MATCHING = "tmux", "pid", "matching"
EVERY_SLURM_JOB = f"{SLURM}:*"
LONGEST_COMMAND, LONGEST_LAUNCH = 5_000, 200
# Quick tests that spare most commands the rest.
_COMMAND_CUES = (
    r"(?<![&>])&(?![&>])"
    r"|\b(?:tmux|screen|setsid|ssh|p?kill|kaggle|sbatch|squeue|sacct|scancel|scontrol)\b"
)
_OUTPUT_CUES = ("Submitted batch", "uccessfully", "ob '", "has status", "JOBID ", "Status.")
_SSH_OPTIONS_WITH_VALUE = "BbcDEeFIiJLlmOopQRSWw"
_WHOLE_QUEUE = (
    r"squeue(?: +(?:--me|(?:-u ?|--user[= ])\W*(?:USER|whoami)\W*|-l|--long|-h|--noheader))*"
)
_NARROWED = r"\||\d_\d| (?:-[stpn]|--states?|--partition|--name)\b"  # so that jobs may be missing
_ONLY_LOOKS = (*shell.LOOKS, *shell.MOVES, "sleep", "for", "done", "date", "less", "watch")
_SEPARATOR = " | "


def signs(command: str, exit_code: int | None = None, output: str | None = None) -> list[Sign]:
    """Return the news in its order. Without an output, the command has not ended."""
    text = output or ""
    if not (re.search(_COMMAND_CUES, command) or any(cue in text for cue in _OUTPUT_CUES)):
        return []
    is_run = "experiment run" in command  # whose row has its launch
    command = shell.without_onward(command[:LONGEST_COMMAND]).lstrip("&|; \n")
    host, inner = _unwrapped(command)
    steps = _steps(inner)
    programs = {step.partition(" ")[0] for step in steps}.difference(_ONLY_LOOKS)
    if not programs:
        return []  # an old log is no news
    only_asks = programs <= {"squeue", "sacct", "sinfo"}
    found = [] if only_asks else list(_launches(command, steps, exit_code, output))
    if is_run:  # a Slurm job is told from its row's by its id, and others may have none
        found = [sign for sign in found if sign.handle.startswith(SLURM)]
    else:
        found += _submissions(command, exit_code, output)
        if not (found or exit_code):
            found += _detached(command, inner, text)
    if output is not None:
        found += _slurm_states(inner, steps, text)
        found += scheduler_answers.reports(text)
        is_conditional = re.search(r"\b(?:if|grep|test)\b", shell.without_quoted(inner))
        has_failed = exit_code or re.search(r"(?i)error|no such|not found|can't find", text)
        if not (is_conditional or has_failed):
            # A launch that follows them in the command is not stopped by them.
            found = [*(stop for step in steps for stop in _stops(step)), *found]
    elsewhere = re.search(
        r"\b(?:sbatch .*?(?:-M|--clusters?)|ray job .*?--address)[= ](\S+)", inner
    )
    host = host or (elsewhere[1].strip("'\"") if elsewhere else "")
    return [sign._replace(host=host) for sign in found]


def to_text(found: list[Sign]) -> str:
    """Return the signs as the record keeps them, one to a line."""
    return "\n".join(_SEPARATOR.join(sign) for sign in found)


def from_text(text: str) -> list[Sign]:
    lines = (line.split(_SEPARATOR, len(Sign._fields) - 1) for line in text.splitlines())
    return [Sign(*(field.strip(" |") for field in fields)) for fields in lines]


def _steps(command: str) -> list[str]:
    parts = (part for part in shell.split(command) if part.strip("&|;\n "))
    return list(map(shell.without_wrappers, parts))


def _words(step: str) -> list[str]:
    try:
        return shlex.split(step)
    except ValueError:
        return step.split()


def _unwrapped(command: str) -> tuple[str, str]:
    """Return the host of an `ssh` in the command, and the command with what that runs laid open."""
    if fed := re.search(r"""(?s)\bssh ([^\n<]*)<<-? ?["']?(\w+)["']?\n(.*?)\n\s*\2\b""", command):
        return _remote(_words(fed[1]))[0], fed[3]
    host, parts = "", []
    for part in shell.split(command):
        words = _words(shell.without_wrappers(part)) if "ssh " in part else []
        script = re.fullmatch(r"""(?s)\s*(?:ba|z)?sh -l?c (['"])(.*)\1\s*""", part)
        if words[:1] == ["ssh"]:
            host, remote = _remote(words[1:])
            parts.append(remote)
        else:
            parts.append(script[2] if script else part)
    return host, "".join(parts)


def _remote(arguments: list[str]) -> tuple[str, str]:
    """Return the host and the command of an `ssh`. With -f, the command is left running."""
    rest, is_forked = iter(arguments), False
    for word in rest:
        if not word.startswith("-"):
            remote = " ".join(rest)
            return word.rpartition("@")[2], f"{remote} &" if is_forked and remote else remote
        is_forked |= word[1:].isalpha() and "f" in word
        if word[-1] in _SSH_OPTIONS_WITH_VALUE and word[1:].isalpha():
            next(rest, None)
    return "", ""


def _launches(
    command: str, steps: list[str], exit_code: int | None, output: str | None
) -> Iterator[Sign]:
    handles = scheduler_answers.launched(output or "")
    calls = [step for step in steps if re.match(r"sbatch (?!.*--(?:help|test-only|version))", step)]
    has_failed = exit_code or "sbatch: " in (output or "")
    if calls and not handles and not has_failed:  # the answer was bare, or went into a variable
        most = MOST_JOBS if re.search(r"\b(?:for|while|xargs)\b", command) else len(calls)
        handles = [f"{SLURM}:{id}" for id in _bare_ids(output or "")[:most] or [""]]
    for at, handle in enumerate(handles):
        call = calls[at].rstrip(')"') if len(calls) == len(handles) > 1 else command
        state = UNKNOWN if handle == f"{SLURM}:" else QUEUED
        if exit_code is not None and re.search(r"sbatch.* (?:--wait|-W)(?:\s|$)", call):
            state = FAILED if exit_code else ENDED
        yield Sign(handle, state, launch=clip(call, LONGEST_LAUNCH))


def _bare_ids(output: str) -> list[str]:
    """Return the lines that are only an id; or else each line's longest number, if it is long."""
    if bare := re.findall(r"(?m)^(?:(?i:job|jid|id)\w*[ :=]+)?(\d{1,12})(?:;\S+)? *$", output):
        return bare
    by_line = (re.findall(r"(?<![\w./-])\d{3,12}(?![\w./-])", line) for line in output.split("\n"))
    longest = ([n for n in found if len(n) == max(map(len, found))] for found in by_line)
    return list(dict.fromkeys(found[0] for found in longest if len(found) == 1))


def _submissions(command: str, exit_code: int | None, output: str | None) -> Iterator[Sign]:
    refs = scheduler_answers.submission_refs(output or "")
    refs = refs or [""] * len(re.findall(r"""(?<!['"])Successfully submitted to """, output or ""))
    is_submit = re.search(r"\bkaggle (?:-\S+ )*c(?:ompetitions)? submit\b(?! -+h)", command)
    launch = clip(command, LONGEST_LAUNCH)
    for ref in refs[:MOST_JOBS]:
        yield Sign(f"{SUBMISSION}:{ref}", QUEUED, launch=launch)
    if is_submit and not (refs or exit_code or re.search("(?i)error|could not", output or "")):
        yield Sign(f"{SUBMISSION}:", UNKNOWN if output is None else QUEUED, launch=launch)


def _detached(command: str, inner: str, output: str) -> Iterator[Sign]:
    """Yield the launch of a process that is left running, by `&`, tmux, screen or setsid."""
    launch = clip(command, LONGEST_LAUNCH)
    # A here-document that has lost its end, as in a long command, is left out too.
    parts = list(map(shell.without_wrappers, shell.split(inner.partition("<<")[0])))
    session = r"tmux new\S* (?=.*-\w*d)|tmux send-keys .*\S \S.*['\"] +(?:Enter|C-m)$|screen -\w*d"
    if sessions := [part for part in parts if re.match(session, part)]:
        for name in dict.fromkeys(map(_session_name, sessions)):
            yield Sign(f"{TMUX}:{name}", UNKNOWN, launch=launch)
        return
    # With no command before it, the sign is PowerShell's way to call one.
    starts = [at for at, (a, b) in enumerate(pairwise(parts)) if b == "&" and a.strip("|;&")]
    is_left = starts and not any(re.match(r"wait|p?kill(?! -0)", p) for p in parts[starts[0] :])
    if is_left or any(part.startswith("setsid ") for part in parts):
        pid = re.search(r"\b\d{2,8}\b", output) if "$!" in inner else None
        yield Sign(f"{PROCESS}:{pid[0] if pid else ''}", UNKNOWN, launch=launch)


def _session_name(step: str) -> str:
    name = re.search(r""" -\w*[stS] *['"]?([\w.-]+)""", step)
    return name[1] if name else ""


def _slurm_states(command: str, steps: list[str], output: str) -> list[Sign]:
    if not ("JOBID " in output or any(re.match(r"s(?:queue|acct|control)\b", s) for s in steps)):
        return []
    asked = re.findall(r"\d+", " ".join(re.findall(r" (?:-j ?|--jobs?[= ])([\d,]+)", command)))
    is_filtered = bool(re.search(_NARROWED, shell.without_quoted(command))) or "truncated" in output
    only = asked[0] if len(asked) == 1 else ""
    told = scheduler_answers.slurm_reports(output, only, is_filtered=is_filtered)
    is_whole = not is_filtered and len(told) <= MOST_JOBS
    has_answered = "JOBID " in output or "Invalid job id" in output
    gone = []
    if is_whole and has_answered and any(re.fullmatch(_WHOLE_QUEUE, step) for step in steps):
        gone = [EVERY_SLURM_JOB]
    elif is_whole and has_answered and any(step.startswith("squeue ") for step in steps):
        gone = [f"{SLURM}:{id}" for id in asked]
    return [*(Sign(handle, UNKNOWN, GONE) for handle in gone), *told[:MOST_JOBS]]


def _stops(step: str) -> Iterator[Sign]:
    program, *arguments = _words(step.partition(" 2>")[0]) or [""]
    options = [word for word in arguments if word.startswith("-")]
    values = [word for word in arguments if word not in options]
    handles = []
    if program == "scancel" and re.fullmatch(r"--me|(?:-u ?|--user[= ])\S+", " ".join(arguments)):
        handles = [EVERY_SLURM_JOB]
    elif program == "scancel" and set(options) <= {"-v", "-Q"}:  # others signal, or choose
        handles = [f"{SLURM}:{id}" for id in ",".join(values).split(",") if id.isdecimal()]
    elif program == "kill" and set(options) <= {"-9", "-15", "-KILL", "-TERM"}:
        handles = [f"{PROCESS}:{pid}" for pid in values if pid.isdecimal()]
    elif program == "pkill" and len(values) == 1 and set(options) <= {"-f", "-9"}:
        handles = [f"{MATCHING}:{clip(values[0], LONGEST_LAUNCH)}"]
    elif re.match(r"tmux (?:kill-session|send-keys .*C-c)|screen .*-X quit", step):
        handles = [f"{TMUX}:{_session_name(step)}"]
    for handle in handles:
        yield Sign(handle, CANCELLED)
