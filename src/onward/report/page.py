"""One HTML file that shows every task. It loads nothing, and runs only its own few lines."""

import base64
import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from onward.base import dates
from onward.base.text import clip, count
from onward.brief import headline
from onward.brief.choose import choose
from onward.brief.compose import BACKGROUND, URGENT
from onward.brief.wording import Wording
from onward.conversations import cites
from onward.experiments import analysis, scores, verdicts, wording
from onward.experiments.ledger_file import format_params
from onward.hosts import table
from onward.model import Entry, TimelineEvent
from onward.report import chart_data, draw_svg
from onward.verify.review import Review

MOST_ROWS = 500  # of a list or a table: the latest


class Card:
    """What the template needs of a task."""

    def __init__(self, review: Review, events: Sequence[TimelineEvent]) -> None:
        self.review, self.task, self.events = review, review.task, events
        self.wording = Wording(review, dated=True)
        self.lines = headline.five_lines(choose(review), self.wording)
        self.steps = self.task.steps()
        self.done = sum(step.resolved for step in self.steps)
        self.groups = _by_kind([entry for entry in review.entries if entry.id not in review.shared])
        self.conversations = _conversations(review, events)

        self.checks = list(map(self.wording.check, review.checks))
        self.check_charts = chart_data.of_checks(events)

        ledger = review.given.ledger
        self.analysis = analysis.analyse(ledger)
        self.findings = [text for _, text in wording.findings(ledger, self.analysis)]
        self.score_charts = chart_data.of_ledger(ledger, self.analysis)
        self.outliers = self.analysis.outlier_ids
        self.rows = [row for row in reversed(ledger.rows[-MOST_ROWS:]) if row != self.analysis.best]
        if self.analysis.best:
            self.rows.insert(0, self.analysis.best)


class Visit(NamedTuple):
    """A conversation that worked on a task."""

    date: str  # of the last sign of it
    key: str
    cite: str
    request: str  # its latest, where the transcript was read


def _conversations(review: Review, events: Sequence[TimelineEvent]) -> list[Visit]:
    """Return the agents' conversations that left a prompt or an event, the latest first."""
    prompts = sorted(review.given.activity.said, key=lambda prompt: prompt.date)
    requests = {prompt.conversation: clip(prompt.text, 200) for prompt in prompts}
    signs = [(event.date, event.conversation) for event in events]
    signs += [(prompt.date, prompt.conversation) for prompt in prompts]
    latest = {key: date for date, key in sorted(signs) if table.title(key)}
    visits = [
        Visit(date, key, cites.short(key.partition(":")[2]), requests.get(key, ""))
        for key, date in latest.items()
    ]
    return sorted(visits, reverse=True)


class EntryGroup(NamedTuple):
    kind: str
    heading: str
    entries: list[Entry]


def _by_kind(entries: Sequence[Entry]) -> list[EntryGroup]:
    """Group the entries under the brief's headings. Steps have a part of their own."""
    headings = {kind: section[0] for kind, section in (URGENT | BACKGROUND).items()}
    headings["next"] = "Next actions"
    groups = [
        EntryGroup(kind, heading, [entry for entry in entries if entry.kind == kind])
        for kind, heading in headings.items()
    ]
    return [group for group in groups if group.entries and group.kind != "step"]


def render(
    project: str, cards: Sequence[Card], memory: Sequence[Entry], problems: Sequence[str]
) -> str:
    loader = PackageLoader("onward.report", "templates")
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {
        "rich": _with_code,
        "ago": dates.ago,
        "local": dates.local,
        "agent": _agent,
        "params": lambda params: scores.rounded(format_params(params)),
        "short": wording.short,
        "verdict": verdicts.describe,
        "drawn": lambda chart: Markup(draw_svg.as_svg(chart)),
    }
    jinja.globals |= {"count": count, "MOST": MOST_ROWS}
    style, script = (loader.get_source(jinja, name)[0] for name in ("page.css", "page.js"))
    return jinja.get_template("page.html").render(
        project=project,
        cards=cards,
        memory=_by_kind(memory),
        problems=problems,
        now=dates.now(),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _with_code(text: str) -> Markup:
    """Return the text as HTML. Code spans are the only Markdown that is shown as such."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _agent(conversation: str) -> str:
    if not conversation:
        return ""
    if conversation == table.TERMINAL:
        return "Terminal"
    return table.title(conversation) or "MCP client"
