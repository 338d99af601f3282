from tests.transcripts import Claude, Codex


def test_the_brief_tells_of_another_live_conversation(task):
    first, second = Claude(task).user("Convert invoices"), Codex(task)
    assert "Another conversation" not in task.onward("resume", agent=first)
    assert "Another conversation (Claude Code) was on this task" in task.onward(
        "resume", agent=second
    )
    task.onward("start", "Elsewhere", agent=first)
    assert "Another conversation" not in task.onward("resume", agent=second)
