"""Run a command and record it; run the kept ones again and compare."""

import os
import shlex
from collections.abc import Sequence

from onward import dates, fs
from onward.actions import reviewing
from onward.actions.workspace import Reply, Workspace, no_task
from onward.actions.writing import changing
from onward.brief import compose, report
from onward.brief.choose import choose
from onward.brief.wording import inline
from onward.errors import OnwardError, UsageError
from onward.language import outcomes
from onward.model import Check, Header, Json, Outcome, Task, new_id
from onward.redact import MASK
from onward.repo import files
from onward.store import seal
from onward.text import code, listing
from onward.verify import checks, runner
from onward.verify.review import judge

NOT_FOUND, NOT_EXECUTABLE = 127, 126  # as in a shell


def check(workspace: Workspace, argv: Sequence[str], *, keep: bool = False) -> Reply:
    """The command's own output and exit status pass through; Onward speaks only in warnings."""
    if not argv:
        raise UsageError("give the command after --, as in `onward check -- pytest -q`")
    header = workspace.choose_open()
    task = workspace.store.load(header.name) if header else Task(Header())
    try:
        run = _run(workspace, task, argv, workspace.here, quiet=False)
    except OSError as error:
        hint = "; for a shell line, use sh -c '…'" if " " in argv[0] else ""
        status = NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
        program = workspace.store.scrub(argv[0])
        return Reply("", {}, status, [f"cannot run {program}: {error.strerror}{hint}"])
    summary = f"{outcomes.describe(run.outcome)} in {run.seconds:.1f} s"
    try:
        workspace.task_name = task.name or None  # the conversation may have moved on meanwhile
        run, name = _record(workspace, run._replace(keep=keep))
        message = f"recorded in {name} as {run.id}: {summary}"
    except OnwardError as error:
        message = f"{summary}, but it was not recorded: {error}"
    return Reply(
        "", report.check_json(checks.Standing(run, True)), run.outcome.exit_code or 0, [message]
    )


def _run(
    workspace: Workspace, task: Task, argv: Sequence[str], folder: str, *, quiet: bool
) -> Check:
    scrub, place = workspace.store.scrub, os.path.join(workspace.root, folder)
    before = workspace.tree(task).content_state()
    result = runner.run(argv, place, quiet=quiet)
    # What the run itself wrote does not outdate it; code that was edited while it ran does.
    tree = workspace.tree(task)
    edited = any(
        files.suffix(path) in files.CODE_SUFFIXES for path in tree.changes_since(before) or ()
    )
    command = shlex.join(argv)
    shown = scrub(command)
    # A secret may be an argument of its own, as after --token, or hidden by the quoting.
    if tuple(map(scrub, argv)) != tuple(argv):
        shown = scrub(shlex.join(map(scrub, argv)))
    outcome = outcomes.read_outcome(result.output, result.exit_code, scrub)
    return Check(
        id=new_id(),
        command=shown,
        argv=tuple(argv) if shown == command else (MASK,),
        folder=folder,
        seal=seal.seal(argv, os.path.realpath(place)) if shown == command else "",
        tests=outcome.passed is not None,
        date=dates.now(),
        seconds=round(result.seconds, 2),
        outcome=outcome,
        tree=before if edited else tree.content_state(),
    )


def _record(workspace: Workspace, run: Check) -> tuple[Check, str]:
    with changing(workspace, create=True) as task:
        if old := checks.same_command(task.checks, run.command, run.folder):
            run = run._replace(id=old.id, breadth=old.breadth)
            run = run._replace(keep=run.keep or old.keep, tests=run.tests or old.tests)
        task.checks = checks.with_run(task.checks, run)
        names = ", ".join(run.outcome.failing[:3])
        failing = f" First failures: {names}." if names else ""
        result = f"{outcomes.describe(run.outcome)} in {run.seconds:.1f} s"
        workspace.log(task, "check", f"{code(run.command)} gave {result}.{failing}")
    return run, task.name


def verify(workspace: Workspace) -> Reply:
    """Fails if any kept check is worse than recorded, or if none could be run."""
    workspace.task_name = name = (workspace.choose() or no_task()).name
    task = workspace.store.load(name)
    known = checks.with_seen_runs(task, workspace.activity(task).whole, None)
    wanted = checks.kept(known) or [check for check in checks.by_weight(known) if check.tests][:1]
    results = [_run_again(workspace, task, each) for each in wanted]
    lines = [f"{code(inline(result['command']))}: {result['detail']}" for result in results]
    found = choose(judge(reviewing.of_task(workspace, task)))
    five = compose.short(found)
    verdicts = {result["verdict"] for result in results} - {"not run"}
    problem = (
        "a check is worse than was recorded: fix it, or accept it with `onward check`"
        if "worse" in verdicts
        else ""
    )
    if not verdicts:
        problem = "no check could be run: record one with `onward check --keep -- COMMAND`"
    text = "\n".join([*lines, "", five]).lstrip()
    data = report.as_json(found, five) | {"verified": results}
    return Reply(text, data, int(bool(problem)), [problem] if problem else [])


def _run_again(workspace: Workspace, task: Task, recorded: Check) -> Json:
    def result(verdict: str, detail: str) -> Json:
        return {"command": recorded.command, "verdict": verdict, "detail": detail}

    if reason := _refusal(workspace, recorded):
        return result("not run", f"not run, because {reason}")
    try:
        run = _run(workspace, task, recorded.argv, recorded.folder, quiet=True)
    except OSError as error:
        return result("worse", f"worse: it cannot be started ({error.strerror})")
    expected = recorded.outcome if recorded.expected == Outcome() else recorded.expected
    verdict = checks.compare(expected, run.outcome)
    detail = f"{outcomes.describe(run.outcome)}, {verdict}"
    if verdict != "as expected":
        detail += f" than the recorded {outcomes.describe(expected)}"
    if new := [name for name in run.outcome.failing if name not in expected.failing]:
        detail += f". Now failing: {inline(listing(new, 5))}" if verdict == "worse" else ""
    # A regression does not become the new normal by being seen twice: only `check` accepts it.
    expected = expected if verdict == "worse" else Outcome()
    run = recorded._replace(
        date=run.date,
        seconds=run.seconds,
        outcome=run.outcome,
        tree=run.tree,
        expected=expected,
        seen_in="",
    )
    task.checks = checks.with_run(task.checks, run)
    try:
        _record(workspace, run)
    except OnwardError as error:
        detail += f" (not recorded: {error})"
    return result(verdict, detail)


def _refusal(workspace: Workspace, check: Check) -> str:
    """Why a check may not be run, or nothing if it may."""
    if not check.argv:
        return f"it was only seen in a transcript. To run it{_how_to_run(check)}"
    if check.argv == (MASK,):
        return "a secret was redacted from it. Pass secrets through the environment instead"
    folder = fs.confined(workspace.root, check.folder)
    is_as_shown = check.command == shlex.join(check.argv)
    if folder and is_as_shown and seal.is_sealed(check.argv, folder, check.seal):
        return ""
    return f"nothing proves that you ran it here. If you trust it, run it{_how_to_run(check)}"


def _how_to_run(check: Check) -> str:
    command = check.command
    sets_variable = "=" in command.partition(" ")[0]
    if not check.argv and (sets_variable or any(sign in command for sign in "|&;<>$*\n")):
        command = shlex.join(["sh", "-c", command])
    where = f" in {inline(check.folder)}" if check.folder else ""
    return f"{where}: {code(f'onward check -- {inline(command)}')}"
