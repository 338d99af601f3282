"""The manual says what the product does."""

import re
import shutil

import pytest

from onward.layouts import kaggle_protocol as kaggle_layout
from tests import examples
from tests.generated import generated
from tests.project import CHECKOUT, blocks
from tests.protocols import CHINESE, KAGGLE, NEMO, write

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]


def test_the_command_reference_and_the_plugin_are_up_to_date():
    on_disk = {path: (CHECKOUT / path).read_text(encoding="utf-8") for path in generated()}
    assert on_disk == generated(), "run `make generate`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_their_headings(page):
    for name, anchor in re.findall(r"\]\(([\w./-]+\.md)#?([\w-]*)", page.read_text("utf-8")):
        headings = re.findall("(?m)^#+ (.*)", (page.parent / name).read_text("utf-8").lower())
        anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
        assert anchor in ("", *anchors), name


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_the_examples_print_what_the_page_shows(repo, page):
    for command, shown, printed in examples.run(repo, page):
        assert examples.missing(shown, printed) is None, f"$ {command}\n{printed}"


def test_the_tasks_without_git_start_as_written(folder):
    folder.run("bash", "-ec", *blocks("docs/getting-started.md", "sh"))
    assert folder.json("resume", cwd="ptcg")["task"]["goal"] == "Reach the top 200"


def test_the_sample_notes_file_and_settings_are_valid(repo):
    repo.write(".onward/tasks/migrate/task.md", *blocks("docs/files.md", "markdown"))
    of_project, of_user = blocks("docs/files.md", "toml")
    repo.write(".onward/config.toml", of_project)
    repo.write("../.config/onward/config.toml", of_user)
    step, rule = repo.json("resume")["entries"]
    assert (step["due"], rule["source"]) == ("2027-01-31", "user")


@pytest.mark.parametrize(
    ("number", "files", "said"),
    [
        (0, NEMO, "Exported"),
        (1, KAGGLE, "Small CNN"),
        (2, {"checkpoint.md": CHINESE}, '"due": false'),
        (3, {".agent/handoff.md": "Goal: Ship it\n\nNext action: Tag it\n"}, "Next: Tag it"),
    ],
)
def test_the_steps_from_each_protocol_run_as_written(repo, number, files, said):
    sessions = f"{kaggle_layout.home(str(repo.root))}/20260410_080000/"
    write(repo, files, sessions if files is KAGGLE else "")
    assert said in repo.run("bash", "-ec", blocks("docs/protocols.md", "sh")[number]).stdout


def test_a_layout_and_a_host_are_each_one_module_and_one_line(task, home):
    package = shutil.copytree(CHECKOUT / "src/onward", home / "copy/onward")
    text = (CHECKOUT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    paths = re.findall(r"Write `src/onward/(.+?)`", text)
    lines = re.findall(r"Add `(.+?)` to `(.+?)`", text)
    for path, code, (line, table) in zip(
        paths, blocks("CONTRIBUTING.md", "python"), lines, strict=True
    ):
        (package / path).write_text(code)
        (package / table).write_text(
            (package / table).read_text().replace("\n}\n", f"\n{line},\n}}\n")
        )
    env = {"PYTHONPATH": str(package.parent)}
    task.onward("export", "--layout", "journal", env=env)
    assert task.json("resume", "--from", "journal", env=env)["task"]["name"] == "migrate"
    assert task.json("resume", env=env)["changes"] == []
    assert "journal" in task.onward("export", "--help", env=env)
    task.onward("init", "--agent", "acme", "--yes", env=env)
    assert "onward" in task.read(".acme/mcp.json")
