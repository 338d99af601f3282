import inspect
import shutil

import numpy
import pytest

from onward import api
from onward.api import log_experiment, update_experiment
from onward.commands.table import COMMANDS, PLUMBING
from onward.entrance import python_name


def test_from_python_with_numpy(task):
    metrics = {
        "oof": numpy.float32(0.81),
        "n_trees": numpy.int64(3),
        "one": numpy.array([0.5]),
        "bad": numpy.nan,
    }
    row = log_experiment("A", metrics, {"deep": numpy.bool_(True)}, lower="oof", folder=task.root)
    assert (row["metrics"], row["params"]) == (
        {"oof": 0.81, "n_trees": 3, "one": 0.5, "bad": None},
        {"deep": "True"},
    )
    assert (
        update_experiment(row["tag"], {"lb": numpy.float64(0.8)}, folder=task.root)["metrics"]["lb"]
        == 0.8
    )


def test_every_command_is_a_function_with_plain_arguments(repo):
    assert {python_name(name) for name in COMMANDS if name not in PLUMBING} < {*api.__all__}
    here = {"folder": repo.root}
    api.start("Migrate", name="migrate", **here)
    step = api.note("step", "Convert invoices", at="app/db.py:1-3", **here).data["id"]
    api.checkpoint(now="Orders done", notes=[{"kind": "rule", "text": "Stay sync"}], **here)
    api.resolve([step], **here)
    api.experiment_add("Wider", metrics={"oof": 0.8}, **here)
    assert api.status(**here).text == repo.onward("resume", "--short")
    assert api.show("migrate", **here).data["entries"][0]["text"] == "Stay sync"
    assert api.experiment_list(limit=1, **here).data["experiments"][0]["metrics"] == {"oof": 0.8}
    assert api.counter("tick", state="s.json", turn_key="a", **here).data["count"] == 1
    assert [*inspect.signature(api.note).parameters][:3] == ["kind", "text", "why"]


@pytest.mark.parametrize(
    ("values", "given", "message"),
    [
        (["fact"], {}, "note needs text"),
        (["fact", "x", "y"], {}, "too many"),
        (["fact", "x"], {"reason": "y"}, "note takes no 'reason': use kind, text"),
        (["fact", "x"], {"project": "no"}, "project must be true or false"),
        (["fact", "x"], {"match": [3]}, "every item of match must be a text"),
    ],
)
def test_a_wrong_argument_is_named(task, values, given, message):
    with pytest.raises(api.UsageError, match=message):
        api.note(*values, **given, folder=task.root)


def test_wiped_notes_come_back_first_as_on_the_command_line(task):
    shutil.rmtree(task.root / ".onward")
    reply = api.note("fact", "x", folder=task.root)
    assert (reply.data["task"], "back from the vault" in reply.warnings[0]) == ("migrate", True)


def test_wiped_notes_come_back_before_a_script_adds_to_them(task):
    task.note("event", "Staging was migrated")
    task.git("clean", "-fdx")
    api.note("fact", "The build needs make", project=True, folder=task.root)
    assert "The build needs make" in task.texts()
    assert "Staging was migrated" in task.onward("log")
