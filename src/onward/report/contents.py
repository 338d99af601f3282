"""Gather what the page holds, by the steps that gather a brief."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from onward.base import fs
from onward.brief import earlier_conversations, gather, rule_lines, without_task
from onward.experiments import ledger_file
from onward.jobs import job_list
from onward.learning import standing_rules
from onward.learning.digest import Digest
from onward.model import Entry, Header, Task, short_ids
from onward.report import attention
from onward.report.task_card import Card
from onward.store.notes_folder import Store
from onward.verify import landed
from onward.verify.review import Gathered, Surroundings, judge
from onward.workspace.workspace import Workspace

NOBODY = ""  # the conversation that the page is for
READING_SECONDS = 30  # for what the record still lacks


class Contents(NamedTuple):
    cards: Sequence[Card]
    attention: Sequence[attention.Item]
    is_one_task: bool = False
    latest: Card | None = None  # the work of no task that a bare `resume` would give
    rules: Sequence[str] = ()
    memory: Sequence[Entry] = ()  # the project's other entries


def of_task(workspace: Workspace, header: Header) -> Contents:
    card = _card(workspace, workspace.store.load(header.name))
    return Contents([card], attention.in_order(list(attention.of_work(card))), is_one_task=True)


def of_project(workspace: Workspace) -> Contents:
    store = workspace.store
    tasks = [task for header in store.headers() if (task := store.try_load(header.name))]
    cards = [_card(workspace, task) for task in tasks]
    cards += _of_other_trees(workspace, {task.header.id for task in tasks})
    cards.sort(key=lambda card: card.task.header.updated, reverse=True)
    cards.sort(key=lambda card: bool(card.task.header.finished))

    latest = None
    if not workspace.open_tasks():
        latest = Card(judge(without_task.recover(workspace, False, NOBODY)), [], {})
    work = [*cards, latest] if latest else cards
    items = [item for card in work for item in attention.of_work(card)]
    items += _cut_off_elsewhere(workspace, work)
    shown_jobs = {job.id for card in work for job in card.review.given.jobs}
    other_jobs = [j for j in job_list.every(workspace) if not j.task and j.id not in shown_jobs]
    items += attention.of_other_jobs(other_jobs)
    if latest and latest.review.given.origin:  # another tool's notes, which are shown as a task
        cards, latest = [latest, *cards], None

    standing = filter(standing_rules.stands, workspace.project_entries())
    memory = [entry for entry in standing if entry.origin or entry.kind != "rule"]
    rules = _rules(workspace)
    return Contents(cards, attention.in_order(items), latest=latest, rules=rules, memory=memory)


def _card(workspace: Workspace, task: Task, place: str = "") -> Card:
    """Check an open task against the repository, but no finished one: there may be a thousand."""
    store = workspace.store
    if task.header.finished:
        gathered = _unchecked(workspace, store, task)
    else:
        gathered = gather.of_task(workspace, task, reader=NOBODY)
    return _judged(workspace, store, gathered, place)


def _judged(workspace: Workspace, store: Store, gathered: Gathered, place: str = "") -> Card:
    verdicts = job_list.present_verdicts(workspace, gathered.ledger)
    return Card(judge(gathered), store.events(gathered.task), verdicts, place)


def _of_other_trees(workspace: Workspace, own_ids: set[str]) -> Iterator[Card]:
    """Yield the open tasks of the other work trees, each checked against its own."""
    for store in workspace.other_stores:
        headers = [one for one in store.headers() if not one.finished and one.id not in own_ids]
        for task in filter(None, (store.try_load(header.name) for header in headers)):
            if store.is_removed:
                yield _of_removed_tree(workspace, store, task)
                continue
            with closing(workspace.in_tree(store.root)) as there:
                there.is_redirected = False  # the card names the place, by a short path
                yield _card(there, task, fs.seen_from(store.root, workspace.folder))


def _of_removed_tree(workspace: Workspace, store: Store, task: Task) -> Card:
    gathered = _unchecked(workspace, store, task)._replace(landing=landed.of(task, workspace.root))
    return _judged(workspace, store, gathered)


def _unchecked(workspace: Workspace, store: Store, task: Task) -> Gathered:
    ledger = ledger_file.try_load(store, task.name)
    return Gathered(task, None, ledger=ledger, around=Surroundings(user=workspace.author))


def _cut_off_elsewhere(workspace: Workspace, work: Sequence[Card]) -> Iterator[attention.Item]:
    """Yield the other conversations that a new one's opening would call cut off."""
    if workspace.is_foreign:
        return
    activities = [card.review.given.activity for card in work]
    told = {one.key for activity in activities for one in (activity.whole, *activity.members)}
    recent = Digest(workspace.project, READING_SECONDS).recent()
    for summary in earlier_conversations.left_cut_off(workspace, recent, told):
        yield attention.cut_off(workspace.project.record.conversation(summary.key))


def _rules(workspace: Workspace) -> list[str]:
    entries = workspace.shared_and_learnt()
    rules = list(filter(standing_rules.is_standing_rule, entries))
    later, ids = standing_rules.later_words(workspace, rules), short_ids(e.id for e in entries)
    return [
        rule_lines.line(rule, ids[rule.id], later.get(rule.id, ()), workspace.author)
        for rule in rules
    ]
