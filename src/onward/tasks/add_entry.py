"""Make an entry of a request, and add it to a task."""

import re

from onward.automem import outbox
from onward.base import dates, fs, processes
from onward.base.text import clip
from onward.errors import UsageError
from onward.jobs import job_state
from onward.model import KINDS, SOURCES, Entry, Header, Json, Said, Task, new_id
from onward.store.notes_folder import PROJECT
from onward.tasks import lessons, match_steps
from onward.tasks.lessons import find_entry
from onward.tasks.note_input import Note
from onward.verify.anchors import given, in_text
from onward.workspace import user_input
from onward.workspace.user_input import typed_date
from onward.workspace.workspace import Workspace

MOST_TO_SEARCH = 10  # conversations, for a quote


def describe_quote(entry: Entry) -> str:
    return f" The quote was {'found' if entry.heard else 'not found'} among the user's prompts."


def is_shared(workspace: Workspace, request: Note) -> bool:
    """What every task was shown is corrected for every task."""
    if request.project or not request.supersedes:
        return request.project
    old, holders = find_entry(workspace, request.supersedes)
    return holders == [PROJECT] and not old.origin


def validated(workspace: Workspace, request: Note) -> Entry:
    """The entry that was asked for, or an error before anything is written."""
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
    anchors = [given(spec, workspace.root, [workspace.here, ""]) for spec in request.at]
    return Entry(
        id=new_id(),
        kind=kind,
        text=user_input.required(workspace, request.text, "the text"),
        why=user_input.clean(workspace, request.why, "--why"),
        source=source,
        conversation=workspace.conversation,
        anchors=tuple(anchors),
        quote=user_input.clean(workspace, request.quote, "--quote"),
        evidence=user_input.clean(workspace, request.evidence, "--evidence"),
        due=typed_date(request.due),
        until=typed_date(request.until),
        match=tuple(user_input.required(workspace, text, "--match") for text in request.match),
        stop=request.stop,
        resolved=request.done,
        resolved_at=dates.now() if request.done else "",
        **_job(workspace, request, kind),
    )


def _job(workspace: Workspace, request: Note, kind: str) -> Json:
    if kind != "waiting":
        if request.pid or request.log:
            raise UsageError("--pid and --log are for a job: use the kind waiting")
        return {}
    log = (
        fs.relative(user_input.real_path(workspace, request.log), workspace.root)
        if request.log
        else ""
    )
    if log is None or (log and not job_state.may_read(workspace.root, log)):
        raise UsageError("--log must be a file inside the project, and not one named like a secret")
    named = re.search(r"(?i)\bpid[ =:]+(\d{1,8})\b", request.text)
    pid = request.pid or (int(named[1]) if named else 0)
    return {"log": log, "process": processes.identify(pid) if pid else ""}


def add(workspace: Workspace, task: Task, entry: Entry, supersedes: str = "") -> Entry:
    """Noting the same words again renews that entry rather than doubling it."""
    entry = anchored(workspace, task.header, entry)
    if entry.kind == "step" and entry.resolved:
        twins = (each for each in match_steps.meant(task, entry.text) if each.kind == "step")
        entry = entry._replace(text=next(twins, entry).text)
    if entry.quote:
        from onward.conversations.user_words import with_quote_found  # which reads conversations

        entry = with_quote_found(entry, _prompts(workspace, task))
    details = [
        f" {label}: {text}"
        for label, text in (("Why", entry.why), ("Evidence", entry.evidence))
        if text
    ]
    if entry.kind == "event":
        source = f" ({entry.source})" if entry.source != "agent" else ""
        return entry._replace(
            id=workspace.log(task, "event", entry.text + source + "".join(details)).id
        )
    for old in (e for e in task.entries if e.kind == entry.kind and e.resolved <= entry.resolved):
        if old.text == entry.text and (old.due == entry.due or not (old.due and entry.due)):
            given = {k: v for k, v in entry._asdict().items() if v != Entry._field_defaults[k]}
            if entry.kind == "permission" or entry.quote:  # each is given anew, in its own words
                given |= {"quote": entry.quote, "heard": entry.heard}
            entry = old._replace(**given)._replace(id=old.id, origin="")
    task.put(entry)
    if supersedes:
        lessons.supersede(workspace, task, *lessons.find_entry(workspace, supersedes), entry)
    if entry.kind == "lesson":
        outbox.enqueue(workspace, task, entry)
    workspace.log(
        task,
        "note",
        f"Noted {entry.kind} {entry.id} ({entry.source}): {entry.text}{''.join(details)}",
    )
    return entry


def anchored(workspace: Workspace, task: Header, entry: Entry) -> Entry:
    """The entry dated now, with an anchor for each path in its text."""
    found = in_text(entry.text, workspace.root, folders(workspace, task), task.dir)
    given = [anchor for anchor in entry.anchors if not anchor.mention]
    places = {anchor[:3] for anchor in found}
    anchors = (*found, *(anchor for anchor in given if anchor[:3] not in places))
    entry = entry._replace(author=entry.author or workspace.author)
    return entry._replace(date=dates.now(), anchors=anchors, stamp=entry.text_stamp())


def folders(workspace: Workspace, task: Header) -> list[str]:
    """Where a path may start. Each competition has its train.py, so the root comes last."""
    return list(dict.fromkeys([workspace.here or task.dir, task.dir, ""]))


def _prompts(workspace: Workspace, task: Task) -> list[Said]:
    found = workspace.transcripts.find(
        named=[workspace.conversation], most=MOST_TO_SEARCH, every_prompt=True
    )
    prompts = [*workspace.said(task), *(p for each in found for p in each.prompts)]
    return sorted(prompts, key=lambda said: said.date)
