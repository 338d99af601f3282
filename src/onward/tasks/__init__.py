"""Changes to a task: entries, checkpoints, checks and lessons."""
