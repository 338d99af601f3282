import pytest

STEPS = ["Convert the models in app/db.py:5-20", "Convert the invoices queries", "Write the docs"]


@pytest.fixture
def plan(task):
    task.notes([{"kind": "step", "text": text} for text in STEPS])
    return task


@pytest.mark.parametrize(
    "command",
    [
        ["checkpoint", "--done", "Convert the models"],
        ["checkpoint", "--done", "Converted the model."],
        ["note", "step", "convert models", "--done"],
        ["resolve", "Convert the models"],
    ],
)
def test_a_step_is_ticked_by_its_words_however_often(plan, command):
    for _ in range(2):
        plan.onward(*command)
        assert "1 of 3 steps done" in plan.onward("status")
    assert plan.texts() == STEPS[1:]


def test_another_step_is_added_and_an_unclear_one_refused(plan):
    assert "could mean" in plan.error("checkpoint", "--done", "Convert")
    plan.onward("checkpoint", "--done", "Convert the refunds queries")
    assert plan.texts() == STEPS


def test_a_cancelled_step_is_neither_open_nor_done(plan):
    plan.onward("resolve", "Write the docs", "--cancel", "--why", "another team has them")
    assert "0 of 2 steps done" in plan.onward("status")
    assert "- [ ] ~~Write the docs~~" in plan.read(".onward/tasks/migrate/task.md")
