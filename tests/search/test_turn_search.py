import subprocess

import pytest

from onward import api
from tests.hooked import Hooked
from tests.project import ONWARD, Project
from tests.transcripts import FORMATS, Claude, Codex, OpenCode

USER_CONFIG = "../.config/onward/config.toml"


def found(project, *query, **options):
    return project.json("recall", *query, **options)["conversations"]


def turns(project, *query, **options):
    return [hit["cite"].partition(":")[2] for hit in found(project, *query, **options)]


def index_file(project):
    (path,) = project.home.glob(".local/share/onward/records/*/record.sqlite")
    return path


@pytest.mark.parametrize("host", FORMATS)
def test_it_follows_a_conversation_as_it_grows(repo, host):
    agent = host(repo).user("Why is the export slow?").say("Profiling the serializer.")
    assert turns(repo, "serializers") == ["1"]
    agent.run("pytest", "OUTPUT of the run").noise().finish("The cause is an unindexed join.")
    agent.user("Leave my ssh config alone").edit("app/db.py").finish("Understood.")
    assert turns(repo, "serializer") == turns(repo, "unindexed") == ["1"]
    assert turns(repo, "ssh config") == turns(repo, "--at", "app/db.py") == ["2"]
    assert turns(repo, "NOISE OUTPUT") == []


@pytest.mark.parametrize(
    "query", ["parseInvoice", "invoice", "app/jobs/retry_queue.py", "E0502", "缓存", "キャッシュ"]
)
def test_identifiers_paths_errors_and_other_scripts_are_found(repo, query):
    agent = Claude(repo).user("Add paging").finish("Added.").user("Why does it fail?")
    agent.say("parseInvoice in app/jobs/retry_queue.py gives error[E0502].")
    agent.finish("因为缓存过期了。キャッシュです。")
    assert turns(repo, query) == ["2"]


def test_what_only_repeats_is_folded_away(task):
    task.note("rule", "Never touch the billing tables")
    Claude(task).user("Never touch the billing tables").finish("Understood.")
    Codex(task).user("Resume").finish(task.onward("resume"))
    for _ in range(2):
        Claude(task).user("Who owns billing?").finish("The payments team does.")
    asking = Claude(task).user("What did we say about billing and SQLAlchemy?")
    (hit,) = found(task, "billing SQLAlchemy", agent=asking)
    assert hit["text"] == "User: Who owns billing? Agent: The payments team does."


def test_a_turn_that_is_taken_back_later_is_marked(repo):
    agent = Claude(repo).user("Add paging").finish("Added.").user("Drop the ledger").finish("Gone.")
    assert "TAKEN BACK" not in repo.onward("recall", "ledger")
    agent.rewind(1).user("Add sorting").finish("Added.")
    assert "TAKEN BACK" in repo.onward("recall", "ledger")


def test_at_gives_the_notes_on_a_file_and_the_turns_that_edited_it(task):
    task.note("decision", "One session for each request", "--at", "app/db.py:1-3")
    task.note("fact", "Nothing in app/db.pyi is used")
    agent = Claude(task).user("Pool the connections").edit("app/db.py").finish("They are pooled.")
    agent.user("Fix the title").edit("README.md").finish("Fixed.").user("Add a timeout")
    helper = Claude(task)
    helper.id, helper.path = agent.id, agent.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.path.parent.mkdir(parents=True)
    helper.edit("app/db.py", isSidechain=True)
    answer = task.json("recall", "--at", "db.py", cwd="app")
    assert [each["text"] for each in answer["results"]] == ["One session for each request"]
    assert turns(task, "--at", "app") == ["3", "1"]
    assert turns(task, "connections", "--at", "app/db.py") == ["1"]


def test_it_is_private_and_forget_and_purge_reach_it(task):
    task.write(USER_CONFIG, "keep_conversations = true\n")
    agent = Claude(task).user("The password is hunter2x9 and the client is Zebracorp Ltd")
    assert "hunter" not in found(task, "client")[0]["text"]
    assert index_file(task).stat().st_mode & 0o077 == 0
    agent.path.unlink()
    assert "Zebracorp" in task.onward("read", agent.id)
    task.onward("forget", task.note("fact", "the client is Zebracorp Ltd"), "--yes")
    assert b"zebracorp" not in index_file(task).read_bytes()
    assert "[forgotten]" in task.onward("read", agent.id)
    task.onward("purge", "--yes")
    assert not list(task.home.glob(".local/share/onward/records/*/record*"))


def test_it_follows_a_rewrite_a_deletion_and_the_settings(repo):
    agent = Claude(repo).user("Add paging for Acme").finish("Added.")
    assert found(repo, "Acme")
    repo.write(".onward/config.toml", 'redact = ["Acme"]\n')
    assert not found(repo, "acme")
    assert b"acme" not in index_file(repo).read_bytes()
    agent.path.write_text(agent.path.read_text().replace("paging", "sorting"))
    assert (turns(repo, "paging"), turns(repo, "sorting")) == ([], ["1"])
    repo.write(".onward/config.toml", "index_conversations = false\n")
    assert not found(repo, "sorting")
    assert not list(repo.home.glob(".local/share/onward/records/*/record*"))
    repo.write(".onward/config.toml", "")
    assert found(repo, "sorting")
    agent.path.unlink()
    assert not found(repo, "sorting")


