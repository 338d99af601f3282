"""Fill in the page's template. The page loads nothing, and runs no script but those it lists."""

import base64
import hashlib
import re
from collections.abc import Sequence
from itertools import groupby
from xml.etree import ElementTree

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from onward.base import dates
from onward.base.redact import printable
from onward.base.text import count
from onward.conversations import work_in_hand
from onward.hosts import table
from onward.model import Json, source_of
from onward.report import draw_svg
from onward.report.chart_data import Chart
from onward.report.contents import Contents
from onward.report.run_table import MOST_ROWS
from onward.report.task_card import by_kind


def render(
    project: str, contents: Contents, conversations: Sequence[Json], problems: Sequence[str]
) -> str:
    """`conversations` are rows of `onward conversations --json`."""
    loader = PackageLoader("onward.report", "templates")
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = (loader.get_source(jinja, name)[0] for name in ("page.css", "page.js"))
    scripts = [script]

    def drawn(chart: Chart) -> Markup:
        # pygal puts its settings into a script, which the page's policy must allow.
        svg = draw_svg.as_svg(chart)
        scripts.extend(node.text or "" for node in ElementTree.XML(svg).iterfind(".//{*}script"))
        return Markup(svg)

    jinja.filters |= {
        "rich": _with_code,
        "ago": dates.ago,
        "local": dates.local,
        "about": work_in_hand.about,
        "agent": _agent,
        "host": table.title,
        "source": source_of,
        "by_kind": by_kind,
        "by_day": _by_day,
        "drawn": drawn,
    }
    jinja.globals |= {"count": count, "MOST": MOST_ROWS}
    body = jinja.get_template("body.html").render(
        contents._asdict(),
        project=project,
        conversations=conversations,
        problems=problems,
        now=dates.now(),
    )
    return jinja.get_template("page.html").render(
        title=contents.cards[0].task.name if contents.is_one_task else project,
        body=Markup(printable(body)),
        style=Markup(style),
        script=Markup(script),
        hashes=[base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts],
    )


def _by_day(conversations: Sequence[Json]) -> list[tuple[str, list[Json]]]:
    days = groupby(conversations, key=lambda row: dates.local(row["updated"], "%A, %b %d, %Y"))
    return [(day, list(rows)) for day, rows in days]


def _with_code(text: str) -> Markup:
    """Return the text as HTML. Code spans are the only Markdown that is shown as such."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _agent(conversation: str) -> str:
    if not conversation:
        return ""
    if conversation == table.TERMINAL:
        return "Terminal"
    return table.title(conversation) or "MCP client"
