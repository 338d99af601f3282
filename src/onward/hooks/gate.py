"""Every hook begins here, and most end here: with nothing to say, and little imported.

Whatever happens, the exit status is 0 and stdout holds one JSON object or nothing.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from onward.base import fs
from onward.hooks.host_call import HostCall, log, read_payload
from onward.hosts import events, spec, table
from onward.hosts.hook_payloads import Tool
from onward.repo import locate
from onward.store import hook_state
from onward.store.hook_state import HookState

ENDINGS = (spec.STOP, spec.ABORT, spec.CLOSE)
MOST_FOLDERS = 30  # in which a conversation has edited
DEFAULTS = [1.0, 5.0, 30.0]  # on, turns, minutes: those of config.Config


def run(arguments: list[str]) -> int:
    """Answer one call of a hook. The arguments name the host, and perhaps the event."""
    words = [word.strip(";") for word in arguments]  # cmd.exe passes a command's end on as words
    host = words[0] if words else ""
    name = words[1] if len(words) > 1 else ""
    root = ""
    reply: dict[str, object] | None = None
    try:
        hooks = table.load(host).hooks if host in table.HOSTS else None
        reply = {} if hooks and name in hooks.must_answer else None
        if spec.TRIAL in os.environ:
            reply = {spec.TRIAL: True} if hooks and name in ("", *hooks.events) else reply
        elif os.environ.get("ONWARD", "").lower() not in hook_state.OFF:
            hook = HostCall(host, name, read_payload())
            reply = {} if hook.name in hook.hooks.must_answer else None
            root = hook.root = locate.find_root(hook.payload.folder)
            reply = _handle(hook) or reply
    except Exception as error:
        log(root, f"{host[:30]} {name[:30]}: {type(error).__name__}: {error}")
    if reply is not None:
        with suppress(OSError):
            print(json.dumps(reply), flush=True)
    return 0


def _handle(hook: HostCall) -> dict[str, object] | None:
    """Keep the work, answer the agent, and feed the record. Return the reply, if there is one."""
    if not hook.meaning:
        return None
    if _is_start_or_end(hook) and hook.meaning == spec.START and hook.hooks.tell_shell:
        hook.hooks.tell_shell(hook.payload.session)
    if _is_start_or_end(hook) or _is_about_to_destroy(hook):
        with _failure_logged(hook):
            from onward.hooks import snapshot

            snapshot.keep(hook)
    path = hook_state.path_of(hook.payload.session)
    with hook_state.lock(path):
        session = HookState(path)
        if _is_in_submodule(hook.root, session.root):
            hook.root = hook.payload.folder = session.root
        try:
            text, is_declined = _answer(hook, session)
        finally:
            session.save(path)
    if _is_start_or_end(hook):  # asked again, since a prompt may have stood in for the start
        with _failure_logged(hook):
            from onward.hooks import feed_record

            feed_record.feed(hook)
    if not text:
        return None
    return hook.hooks.reply(hook.name, spec.DECLINE if is_declined else hook.meaning, text)


@contextmanager
def _failure_logged(hook: HostCall) -> Iterator[None]:
    """Log the failure of one part of a hook, so that the other parts still run."""
    try:
        yield
    except Exception as error:
        hook.log(f"{hook.host} {hook.name}: {type(error).__name__}: {error}")


def _is_start_or_end(hook: HostCall) -> bool:
    return hook.meaning in (spec.START, *ENDINGS) and not hook.payload.in_subagent


def _is_about_to_destroy(hook: HostCall) -> bool:
    tool = hook.payload.event
    if hook.meaning != spec.BEFORE or not isinstance(tool, Tool):
        return False
    if "git" not in tool.command.lower():
        return tool.removes_tree
    from onward.language import git_commands

    return git_commands.may_destroy(tool.command)


def _is_in_submodule(root: str, earlier_root: str) -> bool:
    """Return whether the agent has stepped from a project with tasks into a tree without any."""
    is_inside = bool(earlier_root and fs.relative(root, earlier_root))
    if not is_inside or locate.is_linked(root):
        return False
    return not locate.has_tasks(root) and locate.has_tasks(earlier_root)


def _answer(hook: HostCall, session: HookState) -> tuple[str, bool]:
    """Count the event. Return what to tell the agent, and whether that declines the tool's call."""
    is_on, turns, minutes = _settings(session, hook.root)
    if not is_on:
        return "", False
    now = time.time()
    if hook.meaning == spec.PROMPT and session.working and now - session.seen > minutes * 60:
        session.working += now - session.seen  # a night's rest is no work
    session.host, session.id, session.root = hook.host, hook.payload.session, hook.root
    session.began, session.seen = session.began or now, now
    _count(hook, session, now)
    has_new_turns = session.has_turns(turns) and session.edited >= session.idle
    is_due = has_new_turns or session.has_worked(minutes)

    warning, is_declined, tool = "", False, hook.payload.event
    if isinstance(tool, Tool) and (tool.command or tool.written or tool.paths):
        with _failure_logged(hook):
            from onward.hooks import dead_end_warning

            warning, is_declined = dead_end_warning.answer(hook, tool, session)
    if isinstance(tool, Tool) and tool.paths and not is_declined:
        with _failure_logged(hook):
            from onward.hooks import shared_file_warning

            shared = shared_file_warning.answer(hook, tool, session)
            warning = "\n".join(filter(None, (warning, shared)))
    if hook.meaning == hook.hooks.greets_at and not session.greeted:
        session.greeted, hook.meaning, hook.payload.event = True, spec.START, events.Start()
    if is_declined or not _has_work(hook, session, is_due):
        return warning, is_declined
    from onward.hooks import reminders

    return "\n".join(filter(None, (warning, reminders.answer(hook, session)))), False


