"""Which part of a command checks the work, changes it, or is Onward's own."""

import pytest

from onward.language import shell


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("uv run pytest -q 2>&1 | tail -5", ("uv run pytest -q", "", "tests", False)),
        ("cd api && CI=1 npm run test:unit", ("CI=1 npm run test:unit", "api", "tests", True)),
        ("env CACHE=/c go test -run 'A|B'", ("env CACHE=/c go test -run 'A|B'", "", "tests", True)),
        ("bin/python -W error -m unittest", ("bin/python -W error -m unittest", "", "tests", True)),
        ("python3 -B test_calc.py", ("python3 -B test_calc.py", "", "tests", True)),
        ("make fmt && make lint", ("make fmt && make lint", "", "build", True)),
        ("rm -r old && pytest && git push", ("pytest", "", "tests", False)),
        ("cat > a.py <<'E'\nx = 1\nE\npytest -q", ("pytest -q", "", "tests", True)),
        (". venv/bin/activate; pytest", (". venv/bin/activate && pytest", "", "tests", True)),
        ("ls src && pytest", ("pytest", "", "tests", True)),
        ("ls src; pytest", ("pytest", "", "tests", True)),
        ("ls src\npytest", ("pytest", "", "tests", True)),
        ("pytest; ruff check", ("pytest && ruff check", "", "tests", False)),
        ("pytest && cd docs && export DONE=1", ("pytest", "", "tests", False)),
        ("git diff --name-only | mypy", None),
        (
            f"pytest {'tests/test_a.py ' * 30}-q",
            (f"pytest {'tests/test_a.py ' * 30}-q", "", "tests", True),
        ),
        (f"pytest {'tests/test_a.py ' * 40}-q", None),
        (f"cat > a.py <<E\n{'x = 1; ' * 100}\nE\npytest", ("pytest", "", "tests", True)),
        ("git stash && pytest && git stash pop", None),
        ("pytest --version", None),
        ("cat test.log", None),
        ("pip install pytest", None),
        ("npm ci", None),
        ("git commit -m 'x; pytest passes'", None),
        ("onward check -- pytest", None),
        ("python train.py --test", None),
    ],
)
def test_which_part_of_a_command_checks_the_work(command, expected):
    assert shell.checking(command, "") == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("./ci", "3 passed in 1.0s", ("./ci", "maybe")),
        ("./ci", "3 failed", ("./ci", "maybe")),
        ("./ci", "...\nRan 3 tests\nOK", ("./ci", "maybe")),
        ("./ci | tee log", "3 passed in 1.0s", ("./ci", "maybe")),
        ("./ci", "Deployed.", None),
        ("./seed && ./ci", "3 passed in 1.0s", None),
        ("./seed && pytest", "3 passed in 1.0s", ("pytest", "tests")),
        ("cd api && cat last.log", "3 passed in 1.0s", None),
        ("onward check -- pytest", "3 passed in 1.0s", None),
    ],
)
def test_an_unknown_script_is_a_check_only_if_it_ran_alone_and_prints_like_one(
    command, output, expected
):
    check = shell.checking(command, output)
    assert (check and (check.command, check.kind)) == expected


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ("cd src && grep -n retry a.py | head", "reads"),
        ("sed -i s/a/b/ a.py", "changes"),
        ("git add -A && git commit -m x", "changes"),
        ("npm install left-pad", "changes"),
        ("git stash list", "neither"),
        ("python train.py", "neither"),
    ],
)
def test_what_a_command_does(command, effect):
    assert shell.only_reads(command) == (effect == "reads")
    assert shell.changes_something(command) == (effect == "changes")


@pytest.mark.parametrize(
    ("command", "branch"),
    [
        ("git switch -c fix", "fix"),
        ("cd lib && git switch -c fix", ""),
        ("git -C lib switch fix", ""),
    ],
)
def test_a_switch_counts_only_in_the_conversation_s_own_folder(command, branch):
    assert shell.switched_to(command, "Switched to a new branch 'fix'") == branch


@pytest.mark.parametrize(
    ("command", "rest"),
    [
        ("onward note rule 'never git push' && ls", "ls"),
        ("onward check -- git push", "onward check -- git push"),
        ("echo 'git push' | onward checkpoint --input -", ""),
        ("git log | onward checkpoint --input -", "git log"),
        ("echo pushed; onward resume", "echo pushed"),
        ("echo y | ./install; onward resume", "echo y | ./install"),
        ("onward checkpoint --input - <<E\ngit push\nE", ""),
        ("onward resume\nbash <<E\ngit push\nE", "bash <<E\ngit push\nE"),
    ],
)
def test_onward_s_own_commands_and_their_input_only_speak_of_things(command, rest):
    assert shell.without_onward(command).strip(" &|;\n") == rest
