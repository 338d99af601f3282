"""Which task a request served, where its conversation had not taken one up.

Sharing a folder is no evidence. The request must have been for the task, or its edits in the task's
files. Even that does not count beside a conversation that is on the task: two agents that run at
once have each their own orders.
"""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from onward.base import dates, fs
from onward.conversations import presence, requests, task_signs
from onward.conversations.load_turns import AFTER_EVERY_DATE
from onward.conversations.requests import DONE, Request
from onward.conversations.task_signs import Signs
from onward.conversations.turn_types import Conversation
from onward.language import user_prompts
from onward.model import Header
from onward.repo.landing import MAIN_LINES
from onward.store.takes import Take

BESIDE_SECONDS = 3_600


class _Work(NamedTuple):
    conversation: Conversation
    request: Request
    began: str
    until: str  # when the next one began

    @property
    def files(self) -> set[str]:
        return {edit.path for turn in self.request.turns for edit in turn.edits}

    @property
    def is_done(self) -> bool:
        return self.request.state == DONE

    @property
    def is_only_talk(self) -> bool:
        """Return whether it was answered in words alone, as a question is."""
        has_runs = any(turn.runs for turn in self.request.turns)
        is_work = self.request.worked or has_runs or user_prompts.orders_change(self.request.prompt)
        return self.is_done and not is_work

    @property
    def only_sets_rules(self) -> bool:
        prompt = self.request.prompt
        return 0 < len(user_prompts.rules(prompt)) == len(user_prompts.own_sentences(prompt))


class Evidence:
    """`present` are the conversations that are known to be going on right now, besides `me`."""

    def __init__(
        self,
        root: str,
        load_tasks: Callable[[], Sequence[Signs]],
        me: str,
        present: Collection[str],
    ) -> None:
        self._root, self._load_tasks, self._me, self._present = root, load_tasks, me, {me, *present}
        self._task_of: dict[str, str] = {}  # by conversation, the task of its latest request
        self._seen: dict[str, Conversation] = {}  # those that have had a request so far
        self._latest: dict[str, _Work] = {}  # by conversation, its last request with work in it
        self._have_edited: set[str] = set()  # conversations
        self._edited: dict[str, set[str]] = {}  # by task

    @cached_property
    def _tasks(self) -> Sequence[Signs]:
        return self._load_tasks()

    def complete(
        self, conversations: Sequence[Conversation], takes: Mapping[str, list[Take]]
    ) -> dict[str, list[Take]]:
        """Return each conversation's takes, with one more wherever the evidence shows a task."""
        completed = {key: [Take(), *own] for key, own in takes.items()}
        if all(map(_began_its_tasks, takes.values())):
            return completed  # the usual case, in which there is nothing to judge
        every = [work for conversation in conversations for work in _works(conversation)]
        prompts = Counter(work.request.first.said.id for work in every)  # a fork repeats some
        rules_since: dict[str, str] = {}
        for work in sorted(every, key=lambda work: work.began):
            key = work.conversation.key
            task = _taken_before(takes[key], work)
            if (
                task
                and prompts[work.request.first.said.id] == 1
                and _only_inherited(takes[key], work)
            ):
                task = "" if self._is_aside(work, task) else task
                completed[key] = sorted([*completed[key], Take(work.began, task)])
            elif not task and (task := self._judge(work, takes[key], completed[key])):
                since = rules_since.get(key, work.began)
                completed[key] = sorted([*completed[key], Take(since, task)])
            if not task and work.is_only_talk and work.only_sets_rules:  # for the work to come
                rules_since.setdefault(key, work.began)
            else:
                rules_since.pop(key, None)
            self._task_of[key], self._seen[key] = task, work.conversation
            self._edited.setdefault(task, set()).update(work.files)
            if work.files:
                self._have_edited.add(key)
            if not work.is_only_talk:
                self._latest[key] = work
        return completed

    def _is_aside(self, work: _Work, task: str) -> bool:
        """Return whether a fork's own request is kept from the others, as its original goes on."""
        is_own = work.conversation.key == self._me
        return not is_own and (work.is_only_talk or self._is_beside(work, task))

    def _judge(self, work: _Work, takes: Sequence[Take], so_far: Sequence[Take]) -> str:
        """Return the id of the task that the request served, or nothing."""
        if during := _taken_during(takes, work):
            return during[0].task
        before = [take for take in so_far if take.date <= work.began][-1].task
        if work.is_only_talk and (before or not work.only_sets_rules):
            return before
        tasks = [task for task in self._tasks if self._is_possible(work, task)]
        if not before and len(tasks) == 1 and self._is_first_agent(work, tasks[0]):
            return tasks[0].header.id
        if (
            not before
            and work.conversation.key not in self._latest
            and task_signs.only_goes_on(work.request)
        ):
            return self._last_task(work, tasks)
        fitting = [task for task in tasks if task_signs.is_told_to_go_on(work.request, task)]
        if not fitting:
            fitting = [task for task in tasks if self._fits(work, task)]
            fitting = [task for task in fitting if not self._is_beside(work, task.header.id)]
        fitting = fitting or [task for task in tasks if self._has_its_branch(work, task.header)]
        if len(fitting) == 1:
            return fitting[0].header.id
        # What it did before it first took a task up was most likely for that one.
        is_early = takes and work.began < takes[0].date
        return takes[0].task if is_early else before

    def _is_first_agent(self, work: _Work, task: Signs) -> bool:
        """Return whether the user has just begun the task by hand, and now starts an agent."""
        delay = dates.seconds(work.began) - dates.seconds(task.header.started)
        has_agent = task.header.id in self._task_of.values()
        if has_agent or (task.has_agent and work.is_done):  # then it may have been any errand
            return False
        return work.began < task.blank_until and 0 <= delay < BESIDE_SECONDS

    def _is_possible(self, work: _Work, task: Signs) -> bool:
        """Return whether the task had begun, and no other task's branch or folder was the place."""
        own, headers = task.header, [other.header for other in self._tasks]
        # The user may begin a task by hand for the work that is under way.
        is_begun_for_it = own.started < work.request.turns[-1].ended < task.blank_until
        if own.started > work.began and not is_begun_for_it:
            return False
        if homes := self._homes(work, headers):
            return own in homes
        branch = work.conversation.branch
        is_elsewhere = branch not in ("", own.branch) and any(h.branch == branch for h in headers)
        return not (is_elsewhere or (own.dir and work.files))

    def _homes(self, work: _Work, tasks: Sequence[Header]) -> list[Header]:
        """Return the tasks in whose own folders it edited, or else began."""
        began_in = fs.relative(os.path.realpath(work.conversation.cwd), self._root) or ""
        paths = work.files or [began_in]
        return [t for t in tasks if t.dir and any(fs.within(path, t.dir) for path in paths)]

    def _fits(self, work: _Work, task: Signs) -> bool:
        """Finished work needs more evidence, since nothing is lost if that gets only a line."""
        if self._homes(work, [task.header]):
            return True
        files = task.files | self._edited.get(task.header.id, set())
        own = [path for path in work.files if path in files or task_signs.is_named(path, task)]
        if task_signs.is_about(work.request, task):
            return bool(own) or not (work.is_done and work.files and files)
        key = work.conversation.key
        if key in self._have_edited and not self._task_of[key]:
            return False  # it is on work of its own, which has now reached a shared file
        share = len(own) / len(work.files) if own else 0
        return share > 0.5 or (share == 0.5 and not work.is_done)

    def _has_its_branch(self, work: _Work, task: Header) -> bool:
        """Return whether it is under way on the task's own branch, whose agents have left."""
        if (
            work.is_done
            or task.branch in ("", *MAIN_LINES)
            or work.conversation.branch != task.branch
        ):
            return False
        for conversation in self._others_on(task.id, work):
            now = presence.of(conversation)
            # One that has been silent in mid-turn ever since was most likely killed.
            is_silent = now.is_working and not now.is_sure and now.heard < dates.seconds(work.began)
            has_gone_on = conversation.key == self._me or conversation.ended > work.began
            if has_gone_on or (now.is_live and not is_silent):
                return False
        return True

    def _others_on(self, task: str, work: _Work) -> list[Conversation]:
        others = (one for key, one in self._seen.items() if key != work.conversation.key)
        return [one for one in others if self._task_of[one.key] == task]

    def _is_beside(self, work: _Work, task: str) -> bool:
        """Return whether another conversation was on the task both before and after it began."""
        began = dates.seconds(work.began)
        for conversation in self._others_on(task, work):
            turns = conversation.turns
            if any(turn.date < work.began < turn.ended for turn in turns):
                return True
            moments = [dates.seconds(date) for turn in turns for date in (turn.date, turn.ended)]
            is_present = conversation.key in self._present
            moments.append(time.time() if is_present else _last_heard(conversation))
            near = [moment for moment in moments if abs(moment - began) < BESIDE_SECONDS]
            if near and min(near) < began < max(near):
                return True
        return False

    def _last_task(self, work: _Work, tasks: Sequence[Signs]) -> str:
        """Return what a first "continue" goes on with: the latest work, saved or not."""
        headers = [task.header for task in tasks]
        meant = [h for h in headers if h.branch == work.conversation.branch] or headers
        saved = meant[0] if len(meant) == 1 else Header()
        to_go_on = (w for key, w in self._latest.items() if self._task_of[key] or not w.is_done)
        last = max(to_go_on, key=lambda other: other.began, default=None)
        if last and (last.began > saved.updated or not saved.id):
            return self._task_of[last.conversation.key]
        return saved.id