def test_it_answers_when_damaged_or_unwritable(repo):
    Claude(repo).user("Add paging").finish("Added.")
    assert found(repo, "paging")
    index_file(repo).write_bytes(index_file(repo).read_bytes()[:5_000])
    assert found(repo, "paging")
    assert found(repo, "paging", env={"XDG_DATA_HOME": str(repo.root / "README.md")})


def test_builds_at_once_on_several_cores_do_no_harm(repo):
    for number in range(6):
        agent = Claude(repo).user(f"Add feature{number}").run("ls", "x" * 2**21).finish("Added.")
    options = {"cwd": repo.root, "env": repo.environment, "stdout": subprocess.PIPE}
    builds = [subprocess.Popen([ONWARD, "recall", "feature5"], **options) for _ in range(3)]
    assert all(agent.id[:8].encode() in build.communicate()[0] for build in builds)
    assert "Add feature5\nAgent:\n> Added.\n" in repo.onward("read", agent.id).replace(
        "- Run ls\n", ""
    )
    assert len(found(repo, "feature0 feature5")) == 2


def test_an_agent_finds_nothing_of_another_project(repo, home):
    agent = Claude(repo).user("Add paging")
    Codex(Project(home / "other", home)).user("Port the importer").finish("Ported.")
    assert not found(repo, "importer")
    assert found(repo, "importer", "--all-projects")
    assert not found(repo, "importer", "--all-projects", agent=agent)
    assert not found(repo, "importer", "-C", home / "other", agent=agent)


def test_a_second_profile_is_found_once_a_hook_has_run_in_it(repo, home):
    agent = Claude(repo).user("Port the importer").run_out()
    (home / ".claude").rename(home / "work")
    assert not found(repo, "importer")
    Hooked(repo).start(env={"CLAUDE_CONFIG_DIR": str(home / "work")})
    assert found(repo, "importer")[0]["cite"] == f"{agent.id[:8]}:1"


def test_an_archived_thread_and_a_database_by_any_name_are_found(repo, home):
    thread = Codex(repo).user("Port the importer").finish("Ported.")
    (home / ".codex/archived_sessions").mkdir()
    thread.path.rename(home / ".codex/archived_sessions" / thread.path.name)
    assert found(repo, "importer")
    path = OpenCode(repo).user("Add paging").finish("Added.").path
    path = path.rename(path.with_name("opencode-nightly.db"))
    assert found(repo, "paging")
    path.rename(path.with_name("mine.sqlite"))
    assert not found(repo, "paging")
    assert found(repo, "paging", env={"OPENCODE_DB": "mine.sqlite"})


def test_commands_and_edited_files_are_found_and_shown(repo):
    agent = Claude(repo).user("Refresh the staging data").run("make reseed_catalog BATCH=500", "ok")
    agent.finish("It is fresh.").user("Tidy up").edit("app/retry_queue.py").finish("Tidied.")
    assert [hit["text"] for hit in found(repo, "reseed_catalog")] == [
        "User: Refresh the staging data Agent: It is fresh. Tool: Run make reseed_catalog BATCH=500"
    ]
    assert [hit["text"] for hit in found(repo, "retry_queue.py")] == [
        "User: Tidy up Agent: Tidied. Tool: Edit app/retry_queue.py"
    ]
    assert turns(repo, "run") == turns(repo, "edit") == turns(repo, repo.root.name) == []


def test_what_a_subagent_said_is_found_in_the_turn_that_sent_it(repo):
    agent = Claude(repo).user("Add paging").finish("Added.").user("Look for leaks")
    assert turns(repo, "leaks") == ["2"]
    helper = Claude(repo)
    helper.id, helper.path = agent.id, agent.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.path.parent.mkdir(parents=True)
    report = [{"type": "text", "text": "One cursor is never closed."}]
    helper.record("assistant", report, "end_turn", isSidechain=True)
    (hit,) = found(repo, "cursor")
    assert (hit["cite"][-2:], hit["text"]) == (":2", "Subagent 1: One cursor is never closed.")


def test_a_long_conversation_keeps_its_early_turns_as_it_grows(repo):
    agent = Claude(repo)
    for name in ("paging", "sorting", "caching", "billing", "search"):
        agent.user(f"Add {name}").finish("Added.")
    assert turns(repo, "search") == ["5"]
    agent.user("Add refunds").finish("Added.")
    names = ("paging", "caching", "search", "refunds")
    assert [turns(repo, name) for name in names] == [["1"], ["3"], ["5"], ["6"]]


def test_another_ending_is_found_where_only_the_user_wrote_in_that_language(repo):
    agent = Claude(repo).user("Add paging").finish("Added.").user("Verschiebe die Zahlungen")
    agent.finish("I have moved the payments to the end of the week.")
    (hit,) = found(repo, "Zahlung")
    assert hit["text"].startswith("User: Verschiebe die Zahlungen")


def test_a_first_index_shows_its_progress_only_at_a_terminal(repo, monkeypatch, capsys):
    Claude(repo).user("Add paging").finish("Added.")
    monkeypatch.setattr("onward.search.turn_search.MUCH_TO_READ", -1)
    monkeypatch.setattr("onward.search.index.MANY_SOURCES", 1)
    api.recall("paging", folder=repo.root)
    assert capsys.readouterr().err == ""
    Claude(repo).user("Add sorting").finish("Added.")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    api.recall("sorting", folder=repo.root)
    shown = capsys.readouterr().err
    assert "Reading conversations" in shown
    assert "Indexing conversations" in shown
