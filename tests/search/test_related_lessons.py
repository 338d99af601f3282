import pytest

from onward.model import Entry
from onward.search.related_lessons import related


@pytest.mark.parametrize(
    ("goal", "lesson", "bears"),
    [
        ("Speed up the CSV export", "pandas to_csv is slow on wide frames", True),
        ("Add target encodings", "Encoding the target leaks across folds", True),
        ("优化用户登录流程", "登录流程不要缓存", True),
        ("Fix the failing tests", "Fix the seed before running a test", False),
        ("Restyle the login page", "The first page of results is cached", False),
        ("Add a new feature to the project", "Never add a feature without a test", False),
    ],
)
def test_what_bears_on_a_goal(goal, lesson, bears):
    assert bool(related(goal, [Entry(text=lesson)])) == bears


def test_start_raises_the_dead_end_of_an_open_task_however_many_came_since(task):
    task.note("dead-end", "The SQLAlchemy shim hides warnings")
    for number in range(8):
        task.onward("start", f"Chore {number}")
    assert "shim hides warnings" in task.onward("start", "Port the jobs to SQLAlchemy")
