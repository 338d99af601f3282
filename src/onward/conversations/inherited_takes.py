"""A fork or a copy has taken up whatever its original had, until the two parted."""

from onward.conversations.load_turns import AFTER_EVERY_DATE
from onward.conversations.project import Project
from onward.store.takes import Take, Takes

MOST_GENERATIONS = 5


def with_inherited(
    project: Project, takes: Takes, key: str, generations: int = MOST_GENERATIONS
) -> list[Take]:
    """Return the conversation's takes, and those of the history that it shares with others."""
    found, record = takes.of(key), project.record
    if record.database.is_unmade or not generations:
        return found
    # Claude Code does not say which of two is the fork. Their common past is the same for both.
    twins, inherited = record.twins(key), []
    for twin in twins:
        if theirs := takes.of(twin):
            project.refresh_recorded(twin)
            parted = _parting(record.prompt_dates(key), record.prompt_dates(twin))
            inherited += [take for take in theirs if take.date < parted]
    about = record.about(key)
    if about.fork_of and about.fork_of not in twins:
        began = next(iter(record.prompt_dates(key).values()), AFTER_EVERY_DATE)
        theirs = with_inherited(project, takes, about.fork_of, generations - 1)
        inherited += [take for take in theirs if take.date[:19] <= (about.copied or began)[:19]]
    own_dates = {take.date for take in found}
    found += [take._replace(is_inherited=True) for take in inherited if take.date not in own_dates]
    return sorted(dict.fromkeys(found), key=lambda take: take.date)


def _parting(ours: dict[str, str], theirs: dict[str, str]) -> str:
    """Return the date of the first prompt that either had after their last common one."""
    last_common = max((date for id, date in ours.items() if id in theirs), default="")
    later = (date for date in (*ours.values(), *theirs.values()) if date > last_common)
    return min(later, default=AFTER_EVERY_DATE)
