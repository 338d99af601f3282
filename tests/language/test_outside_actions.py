"""Which commands change something outside the repository, and how each went."""

import pytest

from onward.language import outside_actions
from onward.language.outside_actions import DONE, FAILED, UNKNOWN

PULL = "https://github.com/acme/shop/pull/42"
PUSHED = "To github.com:acme/shop.git\n   1a2b3c4..5d6e7f8  refunds -> refunds"
REJECTED = " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs"
FETCHED = "From github.com:acme/shop\n   1a2b3c4..5d6e7f8  main -> origin/main"
EXISTS = f'a pull request for branch "refunds" into branch "main" already exists:\n{PULL}'
COMMIT = "git commit -m \"$(cat <<'EOF'\nDon't git push yet\ngit push\nEOF\n)\""


@pytest.mark.parametrize(
    "command",
    [
        "git push", "git -C ../api push -u origin HEAD", "CI=1 git push --tags",
        "gh pr create --fill", "gh pr merge 42 --squash", "gh issue comment 7 --body 'See --help'",
        "gh release create v1.2", "glab mr create", "gh workflow run deploy.yml",
        "gh api repos/a/b/issues/7/comments -f body=Hi", "gh api -X DELETE repos/a/b/labels/x",
        "url=$(gh pr create --fill)", "$url = gh issue create --title x",
        "for n in 1 2; do gh pr close $n; done", "npm publish", "cargo publish",
        "python -m twine upload dist/*", "docker push acme/shop", "doppler run -- bun run deploy",
        "npx wrangler pages deploy dist", "make deploy", "./deploy.sh prod", "vercel --prod",
        "kubectl -n shop apply -f app.yml", "terraform apply", f"{COMMIT} && git push",
    ],
)  # fmt: skip
def test_these_act_outside(command):
    assert len(outside_actions.in_command(command)) == 1


@pytest.mark.parametrize(
    "command",
    [
        "git push --dry-run", "git push -n", "git stash push", "gh pr view 42", "gh pr list",
        "gh api repos/a/b/pulls", "gh api -X GET search/issues -f q=x", "bun publish --help",
        "gh api graphql -f query='{ viewer { login } }'", "echo 'git push'", "cat deploy.sh",
        "grep -rn 'npm publish' .", "git log --grep=deploy", "terraform plan", COMMIT,
    ],
)  # fmt: skip
def test_these_do_not(command):
    assert outside_actions.in_command(command) == []


@pytest.mark.parametrize(
    ("command", "code", "output", "outcomes"),
    [
        ("git push", 0, PUSHED, [(DONE, "refunds -> refunds")]),
        ("git push -q && git status", 0, "", [(DONE, "")]),
        ("git push", 1, REJECTED, [(FAILED, "")]),
        ("git push", None, "", [(UNKNOWN, "")]),
        ("timeout 9 git push", 124, "", [(UNKNOWN, "")]),
        ("git commit -am x && git push", 1, "nothing to commit", [(FAILED, "")]),
        # A pipe or a later command hides the status, and then the output decides.
        ("git push 2>&1 | tail -3", 0, REJECTED, [(FAILED, "")]),
        ("git push 2>&1 | tail -3", 0, PUSHED, [(DONE, "refunds -> refunds")]),
        ("git pull; git push -q; git status", 0, FETCHED, [(UNKNOWN, "")]),
        ("git push origin a b", 1, f"{PUSHED}\n{REJECTED}", [(UNKNOWN, "refunds -> refunds")]),
        ("gh pr create --fill", 0, f"Creating it\n\n{PULL}\n", [(DONE, PULL)]),
        ("gh pr create --fill | tail", 0, EXISTS, [(FAILED, PULL)]),
        ("gh pr merge 42 -d", 1, "fatal: 'main' is already checked out", [(UNKNOWN, "")]),
        (
            "git push && gh pr create --fill",
            1,
            f"{PUSHED}\nremote:   https://github.com/acme/shop/pull/new/refunds\nHTTP 401",
            [(DONE, "refunds -> refunds"), (FAILED, "")],
        ),
        ("gh pr merge 42 --auto", 0, "", [(UNKNOWN, "")]),
        ("gh pr create | tail", 0, "bash: gh: command not found", [(FAILED, "")]),
        ("git push -q; git show x", 128, "fatal: bad revision", [(UNKNOWN, "")]),
        ("npm publish", 0, "npm notice\n+ shop@1.2.0", [(DONE, "shop@1.2.0")]),
        ("make deploy", 0, "Deployed to https://shop.example", [(DONE, "https://shop.example")]),
    ],
)
def test_outcomes(command, code, output, outcomes):
    found = outside_actions.in_command(command, code, output)
    assert [(action.exit_code, action.address) for action in found] == outcomes
