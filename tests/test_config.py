def test_the_config_sets_the_budget(task):
    task.notes([{"kind": "fact", "text": f"fact number {n}"} for n in range(100)])
    task.write(".onward/config.toml", "budget = 900\n")
    assert 700 < len(task.onward("resume").encode()) <= 900
    task.write(".onward/config.toml", "budget = = 1\n")
    assert "config.toml is not valid TOML" in task.error("resume")
