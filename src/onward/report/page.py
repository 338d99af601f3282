"""One HTML file that shows every task. It loads nothing, and runs only its own few lines."""

import base64
import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from onward.base import dates
from onward.base.text import clip, count
from onward.brief import headline
from onward.brief.choose import choose
from onward.brief.compose import BACKGROUND, URGENT
from onward.brief.wording import Wording
from onward.conversations import cites
from onward.experiments import analysis, scores, wording
from onward.experiments.ledger_file import format_params
from onward.hosts import table
from onward.model import Entry, TimelineEvent
from onward.report import charts, drawing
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
        self.analysis = analysis.analyse(review.given.ledger)
        self.findings = [text for _, text in wording.findings(review.given.ledger, self.analysis)]
        best = [self.analysis.best] if self.analysis.best else []
        self.rows = [
            *best,
            *(r for r in review.given.ledger.rows[: -MOST_ROWS - 1 : -1] if r not in best),
        ]
        self.outliers = {pair.row.id for pair in self.analysis.outliers}
        self.check_charts = charts.of_checks(events)
        self.score_charts = charts.of_ledger(review.given.ledger, self.analysis)
        self.checks = list(map(self.wording.check, review.checks))
        self.groups = groups([e for e in review.entries if e.id not in review.shared])

        self.conversations = _conversations(review, events)


class Visit(NamedTuple):
    """A conversation that worked on a task."""

    date: str  # of the last sign of it
    key: str
    cite: str
    request: str  # its latest, where the transcript was read


def _conversations(review: Review, events: Sequence[TimelineEvent]) -> list[Visit]:
    said = sorted(review.given.activity.said, key=lambda each: each.date)
    requests = {each.conversation: clip(each.text, 200) for each in said}
    signs = [(each.date, each.conversation) for each in events] + [
        (s.date, s.conversation) for s in said
    ]
    latest = {key: date for date, key in sorted(signs) if table.title(key)}
    return sorted(
        (
            Visit(date, key, cites.short(key.partition(":")[2]), requests.get(key, ""))
            for key, date in latest.items()
        ),
        reverse=True,
    )


class EntryGroup(NamedTuple):
    kind: str
    heading: str
    entries: list[Entry]


def groups(entries: Sequence[Entry]) -> list[EntryGroup]:
    kinds = URGENT | BACKGROUND | {"next": ("Next actions",)}
    found = (
        EntryGroup(k, about[0], [e for e in entries if e.kind == k]) for k, about in kinds.items()
    )
    return [group for group in found if group.entries and group.kind != "step"]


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
        "drawn": lambda chart: Markup(drawing.as_svg(chart)),
    }
    jinja.globals |= {"count": count, "MOST": MOST_ROWS, "scores": scores}
    style, script = (loader.get_source(jinja, name)[0] for name in ("page.css", "page.js"))
    return jinja.get_template("page.html").render(
        project=project,
        cards=cards,
        memory=groups(memory),
        problems=problems,
        now=dates.now(),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _with_code(text: str) -> Markup:
    """Code spans are the only Markdown that is shown as such; the rest of a text stays text."""
    parts = re.split(r"`([^`\n]+)`", text)
    return Markup().join(
        Markup("<code>{}</code>").format(p) if at % 2 else p for at, p in enumerate(parts)
    )


def _agent(conversation: str) -> str:
    return table.title(conversation) or {"": "", table.TERMINAL: "Terminal"}.get(
        conversation, "MCP client"
    )
