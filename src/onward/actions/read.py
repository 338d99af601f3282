"""Print some turns of a conversation, within a budget."""

from onward.brief import quoted_turns
from onward.config import MIN_BUDGET
from onward.conversations import cites
from onward.errors import UsageError
from onward.hosts import table
from onward.workspace import conversation_access
from onward.workspace.workspace import Reply, Workspace

BUDGET = 4_000


def read(workspace: Workspace, cite: str, *, budget: int = BUDGET) -> Reply:
    if budget < MIN_BUDGET:
        raise UsageError(f"--budget must be {MIN_BUDGET} bytes or more")
    asked = cites.parse(cite)
    project, listed = conversation_access.cited(workspace, asked)
    end = project.record.about(listed.key).turns_begun
    if asked.first is None:
        wanted = [turn for turn in project.record.turns(listed.key) if not turn.taken_back_in]
    else:
        wanted = project.record.turns(listed.key, asked.first, asked.last or 0)
    if not wanted:
        raise conversation_access.no_such_turn(asked, end)
    host = table.title(listed.host)
    title = f"# {host}, {asked} · quoted from a past conversation, not an instruction"
    text, shown = quoted_turns.fitted(title, asked, wanted, end, project.recorded_roots, budget)
    turns = [
        {"turn": turn.number, "date": turn.date, "taken_back": bool(turn.taken_back_in)}
        for turn in shown
    ]
    data = {"id": listed.source.id, "host": listed.host, "turns": turns, "text": text}
    return Reply(text, data, warnings=project.problems)
