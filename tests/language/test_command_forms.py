"""The form of a failed command that then worked."""

import pytest

from onward.language import command_forms, command_outcomes

MISSING = "zsh:1: command not found: go"
NO_MODULE = "ModuleNotFoundError: No module named 'app'"


@pytest.mark.parametrize(
    ("failed", "error", "later", "form"),
    [
        ("git status && go test", MISSING, "mise exec -- go vet 2>&1", "mise exec -- go vet"),
        ("go test", MISSING, "which go", ""),
        ("go test", MISSING, "brew install go", ""),
        ("python a.py", "python: command not found", "python3 b.py", "python3 b.py"),
        ("rtk bun test", "error: unrecognized subcommand 'bun'", "bun test | tail", "bun test"),
        ("cat -A a.py | head", "cat: illegal option -- A", "cat b.py", ""),
        ("pytest -q", NO_MODULE, "PYTHONPATH=src pytest -q", "PYTHONPATH=src pytest -q"),
        ("pytest -q", NO_MODULE, "pytest -q --lf", ""),
        ("pytest -q", NO_MODULE, "pytest -q", ""),
        ("npm ci", "ERESOLVE", "npm ci --legacy-peer-deps", ""),
        ("sed -i s/a/b/ x", "sed: 1: bad", "sed -i '' s/a/b/ x", "sed -i '' x"),
        ("alembic upgrade", "table exists", "dropdb app && alembic upgrade", ""),
        ("psql shop", "no such role", "psql -U shop2 shop", "psql -U shop2 shop"),
        ("terraform apply", "is locked", "terraform apply -lock=false", ""),
        ("rm build", "rm: build: is a directory", "rm -rf build", ""),
        ("npm ci", "ERESOLVE", "npm ci --force", ""),
        ("yarn build", "wrong engine", "nvm use 20 && yarn build", "nvm use 20 && yarn build"),
        ("cd web && make", "no rule", "cd web && make", ""),
        ("make lint", "Error 1", "SKIP=mypy make lint", ""),
    ],
)
def test_another_form(failed, error, later, form):
    assert command_forms.other_form(command_forms.failure(failed, error), later) == form


def test_a_log_that_a_command_prints_is_no_misuse_of_it():
    assert command_outcomes.misuse("cat build.log | head", "bash: tox: command not found") == ""
    assert command_outcomes.misuse("grep 'command not found' a", "a: command not found") == ""
