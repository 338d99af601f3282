"""A fork's history, and runs that only watched another conversation."""

import pytest

from onward.conversations import forks
from tests.dialogues import conversation


def asking(prompts, **about):
    """Return a conversation with one answered prompt for each word."""
    return conversation(
        "".join(f"user: {word}\nagent: Done.\n" for word in prompts.split()), **about
    )


def prompts(conversation):
    return " ".join(said.text for said in conversation.prompts)


@pytest.mark.parametrize(
    ("in_fork", "fork_minute", "parent_after", "fork_after"),
    [
        pytest.param("a b x", 5, "a b", "a b x", id="the parent loses what the fork left behind"),
        pytest.param("a x", 0, "a b c", "a x", id="a parent that went on keeps its turns"),
        pytest.param("x", 5, "a b c", "a b c x", id="a history that was not copied is added"),
        pytest.param("a b", 5, "a b c", "a b", id="a fork with nothing new takes nothing away"),
    ],
)
def test_a_fork_and_its_parent(in_fork, fork_minute, parent_after, fork_after):
    parent = asking("a b c", id="parent")
    fork = asking(in_fork, id="fork", fork_of="parent", minute=fork_minute)
    parent, fork = forks.joined([parent, fork], [])
    assert (prompts(parent), prompts(fork)) == (parent_after, fork_after)
    assert fork.turns[0] == parent.turns[0]  # so that it counts once


def test_a_parent_keeps_what_was_asked_in_it_while_the_fork_was_at_work():
    fork = asking("a x y z", id="fork", fork_of="parent")
    parent, _ = forks.joined([asking("a b c", id="parent"), fork], [])
    assert prompts(parent) == "a b c"


def test_a_parent_may_lie_elsewhere_or_be_gone():
    fork = asking("x", id="fork", fork_of="parent", minute=5)
    assert list(map(prompts, forks.joined([fork], [asking("a", id="parent")]))) == ["a x"]
    assert forks.joined([fork], []) == [fork]


SUMS_UP = "user: Sum up this conversation\nagent: It is about exports."


@pytest.mark.parametrize(
    ("dialogue", "minute", "is_headless", "is_bystander"),
    [
        (SUMS_UP, 0, True, True),
        (SUMS_UP, 9, True, True),
        (SUMS_UP, 11, True, False),
        (SUMS_UP, -1, True, False),
        (SUMS_UP, 0, False, False),
        (f"{SUMS_UP}\nuser: And the tests?", 0, True, False),
        (f"{SUMS_UP}\nrun pytest", 0, True, False),
        (f"{SUMS_UP}\nedit notes.md", 0, True, False),
        (f"{SUMS_UP}\ntodo: [ ] Read it", 0, True, False),
    ],
)
def test_an_idle_headless_run_beside_a_conversation_only_watched_it(
    dialogue, minute, is_headless, is_bystander
):
    work, empty = asking("a b", id="work"), conversation("cut", id="empty")
    run = conversation(dialogue, id="run", minute=minute, is_headless=is_headless)
    assert (run not in forks.without_bystanders([work, empty, run])) == is_bystander
