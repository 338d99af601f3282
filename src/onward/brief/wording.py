"""An entry, a check or a quotation as one line of a brief."""

import re
from collections.abc import Sequence

from onward.base import dates
from onward.base.text import (
    UNLIMITED,
    code,
    count,
    inline,
    listing,
    one_line,
    quoted,
    sentence,
)
from onward.hosts import table
from onward.language import command_outcomes
from onward.model import REPOSITORY, UNSEEN, Check, Entry, short_ids, source_of
from onward.verify import anchors, checks
from onward.verify.anchors import Sighting
from onward.verify.checks import CheckStatus
from onward.verify.review import Review, describe_sighting

TERMINAL_SITTING = dates.DAY / 2  # after this long, a person's terminal is a later conversation


def learnt_elsewhere(entry: Entry, limit: int = 300) -> str:
    """A lesson or dead end of another task, or one of AutoMem's."""
    text = inline(entry.text, limit)
    text = f"{sentence(text)} Why: {inline(entry.why, limit)}" if entry.why else text
    where = f"from {inline(entry.origin, 60)}" if entry.origin else "from AutoMem"
    about = [
        entry.kind.replace("-", " "),
        where,
        dates.local(entry.date),
        *[entry.id] * bool(entry.origin),
    ]
    return f"{text} ({', '.join(about)})"


def change(check: Check) -> str:
    """How a run stands to the earlier ones, where that is worth saying."""
    known, failed, text = checks.known_failures(check), check.outcome.failed, ""
    if checks.is_worse(check):
        new = checks.new_failures(check.expected, check.outcome)
        text = f"WORSE than before ({inline(command_outcomes.describe(check.expected), 160)})"
        text += f"; newly failing: {inline(listing(new, 3), 300)}. " if new else ". "
    if known:
        which = count(known, "failure") if known != failed else "The failure" + "s" * (known > 1)
        text += f"{which} {'was' if known == 1 else 'were'} known from the start."
    return text.strip()


