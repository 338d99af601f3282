"""Everything about a task, with no budget."""

from onward.brief import compose, report
from onward.brief.choose import choose
from onward.model import IMPORTED
from onward.tasks import gathering
from onward.tasks.workspace import Reply, Workspace
from onward.verify.review import judge


def show(workspace: Workspace) -> Reply:
    task = workspace.store.load(workspace.choose_to_read().name)
    chosen = choose(judge(gathering.of_task(workspace, task)))
    text = compose.whole(chosen, [e for e in workspace.store.events(task) if e.kind == IMPORTED])
    resolved = [report.entry_json(e, chosen.review) for e in task.entries if e.resolved]
    return Reply(text, report.as_json(chosen, text) | {"resolved": resolved, "prose": task.prose})
