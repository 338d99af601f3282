from onward.store.state_table import FOR_USER, IN_PROJECT
from tests.hooked import Hooked
from tests.release import tour


def test_the_table_has_all_that_the_commands_leave(repo, monkeypatch):
    monkeypatch.setattr(tour, "AFTER_MORE_WORK", tour.AFTER_MORE_WORK.partition("purge")[0])
    tour.everything(repo)
    Hooked(repo).start()
    local = {path.name for path in (repo.root / ".onward/local").iterdir()}
    own = {path.name for path in (repo.home / ".local/share/onward").iterdir()}
    assert len(local) > 8
    assert (local - IN_PROJECT.keys(), own - FOR_USER.keys()) == (set(), set())
