"""What a new conversation is told unasked."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from onward.base import processes
from onward.learning.digest import Digest
from onward.workspace.workspace import Workspace
from tests.hooked import Hooked
from tests.learning.talks import DAY, HOUR, aged, changelog_rule, learn, opening, section, talk
from tests.project import Project
from tests.transcripts import Claude, Codex

SAID, FAILED, ASKING = "Said in earlier", "Commands that failed", "run `onward learn`"


def work_tree(repo, name):
    repo.git("worktree", "add", "-b", name, repo.home / name)
    return Project(repo.home / name, repo.home)


def test_a_project_without_a_past_is_told_nothing_and_gets_no_files(repo):
    assert opening(repo) == ""
    talk(repo, "Export orders as CSV", age=8 * DAY)
    assert opening(repo) == ""
    assert not (repo.root / ".onward").exists()


def test_the_last_conversation_is_named_by_its_real_work(repo):
    agent = Codex(repo, age=HOUR).user("Export orders as CSV").edit("app/db.py").finish("Done.")
    agent.user("commit and open a PR").run("gh pr create", "https://example.org/o/r/pull/41")
    aged(agent.finish("Opened.").user("thanks").finish("You are welcome."))
    _, line = opening(repo).splitlines()
    assert line.startswith("Last here: Codex, 1 hour ago")
    assert '"Export orders as CSV", finished, https://example.org/o/r/pull/41' in line
    assert "Export orders" in repo.onward("read", line.split("onward read ")[1][:8])


def test_a_closing_remark_or_rule_does_not_name_the_work(repo):
    talk(repo, "Add courts", "Never edit the generated client.", "We switched to pnpm.", age=HOUR)
    assert 'on main: "Add courts", finished' in opening(repo)


def test_no_part_hides_another(repo):
    changelog_rule(repo)
    repo.write("HANDOFF.md", "# Handoff\n## Goal\nPort the importer\n## Next steps\n- Test it\n")
    for age in (5 * HOUR, 4 * HOUR):
        agent = Claude(repo, age=age).user("Add lessons").run("tox", "tox: command not found", 127)
        aged(agent.run(".tools/bin/tox").finish("Done.").user("run the e2e tests").finish("Done."))
    aged(Claude(repo, age=3 * HOUR).user("Fix the refunds").edit("refunds.py").run_out())
    talk(repo, "Which command shows the last tag?", age=HOUR, edits="")
    Claude(work_tree(repo, "login")).user("Shorten the login errors").begin("make")
    text = opening(repo)
    parts = (
        'Cut off by a usage limit here, 3 hours ago: Claude Code, "Fix the refunds"',
        "Last here: Claude Code, 1 hour ago",
        'Working now in ../login: Claude Code, "Shorten the login errors"',
        "HANDOFF.md",
        "- Add a changelog line with each commit (learnt from the user's words, ",
        '- "run the e2e tests" (2 times, last ',
        '- `tox` gave "tox: command not found". `.tools/bin/tox` worked.',
    )
    assert [part for part in parts if part not in text] == []


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_it_never_passes_2000_bytes_and_says_that_rules_did_not_fit(repo, host):
    repo.onward("start", "Write the rules")
    repo.notes([{"kind": "rule", "text": f"规则 {n} " * 30, "project": True} for n in range(30)])
    repo.onward("finish")
    for n in range(12):
        talk(repo, "Export " * 90, f"Always {'用户' * 20} item{n} part{n}.", age=HOUR - n)
    text = opening(repo, host)
    assert len(text.encode()) <= 2000
    assert "did not fit. Read them all first: `onward rules`" in text
    assert "Last here" in text
    assert 0 < len("\n".join(section(text, SAID)).encode()) <= 600


def test_an_open_task_comes_after_it_and_nothing_is_said_twice(repo):
    changelog_rule(repo)
    talk(repo, "Add holidays", "Never add a dependency.", age=HOUR)
    repo.onward("start", "Export orders")
    talk(repo, "Export the orders as CSV", "Always quote the fields.")
    before, _, brief = opening(repo).partition("Saved notes follow")
    assert "Never add a dependency" in before
    assert "Add a changelog line" in before
    assert "Add a changelog line" not in brief
    assert "quote the fields" not in before


def test_one_that_still_runs_is_not_cut_off(repo):
    running = aged(Claude(repo, age=HOUR).user("Train the big model").begin("python train.py"))
    with subprocess.Popen(["sleep", "60"]) as host:
        noted = {"pid": host.pid, "procStart": processes.began(host.pid), "sessionId": running.id}
        repo.write("../.claude/sessions/1.json", json.dumps(noted))
        text = opening(repo)
        host.kill()
    assert 'Working now here: Claude Code, "Train the big model"' in text
    assert "cut off" not in text.lower()
    assert "Cut off here, 1 hour ago" in opening(repo)


def test_one_just_heard_from_may_be_running(repo):
    agent = Codex(repo).user("Train the big model").begin("python train.py")
    assert "Working now here, unless it has just stopped" in opening(repo)
    Hooked(repo, "codex", agent).fire("SessionEnd")
    assert "Cut off here" in opening(repo)


def test_one_that_handed_a_plan_on_is_not_cut_off(repo):
    agent = Claude(repo, age=HOUR).user("Plan the export of orders")
    aged(agent.tool("ExitPlanMode", {"plan": "# Export orders as CSV\n1. Write the header"}))
    text = opening(repo, source="clear")
    assert '"Export orders as CSV", ended with a plan' in text
    assert "cut off" not in text.lower()


@pytest.mark.parametrize(
    ("prompt", "edits", "is_named"),
    [
        ("continue", "other.py", False),
        ("Round it up", "refunds.py", False),
        ("Fix it", "b.py", True),
    ],
)
def test_cut_off_work_is_named_until_somebody_takes_it_over(repo, prompt, edits, is_named):
    aged(Claude(repo, age=2 * HOUR).user("Fix the refunds").edit("refunds.py").run_out())
    talk(repo, prompt, age=HOUR, edits=edits)
    assert ("Cut off by a usage limit" in opening(repo)) == is_named


def test_a_review_that_another_agent_started_is_not_the_last_conversation(repo):
    talk(repo, "Export orders as CSV", age=HOUR)
    prompt = "Review the staged changes. Never edit a file. " + "Look closely. " * 20
    aged(Codex(repo, age=HOUR - 60, source="exec").user(prompt).finish("Looks fine."))
    text = opening(repo)
    assert "Export orders as CSV" in text
    assert "Review the staged" not in text
    assert "Never edit" not in text


def test_a_resumed_conversation_hears_only_of_what_came_after_it(repo):
    talk(repo, "Export orders as CSV", age=3 * HOUR)
    own = talk(repo, "Import orders from CSV", age=2 * HOUR)
    talk(repo, "Rename the helpers", age=HOUR, edits="")
    text = Hooked(repo, transcript=own).start("resume")
    assert "Rename the helpers" in text
    assert "orders" not in text


def test_words_that_recur_or_last_are_given_until_learn_has_seen_them(repo):
    talk(repo, "Add lessons", "did you run the e2e tests?", "don't commit yet", age=3 * DAY)
    talk(repo, "Add courts", "don't commit yet", "make the button blue", age=2 * DAY, host=Codex)
    other = work_tree(repo, "prices")
    talk(other, "Add prices", "run the e2e tests yourself", "We only make patch releases.", age=DAY)
    lasting, recurring = section(opening(repo), SAID)
    assert "We only make patch releases." in lasting
    assert "e2e tests" in recurring
    assert "2 times" in recurring
    repo.onward("learn")
    learn(repo)
    assert SAID not in opening(repo)


def test_what_was_not_typed_twice_does_not_recur(repo):
    log = "It fails:\n```\nplease restart the build daemon\nTraceback\n```"
    for age in (3 * DAY, 2 * DAY):
        talk(repo, "Mend the failing CI jobs. Use the attached logs.", log, age=age)
    agent = talk(repo, "Add courts", "run the e2e tests", age=DAY)
    copy = agent.path.with_name("copy.jsonl")
    copy.write_text(agent.path.read_text().replace(agent.id, "copy"))
    assert SAID not in opening(repo)


def test_words_that_were_taken_back_or_forgotten_are_not_given(repo):
    agent = talk(repo, "Add courts", "Always use tabs.", age=DAY)
    other = talk(repo, "Add prices", "Never touch the schema.", age=HOUR)
    assert len(section(opening(repo), SAID)) == 2
    agent.rewind(1).user("Leave it at that").finish("Done.")
    repo.onward("forget", other.id, "--yes")
    assert SAID not in opening(repo)
    (record,) = repo.home.glob(".local/share/onward/records/*/record.sqlite")
    assert b"touch the schema" not in record.read_bytes()


def test_a_new_private_string_leaves_the_opening_at_once(repo):
    talk(repo, "Add courts for Marzipan", "Always ask Marzipan first.", age=HOUR)
    assert "Marzipan" in opening(repo)
    repo.write(".onward/config.toml", 'redact = ["Marzipan"]\n')
    assert Digest(Workspace(str(repo.root)).project, seconds=-1).recent() == []
    assert "Marzipan" not in opening(repo)


def test_words_that_a_task_has_filed_end_with_it(repo):
    agent = Claude(repo).user("Export orders. Never touch the schema.")
    repo.onward("start", "Export orders", agent=agent)
    repo.note("rule", "Leave the database", "--quote", "Never touch the schema", agent=agent)
    repo.onward("finish", agent=agent)
    agent.finish("Done.")
    assert SAID not in opening(repo)


@pytest.mark.parametrize(
    "reversal",
    [
        ["Add prices", "No need to regenerate the client stubs anymore."],
        ["Add prices. And stop regenerating the stubs, CI does it."],
        ["Add prices", "CI makes the stubs now"],
    ],
)
def test_a_reversed_wish_never_comes_without_its_reversal(repo, reversal):
    for age in (3 * DAY, 2 * DAY):
        talk(repo, "Add courts", "Always regenerate the client stubs.", age=age)
    talk(repo, *reversal, age=DAY)
    (line,) = (line for line in section(opening(repo), SAID) if "Always regenerate" in line)
    assert reversal[-1][-20:] in line.partition("The user said later")[2]


def test_a_retraction_counts_against_what_was_said_just_before(repo):
    talk(repo, "Add courts", "Always use tabs.", "scratch that", age=DAY)
    assert 'The user said later: "scratch that"' in section(opening(repo), SAID)[0]


def test_a_start_that_runs_out_of_time_gives_no_wish_whose_reversal_may_be_unread(repo):
    talk(repo, "Add courts", "Always use tabs.", age=2 * DAY)
    opening(repo)
    later = talk(repo, "Add prices", "Stop using tabs.", age=DAY)
    digest = Digest(Workspace(str(repo.root)).project, seconds=-1)
    assert [one.last_work for one in digest.recent()] == ["Add courts"]
    assert digest.whole_since > digest.recent()[0].ended
    assert later.id[:8] in opening(repo)


def test_a_long_conversation_is_digested_in_parts_to_the_same_end(repo):
    agent = talk(repo, "Add courts", *(f"Always check item{n}." for n in range(230)))
    opening(repo)
    agent.user("Always check the last one.").finish("Done.")
    opening(repo)
    (record,) = repo.home.glob(".local/share/onward/records/*/record.sqlite")
    with closing(sqlite3.connect(record)) as database:
        turns = [turn for (turn,) in database.execute("select turn from sentences order by turn")]
    assert turns == list(range(1, 233))


def failing(repo, age, *commands):
    agent = Claude(repo, age=age).user("Add lessons")
    for command in commands:
        agent.edit("app/db.py") if command == "edit" else agent.run(*command)
    aged(agent.finish("Done."))


def test_a_command_is_given_once_it_has_failed_twice_and_until_it_works(repo):
    steps = [("cat -A a.py | head", "cat: illegal option -- A"), ("cat -v a.py | head", "x")]
    failing(repo, 3 * DAY, *steps)
    assert FAILED not in opening(repo)
    failing(repo, 2 * DAY, *steps)
    assert section(opening(repo), FAILED) == [
        '- `cat -A` gave "cat: illegal option -- A". `cat -v` worked.'
    ]
    failing(repo, DAY, ("cat -A b.py", "x$"))
    assert FAILED not in opening(repo)


@pytest.mark.parametrize(
    "steps",
    [
        [("pytest", "1 failed", 1), "edit", ("uv run pytest", "2 passed")],
        [("pytest", "1 failed", 1), ("uv run pytest | tail", "1 failed, 1 passed in 1s")],
        [("make install", "Permission denied", 2), ("sudo make install",)],
    ],
)
def test_a_command_that_an_edit_a_pipe_or_force_got_through_is_no_lesson(repo, steps):
    failing(repo, 2 * DAY, *steps)
    failing(repo, DAY, *steps)
    assert FAILED not in opening(repo)


def enough_to_review(repo):
    for n in range(4):
        follow_ups = (f"rename helper{n} to part{n}", f"make button{n} a little larger{n}")
        talk(repo, f"Add the lesson type {n}", *follow_ups, age=DAY - n)


def test_one_start_a_day_asks_for_learn_once_there_is_enough(repo):
    talk(repo, "Add lessons", "make the button blue", age=DAY)
    assert ASKING not in opening(repo)
    enough_to_review(repo)
    agent = Hooked(repo)
    assert ASKING in agent.start()
    assert agent.stop() == ""
    assert ASKING not in opening(repo)
    (review,) = repo.home.glob(".local/share/onward/records/*/review.json")
    review.write_text(json.dumps({"asked": "2020-01-01T00:00:00.000Z"}))
    assert ASKING in opening(repo)


def test_a_run_that_may_be_headless_is_never_asked(repo):
    enough_to_review(repo)
    assert ASKING not in opening(repo, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert ASKING not in Hooked(repo, "codex", Codex(repo, source="exec")).start()
    assert ASKING not in opening(repo, "gemini-cli")
    assert ASKING in Hooked(repo, "codex", Codex(repo, source="cli")).start()


def test_the_setting_turns_off_all_but_the_saved_rules(repo):
    changelog_rule(repo)
    os.unlink(next(repo.home.glob(".local/share/onward/records/*/review.json")))
    enough_to_review(repo)
    talk(repo, "Add courts", "Always use tabs.", age=HOUR)
    repo.write("../.config/onward/config.toml", "learn = false\n")
    text = opening(repo)
    assert "Add a changelog line" in text
    assert SAID not in text
    assert ASKING not in text
    assert "onward learn" not in repo.onward("init", "--agent", "codex", "--yes")


def test_with_no_record_it_names_the_last_conversation_and_stores_nothing(repo):
    repo.write("../.config/onward/config.toml", "index_conversations = false\n")
    enough_to_review(repo)
    assert "Last here" in opening(repo)
    assert not list(repo.home.glob(".local/share/onward/records/*/re*.*"))


def test_the_projects_rules_stand_above_a_task_that_may_be_ignored(task):
    task.note("rule", "Never use npm", "--project")
    task.note("rule", "Keep the sync engine")
    above, _, below = opening(task).partition("For anything else, ignore them")
    assert ("Never use npm" in above, "Never use npm" in below) == (True, False)
    assert ("sync engine" in above, "sync engine" in below) == (False, True)


def test_an_older_conversation_is_not_called_the_last_beside_a_tasks_own(task):
    talk(task, "Reword the intro of the README", age=3 * DAY, edits="README.md")
    agent = Claude(task, age=HOUR)
    task.onward("switch", "migrate", agent=agent)
    agent.age = 0
    agent.user("Convert the refunds").edit("app/db.py").run_out()
    text = opening(task)
    assert "Other work here: Claude Code, 3 days ago" in text
    assert "Last here" not in text
