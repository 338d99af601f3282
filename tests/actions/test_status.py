def test_status_gives_the_five_lines(task):
    labels = [line.partition(":")[0] for line in task.onward("status").splitlines()]
    assert labels == ["Goal", "Now", "Next", "Check", "Tree"]
