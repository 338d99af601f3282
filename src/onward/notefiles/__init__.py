"""The Markdown files of a task: reading them, and writing them back with the least change."""
