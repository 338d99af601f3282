"""Briefs made in this process, with no repository."""

from onward.brief import choose, compose
from onward.conversations import task_activity
from onward.model import Header, Task
from onward.verify.review import Gathered, judge
from tests.dialogues import conversation


def brief_of(given, budget=4000):
    return compose.brief(choose.choose(judge(given)), budget)


def recovered(dialogue, budget=4000):
    activity = task_activity.of_conversation(conversation(dialogue))
    return brief_of(Gathered(Task(Header()), None, activity), budget)
