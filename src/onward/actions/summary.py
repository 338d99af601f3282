"""What a task changed and why, for a pull request."""

from onward.base import dates
from onward.brief import gather, pull_request
from onward.repo import git, history
from onward.tasks.follow_checklist import follow
from onward.verify.review import judge
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def summary(workspace: Workspace) -> Reply:
    task = follow(workspace, workspace.store.load(task_choice.choose_to_read(workspace).name))
    review, header = judge(gather.of_task(workspace, task)), task.header
    is_here = workspace.branch == header.branch and not header.finished
    ref = "HEAD" if is_here else f"refs/heads/{header.branch}"
    tip = (git.run(workspace.root, "rev-parse", "--verify", "--quiet", ref) or "").strip()
    if header.finished and (not tip or header.branch == task.baseline.branch):
        tip = task.checkpoint.tree.head  # its branch has gone, or has gone on with other work
    began = dates.seconds(header.started)
    commits = history.work_since(workspace.root, task.baseline.head, tip, began, header.dir)
    commits = [each._replace(subject=workspace.store.scrub(each.subject)) for each in commits]
    uncommitted = [path for path, by in review.changes.items() if by == "task" and is_here]
    text = pull_request.body(review, commits, uncommitted)
    data = {"task": task.name, "summary": text, "commits": [each.commit for each in commits]}
    return Reply(text, data)
