import time
from types import SimpleNamespace

from onward import api
from onward.base import dates
from onward.brief import gather
from onward.conversations import presence
from tests.hooked import Hooked
from tests.transcripts import Claude, Codex


def test_the_brief_tells_of_another_live_conversation(task):
    first, second = Claude(task).user("Convert invoices"), Codex(task)
    assert "Another conversation" not in task.onward("resume", agent=first)
    assert f"Another conversation (Claude Code, {first.id[:8]}) was on this task" in task.onward(
        "resume", agent=second
    )
    task.onward("start", "Elsewhere", agent=first)
    assert "Another conversation" not in task.onward("resume", agent=second)


def resume_later(project, monkeypatch, seconds):
    """Return the brief as it would be gathered so many seconds from now."""
    later = time.time() + seconds
    for module in (gather, presence):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: later))
    return api.resume(folder=project.root).text


def test_another_conversation_counts_as_live_for_ten_minutes(task, monkeypatch):
    task.onward("resume", agent=Claude(task).user("Convert invoices"))
    assert "Another conversation" in resume_later(task, monkeypatch, 8 * 60)
    assert "Another conversation" not in resume_later(task, monkeypatch, 11 * 60)


def test_a_checkpoint_from_a_clock_over_a_minute_fast_hides_nothing(task, monkeypatch):
    agent = Claude(task).user("Convert invoices").edit("app/db.py").finish("Converted them.")
    task.onward("checkpoint", "--now", "Done", agent=agent)
    assert "Converted them." not in resume_later(task, monkeypatch, -45)
    assert "Converted them." in resume_later(task, monkeypatch, -110)


def test_with_no_task_lost_work_is_told_for_three_days(repo, monkeypatch):
    Hooked(repo, transcript=Claude(repo).user("Convert invoices").edit("app/db.py")).stop()
    repo.git("reset", "--hard")
    assert "GONE" in resume_later(repo, monkeypatch, 2 * dates.DAY)
    assert "GONE" not in resume_later(repo, monkeypatch, 4 * dates.DAY)
