"""What the schedulers last answered, and which jobs were dismissed. It stays on this machine."""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from onward.base import dates
from onward.model import list_from_json, to_json
from onward.store.local_state import Local
from onward.store.notes_folder import Store

FOLDER = "jobs"
KEPT_SECONDS = 30 * dates.DAY  # for as long, too, a launch in a transcript is followed


class Answer(NamedTuple):
    handle: str = ""
    date: str = ""
    state: str = ""
    detail: str = ""
    log: str = ""  # where the scheduler says that it writes


def answers(stores: Iterable[Store]) -> list[Answer]:
    saved = (Local(store).read(FOLDER, "answers").get("answers") for store in stores)
    return [answer for listed in saved for answer in list_from_json(Answer, listed)]


def add_answers(store: Store, new: Iterable[Answer]) -> None:
    """Keep each job's latest answer of each state. The caller holds the lock."""
    oldest = dates.stamp(time.time() - KEPT_SECONDS)
    latest = {
        (one.handle, one.state): one for one in (*answers([store]), *new) if one.date > oldest
    }
    Local(store).write(FOLDER, "answers", {"answers": list(map(to_json, latest.values()))})


def dismissed(stores: Iterable[Store]) -> Mapping[str, object]:
    """Return the date at which each job was dismissed, by its id."""
    saved = (Local(store).read(FOLDER, "dismissed") for store in stores)
    return {id: date for marks in saved for id, date in marks.items()}


def dismiss(store: Store, ids: Iterable[str]) -> None:
    """The caller holds the lock."""
    oldest = dates.stamp(time.time() - KEPT_SECONDS)
    recent = {id: date for id, date in dismissed([store]).items() if str(date) > oldest}
    Local(store).write(FOLDER, "dismissed", recent | dict.fromkeys(ids, dates.now()))
