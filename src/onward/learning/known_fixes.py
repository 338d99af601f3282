"""Choose the commands that failed in several conversations, with the form that then worked."""

import time
from collections import Counter

from onward.base import dates
from onward.learning.digest import Digest, Fix

MOST, LEAST_CONVERSATIONS = 3, 2
OLDEST_SECONDS = 90 * dates.DAY


def choose(digest: Digest) -> list[Fix]:
    """Return the commonest first. One that has since worked as it was written is left out."""
    by_cause: dict[str, dict[str, Fix]] = {}
    for fix in digest.fixes(since=dates.stamp(time.time() - OLDEST_SECONDS)):
        by_cause.setdefault(fix.cause, {}).setdefault(digest.original(fix.conversation), fix)
    groups = [list(fixes.values()) for fixes in by_cause.values()]
    chosen: list[Fix] = []
    for fixes in sorted(groups, key=len, reverse=True):
        if len(fixes) < LEAST_CONVERSATIONS or len(chosen) == MOST:
            break
        usual, _ = Counter(fix.worked for fix in fixes).most_common(1)[0]
        is_new = all(fix.failed != fixes[0].failed for fix in chosen)
        if is_new and not _works_now(digest, fixes[0]):
            chosen.append(next(fix for fix in fixes if fix.worked == usual))
    return chosen


def _works_now(digest: Digest, latest: Fix) -> bool:
    from onward.language import command_forms, shell

    for command in digest.commands_that_worked(latest.failed, since=latest.date):
        steps = [command_forms.shown(step) for step in command_forms.steps(command)]
        if steps[:1] == [latest.failed] and shell.has_own_status(command):
            return True
    return False
