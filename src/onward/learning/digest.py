"""The digest: what the opening needs of each conversation, kept ready in the record.

It has a summary of each conversation, the sentences that the user typed with their stems, and the
commands that failed and then worked in another form. A start reads only these, so its cost hardly
grows with the project. `digest_update` writes them.
"""

import json
import math
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from onward.base import dates
from onward.conversations.project import Project
from onward.conversations.record_store import OutOfTime
from onward.conversations.transcript_list import Listed

RECENT_SECONDS = 7 * dates.DAY  # an older conversation is not named
MOST_SENTENCES = 800  # the latest, among which a start looks for wishes
MOST_UNRECORDED = 6  # conversations that a start reads where nothing may be stored
# How a conversation's last request stands.
DONE, WAITING, PLANNED, OPEN = "done", "waiting", "planned", "open"
COMMITTING = "committing"  # its transcript ends there, and so the work itself was done
# This project's conversations, but not one that still awaits a new private string's redaction.
_OWN = "root != '' and made_with = :made_with"


class Summary(NamedTuple):
    """A conversation in a few fields. Of one that is not recent, only the first three are set."""

    key: str = ""
    copy_of: str = ""  # the conversation whose turns it repeats, as a fork does
    ended: str = ""
    fork_of: str = ""  # the same, or the one whose plan it carries out
    root: str = ""  # of the work tree where it began
    place: str = ""  # and of the one where it last worked
    branch: str = ""
    began: str = ""
    asked: str = ""  # when its last request began
    ending: str = ""
    is_closed: bool = False
    state: str = DONE
    first_work: str = ""
    last_work: str = ""
    last_edit: str = ""  # its date
    pull_request: str = ""  # its address
    files: Sequence[str] = ()  # the last that it edited
    worked: bool = False
    is_one_shot: bool = False  # a program started it, with one prompt
    goes_on: bool = False  # with earlier work: it began with "continue", or ran `onward resume`
    is_mere_copy: bool = False  # its host has imported it, and nothing has been said in it since


class TypedSentence(NamedTuple):
    """A sentence of the user's. `language.wishes.Stance` explains its stems and flags."""

    conversation: str
    turn: int
    prompt: str  # its id
    date: str
    text: str
    wanted: frozenset[str]
    unwanted: frozenset[str]
    is_lasting: bool = False
    may_recur: bool = False  # it was added to a request, and is not only for the work at hand
    is_order: bool = False
    is_statement: bool = False
    changes_mind: bool = False
    template: int = 0  # the checksum of its prompt, if that has several sentences

    @property
    def subject(self) -> frozenset[str]:
        return self.wanted | self.unwanted if self.unwanted else self.wanted

    @property
    def may_deny(self) -> bool:
        return self.is_lasting or self.changes_mind or bool(self.unwanted)


class Prompt(NamedTuple):
    conversation: str
    turn: int
    id: str
    date: str
    text: str  # with whatever was pasted


class Fix(NamedTuple):
    """A command that failed, and the form of it that then worked."""

    conversation: str
    turn: int
    date: str
    cause: str
    failed: str
    error: str
    worked: str


