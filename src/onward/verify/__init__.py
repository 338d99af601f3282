"""Holding what notes and conversations claim against the repository as it is now."""
