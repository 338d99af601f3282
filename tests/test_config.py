import pytest

from onward import config
from onward.errors import OnwardError


def load(home, user, project=""):
    (home / ".config/onward").mkdir(parents=True)
    (home / ".config/onward/config.toml").write_text(user)
    (home / "project.toml").write_text(project)
    return config.load(str(home / "project.toml"))


@pytest.mark.parametrize(
    ("user", "project", "expected"),
    [
        ("of_a_later_version = 1", "", {}),
        ("budget = 500", "budget = 400", {"budget": 400}),
        ("redact = ['a']", "redact = ['b']", {"redact": ("a", "b")}),
        ("export = ['a']", "export = ['b']", {"export": ("a", "b"), "export_anywhere": ("a",)}),
        ("hooks = false", "hooks.enabled = true", {"hooks": False}),
        ("hooks.turns = 0", "hooks.minutes = 1.5", {"turns": 0, "minutes": 1.5}),
        ("", "index_conversations = false", {"index_conversations": False}),
        (
            "index_conversations = false",
            "index_conversations = true",
            {"index_conversations": False},
        ),
        ("keep_conversations = false", "", {"keep_conversations": False}),
        ("recall.semantic = false", "", {"model": None}),
        ("sync.ref = 'a'\nrecall.model = 'b'", "", {"sync_ref": "a", "model": "b"}),
        ("", "keep_conversations = true\nall_conversations = true", {}),
        ("", "sync.ref = 'a'\nrecall.model = 'b'\nautomem.url = 'c'", {}),
    ],
)
def test_the_two_files_are_combined(home, user, project, expected):
    assert load(home, user, project) == config.Config(**expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budget = 399", "budget must be 400 or more"),
        ("budget = '900'", "budget must be a whole number"),
        ("redact = 'acme'", "redact must be a list"),
        ("redact = ['']", "redact must hold no empty text"),
        ("hooks = 'off'", "hooks.enabled must be true or false"),
        ("hooks.minutes = nan", "hooks.minutes must be 0 or more"),
        ("keep_conversations = 'true'", "keep_conversations must be true or false"),
        ("automem = 'on'", "automem must be a table"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(home, text, message):
    with pytest.raises(OnwardError, match=f"config.toml, {message}"):
        load(home, text)


def test_the_config_sets_the_budget(task):
    task.notes([{"kind": "fact", "text": f"fact number {n}"} for n in range(100)])
    task.write(".onward/config.toml", "budget = 900\n")
    assert 700 < len(task.onward("resume").encode()) <= 900
    task.write(".onward/config.toml", "budget = = 1\n")
    assert "config.toml is not valid TOML" in task.error("resume")
