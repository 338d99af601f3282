import pytest

from onward.language.command_outcomes import read_outcome
from onward.verify.checks import compare
from tests.project import pytest_like
from tests.transcripts import Claude


def run(project, passed, failed=0, *words):
    project.write(".git/suite.sh", pytest_like(passed, failed))
    return project.call("check", "--", "sh", ".git/suite.sh", *words, status=None).stderr


def results(project):
    return [(each["passed"], each["failed"]) for each in project.json("resume")["checks"]]


def test_a_new_failure_is_worse_until_it_is_fixed_or_accepted(task):
    assert "The failure was known from the start" in run(task, 5, 1)
    task.write("app/db.py", "")
    for _ in range(2):
        assert "newly failing: tests/test_invoices.py::test_case_1." in run(task, 4, 2)
    assert "WORSE than before (5 passed, 1 failed)" in task.onward("status")
    assert "WORSE" not in run(task, 5, 1)
    run(task, 4, 2)
    task.onward("check", "--accept")
    assert "2 failed" in task.onward("status")
    assert "WORSE" not in task.onward("status")
    assert "1 failure was known from the start" in task.onward("status")


def test_a_failure_first_seen_after_edits_is_not_called_known(task):
    task.write("app/db.py", "")
    assert "known" not in run(task, 5, 1)


def test_a_result_belongs_to_its_branch(task):
    run(task, 9, 1)
    task.git("switch", "-c", "hotfix")
    assert "on main" in task.onward("status").partition("Check")[2].partition("\n")[0]
    assert "WORSE" not in run(task, 6)
    assert results(task) == [(6, 0)]
    task.git("switch", "main")
    assert results(task) == [(9, 1)]


def test_so_does_one_that_a_transcript_shows(task):
    agent = Claude(task).user("Go on").run("pytest", "1 failed, 9 passed in 1s", code=1)
    agent.branch = "hotfix"
    agent.run("pytest", "6 passed in 1s").edit("app/db.py")
    assert results(task) == [(9, 1)]


def test_a_narrow_run_is_not_kept_and_goes_with_the_next_broad_one(task):
    assert "not kept" not in run(task, 9)
    assert "not kept" in run(task, 0, 1, "test_invoices.py")
    assert "not that of tests" in task.call("check", "--", "true").stderr
    run(task, 9)
    assert results(task) == [(9, 0), (None, None)]


def test_variables_may_lead_the_command(task):
    assert task.onward("check", "--keep", "--", "A=1 2", "sh", "-c", "echo $A") == "1 2\n"
    assert "as expected" in task.onward("verify")


def test_the_next_task_has_the_command_and_its_known_failures(task):
    task.write("app/db.py", "")
    run(task, 5, 1)
    task.onward("finish")
    task.onward("start", "Export the orders")
    assert "Check: `sh .git/suite.sh` has not run for this task yet." in task.onward("status")
    assert "The failure was known from the start. Current." in task.onward("verify")
    assert "as expected" in task.onward("verify")


def test_another_option_hides_no_regression(task):
    run(task, 9)
    assert "WORSE" in run(task, 8, 1, "--tb=no")
    run(task, 9)
    assert results(task) == [(9, 0)]


@pytest.mark.parametrize(
    ("failing", "verdict"), [("ab", "as expected"), ("a", "better"), ("ac", "worse"), ("", "worse")]
)
def test_a_run_without_counts_is_judged_by_the_names_of_its_failures(failing, verdict):
    def output(names):
        failures = "".join(f"FAILED test_cart.py::test_{name} - assert 0\n" for name in names)
        return f"=== short test summary info ===\n{failures}"

    counted = read_outcome(output("ab") + "2 failed, 5 passed in 0.05s\n", 1, str)
    assert compare(counted, read_outcome(output(failing), 1, str)) == verdict
