from tests.project import Project


def test_each_side_is_told_what_it_needs_to_know(task, home):
    task.git("clone", "--bare", ".", home / "remote")
    task.git("remote", "add", "origin", home / "remote")
    task.git("fetch")
    task.git("clone", home / "remote", home / "clone")
    other = Project(home / "clone", home)
    other.environment["GIT_AUTHOR_NAME"] = "second tester"
    step = task.note("step", "Convert the refunds")
    task.note("permission", "Push the branch")
    task.onward("check", "--keep", "--", "true")
    assert "still here" not in task.onward("sync")
    assert "- migrate, new task: Move the orders API" in other.onward("sync")
    other.note("rule", "Amounts are in cents")
    other.onward("resolve", step)
    other.onward("check", "--", "true")
    assert "given earlier" in other.onward("resume")
    other.write("a.py", "")
    other.commit("Refunds")
    other.write("b.py", "")
    assert "1 commit on main not pushed; uncommitted work on b.py." in other.onward("sync")
    assert task.onward("sync").splitlines()[1:] == [
        "- migrate, resolved step: Convert the refunds",
        "- migrate, new rule: Amounts are in cents (by second tester)",
    ]
    assert "(agent, noted by second tester, " in task.onward("resume")
    assert "as expected" in task.onward("verify")
    assert "second tester" not in other.onward("resume")
