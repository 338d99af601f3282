"""`.onward/local`: what is never shared. A file that is missing or damaged reads as empty."""

from onward.base import dates, fs
from onward.model import Checkpoint, Json, list_from_json, to_json
from onward.store.notes_folder import Store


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

    def recovered(self, conversation: str) -> tuple[list[str], str]:
        """Return the conversations that a `resume` with no task showed this one, and when.

        After a day there are none.
        """
        data = self.read("recovered", conversation)
        date = str(data.get("date"))
        is_fresh = dates.seconds(dates.now()) - dates.seconds(date) < dates.DAY
        return strings(data.get("conversations")) if is_fresh else [], date

    def set_recovered(self, conversation: str, keys: list[str]) -> None:
        if keys or self.recovered(conversation)[0]:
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


def strings(data: object) -> list[str]:
    return [item for item in data if isinstance(item, str)] if isinstance(data, list) else []
