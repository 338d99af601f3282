"""Each limit and rule of `repo/`, on both sides of its boundary."""

import pytest

from onward.repo import file_kinds, git, many_untracked
from onward.repo.tree_state import open_tree


def files(pattern, number):
    return [pattern.format(n) for n in range(number)]


@pytest.mark.parametrize(
    ("paths", "chosen"),
    [
        (files("src/{}.py", 1_000), 1_000),
        (files("src/{}.py", 1_001), 1_000),
        # A part of a data set is of no use, but a few files beside it may be a person's.
        (files("data/all/{}.csv", 1_001), 0),
        (files("data/all/{}.csv", 1_001) + files("data/mine/{}.csv", 10), 10),
        (files("data/all/{}.csv", 1_001) + files("data/mine/{}.csv", 11), 0),
    ],
)
def test_how_many_untracked_files_are_looked_at(paths, chosen):
    looked_at, passed_over = many_untracked.choose(paths)
    assert len(looked_at) == chosen
    assert sorted(looked_at + passed_over) == sorted(paths)


@pytest.mark.parametrize(
    ("name", "size", "is_source"),
    [("a.txt", 2**20, True), ("a.txt", 2**20 + 1, False), ("a.ipynb", 2**20 + 1, True)],
)
def test_without_git_only_code_is_source_above_a_megabyte(folder, name, size, is_source):
    folder.write(name, "x" * size)
    walked = file_kinds.walk(str(folder.root), "")
    assert (walked.source, walked.other) == (([name], []) if is_source else ([], [name]))


@pytest.mark.parametrize(("number", "names"), [(100, 100), (101, 1)])
def test_a_check_names_a_hundred_data_files_and_else_their_folder(folder, number, names):
    for path in files("data/{}.csv", number):
        folder.write(path, "")
    assert len(open_tree(str(folder.root)).hidden) == names


@pytest.mark.parametrize(
    ("text", "is_id"), [("abc1234", True), ("abc123", False), ("--output", False), ("", False)]
)
def test_what_passes_for_an_object_id(text, is_id):
    assert git.is_object_id(text) is is_id


@pytest.mark.parametrize(
    ("path", "is_log"),
    [
        ("train.out", True),
        ("app.log.1", True),
        ("runs/log.txt", True),
        ("exp/logs/a.txt", True),
        ("blog.txt", False),
        ("dialogs/a.txt", False),
    ],
)
def test_what_is_a_log(path, is_log):
    assert file_kinds.is_log(path) is is_log
