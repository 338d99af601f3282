from tests.project import pytest_like


def test_a_check_s_counts_are_data_also_where_only_its_words_were_stored(task):
    task.call("check", "--", "sh", "-c", pytest_like(97, 21), status=1)
    stored = task.json("log")["events"][-1]
    task.edit(".onward/tasks/migrate/timeline.md", ',"passed":97,"failed":21', "")
    assert task.json("log")["events"][-1] == stored
    assert (stored["passed"], stored["failed"]) == (97, 21)
