"""A module per command, named after it."""
