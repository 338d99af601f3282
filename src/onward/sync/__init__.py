"""Notes shared through a ref on a git remote."""
