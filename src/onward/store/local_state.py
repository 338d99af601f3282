"""`.onward/local`: what is never shared. A file that is missing or damaged reads as empty."""

from typing import NamedTuple

from onward.base import dates, fs
from onward.model import Checkpoint, Json, list_from_json, to_json
from onward.store.notes_folder import Store

MOST_TAKES = 500


class Take(NamedTuple):
    """A conversation took up a task; with no task, it put one down."""

    date: str = ""
    task: str = ""
    adopted: bool = False  # with everything that the conversation had done before
    branch: str = ""  # on which it was chosen by name, although that may be another task's


class Local:
    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self, kind: str, key: str) -> Json:
        return fs.read_json(self._path(kind, key))

    def write(self, kind: str, key: str, data: Json) -> None:
        self._store.prepare()
        fs.write_json(self._path(kind, key), data, flush=True)

    def _path(self, kind: str, key: str) -> str:
        return self._store.path("local", kind, f"{fs.safe_name(key)}.json")

    def takes(self, conversation: str) -> list[Take]:
        return list_from_json(Take, self.read("conversations", conversation).get("takes"))

    def current_task(self, conversation: str) -> str:
        takes = self.takes(conversation)
        return takes[-1].task if takes else ""

    def take_up(
        self, conversation: str, task: str, *, adopted: bool = False, branch: str = ""
    ) -> None:
        """Note that a conversation works on a task from now on. The caller holds the lock."""
        if self.current_task(conversation) == task and not branch:
            return
        takes = [*self.takes(conversation)[-MOST_TAKES:], Take(dates.now(), task, adopted, branch)]
        self.write("conversations", conversation, {"takes": list(map(to_json, takes))})
        if task:
            others = [key for key in self.conversations(task) if key != conversation]
            self.write("takers", task, {"conversations": [*others[-MOST_TAKES:], conversation]})

    def conversations(self, task: str) -> list[str]:
        """Return those that took up the task, the latest last."""
        return _strings(self.read("takers", task).get("conversations"))

    def recovered(self, conversation: str) -> list[str]:
        """Return the conversations that a `resume` with no task showed this one, within a day."""
        data = self.read("recovered", conversation)
        fresh = dates.seconds(dates.now()) - dates.seconds(str(data.get("date"))) < dates.DAY
        return _strings(data.get("conversations")) if fresh else []

    def set_recovered(self, conversation: str, keys: list[str]) -> None:
        if keys != self.recovered(conversation):
            self.write("recovered", conversation, {"date": dates.now(), "conversations": keys})

    def state(self, folder: str, task: str) -> Checkpoint:
        return next(iter(list_from_json(Checkpoint, [self.read(folder, task)])), Checkpoint())

    def set_state(self, folder: str, task: str, state: Checkpoint) -> None:
        self.write(folder, task, to_json(state))

    def take_over_syncs(self, other: "Local", task: str) -> None:
        """Note when each remote last had the task, which has moved here from that work tree."""
        for name in fs.names_in(other._store.path("local", "synced")):
            theirs = other.read("synced", key := name.removesuffix(".json"))
            is_synced = task in theirs.get("tasks", ())
            if commit := theirs.get("moved", {}).get(task) or (is_synced and theirs.get("commit")):
                own = self.read("synced", key)
                self.write("synced", key, own | {"moved": own.get("moved", {}) | {task: commit}})

    def origin(self) -> str:
        return self._store.vault.identity.origin()

    def traces(self) -> dict[str, str]:
        """Return the traces of the texts that were forgotten."""
        return self.read("forgotten", "texts")


def _strings(data: object) -> list[str]:
    return [item for item in data if isinstance(item, str)] if isinstance(data, list) else []
