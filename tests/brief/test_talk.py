"""The talk below the five lines: whole, once and in order, and what goes first when it must."""

import random
import re

import pytest

from tests.brief.in_process import recovered
from tests.hooked import Hooked
from tests.transcripts import Claude, Codex, CodexCalls


def talk(dialogue, budget=12_000):
    return recovered(dialogue, budget).split("\n\n")[1]


def prose(mark, size):
    """Return about that many bytes in which no sentence comes twice."""
    return " ".join(f"The {mark} has part p{n:04}." for n in range(size // 26))


def chores(number):
    turn = "user: Write module m{0} for the billing service\nedit m{0}.py\nagent: Wrote m{0}.\n"
    return "".join(map(turn.format, range(number)))


def test_the_talk_comes_in_order_with_the_calls_folded():
    dialogue = """
user: Fix the deploy test. Leave my ssh config alone.
agent: Let me look.
edit deploy.py
agent: It waits now.
user: Improve the refunds page:
  - show the total
agent: First the card.

  ## Then the list
read types.ts
read Card.tsx
edit Card.tsx
run sed -n 1,9p History.tsx
run bun test -> 22 passed in 0.1s
run make docs -> make: docs failed
todo: [x] The card; [>] The list
agent: Now the list.
cut
"""
    assert talk(dialogue.replace("\n\n", "\n")).splitlines() == [
        "## Earlier in the conversation",
        "User (id:1): Fix the deploy test. Leave my ssh config alone.",
        "  edited deploy.py",
        "Agent: It waits now.",
        "## The request in hand",
        "User (id:2): Improve the refunds page:",
        "> - show the total",
        "Agent: First the card.",
        "> ## Then the list",
        "  read types.ts, Card.tsx; edited Card.tsx; read History.tsx; ran `bun test`: 22 passed;"
        ' ran `make docs`: FAILED, "make: docs failed"',
        "  last wrote its to-do list here: [x] The card, [in progress] The list",
        "Agent: Now the list.",
    ]


@pytest.mark.parametrize(
    "before_work",
    [
        "user: {0}",
        "user: Think\nplan: Move to Redis\n  {0}\napprove",
        "user: Think\nplan: Move to Redis\n  {0}\nuser: Implement the plan",
        "user: Think\nplan: Redis\n  {0}\napprove\nedit a.py\nagent: Shall I go on?\nuser: yes",
        "user: Why?\nagent: {0} Shall I fix that?\nuser: yes",
        "user: Review\nagent: {0}\nuser: Fix the critical and medium issues",
        "user: Review\nagent: 6. {0}\n  7. A race\n" + chores(5) + "user: now fix 6 and 7",
        "user: Port the parser. {0}\nedit a.py\nagent: The lexer is there.\nuser: continue",
    ],
    ids=[
        "request",
        "plan",
        "plan by reply",
        "plan in phases",
        "answered",
        "no cue",
        "list",
        "continued",
    ],
)
def test_what_the_request_means_comes_whole_and_once_however_much_follows(before_work):
    text = prose("spec", 7_000)
    work = "".join(f"agent: {prose(f'step{n}', 400)}\nedit f{n}.py\n" for n in range(60))
    said = talk(f"{chores(30)}{before_work.format(text)}\n{work}cut")
    assert said.count(text) == 1
    assert prose("step59", 400) in said
    assert re.search(r"\[Left out: some of the talk, in id:\d+\]\n  edited .*f\d+\.py", said)


def test_a_request_beyond_the_budget_loses_its_middle_and_leaves_room_for_the_last_words():
    said = talk(
        f"user: Port it. {prose('spec', 30_000)} By Friday.\nagent: The lexer is next.\ncut"
    )
    assert re.search(r"Port it\..*\[… [\d,]+ bytes more in id:1 …\].*By Friday", said)
    assert len(said) > 10_000
    assert said.endswith("Agent: The lexer is next.")


def test_an_old_rule_stands_with_the_words_that_lifted_it():
    rule = "user: Always use gettext for messages.\nagent: Understood.\n"
    lifted = "user: Plain strings are fine, forget about gettext\nagent: Understood.\n"
    said = talk(f"{rule}{chores(20)}{lifted}{chores(70)}user: Port the parser", 2_500)
    assert said.splitlines()[1:4] == [
        "User (id:1): Always use gettext for messages.",
        "[Left out: 20 prompts, in id:2-21]",
        "User (id:22): Plain strings are fine, forget about gettext",
    ]


def test_a_long_run_of_calls_gives_its_end_in_order_and_sums_up_the_rest():
    calls = "".join(f"edit f{n}.py\nrun CI=1 make t{n} 2>&1 -> failed\n" for n in range(9))
    line = talk(f"user: Port it\n{calls}cut").splitlines()[-1]
    assert line.startswith("  edited f0.py, f1.py, f2.py; ran 3 commands, 3 failing; edited f3.py;")
    assert line.endswith('edited f8.py; ran `make t8`: FAILED, "failed"')


def test_a_request_that_was_left_for_another_says_so():
    said = talk("user: Fix the export\nedit export.py\nuser: Rename the amount column")
    assert "User (id:1; the agent did not end its turn): Fix the export" in said


def test_a_prompt_that_stopped_the_agent_says_so():
    said = talk("user: Fix the export\nedit export.py\ninterrupt\nuser: not that file")
    assert "User (id:2; after stopping the agent): not that file" in said


def test_any_talk_fits_any_budget():
    lines = [
        "user: yes", "user: fix 1 and 2", "user: commit", "user: Never drop {}", "user: Port {}",
        "meanwhile: Why {}?", "choice: Which? -> {}", "agent: {}", "agent: 1. {}\n  2. Shall I?",
        "edit a.py", "read b.py", "run git push -> failed", "subagent: {}", "todo: [>] {}",
        "plan: {}", "approve", "recap: {}", "summary: {}", "interrupt", "cut", "end",
    ]  # fmt: skip
    for seed in range(150):
        pick = random.Random(seed)
        texts = (prose("发票", pick.choice([30, 300, 5_000])) for _ in range(pick.randint(1, 25)))
        dialogue = "user: Go\n" + "\n".join(pick.choice(lines).format(text) for text in texts)
        budget = pick.choice([400, 700, 1_500, 4_000, 12_000])
        brief = recovered(dialogue, budget)
        assert len(brief.encode()) <= budget, seed
        assert "`onward read id`" in brief, seed


def test_the_budget_is_larger_only_while_there_is_unsaved_work(repo):
    agent = Claude(repo).user(f"Port it. {prose('spec', 20_000)}").edit("a.py")

    def size(*arguments):
        return len(repo.onward("resume", *arguments).encode())

    assert 10_000 < size() <= 12_000
    assert size("--budget", "3000") <= 3_000
    assert 8_000 < len(Hooked(repo, transcript=agent).start("compact").encode()) < 10_000
    agent.finish("Ported.")
    assert size() <= 4_000
    repo.onward("start", "Port it", agent=agent)
    assert 10_000 < size() <= 12_000
    repo.onward("checkpoint", "--now", "Ported", agent=agent)
    assert size() <= 4_000
    agent.user(f"Test it. {prose('test', 20_000)}")
    repo.write(".onward/config.toml", "budget = 5000")
    assert 4_000 < size() <= 5_000


@pytest.mark.parametrize("host", [Claude, Codex])
def test_a_checkpoint_keeps_a_filed_rule_with_the_words_that_lifted_it(task, host):
    agent = host(task).user("Convert orders. Don't touch core.py.")
    task.note("rule", "Do not touch core.py", "--quote", "Don't touch core.py", agent=agent)
    agent.finish("Begun.").user("Actually you can touch core.py now").finish("Changed.")
    for number in range(60):
        agent.user(f"Port module m{number} of the billing service, with its tests").finish("Done.")
    task.onward("checkpoint", "--now", "Halfway", agent=agent)
    brief = task.onward("resume")
    assert "- Do not touch core.py" in brief
    assert ":2): Actually you can touch core.py now" in brief


def test_a_yes_keeps_its_question_after_a_checkpoint_and_has_it_once_before(task):
    agent = Claude(task).user("Speed it up").finish("It is slow. May I add polars for the export?")
    agent.user("yes go ahead").edit("app/db.py").finish("Added.").user("Port the parser").say("Hm.")
    assert task.onward("resume").count("May I add polars") == 1
    task.onward("checkpoint", "--now", "Fast", agent=agent)
    assert ', to "May I add polars for the export?": yes go ahead' in task.onward("resume")


def test_a_plan_that_was_replaced_is_only_named():
    plans = "plan: Use Redis\n  Add a pool\ninterrupt\nuser: no\nplan: Use Postgres\n  Add a table"
    said = talk(f"user: Think about sessions\n{plans}\napprove")
    assert 'Plan that a later one replaced (id:1): "Use Redis"' in said
    assert ("Add a pool" in said, "Add a table" in said) == (False, True)


def test_a_copied_transcript_gives_its_id_and_a_way_to_the_rest_that_works(repo):
    agent = Claude(repo).user(f"Port it. {prose('spec', 20_000)}")
    agent.path.rename(repo.root / "copy.jsonl")
    brief = repo.onward("resume", "--from", "copy.jsonl")
    assert agent.id[:8] in brief.splitlines()[0]
    assert brief.endswith("add `--budget 50000`.\n")
    assert prose("spec", 20_000) in repo.onward(
        "resume", "--from", "copy.jsonl", "--budget", "50000"
    )


@pytest.mark.parametrize("host", [Claude, Codex, CodexCalls])
def test_a_question_that_the_user_never_answered_is_kept(repo, host):
    agent = host(repo).user("Add caching to the orders API").say("One choice is yours.")
    asked = {"questions": [{"id": "q", "header": "Cache", "question": "Redis, or in the process?"}]}
    if host is Claude:
        agent.tool("AskUserQuestion", asked)
    else:
        agent.call("request_user_input", asked)
    assert "Redis, or in the process?" in repo.onward("resume")
