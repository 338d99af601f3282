"""The first step of a resume: gather what a brief is made from. It changes no task."""

import math
import time
from collections.abc import Sequence
from typing import Any

from onward.base import dates, job_states
from onward.brief import jobs as job_lines
from onward.conversations import open_requests, presence, task_activity
from onward.conversations.task_activity import Activity
from onward.conversations.turn_types import Conversation
from onward.experiments import ledger_file
from onward.hosts import table
from onward.jobs import job_list, log_tail
from onward.model import Header, Job, Ledger, Task
from onward.repo import git, locate
from onward.repo.landing import Landing
from onward.repo.tree_state import GitTree, Tree, open_tree
from onward.store import hook_state
from onward.store.notes_folder import notes_file
from onward.tasks import follow_checklist, lessons
from onward.vault.work_snapshots import BEFORE_RESTORE, Snapshot
from onward.verify import landed, lost_work
from onward.verify.review import Gathered, Rival, Surroundings, Whereabouts
from onward.workspace import file_owners, task_work
from onward.workspace.workspace import LIMITED, Workspace

MOST_RIVALS = 5  # conversations that are looked at
MOST_UNRELATED = 4
LOSS_SECONDS = 3 * dates.DAY
CLOCK_SLACK = 60  # seconds


def of_task(
    workspace: Workspace, task: Task, *, reader: str | None = None, landing: Landing | None = None
) -> Gathered:
    if dates.seconds(task.checkpoint.date) > time.time() + CLOCK_SLACK:  # saved by a fast clock
        task.checkpoint = task.checkpoint._replace(date="")  # so that nothing later is hidden
    follow_checklist.follow(workspace, task)
    task.entries = workspace.store.committed.labelled(notes_file(task.name), task.entries)
    tree, seen, local = workspace.tree(task), task_work.activity(workspace, task), workspace.local
    others, ledger = (
        lessons.neighbours(workspace, task),
        ledger_file.try_load(workspace.store, task.name),
    )
    work = Whereabouts(
        lost_work.last_seen(task, local),
        workspace.snapshots,
        lost_work.is_from_elsewhere(task, local),
    )
    project = workspace.shared_and_learnt()
    jobs = job_list.gather(workspace, loaded={task.name: (task, ledger)})
    own_jobs, other_jobs = _share_jobs(workspace, jobs, task, seen.whole)
    return Gathered(
        task,
        tree,
        seen,
        project,
        reader=workspace.conversation if reader is None else reader,
        work=work,
        ledger=ledger,
        jobs=own_jobs,
        submitted=_submitted(workspace, task, ledger, own_jobs, jobs),
        landing=landed.of(task, workspace.root) if landing is None else landing,
        owners=file_owners.of(workspace, task, tree, seen),
        around=surroundings(
            workspace,
            tree,
            jobs=other_jobs,
            unrelated=_unrelated(workspace, task, seen),
            tasks=[other for other in others if not other.header.finished],
            related=[] if task.header.finished else lessons.bearing_on(workspace, task, others),
            rival=_rival(workspace, task, seen),
        ),
    )


def of_conversation(
    workspace: Workspace,
    conversation: Conversation,
    *,
    is_borrowed: bool = False,
    reader: str | None = None,
    **around: Any,
) -> Gathered:
    """Gather for a conversation with no task. `around` is what else the caller has found."""
    seen, draft = task_activity.of_conversation(conversation), Task(Header())
    if conversation.cwd and is_borrowed and not locate.belongs_to(conversation.cwd, workspace.root):
        problems = Surroundings(problems=workspace.transcripts.problems)
        own_jobs = [j for j in job_list.of_conversation(conversation) if job_lines.is_news(j, "")]
        return Gathered(draft, None, seen, is_borrowed=True, around=problems, jobs=own_jobs)
    tree, project = open_tree(workspace.root), workspace.shared_and_learnt()
    own_jobs, other_jobs = jobs_without_task(workspace, conversation)
    return Gathered(
        draft,
        tree,
        seen,
        project,
        work=_work_without_task(workspace, tree),
        reader=workspace.conversation if reader is None else reader,
        is_borrowed=is_borrowed,
        jobs=own_jobs,
        around=surroundings(workspace, tree, jobs=other_jobs, **around),
    )


