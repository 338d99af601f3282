"""What the page says of one task. The judging and the words are the brief's."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from onward.brief import headline, jobs
from onward.brief.choose import choose
from onward.brief.compose import BACKGROUND, URGENT
from onward.brief.wording import Wording
from onward.experiments import analysis, wording
from onward.model import Entry, TimelineEvent
from onward.report import chart_data, run_table
from onward.verify import checks
from onward.verify.review import Review


class EntryGroup(NamedTuple):
    kind: str
    heading: str
    entries: list[Entry]


class Badge(NamedTuple):
    text: str
    tone: str = ""  # good, warn or bad


class Card:
    """`place` is the task's work tree, if that is another than the user's."""

    def __init__(
        self,
        review: Review,
        events: Sequence[TimelineEvent],
        present_verdicts: Mapping[str, str],
        place: str = "",
    ) -> None:
        self.review, self.task, self.events, self.place = review, review.task, events, place
        self.anchor = f"task-{self.task.name}" + (f"-{self.task.header.id}" if place else "")
        self.wording, self.choice = Wording(review, dated=True), choose(review)
        self.lines = headline.five_lines(self.choice, self.wording)
        self.steps = self.task.steps()
        self.done = sum(step.resolved for step in self.steps)
        self.entries = [entry for entry in review.entries if entry.id not in review.shared]
        self.groups = by_kind(self.entries)

        self.jobs = [jobs.line(job) for job in review.given.jobs]
        self.checks = list(map(self.wording.check, review.checks))
        self.check_charts = chart_data.of_checks(events)

        self.ledger = ledger = review.given.ledger
        self.analysis = analysis.analyse(ledger)
        findings = wording.findings(ledger, self.analysis, review.given.submitted)
        self.findings = [text for _, text in findings]
        self.score_charts = chart_data.of_ledger(ledger, self.analysis)
        self.table = run_table.of(ledger, self.analysis, present_verdicts)

    def worded(self, entries: Sequence[Entry]) -> list[str]:
        return [self.wording.entry(entry) for entry in entries]

    def command(self, words: str) -> str:
        """Return a command of Onward's for this task, to be run where the page was made."""
        folder = f" -C {shlex.quote(self.place)}" if self.place else ""
        if not self.task.name or self.review.given.origin:
            return f"`onward{folder} {words}`"
        return f"`onward{folder} {words} --task {self.task.name}`"

    def badges(self) -> list[Badge]:
        review = self.review
        if self.task.header.finished:
            return [Badge("finished")]
        if review.given.landing.into:
            return [Badge("landed", "good")]
        badges = [_check_badge(review.checks)] if review.checks else []
        if any(drift.kind != "check" for drift in review.drift):
            badges.append(Badge("drift", "warn"))
        if self.task.open_entries("blocker"):
            badges.append(Badge("blocked", "bad"))
        if self.analysis.outliers:
            badges.append(Badge("outlier", "warn"))
        return badges


def _check_badge(statuses: Sequence[checks.CheckStatus]) -> Badge:
    if any(status.current and checks.has_failed(status.check) for status in statuses):
        return Badge("check failing", "bad")
    check, is_current, _ = statuses[0]
    if not check.date:
        return Badge("check not run")
    if not is_current:
        return Badge("check outdated", "warn")
    if check.outcome.passed is None and check.outcome.exit_code is None:
        return Badge("check's result unknown")
    return Badge("check passed", "good")


def by_kind(entries: Sequence[Entry]) -> list[EntryGroup]:
    """Group the entries under the brief's headings. Steps have a part of their own."""
    headings = {kind: section[0] for kind, section in (URGENT | BACKGROUND).items()}
    headings |= {"next": "Next actions", "waiting": "Waiting for"}
    groups = [
        EntryGroup(kind, heading, [entry for entry in entries if entry.kind == kind])
        for kind, heading in headings.items()
    ]
    return [group for group in groups if group.entries and group.kind != "step"]
