import re

from markdown_it import MarkdownIt

from tests.project import pytest_like


def check(project, passed, failed):
    project.write(".git/suite.sh", pytest_like(passed, failed))
    project.call("check", "--", "sh", ".git/suite.sh", status=None)


def test_it_tells_a_reviewer_what_changed_and_why(repo):
    repo.git("switch", "-c", "csv")
    repo.onward("start", "Export orders as CSV", "--done-when", "it opens in a spreadsheet")
    check(repo, 8, 1)
    repo.note("decision", "Use the csv module", "--why", "it quotes", "--source", "user")
    repo.note("decision", "Use pandas", "--source", "suggestion")
    repo.note("dead-end", "Joining by hand", "--why", "commas break it")
    repo.note("fact", "Nobody uses Excel")
    repo.note("assumption", "Large exports fit in memory")
    repo.note("step", "Document it")
    repo.write("export.py", "import csv\n")
    repo.commit("Add the export")
    repo.git("switch", "main")
    repo.write("other.py", "")
    repo.commit("Somebody else's")
    repo.git("switch", "csv")
    repo.git("rebase", "main")
    check(repo, 12, 0)
    commit = repo.git("log", "-1", "--format=%h").strip()
    expected = f"""\
Export orders as CSV.

Done when: it opens in a spreadsheet.

## Changes

- Add the export ({commit})
- Files: `export.py`

## Decisions

- Use the csv module. Why: it quotes.

## Tried and rejected

- Joining by hand. Why, in the agent's view: commas break it.

## Tests

- `sh .git/suite.sh`: 8 passed, 1 failed at the start, and 12 passed now.

## What is left

- Document it
- Not verified: Large exports fit in memory
"""
    assert repo.onward("summary") == expected
    repo.onward("finish")
    assert repo.onward("summary") == expected
    repo.write("export.py", "")
    assert "The code has changed since that run." in repo.onward("summary")


def test_text_stays_text(task):
    text = "# Ask @team about <img src=x> and [this](http://x) in *snake_case* `a<b`"
    task.note("step", text)
    html = MarkdownIt().render(task.onward("summary"))
    assert set(re.findall(r"<(\w+)", html)) == {"p", "h2", "ul", "li", "code"}
    assert "<code>@team</code>" in html