def _began_its_tasks(takes: Sequence[Take]) -> bool:
    """Return whether all of the conversation is under a task by its own doing."""
    is_adopted = bool(takes) and takes[0].adopted
    return is_adopted and all(take.task and not take.is_inherited for take in takes)


def _last_heard(conversation: Conversation) -> float:
    """Return the last moment at which it is known to have been going on, or 0 if it has ended."""
    now = presence.of(conversation)
    if now.is_surely_working:
        return time.time()
    return now.heard if now.is_live else 0


def _works(conversation: Conversation) -> list[_Work]:
    found = requests.grouped(conversation.turns)
    starts = [request.turns[0].date for request in found]
    ends = [*starts[1:], AFTER_EVERY_DATE]
    return [_Work(conversation, *one) for one in zip(found, starts, ends, strict=False)]


def _taken_before(takes: Sequence[Take], work: _Work) -> str:
    """Return the task that the conversation had at the time, or began later with all its work."""
    earlier = [take for take in takes if take.date <= work.began]
    if earlier and earlier[-1].task:
        return (_taken_during(takes, work) or earlier[-1:])[-1].task
    following = _taken_during(takes, work)[-1:] or takes[len(earlier) :]
    return following[0].task if following and following[0].adopted else ""


def _only_inherited(takes: Sequence[Take], work: _Work) -> bool:
    return all(take.is_inherited for take in takes if take.date < work.until)


def _taken_during(takes: Sequence[Take], work: _Work) -> list[Take]:
    return [take for take in takes if work.began < take.date < work.until and take.task]