class Digest:
    """Of all a project's conversations. What is new is read first, for at most `seconds`."""

    def __init__(
        self, project: Project, seconds: float, most_sentences: int = MOST_SENTENCES
    ) -> None:
        self._most_sentences = most_sentences
        self._project, self._record, self._made_with = project, project.record, project.made_with
        # A wish from before this moment may have been taken back in what is still unread.
        self.whole_since = ""
        deadline = project.deadline
        project.deadline = min(deadline, time.monotonic() + seconds)
        try:
            self._catch_up()
        finally:
            project.deadline = deadline

    def _catch_up(self) -> None:
        """Read and digest what has changed, the latest first."""
        project = self._project
        is_limited = not project.is_recorded and project.deadline < math.inf
        listed = project.listed[:MOST_UNRECORDED] if is_limited else project.listed
        known = self._record.transcripts()
        stamps = dict(self._rows("select transcript, stamp from summaries"))
        for one in listed:
            recorded = known.get(one.key)
            is_read = recorded and self._record.is_current(one, recorded)
            if recorded and is_read and stamps.get(recorded.number) == recorded.stamp:
                continue
            try:
                self._add(one)
            except OutOfTime:
                self.whole_since = dates.stamp(one.modified)
                return

    def _add(self, listed: Listed) -> None:
        from onward.learning import digest_update  # with all that reads the user's words

        recorded = self._project.read_or_report(listed)
        if recorded:
            digest_update.update(self._project, recorded)

    def _rows(self, query: str, **values: object) -> list[Any]:
        database = self._record.database
        if database.is_unmade:
            return []
        values["made_with"] = self._made_with
        return database.use(lambda db: db.execute(query, values).fetchall())

    @cached_property
    def _summaries(self) -> list[Summary]:
        rows = self._rows(
            f"""select summary from summaries join transcripts on number = transcript
            where {_OWN} and parent = ''"""
        )
        return [Summary(*json.loads(summary)) for (summary,) in rows]

    def recent(self) -> list[Summary]:
        """Return the recent conversations in which something was asked, the latest first."""
        since = dates.stamp(time.time() - RECENT_SECONDS)
        found = [one for one in self._summaries if one.last_work and one.ended > since]
        keys = {one.key for one in found}
        found = [one for one in found if not (one.is_mere_copy and one.copy_of in keys)]
        return sorted(found, key=lambda one: one.ended, reverse=True)

    @cached_property
    def _copy_of(self) -> dict[str, str]:
        return {one.key: one.copy_of for one in self._summaries if one.copy_of}

    def original(self, key: str) -> str:
        """Return the conversation that this one was forked from, or else this one."""
        for _ in self._copy_of:  # and no further, should they form a ring
            if key not in self._copy_of:
                break
            key = self._copy_of[key]
        return key

    @cached_property
    def latest_sentences(self) -> list[TypedSentence]:
        """Return the latest, and the latest first."""
        return self._sentences("true", self._most_sentences)

    def denials_since(self, date: str) -> list[TypedSentence]:
        """Return the sentences since then that may speak against something, however old."""
        latest = self.latest_sentences
        if len(latest) < self._most_sentences or date > latest[-1].date:
            return [one for one in latest if one.date >= date and one.may_deny]
        return [one for one in self._denials if one.date >= date]

    @cached_property
    def _denials(self) -> list[TypedSentence]:
        return self._sentences("is_lasting or changes_mind or unwanted != ''")

    def _sentences(self, condition: str, most: int = -1) -> list[TypedSentence]:
        # A button's or a script's prompt comes letter for letter, and as a first prompt too.
        templates = """select template from sentences where template group by template
            having min(turn) = 1 and count(distinct prompt) > 1"""
        rows = self._rows(
            f"""select key, turn, sentences.prompt, sentences.date, text, wanted, unwanted,
            is_lasting, may_recur and template not in ({templates}), is_order, is_statement,
            changes_mind from {_of_standing_turns("sentences")} where {condition}
            order by sentences.date desc, sentences.rowid desc limit :most""",
            most=most,
        )
        return list(map(_sentence, rows))

    def prompts(self) -> list[Prompt]:
        """Return every prompt in which the user typed something, the latest first."""
        rows = self._rows(
            f"""select key, turn, id, turns.date, turns.prompt
            from {_of_standing_turns("sentences")}
            group by sentences.transcript, turn order by turns.date desc, turn desc"""
        )
        return list(map(Prompt._make, rows))

    def fixes(self, since: str) -> list[Fix]:
        """Return those after that date, the latest first."""
        rows = self._rows(
            f"""select key, turn, fixes.date, cause, failed, error, fixes.worked
            from {_of_standing_turns("fixes")} where fixes.date > :since
            order by fixes.date desc""",
            since=since,
        )
        return list(map(Fix._make, rows))

    def commands_that_worked(self, holding: str, since: str) -> list[str]:
        """Return the commands with that text in them that ended without an error since then."""
        rows = self._rows(
            f"""select text from transcripts cross join parts on transcript = +number
            where modified >= :seconds and {_OWN} and kind = 'command' and date > :since
            and exit_code = 0 and error = '' and instr(text, :holding)""",
            seconds=dates.seconds(since),
            since=since,
            holding=holding,
        )
        return [text for (text,) in rows]


def _of_standing_turns(table: str) -> str:
    """Join a table to its turns, without those that the user has taken back."""
    return f"""{table} join transcripts on transcripts.number = {table}.transcript and {_OWN}
        join turns on turns.transcript = {table}.transcript and turns.number = turn
        and not taken_back_in"""


def _sentence(row: Any) -> TypedSentence:
    conversation, turn, prompt, date, text, wanted, unwanted, *flags = row
    stems = frozenset(wanted.split()), frozenset(unwanted.split())
    return TypedSentence(conversation, turn, prompt, date, text, *stems, *flags)
