"""Show the rules that stand, where each came from, and how to retire one."""

from collections.abc import Sequence

from onward.base import dates
from onward.base.text import inline, quoted
from onward.brief import rule_lines
from onward.learning import standing_rules
from onward.learning.digest import TypedSentence
from onward.model import Entry, Json, short_ids
from onward.store.learnt_notes import HOST_MEMORY
from onward.workspace.workspace import Reply, Workspace

RETIRE = "`onward resolve ID` retires one; for a task's, add `--task NAME`."
NONE = (
    "No rule stands. `onward learn` has your agent find them in what you have typed, and "
    "`onward note rule TEXT --project` saves one."
)


def rules(workspace: Workspace) -> Reply:
    """List what was learnt, the project's rules, and those of the open tasks here."""
    groups = _groups(workspace)
    every = [rule for _, _, found in groups for rule in found]
    later = standing_rules.later_words(workspace, every)
    ids = short_ids(rule.id for rule in every)
    lines, rows = [], []
    for heading, task, found in groups:
        lines += [f"## {heading}"] if found else []
        for rule in found:
            against = later.get(rule.id, ())
            lines.append(f"- {rule_lines.line(rule, ids[rule.id], against, workspace.author)}")
            lines += [f"  {details}"] if (details := _details(rule)) else []
            rows.append(_row(rule, task, against))
    problems = [*workspace.store.problems.values(), *workspace.project.problems]
    text = "\n".join([*lines, RETIRE]) if lines or workspace.learnt.problem else NONE
    return Reply(text, {"rules": rows}, warnings=problems)


def _groups(workspace: Workspace) -> list[tuple[str, str, list[Entry]]]:
    """Return each heading, with the name of its task and its rules."""
    learnt = f"Learnt: yours alone, in every work tree ({inline(workspace.learnt.path)})"
    shared = workspace.shared_entries()
    groups = [(learnt, "", workspace.learnt.entries()), ("Saved for the project", "", shared)]
    shared_ids = {entry.id for entry in shared}
    for header in workspace.open_tasks():
        if task := workspace.store.load_to_show(header.name):
            own = [entry for entry in task.entries if entry.id not in shared_ids]
            groups.append((f"Of the task {inline(task.name)}", task.name, own))
    return [
        (heading, task, list(filter(standing_rules.is_standing_rule, entries)))
        for heading, task, entries in groups
    ]


def _details(rule: Entry) -> str:
    details = [] if rule.kind == "rule" else [f"A {rule.kind}"]
    if rule.quote:
        details.append(f"Quote: {quoted(rule.quote, rule_lines.LONGEST)}")
    if rule.evidence:
        details.append(f"From {inline(rule.evidence, rule_lines.LONGEST)}")
    if rule.date and not rule.learnt_from:
        details.append(dates.local(rule.date))
    if rule.match:
        matches = " and ".join(quoted(text, 100) for text in rule.match)
        details.append(
            f"{'Stops' if rule.stop else 'Shown again at'} a command or edit with {matches}"
        )
    return " · ".join(details)


def _row(rule: Entry, task: str, later: Sequence[TypedSentence]) -> Json:
    return {
        "id": rule.id,
        "text": rule.text,
        "source": HOST_MEMORY if rule.learnt_from == HOST_MEMORY else rule.source,
        "scope": "task" if task else "project",
        "task": task or None,
        "kind": rule.kind,
        "learnt": bool(rule.learnt_from),
        "quote": rule.quote or None,
        "date": rule.date or None,
        "match": list(rule.match),
        "stop": rule.stop,
        "said_later": [sentence.text for sentence in later],
    }
