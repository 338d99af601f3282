"""Work that outlives a turn, and how it stands."""
