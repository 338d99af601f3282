"""From parsed arguments to an action. Each imports its action only when it runs."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from onward import fs
from onward.actions.workspace import Reply, Workspace
from onward.errors import OnwardError, UsageError

if TYPE_CHECKING:
    from argparse import ArgumentParser
    from argparse import Namespace as Arguments

    from onward.actions.experiments import Details


def _workspace(given: Arguments, *, as_found: bool = False) -> Workspace:
    names = {getattr(given, key, None) for key in ("task", "which")} - {None}
    if len(names) > 1:
        raise UsageError("two tasks are named: give TASK or --task, not both")
    workspace = Workspace(given.folder, names.pop() if names else None)
    given.notices = [] if as_found else workspace.bring_back()
    return workspace


def start(given: Arguments) -> Reply:
    from onward.actions import start as action

    limits = {"done_when": given.done_when, "out_of_scope": given.out_of_scope}
    return action.start(_workspace(given), given.goal, name=given.name, dir=given.dir, **limits)


def note(given: Arguments) -> Reply:
    from onward.actions import note as action

    return action.note(
        _workspace(given), action.Note(*(getattr(given, field) for field in action.Note._fields))
    )


def resolve(given: Arguments) -> Reply:
    from onward.actions import resolve as action

    return action.resolve(_workspace(given), given.ids, given.why)


def checkpoint(given: Arguments) -> Reply:
    from onward.actions import checkpoint as action
    from onward.actions.update import Update, parse_update

    workspace = _workspace(given)
    update = Update() if given.input is None else parse_update(_read_json(workspace, given.input))
    flags = {key: getattr(given, key) for key in ("goal", "now", "status", "next", "done")}
    return action.checkpoint(
        workspace, update._replace(**{k: v for k, v in flags.items() if v is not None})
    )


def _read_json(workspace: Workspace, source: str) -> object:
    import json

    text, name = _read(workspace, source, fs.MAX_NOTES_BYTES, UsageError)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON ({error}); nothing was saved") from None


def _read(
    workspace: Workspace, source: str, limit: int, refusal: type[OnwardError]
) -> tuple[str, str]:
    """The text of a file, or of stdin for "-"; and what to call it."""
    if source == "-":
        source, raw = "standard input", sys.stdin.buffer.read(limit + 1)
    else:
        with open(os.path.join(workspace.folder, source), "rb") as file:
            raw = file.read(limit + 1)
    if len(raw) > limit:
        raise refusal(f"{source} is over the limit of {limit >> 20} MB: send less")
    return fs.decode(raw, source), source


def check(given: Arguments) -> Reply:
    from onward.actions import checks as action

    argv = given.command[1:] if given.command[:1] == ["--"] else given.command
    return action.check(_workspace(given), argv, keep=given.keep)


def verify(given: Arguments) -> Reply:
    from onward.actions import checks as action

    return action.verify(_workspace(given))


def resume(given: Arguments) -> Reply:
    from onward.actions import resume as action

    return action.resume(
        _workspace(given, as_found=given.source is not None),
        short=given.short,
        budget=given.budget,
        source=given.source,
    )


def show(given: Arguments) -> Reply:
    from onward.actions import resume as action

    return action.show(_workspace(given))


def tasks(given: Arguments) -> Reply:
    from onward.actions import tasks as action

    return action.tasks(_workspace(given), all=given.all)


def switch(given: Arguments) -> Reply:
    from onward.actions import tasks as action

    return action.switch(_workspace(given), given.which)


def finish(given: Arguments) -> Reply:
    from onward.actions import tasks as action

    return action.finish(_workspace(given), given.outcome)


def log(given: Arguments) -> Reply:
    from onward.actions import tasks as action

    return action.log(_workspace(given), given.limit)


def recall(given: Arguments) -> Reply:
    from onward.actions import recalling

    options = {"limit": given.limit, "all_projects": given.all_projects}
    return recalling.recall(_workspace(given), " ".join(given.query), **options)


def _details(given: Arguments) -> Details:
    from onward.actions.experiments import Details

    pairs = dict(given.metric), dict(given.param)
    return Details(*pairs, given.verdict, given.lower, given.higher, given.date)


def add_experiment(given: Arguments) -> Reply:
    from onward.actions import experiments

    return experiments.add(_workspace(given), given.change, _details(given))


def set_experiment(given: Arguments) -> Reply:
    from onward.actions import experiments

    return experiments.update(_workspace(given), given.n, _details(given), given.change)


def list_experiments(given: Arguments) -> Reply:
    from onward.actions import ledgers
    from onward.experiments.choosing import Query

    query = Query(given.sort, tuple(given.filter), given.limit, given.all)
    return ledgers.list_experiments(_workspace(given), query, csv=given.csv)


def import_experiments(given: Arguments) -> Reply:
    from onward.actions import logbooks

    if given.file == "-" and sys.stdin.isatty():
        raise UsageError("name a file, or pipe a table in")
    workspace = _workspace(given)
    text, name = _read(workspace, given.file, fs.MAX_TABLE_BYTES, OnwardError)
    return logbooks.import_log(workspace, text, name)


def plot(given: Arguments) -> Reply:
    from onward.actions import reporting

    return reporting.plot(_workspace(given), given.out, given.metric)


def report(given: Arguments) -> Reply:
    import webbrowser
    from pathlib import Path

    from onward.actions import reporting

    reply = reporting.report(_workspace(given), given.out)
    if sys.stdout.isatty() and not (given.no_open or given.json):
        webbrowser.open(Path(reply.data["path"]).as_uri())
    return reply


def restore(given: Arguments) -> Reply:
    from onward.actions import restore as action

    return action.restore(_workspace(given), given.snapshot, dry_run=given.dry_run)


def snapshots(given: Arguments) -> Reply:
    from onward.actions import restore as action

    return action.snapshots(_workspace(given))


def history(given: Arguments) -> Reply:
    from onward.actions import history as action

    return action.history(_workspace(given), limit=given.limit, project=given.project)


def undo(given: Arguments) -> Reply:
    from onward.actions import history as action

    return action.undo(_workspace(given), project=given.project)


def forget(given: Arguments) -> Reply:
    from onward.actions import erase

    return erase.forget(_workspace(given), given.id, yes=given.yes, ask=_asker(given))


def purge(given: Arguments) -> Reply:
    from onward.actions import erase

    return erase.purge(_workspace(given, as_found=True), ask=None if given.yes else _asker(given))


def sync(given: Arguments) -> Reply:
    from onward.actions import sync as action

    return action.sync(_workspace(given), given.remote, given.ref)


def import_notes(given: Arguments) -> Reply:
    from onward.actions import importing

    return importing.import_notes(_workspace(given), given.path)


def export(given: Arguments) -> Reply:
    from onward.actions import exporting

    return exporting.export(_workspace(given), given.layout, given.to)


def counter(given: Arguments) -> Reply:
    from onward.cli import counter as door

    return Reply("", {}, door.run(given))


def fill_counter(parser: ArgumentParser) -> None:
    from onward.cli import counter as door

    door.fill(parser)


def init(given: Arguments) -> Reply:
    from onward.actions import setup

    agents = [name for names in given.agent for name in names.split(",")]
    flags = {key: getattr(given, key) for key in ("user", "instructions", "yes", "dry_run")}
    return setup.init(_workspace(given), agents, **flags, ask=_asker(given))


def update(given: Arguments) -> Reply:
    from onward.actions import setup

    return setup.update(_workspace(given), dry_run=given.dry_run)


def uninstall(given: Arguments) -> Reply:
    from onward.actions import setup

    only = "" if given.user == given.project else "user" if given.user else "project"
    flags = {"yes": given.yes, "dry_run": given.dry_run}
    return setup.uninstall(_workspace(given), only=only, **flags, ask=_asker(given))


def _asker(given: Arguments) -> Callable[[str, str], bool] | None:
    if given.json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    from onward.cli import terminal

    return terminal.confirm


def skill(given: Arguments) -> Reply:
    from onward.actions import setup

    return setup.skill_zip(_workspace(given), given.zip)


def doctor(given: Arguments) -> Reply:
    from onward.actions import doctor as action

    return action.doctor(_workspace(given))


def continue_in(given: Arguments) -> Reply:
    from onward.actions import handoff

    reply = handoff.handoff(_workspace(given), given.host, given.options, dry_run=given.dry_run)
    if given.dry_run:
        return reply
    argv, environment = reply.data["argv"], handoff.host_environment()
    os.chdir(reply.data["folder"])
    if sys.platform == "win32":  # there, exec returns to the shell at once
        import subprocess

        return Reply("", {}, subprocess.call(argv, env=environment))
    return os.execve(argv[0], argv, environment)


def hook(given: Arguments) -> Reply:
    from onward.hooks import gate

    os.chdir(given.folder)
    return Reply("", {}, gate.run([given.host, given.event or ""]))


def mcp(given: Arguments) -> Reply:
    import gc

    from onward import mcp_server

    gc.enable()  # unlike the other commands, it runs for hours
    mcp_server.serve(_workspace(given, as_found=True).folder)
    return Reply("", {})


def demo(given: Arguments) -> Reply:
    from onward.actions import demo as action

    return action.demo(keep=given.keep)


def completion(given: Arguments) -> Reply:
    import shtab

    from onward.cli.parser import build

    sys.stdout.write(shtab.complete(build(), given.shell))
    return Reply("", {})
