"""Turn the arguments of a note into an entry, add it to a task, and warn of its flaws."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates, fs
from onward.base.text import clip
from onward.errors import UsageError
from onward.model import KINDS, SOURCES, Entry, Header, Said, Task, new_id
from onward.store.notes_folder import PROJECT
from onward.tasks import lessons, match_steps
from onward.verify import anchors
from onward.workspace import user_input
from onward.workspace.workspace import Workspace

MOST_TO_SEARCH = 10  # conversations, for a quote
MOST_RIVALS = 3


class Note(NamedTuple):
    """An entry as it is asked for: the arguments of `onward note`."""

    kind: str = ""
    text: str = ""
    why: str = ""
    source: str = ""  # by default "user" with a quote, and else "agent"
    quote: str = ""
    evidence: str = ""
    project: bool = False
    at: Sequence[str] = ()
    due: str = ""
    until: str = ""
    match: Sequence[str] = ()
    stop: bool = False
    done: bool = False
    pid: int = 0
    log: str = ""
    job: str = ""
    supersedes: str = ""  # the id of an older entry that this one corrects


def describe_quote(entry: Entry) -> str:
    return f"The quote was {'found' if entry.heard else 'not found'} among the user's prompts."


def is_shared(workspace: Workspace, request: Note) -> bool:
    """Tell whether the note goes to the project's memory, as a correction of that does too."""
    if request.project or not request.supersedes:
        return request.project
    old, holders = lessons.find_entry(workspace, request.supersedes)
    return holders == [PROJECT] and not old.origin


def validated(workspace: Workspace, request: Note) -> Entry:
    """Return the entry that was asked for, or raise an error before anything is written."""
    kind = request.kind.lower().replace("_", "-").replace(" ", "-")
    source = request.source.lower() or ("user" if request.quote else "agent")
    if kind not in KINDS:
        raise UsageError(
            f"{clip(request.kind, 40)!r} is not a kind of entry: use one of {', '.join(KINDS)}"
        )
    if source not in SOURCES:
        raise UsageError(f"{clip(source, 40)!r} is not a source: use one of {', '.join(SOURCES)}")
    if source == "tool" and not request.evidence.strip():
        raise UsageError("--source tool needs --evidence: name the command and what it showed")
    if kind == "event" and (request.project or request.supersedes):
        raise UsageError("an event goes on a task's timeline: leave out --project and --supersedes")
    if kind != "waiting" and (request.pid or request.log or request.job):
        raise UsageError("--pid, --log and --job are for a job: use the kind waiting")
    places = [anchors.given(place, workspace.root, [workspace.here, ""]) for place in request.at]
    entry = Entry(
        id=new_id(),
        kind=kind,
        text=user_input.required(workspace, request.text, "the text"),
        why=user_input.clean(workspace, request.why, "--why"),
        source=source,
        conversation=workspace.conversation,
        anchors=tuple(places),
        quote=user_input.clean(workspace, request.quote, "--quote"),
        evidence=user_input.clean(workspace, request.evidence, "--evidence"),
        due=user_input.typed_date(request.due),
        until=user_input.typed_date(request.until),
        match=tuple(user_input.required(workspace, text, "--match") for text in request.match),
        stop=request.stop,
        resolved=request.done,
        resolved_at=dates.now() if request.done else "",
    )
    return _with_job(workspace, entry, request) if kind == "waiting" else entry


def _with_job(workspace: Workspace, entry: Entry, request: Note) -> Entry:
    """Add the job's handle and log, and its process, whose id may also stand in the text."""
    from onward.base import processes
    from onward.experiments import job_logs
    from onward.language.scheduler_answers import can_be_asked

    if request.job:
        kind, _, id = request.job.strip().partition(":")
        if not can_be_asked(handle := f"{kind.lower()}:{id.strip()}"):
            raise UsageError("--job must be slurm:ID, kaggle:OWNER/KERNEL or ray:ID")
        entry = entry._replace(job=handle)
    if request.log:
        path = user_input.real_path(workspace, request.log)
        if not job_logs.may_read(workspace.store, path):
            raise UsageError(job_logs.REFUSAL)
        inside = fs.relative(path, workspace.root)
        entry = entry._replace(log=path if inside is None else inside)
    pid = request.pid
    if not pid and (mention := re.search(r"(?i)\bpid[ =:]+(\d{1,8})\b", request.text)):
        pid = int(mention[1])
    return entry._replace(process=processes.identify(pid) if pid else "")


