"""Run the kept checks again, and compare with what was recorded."""

import shlex

from onward.base import fs
from onward.base.redact import MASK
from onward.base.text import code, inline, listing
from onward.brief import compose, gather, json_form
from onward.brief.choose import choose
from onward.errors import OnwardError
from onward.language import command_outcomes
from onward.model import Check, Outcome, Task
from onward.store import command_signature
from onward.tasks.run_check import record, run_check
from onward.verify import checks
from onward.verify.review import judge
from onward.workspace import file_owners, task_choice, task_work
from onward.workspace.workspace import Reply, Workspace


def verify(workspace: Workspace) -> Reply:
    """Run the checks, and fail if any is worse than recorded, or if none could be run."""
    workspace.task_name = name = (task_choice.choose(workspace) or task_choice.no_task()).name
    task = workspace.store.load(name)
    tree, seen = workspace.tree(task), task_work.activity(workspace, task)
    known = checks.of_branch(checks.with_seen_runs(task, seen.whole, None), workspace.branch, task)
    changed = file_owners.changed_files(workspace, task, tree, seen)
    # The kept checks and the task's own tests, or else the main run of tests.
    wanted = checks.with_own_tests(known, changed)
    wanted = wanted or [check for check in checks.by_weight(known) if check.tests][:1]
    if conflicts := tree.conflicts:
        raise OnwardError(
            f"settle the conflicts in {listing(conflicts, 3)} first: no test can pass"
        )
    results, lines = [], []
    for check in wanted:
        verdict, detail = _run_again(workspace, task, check)
        results.append({"command": check.command, "verdict": verdict, "detail": detail})
        lines.append(f"{code(inline(check.command))}: {detail}")
    if wanted and (left_out := checks.never_run(wanted, changed)):
        files = inline(listing(left_out, 5))
        lines.append(f"No check names the task's own {files}: run those with `onward check -- …`")
    chosen = choose(judge(gather.of_task(workspace, task)))
    five_lines = compose.short(chosen)
    verdicts = {result["verdict"] for result in results} - {"not run"}
    problems = []
    if "worse" in verdicts:
        problems = ["a check is worse than was recorded: fix it, or run `onward check --accept`"]
    elif not verdicts:
        problems = ["no check could be run: record one with `onward check --keep -- COMMAND`"]
    text = "\n".join([*lines, "", five_lines]).lstrip()
    data = json_form.as_json(chosen, five_lines) | {"verified": results}
    return Reply(text, data, 1 if problems else 0, problems)


def _run_again(workspace: Workspace, task: Task, recorded: Check) -> tuple[str, str]:
    """Return the verdict on a new run, and its details."""
    if reason := _refusal(workspace, recorded):
        return "not run", f"not run, because {reason}"
    try:
        run = run_check(workspace, task, recorded.argv, recorded.folder, quiet=True)
    except OSError as error:
        return "worse", f"worse: it cannot be started ({error.strerror})"
    expected = checks.to_match(recorded)
    run = checks.following(checks.with_run(task.checks, recorded), run._replace(keep=recorded.keep))
    verdict = checks.compare(expected, run.outcome)
    if verdict == "worse" and not checks.is_worse(run):
        verdict = "as expected"
    detail = f"{command_outcomes.describe(run.outcome)}, {verdict}"
    if expected == Outcome() and not recorded.date:
        verdict = "worse" if checks.has_failed(run) else "as expected"
        detail = f"{command_outcomes.describe(run.outcome)}, in its first run for this task"
    elif verdict != "as expected":
        detail += f" than the recorded {command_outcomes.describe(expected)}"
    if verdict == "worse" and (failures := checks.new_failures(expected, run.outcome)):
        detail += f". Now failing: {inline(listing(failures, 5))}"
    task.checks = checks.with_run(task.checks, run)
    try:
        record(workspace, run)
    except OnwardError as error:
        detail += f" (not recorded: {error})"
    return verdict, detail


def _refusal(workspace: Workspace, check: Check) -> str:
    """Return why a check may not be run, or an empty text if it may."""
    if not check.argv:
        return f"it was only seen in a transcript. To run it{_how_to_run(check)}"
    if check.argv == (MASK,):
        return "a secret was redacted from it. Pass secrets through the environment instead"
    folder = fs.confined(workspace.root, check.folder)
    if folder and check.command == shlex.join(check.argv):  # what is shown is what would run
        for seal in (check.seal, *workspace.local.read("seals", "own")):
            if command_signature.is_sealed(check.argv, folder, seal):
                return ""
    return f"nothing proves that you ran it here. If you trust it, run it{_how_to_run(check)}"


def _how_to_run(check: Check) -> str:
    command = check.command
    if not check.argv and any(sign in command for sign in "|&;<>$*\n"):
        command = shlex.join(["sh", "-c", command])
    where = f" in {inline(check.folder)}" if check.folder else ""
    return f"{where}: {code(f'onward check -- {inline(command)}')}"