def _count(hook: HostCall, session: HookState, now: float) -> None:
    event = hook.payload.event
    if isinstance(event, events.Compaction):
        session.compacted = True
    elif isinstance(event, events.Close):
        session.closed = now
    elif isinstance(event, events.Start) and event.after == "clear":
        hook_state.close_latest(hook.host, session.root, hook.payload.session)
    elif isinstance(event, events.End) and spec.PROMPT not in hook.hooks.events.values():
        session.refused = dict.fromkeys(session.refused, -1.0)  # the user will have had a say
    elif isinstance(event, Tool) and hook.meaning == spec.TOOL:
        session.working = session.working or now
        session.edited = now if event.edits else session.edited
        folders = [os.path.dirname(os.path.join(hook.payload.folder, p)) for p in event.paths]
        others = [folder for folder in session.edited_in if folder not in folders]
        session.edited_in = [*others, *folders][-MOST_FOLDERS:]
    elif isinstance(event, events.Prompt) and not hook.payload.in_subagent:
        from onward.language.meaning import is_small_talk

        session.spoke, words = now, event.text
        session.warned = [id for id in session.warned if id not in session.routines]
        session.routines = []
        if not (is_small_talk(words) or session.has_had(words, hook.payload.turn, hook.named)):
            session.turns = [*session.turns[-1000:], now]
    if hook.hooks.compaction_mark and hook.payload.transcript:
        session.compacted |= _finds_compaction(hook, session)


def _has_work(hook: HostCall, session: HookState, is_due: bool) -> bool:
    # Where there are other work trees, the conversation's task may be in one of them.
    has_tasks = locate.has_tasks(hook.root) or bool(locate.shared_folder(hook.root))
    if hook.meaning == spec.BEFORE:
        return has_tasks and _is_about_to_destroy(hook)
    if hook.payload.in_subagent:
        return False
    if hook.meaning in (spec.PROMPT, spec.TOOL):
        return session.compacted or (is_due and (has_tasks or not session.suggested))
    return hook.meaning == spec.START or (hook.meaning in ENDINGS and has_tasks)


def _finds_compaction(hook: HostCall, session: HookState) -> bool:
    try:
        with open(hook.payload.transcript, "rb") as file:
            if hook.meaning == spec.START:  # which brings a brief anyway
                session.offset = file.seek(0, os.SEEK_END)
            file.seek(session.offset)
            found = [hook.hooks.compaction_mark in line for line in file]
            session.offset = file.tell()
    except OSError:
        return False
    return any(found)


def _settings(session: HookState, root: str) -> list[float]:
    """Return the hooks' settings. TOML costs more than the whole hook, so parse only on change."""
    folders = (fs.user_folder("config"), os.path.join(root, locate.NOTES_FOLDER))
    paths = (os.path.join(folder, "config.toml") for folder in folders)
    stamps = [
        (path, os.path.getsize(path), os.path.getmtime(path))
        for path in paths
        if os.path.exists(path)
    ]
    if not stamps:
        return DEFAULTS
    if session.settings_of != repr(stamps):
        from onward.store.notes_folder import Store

        config = Store(root).config
        session.settings = [float(config.hooks), float(config.turns), float(config.minutes)]
        session.settings_of = repr(stamps)
    return session.settings