def add(workspace: Workspace, task: Task, entry: Entry, supersedes: str = "") -> Entry:
    """Add the entry, and return it as stored. The same words again renew the old entry."""
    entry = anchored(workspace, task.header, entry)
    if entry.kind == "step" and entry.resolved:
        steps = [step for step in match_steps.meant(task, entry.text) if step.kind == "step"]
        if steps:
            entry = entry._replace(text=steps[0].text)
    if entry.quote:
        from onward.conversations.open_requests import with_quote_found  # loads the conversations

        entry = with_quote_found(entry, _prompts(workspace, task))
    reasons = f" Why: {entry.why}" if entry.why else ""
    if entry.evidence:
        reasons += f" Evidence: {entry.evidence}"
    if entry.kind == "event":
        source = "" if entry.source == "agent" else f" ({entry.source})"
        event = workspace.log(task, "event", f"{entry.text}{source}{reasons}")
        return entry._replace(id=event.id)
    for old in task.entries:
        if _repeats(entry, old):
            entry = _renewed(old, entry)
    task.put(entry)
    if supersedes:
        lessons.supersede(workspace, task, supersedes, entry)
    if entry.kind == "lesson":
        from onward.automem import outbox

        outbox.enqueue(workspace, task, entry)
    what = f"{entry.kind} {entry.id} ({entry.source})"
    workspace.log(task, "note", f"Noted {what}: {entry.text}{reasons}")
    return entry


def _repeats(new: Entry, old: Entry) -> bool:
    """Tell whether the new entry says the old one again, rather than reopening or redating it."""
    if new.kind != old.kind or new.text != old.text:
        return False
    reopens = old.resolved and not new.resolved
    is_other_date = new.due and old.due and new.due != old.due
    return not (reopens or is_other_date)


def _renewed(old: Entry, new: Entry) -> Entry:
    """Return the old entry, with every field that the new one sets."""
    defaults = Entry._field_defaults
    changes = {name: value for name, value in new._asdict().items() if value != defaults[name]}
    if new.kind == "permission" or new.quote:  # an old quote does not vouch for new words
        changes |= {"quote": new.quote, "heard": new.heard}
    return old._replace(**changes)._replace(id=old.id, origin="")


def anchored(workspace: Workspace, task: Header, entry: Entry) -> Entry:
    """Return the entry dated now, with its author and an anchor for each path in its text."""
    mentioned = anchors.in_text(entry.text, workspace.root, _folders(workspace, task), task.dir)
    places = {(anchor.path, anchor.start, anchor.end) for anchor in mentioned}
    given = [a for a in entry.anchors if not a.mention and (a.path, a.start, a.end) not in places]
    return entry._replace(
        date=dates.now(),
        author=entry.author or workspace.author,
        anchors=(*mentioned, *given),
        stamp=entry.text_stamp(),
    )


def _folders(workspace: Workspace, task: Header) -> list[str]:
    """List the folders in which a path may start. Many have a train.py, so the root comes last."""
    return list(dict.fromkeys([workspace.here or task.dir, task.dir, ""]))


def _prompts(workspace: Workspace, task: Task) -> list[Said]:
    conversations = workspace.transcripts.find(
        named=[workspace.conversation], most=MOST_TO_SEARCH, every_prompt=True
    )
    prompts = workspace.said(task)
    for conversation in conversations:
        prompts += conversation.prompts
    return sorted(prompts, key=lambda said: said.date)


def warnings(workspace: Workspace, task: Task, entry: Entry) -> list[str]:
    """Warn of a new entry's paths that do not exist, and of rules that it may contradict."""
    folders = _folders(workspace, task.header)
    absent = anchors.absent(entry.text, workspace.root, folders, task.header.dir)
    lines = [f"Not there, so it will not be checked: {clip(place, 200)}" for place in absent]
    if entry.kind == "rule" and (rivals := _rivals(workspace, task, entry)):
        lines.append("These rules stand too. Retire one that no longer holds: `onward resolve ID`.")
        lines += [f"- {clip(rule.text, 300)} ({rule.id})" for rule in rivals[:MOST_RIVALS]]
    return lines


def _rivals(workspace: Workspace, task: Task, new: Entry) -> list[Entry]:
    """Return the other standing rules that share a file, a --match text or many words with it."""
    entries = {entry.id: entry for entry in (*task.entries, *workspace.shared_entries())}
    rules = [e for e in entries.values() if e.kind == "rule" and not e.resolved and e.id != new.id]
    if not rules:
        return []
    from onward.search.related_lessons import related  # loads SQLite

    sharing = [rule for rule in rules if _subjects(rule) & _subjects(new)]
    rivals = {rule.id: rule for rule in (*sharing, *related(new.text, rules, least=0.5))}
    return list(rivals.values())


def _subjects(rule: Entry) -> set[str]:
    return {*rule.match, *(anchor.path for anchor in rule.anchors)}
