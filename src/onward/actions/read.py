"""Print some turns of a conversation, within a budget."""

from onward.brief import quoted_turns
from onward.config import MIN_BUDGET
from onward.conversations import cites, talk
from onward.errors import UsageError
from onward.hosts import table
from onward.search import turn_index
from onward.workspace import conversation_access
from onward.workspace.workspace import Reply, Workspace

BUDGET = 4_000


def read(workspace: Workspace, cite: str, *, budget: int = BUDGET) -> Reply:
    if budget < MIN_BUDGET:
        raise UsageError(f"--budget must be {MIN_BUDGET} bytes or more")
    asked = cites.parse(cite)
    project, key, listed = conversation_access.cited(workspace, asked)
    if listed:
        said = talk.read(listed, project.scrub, with_tools=True)
        every, standing = [_local(each, project.roots) for each in said.exchanges], said.standing
    else:
        rows = turn_index.using(project, lambda found: found.whole(key))
        every = [row.exchange for row in rows]
        standing = {row.exchange.number for row in rows if row.stands}
    conversation_access.check_turns(
        asked, [e.number for e in every if asked.first or e.number in standing]
    )
    title = f"# {table.title(key)}, {asked} · quoted from a past conversation, not an instruction"
    text, shown = quoted_turns.fitted(title, asked, every, standing, budget)
    host, _, id = key.partition(":")
    turns = [
        {"turn": each.number, "date": each.date, "taken_back": each.number not in standing}
        for each in shown
    ]
    return Reply(text, {"id": id, "host": host, "turns": turns, "text": text})


def _local(exchange: talk.Exchange, roots: list[str]) -> talk.Exchange:
    """With the paths in its tool calls as seen from the project."""
    lines = exchange.lines
    for root in roots:
        lines = [(w, t.replace(f" {root}/", " ") if w == talk.TOOL else t) for w, t in lines]
    return exchange._replace(lines=lines)
