"""The settings, from the user's config.toml and then the project's."""

import os
import re
from typing import NamedTuple

from onward import validate
from onward.base import fs
from onward.errors import OnwardError
from onward.model import Json

MIN_BUDGET = 400
SHORTEST_SECRET = 8  # to redact a shorter token would mangle ordinary words
THIS_MACHINE = r"(?i)https?://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/|$)"
PROJECT_SETTINGS = {
    "budget": int,
    "redact": list[str],
    "export": list[str],
    "index_conversations": bool,
    "learn": bool,
    "hooks.enabled": bool,
    "hooks.turns": int,
    "hooks.minutes": float,
}
# A stranger's project must not decide what is kept, sent or downloaded.
USER_SETTINGS = PROJECT_SETTINGS | {
    "keep_conversations": bool,
    "all_conversations": bool,
    "sync.ref": str,
    "recall.semantic": bool,
    "recall.model": str,
    "automem.enabled": bool,
    "automem.url": str,
    "automem.token": str,
    "jobs.ssh": str,
    "jobs.log_folders": list[str],
}


class Config(NamedTuple):
    budget: int | None = None  # None leaves it to the brief
    redact: tuple[str, ...] = ()
    hooks: bool = True
    turns: int = 5  # between reminders to checkpoint; 0 for none
    minutes: float = 30
    sync_ref: str = "refs/onward/notes"
    export: tuple[str, ...] = ()  # layouts to bring up to date at every checkpoint
    export_anywhere: tuple[str, ...] = ()  # the user's own choice, which may leave the project
    model: str | None = ""  # for search by meaning: empty for the usual one, None for no search
    automem_url: str = ""
    automem_token: str = ""
    index_conversations: bool = True
    learn: bool = True  # the opening gives earlier words and commands, and asks for `learn`
    keep_conversations: bool | None = None  # after the host has deleted them; None if not set
    all_conversations: bool = False  # an agent may reach those of other projects
    slurm_host: str = ""  # Slurm is asked through `ssh` to it
    log_folders: tuple[str, ...] = ()  # outside the project, where jobs' logs may be read


def load(project_file: str) -> Config:
    """Read both files. Lists add up, and a project cannot turn on what the user has turned off."""
    user = _read(os.path.join(fs.user_folder("config"), "config.toml"), USER_SETTINGS)
    project = _read(project_file, PROJECT_SETTINGS)
    settings, default = user | project, Config()

    def both_lists(key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*user.get(key, ()), *project.get(key, ())]))

    def both_allow(key: str) -> bool:
        return bool(user.get(key, True) and project.get(key, True))

    config = Config(
        budget=settings.get("budget", default.budget),
        redact=both_lists("redact"),
        hooks=both_allow("hooks.enabled"),
        turns=settings.get("hooks.turns", default.turns),
        minutes=settings.get("hooks.minutes", default.minutes),
        sync_ref=user.get("sync.ref", default.sync_ref),
        export=both_lists("export"),
        export_anywhere=tuple(user.get("export", ())),
        model=user.get("recall.model", "") if user.get("recall.semantic", True) else None,
        index_conversations=both_allow("index_conversations"),
        learn=both_allow("learn"),
        keep_conversations=user.get("keep_conversations"),
        all_conversations=user.get("all_conversations", False),
        slurm_host=user.get("jobs.ssh", ""),
        log_folders=tuple(map(os.path.expanduser, user.get("jobs.log_folders", ()))),
    )
    return _with_automem(config, user)


def _read(path: str, kinds: Json) -> Json:
    """Return a file's valid settings by their dotted names, such as "hooks.turns"."""
    if not os.path.exists(path):
        return {}
    import tomllib

    try:
        document = tomllib.loads(fs.read_text(path))
        settings = validate.known_fields(kinds, _flattened(document, kinds))
        for key, least in (("budget", MIN_BUDGET), ("hooks.turns", 0), ("hooks.minutes", 0)):
            if key in settings and not settings[key] >= least:  # nor is TOML's nan
                raise ValueError(f"{key} must be {least} or more")
        if "" in settings.get("redact", ()):
            raise ValueError("redact must hold no empty text")
        if not re.fullmatch(r"(?:\w[\w.@-]*)?", settings.get("jobs.ssh", "")):
            raise ValueError("jobs.ssh must be a host alone, such as me@login1")
        for folder in settings.get("jobs.log_folders", ()):
            if not os.path.isabs(os.path.expanduser(folder)):
                raise ValueError(f"jobs.log_folders must hold whole paths, and {folder!r} is none")
    except tomllib.TOMLDecodeError as error:
        raise OnwardError(f"{path} is not valid TOML ({error}): correct it") from None
    except ValueError as error:
        raise OnwardError(f"in {path}, {error}: correct it") from None
    return settings


def _flattened(document: Json, kinds: Json) -> Json:
    tables = {key.partition(".")[0] for key in kinds if "." in key}
    settings = {}
    for name, value in document.items():
        if name not in tables:
            settings[name] = value
        elif isinstance(value, dict):
            settings |= {f"{name}.{key}": item for key, item in value.items()}
        elif name == "hooks":  # as in `hooks = false`
            settings["hooks.enabled"] = value
        else:
            raise ValueError(f"{name} must be a table, headed [{name}]")
    return settings


def _with_automem(config: Config, user: Json) -> Config:
    """Add AutoMem's address and token, from the user's settings or from AutoMem's variables.

    The variables may have been set for another tool, so they name a server on another machine
    only if the user's config says `enabled`. A token goes only to its own server.
    """
    config_url = user.get("automem.url", "").strip()
    config_token = user.get("automem.token", "").strip()
    env_url = _variable("AUTOMEM_API_URL") or _variable("AUTOMEM_ENDPOINT")
    env_token = _variable("AUTOMEM_API_KEY") or _variable("AUTOMEM_API_TOKEN")
    secrets = [token for token in (config_token, env_token) if len(token) >= SHORTEST_SECRET]
    config = config._replace(redact=tuple(dict.fromkeys([*config.redact, *secrets])))
    url = config_url or env_url
    if not url or not user.get("automem.enabled", config_url or re.match(THIS_MACHINE, url)):
        return config
    is_same_server = env_url.rstrip("/") in ("", url.rstrip("/"))
    token = env_token if env_token and is_same_server else config_token
    return config._replace(automem_url=url, automem_token=token)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
