"""Where a command runs, for whom, and on which task."""
