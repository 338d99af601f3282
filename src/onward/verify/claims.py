"""Hold the agent's word that something passes against the runs that are on record."""

from collections.abc import Sequence
from typing import NamedTuple

from onward.conversations.episodes import Episode
from onward.conversations.turns import Conversation
from onward.language import outcomes, replies
from onward.model import Check
from onward.repo import file_kinds


class Claim(NamedTuple):
    words: str
    needs_tests: bool  # else a build or a linter would bear it out too


def unbacked(episode: Episode, whole: Conversation, checks: Sequence[Check]) -> Claim | None:
    """Return the success that the agent's last words claim, unless a run bears it out.

    Only a run that passed after the last edit of code does.
    """
    said = episode.last_words
    kind, words = replies.claim(said.text)
    code_edits = [
        e.date for e in whole.edits if file_kinds.suffix(e.path) in file_kinds.CODE_SUFFIXES
    ]
    episode_edits = {edit.date for turn in episode.turns for edit in turn.edits}
    # "Done" after a push or a change of the docs claims nothing that a run could show.
    if not kind or (kind == "success" and episode_edits.isdisjoint(code_edits)):
        return None
    last_edit = max(code_edits, default="")
    if last_edit > said.date:  # it has gone on since, and claims nothing of the present code
        return None
    runs = [(run.date, run.tests, run.outcome) for run in whole.runs]
    runs += [(check.date, check.tests, check.outcome) for check in checks]
    needs_tests = kind == "tests pass"
    is_backed = any(
        date >= last_edit and outcomes.has_passed(outcome) and (tests or not needs_tests)
        for date, tests, outcome in runs
    )
    return None if is_backed else Claim(words, needs_tests)
