"""Remove what an id names from every file and version."""

from collections.abc import Callable

from onward.automem import outbox
from onward.base.text import clip, listing
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.errors import OnwardError
from onward.experiments import run_state
from onward.forget import conversation, earlier_wordings, erase, find_target
from onward.forget.find_target import EXPERIMENT, LEARNT, LESSON, SNAPSHOT, TASK, Target
from onward.hosts import table
from onward.model import FORGOTTEN
from onward.tasks import move_private_files
from onward.tasks.version_diff import FORGET
from onward.vault.work_snapshots import Snapshots
from onward.workspace import conversation_access
from onward.workspace.workspace import Ask, Reply, Workspace

SHORTEST_CITE = 8  # so that a mistyped id of an entry names no conversation
OUT_OF_REACH = (
    "the agents' own transcripts, your files, exports and snapshots, a run's log that has only a "
    "part of the text, and, if it was sent, the remote's history and other clones' vaults"
)


def forget(workspace: Workspace, id: str, *, yes: bool = False, ask: Ask = None) -> Reply:
    """Remove what the id names. It is safe to run again, since the entry itself goes last."""
    id, question = id.strip().lower(), "Remove this from every file and version, for good?"

    def confirm(what: str) -> None:
        if not yes and not (ask and ask(what, question)):
            raise OnwardError(f"nothing was removed: add --yes to forget {what}")

    for store in workspace.other_stores:
        move_private_files.move_all(workspace, store)
    if not (target := find_target.find(workspace, id)):
        if len(id) >= SHORTEST_CITE and (found := conversation_access.find(workspace, id)):
            return _forget_conversation(*found, confirm)
        if outbox.forget_memory(workspace, id, confirm):
            return _reply(id, "", f"Forgot {id} in {outbox.LABEL}.")
        raise OnwardError(
            f"{clip(id, 40)!r} is not the id of an entry, event, experiment, snapshot, task or "
            "conversation: `onward show`, `log --json`, `snapshots` and `conversations` list them"
        )
    confirm(target.label)
    if target.kind == SNAPSHOT:
        Snapshots(target.store.vault).delete({target.id})
        return _reply(target.id, "", f"Forgot the snapshot {target.id}.")
    if target.kind == TASK:
        return _forget_task(workspace, target)
    if target.kind == EXPERIMENT:
        _forget_run(target)
    return _forget_text(workspace, target)


def _forget_conversation(project: Project, listed: Listed, confirm: Callable[[str], None]) -> Reply:
    name = f"the {table.title(listed.host)} conversation {listed.source.id}"
    confirm(name)
    conversation.forget_conversation(project, listed.key)
    out_of_reach = "the agent's own transcript, a fork's copy of it, and notes that quote it"
    text = f"Forgot {name}, and will not read it again. That leaves {out_of_reach}."
    reply = _reply(listed.source.id, "", text)
    return reply._replace(data=reply.data | {"out_of_reach": out_of_reach})


def _forget_task(workspace: Workspace, target: Target) -> Reply:
    conversation.forget_task(workspace.project, target.id)
    with target.store.lock():
        lessons = {e.id for e in target.store.load(target.owner).entries if e.kind == "lesson"}
        erase.delete_task(target.store, target.owner, target.id)
    text = f"Forgot the task {target.owner}, but not what it carried into the project's memory."
    text += f" Onward cannot reach {OUT_OF_REACH}."
    lessons -= {entry.id for entry in workspace.project_entries()}
    warnings = outbox.forget_lessons(workspace, lessons)
    return _reply(target.id, target.owner, text)._replace(warnings=warnings)


def _forget_run(target: Target) -> None:
    store = target.store
    with store.lock():
        if run_state.is_running(store, target.id):
            raise OnwardError(f"the experiment {target.id} is still running: stop it first")
        erase.delete_experiment(store, target.owner, target.id)


def _forget_text(workspace: Workspace, target: Target) -> Reply:
    texts, shared = earlier_wordings.every_wording(target)
    unread, owner = [], target.store
    conversation.cut_texts(workspace.store, texts)
    workspace.learnt.rewrite(earlier_wordings.eraser(target, texts))
    stores = (workspace.store, *workspace.other_stores)
    erase.erase_in_run_logs(stores, texts)
    for store in sorted(stores, key=lambda store: store is owner):
        with store.lock():
            unread += erase.erase_in(store, target, texts)
    holders = {target.owner} | ({target.origin} & {*owner.task_names()})
    # A removed tree's notes are only a copy in the vault, and no clone has what was learnt.
    if owner.is_removed or target.kind == LEARNT:
        holders = set()
    for name in sorted(holders):
        with owner.lock(), owner.edit(name, why=FORGET) as task:
            task.marks[target.id] = FORGOTTEN
    text = f"Forgot {target.id} in {target.owner or 'project memory'}."
    text += f" Onward cannot reach {OUT_OF_REACH}."
    if shared:
        others = listing([repr(clip(detail, 40)) for detail in shared], 3)
        text += f" Other entries also say {others}, and stay."
    warnings = [f"{path} could not be read, so look for the text there by hand" for path in unread]
    if target.kind == LESSON:
        warnings += outbox.forget_lessons(workspace, [target.id])
    return _reply(target.id, target.owner, text, unread)._replace(warnings=warnings)


def _reply(id: str, task: str, text: str, unread: list[str] | None = None) -> Reply:
    data = {"id": id, "task": task or None, "out_of_reach": OUT_OF_REACH, "unread": unread or []}
    return Reply(text, data)
