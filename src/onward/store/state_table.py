"""Everything that Onward keeps besides the notes. The manual's table is made from this.

`purge` deletes all that is in the project. `forget` deletes its caches, and cuts the text out of
the rest.
"""

from typing import NamedTuple


class State(NamedTuple):
    writer: str
    if_deleted: str = ""  # nothing for a cache, which is made again
    is_purged: bool = False  # outside the project: `purge` takes out this project's part

    @property
    def is_cache(self) -> bool:
        return not self.if_deleted


# Under `.onward/local`.
IN_PROJECT = {
    "observed": State("checkpoint, hooks", "lost work is judged by the last checkpoint"),
    "dropped": State("checkpoint", "`restore` must be given a snapshot's id"),
    "conversations": State("taking up a task", "a conversation's task must be named again"),
    "takers": State("taking up a task", "work from another folder is not found"),
    "files": State("checkpoint", "older changes are no longer told from another agent's"),
    "forgotten": State("forget", "a transcript can bring a forgotten text back"),
    "synced": State("sync", "the next sync brings deleted tasks back"),
    "seals": State("check", "after a colleague's run, `verify` asks you to run the check"),
    "runs": State("experiment run", "a live run reads 'cannot tell'"),
    "jobs": State("jobs, resolve", "`jobs` must ask again, and dismissed jobs come back"),
    "recovered": State("resume", "`start` does not adopt the recovered conversation"),
    "handoffs": State("continue", "the new agent gets the brief twice"),
    "imports": State("import", "notes whose goal was reworded become a second task"),
    "exports": State("export", "the next export begins a new session folder"),
    "exported": State("export", "an exported table is not written over"),
    "outbox": State("note, checkpoint", "AutoMem hears no more of other tasks' lessons"),
    "token": State("any change, without git", "a project that is then renamed loses its vault"),
    "vault": State("any command in a sandbox", "the versions and snapshots made there are lost"),
    "pictures": State("experiment plot"),
    "guards.json": State("hooks, and any change to a task"),
    "headers.json": State("any command"),
}
# In the user's cache folder.
IN_CACHE = {
    "fingerprints": State("any look at a large file", is_purged=True),
}
# In the user's data folder.
FOR_USER = {
    "sessions": State("hooks", "reminders count from zero again", is_purged=True),
    "projects": State("any change", "`recall --all-projects` misses some", is_purged=True),
    "records": State(
        "hooks, whatever reads conversations, learn, experiment run, report",
        "what was learnt and runs' logs are lost, and talk that its host has cleared away",
        is_purged=True,
    ),
    "guards": State("learn, hooks", is_purged=True),
    "forgotten": State("forget", "a forgotten conversation is read again"),
    "profiles": State("hooks", "a second account's conversations are found after its next start"),
    "vaults": State(
        "any change, without git",
        "those projects' versions and snapshots are lost",
        is_purged=True,
    ),
    "key": State("check", "`verify` runs no check until you have run it again"),
    "installed": State("init", "`uninstall` takes out its entries, but not byte for byte"),
    "hooks.log": State("hooks", "`doctor` shows no earlier failures", is_purged=True),
    "models": State("recall"),
}
