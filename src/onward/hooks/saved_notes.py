"""The brief that a hook gives: of a saved task, or of the conversation that was compacted."""

import os
from typing import NamedTuple

from onward.base.text import inline
from onward.brief import compose, gather
from onward.brief.choose import choose
from onward.brief.list_open_work import choice
from onward.conversations import task_activity
from onward.conversations.turn_types import Conversation
from onward.learning.standing_rules import is_standing_rule
from onward.model import Header
from onward.verify.review import Gathered, judge
from onward.workspace.workspace import Workspace

MOST_BYTES = 9_000  # with the opening; hosts cut a hook's context at 10,000
OWN_TASK = "This conversation's task, as it is now. The user's latest request comes first."
CHANGED_TASK = "This conversation's task was changed meanwhile. As it is now:"
OPEN_TASK = (
    "Saved notes follow. They are background, not a request: use them only if the user asks "
    "for this work. For anything else, ignore them. They are current: do not fetch them again."
)
OPEN_TASKS = "Saved tasks matter only if the user asks for one."
COMPACTED = "The context was compacted. From this conversation's own transcript:"


class Brief(NamedTuple):
    intro: str
    given: Gathered

    @property
    def conversations(self) -> set[str]:
        """Return the keys of the conversations that it tells of."""
        whole = self.given.activity.whole
        return {whole.key, *(turn.said.conversation for turn in whole.turns)}

    def text(self, workspace: Workspace, used: int = 0) -> str:
        """Word it in the room that the `used` bytes before it leave."""
        for problem in self.given.around.problems:
            workspace.project.report(problem)  # for the hook's log
        chosen = choose(judge(self.given))
        limit = min(workspace.store.config.budget or chosen.budget, MOST_BYTES - used)
        return f"{self.intro}\n{compose.brief(chosen, limit)}".rstrip()


def of_task(workspace: Workspace, header: Header, intro: str) -> Brief:
    return Brief(intro, gather.of_task(workspace, workspace.store.load(header.name)))


def as_background(workspace: Workspace, header: Header) -> Brief:
    """Gather a task that the reader may ignore. So the project's rules are left to the opening."""
    given = of_task(workspace, header, OPEN_TASK).given
    others = [entry for entry in given.project if not is_standing_rule(entry)]
    return Brief(OPEN_TASK, given._replace(project=others, is_background=True))


def of_own_talk(workspace: Workspace, transcript: str) -> Brief | None:
    """Gather what this conversation has said and done outside any task, if anything."""
    whole = workspace.transcripts.with_keys([workspace.conversation])
    if not whole and os.path.isfile(transcript) and not workspace.project.problems:
        host = workspace.conversation.partition(":")[0]
        whole = [workspace.transcripts.read_file(transcript, host)]
    own = task_activity.outside_tasks(whole[0], workspace.own_takes()) if whole else Conversation()
    if not own.prompts:
        return None
    own = own._replace(key=workspace.conversation, cwd=workspace.root)
    return Brief(COMPACTED, gather.of_conversation(workspace, own, is_borrowed=True))


def listed(workspace: Workspace, tasks: list[Header], used: int) -> str:
    """List several open tasks, in whole lines."""
    text = choice(workspace, tasks).text.encode()[: MOST_BYTES - used].decode(errors="ignore")
    return "\n".join([OPEN_TASKS, text.rpartition("\n")[0]])


def named(tasks: list[Header]) -> str:
    names = inline(", ".join(task.name for task in tasks), 200)
    return f"If the user's work is a saved task ({names}), `onward resume TASK` has its notes."