def _submitted(
    workspace: Workspace, task: Task, ledger: Ledger, own: Sequence[Job], jobs: Sequence[Job]
) -> int:
    if not ledger.above:
        return 0
    from onward.jobs import quota  # loads the statistics, which most tasks have no use for

    own_ids = {job.id for job in own}  # some are the task's only by evidence
    jobs = [job._replace(task=task.name) if job.id in own_ids else job for job in jobs]
    return quota.used_today(workspace.store, task.name, ledger, jobs)


def jobs_without_task(workspace: Workspace, work: Conversation) -> tuple[list[Job], list[Job]]:
    """Return the jobs that this conversation has launched, and the live ones of others."""
    return _share_jobs(workspace, job_list.gather(workspace, work), Task(Header()), work)


def _share_jobs(
    workspace: Workspace, jobs: Sequence[Job], task: Task, work: Conversation
) -> tuple[list[Job], list[Job]]:
    """Return the jobs of this task or of this work that are news, and the live ones of others."""
    launched, own, others = job_list.launch_dates(work), [], []
    for job in jobs:
        is_of_task = task.name and (job.task, job.root) == (task.name, workspace.root)
        is_own = is_of_task or (job.began in launched and not (job.entry or job.row))
        is_listed = not task.header.finished or job.state in job_states.LIVE
        if is_own and is_listed and job_lines.is_news(job, task.checkpoint.date):
            own.append(log_tail.with_log(workspace.store, job))
        elif not is_own and job_lines.takes_resources(job):
            others.append(job)
    return sorted(own, key=lambda job: job.state in job_states.OVER), others


def _work_without_task(workspace: Workspace, tree: Tree) -> Whereabouts | None:
    """Return the work that the hooks last saw, unless a commit or some days have followed."""
    last = next(workspace.snapshots.newest_first(), Snapshot())
    is_recent = last.head == tree.head and time.time() - dates.seconds(last.date) < LOSS_SECONDS
    if not is_recent or last.task or last.why == BEFORE_RESTORE or last.in_conflict:
        return None
    return Whereabouts(last.state, workspace.snapshots, False)


def surroundings(
    workspace: Workspace,
    tree: Tree,
    *,
    profile: Sequence[str] = (),
    problems: Sequence[str] = (),
    **more: Any,
) -> Surroundings:
    """Collect the profile and the earlier steps' read errors. Call it last."""
    stores, said_later = (workspace.store, *workspace.other_stores), _said_later(workspace)
    lines = list(dict.fromkeys(line for store in stores for line in store.profile()))
    unread = [problem for store in stores for problem in store.problems.values()]
    unread += workspace.transcripts.problems
    unread += [LIMITED] if workspace.is_foreign else []
    if locate.has_git(workspace.root) and not isinstance(tree, GitTree):
        refused = "git is missing or refuses this repository: see what `git status` says"
        unread.append(git.too_old(workspace.root) or refused)
    return Surroundings(
        profile=[*lines, *profile],
        problems=[*unread, *problems],
        is_redirected=workspace.is_redirected,
        user=workspace.author,
        said_later=said_later,
        **more,
    )


def _said_later(workspace: Workspace) -> dict[str, str]:
    """Word what the user has said against each rule of the project since it was saved."""
    if not (entries := workspace.shared_and_learnt()):
        return {}
    from onward.learning import standing_rules  # with the digest

    later = standing_rules.later_words(workspace, entries)
    return {id: standing_rules.describe_later(sentences) for id, sentences in later.items()}


def _unrelated(workspace: Workspace, task: Task, seen: Activity) -> list[Conversation]:
    """Return the latest work of others here since the notes were saved, which is not the task's."""
    since = task.checkpoint.date or task.header.started
    others = [one for one in seen.unrelated if one.key != workspace.conversation]
    later = [one for one in others if one.ended > since and open_requests.requests(one.prompts)]
    return [] if task.header.finished else later[-MOST_UNRELATED:]


def _rival(workspace: Workspace, task: Task, seen: Activity) -> Rival | None:
    """Return one that is on the task, and is in mid-turn or has acted since the reader began."""
    me, known = workspace.conversation, {one.key: one for one in seen.members}
    began = hook_state.of(me).began or math.inf
    for key in reversed(workspace.takes.holders(task.header.id)[-MOST_RIVALS:]):
        if key in (me, table.TERMINAL):
            continue
        # An MCP client has no transcript, and is heard of only when it writes.
        wrote = max((entry.date for entry in task.entries if entry.conversation == key), default="")
        now = presence.of(known.get(key) or Conversation(key, ended=wrote))
        if now.is_working or (now.is_live and now.heard > began):
            return Rival(key, dates.stamp(now.heard))
    return None
