"""How much of each thing a brief shows, made in process from dialogues and small tasks."""

import re
import time

import pytest

from onward.base import dates, job_states
from onward.brief import jobs, pull_request, quoted_turns
from onward.conversations import task_activity, work_in_hand
from onward.conversations.cites import Cite
from onward.model import Entry, Experiment, Header, Job, Task
from onward.verify.review import Gathered, Origin, judge
from tests.brief.in_process import brief_of
from tests.dialogues import conversation


def long(mark, size=5000):
    """Return a text of about that many bytes, in which `shown` can count the mark."""
    return " ".join([f"{mark:z<9}"] * (size // 10))


def shown(mark, text):
    """Return about how many bytes of such a long text are there."""
    return 10 * text.count(f"{mark:z<9}")


def lines(template, number):
    return "".join(template.format(n=n) + "\n" for n in range(number))


def saved(entries=(), origin=None, **fields):
    task = Task(Header(name="migrate"))
    vars(task).update(fields)
    task.entries = [Entry(f"id{n:06}", kind, text) for n, (kind, text) in enumerate(entries)]
    return Gathered(task, None, origin=origin)


def line(label, brief):
    return re.search(rf"(?m)^(- )?{label}.*", brief)[0]


ASKED, SAID = f"user: Fix {long('asked')}", f"agent: {long('said')}"


@pytest.mark.parametrize(
    ("given", "label", "about"),
    [
        (saved(goal=long("text")), "Goal", 450),
        (saved(now=long("text")), "Now", 200),
        (saved([("next", long("text"))]), "Next", 400),
        (saved([("fact", long("text"))]), "text", 350),
    ],
    ids=["goal", "now", "next", "entry"],
)
def test_bytes_of_a_long_text_of_a_task(given, label, about):
    assert 0.8 * about <= shown("text", line(label, brief_of(given))) <= about


def test_a_list_of_conversations_gives_each_a_short_line():
    assert 130 <= shown("asked", work_in_hand.about(conversation(ASKED))) <= 160


@pytest.mark.parametrize(("minutes", "may_run"), [(9, True), (11, False)])
def test_a_conversation_that_was_cut_off_may_still_run_for_ten_minutes(minutes, may_run):
    cut = conversation("user: Fix a")._replace(ended=dates.stamp(time.time() - 60 * minutes))
    brief = brief_of(Gathered(Task(Header()), None, task_activity.of_conversation(cut)))
    assert ("or still running" in brief) == may_run


def test_six_unwatched_jobs_and_two_runs_that_ended_well_are_told():
    started = [Job(f"job-{n}", job_states.UNKNOWN, handle="pid:") for n in range(9)]
    assert len(list(jobs.ranked(started, ()))) == 6
    runs = [Job(f"exp-{n}", job_states.ENDED, row=Experiment(n=n)) for n in range(5)]
    assert len(list(jobs.ranked(runs, ()))) == 2


def test_a_pull_request_names_forty_files():
    review = judge(saved(goal="Port it"))
    assert "and 10 more" in pull_request.body(review, [], [f"f{n}.py" for n in range(50)])


def test_another_tool_s_entries_come_short_for_four_rounds_and_then_longer():
    entries = [("fact", long(f"fact{n}")) for n in range(9)]
    given = saved(entries, Origin("HANDOFF.md", (), (), False))

    def sizes(budget):
        brief = brief_of(given, budget)
        return [size for n in range(9) if (size := shown(f"fact{n}", brief))]

    assert sizes(1000) == [140] * 4
    assert sizes(1200) == [340, 140, 140, 140]


def read(dialogue, budget):
    turns = conversation(dialogue).turns
    return quoted_turns.fitted("#", Cite("id", 1, len(turns)), turns, len(turns), [], budget)


def test_read_gives_a_turn_330_bytes_or_leaves_it_for_the_next_call():
    assert len(read(lines(f"user: Fix it\n{SAID}", 20), 3400)[1]) == 10


@pytest.mark.parametrize(
    ("budget", "has_remark", "has_call"),
    [(1000, False, False), (1700, True, False), (4000, True, False), (5600, True, True)],
)
def test_read_shares_its_room_between_answer_prompt_and_what_lies_between(
    budget, has_remark, has_call
):
    text, _ = read(f"{ASKED}\nagent: {long('remark')}\nrun pytest\n{SAID}", budget)
    assert 1.8 < shown("said", text) / shown("asked", text) < 2.3
    assert (bool(shown("remark", text)), "pytest" in text) == (has_remark, has_call)
