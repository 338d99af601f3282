"""Print what a task changed and why, for a pull request."""

from collections.abc import Iterable, Iterator, Mapping

from onward.base import dates
from onward.brief import gather, pull_request
from onward.model import OTHER, OWN, Task
from onward.repo import git, history
from onward.repo.history import Work
from onward.verify.review import judge
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def summary(workspace: Workspace) -> Reply:
    task = workspace.store.load(task_choice.choose_to_read(workspace).name)
    review, header = judge(gather.of_task(workspace, task)), task.header
    is_checked_out = workspace.branch == header.branch and not header.finished
    tip = review.given.landing.tip or _last_commit(workspace, task, is_checked_out)
    began = dates.seconds(header.started)
    commits = [
        commit._replace(subject=workspace.store.scrub(commit.subject))
        for commit in history.work_since(workspace.root, task.baseline.head, tip, began, header.dir)
    ]
    commits = list(_without_others(commits, review.given.owners))
    changed = [path for path, author in review.changes.items() if author == OWN]
    text = pull_request.body(review, commits, changed if is_checked_out else [])
    data = {"task": task.name, "summary": text, "commits": [commit.commit for commit in commits]}
    return Reply(text, data)


def _without_others(commits: Iterable[Work], owners: Mapping[str, str]) -> Iterator[Work]:
    """Leave out the files that other work has changed, and the commits that hold nothing else."""
    for commit in commits:
        paths = [path for path in commit.paths if owners.get(path) != OTHER]
        if paths or not commit.paths:
            yield commit._replace(paths=paths)


def _last_commit(workspace: Workspace, task: Task, is_checked_out: bool) -> str:
    header = task.header
    ref = "HEAD" if is_checked_out else f"refs/heads/{header.branch}"
    tip = (git.run(workspace.root, "rev-parse", "--verify", "--quiet", ref) or "").strip()
    if header.finished and (not tip or header.branch == task.baseline.branch):
        return task.checkpoint.tree.head  # its branch has gone, or has gone on with other work
    return tip