class Wording:
    def __init__(self, review: Review, *, dated: bool = False) -> None:
        self._review, self._dated = review, dated
        self.has_ids = not review.given.origin  # no command takes the id of another tool's note
        groups = (review.task.entries, review.entries, review.said)
        ids = [record.id for group in groups for record in group]
        self.ids = short_ids([*ids, *(standing.check.id for standing in review.checks)])

    def text(self, entry: Entry, limit: int = UNLIMITED) -> str:
        """The entry's own words, with its places as they are now, and its date if it is due."""
        text, remarks = one_line(entry.text), []
        for seen in self._review.sightings.get(entry.id, ()):
            mention = seen.anchor.mention
            if (
                seen.anchor.symbol
                and seen.state in ("same", "moved")
                and seen.path == seen.anchor.path
            ):
                remarks += [f"at {anchors.name(seen.anchor)}"] * (not mention)
            elif seen.state == "moved" and mention and entry.kind != "rule" and "`" not in mention:
                text = _rewritten(text, seen)
            elif seen.state == "moved":
                remarks.append(describe_sighting(seen))
            elif seen.anchor.file == UNSEEN and not self.has_ids:
                continue  # the drift names them, once
            elif seen.state != "same":
                remarks.append(_staleness(seen, entry.date))
            elif not mention:
                remarks.append(f"at {anchors.place(seen)}")
        if entry.due:
            remarks.insert(0, dates.describe_due(entry.due))
        if entry.until and entry.kind != "permission":
            remarks.insert(
                0, f"{'expired on' if dates.has_passed(entry.until) else 'until'} {entry.until}"
            )
        return inline(text, limit) + (f" [{inline('; '.join(remarks), 400)}]" if remarks else "")

    def entry(self, entry: Entry, limit: int = UNLIMITED, *, bare: bool = False) -> str:
        """`bare` leaves out the reason and the evidence."""
        parts = [self.text(entry, limit)]
        if entry.kind == "permission":
            parts.append(self._permission(entry))
        if not bare:
            details = (
                ("Why", entry.why),
                ("Evidence", entry.evidence),
                ("Resolved", entry.resolution),
            )
            parts += [f"{label}: {inline(text, limit)}" for label, text in details if text]
        if entry.quote and (not bare or entry.kind == "permission"):
            parts.append(f"Quote: {quoted(entry.quote, limit)}")
        if entry.match and (self._dated or (entry.stop and not bare)):
            parts.append(
                f"{'Stops' if entry.stop else 'Matches'}: {', '.join(map(quoted, entry.match))}"
            )
        *leading, last = parts
        tag = self.tag(entry)
        later = self._review.given.around.said_later.get(entry.id, "")
        return " ".join([*map(sentence, leading), last]) + (tag and f" ({tag})") + later

    def tag(self, entry: Entry) -> str:
        parts = [source_of(entry)]
        if entry.learnt_from:
            return f"{parts[0]}, {self.ids[entry.id]}"
        if entry.kind == "permission" and not entry.heard and entry.source != REPOSITORY:
            parts = ["reported by the agent"]
        if entry.quote:
            parts.append("quote found" if entry.heard else "quote not found")
        if entry.author not in ("", self._review.given.around.user):
            parts.append(f"noted by {inline(entry.author, 60)}")
        if entry.id in self._review.shared:
            parts.append("project")
        if self._dated and entry.date:
            parts.append(dates.local(entry.date))
        if not self.has_ids:
            return ", ".join(
                f"{part}, by the notes" for part in parts if part in ("user", "tool", "suggestion")
            )
        return ", ".join([*parts, self.ids[entry.id]])

    def _permission(self, entry: Entry) -> str:
        day, until = dates.local(entry.date), inline(entry.until, 40)
        if until:
            state = "EXPIRED on" if dates.has_passed(until) else "in force until"
            return f"Given {day}, {state} {until}"
        age = dates.seconds(dates.now()) - dates.seconds(entry.date)
        new_sitting = entry.conversation == table.TERMINAL and age > TERMINAL_SITTING
        given = self._review.given
        is_foreign = entry.author not in ("", given.around.user)
        if new_sitting or is_foreign or entry.conversation != given.reader:
            return f"It was given earlier ({day}): ask again before relying on it"
        return f"Given {day}, in this conversation"

    def check(self, standing: CheckStatus, limit: int = 150, *, with_freshness: bool = True) -> str:
        check, outcome = standing.check, standing.check.outcome
        text = code(inline(check.command, limit))
        if check.folder not in ("", self._review.task.header.dir):
            text += f" in {inline(check.folder, 60)}"
        if not check.date:
            return f"{text} has not run for this task yet."
        is_unknown = outcome.passed is None and outcome.exit_code is None
        result = inline(command_outcomes.describe(outcome), 160)
        text += f" {'ran with' if is_unknown else 'gave'} {result}"
        if failing := _failing(outcome.failing, outcome.places, outcome.failed or 0):
            text += f" ({inline(failing, limit)})"
        if check.seen_in:
            text += f", seen at {dates.clock(check.date)}"
        elif check.seconds >= 5:
            text += f" in {check.seconds:.0f} s"
        tree = self._review.tree
        if tree and check.branch not in ("", tree.branch):
            text += f", on {inline(check.branch, 60)}"
        remarks = change(check), self._freshness(standing) if with_freshness else ""
        return " ".join([f"{text}.", *filter(None, remarks)])

    def _freshness(self, standing: CheckStatus) -> str:
        if self._review.tree is None and not standing.changed:
            return ""
        if standing.current:
            return "Current."
        if standing.changed:
            return f"Outdated: {count(len(standing.changed), 'file')} changed since."
        return (
            f"Outdated: files {'changed' if standing.check.tree.digest else 'were touched'} since."
        )


def _staleness(seen: Sighting, noted: str) -> str:
    what, when = describe_sighting(seen), f"this was noted {dates.ago(noted)}"
    if seen.anchor.file == UNSEEN:
        return f"stale: {what}"
    return (
        f"stale: {what}; it was there when {when}"
        if seen.state == "missing"
        else f"stale: {what} after {when}"
        if seen.path == seen.anchor.path
        else f"stale: {what}"
    )


def _rewritten(text: str, seen: Sighting) -> str:
    same_file = seen.path == seen.anchor.path
    origin = anchors.line_range(seen.anchor) if same_file else anchors.name(seen.anchor)
    now = anchors.name(seen.anchor._replace(path=seen.path, start=seen.start, end=seen.end))
    # Not where the mention is only part of a longer path or number.
    pattern = rf"(?a)(?<![\w/.-]){re.escape(seen.anchor.mention)}(?![\w-]|:\d)(`?)"
    return re.sub(pattern, lambda m: f"{now}{m[1]} (moved from {origin})", text)


def _failing(names: Sequence[str], places: Sequence[str], failed: int) -> str:
    if places and (failed > 2 or not names):
        return listing([place.rpartition("/")[2] for place in places], 3)
    return listing([name.rpartition("/")[2] for name in names], 3)
