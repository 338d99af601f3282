"""What a task changed and why, for a pull request."""

from onward.base import dates
from onward.brief import pull_request
from onward.repo import git, history
from onward.tasks import gathering
from onward.tasks.following import follow
from onward.tasks.workspace import Reply, Workspace
from onward.verify.review import judge


def summary(workspace: Workspace) -> Reply:
    task = follow(workspace, workspace.store.load(workspace.choose_to_read().name))
    review, header = judge(gathering.of_task(workspace, task)), task.header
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
