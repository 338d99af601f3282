"""From a host's events to turns and episodes, and whose work they are."""
