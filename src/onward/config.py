"""Settings: the user's own, then the project's."""

import os
import re
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Json

MIN_BUDGET = 400
_THIS_MACHINE = r"(?i)https?://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/|$)"


class Config(NamedTuple):
    budget: int = 4000
    redact: tuple[str, ...] = ()
    hooks: bool = True
    turns: int = 5  # between reminders to checkpoint; 0 for none
    minutes: float = 30
    sync_ref: str = "refs/onward/notes"
    export: tuple[str, ...] = ()  # layouts to bring up to date at every checkpoint
    export_anywhere: tuple[str, ...] = ()  # the user's own choice, which may leave the project
    model: str | None = (
        ""  # for search by meaning: empty for the usual one, None for no such search
    )
    automem_url: str = ""
    automem_token: str = ""
    index_conversations: bool = True
    keep_conversations: bool | None = None  # after the host has deleted them; None if not set
    all_conversations: bool = False  # an agent may reach those of other projects


def load(project_file: str) -> Config:
    config, automem = Config(), {}
    for path in (os.path.join(fs.user_folder("config"), "config.toml"), project_file):
        if not os.path.exists(path):
            continue
        settings = _parse(path)
        budget, literals = settings.get("budget", config.budget), settings.get("redact", [])
        if not isinstance(budget, int) or budget < MIN_BUDGET:
            raise OnwardError(f"{path}: set budget to a number of bytes, {MIN_BUDGET} or more")
        if not isinstance(literals, list) or not all(isinstance(s, str) and s for s in literals):
            raise OnwardError(f'{path}: set redact to a list of strings, such as ["acme-corp"]')
        config = config._replace(budget=budget, redact=(*config.redact, *literals))
        config = _with_export(config, settings.get("export", []), path, path == project_file)
        config = _with_hooks(config, settings.get("hooks", {}), path)
        is_indexed = _switch(settings, "index_conversations", path, default=True)
        config = config._replace(index_conversations=config.index_conversations and is_indexed)
        if path != project_file:
            automem = settings.get("automem", {})
            config = _with_remotes(config, settings, path)._replace(
                all_conversations=_switch(settings, "all_conversations", path),
            )
            if "keep_conversations" in settings:
                is_kept = _switch(settings, "keep_conversations", path)
                config = config._replace(keep_conversations=is_kept)
    return _with_automem(config, automem)


def _switch(settings: Json, name: str, path: str, *, default: bool = False) -> bool:
    if not isinstance(value := settings.get(name, default), bool):
        raise OnwardError(f"{path}: set {name} to true or false, without quotes")
    return value


def _with_remotes(config: Config, settings: Json, path: str) -> Config:
    """A stranger's project must not decide where anything is sent, or what is downloaded."""
    sync, automem, recall = tables = [
        settings.get(name, {}) for name in ("sync", "automem", "recall")
    ]
    if not all(isinstance(table, dict) for table in tables):
        raise OnwardError(f"{path}: write sync, automem and recall as tables, such as [automem]")
    _switch(automem, "enabled", path)
    return config._replace(
        sync_ref=str(sync.get("ref", config.sync_ref)),
        model=str(recall.get("model", "")) if recall.get("semantic", True) else None,
    )


def _with_automem(config: Config, table: Json) -> Config:
    """AutoMem's own variables may have been set for another tool. So they name a server on another
    machine only if the user's config says `enabled`. A token goes only to its own server."""

    def first(*names: str) -> str:
        return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")

    own_url, own_token = (str(table.get(key, "")).strip() for key in ("url", "token"))
    other_url = first("AUTOMEM_API_URL", "AUTOMEM_ENDPOINT")
    other_token = first("AUTOMEM_API_KEY", "AUTOMEM_API_TOKEN")
    url = own_url or other_url
    if not table.get("enabled", bool(own_url or re.match(_THIS_MACHINE, url))):
        url = ""
    is_same_server = other_url.rstrip("/") in ("", url.rstrip("/"))
    token = (other_token if other_token and is_same_server else own_token) if url else ""
    redact = (*config.redact, *(each for each in {own_token, other_token} if len(each) >= 8))
    return config._replace(automem_url=url, automem_token=token, redact=redact)


def _with_export(config: Config, layouts: object, path: str, is_project: bool) -> Config:
    if not isinstance(layouts, list) or not all(isinstance(name, str) for name in layouts):
        raise OnwardError(f'{path}: set export to a list of layouts, such as ["nemo"]')
    mine = () if is_project else layouts
    return config._replace(
        export=tuple(dict.fromkeys([*config.export, *layouts])),
        export_anywhere=(*config.export_anywhere, *mine),
    )


def _with_hooks(config: Config, hooks: object, path: str) -> Config:
    table: Json = hooks if isinstance(hooks, dict) else {"enabled": hooks}
    enabled = table.get("enabled", config.hooks)
    turns, minutes = table.get("turns", config.turns), table.get("minutes", config.minutes)
    has_numbers = type(turns) is int and type(minutes) in (int, float) and min(turns, minutes) >= 0
    if not has_numbers or not isinstance(enabled, bool):
        raise OnwardError(
            f"{path}: under [hooks], set enabled to true or false, and turns and minutes to numbers"
        )
    # A project cannot turn on what the user has turned off.
    return config._replace(hooks=config.hooks and enabled, turns=turns, minutes=minutes)


def _parse(path: str) -> Json:
    import tomllib

    try:
        return tomllib.loads(fs.read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise OnwardError(f"{path} is not valid TOML ({error}): correct it") from None
