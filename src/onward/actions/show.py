"""Print everything about a task, with no budget."""

from onward.brief import compose, gather, json_form
from onward.brief.choose import choose
from onward.model import IMPORTED
from onward.verify.review import judge
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def show(workspace: Workspace) -> Reply:
    task = workspace.store.load(task_choice.choose_to_read(workspace).name)
    chosen = choose(judge(gather.of_task(workspace, task)))
    text = compose.whole(chosen, [e for e in workspace.store.events(task) if e.kind == IMPORTED])
    resolved = [json_form.entry_json(e, chosen.review) for e in task.entries if e.resolved]
    return Reply(
        text, json_form.as_json(chosen, text) | {"resolved": resolved, "prose": task.prose}
    )
